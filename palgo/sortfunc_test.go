package palgo_test

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"
	"time"
	"unsafe"
	"weak"

	"github.com/attune/attune/internal/algo/sort/numbers/pattern"
	"github.com/attune/attune/palgo"
)

// A row is an element that holds a pointer, and knows its place in the input.
type row struct {
	key   int64
	name  string
	place int
}

func rowKey(r row) int64   { return r.key }
func rowName(r row) string { return r.name }
func byKey(a, b row) int   { return cmp.Compare(a.key, b.key) }

func rowsOf(keys []int64) []row {
	rows := make([]row, len(keys))
	for i, key := range keys {
		rows[i] = row{key: key, place: i}
	}
	return rows
}

// someKeys returns n keys of a random distribution, in an order chosen by turn.
func someKeys(r *rand.Rand, n, turn int) []int64 {
	keys := make([]int64, n)
	pattern.Fill(keys, pattern.Pattern{
		Distribution: pattern.Distributions[r.IntN(len(pattern.Distributions))], Spread: r.Float64(), Distinct: 1 + r.IntN(20),
		Order: pattern.Orders[turn%len(pattern.Orders)], Disorder: float64(r.IntN(3)) * 0.01, Parts: 2 + r.IntN(9),
	}, r.Uint64())
	return keys
}

// A way is one way to make a call.
type way struct {
	algorithm  string // empty for the predictor's choice
	descending bool
	noScratch  bool
	concurrent bool
}

// ways returns every algorithm of a problem that applies to n elements, then the
// predictor's choice with and without scratch.
func ways(problem string, n int, stable, descending bool) []way {
	var all []way
	for _, name := range palgo.Algorithms(problem) {
		if (name != "quick" || !stable) && (name != "insertion" || n <= 512) {
			all = append(all, way{algorithm: name, descending: descending})
		}
	}
	return append(all, way{descending: descending}, way{descending: descending, noScratch: true})
}

// run calls sort with the way's options, and checks that its algorithm ran.
func (w way) run(t *testing.T, sort func(opts ...palgo.Option)) (d palgo.Decision) {
	t.Helper()
	opts := []palgo.Option{palgo.Explain(&d)}
	if w.algorithm != "" {
		opts = append(opts, palgo.Algorithm(w.algorithm))
	}
	if w.descending {
		opts = append(opts, palgo.Descending())
	}
	if w.noScratch {
		opts = append(opts, palgo.MaxScratch(0))
	}
	if w.concurrent {
		opts = append(opts, palgo.Concurrent())
	}
	sort(opts...)
	if d.Algorithm == "" || w.algorithm != "" && d.Algorithm != w.algorithm {
		t.Fatalf("%+v: %q ran", w, d.Algorithm)
	}
	return d
}

// stablySorted is the reference for all the sorts.
func stablySorted[E any](x []E, compare func(a, b E) int, descending bool) []E {
	want := slices.Clone(x)
	if descending {
		slices.SortStableFunc(want, func(a, b E) int { return compare(b, a) })
	} else {
		slices.SortStableFunc(want, compare)
	}
	return want
}

func isPermutation(x, input []row) bool {
	seen := make([]bool, len(input))
	for _, r := range x {
		if seen[r.place] || r != input[r.place] {
			return false
		}
		seen[r.place] = true
	}
	return true
}

// A rowSort is a call that sorts rows by a comparison function or a key.
type rowSort struct {
	name, problem string
	stable        bool
	sort          func(x []row, compare func(a, b row) int, key func(row) int64, opts ...palgo.Option)
}

var rowSorts = []rowSort{
	{"SortFunc", "sortfunc", false, func(x []row, compare func(a, b row) int, _ func(row) int64, opts ...palgo.Option) {
		palgo.SortFunc(x, compare, opts...)
	}},
	{"SortStableFunc", "sortfunc", true, func(x []row, compare func(a, b row) int, _ func(row) int64, opts ...palgo.Option) {
		palgo.SortStableFunc(x, compare, opts...)
	}},
	{"SortByKey", "sortkeys", true, func(x []row, _ func(a, b row) int, key func(row) int64, opts ...palgo.Option) {
		palgo.SortByKey(x, key, opts...)
	}},
	{"PartialSortFunc", "partialsort", false, func(x []row, compare func(a, b row) int, _ func(row) int64, opts ...palgo.Option) {
		palgo.PartialSortFunc(x, len(x)/3, compare, opts...)
	}},
}

// eachRowSort calls f with each call, in each way, and a copy of the input.
// The calls are concurrent: on one worker they do what they would do by default.
func eachRowSort(input []row, descending bool, f func(s rowSort, w way, x []row)) {
	for _, s := range rowSorts {
		for _, w := range ways(s.problem, len(input), s.stable, descending) {
			w.concurrent = true
			f(s, w, slices.Clone(input))
		}
	}
}

func checkRowSorts(t *testing.T, input []row, descending bool) {
	t.Helper()
	want := stablySorted(input, byKey, descending)
	eachRowSort(input, descending, func(s rowSort, w way, x []row) {
		w.run(t, func(opts ...palgo.Option) { s.sort(x, byKey, rowKey, opts...) })
		k := len(x)
		if s.problem == "partialsort" {
			k /= 3
		}
		same := func(a, b row) bool { return a == b || !s.stable && a.key == b.key }
		if !slices.EqualFunc(x[:k], want[:k], same) || !isPermutation(x, input) {
			t.Fatalf("%s, %+v: wrong result for %d rows", s.name, w, len(x))
		}
	})
}

// atEachProcs runs f at several values of GOMAXPROCS.
func atEachProcs(t *testing.T, f func(t *testing.T, turn int)) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(0))
	for turn, procs := range []int{1, 2, 3, 64} {
		runtime.GOMAXPROCS(procs)
		t.Run("procs="+strconv.Itoa(procs), func(t *testing.T) { f(t, turn) })
	}
}

func TestRecordsOfEveryShortLength(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 1))
	for n := 0; n < 300; n += 1 + n/40 {
		checkRowSorts(t, rowsOf(someKeys(r, n, n)), r.IntN(2) == 0)
	}
}

func TestRecordsInParallel(t *testing.T) {
	r := rand.New(rand.NewPCG(2, 1))
	atEachProcs(t, func(t *testing.T, turn int) {
		checkRowSorts(t, rowsOf(someKeys(r, []int{5000, 9000, 18_000, 9000}[turn], 0)), turn%2 == 0)
		for order := turn; order < len(pattern.Orders); order += 4 {
			checkRowSorts(t, rowsOf(someKeys(r, 4100+r.IntN(2500), order)), r.IntN(2) == 0)
		}
	})
}

func TestRecordsExitEarly(t *testing.T) {
	for _, n := range []int{200, 33_000} {
		for _, descending := range []bool{false, true} {
			for name, key := range map[string]func(i int) int{
				"sorted":   func(i int) int { return i / 3 },
				"reversed": func(i int) int { return -i },
				"rotated":  func(i int) int { return (i + n/3) % n },
				"3 runs":   func(i int) int { return i % (n/3 + 1) },
			} {
				keys := make([]int64, n)
				for i := range keys {
					keys[i] = int64(key(i))
					if descending {
						keys[i] = -keys[i]
					}
				}
				x := rowsOf(keys)
				want := stablySorted(x, byKey, descending)
				d := way{descending: descending, concurrent: descending}.run(t, func(opts ...palgo.Option) { palgo.SortStableFunc(x, byKey, opts...) })
				if d.Algorithm != "presorted" || !slices.Equal(x, want) {
					t.Errorf("%d rows, %s, descending %v: %s ran; right: %v", n, name, descending, d.Algorithm, slices.Equal(x, want))
				}
			}
		}
	}
}

func TestRecordsThatOnlyLookPresorted(t *testing.T) {
	const n = 33_000
	for turn, strays := range [][]int{{0}, {9000, 30_000}, {9000, 9100, 17_000, 17_100, 26_000, 26_100}, {n - 14, n - 12, n - 10, n - 8, n - 6, n - 4, n - 2}} {
		keys := make([]int64, n)
		for i := range keys {
			keys[i] = int64(i / 2 * (turn%2*2 - 1))
		}
		for _, i := range strays {
			keys[i] = keys[n/3] + 1
		}
		for _, s := range rowSorts[:3] {
			for _, descending := range []bool{false, true} {
				input := rowsOf(keys)
				x := slices.Clone(input)
				way{descending: descending, concurrent: descending}.run(t, func(opts ...palgo.Option) { s.sort(x, byKey, rowKey, opts...) })
				same := func(a, b row) bool { return a == b || !s.stable && a.key == b.key }
				if !slices.EqualFunc(x, stablySorted(input, byKey, descending), same) || !isPermutation(x, input) {
					t.Errorf("%s, descending %v, strays at %v: wrong result", s.name, descending, strays)
				}
			}
		}
	}
}

func TestInconsistentOrderLeavesAPermutation(t *testing.T) {
	input := rowsOf(someKeys(rand.New(rand.NewPCG(3, 1)), 9000, 0))
	for name, compare := range map[string]func(a, b row) int{
		"random":  func(_, _ row) int { return rand.IntN(3) - 1 },
		"less":    func(_, _ row) int { return -1 },
		"greater": func(_, _ row) int { return 1 },
		"cyclic":  func(a, b row) int { return (a.place%3-b.place%3+4)%3 - 1 },
	} {
		for _, input := range [][]row{input, input[:300]} {
			eachRowSort(input, false, func(s rowSort, w way, x []row) {
				w.run(t, func(opts ...palgo.Option) { s.sort(x, compare, func(row) int64 { return rand.Int64N(9) }, opts...) })
				if !isPermutation(x, input) {
					t.Errorf("%s, %+v, %s: not a permutation", s.name, w, name)
				}
			})
		}
	}
}

func TestPanicReachesTheCallerAndLosesNothing(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(3))
	r := rand.New(rand.NewPCG(4, 1))
	input, boom := rowsOf(someKeys(r, 7000, 0)), errors.New("boom")
	eachRowSort(input, true, func(s rowSort, w way, x []row) {
		var calls, fatal atomic.Int64
		tick := func() {
			if calls.Add(1) == fatal.Load() {
				panic(boom)
			}
		}
		sort := func() (recovered any) {
			defer func() { recovered = recover() }()
			copy(x, input)
			calls.Store(0)
			w.run(t, func(opts ...palgo.Option) {
				s.sort(x, func(a, b row) int { tick(); return byKey(a, b) }, func(r row) int64 { tick(); return r.key }, opts...)
			})
			return nil
		}
		sort()
		for total, eighth := calls.Load(), int64(1); eighth < 8; eighth += 2 {
			fatal.Store(total * eighth / 8)
			recovered := sort()
			after := calls.Load()
			time.Sleep(200 * time.Microsecond)
			if err, _ := recovered.(error); !errors.Is(err, boom) || calls.Load() != after || !isPermutation(x, input) {
				t.Errorf("%s, %+v: recovered %v; %d later calls; permutation: %v", s.name, w, recovered, calls.Load()-after, isPermutation(x, input))
			}
		}
	})
}

// The adversary of McIlroy (1999) settles values only when it must, so as to
// make every pivot a poor one.
func TestAdversaryCannotMakeASortQuadratic(t *testing.T) {
	const n, unsettled = 10_000, math.MaxInt
	eachRowSort(rowsOf(make([]int64, n)), false, func(s rowSort, w way, x []row) {
		if s.problem == "sortkeys" {
			return
		}
		value, settled, candidate, calls := slices.Repeat([]int{unsettled}, n), 0, 0, 0
		compare := func(a, b row) int {
			calls++
			if value[a.place] == unsettled && value[b.place] == unsettled {
				victim := b.place
				if a.place == candidate {
					victim = a.place
				}
				value[victim], settled = settled, settled+1
			}
			if value[a.place] == unsettled {
				candidate = a.place
			} else if value[b.place] == unsettled {
				candidate = b.place
			}
			return cmp.Compare(value[a.place], value[b.place])
		}
		w.run(t, func(opts ...palgo.Option) { s.sort(x, compare, nil, append(opts, palgo.Workers(1))...) })
		if limit := int(6 * n * math.Log2(n)); calls > limit {
			t.Errorf("%s, %+v: %d comparisons, want at most %d", s.name, w, calls, limit)
		}
	})
}

func TestPointersSurviveTheCollectorAndAreLetGo(t *testing.T) {
	keys := someKeys(rand.New(rand.NewPCG(5, 1)), 4200, 0)
	eachRowSort(rowsOf(keys), false, func(s rowSort, w way, x []row) {
		for i := range x {
			x[i].name = fmt.Sprintf("row number %12d", i)
		}
		first := weak.Make(unsafe.StringData(x[0].name))
		var calls atomic.Int64
		tick := func() {
			if calls.Add(1)%50_000 == 3000 {
				runtime.GC()
			}
		}
		w.run(t, func(opts ...palgo.Option) {
			s.sort(x, func(a, b row) int { tick(); return byKey(a, b) }, func(r row) int64 { tick(); return r.key }, opts...)
		})
		for _, r := range x {
			if place, _ := strconv.Atoi(strings.TrimSpace(r.name[10:])); place != r.place {
				t.Fatalf("%s, %+v: row %d is named %q", s.name, w, r.place, r.name)
			}
		}
		clear(x)
		runtime.GC()
		if first.Value() != nil {
			t.Errorf("%s, %+v: an element is kept alive", s.name, w)
		}
	})
}

func TestTinyRecordSortsAllocateNothing(t *testing.T) {
	input := rowsOf(someKeys(rand.New(rand.NewPCG(7, 1)), 12, 0))
	x := slices.Clone(input)
	for _, s := range rowSorts {
		if n := testing.AllocsPerRun(10, func() { copy(x, input); s.sort(x, byKey, rowKey) }); n != 0 {
			t.Errorf("%s: %v allocations", s.name, n)
		}
	}
}

func TestElementsOfUnusualSizes(t *testing.T) {
	type huge struct {
		key int
		_   [3000]byte
	}
	for _, w := range ways("sortfunc", 200, false, false) {
		w.run(t, func(opts ...palgo.Option) {
			palgo.SortFunc(make([]struct{}, 200), func(_, _ struct{}) int { return rand.IntN(3) - 1 }, opts...)
		})
		x := make([]huge, 200)
		for i, key := range rand.New(rand.NewPCG(8, 1)).Perm(len(x)) {
			x[i].key = key
		}
		w.run(t, func(opts ...palgo.Option) {
			if w.algorithm == "rotate" { // no element fits in its buffer then
				opts = append(opts, palgo.MaxScratch(0))
			}
			palgo.SortFunc(x, func(a, b huge) int { return a.key - b.key }, opts...)
		})
		for i := range x {
			if x[i].key != i {
				t.Fatalf("%+v: key %d at %d", w, x[i].key, i)
			}
		}
	}
}

func ExampleSortFunc() {
	words := []string{"pear", "Fig", "apple"}
	palgo.SortFunc(words, func(a, b string) int { return strings.Compare(strings.ToLower(a), strings.ToLower(b)) })
	fmt.Println(words)
	// Output: [apple Fig pear]
}

func ExampleSortStableFunc() {
	words := []string{"pear", "fig", "plum", "apple"}
	palgo.SortStableFunc(words, func(a, b string) int { return len(a) - len(b) }, palgo.Descending())
	fmt.Println(words)
	// Output: [apple pear plum fig]
}
