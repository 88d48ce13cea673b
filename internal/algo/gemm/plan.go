package gemm

import (
	"github.com/attune/attune/internal/algo/gemm/block"
	"github.com/attune/attune/internal/algo/gemm/cyclic"
	"github.com/attune/attune/internal/algo/gemm/kernel"
	"github.com/attune/attune/internal/run/call"
	"github.com/attune/attune/internal/run/dispatch"
	"github.com/attune/attune/internal/run/machine"
	"github.com/attune/attune/internal/shipped"
)

// Name is that under which products are tuned.
const Name = "matmul"

// Problem declares the product, and chooses its plans.
var Problem = dispatch.Problem[Call, Plan]{Name: Name, Declare: declare, Shipped: &shipped.Matmul}

func init() { call.Offer(Name, Algorithms) }

// An algorithm fills in a job, and reports whether it is applicable.
type algorithm interface{ arrange(*job) bool }

var algorithms = []dispatch.Algorithm[algorithm]{
	{Name: "packed", Code: packed{}},
	{Name: "direct", Code: direct{}},
	{Name: "packb", Code: packB{}},
	{Name: "skinny", Code: skinny{}},
	{Name: "matvec", Code: matVec{}},
	{Name: "rank1", Code: rank1{}},
	{Name: "cannon", Code: onRanks(cyclic.Cannon)},
	{Name: "bmr", Code: onRanks(cyclic.BMR)},
	{Name: "summa", Code: onRanks(cyclic.SUMMA)},
}

// Algorithms holds the algorithms' names.
var Algorithms = dispatch.Names(algorithms)

// directIndex is the place of direct among the algorithms.
const directIndex = 1

// A split is the side of a product along which workers share it.
type split uint8

const (
	splitAny split = iota
	splitM
	splitN
	splitK
)

// A Plan is a configuration, ready to run.
type Plan struct {
	algorithm int
	// grain is the least work for a worker, or 0 for one worker.
	grain int
	split split
	// kernel is one more than the register shape, or 0 for the one that wastes
	// least at the edges.
	kernel kernel.Shape
	// depth is the steps of k in a block, and panelBytes the size of one of B.
	depth, panelBytes int
	// streams is the most rows of the larger operand that are read side by side,
	// and reuse the most tiles that may use an element that is not packed.
	streams, reuse int
	// stencil is the shape of the grid of ranks, from one row at 0 to one column
	// at 100, and block the side of a distributed block.
	stencil, block int
}

func declare(p *Plan) dispatch.Declaration[Call] {
	many, distributed := dispatch.When("workers", "many"), dispatch.For("cannon", "bmr", "summa")
	return dispatch.Declaration[Call]{
		Attributes: attributes,
		Algorithms: Algorithms,
		Parameters: []dispatch.Parameter{
			{Name: "workers", Values: []string{"one", "many"}, Default: 1, Primary: true},
			{Name: "grain", Default: 1 << 17, Least: 1 << 15, Most: 1 << 23, Log: true, When: many, Set: dispatch.Into(&p.grain)},
			{
				Name: "split", Values: []string{splitAny: "any", splitM: "m", splitN: "n", splitK: "k"},
				When: append(dispatch.For("packed", "direct", "packb", "skinny", "matvec"), many...), Set: dispatch.Into(&p.split),
			},
			{
				Name: "kernel", Values: []string{"fit", "tall", "wide"},
				When: dispatch.For("packed", "direct", "packb", "skinny"), Set: dispatch.Into(&p.kernel),
			},
			{
				// The percentage of the first-level cache for a tall panel of B.
				Name: "depth", Default: 50, Least: 12, Most: 150, Log: true, When: dispatch.For("packed", "direct", "packb"),
				Shared: true, Set: func(percent int) { p.depth = machine.L1() / kernel.Tall.Bytes() * percent / 100 },
			},
			{
				// The percentage of the second-level cache for a block of B.
				Name: "panel", Default: 50, Least: 6, Most: 100, Log: true, When: dispatch.For("packed", "packb"),
				Shared: true, Set: func(percent int) { p.panelBytes = machine.L2() / 4 * percent / 25 },
			},
			{Name: "streams", Default: 32, Least: 4, Most: 128, Log: true, When: dispatch.For("skinny"), Set: dispatch.Into(&p.streams)},
			{Name: "reuse", Default: 8, Least: 2, Most: 64, Log: true, When: dispatch.For("skinny"), Set: dispatch.Into(&p.reuse)},
			{Name: "stencil", Default: 50, Most: 100, When: append(distributed, many...), Set: dispatch.Into(&p.stencil)},
			{Name: "block", Default: 256, Least: 16, Most: 1024, Log: true, When: distributed, Set: dispatch.Into(&p.block)},
		},
		Finish: dispatch.Into(&p.algorithm),
		// The last needs no scratch, and applies to every product.
		Fallback: []dispatch.Configuration{dispatch.Use("skinny"), dispatch.Use("direct"), dispatch.Use("direct").With("split", int(splitM))},
	}
}

// shape returns the shape of the kernel for p.
func (plan *Plan) shape(p *block.Product) kernel.Shape {
	if plan.kernel > 0 {
		return plan.kernel - 1
	}
	return block.BestFit(p.Type, p.M, p.N)
}
