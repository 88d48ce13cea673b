package gemm

import (
	"slices"

	"github.com/attune/attune/internal/algo/gemm/block"
	"github.com/attune/attune/internal/algo/gemm/kernel"
	"github.com/attune/attune/internal/run/cache"
	"github.com/attune/attune/internal/run/registry"
)

// Problem is the name under which products are tuned.
const Problem = "matmul"

// Algorithms names the entries of algorithms. It is apart from them so that a
// program can list the names without linking the code.
var Algorithms = []string{"packed", "direct", "packb", "skinny", "matvec", "rank1", "cannon", "bmr", "summa"}

// algorithms holds, for each algorithm, the function that fills in a job. It
// reports whether the algorithm is applicable.
var algorithms = [...]func(*job) bool{packed, direct, packB, skinny, matVec, rank1, cannon, bmr, summa}

// directIndex is the place of direct among the algorithms.
const directIndex = 1

// A Parameter is an int, or an index into Values.
type Parameter struct {
	Name              string
	Values            []string
	Default, Min, Max int
	// Algorithms holds those that it applies to; nil means all.
	Algorithms []string
	// Parallel says that it applies only where workers is many.
	Parallel bool
}

// The parameters, as indices into [Parameters].
const (
	parWorkers = iota
	parGrain
	parSplit
	parKernel
	parDepth
	parPanel
	parStreams
	parReuse
	parStencil
	parBlock
	parameterCount
)

// The values of the parameter split.
const (
	splitAny = iota
	splitM
	splitN
	splitK
)

// Parameters lists the parameters other than the algorithm.
var Parameters = [parameterCount]Parameter{
	parWorkers: {Name: "workers", Values: []string{"one", "many"}, Default: 1},
	// The least work for a worker.
	parGrain: {Name: "grain", Default: 1 << 17, Min: 1 << 15, Max: 1 << 23, Parallel: true},
	parSplit: {
		Name: "split", Values: []string{"any", "m", "n", "k"}, Parallel: true,
		Algorithms: []string{"packed", "direct", "packb", "skinny", "matvec"},
	},
	// The register shape; fit is the one that wastes least at the edges.
	parKernel: {
		Name: "kernel", Values: []string{"fit", "tall", "wide"},
		Algorithms: []string{"packed", "direct", "packb", "skinny"},
	},
	// The percentage of the first-level cache for a tall panel of B, which sets
	// the steps of k in a block.
	parDepth: {Name: "depth", Default: 50, Min: 12, Max: 150, Algorithms: []string{"packed", "direct", "packb"}},
	// The percentage of the second-level cache for a block of B.
	parPanel: {Name: "panel", Default: 50, Min: 6, Max: 100, Algorithms: []string{"packed", "packb"}},
	// The most rows of the larger operand that are read side by side.
	parStreams: {Name: "streams", Default: 32, Min: 4, Max: 128, Algorithms: []string{"skinny"}},
	// The most tiles that may use an element of an operand that is not packed.
	parReuse: {Name: "reuse", Default: 8, Min: 2, Max: 64, Algorithms: []string{"skinny"}},
	// The shape of the grid of ranks, from one row at 0 to one column at 100.
	parStencil: {Name: "stencil", Default: 50, Max: 100, Parallel: true, Algorithms: []string{"cannon", "bmr", "summa"}},
	// The side of a distributed block.
	parBlock: {Name: "block", Default: 256, Min: 16, Max: 1024, Algorithms: []string{"cannon", "bmr", "summa"}},
}

// A Plan is a configuration, ready to run.
type Plan struct {
	algorithm int
	values    [parameterCount]int
	// depth is the steps of k in a block, and panelBytes the size of one of B.
	depth, panelBytes int
}

func parse(algorithm int, s *registry.Settings) Plan {
	plan := Plan{algorithm: algorithm}
	for i, p := range &Parameters {
		switch {
		case p.Parallel && !plan.parallel(), p.Algorithms != nil && !slices.Contains(p.Algorithms, Algorithms[algorithm]):
			plan.values[i] = p.Default
		case p.Values != nil:
			plan.values[i] = s.Enum(p.Name, p.Default, p.Values...)
		default:
			plan.values[i] = s.Int(p.Name, p.Default, p.Min, p.Max)
		}
	}
	plan.depth = cache.L1() / kernel.Tall.Bytes() * plan.values[parDepth] / 100
	plan.panelBytes = cache.L2() / 4 * plan.values[parPanel] / 25
	return plan
}

// ParsePlan returns the plan of a configuration, or nil if there is none such.
func ParsePlan(configuration string) *Plan {
	if c := slot.Choice(configuration); c != nil {
		return &c.Plan
	}
	return nil
}

func (plan *Plan) parallel() bool { return plan.values[parWorkers] == 1 }

// shape returns the shape of the kernel for p.
func (plan *Plan) shape(p *block.Product) kernel.Shape {
	if named := plan.values[parKernel]; named > 0 {
		return kernel.Shape(named - 1)
	}
	return block.BestFit(p.Type, p.M, p.N)
}
