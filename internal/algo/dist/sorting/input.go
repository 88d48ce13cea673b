package sorting

import (
	"math"
	"slices"

	"github.com/attune/attune/internal/algo/dist"
	"github.com/attune/attune/internal/algo/sort/numbers/kernel"
	"github.com/attune/attune/internal/algo/sort/numbers/pattern"
	"github.com/attune/attune/internal/algo/sort/numbers/probe"
	"github.com/attune/attune/internal/run/call"
	"github.com/attune/attune/internal/run/comm"
	"github.com/attune/attune/internal/run/dispatch"
	"github.com/attune/attune/internal/run/parallel"
)

// attributes returns what a predictor may ask, on rank 0.
func attributes() []dispatch.Attribute[Input] {
	return []dispatch.Attribute[Input]{
		{Name: "transport", Kind: dispatch.Enum, Values: dist.KindNames, Of: func(in *Input, _ int) float64 { return float64(in.Kind) }},
		{Name: "ranks", Kind: dispatch.Count, Of: func(in *Input, _ int) float64 { return float64(in.Size()) }},
		{Name: "processors", Kind: dispatch.Count, Of: func(in *Input, _ int) float64 { return float64(in.Workers(in.options)) }}, // of a rank
		{Name: "size", Kind: dispatch.Count, Of: func(in *Input, _ int) float64 { return float64(in.Total()) }},
		{Name: "share", Kind: dispatch.Count, Of: func(in *Input, _ int) float64 { return in.meanShare() }},
		{Name: "imbalance", Kind: dispatch.Count, Of: imbalance},
		{Name: "type", Kind: dispatch.Enum, Values: probe.TypeNames, Of: func(in *Input, _ int) float64 { return float64(in.local.Type) }},
		{Name: "range", Of: func(in *Input, _ int) float64 { return math.Log2(in.span() / in.meanShare()) }},
		{Name: "duplication", Levels: 1, Of: func(in *Input, _ int) float64 { return in.ofSample(duplication) }},
		{Name: "presortedness", Levels: 1, Of: func(in *Input, _ int) float64 { return in.ofSample(probe.PresortednessOf) }},
	}
}

const (
	// rangeKeys is how many keys each rank looks at in every call, for the range.
	rangeKeys = 16
	// sampleKeys is how many all ranks together give for the sampled attributes.
	sampleKeys = min(64, probe.MostDrawn)
)

// An Input is one rank's part of a sort that all ranks have begun.
type Input struct {
	*dist.Call
	options *call.Options
	local   probe.Input
	sample  []int64 // on rank 0, in the order of the input
}

// predict returns the first predicted plan that applies.
func (in *Input) predict(o *call.Options) *Plan {
	return Problem.Choose(in, o, func(p *Plan) bool {
		_, ok := p.Resolve(in.Total(), int(in.local.Size), in.Size())
		return ok
	})
}

// sampled returns a place in the i-th of so many equal stretches of n elements.
func sampled(n, stretches, i int) int {
	lo, hi := parallel.Span(n, stretches, i)
	return lo + int(pattern.Mix(uint64(i))%uint64(hi-lo))
}

// sampleRange returns the bounds of a few of this rank's keys.
func (in *Input) sampleRange() dist.Note {
	if in.local.Len == 0 {
		return dist.Note{}
	}
	var room [rangeKeys]int64
	keys := room[:min(rangeKeys, in.local.Len)]
	for i := range keys {
		keys[i] = in.local.Key(sampled(in.local.Len, len(keys), i))
	}
	b := kernel.SurveyFew(keys)
	return dist.Note{b.Lo, b.Hi, int64(b.Shift)}
}

// span returns how many values the keys that the ranks sampled range over.
func (in *Input) span() float64 {
	var all kernel.Bounds[int64]
	for rank, note := range in.Notes {
		b := kernel.Bounds[int64]{Lo: note[0], Hi: note[1], Shift: uint8(note[2])}
		if in.Starts[rank] == 0 {
			all = b
		} else if in.Starts[rank+1] > in.Starts[rank] {
			all = all.Union(b)
		}
	}
	return float64(all.Span()) + 1
}

// Sample gathers one key from each of equal stretches of the whole input. All
// ranks call it together.
func (in *Input) Sample() {
	var mine []int64
	stretches := min(sampleKeys, in.Total())
	starts, rank := make([]int, in.Size()+1), 0
	for i := range stretches {
		place := sampled(in.Total(), stretches, i)
		for place >= in.Starts[rank+1] {
			rank++
		}
		starts[rank+1]++
		if rank == in.Rank() {
			mine = append(mine, in.local.Key(place-in.Starts[rank]))
		}
	}
	into := dist.Only[int64](nil, 0)
	if in.Rank() == 0 {
		in.sample = make([]int64, accumulate(starts))
		into = dist.Parts(in.sample, starts)
	}
	comm.Exchange(in, comm.MaxMessage, dist.Only(mine, 0), into)
}

// accumulate replaces counts by their running sums, and returns the last.
func accumulate(counts []int) (sum int) {
	for i, n := range counts {
		sum += n
		counts[i] = sum
	}
	return sum
}

func (in *Input) meanShare() float64 { return float64(max(1, in.Total()/in.Size())) }

// imbalance returns the largest share as a percentage of the mean.
func imbalance(in *Input, _ int) float64 {
	largest := 1
	for rank := range in.Size() {
		largest = max(largest, in.Starts[rank+1]-in.Starts[rank])
	}
	return math.Round(100 * float64(largest) / in.meanShare())
}

// ofSample returns a statistic of a copy of the sample, which is gathered once.
func (in *Input) ofSample(statistic func(keys []int64) float64) float64 {
	if in.sample == nil {
		dist.RequestSample[Plan](in.Call)
		in.Sample()
	}
	if len(in.sample) == 0 {
		return 0
	}
	return statistic(slices.Clone(in.sample))
}

func duplication(keys []int64) float64 {
	slices.Sort(keys)
	return 1 - float64(len(slices.Compact(keys)))/float64(len(keys))
}
