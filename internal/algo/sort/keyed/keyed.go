// Package keyed holds the stable sorts by keys that are numbers, strings or times.
//
// A sort computes each key once, sorts the elements' indices by those keys on
// all workers, and moves the elements at the end. Only where the keys do not fit
// the cap on scratch does it compute them again for each comparison.
package keyed

import (
	"cmp"
	"slices"

	"github.com/attune/attune/internal/algo/sort/keyed/packed"
	"github.com/attune/attune/internal/algo/sort/sortplan"
	"github.com/attune/attune/internal/run/call"
	"github.com/attune/attune/internal/run/dispatch"
	"github.com/attune/attune/internal/shipped"
)

// Algorithms names the sorts by keys: a radix sort, and the stable sorts of
// package records.
var Algorithms = []string{"radix", "sample", "merge", "rotate", "insertion"}

const name = "sortkeys"

// Problem is the problem of sorting by keys.
var Problem = sortplan.Problem{Name: name, Declare: declare, Shipped: &shipped.Sortkeys}

func init() { call.Offer(name, Algorithms) }

func declare(plan *sortplan.Plan) sortplan.Declaration {
	return sortplan.Declare(plan, Algorithms, []string{"radix", "rotate"},
		sortplan.ElementBytes(),
		sortplan.Attribute{Name: "number_keys", Kind: dispatch.Whole, Of: func(c *sortplan.Call, _ int) float64 { return float64(c.NumberKeys) }},
		sortplan.Attribute{Name: "string_keys", Kind: dispatch.Whole, Of: func(c *sortplan.Call, _ int) float64 { return float64(c.StringKeys) }},
		sortplan.Concurrent(),
	)
}

// tiny is the length up to which choosing an algorithm costs more than it gains.
const tiny = 32

// isTiny also explains the call, if it is.
func isTiny(n int, o *call.Options) bool {
	if o.Algorithm != "" || n > tiny {
		return false
	}
	sortplan.Exit(&Problem, o, "insertion", 1)
	return true
}

// ByKey sorts x by one key.
func ByKey[E any, K cmp.Ordered](x []E, key func(E) K, o *call.Options) {
	if !isTiny(len(x), o) {
		sortByKeys(x, []Key[E]{NewKey(key, false)}, o)
		return
	}
	var keys [tiny]K
	for i := range x {
		keys[i] = key(x[i])
	}
	insertByKeys(x, keys[:len(x)], o.Descending)
}

// insertByKeys is an insertion sort of keys that moves x alike.
func insertByKeys[E any, K cmp.Ordered](x []E, keys []K, descending bool) {
	for i := 1; i < len(x); i++ {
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

// ByKeys sorts x by the first key, elements that tie in it by the second, and so on.
func ByKeys[E any](x []E, keys []Key[E], o *call.Options) {
	if !isTiny(len(x), o) {
		sortByKeys(x, slices.Clone(keys), o) // the clone keeps keys off the heap
		return
	}
	memory := layoutOf(keys).borrow(len(x))
	defer memory.release(1)
	extract(memory, keys, x, 0, len(x))
	columns := appendColumns(make(packed.Columns, 0, 4), memory, keys, len(x), o.Descending)
	var origin [tiny]int64 // of the element that is now at each place
	for i := 1; i < len(x); i++ {
		v, place := x[i], i
		for ; place > 0 && columns.Compare(origin[place-1], int64(i)) > 0; place-- {
			origin[place], x[place] = origin[place-1], x[place-1]
		}
		origin[place], x[place] = int64(i), v
	}
}

func sortByKeys[E any](x []E, keys []Key[E], o *call.Options) {
	if layoutOf(keys).fits(len(x), o.MaxScratch) {
		NewJob(x, keys, o).sort()
	} else {
		sortUnderCap(x, keys, o)
	}
}

// ArgSort returns the indices of x in the order of its values.
func ArgSort[K cmp.Ordered](x []K, o *call.Options) []int {
	indices := make([]int, len(x))
	if isTiny(len(x), o) {
		var keys [tiny]K
		copy(keys[:], x)
		insertByKeys(numbered(indices), keys[:len(x)], o.Descending)
		return indices
	}
	own := *o
	own.Concurrent = true // no function of the user's is called
	keys := []Key[int]{&indexKey[K]{x}}
	if !layoutOf(keys).fits(len(x), o.MaxScratch) {
		keys[0] = NewKey(func(i int) K { return x[i] }, false)
		sortUnderCap(numbered(indices), keys, &own)
		return indices
	}
	job := NewJob(indices, keys, &own)
	job.indices = indices
	job.sort()
	return indices
}

func numbered(indices []int) []int {
	for i := range indices {
		indices[i] = i
	}
	return indices
}
