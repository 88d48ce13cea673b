package lowrank

import (
	"slices"

	"github.com/attune/attune/internal/numeric/space"
	"github.com/attune/attune/problem"
)

// Algorithms names the entries of algorithms.
var Algorithms = []string{"subspace", "lanczos", "svd"}

var algorithms = [...]func(*job) decomposition{subspace, lanczos, svd}

// A Plan is a configuration, ready to run.
type Plan struct {
	algorithm int
	many      bool
	// rank is the first guess at the rank that a target needs, and oversample the
	// rows that the basis has beyond the rank. whole is the percentage of the
	// shorter side from which the basis takes all of it.
	rank, oversample, whole int
	// block is the number of rows in a step of Lanczos.
	block int
}

// Space is the problem "lowrank".
var Space = space.New("lowrank", Algorithms, []string{"algorithm=subspace"}, attributes,
	[]problem.Parameter{
		space.Int("rank", 12, 1, 128, is("subspace")),
		space.Int("oversample", 6, 2, 24, is("subspace")),
		space.Int("whole", 70, 30, 100, is("subspace")),
		space.Int("block", 8, 1, 64, is("lanczos")),
	},
	func(c problem.Configuration) Plan {
		return Plan{
			algorithm: slices.Index(Algorithms, c.Enum(problem.AlgorithmParameter)), many: c.Enum("workers") == "many",
			rank: c.Int("rank"), oversample: c.Int("oversample"), whole: c.Int("whole"), block: c.Int("block"),
		}
	})

func is(algorithm string) []problem.Condition {
	return problem.Is(problem.AlgorithmParameter, algorithm)
}

// maxSVD bounds rows·columns·shorter side for gonum's decomposition, which cannot
// be cancelled, to what takes a tenth of a second or so.
const maxSVD = 1 << 25

// Applies reports whether a predictor may choose the plan for c.
func (p *Plan) Applies(c *Call) bool {
	return Algorithms[p.algorithm] != "svd" || float64(c.A.Rows)*float64(c.A.Cols)*float64(c.short()) <= maxSVD
}

// Resolve returns a plan that is equal for all that do the same for c.
func (p *Plan) Resolve(c *Call) Plan {
	r := *p
	r.many = r.many && space.Processors(c.Options.Workers) > 1 && Algorithms[p.algorithm] != "svd"
	if c.HasRank && r.block > 0 {
		r.block = max(r.block, c.Rank)
	}
	if _, ok := c.Target(); !ok {
		r.rank = 0
	}
	return r
}
