package cluster

import (
	"fmt"
	"math"

	"github.com/attune/attune/internal/call"
	"github.com/attune/attune/internal/registry"
)

// Problem is the name under which clustering is tuned.
const Problem = "cluster"

// A Range is the domain of a whole-number parameter.
type Range struct {
	Name              string
	Default, Min, Max int
}

const defaultGrain = 1 << 18

// The parameters besides the algorithm and the workers. Sample and Iterations
// are stated for the default accuracy, and grow as the loss allowed shrinks.
var (
	// Grain is the least work for a worker.
	Grain = Range{"grain", defaultGrain, 1 << 15, 1 << 23}
	// Sample is the number of points, for each cluster, that centres are fitted to.
	Sample = Range{"sample", 20, 4, 256}
	// Iterations is the most moves of the centres.
	Iterations = Range{"iterations", 1, 1, 16}
	// Trim is the percentage of the allowed loss of accuracy that goes to having
	// fewer clusters, where the caller allows that.
	Trim = Range{"trim", 30, 0, 90}
)

// Workers holds the values of the parameter "workers".
var Workers = []string{"many", "one"}

// A Plan is a configuration, ready to run.
type Plan struct {
	start                           int
	grain, sample, iterations, trim int
}

// Slot holds the predictor.
var Slot = registry.Slot[Plan]{
	Problem:    Problem,
	Attributes: Attributes,
	Algorithms: Algorithms,
	Parse: func(algorithm int, s *registry.Settings) Plan {
		get := func(r Range) int { return s.Int(r.Name, r.Default, r.Min, r.Max) }
		plan := Plan{start: algorithm, sample: get(Sample), iterations: get(Iterations), trim: get(Trim)}
		if s.Enum("workers", 0, Workers...) == 0 {
			plan.grain = get(Grain)
		}
		return plan
	},
	Fallback: []string{"algorithm=kmeans++"},
}

// A schedule is what a plan amounts to on a task.
type schedule struct {
	start, workers, points, iterations int
	// keep is the share of the accuracy that must outlast dropping centres.
	keep float64
}

// referenceIterations bounds the iterations of the reference.
const referenceIterations = 300

func (t *Task) schedule(plan *Plan, o *call.Options) schedule {
	s := schedule{start: plan.start, workers: t.wanted(plan.grain, o), points: t.Points.Rows, iterations: referenceIterations, keep: 1}
	if target(o) > MostPredicted {
		return s
	}
	loss := 1 - target(o)
	effort := (1 - DefaultAccuracy) / loss
	s.points = int(min(float64(t.K)*max(math.Round(float64(plan.sample)*effort), 2), float64(s.points)))
	// A sample of this share costs little beside labelling all points, and seldom
	// misleads so far that they must be labelled twice.
	const cheap = 256
	s.points = max(s.points, t.Points.Rows/cheap)
	s.iterations = max(int(math.Round(float64(plan.iterations)*effort)), 1)
	if t.AtMost {
		s.keep = 1 - loss*float64(plan.trim)/100
	}
	return s
}

// Resolve returns a text that is the same for all plans that would do the same.
func (t *Task) Resolve(plan *Plan, o *call.Options) string { return fmt.Sprint(t.schedule(plan, o)) }
