package cluster

import (
	"fmt"

	"github.com/attune/attune/internal/run/call"
	"github.com/attune/attune/internal/run/registry"
)

// Problem is the name under which clustering is tuned.
const Problem = "cluster"

// A Range is the domain of a whole-number parameter.
type Range struct {
	Name              string
	Default, Min, Max int
}

const defaultGrain = 1 << 18

// The parameters besides the algorithm and the workers.
var (
	// Grain is the least work for a worker.
	Grain = Range{"grain", defaultGrain, 1 << 15, 1 << 23}
	// Sample is the number of points, for each cluster, that centres are fitted to.
	// It is stated for the default accuracy, and grows as the allowed loss shrinks.
	Sample = Range{"sample", 5, 4, 256}
	// Iterations is the fewest moves of the centres.
	Iterations = Range{"iterations", 1, 1, 16}
	// Trim is the percentage of the accuracy to spare that goes to having fewer
	// clusters, where the caller allows that.
	Trim = Range{"trim", 60, 0, 90}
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
	start int
	// insisted says that the caller named the start.
	insisted bool
	// attempts is the number of runs from k-means++, of which the best counts.
	workers, points, attempts, iterations int
	// settled is the share of the distance that Lloyd's iterations may leave to
	// gain, and keep the share of the accuracy that must outlast dropping centres.
	target, settled, keep float64
}

func (t *Task) schedule(plan *Plan, o *call.Options) schedule {
	n := t.Points.Rows
	s := schedule{
		start: plan.start, insisted: o.Algorithm != "", workers: t.wanted(plan.grain, o),
		points: n, attempts: 1, target: target(o), keep: 1,
	}
	if s.target > MostPredicted {
		return s
	}
	loss := 1 - s.target
	effort := (1 - DefaultAccuracy) / loss
	// No estimate sees a poor local optimum, and a high target has no room for one.
	s.attempts = max(1, int(effort+0.01))
	s.iterations, s.settled = plan.iterations, loss/4
	s.points = t.sampleSize(plan.sample, effort)
	if t.AtMost {
		const usualDispersion = 1.15
		spare := (1-s.settled)*t.sampledAccuracy(s.points, t.K, usualDispersion) - s.target
		s.keep = 1 - max(spare, 0)*float64(plan.trim)/100
	}
	return s
}

// sampleSize returns the number of points to fit centres to. The effort is 1 at
// the default accuracy, and doubles when the allowed loss halves.
func (t *Task) sampleSize(perCluster int, effort float64) int {
	const (
		extra  = 48  // points, since bad luck does not average out over few clusters
		fewest = 32  // points, for a mean distance good to about the allowed loss
		cheap  = 128 // one point in so many costs little beside labelling them all
	)
	n := t.Points.Rows
	points := max(float64(t.K)*max(float64(perCluster)*effort, 2)+extra*effort, fewest*effort*effort, float64(n/cheap))
	if points >= float64(n) {
		return n
	}
	return min(tilesFor(int(points))*width, n)
}

// Resolve returns a text that is the same for all plans that would do the same.
func (t *Task) Resolve(plan *Plan, o *call.Options) string { return fmt.Sprint(t.schedule(plan, o)) }
