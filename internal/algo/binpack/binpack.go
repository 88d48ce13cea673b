// Package binpack packs items into bins. It holds the heuristics' table and the
// dispatcher, which carries on with other heuristics when one falls short.
package binpack

import (
	"context"
	"fmt"

	"github.com/attune/attune/internal/algo/binpack/fit"
	"github.com/attune/attune/internal/run/call"
	"github.com/attune/attune/internal/run/dispatch"
	"github.com/attune/attune/internal/shipped"
)

// Name is that under which packing is tuned.
const Name = "binpack"

// DefaultAccuracy is the mean fill of a call that asks for none.
const DefaultAccuracy = 0.95

// A Heuristic is a rule, and the order in which it gets the items.
type Heuristic struct {
	name       string
	decreasing bool
	rule       func(fit.Task) fit.Rule
}

func (h *Heuristic) String() string { return h.name }

// heuristics is in the order in which a call carries on: the tight ones first.
var heuristics = []Heuristic{
	{"firstfit-decreasing", true, fit.FirstFalling},
	{"modified-firstfit-decreasing", true, fit.Modified},
	{"bestfit-decreasing", true, fit.Best},
	{"bestfit", false, fit.Best},
	{"firstfit", false, fit.First},
	{"almostworstfit-decreasing", true, fit.AlmostWorst},
	{"lastfit-decreasing", true, fit.Last},
	{"worstfit-decreasing", true, fit.Worst},
	{"almostworstfit", false, fit.AlmostWorst},
	{"lastfit", false, fit.Last},
	{"worstfit", false, fit.Worst},
	{"nextfit-decreasing", true, fit.Next},
	{"nextfit", false, fit.Next},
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

// Problem declares the packing, and chooses the heuristic to start with.
var Problem = dispatch.Problem[Call, Heuristic]{Name: Name, Declare: declare, Shipped: &shipped.Binpack}

func init() { call.Offer(Name, Algorithms) }

func declare(first *Heuristic) dispatch.Declaration[Call] {
	return dispatch.Declaration[Call]{
		Attributes: attributes,
		Algorithms: Algorithms,
		Finish:     func(algorithm int) { *first = heuristics[algorithm] },
		Fallback:   []dispatch.Configuration{dispatch.Use("firstfit-decreasing")},
	}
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
	target := o.Target(DefaultAccuracy)
	if target < 0 || target > 1 {
		return Result{}, fmt.Errorf("binpack: %w: %v is not a mean fill from 0 to 1", ErrAccuracy, target)
	}
	items, err := NewItems(sizes, capacity)
	if err != nil {
		return Result{}, err
	}
	defer items.Release()
	early := o.Algorithm == "" && items.NextFitMeets(target)
	if early {
		first = &heuristics[len(heuristics)-1]
		o.Exit(Name, first.name)
	}
	if first == nil {
		first = Problem.Choose(&Call{items, target}, o, nil)
	}
	j := job{items: items, options: o, best: Result{Target: target, LowerBound: items.least}}
	defer j.release()
	if err := j.run(ctx, first, early || o.Algorithm != ""); err != nil {
		return Result{}, err
	}
	return j.best, nil
}
