// Package keyed holds the stable sorts by keys that are numbers or strings.
package keyed

import (
	"cmp"
	"math"
	"slices"

	"github.com/attune/attune/internal/algo/sort/keyed/packed"
	funcsort "github.com/attune/attune/internal/algo/sort/records"
	"github.com/attune/attune/internal/algo/sort/sortplan"
	"github.com/attune/attune/internal/run/call"
	"github.com/attune/attune/internal/run/parallel"
	"github.com/attune/attune/internal/run/registry"
	"github.com/attune/attune/internal/run/scratch"
)

// Algorithms names the sorts by keys: a radix sort that computes each key once,
// and the stable sorts of package funcsort.
var Algorithms = []string{"radix", "sample", "merge", "rotate", "insertion"}

// Slot holds the predictor.
var Slot = sortplan.Slot{
	Problem:    "sortkeys",
	Attributes: sortplan.Attributes([]registry.Attribute{{Name: "element_bytes"}, {Name: "number_keys"}, {Name: "string_keys"}}),
	Algorithms: Algorithms,
	Parse:      sortplan.Parse,
	Fallback:   []string{"algorithm=radix", "algorithm=rotate"},
}

const (
	elementBytes = sortplan.Own + iota
	numberKeys
	stringKeys
)

// Tiny is the length up to which choosing an algorithm costs more than it gains.
const Tiny = 32

func isTiny(n int, o *call.Options) bool {
	if o.Algorithm != "" || n > Tiny {
		return false
	}
	sortplan.Exit(&Slot, o, "insertion", 1)
	return true
}

// ByKey sorts x by one key.
func ByKey[E any, K cmp.Ordered](x []E, key func(E) K, o *call.Options) {
	if !isTiny(len(x), o) {
		NewJob(x, []Key[E]{NewKey(key, false)}, o).dispatch(o)
		return
	}
	var keys [Tiny]K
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
			if before := keys[place-1]; descending && !cmp.Less(before, key) || !descending && !cmp.Less(key, before) {
				break
			}
			keys[place], x[place] = keys[place-1], x[place-1]
		}
		keys[place], x[place] = key, v
	}
}

// ByKeys sorts x by the first key, elements that tie in it by the second, and so on.
func ByKeys[E any](x []E, keys []Key[E], o *call.Options) {
	if !isTiny(len(x), o) {
		NewJob(x, slices.Clone(keys), o).dispatch(o) // the clone keeps keys off the heap
		return
	}
	for i := 1; i < len(x); i++ {
		for k := i; k > 0; k-- {
			if order := compare(keys, x[k-1], x[k]); order == 0 || order < 0 != o.Descending {
				break
			}
			x[k-1], x[k] = x[k], x[k-1]
		}
	}
}

func compare[E any](keys []Key[E], a, b E) int {
	for _, k := range keys {
		if order := k.Compare(a, b); order != 0 {
			return order
		}
	}
	return 0
}

// ArgSort returns the indices of x in the order of its values.
func ArgSort[K cmp.Ordered](x []K, o *call.Options) []int {
	indices := make([]int, len(x))
	if isTiny(len(x), o) {
		var keys [Tiny]K
		number(indices, 0)
		insertByKeys(indices, keys[:copy(keys[:], x)], o.Descending)
		return indices
	}
	workers := sortplan.Share(len(x)/32, o)
	parallel.Chunks(workers, len(x), 8*extractChunk, func(lo, hi int) { number(indices[lo:hi], lo) })
	parallel.Release(workers)
	job := NewJob(indices, []Key[int]{&indexKey[K]{x}}, o)
	job.indices = indices
	job.dispatch(o)
	return indices
}

func number(indices []int, from int) {
	for i := range indices {
		indices[i] = from + i
	}
}

// A Job is a sort by keys.
type Job[E any] struct {
	funcsort.Job[E]
	keys             []Key[E]
	numbers, strings int   // how many keys are of each form
	indices          []int // the same as X, in ArgSort
}

// NewJob returns the job of sorting x by keys.
func NewJob[E any](x []E, keys []Key[E], o *call.Options) *Job[E] {
	j := &Job[E]{Job: funcsort.Job[E]{X: x, Stable: true, Options: *o}, keys: keys}
	for _, k := range keys {
		if k.IsString() {
			j.strings++
		} else {
			j.numbers++
		}
	}
	if len(keys) == 1 {
		j.Cmp = keys[0].Compare
	} else {
		j.Cmp = func(a, b E) int { return compare(keys, a, b) }
	}
	return j
}

func (j *Job[E]) dispatch(o *call.Options) {
	if !j.Presorted(&Slot) {
		sortplan.Dispatch(&Slot, j, o)
	}
}

// Attribute implements [sortplan.Job].
func (j *Job[E]) Attribute(index, _ int) float64 {
	switch index {
	case numberKeys:
		return float64(j.numbers)
	case stringKeys:
		return float64(j.strings)
	}
	return float64(funcsort.SizeOf[E]())
}

// Applies implements [sortplan.Job].
func (j *Job[E]) Applies(algorithm string) bool {
	if algorithm == "radix" {
		// Short elements have more bytes of scratch than a 32-bit int may count.
		countable := len(j.X) <= math.MaxInt/2/(8+8*j.numbers+funcsort.SizeOf[string]()*j.strings)
		return countable && sortplan.Fits(j.radixBytes(), &j.Options)
	}
	return j.Job.Applies(algorithm)
}

func (j *Job[E]) radixBytes() int {
	return packed.Bytes(len(j.X)) + columnBytes(len(j.X), j.numbers, j.strings)
}

// Run implements [sortplan.Job].
func (j *Job[E]) Run(algorithm string, workers int) {
	if algorithm != "radix" {
		j.Job.Run(algorithm, workers)
		return
	}
	if len(j.X) == 0 {
		return
	}
	spare := j.Options.MaxScratch - j.radixBytes()
	order := j.order(workers, spare)
	defer order.Release()
	if j.indices != nil {
		order.Indices(j.indices, workers)
	} else {
		packed.Apply(j.X, order, workers, spare)
	}
}

// order computes every key once, and sorts by them.
func (j *Job[E]) order(workers, spare int) packed.Order {
	n := len(j.X)
	memory := columns{scratch.Get[uint64](n * j.numbers), scratch.Get[string](n * j.strings)}
	defer memory.release(workers)
	ranks, strings := memory.ranks.S, memory.strings.S
	all := make([]packed.Column, len(j.keys))
	for i, k := range j.keys {
		c := &all[i]
		c.Descending = j.Options.Descending
		if k.IsString() {
			c.Strings, strings = strings[:n], strings[n:]
		} else {
			c.Ranks, ranks = ranks[:n], ranks[n:]
		}
		k.Extract(c, j.X, workers)
	}
	return packed.Sort(n, all, workers, spare)
}
