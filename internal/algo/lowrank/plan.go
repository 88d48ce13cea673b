package lowrank

import (
	"slices"

	"github.com/attune/attune/internal/run/space"
	"github.com/attune/attune/problem"
)

// Algorithms names the entries of algorithms.
var Algorithms = []string{"subspace", "lanczos", "svd"}

var algorithms = [...]func(*job) decomposition{subspace, lanczos, svd}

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

// Space is the problem "lowrank".
var Space = space.New("lowrank", Algorithms, []string{"algorithm=subspace"}, attributes,
	[]problem.Parameter{
		space.Int("rank", 3, 1, 64, iterative),
		space.Int("cutover", 270, 100, 800, iterative), // steps, in per cent
	},
	func(c problem.Configuration) Plan {
		return Plan{
			algorithm: slices.Index(Algorithms, c.Enum(problem.AlgorithmParameter)), many: c.Enum("workers") == "many",
			rank: c.Int("rank"), steps: c.Float("cutover") / 100,
		}
	})

var iterative = problem.Is(problem.AlgorithmParameter, "subspace", "lanczos")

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
	r.many = r.many && space.Processors(c.Options.Workers) > 1 && Algorithms[p.algorithm] != "svd"
	r.rank = oversampled(r.rank)
	if _, ok := c.Target(); !ok {
		r.rank = 0
	}
	return r
}
