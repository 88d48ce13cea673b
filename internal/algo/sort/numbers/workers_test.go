package numbers

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/attune/attune/internal/algo/sort/numbers/algo"
	"github.com/attune/attune/internal/run/dispatch"
)

// Many workers make phases that hold several partitions or merges at once.
func TestManyWorkers(t *testing.T) {
	const n = 150_001
	r := rand.New(rand.NewPCG(1, 2))
	for name, key := range map[string]func(i int) int64{
		"uniform":     func(int) int64 { return int64(r.Uint64()) },
		"few":         func(int) int64 { return r.Int64N(5) },
		"mostly one":  func(int) int64 { return math.MinInt64 + r.Int64N(1000)/999*r.Int64() },
		"mostly last": func(int) int64 { return math.MaxInt64 - r.Int64N(1000)/999*r.Int64() },
		"uneven runs": func(i int) int64 { return int64(i) * int64(i) % (n * n / 40) },
	} {
		input := make([]int64, n)
		for i := range input {
			input[i] = key(i)
		}
		want := slices.Sorted(slices.Values(input))
		for _, algorithm := range []string{"quick", "radix", "sample", "inplace", "merge", "runs"} {
			for _, workers := range []int{3, 37} {
				x := slices.Clone(input)
				plan := Problem.Plan(dispatch.Use(algorithm).With("grain", leastGrain))
				algo.Sort(x, algo.Job{Plan: plan, Workers: workers, Spare: 1 << 20})
				if !slices.Equal(x, want) {
					t.Errorf("%s on %d workers missorts %s", algorithm, workers, name)
				}
			}
		}
	}
}
