package binpack

import (
	"math"

	"github.com/attune/attune/internal/algo/binpack/fit"
	"github.com/attune/attune/internal/run/registry"
)

// The attributes, as indices into [Attributes].
const (
	attrSize = iota
	attrTarget
	attrHeadroom
	attrMean
	attrDeviation
	attrRange
	attrSortedness
	attrWaste
	attrLarge
	attrTrial
)

// Attributes lists what a predictor may ask about the items. Sizes are
// fractions of the capacity.
var Attributes = []registry.Attribute{
	attrSize:   {Name: "size"},
	attrTarget: {Name: "target"},
	// The room that the most bins that meet the target leave empty, per bin
	// filled. Below 0 nothing meets it.
	attrHeadroom:  {Name: "headroom"},
	attrMean:      {Name: "mean", Levels: 3},
	attrDeviation: {Name: "deviation", Levels: 3},
	attrRange:     {Name: "range", Levels: 3},
	// From -1 for falling neighbours to 1 for rising ones.
	attrSortedness: {Name: "sortedness", Levels: 3},
	// What next fit would leave empty if the order were random, over the headroom.
	// The other heuristics leave a part of that.
	attrWaste: {Name: "waste", Levels: 3},
	// The share of the items that are above half a bin.
	attrLarge: {Name: "large", Levels: 3},
	// What first fit leaves empty on the sample, over the headroom.
	attrTrial: {Name: "trial", Levels: 3},
}

// samples holds the number of items that each level looks at.
var samples = [...]int{1: 16, 2: 64, 3: 256}

// Attribute returns one of [Attributes] for a target fill.
func (it *Items) Attribute(target float64, index, level int) float64 {
	sizes := it.sizes.S
	switch index {
	case attrSize:
		return float64(len(sizes))
	case attrTarget:
		return target
	case attrHeadroom:
		return it.headroom(target)
	}
	if len(sizes) < 2 {
		return 0
	}
	count := min(samples[level], len(sizes)-1)
	stride := (len(sizes) - 1) / count
	// An irregular place in each stride, so that no period is mistaken for the whole.
	place := func(i int) int { return i*stride + int(uint64(uint32(i)*0x9e3779b9)*uint64(stride)>>32) }
	if index == attrTrial {
		sample := make([]int64, count)
		for i := range sample {
			sample[i] = sizes[place(i)]
		}
		return it.trial(sample) / max(it.headroom(target), leastHeadroom)
	}
	var sum, squares float64
	var rising, large int
	least, most := it.capacity, int64(0)
	for i := range count {
		at := place(i)
		size, next := sizes[at], sizes[at+1]
		sum, squares = sum+float64(size), squares+float64(size)*float64(size)
		least, most = min(least, size), max(most, size)
		rising += int((next-size)>>63 - (size-next)>>63)
		large -= int((it.capacity/2 - size) >> 63)
	}
	n, capacity := float64(count), float64(it.capacity)
	switch index {
	case attrMean:
		return sum / n / capacity
	case attrDeviation:
		return math.Sqrt(max(squares/n-sum*sum/(n*n), 0)) / capacity
	case attrRange:
		return float64(most-least) / capacity
	case attrSortedness:
		return float64(rising) / n
	case attrLarge:
		return float64(large) / n
	}
	gap := squares / (2 * max(sum, 1) * capacity)
	return gap / (1 - gap) / max(it.headroom(target), leastHeadroom)
}

// trial returns the room that first fit leaves behind its last bin, per bin filled.
func (it *Items) trial(sample []int64) float64 {
	bins := make([]int, len(sample))
	rule := fit.First(fit.Task{Sizes: sample, Bin: bins, Capacity: it.capacity, Expected: len(sample)})
	rule.Place(len(sample))
	closed, filled := rule.Bins()-1, 0.0
	for i, bin := range bins {
		if bin < closed {
			filled += float64(sample[i]) / float64(it.capacity)
		}
	}
	return (float64(closed) - filled) / max(filled, 1)
}

// leastHeadroom keeps the ratios to the headroom finite.
const leastHeadroom = 1e-3

func (it *Items) headroom(target float64) float64 {
	const ample = 100
	if target == 0 {
		return ample
	}
	return min(math.Floor(it.total/target)/max(it.total, 1e-9)-1, ample)
}
