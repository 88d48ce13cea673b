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

// someRuns cuts x at random places, so that some runs are empty.
func someRuns[E any](x []E, count int) [][]E {
	r := rand.New(rand.NewPCG(uint64(len(x)), uint64(count)))
	cuts := append(someRanks(r, len(x)+1, count-1), 0, len(x))
	slices.Sort(cuts)
	runs := make([][]E, count)
	for i := range runs {
		runs[i] = x[cuts[i]:cuts[i+1]]
	}
	return runs
}

func sortedRuns[E any](x []E, count int, compare func(a, b E) int, descending bool) [][]E {
	runs := someRuns(x, count)
	for i, run := range runs {
		runs[i] = stablySorted(run, compare, descending)
	}
	return runs
}

func checkMerge[E, X cmp.Ordered](t *testing.T, runs [][]E, exact func(E) X, descending bool) {
	t.Helper()
	all := slices.Concat(runs...)
	want := exactly(stablySorted(all, cmp.Compare[E], descending), exact)
	if !descending && !slices.Equal(exactly(palgo.Merge(nil, runs), exact), want) {
		t.Fatalf("%d runs of %d %T, without options: wrong result", len(runs), len(all), all)
	}
	for _, w := range ways("merge", len(all), true, descending) {
		var got []E
		w.run(t, func(opts ...palgo.Option) { got = palgo.Merge(nil, runs, opts...) })
		if !slices.Equal(exactly(got, exact), want) || !slices.Equal(exactly(slices.Concat(runs...), exact), exactly(all, exact)) {
			t.Fatalf("%d runs of %d %T, %+v: wrong result", len(runs), len(all), all, w)
		}
	}
}

func checkMergeFunc(t *testing.T, input []row, count int, descending bool) {
	t.Helper()
	runs, want := sortedRuns(input, count, byKey, descending), stablySorted(input, byKey, descending)
	if !descending && !slices.Equal(palgo.MergeFunc(nil, runs, byKey), want) {
		t.Fatalf("%d runs of %d rows, without options: wrong result", count, len(input))
	}
	for _, w := range ways("merge", len(input), true, descending) {
		w.concurrent = true
		var got []row
		w.run(t, func(opts ...palgo.Option) { got = palgo.MergeFunc(nil, runs, byKey, opts...) })
		if !slices.Equal(got, want) {
			t.Fatalf("%d runs of %d rows, %+v: wrong result", count, len(input), w)
		}
	}
}

func TestMergePatterns(t *testing.T) {
	r := rand.New(rand.NewPCG(37, 1))
	check := func(n, count, turn int) {
		descending := turn%2 == 1
		checkMerge(t, sortedRuns(someKeys(r, n, turn), count, cmp.Compare[int64], descending), itself, descending)
		checkMergeFunc(t, rowsOf(someKeys(r, n/2, turn)), count, descending)
	}
	checkMerge[int64](t, nil, itself, false)
	for n := 0; n < 500; n += 1 + n/8 {
		check(n, 2, n)
		check(n, 1+r.IntN(20), n)
		checkMerge(t, sortedRuns(someStrings(r, n), 1+n%4, strings.Compare, n%3 == 0), itself, n%3 == 0)
	}
	for order := range pattern.Orders {
		check(5000, []int{2, 5, 16, 300}[order%4], order)
	}
	for turn, distinct := range []int64{1, 3, 9, 40} {
		ties := someKeys(r, 6000, 0)
		for i := range ties {
			ties[i] = r.Int64N(distinct)
		}
		checkMerge(t, sortedRuns(ties, 2+turn, cmp.Compare[int64], turn == 1), itself, turn == 1)
		checkMergeFunc(t, rowsOf(ties), 2+turn, turn == 2)
	}
	atEachProcs(t, func(t *testing.T, turn int) {
		if turn > 0 && (turn == 2 || !testing.Short()) {
			check(36_000, 8*turn, 0)
		}
	})
}

func TestMergeKeepsTheOrderOfZerosAndNaNs(t *testing.T) {
	r := rand.New(rand.NewPCG(38, 1))
	for _, descending := range []bool{false, true} {
		for _, count := range []int{2, 5} {
			for _, n := range []int{5, 11, 40, 90, 300, 2500} {
				for _, oneIn := range []int{1, 8, n / 5} {
					checkMerge(t, sortedRuns(amongSpecialFloats(r, n, oneIn), count, cmp.Compare[float64], descending), math.Float64bits, descending)
				}
			}
		}
	}
	// Each run is in the order of its bits, and the whole must not be.
	positive, negative := make([]float64, 200), slices.Repeat([]float64{math.Copysign(0, -1)}, 200)
	checkMerge(t, [][]float64{positive, negative}, math.Float64bits, false)
	checkMerge(t, [][]float64{negative, positive}, math.Float64bits, true)
}

func TestMergeKeepsEveryElementOfUnsortedRuns(t *testing.T) {
	r := rand.New(rand.NewPCG(39, 1))
	for turn, count := range []int{2, 2, 3, 16, 400} {
		keys := someKeys(r, []int{200, 20_000}[min(turn, 1)], turn)
		want, input := slices.Sorted(slices.Values(keys)), rowsOf(keys[:len(keys)/2])
		atRandom := func(row, row) int { return rand.IntN(3) - 1 }
		for _, w := range ways("merge", len(keys), true, turn%2 == 1) {
			w.concurrent = true
			w.run(t, func(opts ...palgo.Option) {
				got := palgo.Merge(nil, someRuns(keys, count), opts...)
				palgo.Sort(got)
				rows := palgo.MergeFunc(nil, someRuns(input, count), atRandom, opts...)
				if !slices.Equal(got, want) || len(rows) != len(input) || !isPermutation(rows, input) {
					t.Errorf("%d runs, %+v: elements were lost", count, w)
				}
			})
		}
	}
}

func TestMergeAppends(t *testing.T) {
	x := []int64{1, 3, 2, 4, 9, 0, 0, 0, 0}
	runs := [][]int64{x[:2], x[2:4], x[6:6]}
	if got := palgo.Merge(x[4:5], runs); !slices.Equal(got, []int64{9, 1, 2, 3, 4}) || &got[0] != &x[4] {
		t.Errorf("into spare capacity: %v", got)
	}
	if got := palgo.Merge(x[:2:2], runs); !slices.Equal(got, []int64{1, 3, 1, 2, 3, 4}) {
		t.Errorf("after a run: %v", got)
	}
	before := slices.Clone(x)
	if got := panicOf(func() { palgo.Merge(x[3:3], runs) }); got != "palgo: Merge: the capacity of dst overlaps runs[1]" || !slices.Equal(x, before) {
		t.Errorf("recovered %q, and x is %v", got, x)
	}
}

func TestMergeFuncKeepsToTheCallerAndPassesPanicsOn(t *testing.T) {
	runs := sortedRuns(rowsOf(someKeys(rand.New(rand.NewPCG(40, 1)), 20_000, 0)), 8, byKey, false)
	atEachProcs(t, func(t *testing.T, turn int) {
		w := ways("merge", 0, true, false)[turn]
		var elsewhere, calls atomic.Int64
		w.run(t, func(opts ...palgo.Option) {
			palgo.MergeFunc(nil, runs, func(a, b row) int {
				if a.place%128 == 0 && !onTestGoroutine() {
					elsewhere.Add(1)
				}
				return byKey(a, b)
			}, opts...)
		})
		got := panicOf(func() {
			palgo.MergeFunc(nil, runs, func(a, b row) int {
				if calls.Add(1) == 50 {
					panic("mine")
				}
				return byKey(a, b)
			}, palgo.Concurrent())
		})
		if elsewhere.Load() > 0 || got != "mine" {
			t.Errorf("%d calls on other goroutines; recovered %q", elsewhere.Load(), got)
		}
	})
}

func ExampleMerge() {
	fmt.Println(palgo.Merge(nil, [][]int64{{1, 4, 9}, {2, 3}, {5}}))
	// Output: [1 2 3 4 5 9]
}

func ExampleMergeFunc() {
	runs := [][]string{{"fig", "apple"}, {"yam", "plum", "banana"}}
	fmt.Println(palgo.MergeFunc(nil, runs, func(a, b string) int { return len(a) - len(b) }))
	// Output: [fig yam plum apple banana]
}
