package binpack

import (
	"context"
	"math"
	"slices"

	"github.com/attune/attune/internal/algo/binpack/fit"
	"github.com/attune/attune/internal/algo/sort/keyed"
	"github.com/attune/attune/internal/run/call"
	"github.com/attune/attune/internal/run/scratch"
)

// A job is the state of one call.
type job struct {
	items   *Items
	options *call.Options
	best    Result
	// falling holds the sizes in falling order, from the time that a heuristic
	// needs them. If the items do not come so, order holds their indices.
	falling []int64
	order   []int
	buffer  scratch.Buffer[int64]
	bounded bool // whether the lower bound has seen the falling sizes
}

func (j *job) release() { j.buffer.Release() }

// run starts with a heuristic. Unless that is to run alone, it carries on with
// the others while the fill falls short.
func (j *job) run(ctx context.Context, first *Heuristic, alone bool) error {
	finished, err := j.try(ctx, first, !alone && !first.decreasing)
	for i := range len(heuristics) - dominated {
		if err != nil || j.best.Met || j.isOptimal() || alone {
			break
		}
		if h := &heuristics[i]; h.name != first.name || !finished {
			_, err = j.try(ctx, h, false)
		}
	}
	return err
}

// isOptimal reports whether the best packing is known to have the fewest bins.
func (j *job) isOptimal() bool {
	if j.falling != nil && !j.bounded {
		j.best.LowerBound, j.bounded = max(j.best.LowerBound, lowerBound(j.falling, j.items.capacity)), true
	}
	return j.best.Bin != nil && j.best.Bins == j.best.LowerBound
}

// between is the most items that are placed between two looks at the context.
const between = 1 << 14

// try runs a heuristic, and keeps its packing if that is the best so far. If it
// may give up, it is left unfinished once it is likely to fall short.
func (j *job) try(ctx context.Context, h *Heuristic, mayGiveUp bool) (finished bool, err error) {
	if err := ctx.Err(); err != nil {
		return false, err
	}
	task := fit.Task{Sizes: j.items.sizes.S, Capacity: j.items.capacity, Smallest: j.items.smallest, Expected: j.best.LowerBound}
	var order []int
	if h.decreasing {
		j.sort()
		task.Sizes, order = j.falling, j.order
	}
	n := len(task.Sizes)
	bins := scratch.Get[int](n)
	defer bins.Release()
	task.Bin = bins.S

	rule, step, load := h.rule(task), between, 0.0
	if mayGiveUp {
		step = min(max(n/16, 64), between)
	}
	for lo := 0; lo < n; lo += step {
		if err := ctx.Err(); err != nil {
			return false, err
		}
		hi := min(lo+step, n)
		rule.Place(hi)
		if j.best.Bin != nil && rule.Bins() >= j.best.Bins {
			return true, nil
		}
		if mayGiveUp && hi <= n/2 {
			load += j.items.load(lo, hi)
			if j.isFallingShort(rule.Bins(), load) {
				return false, nil
			}
		}
	}
	j.keep(h, rule.Bins(), task.Bin, order)
	return true, nil
}

// isFallingShort reports whether so many bins for a part of the load leave more
// room than the target allows, by more than chance explains.
func (j *job) isFallingShort(bins int, load float64) bool {
	closed := float64(bins - 1)
	return (closed-load)*(1-1.5/math.Sqrt(closed+1))*j.best.Target > load*(1-j.best.Target)+j.best.Target
}

// keep makes a packing the best. It lists the bins in the given order of the
// items, or if that is nil in theirs.
func (j *job) keep(h *Heuristic, count int, bins, order []int) {
	if order == nil {
		j.best.Bin = append(j.best.Bin[:0], bins...)
	} else {
		j.best.Bin = slices.Grow(j.best.Bin[:0], len(bins))[:len(bins)]
		for i, item := range order {
			j.best.Bin[item] = bins[i]
		}
	}
	j.best.Bins, j.best.Accuracy = count, j.items.fill(count)
	if short := j.best.Target - j.best.Accuracy; short > 0 && short < j.items.rounding {
		j.best.Accuracy = j.best.Target
	}
	j.best.Met = j.best.Accuracy >= j.best.Target
	if d := j.options.Explain; d != nil {
		d.Algorithm, d.Parameters = h.name, []call.Parameter{{Name: "algorithm", Value: h.name}}
	}
}

// sort sets falling and order, unless they are set.
func (j *job) sort() {
	sizes := j.items.sizes.S
	switch {
	case j.falling != nil:
		return
	case isMonotone(sizes, -1):
		j.falling = sizes
		return
	case isMonotone(sizes, 1):
		j.order = make([]int, len(sizes))
		for i := range j.order {
			j.order[i] = len(sizes) - 1 - i
		}
	default:
		j.order = keyed.ArgSort(sizes, &call.Options{Workers: j.options.Workers, MaxScratch: call.Unlimited, Descending: true})
	}
	j.buffer = scratch.Get[int64](len(sizes))
	j.falling = j.buffer.S
	for i, item := range j.order {
		j.falling[i] = sizes[item]
	}
}

// isMonotone reports whether no step of sizes goes against the direction, 1 or -1.
func isMonotone(sizes []int64, direction int64) bool {
	for i := 1; i < len(sizes); i++ {
		if (sizes[i]-sizes[i-1])*direction < 0 {
			return false
		}
	}
	return true
}
