package palgo_test

import (
	"cmp"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/attune/attune/internal/algo/sort/numbers/pattern"
	"github.com/attune/attune/palgo"
)

// checkPartialSort compares the multisets by what exact makes of each element.
func checkPartialSort[E, X cmp.Ordered](t *testing.T, input []E, exact func(E) X, descending bool, ks ...int) {
	t.Helper()
	multiset := func(x []E) []X {
		all := make([]X, len(x))
		for i, v := range x {
			all[i] = exact(v)
		}
		palgo.Sort(all)
		return all
	}
	want, all := slices.Sorted(slices.Values(input)), multiset(input)
	if descending {
		slices.Reverse(want)
	}
	for _, k := range ks {
		for _, w := range ways("partialsort", len(input), false, descending) {
			x := slices.Clone(input)
			w.run(t, func(opts ...palgo.Option) { palgo.PartialSort(x, k, opts...) })
			if k := min(k, len(x)); slices.Compare(x[:k], want[:k]) != 0 || !slices.Equal(multiset(x), all) {
				t.Fatalf("the first %d of %d %T, %+v: wrong result", k, len(x), x, w)
			}
		}
	}
}

func itself[E any](v E) E { return v }

func TestPartialSortPatterns(t *testing.T) {
	r := rand.New(rand.NewPCG(14, 1))
	for n := 0; n < 200; n += 1 + n/30 {
		checkPartialSort(t, someKeys(r, n, n), itself, n%2 == 0, 0, 1, r.IntN(n+1), n, n+1)
	}
	for order := range pattern.Orders {
		checkPartialSort(t, someKeys(r, 5000, order), itself, order%2 == 0, 1, 100, 2000)
	}
	checkPartialSort(t, someKeys(r, 270_000, 0), itself, false, 100)
	atEachProcs(t, func(t *testing.T, turn int) {
		checkPartialSort(t, someStrings(r, 17_000), itself, turn%2 == 1, 2500)
	})
}

func TestPartialSortSpecialValues(t *testing.T) {
	r := rand.New(rand.NewPCG(15, 1))
	for _, descending := range []bool{false, true} {
		rarelySpecial := drawAmong(r, 3001, specialFloats...)
		for i := range rarelySpecial {
			if r.IntN(100) > 0 {
				rarelySpecial[i] = r.NormFloat64()
			}
		}
		checkPartialSort(t, rarelySpecial, math.Float64bits, descending, 1, 5, 40, 2990)
		checkPartialSort(t, drawAmong(r, 3001, specialFloats...), math.Float64bits, descending, 1, 40, 1000, 2990)
		checkPartialSort(t, drawAmong[int64](r, 3001, 0, -1, math.MinInt64, math.MaxInt64), itself, descending, 1, 40, 1000)
	}
}

func checkPartialSortOf[E pattern.Number](t *testing.T) {
	x := make([]E, 2003)
	for _, distribution := range []string{pattern.Full, pattern.Normal} {
		pattern.Fill(x, pattern.Pattern{Distribution: distribution, Spread: 1, Order: pattern.Random}, 16)
		checkPartialSort(t, x, itself, false, 3)
		checkPartialSort(t, x, itself, true, 3)
	}
}

func TestPartialSortTypes(t *testing.T) {
	checkPartialSortOf[int8](t)
	checkPartialSortOf[int32](t)
	checkPartialSortOf[uint32](t)
	checkPartialSortOf[uint64](t)
	checkPartialSortOf[float32](t)
}

func TestPartialSortRefusesANegativeK(t *testing.T) {
	defer func() {
		if got := fmt.Sprint(recover()); !strings.HasPrefix(got, "palgo: PartialSort: k is -1") {
			t.Errorf("recovered %q", got)
		}
	}()
	palgo.PartialSort([]int64{1}, -1)
}

func ExamplePartialSort() {
	scores := []int64{71, 98, 64, 85, 90}
	palgo.PartialSort(scores, 3, palgo.Descending())
	fmt.Println(scores[:3])
	// Output: [98 90 85]
}

func ExamplePartialSortFunc() {
	words := []string{"banana", "fig", "apple", "plum"}
	palgo.PartialSortFunc(words, 2, func(a, b string) int { return len(a) - len(b) })
	fmt.Println(words[:2])
	// Output: [fig plum]
}

func TestHeapStaysLinearOnDescendingInput(t *testing.T) {
	const n, k = 100_000, 100
	for _, workers := range []int{1, 2} {
		x := make([]int, n)
		for i := range x {
			x[i] = n - 1 - i
		}
		var comparisons atomic.Int64
		palgo.PartialSortFunc(x, k, func(a, b int) int {
			comparisons.Add(1)
			return cmp.Compare(a, b)
		}, palgo.Algorithm("heap"), palgo.Workers(workers), palgo.Concurrent())
		if got := comparisons.Load(); got > 2*n {
			t.Errorf("%d workers: %d comparisons for %d elements", workers, got, n)
		}
		for i, v := range x[:k] {
			if v != i {
				t.Fatalf("%d workers: element %d is %d", workers, i, v)
			}
		}
	}
}
