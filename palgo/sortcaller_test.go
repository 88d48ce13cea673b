package palgo_test

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"runtime"
	"slices"
	"strconv"
	"sync/atomic"
	"testing"
	"time"

	"golang.org/x/text/collate"
	"golang.org/x/text/language"

	"github.com/attune/attune/palgo"
)

// callsWithFunctions holds every call that takes a function of the user's.
var callsWithFunctions = append(slices.Clone(rowSorts),
	rowSort{"SortByKeys", "sortkeys", true, func(x []row, _ func(a, b row) int, key func(row) int64, opts ...palgo.Option) {
		palgo.SortByKeys(x, []palgo.Key[row]{palgo.Desc(func(row) string { return "" }), palgo.Asc(key)}, opts...)
	}},
	rowSort{"SortByKeys with AscTime", "sortkeys", true, func(x []row, _ func(a, b row) int, key func(row) int64, opts ...palgo.Option) {
		palgo.SortByKeys(x, []palgo.Key[row]{palgo.AscTime(func(r row) time.Time { return time.Unix(0, key(r)) })}, opts...)
	}},
)

// checkByDefault makes every such call in every way, under several caps and without
// Concurrent. functions returns a comparison and a key that both order by row.key.
func checkByDefault(t *testing.T, input []row, functions func() (func(a, b row) int, func(row) int64)) {
	t.Helper()
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(4))
	descending := len(input)%2 == 1
	want := stablySorted(input, byKey, descending)
	for _, s := range callsWithFunctions {
		check := func(w way, more ...palgo.Option) {
			x, k := slices.Clone(input), len(input)
			compare, key := functions()
			w.run(t, func(opts ...palgo.Option) { s.sort(x, compare, key, append(opts, more...)...) })
			if s.problem == "partialsort" {
				k /= 3
			}
			same := func(a, b row) bool { return a == b || !s.stable && a.key == b.key }
			if !slices.EqualFunc(x[:k], want[:k], same) || !isPermutation(x, input) {
				t.Fatalf("%s, %+v: wrong result for %d rows", s.name, w, len(x))
			}
		}
		for _, w := range ways(s.problem, len(input), s.stable, descending) {
			check(w)
		}
		for _, bytesEach := range []int{12, 44} { // room for some of the keys, and for all
			check(way{descending: descending}, palgo.MaxScratch(bytesEach*len(input)))
		}
	}
}

// onTestGoroutine reports whether the stack begins in package testing, as that of
// a helper goroutine does not.
func onTestGoroutine() bool {
	var stack [64]uintptr
	n := runtime.Callers(0, stack[:])
	return runtime.FuncForPC(stack[n-2]).Name() == "testing.tRunner"
}

func TestFunctionsRunOnTheCallingGoroutine(t *testing.T) {
	var elsewhere atomic.Int64
	note := func(r row) {
		if r.place%128 == 0 && !onTestGoroutine() { // no task is so short as to miss them all
			elsewhere.Add(1)
		}
	}
	functions := func() (func(a, b row) int, func(row) int64) {
		return func(a, b row) int { note(a); return byKey(a, b) }, func(r row) int64 { note(r); return r.key }
	}
	r := rand.New(rand.NewPCG(20, 1))
	checkByDefault(t, rowsOf(someKeys(r, 501, 0)), functions)
	checkByDefault(t, rowsOf(someKeys(r, 9000, 0)), functions)

	// The early exit takes on workers only for long input.
	twoRuns := make([]int64, 40_000)
	for i := range twoRuns {
		twoRuns[i] = int64(i % 25_000)
	}
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(4))
	for _, s := range callsWithFunctions {
		compare, key := functions()
		s.sort(rowsOf(twoRuns), compare, key)
		s.sort(rowsOf(twoRuns), compare, key, palgo.MaxScratch(0))
	}
	if n := elsewhere.Load(); n > 0 {
		t.Errorf("%d calls were seen on other goroutines", n)
	}
}

func TestConcurrentCallsFunctionsOnHelpers(t *testing.T) {
	withoutInstall(t)
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(2))
	input := rowsOf(someKeys(rand.New(rand.NewPCG(21, 1)), 20_000, 0))
	for _, s := range callsWithFunctions {
		var seen atomic.Bool
		note := func(r row) {
			if r.place%128 == 0 && !seen.Load() {
				seen.CompareAndSwap(false, !onTestGoroutine())
				time.Sleep(10 * time.Microsecond) // lets a helper start, however busy the machine
			}
		}
		for try := 0; try < 20 && !seen.Load(); try++ {
			s.sort(slices.Clone(input), func(a, b row) int { note(a); return byKey(a, b) }, func(r row) int64 { note(r); return r.key }, palgo.Concurrent())
		}
		if !seen.Load() {
			t.Errorf("%s: no helper called the function", s.name)
		}
	}
}

func TestFunctionsWithState(t *testing.T) {
	input := rowsOf(someKeys(rand.New(rand.NewPCG(22, 1)), 8300, 0))
	t.Run("a memo in a map", func(t *testing.T) {
		checkByDefault(t, input, func() (func(a, b row) int, func(row) int64) {
			memo := map[int]int64{}
			key := func(r row) int64 {
				if _, ok := memo[r.place]; !ok {
					memo[r.place] = r.key
				}
				return memo[r.place]
			}
			return func(a, b row) int { return cmp.Compare(key(a), key(b)) }, key
		})
	})
	t.Run("shared variables", func(t *testing.T) {
		checkByDefault(t, input[:len(input)-1], func() (func(a, b row) int, func(row) int64) {
			var left, right atomic.Int64 // so that the compiler keeps the stores
			compare := func(a, b row) int {
				left.Store(a.key)
				right.Store(b.key)
				return cmp.Compare(left.Load(), right.Load())
			}
			return compare, func(r row) int64 { left.Store(r.key); return left.Load() }
		})
	})
	t.Run("a collator", func(t *testing.T) {
		// Names of one letter: á comes before B, whereas its bytes come after.
		letters := []string{"á", "B", "ç", "D", "é", "F"}
		named := slices.Clone(input)
		for i := range named {
			named[i].key = int64(uint64(named[i].key) % uint64(len(letters)))
			named[i].name = letters[named[i].key]
		}
		checkByDefault(t, named, func() (func(a, b row) int, func(row) int64) {
			collator := collate.New(language.French)
			var buffer collate.Buffer
			key := func(r row) int64 {
				buffer.Reset()
				weights := collator.KeyFromString(&buffer, r.name)
				return int64(weights[0])<<8 | int64(weights[1])
			}
			return func(a, b row) int { return collator.CompareString(a.name, b.name) }, key
		})
	})
}

func TestEachKeyIsComputedOnce(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(3))
	r := rand.New(rand.NewPCG(23, 1))
	for turn, n := range []int{20, 300, 9000, 9001, 9002} {
		input := rowsOf(someKeys(r, n, max(0, turn-2)))
		for _, s := range callsWithFunctions {
			for _, w := range ways(s.problem, n, true, false) {
				if s.problem != "sortkeys" {
					break
				}
				limit := 1 << 30
				if w.noScratch {
					w.noScratch, limit = false, 52*n+4096 // the keys fit, but no copy of the rows
				}
				w.concurrent = turn == 3
				calls := make([]int, n)
				key := func(r row) int64 { calls[r.place]++; return r.key }
				w.run(t, func(opts ...palgo.Option) {
					s.sort(slices.Clone(input), nil, key, append(opts, palgo.MaxScratch(limit))...)
				})
				if least, most := slices.Min(calls), slices.Max(calls); least != 1 || most != 1 {
					t.Errorf("%s, %+v, %d rows: %d to %d calls for an element", s.name, w, n, least, most)
				}
			}
		}
	}
}

func TestKeyPanicsWhileHelpersCopy(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(3))
	input := rowsOf(someKeys(rand.New(rand.NewPCG(24, 1)), 30_000, 0))
	x := slices.Clone(input)
	defer func() {
		if got := recover(); got != "boom" || !slices.Equal(x, input) {
			t.Errorf("recovered %v; the input is unchanged: %v", got, slices.Equal(x, input))
		}
	}()
	palgo.SortByKey(x, func(r row) int64 {
		if r.place == 5000 {
			panic("boom")
		}
		return r.key
	})
}

func ExampleConcurrent() {
	versions := []string{"10", "9", "100"}
	// The comparison writes to nothing shared, so all cores may call it.
	palgo.SortFunc(versions, func(a, b string) int {
		m, _ := strconv.Atoi(a)
		n, _ := strconv.Atoi(b)
		return cmp.Compare(m, n)
	}, palgo.Concurrent())
	fmt.Println(versions)
	// Output: [9 10 100]
}
