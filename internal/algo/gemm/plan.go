package gemm

import (
	"github.com/attune/attune/internal/algo/gemm/block"
	"github.com/attune/attune/internal/algo/gemm/cyclic"
	"github.com/attune/attune/internal/algo/gemm/kernel"
	"github.com/attune/attune/internal/algo/gemm/kernel/sets"
	"github.com/attune/attune/internal/run/call"
	"github.com/attune/attune/internal/run/dispatch"
	"github.com/attune/attune/internal/run/machine"
	"github.com/attune/attune/internal/shipped"
	"github.com/attune/attune/internal/shipped/avx512"
)

// Name is that under which products are tuned.
const Name = "matmul"

// Problem declares the product, and chooses its plans.
var Problem = dispatch.Problem[Call, Plan]{
	Name: Name, Declare: declare, Shipped: &shipped.Matmul,
	ShippedFor: dispatch.BySet{machine.AVX512: &avx512.Matmul},
}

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

// The places of direct and packb among the algorithms.
const directIndex, packBIndex = 1, 2

// A split is the side of a product along which workers share it.
type split uint8

const (
	splitAny split = iota
	splitM
	splitN
	splitK
)

// A tile says which of a kernel set's shapes to use.
type tile uint8

const (
	tileFit tile = iota // the one that wastes least at the edges
	tileTall
	tileWide
)

// kernelsParameter chooses among the kernel sets that run on one processor. They
// all give the same bits, as the option Reproducible needs.
const kernelsParameter = "kernels"

// A Plan is a configuration, ready to run.
type Plan struct {
	algorithm int
	kernels   *kernel.Set
	// grain is the least work for a worker, or 0 for one worker.
	grain int
	split split
	tile  tile
	// tasks is the most that a worker gets. More than one lets a fast core take
	// work from a slow or late one. A task keeps so many rows, or rowsPacking if
	// it packs B, and cols.
	tasks, rows, rowsPacking, cols int
	// k is split from deep steps for each worker and element of C's longer side,
	// or deepStream for each row of C where B is streamed.
	deep, deepStream int
	// seam is the cost of a cut through a row of C, in elements read.
	seam int
	// depth is the steps of k in a block, panelBytes the size of one of B, and
	// holdBytes that of a packed one of A. One of a transposed C has turned rows.
	depth, panelBytes, holdBytes, turned int
	// Tasks of up to brief rows have blocks of B that are briefShare of the usual.
	brief      int
	briefShare float64
	// streams is the most rows of the larger operand that are read side by side,
	// with at most rowStreams for each row of C, and ways in a set of the cache.
	// They are prefetched so many bytes ahead.
	streams, rowStreams, ways, ahead int
	// The sizes of the blocks of a streamed B, and of its C.
	streamBBytes, streamCBytes int
	// reuse is the most tiles that may use an element that is not packed, and
	// reuseAligned the same where its stride leaves room for fewer streams.
	reuse, reuseAligned int
	// outer is how many outer products rank1 adds at a time.
	outer int
	// stencil is the shape of the grid of ranks, from one row at 0 to one column
	// at 100, and block the side of a distributed block.
	stencil, block int
}

func declare(p *Plan) dispatch.Declaration[Call] {
	many, distributed := dispatch.When("workers", "many"), dispatch.For("cannon", "bmr", "summa")
	splitting := append(dispatch.For("packed", "direct", "packb", "skinny", "matvec", "rank1"), many...)
	blocking, packing := dispatch.For("packed", "direct", "packb", "skinny", "matvec"), dispatch.For("packed", "packb", "skinny", "matvec")
	streaming := dispatch.For("skinny", "matvec")
	return dispatch.Declaration[Call]{
		Attributes: attributes,
		Algorithms: Algorithms,
		Parameters: []dispatch.Parameter{
			{Name: "workers", Values: []string{"one", "many"}, Default: 1, Primary: true},
			{
				Name: kernelsParameter, Values: []string{"preferred", machine.AVX2.String(), machine.AVX512.String()}, Primary: true,
				Set: func(i int) {
					p.kernels = [...]*kernel.Set{sets.Preferred(), sets.Of(machine.AVX2), sets.Of(machine.AVX512)}[i]
				},
			},
			{Name: "grain", Default: 1 << 17, Least: 1 << 15, Most: 1 << 23, Log: true, When: many, Set: dispatch.Into(&p.grain)},
			{
				Name: "split", Values: []string{splitAny: "any", splitM: "m", splitN: "n", splitK: "k"},
				When: append(blocking, many...), Set: dispatch.Into(&p.split),
			},
			{
				Name: "kernel", Values: []string{tileFit: "fit", tileTall: "tall", tileWide: "wide"},
				When: blocking, Set: dispatch.Into(&p.tile),
			},
			number("tasks", 8, 1, 32, splitting, dispatch.Into(&p.tasks)),
			number("rows", 256, 16, 4096, splitting, dispatch.Into(&p.rows)),
			number("rows_packing", 1024, 128, 8192, splitting, dispatch.Into(&p.rowsPacking)),
			number("cols", 2048, 128, 16384, splitting, dispatch.Into(&p.cols)),
			number("deep", 4, 1, 64, splitting, dispatch.Into(&p.deep)),
			number("deep_stream", 32, 2, 1024, append(streaming, many...), dispatch.Into(&p.deepStream)),
			number("seam", 256, 4, 8192, splitting, dispatch.Into(&p.seam)),
			// depth is the share of the cache for a line of it at each step of k, whatever the kernels.
			number("depth", 50, 12, 150, blocking, percentOf(machine.L1()/64, &p.depth)),
			number("panel", 50, 6, 100, nil, percentOf(machine.L2(), &p.panelBytes)),
			number("hold", 25, 2, 50, dispatch.For("packed", "skinny"), percentOf(min(machine.L3(), 32<<20), &p.holdBytes)),
			number("turned", 2048, 128, 8192, streaming, dispatch.Into(&p.turned)),
			number("brief", 256, 16, 2048, packing, dispatch.Into(&p.brief)),
			number("brief_panel", 25, 6, 100, packing, func(percent int) { p.briefShare = float64(percent) / 100 }),
			number("streams", 32, 4, 128, streaming, dispatch.Into(&p.streams)),
			number("row_streams", 3, 1, 16, streaming, dispatch.Into(&p.rowStreams)),
			number("ways", 8, 2, 32, streaming, dispatch.Into(&p.ways)),
			number("ahead", 256, 32, 1024, streaming, dispatch.Into(&p.ahead)),
			number("stream_b", 25, 6, 100, streaming, percentOf(machine.L1(), &p.streamBBytes)),
			number("stream_c", 50, 6, 100, streaming, percentOf(machine.L2(), &p.streamCBytes)),
			number("reuse", 7, 2, 64, dispatch.For("skinny"), dispatch.Into(&p.reuse)),
			number("reuse_aligned", 4, 1, 16, dispatch.For("skinny"), dispatch.Into(&p.reuseAligned)),
			number("outer", 32, 4, 128, dispatch.For("rank1"), dispatch.Into(&p.outer)),
			{Name: "stencil", Default: 50, Most: 100, When: append(distributed, many...), Set: dispatch.Into(&p.stencil)},
			{Name: "block", Default: 256, Least: 16, Most: 1024, Log: true, When: distributed, Set: dispatch.Into(&p.block)},
		},
		Finish: dispatch.Into(&p.algorithm),
		// The last needs no scratch, and applies to every product.
		Fallback: []dispatch.Configuration{dispatch.Use("skinny"), dispatch.Use("direct"), dispatch.Use("direct").With("split", int(splitM))},
	}
}

// number declares a parameter that matters by its ratios. An algorithm for which
// it is not in effect, such as a new one, may still read its default.
func number(name string, standard, least, most int, when []dispatch.Condition, set func(int)) dispatch.Parameter {
	return dispatch.Parameter{Name: name, Default: standard, Least: least, Most: most, Log: true, When: when, Shared: true, Set: set}
}

// percentOf returns a [dispatch.Parameter.Set] for a percentage of a whole.
func percentOf(whole int, field *int) func(int) {
	return func(percent int) { *field = int(int64(whole) * int64(percent) / 100) }
}

// shape returns the shape of the kernel for p.
func (plan *Plan) shape(p *block.Product) kernel.Shape {
	switch plan.tile {
	case tileTall:
		return plan.kernels.Tall
	case tileWide:
		return plan.kernels.Wide
	}
	return block.BestFit(plan.kernels, p.Type, p.M, p.N)
}
