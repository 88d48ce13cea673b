package records

import (
	"cmp"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/attune/attune/internal/algo/sort/sortplan"
	"github.com/attune/attune/internal/run/call"
)

func TestPartition(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 1))
	for trial := range 2000 {
		x, limit := make([]int, trial%12), trial/12%2
		want := 0
		for i := range x {
			x[i] = r.IntN(3) - 1
			want += Bit(x[i] < limit)
		}
		all := slices.Sorted(slices.Values(x))
		got := Partition(x, 0, limit, cmp.Compare[int])
		misplaced := slices.ContainsFunc(x[:got], func(v int) bool { return v >= limit })
		if got != want || misplaced || !slices.Equal(slices.Sorted(slices.Values(x)), all) {
			t.Fatalf("limit %d: %v is cut at %d, want %d", limit, x, got, want)
		}
	}
}

// Whatever the predictor picks for them, these inputs must not cost much more than
// they do in package slices.
func TestAWrongPredictionCostsFewComparisons(t *testing.T) {
	const n = 20_000
	r := rand.New(rand.NewPCG(2, 1))
	for name, key := range map[string]func(i int) int{
		"runs of eight values": func(i int) int { return i % 8 },
		"reversed with strays": func(i int) int { return -i + r.IntN(n)*Bit(i%97 == 0) },
	} {
		input := make([]int, n)
		for i := range input {
			input[i] = key(i)
		}
		calls := 0
		compare := func(a, b int) int { calls++; return cmp.Compare(a, b) }
		want := slices.Clone(input)
		slices.SortFunc(want, compare)
		most := calls + calls/5
		for _, algorithm := range []sortplan.Algorithm{sortplan.Quick, sortplan.Merge, sortplan.Rotate} {
			x := slices.Clone(input)
			calls = 0
			Sort(x, compare, false, &call.Options{MaxScratch: call.Unlimited, Fixed: &sortplan.Plan{Algorithm: algorithm}})
			if calls > most || !slices.Equal(x, want) {
				t.Errorf("%s, algorithm %d: %d comparisons, want at most %d; right: %v", name, algorithm, calls, most, slices.Equal(x, want))
			}
		}
	}
}
