package palgo_test

import (
	"bytes"
	"cmp"
	"math/bits"
	"math/rand/v2"
	"runtime"
	"runtime/debug"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/attune/attune/internal/run/scratch"
	"github.com/attune/attune/internal/testing/testenv"
	"github.com/attune/attune/palgo"
)

// allocatedCold returns all that f allocates when it finds no scratch of earlier calls.
// That bounds what it holds at any time, with the blocks that it has given back.
func allocatedCold(f func()) int {
	defer debug.SetGCPercent(debug.SetGCPercent(-1))
	scratch.Drop()
	runtime.GC()
	runtime.GC() // which empties the pools
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	f()
	runtime.ReadMemStats(&after)
	return int(after.TotalAlloc - before.TotalAlloc)
}

// A cappedCall works on rows, or on a copy of their keys.
type cappedCall struct {
	name string
	call func(x []row, keys []int64, opts ...palgo.Option)
	// order is that in which a stable sort must leave the rows, if it is one.
	order func(a, b row) int
	// result is the size of what it returns, in bytes for each row.
	result int
}

func cappedCalls(input []row) []cappedCall {
	n := len(input)
	buffer := make([]byte, 0, 1<<10)
	padded := func(r row) []byte { return append(append(buffer[:0], "a prefix of all the rows"...), r.name...) }
	low := func(r row) int64 { return r.key & 3 }
	instant := func(r row) time.Time { return time.Unix(0, r.key) }
	byName := func(a, b row) int { return strings.Compare(a.name, b.name) }
	sortBy := func(keys ...palgo.Key[row]) func([]row, []int64, ...palgo.Option) {
		return func(x []row, _ []int64, opts ...palgo.Option) { palgo.SortByKeys(x, keys, opts...) }
	}
	inputKeys, inputNames := make([]int64, n), make([]string, n)
	for i, r := range input {
		inputKeys[i], inputNames[i] = r.key, r.name
	}
	names, shorts, out := make([]string, n), make([]int16, n), make([]int64, 0, n)
	ranks := someRanks(rand.New(rand.NewPCG(1, 1)), n, n/2)
	few, many := sortedRuns(inputKeys, 16, cmp.Compare[int64], false), sortedRuns(inputKeys, 5000, cmp.Compare[int64], false)
	return []cappedCall{
		{name: "SortByKey", order: byKey, call: func(x []row, _ []int64, opts ...palgo.Option) { palgo.SortByKey(x, rowKey, opts...) }},
		{name: "SortByKey, concurrent", order: byName, call: func(x []row, _ []int64, opts ...palgo.Option) {
			palgo.SortByKey(x, rowName, append(opts, palgo.Concurrent())...)
		}},
		{name: "two keys", call: sortBy(palgo.Asc(low), palgo.Desc(rowName)), order: func(a, b row) int { return cmp.Or(cmp.Compare(low(a), low(b)), byName(b, a)) }},
		{name: "times", call: sortBy(palgo.AscTime(instant)), order: byKey},
		{name: "bytes", call: sortBy(palgo.AscBytes(padded)), order: func(a, b row) int { return bytes.Compare([]byte(a.name), []byte(b.name)) }},
		{name: "SortPairs", order: byKey, call: func(x []row, keys []int64, opts ...palgo.Option) { palgo.SortPairs(keys, x, opts...) }},
		{name: "SortPairs of strings", order: byName, call: func(x []row, _ []int64, opts ...palgo.Option) {
			palgo.SortPairs(append(names[:0], inputNames...), x, opts...)
		}},
		{name: "SortStableFunc", order: byKey, call: func(x []row, _ []int64, opts ...palgo.Option) {
			palgo.SortStableFunc(x, byKey, append(opts, palgo.Concurrent())...)
		}},
		{name: "SortFunc", call: func(x []row, _ []int64, opts ...palgo.Option) {
			palgo.SortFunc(x, byKey, append(opts, palgo.Concurrent())...)
		}},
		{name: "PartialSortFunc", call: func(x []row, _ []int64, opts ...palgo.Option) {
			palgo.PartialSortFunc(x, n/3, byKey, append(opts, palgo.Concurrent())...)
		}},
		{name: "ArgSort", result: bits.UintSize / 8, call: func(_ []row, keys []int64, opts ...palgo.Option) { palgo.ArgSort(keys, opts...) }},
		{name: "Sort", call: func(_ []row, keys []int64, opts ...palgo.Option) { palgo.Sort(keys, opts...) }},
		{name: "Sort of strings", call: func(_ []row, _ []int64, opts ...palgo.Option) { palgo.Sort(append(names[:0], inputNames...), opts...) }},
		{name: "PartialSort", call: func(_ []row, keys []int64, opts ...palgo.Option) { palgo.PartialSort(keys, n/3, opts...) }},
		{name: "ArgPartialSort", call: func(_ []row, keys []int64, opts ...palgo.Option) { palgo.ArgPartialSort(keys, 1000, opts...) }},
		{name: "SelectMany", call: func(_ []row, keys []int64, opts ...palgo.Option) { palgo.SelectMany(keys, ranks, opts...) }},
		{name: "Select", call: func(_ []row, keys []int64, opts ...palgo.Option) {
			for i, key := range keys {
				shorts[i] = int16(key)
			}
			palgo.Select(shorts, n/2, opts...)
		}},
		{name: "Merge of few", call: func(_ []row, _ []int64, opts ...palgo.Option) { palgo.Merge(out, few, opts...) }},
		{name: "Merge of many", call: func(_ []row, _ []int64, opts ...palgo.Option) { palgo.Merge(out, many, opts...) }},
	}
}

// checkCaps makes every call under each of the caps, with a few kilobytes more for each worker.
func checkCaps(t *testing.T, input []row, workers int, caps ...int) {
	x, keys := make([]row, len(input)), make([]int64, len(input))
	for _, c := range cappedCalls(input) {
		run := func(limit int) {
			for i, r := range input {
				x[i], keys[i] = r, r.key
			}
			c.call(x, keys, palgo.MaxScratch(limit), palgo.Workers(workers))
		}
		run(1 << 30) // reads the predictors, which are no scratch
		for _, limit := range caps {
			used := allocatedCold(func() { run(limit) }) - c.result*len(x)
			if used > limit+(workers+1)*16<<10 && !testenv.PoolsLeak() {
				t.Errorf("%s of %d allocated %d bytes under a cap of %d", c.name, len(x), used, limit)
			}
			stable := func(a, b row) int { return cmp.Or(c.order(a, b), a.place-b.place) }
			if c.order != nil && !slices.IsSortedFunc(x, stable) || !isPermutation(x, input) {
				t.Errorf("%s of %d gave a wrong result under a cap of %d", c.name, len(x), limit)
			}
		}
	}
}

// The caps have room for nothing; for parts of the input; for its keys; and for a copy too.
func TestSortsKeepTheScratchCap(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(4)) // more processors than workers, for those to move among
	n := 60_000
	if testing.Short() {
		n = 20_000
	}
	checkCaps(t, namedRows(rand.New(rand.NewPCG(6, 1)), n), 2, 0, 5*n, 14*n, 30*n, 70*n)
}
