package lowrank

import (
	"github.com/attune/attune/internal/run/call"
	"github.com/attune/attune/internal/run/dispatch"
	"github.com/attune/attune/internal/run/parallel"
	"github.com/attune/attune/internal/shipped"
)

var algorithms = []dispatch.Algorithm[func(*job) decomposition]{
	{Name: "subspace", Code: subspace},
	{Name: "lanczos", Code: lanczos},
	{Name: "svd", Code: svd},
}

// Algorithms holds the algorithms' names.
var Algorithms = dispatch.Names(algorithms)

// A Plan is a configuration, ready to run.
type Plan struct {
	algorithm int
	many      bool
	// rank is the one with which the search for a target starts.
	rank int
	// steps is how many an iteration is taken to need, when it is weighed against
	// decomposing the whole matrix.
	steps float64
}

// Name is that under which the approximation is tuned.
const Name = "lowrank"

// Problem declares the approximation, and chooses its plans.
var Problem = dispatch.Problem[Call, Plan]{Name: Name, Declare: declare, Shipped: &shipped.Lowrank}

func init() { call.Offer(Name, Algorithms) }

func declare(p *Plan) dispatch.Declaration[Call] {
	iterative := dispatch.For("subspace", "lanczos")
	return dispatch.Declaration[Call]{
		Attributes: attributes,
		Algorithms: Algorithms,
		Parameters: []dispatch.Parameter{
			{Name: "workers", Values: []string{"many", "one"}, Primary: true, Set: dispatch.Is(0, &p.many)},
			{Name: "rank", Default: 3, Least: 1, Most: 64, Log: true, When: iterative, Set: dispatch.Into(&p.rank)},
			{
				Name: "cutover", Default: 270, Least: 100, Most: 800, Log: true, When: iterative,
				Set: func(percent int) { p.steps = float64(percent) / 100 },
			},
		},
		Finish:   dispatch.Into(&p.algorithm),
		Fallback: []dispatch.Configuration{dispatch.Use("subspace")},
	}
}

// maxSVD bounds rows·columns·shorter side for gonum's decomposition. That cannot be
// interrupted, so it only applies where it ends soon enough to honour a context: in a
// tenth of a second or so.
const maxSVD = 1 << 25

// Applies reports whether a predictor may choose the plan for c.
func (p *Plan) Applies(c *Call) bool {
	return Algorithms[p.algorithm] != "svd" || float64(c.A.Rows)*float64(c.A.Cols)*float64(c.short()) <= maxSVD
}

// Resolve returns a plan that is equal for all that do the same for c.
func (p *Plan) Resolve(c *Call) Plan {
	r := *p
	r.many = r.many && parallel.Allot(c.Options.Workers, parallel.Procs()) > 1 && Algorithms[p.algorithm] != "svd"
	r.rank = oversampled(r.rank)
	if _, ok := c.Target(); !ok {
		r.rank = 0
	}
	return r
}
