package palgo_test

import (
	"cmp"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/attune/attune/internal/algo/sort/numbers/pattern"
	"github.com/attune/attune/internal/testing/testenv"
	"github.com/attune/attune/palgo"
)

// exactly returns what tells elements apart: for floats, their bits.
func exactly[E, X cmp.Ordered](x []E, exact func(E) X) []X {
	all := make([]X, len(x))
	for i, e := range x {
		all[i] = exact(e)
	}
	return all
}

// panicOf returns what f panics with.
func panicOf(f func()) (text string) {
	defer func() { text = fmt.Sprint(recover()) }()
	f()
	return ""
}

// checkSelect selects each set of ranks in every way that applies.
func checkSelect[E, X cmp.Ordered](t *testing.T, input []E, exact func(E) X, descending bool, sets ...[]int) {
	t.Helper()
	want, all := slices.Sorted(slices.Values(input)), slices.Sorted(slices.Values(exactly(input, exact)))
	sign := 1
	if descending {
		slices.Reverse(want)
		sign = -1
	}
	for _, ks := range sets {
		for _, w := range ways("select", len(input), false, descending) {
			if _, bytes := any(input).([]int8); bytes && w.algorithm == "select" {
				continue
			}
			x, given := slices.Clone(input), slices.Clone(ks)
			w.run(t, func(opts ...palgo.Option) {
				if len(ks) == 1 {
					palgo.Select(x, ks[0], opts...)
				} else {
					palgo.SelectMany(x, given, opts...)
				}
			})
			ranks := slices.Sorted(slices.Values(ks))
			for i, e := range x {
				next, found := slices.BinarySearch(ranks, i)
				if found && cmp.Compare(e, want[i]) != 0 ||
					next > 0 && sign*cmp.Compare(e, want[ranks[next-1]]) < 0 || next < len(ranks) && sign*cmp.Compare(e, want[ranks[next]]) > 0 {
					t.Fatalf("%d ranks of %d %T, %+v: element %d is misplaced", len(ks), len(x), x, w, i)
				}
			}
			got := exactly(x, exact)
			palgo.Sort(got)
			if !slices.Equal(got, all) || !slices.Equal(given, ks) {
				t.Fatalf("%d ranks of %d %T, %+v: no permutation, or the ranks changed", len(ks), len(x), x, w)
			}
		}
	}
}

func someRanks(r *rand.Rand, n, count int) []int {
	ks := make([]int, count)
	for i := range ks {
		ks[i] = r.IntN(n)
	}
	return ks
}

func TestSelectPatterns(t *testing.T) {
	r := rand.New(rand.NewPCG(31, 1))
	for n := 1; n < 700; n += 1 + n/8 {
		checkSelect(t, someKeys(r, n, n), itself, n%2 == 0, nil, []int{0}, []int{n - 1}, someRanks(r, n, 1), someRanks(r, n, 3))
		checkSelect(t, someStrings(r, n), itself, n%2 == 0, someRanks(r, n, 1), someRanks(r, n, 20))
	}
	for order := range pattern.Orders {
		checkSelect(t, someKeys(r, 5000, order), itself, order%2 == 0, []int{2500}, someRanks(r, 5000, 600))
	}
}

func TestSelectInParallel(t *testing.T) {
	r := rand.New(rand.NewPCG(32, 1))
	atEachProcs(t, func(t *testing.T, turn int) {
		if turn < 2 || testing.Short() && turn > 2 {
			return
		}
		const n = 140_000
		if turn == 2 {
			checkSelect(t, amongSpecialFloats(r, n, 1000), math.Float64bits, true, []int{n / 2, n * 9 / 10, n * 99 / 100})
		} else {
			checkSelect(t, someKeys(r, n, 3), itself, false, someRanks(r, n, 30))
		}
		checkSelect(t, someStrings(r, 17_000), itself, turn == 3, someRanks(r, 17_000, 8*turn-15))
	})
}

// amongSpecialFloats returns n floats, one in so many of which is special.
func amongSpecialFloats(r *rand.Rand, n, oneIn int) []float64 {
	x := drawAmong(r, n, specialFloats...)
	for i := range x {
		if r.IntN(oneIn) > 0 {
			x[i] = r.NormFloat64()
		}
	}
	return x
}

func TestSelectSpecialValues(t *testing.T) {
	r := rand.New(rand.NewPCG(33, 1))
	for _, n := range []int{4, 9, 16, 20, 300, 6001} {
		for _, descending := range []bool{false, true} {
			sets := [][]int{{1}, {n / 2}, someRanks(r, n, 5)}
			checkSelect(t, amongSpecialFloats(r, n, 1), math.Float64bits, descending, sets...)
			checkSelect(t, amongSpecialFloats(r, n, 20), math.Float64bits, descending, sets...)
			checkSelect(t, drawAmong[int64](r, n, 0, -1, math.MinInt64, math.MaxInt64), itself, descending, sets...)
		}
	}
}

// checkOrderedCallsOf makes each call on numbers of one type, in both orders.
func checkOrderedCallsOf[E pattern.Number](t *testing.T) {
	x := make([]E, 5003)
	for _, descending := range []bool{false, true} {
		pattern.Fill(x, pattern.Pattern{Distribution: pattern.Full, Signed: true, Order: pattern.Random}, 34)
		checkSelect(t, x, itself, descending, []int{1000, 4000})
		checkArgPartialSort(t, x, descending, 7, 300)
		checkMerge(t, sortedRuns(x, 3, cmp.Compare[E], descending), itself, descending)
	}
}

func TestSelectionsAndMergesOfEachType(t *testing.T) {
	type named float32
	checkOrderedCallsOf[int8](t)
	checkOrderedCallsOf[int16](t)
	checkOrderedCallsOf[uint32](t)
	checkOrderedCallsOf[named](t)
}

func TestSelectRefusesBadRanks(t *testing.T) {
	x := []int64{3, 2, 1}
	for want, call := range map[string]func(){
		"palgo: Select: k is -1":        func() { palgo.Select(x, -1) },
		"palgo: Select: k is 3":         func() { palgo.Select(x, 3) },
		"palgo: Select: k is 0":         func() { palgo.Select(x[:0], 0) },
		"palgo: SelectMany: ks[1] is 3": func() { palgo.SelectMany(x, []int{0, 3}) },
	} {
		if got := panicOf(call); !strings.HasPrefix(got, want) || x[0] != 3 {
			t.Errorf("recovered %q with x = %v, want %q", got, x, want)
		}
	}
}

func TestShortSelectionsAndMergesAllocateNothing(t *testing.T) {
	input := someKeys(rand.New(rand.NewPCG(35, 1)), 80, 0)
	x, runs := slices.Clone(input), sortedRuns(input, 2, cmp.Compare[int64], false)
	if n := testing.AllocsPerRun(10, func() {
		copy(x, input)
		palgo.Select(x, 7)
		palgo.SelectMany(x, []int{70, 40})
		palgo.Merge(x[:0], [][]int64{runs[0], runs[1]})
	}); n > 0 && !testenv.PoolsLeak() {
		t.Errorf("%v allocations", n)
	}
}

func ExampleSelect() {
	x := []int64{71, 98, 64, 85, 90}
	palgo.Select(x, len(x)/2)
	fmt.Println("median:", x[len(x)/2])
	// Output: median: 85
}

func ExampleSelectMany() {
	latencies := make([]float64, 1000)
	for i := range latencies {
		latencies[i] = float64(i * 7 % 1000)
	}
	palgo.SelectMany(latencies, []int{500, 900, 990})
	fmt.Println(latencies[500], latencies[900], latencies[990])
	// Output: 500 900 990
}
