package binpack

import (
	"math"

	"github.com/attune/attune/internal/algo/binpack/fit"
	"github.com/attune/attune/internal/algo/sample"
	"github.com/attune/attune/internal/run/dispatch"
)

// A Call is items, and the mean fill that is asked of their bins.
type Call struct {
	*Items
	Target float64
}

// attributes lists what a predictor may ask. Sizes are fractions of the capacity.
var attributes = []dispatch.Attribute[Call]{
	{Name: "size", Kind: dispatch.Count, Of: func(c *Call, _ int) float64 { return float64(len(c.sizes.S)) }},
	{Name: "target", Of: func(c *Call, _ int) float64 { return c.Target }},
	// The room that the most bins that meet the target leave empty, per bin
	// filled. Below 0 nothing meets it.
	{Name: "headroom", Of: func(c *Call, _ int) float64 { return c.headroom(c.Target) }},
	{Name: "mean", Levels: sample.Levels, Of: func(c *Call, level int) float64 { return c.summarise(level).mean }},
	{Name: "deviation", Levels: sample.Levels, Of: func(c *Call, level int) float64 { return c.summarise(level).deviation }},
	{Name: "range", Levels: sample.Levels, Of: func(c *Call, level int) float64 { return c.summarise(level).span }},
	{Name: "sortedness", Levels: sample.Levels, Of: func(c *Call, level int) float64 { return c.summarise(level).sortedness }},
	// Over the headroom. The heuristics other than next fit leave a part of that.
	{Name: "waste", Levels: sample.Levels, Of: func(c *Call, level int) float64 { return c.overHeadroom(c.summarise(level).waste) }},
	{Name: "large", Levels: sample.Levels, Of: func(c *Call, level int) float64 { return c.summarise(level).large }},
	{Name: "trial", Levels: sample.Levels, Of: trialWaste},
}

// A summary describes a sample of the items.
type summary struct {
	mean, deviation, span float64
	// sortedness goes from -1 for falling neighbours to 1 for rising ones.
	sortedness float64
	// waste is what next fit would leave empty if the order were random.
	waste float64
	// large is the share of the items that are above half a bin.
	large float64
}

// samples returns how many items a level looks at, one in each stride.
func (it *Items) samples(level int) (count, stride int) {
	pairs := len(it.sizes.S) - 1
	count = min(4<<(2*level), pairs)
	return count, pairs / count
}

// place returns an irregular place in the i-th stride, so that no period is
// mistaken for the whole.
func place(i, stride int) int { return i*stride + int(uint64(uint32(i)*0x9e3779b9)*uint64(stride)>>32) }

func (it *Items) summarise(level int) summary {
	sizes := it.sizes.S
	if len(sizes) < 2 {
		return summary{}
	}
	count, stride := it.samples(level)
	var sum, squares float64
	var rising, large int
	least, most := it.capacity, int64(0)
	for i := range count {
		at := place(i, stride)
		size, next := sizes[at], sizes[at+1]
		sum, squares = sum+float64(size), squares+float64(size)*float64(size)
		least, most = min(least, size), max(most, size)
		rising += int((next-size)>>63 - (size-next)>>63)
		large -= int((it.capacity/2 - size) >> 63)
	}
	n, capacity := float64(count), float64(it.capacity)
	gap := squares / (2 * max(sum, 1) * capacity)
	return summary{
		mean:       sum / n / capacity,
		deviation:  math.Sqrt(max(squares/n-sum*sum/(n*n), 0)) / capacity,
		span:       float64(most-least) / capacity,
		sortedness: float64(rising) / n,
		waste:      gap / (1 - gap),
		large:      float64(large) / n,
	}
}

// trialWaste returns what first fit leaves empty on a sample, over the headroom.
func trialWaste(c *Call, level int) float64 {
	if len(c.sizes.S) < 2 {
		return 0
	}
	count, stride := c.samples(level)
	sizes := make([]int64, count)
	for i := range sizes {
		sizes[i] = c.sizes.S[place(i, stride)]
	}
	return c.overHeadroom(c.trial(sizes))
}

// trial returns the room that first fit leaves behind its last bin, per bin filled.
func (it *Items) trial(sizes []int64) float64 {
	bins := make([]int, len(sizes))
	rule := fit.First(fit.Task{Sizes: sizes, Bin: bins, Capacity: it.capacity, Expected: len(sizes)})
	rule.Place(len(sizes))
	closed, filled := rule.Bins()-1, 0.0
	for i, bin := range bins {
		if bin < closed {
			filled += float64(sizes[i]) / float64(it.capacity)
		}
	}
	return (float64(closed) - filled) / max(filled, 1)
}

func (c *Call) overHeadroom(waste float64) float64 {
	const least = 1e-3 // keeps the ratio finite
	return waste / max(c.headroom(c.Target), least)
}

func (it *Items) headroom(target float64) float64 {
	const ample = 100
	if target == 0 {
		return ample
	}
	return min(math.Floor(it.total/target)/max(it.total, 1e-9)-1, ample)
}
