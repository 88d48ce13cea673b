package palgo_test

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/attune/attune/internal/algo/sort/numbers/pattern"
	"github.com/attune/attune/internal/algo/sort/numbers/quick"
	"github.com/attune/attune/palgo"
)

func checkArgPartialSort[E cmp.Ordered](t *testing.T, x []E, descending bool, ks ...int) {
	t.Helper()
	want, input := make([]int, len(x)), slices.Clone(x)
	for i := range want {
		want[i] = i
	}
	slices.SortFunc(want, func(a, b int) int {
		if descending {
			return cmp.Or(cmp.Compare(x[b], x[a]), a-b)
		}
		return cmp.Or(cmp.Compare(x[a], x[b]), a-b)
	})
	for _, k := range ks {
		k := min(k, len(x)+1)
		for _, w := range ways("argpartialsort", 0, true, descending) {
			if min(k, len(x)) == 0 || w.algorithm == "insertion" && k > 32 {
				w.algorithm = "" // it does not apply
			}
			var got []int
			w.run(t, func(opts ...palgo.Option) { got = palgo.ArgPartialSort(x, k, opts...) })
			if !slices.Equal(got, want[:min(k, len(x))]) || slices.Compare(x, input) != 0 {
				t.Fatalf("the first %d of %d %T, %+v: wrong result", k, len(x), x, w)
			}
		}
	}
}

func TestArgPartialSort(t *testing.T) {
	r := rand.New(rand.NewPCG(36, 1))
	for n := 0; n < 400; n += 1 + n/6 {
		checkArgPartialSort(t, someKeys(r, n, n), n%2 == 0, 0, 1, r.IntN(n+1), n+1)
		checkArgPartialSort(t, someStrings(r, n), n%2 == 0, 3)
	}
	for order := range pattern.Orders {
		checkArgPartialSort(t, someKeys(r, 5000, order), order%2 == 0, 1, 100, 1500)
	}
	for _, descending := range []bool{false, true} {
		checkArgPartialSort(t, amongSpecialFloats(r, 3001, 1), descending, 1, 32, 40, 1000, 2990)
		checkArgPartialSort(t, amongSpecialFloats(r, 20, 1), descending, 1, 3, 9, 16)
		checkArgPartialSort(t, amongSpecialFloats(r, 3001, 100), descending, 1, 5, 40, 2990)
	}
	atEachProcs(t, func(t *testing.T, turn int) {
		if turn > 0 && (turn == 2 || !testing.Short()) {
			checkArgPartialSort(t, someStrings(r, 34_000), turn == 1, 10*turn*turn)
		}
	})
	if got := panicOf(func() { palgo.ArgPartialSort([]int64{1}, -1) }); !strings.HasPrefix(got, "palgo: ArgPartialSort: k is -1") {
		t.Errorf("recovered %q", got)
	}
}

// The least elements lie just where a sample looks, so its bound has too few before it.
func TestArgPartialSortAfterAMisleadingSample(t *testing.T) {
	const n = 1000
	places := make([]int, n)
	for i := range places {
		places[i] = i
	}
	for size := 8; size <= n/8; size++ {
		sampled, x := make([]int, size), make([]int64, n)
		quick.Sample(sampled, places)
		for i := range x {
			x[i] = int64(2*n - i)
		}
		for i, place := range sampled {
			x[place] = int64(i)
		}
		checkArgPartialSort(t, x, false, 50)
	}
}

func ExampleArgPartialSort() {
	scores := []float64{0.71, 0.98, 0.64, 0.98, 0.90}
	fmt.Println(palgo.ArgPartialSort(scores, 3, palgo.Descending()))
	// Output: [1 3 4]
}
