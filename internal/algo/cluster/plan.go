package cluster

import (
	"fmt"

	"github.com/attune/attune/internal/run/call"
	"github.com/attune/attune/internal/run/dispatch"
	"github.com/attune/attune/internal/run/parallel"
	"github.com/attune/attune/internal/shipped"
)

// Name is that under which clustering is tuned.
const Name = "cluster"

// Problem declares clustering, and chooses its plans.
var Problem = dispatch.Problem[Call, Plan]{Name: Name, Declare: declare, Shipped: &shipped.Cluster}

func init() { call.Offer(Name, Algorithms) }

// A Plan is a configuration, ready to run.
type Plan struct {
	start int
	// grain is the least work for a worker, or 0 for one worker.
	grain int
	// sample is the number of points for each cluster, beyond those that the lower
	// bound needs. It is stated for the default accuracy.
	sample int
	// iterations is the fewest moves of the centres.
	iterations int
	// trim is the percentage of the accuracy to spare that goes to having fewer
	// clusters, where the caller allows that.
	trim int
}

const defaultGrain = 1 << 18

func declare(p *Plan) dispatch.Declaration[Call] {
	many := dispatch.When("workers", "many")
	return dispatch.Declaration[Call]{
		Attributes: attributes,
		Algorithms: Algorithms,
		Parameters: []dispatch.Parameter{
			{Name: "workers", Values: []string{"many", "one"}, Primary: true},
			{Name: "grain", Default: defaultGrain, Least: 1 << 15, Most: 1 << 23, Log: true, When: many, Set: dispatch.Into(&p.grain)},
			{Name: "sample", Default: 5, Least: 4, Most: 256, Log: true, Set: dispatch.Into(&p.sample)},
			{Name: "iterations", Default: 1, Least: 1, Most: 16, Log: true, Set: dispatch.Into(&p.iterations)},
			{Name: "trim", Default: 60, Most: 90, Set: dispatch.Into(&p.trim)},
		},
		Finish:   dispatch.Into(&p.start),
		Fallback: []dispatch.Configuration{dispatch.Use("kmeans++")},
	}
}

// A schedule is what a plan amounts to for a call.
type schedule struct {
	start int
	// insisted says that the caller named the start.
	insisted bool
	// points is the size of the first sample.
	workers, points, iterations int
	target, trim                float64
}

func (c *Call) schedule(plan *Plan) schedule {
	// What the lower bound needs at the default accuracy: points for each cluster, since
	// medians fit few too well, and points in all, against chance.
	const perCluster, inAll = 40, 1200
	n := c.Points.Rows
	s := schedule{insisted: c.Options.Algorithm != "", workers: c.wanted(plan.grain), points: n, target: c.Target()}
	effort := (1 - DefaultAccuracy) / (1 - s.target)
	points := effort * (float64(c.K)*float64(perCluster+plan.sample) + inAll*effort)
	sampled := s.target <= MostPredicted && points <= float64(n/growth)
	if sampled || s.insisted {
		s.start = plan.start
	}
	if sampled {
		s.points, s.iterations = int(points), plan.iterations
	}
	if sampled && c.AtMost {
		s.trim = float64(plan.trim) / 100
	}
	return s
}

// Resolve returns a text that is the same for all plans that would do the same.
func (c *Call) Resolve(plan *Plan) string { return fmt.Sprint(c.schedule(plan)) }

// work measures one pass over all points, in coordinates compared. Reading a
// coordinate counts as eight, and labelling a point as sixteen.
func (c *Call) work() float64 {
	return float64(c.Points.Rows) * (float64(c.Points.Cols)*float64(c.K+8) + 16)
}

func (c *Call) processors() int { return parallel.Allot(c.Options.Workers, parallel.Procs()) }

// wanted returns the workers for a call, if each needs a grain of work.
func (c *Call) wanted(grain int) int {
	if grain == 0 {
		return 1
	}
	return int(max(1, min(c.work()/float64(grain), float64(c.processors()))))
}
