// Package keyed holds the stable sorts by keys that are numbers, strings, bytes or times.
//
// A sort computes each key once, and then works on all cores without the user's
// functions. Where the keys do not fit the cap on scratch, it first splits the
// elements in place into parts whose keys do.
package keyed

import (
	"cmp"
	"math"
	"slices"

	"github.com/attune/attune/internal/algo/sort/keyed/packed"
	"github.com/attune/attune/internal/algo/sort/keyed/scatter"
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
	return declareRadix(plan, Algorithms,
		sortplan.Attribute{Name: "number_keys", Kind: dispatch.Whole, Of: func(c *sortplan.Call, _ int) float64 { return float64(c.NumberKeys) }},
		stringKeys(),
		sortplan.Attribute{Name: "indices", Kind: dispatch.Flag, Of: func(c *sortplan.Call, _ int) float64 { return dispatch.Bit(c.Indices) }},
		sortplan.Concurrent(),
	)
}

func stringKeys() sortplan.Attribute {
	return sortplan.Attribute{Name: "string_keys", Kind: dispatch.Whole, Of: func(c *sortplan.Call, _ int) float64 { return float64(c.StringKeys) }}
}

// declareRadix returns the declaration of a problem whose radix sort has two methods.
func declareRadix(plan *sortplan.Plan, algorithms []string, own ...sortplan.Attribute) sortplan.Declaration {
	d := sortplan.Declare(plan, algorithms, []string{"radix", "rotate"}, append([]sortplan.Attribute{sortplan.ElementBytes()}, own...)...)
	scattering := dispatch.When("method", "scatter")
	d.Parameters = append(d.Parameters,
		// Scattering needs one number for a key, elements to move and room for a copy. Words stand in
		// elsewhere, and in a sort by keys that are mostly in order.
		dispatch.Parameter{Name: "method", Values: []string{"scatter", "words"}, Primary: true, When: dispatch.For("radix"), Set: dispatch.Is(0, &plan.Scatter)},
		sortplan.Tuned("bucket", &plan.Bucket, 4096, 512, 1<<14, scattering),
		sortplan.Tuned("ways", &plan.Ways, 256, 32, scatter.MaxWays, scattering),
	)
	d.Parameters = append(d.Parameters, packed.Parameters(plan)...)
	return d
}

// ByKey sorts x by one key.
func ByKey[E any, K cmp.Ordered](x []E, key func(E) K, o *call.Options) {
	if !isTiny(&Problem, len(x), o) {
		ByKeys(x, []Key[E]{NewKey(key, false)}, o)
		return
	}
	var keys [tiny]K
	for i := range x {
		keys[i] = key(x[i])
	}
	insertByKeys(x, keys[:len(x)], 1, math.MaxInt, o.Descending)
}

// ByKeys sorts x by the first key, elements that tie in it by the second, and so on.
func ByKeys[E any](x []E, keys []Key[E], o *call.Options) {
	l := layoutOf(keys)
	if sortShort(x, keys, l, o) {
		return
	}
	kept := slices.Clone(keys) // so that keys stays off the heap
	fits := l.fits(len(x), o.MaxScratch)
	if fits && l.copied > 0 && o.MaxScratch != call.Unlimited {
		fits = copiedBytes(x, kept) <= (o.MaxScratch-l.bytes(len(x)))/max(len(x), 1)
	}
	if fits {
		if job := NewJob(x, kept, o); job != nil {
			job.sort()
			return
		}
	}
	sortUnderCap(x, kept, o)
}

// ArgSort returns the indices of x in the order of its values.
func ArgSort[K cmp.Ordered](x []K, o *call.Options) []int {
	indices := make([]int, len(x))
	if isTiny(&Problem, len(x), o) {
		var keys [tiny]K
		copy(keys[:], x)
		insertByKeys(numbered(indices), keys[:len(x)], 1, math.MaxInt, o.Descending)
		return indices
	}
	own := *o
	own.Concurrent = true // no function of the user's is called
	switch l := formOf[K](false).layout; {
	case len(x) <= short && sortShort(numbered(indices), []Key[int]{&indexKey[K]{x}}, l, o):
	case l.fits(len(x), o.MaxScratch):
		NewArgJob(x, indices, &own).sort()
	default:
		sortUnderCap(numbered(indices), []Key[int]{NewKey(func(i int) K { return x[i] }, false)}, &own)
	}
	return indices
}

// NewArgJob is [NewJob] for writing the order of x to indices.
func NewArgJob[K cmp.Ordered](x []K, indices []int, o *call.Options) *Job[int] {
	job := NewJob(indices, []Key[int]{&indexKey[K]{x}}, o)
	job.indices, job.Options.MaxScratch = indices, job.spare // no element is moved
	return job
}

func numbered(indices []int) []int {
	for i := range indices {
		indices[i] = i
	}
	return indices
}
