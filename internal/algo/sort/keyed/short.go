package keyed

import (
	"cmp"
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
// are sorted already.
func insertByKeys[E any, K cmp.Ordered](x []E, keys []K, sorted int, descending bool) {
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
	}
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
		algorithm := "presorted"
		if order, moves := t.sort(n); moves {
			algorithm = "radix"
			packed.FollowCycles(x, order)
		}
		sortplan.Exit(&Problem, o, algorithm, 1)
	}
	clear(t.strings.S)
	t.copies.release()
	t.columns = t.columns[:0]
	shortTables.Put(t)
	return complete
}

// sort returns the order of n elements, and whether it moves any.
func (t *shortTable) sort(n int) (order packed.Order, moves bool) {
	order, columns := packed.OrderIn(t.words[:n]), t.columns.Deciding()
	order.Reset(0, n)
	if n < 2 || columns.InOrder(t.words[:n-1], t.words[1:n]) == n-1 {
		return order, false
	}
	order.Sort(columns, 1, 0)
	return order, true
}
