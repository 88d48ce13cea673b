package keyed

import (
	"cmp"
	"slices"
	"sort"
	"sync"

	"github.com/attune/attune/internal/algo/sort/keyed/packed"
	"github.com/attune/attune/internal/algo/sort/sortplan"
	"github.com/attune/attune/internal/run/call"
)

const (
	// Up to short elements, choosing an algorithm costs more than it gains.
	short = 128
	// Up to tiny, so does anything but insertion.
	tiny = 32
)

// isTiny also explains the call, if it is.
func isTiny(problem *sortplan.Problem, n int, o *call.Options) bool {
	if o.Algorithm != "" || n > tiny {
		return false
	}
	sortplan.Exit(problem, o, "insertion", 1)
	return true
}

// insertByKeys is an insertion sort of keys that moves x alike. So many of the first
// are sorted already. It reports false once it has made more than mostMoves moves.
func insertByKeys[E any, K cmp.Ordered](x []E, keys []K, sorted, mostMoves int, descending bool) bool {
	x = x[:len(keys)]
	for i := sorted; i < len(keys); i++ {
		key, v, place := keys[i], x[i], i
		for ; place > 0; place-- {
			before := keys[place-1]
			if descending && !cmp.Less(before, key) || !descending && !cmp.Less(key, before) {
				break
			}
			keys[place], x[place] = before, x[place-1]
		}
		keys[place], x[place] = key, v
		mostMoves -= i - place
		if mostMoves < 0 {
			return false
		}
	}
	return true
}

// A shortTable is a table with a few kilobytes of its own, and room for an order.
type shortTable struct {
	table
	words      [short]int64
	ownRanks   [2 * short]int64
	ownStrings [short]string
	ownBytes   [24 * short]byte
}

var shortTables = sync.Pool{New: func() any { return new(shortTable) }}

// sortShort sorts x and reports so, if it is short and its keys fit a shortTable.
func sortShort[E any](x []E, keys []Key[E], l layout, o *call.Options) bool {
	n := len(x)
	if o.Algorithm != "" || n > short || n*l.numbers > 2*short || n*l.strings > short {
		return false
	}
	t := shortTables.Get().(*shortTable)
	t.ranks.S, t.strings.S = t.ownRanks[:], t.ownStrings[:n*l.strings]
	t.copies.keys, t.copies.spare, t.copies.free = n*l.copied, o.MaxScratch, t.ownBytes[:]
	addColumns(&t.table, keys, n, o.Descending)
	extract(&t.table, keys, 0, x)
	complete := !t.copies.full
	if complete {
		sortplan.Exit(&Problem, o, sortExtracted(x, t), 1)
	}
	clear(t.strings.S)
	t.copies.release()
	t.columns = t.columns[:0]
	shortTables.Put(t)
	return complete
}

// sortExtracted sorts x, whose keys t holds, and returns the name of the algorithm.
func sortExtracted[E any](x []E, t *shortTable) string {
	n, columns := len(x), t.columns.Deciding()
	if n < 2 {
		return "presorted"
	}
	order := packed.OrderIn(t.words[:n])
	order.Reset(0, n)
	earlier, later := t.words[:n-1], t.words[1:n]
	switch sorted := columns.InOrder(earlier, later, 1) + 1; {
	case sorted == n:
		return "presorted"
	case sorted == 1 && columns.InOrder(later, earlier, 0) == n-1:
		slices.Reverse(x)
		return "presorted"
	case sorted == n-1:
		last := x[sorted]
		place := sort.Search(sorted, func(i int) bool { return columns.Compare(int64(i), int64(sorted)) > 0 })
		copy(x[place+1:], x[place:])
		x[place] = last
		return "presorted"
	}
	order.Sort(columns, call.WordsPlan{}, 1, 0)
	packed.FollowCycles(x, order)
	return "radix"
}
