package algo

import (
	"math"

	"github.com/attune/attune/internal/algo/sort/numbers/kernel"
	"github.com/attune/attune/internal/run/scratch"
)

// costs are those of the steps for one key, in vector partitions of a 32-bit
// key. The parameter "trust" corrects them for a machine.
type costs struct{ partition, merge, sift, count float64 }

// stretchCost is that of finding a stretch, and of the ends of its merge.
const stretchCost = 800

func costsOf[K kernel.Key]() costs {
	if kernel.Size[K]() == 4 {
		return costs{partition: 1, merge: 2.5, sift: 4, count: 6}
	}
	return costs{partition: 1.9, merge: 4.4, sift: 6.8, count: 7.5}
}

// unordered estimates the cost for one of n keys in so many runs, if their
// order is not used.
func (g *orderSample[K]) unordered(v values, n, runs int) float64 {
	c := costsOf[K]()
	all, few := log2(float64(n))+1, 2+1.1*log2(min(v.span, v.distinct, g.distinct(n, runs)))
	if v.strayed {
		few += 2
	}
	switch {
	case kernel.Size[K]() == 4:
	case v.span <= math.MaxUint32: // the keys are narrowed
		all, few = all+3, few+2.5
	default:
		all, few = all+8, few*c.partition
	}
	if v.dense {
		all = min(all, c.count+4*v.span/float64(n)+2*c.partition*float64(kernel.Bit(v.strayed)))
	}
	return min(all, few)
}

// useOrder sorts x, and reports so, unless its order is not worth using.
func useOrder[K kernel.Key](x []K, g *orderSample[K], v values, j Job) bool {
	if g.trending() && g.monotone >= places-2 && hasLongRun(x) && useLongRun(x, j) {
		return true
	}
	if g.trending() {
		if share, ok := g.strays(x); ok {
			return useTrend(x, g, v, share, j)
		}
	}
	// In short input, only long runs pay for their finding.
	long := g.monotone >= places-1 || g.monotone >= places-2 && len(x) >= leastSampled/4 || len(x) >= leastSampled
	return g.inRuns() && long && useRuns(x, g, v, j)
}

// useTrend is useOrder for keys that rise or fall as a whole, but for about the
// given share.
func useTrend[K kernel.Key](x []K, g *orderSample[K], v values, share float64, j Job) bool {
	c, plain := costsOf[K](), g.unordered(v, len(x), 1)
	budget, light := plain*float64(j.Trust)/100, j.Streaming(len(x))
	if g.falls > g.rises {
		budget -= c.partition / 2
	} else if seen, reach := someDescents(x); reach > 0 {
		// What sorting in blocks costs, and what insertion does.
		blocks := min(1, seen*localBlock/2) * (5 + 2*c.partition) * (1 + 2*share + float64(reach)/localBlock)
		moving := seen * float64(30+4*reach)
		moving += min(4, 150*seen)
		fewMoves := moving < blocks || reach == 1 && plain > 12
		blocks = min(blocks, moving)
		if c.partition+blocks > budget {
			return false
		}
		if sortLocally(j.costing(len(x), 2.5*blocks).Workers, x, fewMoves) {
			return true
		}
	}
	cost := c.sift + min(share*12, 1)*c.merge*0.6 + share*(plain+18) + stretchCost/float64(len(x))
	if cost > budget || !j.affords(byExtract{}.need(len(x), kernel.Size[K](), j)) {
		return false
	}
	if g.falls > g.rises {
		ReverseKeys(light.Workers, x)
	}
	extract(x, j.costing(len(x), cost))
	return true
}

// useLongRun merges a run with a head and a tail, which needs no sifting, and
// reports whether x was no more than that.
func useLongRun[K kernel.Key](x []K, j Job) bool {
	const most = 4
	var table [most + 2]stretch
	light := j.Streaming(len(x))
	if !j.affords(byRuns{}.need(len(x), kernel.Size[K](), j)) {
		return false
	}
	var stretches []stretch
	if light.Workers == 1 {
		stretches = appendStretches(table[:0], x, 0, leastRun(len(x)), most)
	} else {
		stretches = findStretches(light.Workers, x, make([]stretch, len(table)*light.Workers), most)
	}
	ordered := 0
	for _, s := range stretches {
		ordered += (s.hi - s.lo) * kernel.Bit(s.way != loose)
	}
	if ordered < len(x)/2 {
		return false
	}
	mergeStretches(x, stretches, light)
	return true
}

// hasLongRun reports whether a run covers the eighth of x on one side of its middle.
func hasLongRun[K kernel.Key](x []K) bool {
	n := len(x) / 8
	return runFrom(x[3*n:4*n], 0).hi == n || runFrom(x[4*n:5*n], 0).hi == n
}

// someDescents follows x for a few descents from just past its middle. It
// returns their share of the keys passed, and about how far the keys at them
// lie from their places, or 0 if that is too far for sortLocally.
func someDescents[K kernel.Key](x []K) (share float64, reach int) {
	from, furthest, found := len(x)/8*5, min(localBlock, len(x)/8), 0
	at, wanted := from, min(12, 3+len(x)/2048)
	for reach = 1; found < wanted; found++ {
		at += kernel.Ascending(x[at:], kernel.Recoding[K]{})
		if at == len(x) {
			break
		}
		if isFar(x, at, furthest) {
			return 0, 0
		}
		for reach < furthest && isFar(x, at, reach) {
			reach *= 2
		}
	}
	return float64(found) / float64(at-from), reach
}

// useRuns merges the stretches of x, and reports so, unless they are not worth it.
func useRuns[K kernel.Key](x []K, g *orderSample[K], v values, j Job) bool {
	c, n, light := costsOf[K](), float64(len(x)), j.Streaming(len(x))
	trust, plain := float64(j.Trust)/100, g.unordered(v, len(x), 1)
	most := 4
	for level, each := 2.0, 1.3*stretchCost/n; most < maxRuns && level*c.merge+float64(most)*each < plain*trust; level++ {
		most *= 2
	}
	if !j.affords(byRuns{}.need(len(x), kernel.Size[K](), j)) {
		return false
	}
	table := scratch.Get[stretch](mostStretches(len(x), j))
	defer table.Release()
	stretches := findStretches(light.Workers, x, table.S, most*3/4/light.Workers+1)
	if stretches == nil {
		return false
	}
	plain = g.unordered(v, len(x), len(stretches))
	cost := float64(len(stretches)) * stretchCost * 0.7 / n
	for _, s := range stretches {
		// In a balanced tree of merges, a key takes part in about so many.
		share := float64(s.hi-s.lo) / n
		each := -log2(share) * c.merge
		switch s.way {
		case falling:
			each += c.partition / 2
		case loose:
			each += plain
		}
		cost += share * each
	}
	if on := j.costing(len(x), cost).Workers; on < j.costing(len(x), 1.5*plain).Workers {
		plain *= 0.62 // it would be shared among more workers
	}
	if cost > plain*trust {
		return false
	}
	mergeStretches(x, stretches, j.costing(len(x), cost))
	return true
}

// costing returns the job for a few passes over n keys that cost so much for each.
func (j Job) costing(n int, cost float64) Job {
	return j.on(int(float64(n) * min(1, (cost+3)/22)))
}

// log2 is exact at powers of two, and linear between them.
func log2(v float64) float64 { return float64(int64(math.Float64bits(v)))/(1<<52) - 1023 }
