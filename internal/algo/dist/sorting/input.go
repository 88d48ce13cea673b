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
	"github.com/attune/attune/internal/run/parallel"
	"github.com/attune/attune/internal/run/registry"
)

// The attributes, as indices into attributes.
const (
	attrTransport = iota
	attrRanks
	attrProcessors
	attrSize
	attrShare
	attrImbalance
	attrType
	attrRange
	attrDuplication
	attrPresortedness
)

var attributes = []registry.Attribute{
	attrTransport:     {Name: "transport", Values: dist.KindNames},
	attrRanks:         {Name: "ranks"},
	attrProcessors:    {Name: "processors"}, // of a rank
	attrSize:          {Name: "size"},
	attrShare:         {Name: "share"},     // the mean one
	attrImbalance:     {Name: "imbalance"}, // the largest share as a percentage of the mean
	attrType:          {Name: "type", Values: probe.TypeNames},
	attrRange:         {Name: "range"}, // log₂ of the values spanned, per element of a share
	attrDuplication:   {Name: "duplication", Levels: 1},
	attrPresortedness: {Name: "presortedness", Levels: 1},
}

const (
	// glanceKeys is how many keys each rank looks at in every call, for the range.
	glanceKeys = 16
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

// Applies reports whether a plan is applicable.
func (in *Input) Applies(p *Plan) bool {
	_, ok := p.Resolve(in.Total(), int(in.local.Size), in.Size())
	return ok
}

// sampled returns a place in the i-th of so many equal stretches of n elements.
func sampled(n, stretches, i int) int {
	lo, hi := parallel.Span(n, stretches, i)
	return lo + int(pattern.Mix(uint64(i))%uint64(hi-lo))
}

// glance returns the bounds of a few of this rank's keys.
func (in *Input) glance() dist.Note {
	if in.local.Len == 0 {
		return dist.Note{}
	}
	var room [glanceKeys]int64
	keys := room[:min(glanceKeys, in.local.Len)]
	for i := range keys {
		keys[i] = in.local.Key(sampled(in.local.Len, len(keys), i))
	}
	b := kernel.SurveyFew(keys)
	return dist.Note{b.Lo, b.Hi, int64(b.Shift)}
}

// span returns how many values the keys that the ranks glanced at range over.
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

// Sample gathers one key from each of equal stretches of the whole input.
func (in *Input) Sample() {
	var mine []int64
	stretches := min(sampleKeys, in.Total())
	starts, rank := make([]int, in.Size()+1), 0
	for i := range stretches {
		place := sampled(in.Total(), stretches, i)
		for place >= in.Starts[rank+1] {
			rank++
		}
		if starts[rank+1]++; rank == in.Rank() {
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

// Attribute returns one of Slot.Attributes.
func (in *Input) Attribute(index int) float64 {
	share := max(1, in.Total()/in.Size())
	switch index {
	case attrTransport:
		return float64(in.Kind)
	case attrRanks:
		return float64(in.Size())
	case attrProcessors:
		return float64(in.Workers(in.options))
	case attrSize:
		return float64(in.Total())
	case attrShare:
		return float64(share)
	case attrImbalance:
		largest := 1
		for rank := range in.Size() {
			largest = max(largest, in.Starts[rank+1]-in.Starts[rank])
		}
		return math.Round(100 * float64(largest) / float64(share))
	case attrType:
		return float64(in.local.Type)
	case attrRange:
		return math.Log2(in.span() / float64(share))
	}
	if len(in.sample) == 0 {
		return 0
	}
	keys := slices.Clone(in.sample)
	if index == attrDuplication {
		slices.Sort(keys)
		return 1 - float64(len(slices.Compact(keys)))/float64(len(in.sample))
	}
	return probe.PresortednessOf(keys)
}
