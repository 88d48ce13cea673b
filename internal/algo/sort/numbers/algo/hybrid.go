package algo

import (
	"math"

	"github.com/attune/attune/internal/algo/sort/numbers/kernel"
	"github.com/attune/attune/internal/algo/sort/numbers/quick"
	"github.com/attune/attune/internal/run/parallel"
	"github.com/attune/attune/internal/run/scratch"
)

type byHybrid struct{ noScratch }

func (byHybrid) sort32(x []int32, j Job) { hybridSort(x, j) }
func (byHybrid) sort64(x []int64, j Job) { hybridSort(x, j) }

// hybridSort uses what order the keys have: it merges long runs, extracts
// strays, or sorts in blocks those that lie near their places. Keys without
// order enough are counted where they are dense, distributed where they are
// wide and evenly spread, and otherwise quicksorted. It needs no scratch, and
// leaves out the steps for which the job has none to spare.
func hybridSort[K kernel.Key](x []K, j Job) {
	if len(x) < leastOrderSampled {
		quick.Sort(x)
		return
	}
	var g orderSample[K]
	g.take(x)
	ordered := (g.inRuns() || g.trending()) && (g.clean() || !g.twoValued())
	var v values
	if ordered || len(x) >= leastSampled {
		v = valuesOf(x, &g)
	}
	if ordered && (countsOrdered(x, &g, &v, j) || useOrder(x, &g, v, j)) {
		return
	}
	if g.tied() {
		j = j.on(len(x) / 2) // few values are quick to sort
	}
	if len(x) < leastSampled {
		sortBriefly(x, &g, j)
		return
	}
	// Each worker that counts has all counters, and must have some keys for each.
	// If that leaves workers idle, quicksort divides the values and counts the parts.
	counting := j.Streaming(len(x))
	each := float64(len(x)) / v.span
	busy := j.Workers == 1 || each >= float64(2*max(2, counting.Workers))
	if v.dense && busy && j.affords(byCounting{}.need(len(x), 0, counting)) {
		countingSort(x, counting)
		return
	}
	if len(x) >= chunkKeys && v.span < float64(len(x)/2) && min(v.span, v.distinct) > 8*quick.MostCounted {
		// Radix sort counts larger parts than quicksort does.
		plan := *j.Plan
		plan.Algorithm, plan.Selector.Large = Quick, Radix
		j.Plan = &plan
	}
	quickSort(x, j)
}

// countsOrdered counts keys that seem so dense that their order cannot help, if
// a survey bears that out, and reports whether it did. If not, it corrects v.
func countsOrdered[K kernel.Key](x []K, g *orderSample[K], v *values, j Job) bool {
	// With next to no disorder, merging is quicker, for wide keys only in the cache.
	orderly := kernel.Size[K]() == 4 && g.monotone >= places-1 || g.clean() && (len(x) < 16*chunkKeys || g.ups+g.downs < places/2)
	if !v.dense || v.span > float64(len(x)/4) || orderly {
		return false
	}
	light := j.Streaming(len(x))
	switch b := survey(light.Workers, x); {
	case !wholeWindow(len(x), b):
		v.strayed = true
		return false
	case light.Workers == 1 && b.Span() < quick.MostCounted:
		quick.Within(x, b)
	case j.affords(byCounting{}.need(len(x), 0, light)):
		countWithin(x, b, light)
	default:
		return false
	}
	return true
}

// sortBriefly sorts keys without order that are too few for a further sample.
func sortBriefly[K kernel.Key](x []K, g *orderSample[K], j Job) {
	seen := kernel.SurveyFew(g.middles[:])
	if kernel.Size[K]() == 4 && j.Workers == 1 && seen.Span()/8 > uint64(len(x)) && seen.Shift < 8 {
		// No survey could make a difference.
		quick.Within(x, kernel.Bounds[K]{Lo: kernel.Min[K](), Hi: kernel.Max[K]()})
		return
	}
	b := kernel.Survey(x)
	whole := wholeWindow(len(x), b)
	// Outliers would keep quicksort from seeing how dense the other keys are.
	outliers := b.Span()>>12 > uint64(len(x)) && !g.tied() && seen.Span() < uint64(len(x)/2)
	switch {
	case (whole && b.Span() > quick.MostCounted/2 || outliers) && j.affords(countNeed(1, counters(len(x)))):
		countAround(x, b, j.alone())
	case whole || j.Workers == 1:
		quick.Within(x, b)
	default:
		quickSort(x, j)
	}
}

// affords reports whether so many bytes of scratch can be spared.
func (j Job) affords(bytes int) bool { return bytes <= j.Spare && scratch.Affordable(bytes) }

// leastDistributed is the fewest keys on which a pass of radix sort gains.
const leastDistributed = 10 << 10

// distributes reports whether such a pass can beat partitioning n keys.
func distributes[K kernel.Key](n int) bool {
	return n >= leastDistributed && (kernel.Size[K]() == 8 || !kernel.Vector())
}

// sortEvenly partitions the piece until it fits tmp and its keys are evenly
// spread, and then hands over to radix sort.
func (p piece[K]) sortEvenly(tmp []K, j Job) {
	var pacer parallel.Pacer
	for distributes[K](len(p.keys)) && p.depthLeft > 0 {
		var buffer [32]K
		x, sample := p.keys, sortedSample(buffer[:], p.keys)
		if b := kernel.SurveyFew(sample); clumped(sample) || kernel.Vector() && b.Span() <= math.MaxUint32 {
			break // quicksort ends early, or narrows the keys
		} else if len(x) <= len(tmp) && even(sample, b) {
			b = kernel.Survey(x)
			if even(sample, b) {
				j.distributed = true
				radixInCache(x, tmp[:len(x)], b, j)
				return
			}
		}
		var low piece[K]
		low, p = p.splitBy(1, sample)
		low.sortEvenly(tmp, j)
		pacer.Pace()
	}
	quick.Sort(p.keys)
}

// clumped reports whether many neighbours in a sorted sample are equal, or as good as.
func clumped[K kernel.Key](sample []K) bool {
	n, bucket := 0, kernel.Distance(sample[0], sample[len(sample)-1])>>20
	for i, k := range sample[1:] {
		n += kernel.Bit(kernel.Distance(sample[i], k) <= bucket)
	}
	return n > 2
}

// even reports whether no quarter of a sorted sample crowds into a 14th of b.
func even[K kernel.Key](sample []K, b kernel.Bounds[K]) bool {
	for i, k := range sample[len(sample)/4:] {
		if kernel.Distance(sample[i], k) < kernel.Distance(b.Lo, b.Hi)/14 {
			return false
		}
	}
	return true
}
