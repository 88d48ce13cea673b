// Package binpack packs items into bins. It holds the heuristics' table and the
// dispatcher, which carries on with other heuristics when one falls short.
package binpack

import (
	"context"
	"fmt"
	"slices"

	"github.com/attune/attune/internal/binpack/fit"
	"github.com/attune/attune/internal/call"
	"github.com/attune/attune/internal/keysort"
	"github.com/attune/attune/internal/registry"
	"github.com/attune/attune/internal/scratch"
)

// Problem is the name under which packing is tuned.
const Problem = "binpack"

// DefaultAccuracy is the mean fill of a call that asks for none.
const DefaultAccuracy = 0.95

// A Heuristic is a rule, and the order in which it gets the items.
type Heuristic struct {
	name       string
	decreasing bool
	rule       func(l fit.Limits, sizes []int64) fit.Rule
}

func online(rule func(fit.Limits) fit.Rule) func(fit.Limits, []int64) fit.Rule {
	return func(l fit.Limits, _ []int64) fit.Rule { return rule(l) }
}

// heuristics is in the order in which a call carries on: the tight ones first.
var heuristics = []Heuristic{
	{"firstfit-decreasing", true, online(fit.First)},
	{"modified-firstfit-decreasing", true, fit.Modified},
	{"bestfit-decreasing", true, online(fit.Best)},
	{"bestfit", false, online(fit.Best)},
	{"firstfit", false, online(fit.First)},
	{"almostworstfit-decreasing", true, online(fit.AlmostWorst)},
	{"lastfit-decreasing", true, online(fit.Last)},
	{"worstfit-decreasing", true, online(fit.Worst)},
	{"almostworstfit", false, online(fit.AlmostWorst)},
	{"lastfit", false, online(fit.Last)},
	{"worstfit", false, online(fit.Worst)},
	{"nextfit-decreasing", true, online(fit.Next)},
	{"nextfit", false, online(fit.Next)},
}

// dominated is the number of heuristics at the end of the table that are never
// worth carrying on with: in the same order, no rule opens more bins than next fit.
const dominated = 2

// Algorithms names the heuristics.
var Algorithms = func() (names []string) {
	for _, h := range heuristics {
		names = append(names, h.name)
	}
	return names
}()

// Slot holds the predictor.
var Slot = registry.Slot[*Heuristic]{
	Problem:    Problem,
	Attributes: Attributes,
	Algorithms: Algorithms,
	Parse:      func(algorithm int, _ *registry.Settings) *Heuristic { return &heuristics[algorithm] },
	Fallback:   []string{"algorithm=firstfit-decreasing"},
}

// Result is documented where it is public, in palgo/binpack.
type Result struct {
	Bin              []int
	Bins, LowerBound int
	Accuracy, Target float64
	Met              bool
}

// Pack packs the items. It exits early if next fit will do, which is quicker to
// find out than to predict. Otherwise it starts with the given heuristic, or if
// that is nil with the predictor's. If o names an algorithm, only that runs.
func Pack[E Number](ctx context.Context, sizes []E, capacity E, o *call.Options, first *Heuristic) (Result, error) {
	target := DefaultAccuracy
	if o.HasAccuracy {
		target = o.Accuracy
	}
	if target < 0 || target > 1 {
		return Result{}, fmt.Errorf("binpack: %w: %v is not a mean fill from 0 to 1", ErrAccuracy, target)
	}
	items, err := NewItems(sizes, capacity)
	if err != nil {
		return Result{}, err
	}
	defer items.Release()
	if o.Algorithm == "" && items.NextFitMeets(target) {
		if first = &heuristics[len(heuristics)-1]; o.Explain != nil {
			*o.Explain = call.Decision{Problem: Problem, Workers: 1}
		}
	}
	if first == nil {
		first = Slot.Choose(o,
			func(index, level int) float64 { return items.Attribute(target, index, level) },
			func(**Heuristic) bool { return true }).Plan
	}
	j := job{items: items, options: o, best: Result{Target: target, LowerBound: items.least}}
	defer j.release()
	err = j.try(ctx, first)
	for i := range len(heuristics) - dominated {
		if err != nil || o.Algorithm != "" || j.best.Met || j.best.Bins == j.best.LowerBound {
			break
		}
		if h := &heuristics[i]; h != first {
			err = j.try(ctx, h)
		}
	}
	if err != nil {
		return Result{}, err
	}
	return j.best, nil
}

// A job is the state of one call.
type job struct {
	items   *Items
	options *call.Options
	best    Result
	// falling holds the sizes in falling order, and order their indices, from
	// the time that a heuristic needs them.
	falling scratch.Buffer[int64]
	order   []int
}

func (j *job) release() { j.falling.Release() }

// try runs a heuristic, and keeps its packing if that is the best so far.
func (j *job) try(ctx context.Context, h *Heuristic) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	sizes := j.items.sizes.S
	if h.decreasing {
		sizes = j.sorted()
	}
	var bins []int
	direct := j.best.Bin == nil && !h.decreasing
	if direct {
		bins = make([]int, len(sizes))
	} else {
		buffer := scratch.Get[int](len(sizes))
		defer buffer.Release()
		bins = buffer.S
	}

	rule := h.rule(fit.Limits{Capacity: j.items.capacity, Smallest: j.items.smallest, Expected: j.best.LowerBound}, sizes)
	const between = 1 << 14 // items, between looks at the context and the count
	for lo := 0; lo < len(sizes); lo += between {
		if err := ctx.Err(); err != nil {
			return err
		}
		hi := min(lo+between, len(sizes))
		rule.Place(sizes[lo:hi], bins[lo:hi])
		if j.best.Bin != nil && rule.Bins() >= j.best.Bins {
			return nil
		}
	}

	switch {
	case direct:
		j.best.Bin = bins
	case h.decreasing:
		j.best.Bin = slices.Grow(j.best.Bin[:0], len(bins))[:len(bins)]
		for i, item := range j.order {
			j.best.Bin[item] = bins[i]
		}
	default:
		copy(j.best.Bin, bins)
	}
	j.best.Bins, j.best.Accuracy = rule.Bins(), j.items.fill(rule.Bins())
	if short := j.best.Target - j.best.Accuracy; short > 0 && short < j.items.rounding {
		j.best.Accuracy = j.best.Target
	}
	j.best.Met = j.best.Accuracy >= j.best.Target
	if d := j.options.Explain; d != nil {
		d.Algorithm, d.Parameters = h.name, []call.Parameter{{Name: "algorithm", Value: h.name}}
	}
	return nil
}

// sorted returns the sizes in falling order, which also give a better bound.
func (j *job) sorted() []int64 {
	if sizes := j.items.sizes.S; j.order == nil && len(sizes) > 0 {
		j.order = keysort.ArgSort(sizes, &call.Options{Workers: j.options.Workers, MaxScratch: call.Unlimited, Descending: true})
		j.falling = scratch.Get[int64](len(sizes))
		for i, item := range j.order {
			j.falling.S[i] = sizes[item]
		}
		j.best.LowerBound = max(j.best.LowerBound, lowerBound(j.falling.S, j.items.capacity))
	}
	return j.falling.S
}
