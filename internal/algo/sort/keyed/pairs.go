package keyed

import (
	"cmp"
	"math"
	"sort"

	"github.com/attune/attune/internal/algo/sort/keyed/packed"
	"github.com/attune/attune/internal/algo/sort/keyed/scatter"
	"github.com/attune/attune/internal/algo/sort/numbers/algo"
	"github.com/attune/attune/internal/algo/sort/records"
	"github.com/attune/attune/internal/algo/sort/sortplan"
	"github.com/attune/attune/internal/run/call"
	"github.com/attune/attune/internal/run/dispatch"
	"github.com/attune/attune/internal/run/parallel"
	"github.com/attune/attune/internal/run/scratch"
	"github.com/attune/attune/internal/shipped"
)

// PairsAlgorithms names the sorts of keys with their values.
var PairsAlgorithms = []string{"radix", "rotate"}

const pairsName = "sortpairs"

// PairsProblem is the problem of sorting keys with their values.
var PairsProblem = sortplan.Problem{Name: pairsName, Declare: declarePairs, Shipped: &shipped.Sortpairs}

func init() { call.Offer(pairsName, PairsAlgorithms) }

func declarePairs(plan *sortplan.Plan) sortplan.Declaration {
	return declareRadix(plan, PairsAlgorithms,
		sortplan.Attribute{Name: "key_bytes", Kind: dispatch.Count, Of: func(c *sortplan.Call, _ int) float64 { return float64(c.KeyBytes) }},
		stringKeys(),
	)
}

// mostAppended is the most pairs that are inserted into sorted ones before them.
const mostAppended = 3

// Pairs sorts keys stably, and moves values alike. They are as long as each other,
// and do not overlap.
func Pairs[K cmp.Ordered, V any](keys []K, values []V, o *call.Options) {
	if o.Algorithm != "" || !exitPairs(keys, values, o) {
		sortplan.Dispatch(&PairsProblem, NewPairsJob(keys, values, o))
	}
}

// exitPairs sorts pairs that are presorted or few, and reports whether it did. Pairs
// with equal keys keep their order in any case.
func exitPairs[K cmp.Ordered, V any](keys []K, values []V, o *call.Options) bool {
	n, sorted := len(keys), sortedPrefix(keys, o.Descending)
	algorithm, workers := "presorted", 1
	switch {
	case n-sorted <= mostAppended:
		insertByKeys(values, keys, sorted, math.MaxInt, o.Descending)
	case sorted == 1 && isReversed(keys, o.Descending):
		workers = sortplan.Share(n/16, o)
		defer parallel.Release(workers)
		records.Reverse(keys, workers)
		records.Reverse(values, workers)
	case n <= tiny:
		algorithm = "insertion"
		insertByKeys(values, keys, sorted, math.MaxInt, o.Descending)
	case n <= short && fewRuns(keys[sorted:], o.Descending):
		algorithm = "insertion"
		if !insertByKeys(values, keys, sorted, 2*n, o.Descending) {
			return false
		}
	default:
		return false
	}
	sortplan.Exit(&PairsProblem, o, algorithm, workers)
	return true
}

// fewRuns reports whether the keys are in order but for three places.
func fewRuns[K cmp.Ordered](keys []K, descending bool) bool {
	for range 4 {
		keys = keys[sortedPrefix(keys, descending):]
	}
	return len(keys) == 0
}

// sortedPrefix returns how many of the first keys are in order.
func sortedPrefix[K cmp.Ordered](keys []K, descending bool) int {
	n := min(1, len(keys))
	if descending {
		for n < len(keys) && !cmp.Less(keys[n-1], keys[n]) {
			n++
		}
		return n
	}
	for n < len(keys) && !cmp.Less(keys[n], keys[n-1]) {
		n++
	}
	return n
}

// isReversed reports whether every key belongs before the one that it follows.
func isReversed[K cmp.Ordered](keys []K, descending bool) bool {
	for i := 1; i < len(keys); i++ {
		if descending && !cmp.Less(keys[i-1], keys[i]) || !descending && !cmp.Less(keys[i], keys[i-1]) {
			return false
		}
	}
	return true
}

// A PairsJob is a sort of keys with their values.
type PairsJob[K cmp.Ordered, V any] struct {
	keys    []K
	values  []V
	options call.Options
}

// NewPairsJob returns the job that [Pairs] does.
func NewPairsJob[K cmp.Ordered, V any](keys []K, values []V, o *call.Options) *PairsJob[K, V] {
	j := &PairsJob[K, V]{keys: keys, values: values, options: *o}
	j.options.Concurrent = true // no function of the user's is called
	return j
}

// Describe implements [sortplan.Job].
func (j *PairsJob[K, V]) Describe() sortplan.Call {
	form := formOf[K](false)
	return sortplan.Call{
		Job: j, Options: &j.options, Len: len(j.keys), Work: len(j.keys), Stable: true,
		ElementBytes: records.SizeOf[V](), KeyBytes: records.SizeOf[K](), NumberKeys: form.numbers, StringKeys: form.strings,
	}
}

// Compare implements [sortplan.Job].
func (j *PairsJob[K, V]) Compare(a, b int) int {
	if j.options.Descending {
		a, b = b, a
	}
	return cmp.Compare(j.keys[a], j.keys[b])
}

// Applies implements [sortplan.Job].
func (j *PairsJob[K, V]) Applies(algorithm sortplan.Algorithm) bool {
	if algorithm != sortplan.Radix || j.fitsWords() {
		return true
	}
	s := j.splitting()
	return s.applies()
}

// Run implements [sortplan.Job].
func (j *PairsJob[K, V]) Run(plan *sortplan.Plan, workers int) {
	switch {
	case plan.Algorithm == sortplan.Rotate:
		sort.Stable(j)
	case plan.Scatter && j.scatter(plan, workers):
	case j.fitsWords():
		j.sortWords(plan, workers)
	default:
		j.split(plan, workers)
	}
}

// Len implements [sort.Interface].
func (j *PairsJob[K, V]) Len() int { return len(j.keys) }

// Less implements [sort.Interface].
func (j *PairsJob[K, V]) Less(a, b int) bool { return j.Compare(a, b) < 0 }

// Swap implements [sort.Interface].
func (j *PairsJob[K, V]) Swap(a, b int) {
	j.keys[a], j.keys[b] = j.keys[b], j.keys[a]
	j.values[a], j.values[b] = j.values[b], j.values[a]
}

// scatter sorts the pairs and reports so, if their keys suit it and there is room.
func (j *PairsJob[K, V]) scatter(plan *sortplan.Plan, workers int) bool {
	n, s := len(j.keys), scatterJob(plan, workers)
	need := s.Bytes(n) + scratch.Footprint(n*records.SizeOf[K]()) + scratch.Footprint(n*records.SizeOf[V]())
	countable := n <= min(scatter.MaxLen, math.MaxInt/2/(16+records.SizeOf[V]()))
	if !countable || !sortplan.Fits(need, &j.options) || !scatter.Takes(j.keys, workers) {
		return false
	}
	keys, values := scratch.Get[K](n), scratch.Get[V](n)
	defer keys.Release()
	defer values.ReleaseOn(workers)
	scatter.Sort(s, [2][]K{j.keys, keys.S}, [2][]V{j.values, values.S}, j.options.Descending)
	return true
}

// wordBytes returns the scratch for an order, and for the keys' ranks and then their copy.
func (j *PairsJob[K, V]) wordBytes() int {
	return packed.Bytes(len(j.keys)) + scratch.Footprint(len(j.keys)*max(8, records.SizeOf[K]()))
}

func (j *PairsJob[K, V]) fitsWords() bool {
	return len(j.keys) <= math.MaxInt/64 && sortplan.Fits(j.wordBytes(), &j.options)
}

// sortWords sorts the indices of the keys, and then moves keys and values.
func (j *PairsJob[K, V]) sortWords(plan *sortplan.Plan, workers int) {
	n, spare := len(j.keys), j.options.MaxScratch-j.wordBytes()
	sortSpare := packed.SpareBeforeApply[V](n, spare)
	order := packed.NewOrder(n)
	defer order.Release()
	var original []K
	if packed.IsString[K]() {
		algo.Spread(workers, n, order.Reset)
		order.Sort(packed.Columns{{Strings: packed.Strings(j.keys), Descending: j.options.Descending}}, plan.Words, workers, sortSpare)
		buffer := scratch.Get[K](n)
		defer buffer.ReleaseOn(workers)
		original = buffer.S
	} else {
		ranks := scratch.Get[int64](n)
		defer ranks.Release()
		algo.Spread(workers, n, func(lo, hi int) { packed.Rank(ranks.S[lo:hi], j.keys[lo:hi], j.options.Descending) })
		order.Sort(packed.Columns{{Ranks: ranks.S}}, plan.Words, workers, sortSpare)
		original = view[K](ranks.S, n)
	}
	records.Copy(original, j.keys, workers)
	packed.Gather(j.keys, original, order, workers)
	packed.Apply(j.values, order, workers, spare)
}

func (j *PairsJob[K, V]) splitting() splitting[K] {
	itself := NewKey(func(key K) K { return key }, false)
	return newSplitting(j.keys, []Key[K]{itself}, records.SizeOf[V](), &j.options)
}

// split sorts the pairs in parts.
func (j *PairsJob[K, V]) split(plan *sortplan.Plan, workers int) {
	s := j.splitting()
	s.sort(plan, workers, &dealer[V]{all: j.values}, func(part span, _ int) {
		sort.Stable(&PairsJob[K, V]{j.keys[part.lo:part.hi], j.values[part.lo:part.hi], j.options})
	})
}
