package gemm

import (
	"unsafe"

	"github.com/attune/attune/internal/algo/gemm/block"
	"github.com/attune/attune/internal/algo/gemm/kernel"
	"github.com/attune/attune/internal/algo/gemm/kernel/sets"
	"github.com/attune/attune/internal/run/call"
	"github.com/attune/attune/internal/run/machine"
	"github.com/attune/attune/internal/run/parallel"
	"github.com/attune/attune/internal/run/record"
	"github.com/attune/attune/internal/run/scratch"
)

// prepackedName is what Explain reports for a product with a [Packed].
const prepackedName = "prepacked"

// packedRows is the rows of A that a predictor is asked about when B is packed.
const packedRows = 32

// A Packed is a copy of op(B) in the order in which the kernels read it: block
// by block of k, and in each, panel by panel. It never changes.
//
// A B that is narrower than a panel, or small beside the first-level cache, would
// gain nothing. It is kept as an ordinary matrix, and has no plan.
type Packed struct {
	operand                // the ordinary matrix, or else the dimensions of op(B), for the checks
	op           Transpose // what is still to be done to the ordinary matrix, or ConjTrans for conjugated panels
	reproducible bool
	plan         *Plan
	shape        kernel.Shape
	depth        int        // steps of k in a block, as a reproducible product has them
	panels       block.View // leads to the panels from their first elements only
}

// Pack packs op(B), under the contract of palgo.Pack.
func Pack[T Scalar](tb Transpose, b *Matrix[T], o *call.Options) Packed {
	return pack(kernel.TypeOf[T](), tb, operandOf(b), o, planPacked)
}

func pack(t kernel.Type, tb Transpose, source *operand, o *call.Options, choose func(*block.Product, *call.Options) *Plan) Packed {
	if why := source.fault("B", tb); why != "" {
		panic("palgo: Pack: " + why + " (B is " + source.shape(tb) + ")")
	}
	k, n := source.dims(tb)
	if record.On() {
		defer recordProduct("Pack", t, Form{TransB: tb}, &operand{cols: n}, &operand{cols: k}, source, o).End()
	}
	b := Packed{operand: operand{rows: k, cols: n, stride: n}, reproducible: o.Reproducible}
	o.Exit(Name, prepackedName)
	if k == 0 || n == 0 {
		return b
	}
	if tb == ConjTrans && t.IsComplex() {
		b.op = ConjTrans
	}
	size := t.Size()
	p := &block.Product{Type: t, M: packedRows, N: n, K: k, A: block.View{Row: k * size, Col: size}, B: block.View{Row: n * size, Col: size}}
	plan := choose(p, o)
	p.Kernels, p.B = plan.kernels, source.view(tb, size)
	shape := packedShape(p.Kernels, k*n*size)
	if n < shape.Cols(t) || k*n*size <= machine.L1()/2 {
		if b.op == ConjTrans {
			b.rows, b.cols, b.stride, p.B = n, k, k, p.B.Transposed()
		}
		p.CopyInto(block.View{P: b.allocate(k * n * size), Row: b.cols * size, Col: size}, p.B, b.rows, b.cols)
		return b
	}
	b.plan, b.shape, b.depth = plan, shape, min(k, block.Even(k, reproducibleDepth, 4))
	blocks, rowBytes := block.Count(k, b.depth), block.RoundUp(n*size, shape.Bytes)
	b.panels = block.View{P: b.allocate(blocks * b.depth * rowBytes), Row: rowBytes, Col: b.depth * size}

	workers := parallel.Acquire(min(blocks, plan.workers(p, o)))
	defer parallel.Release(workers)
	parallel.For(workers, blocks, func(_, i int) {
		from := i * b.depth
		p.PackPanelsApart(shape, b.panels.From(from, 0).P, b.depth*shape.Bytes, p.B.From(from, 0), min(b.depth, k-from), n)
	})
	if o.Explain != nil {
		o.Explain.Workers = workers
	}
	return b
}

// packedShape returns the shape for a B of so many bytes. A tall one passes over B
// less often, which counts if that comes from afar. One row of it must have the
// sums to keep up.
func packedShape(set *kernel.Set, bytes int) kernel.Shape {
	if bytes <= machine.L2() || set.Tall.Bytes < 3*set.Vector {
		return set.Wide
	}
	return set.Tall
}

// planPacked returns a plan with the kernels and the numbers that the predictor
// has for packing B alone. It can use many workers, since A may have any height.
func planPacked(p *block.Product, o *call.Options) *Plan {
	asked := call.Options{Algorithm: Algorithms[packBIndex], Explain: o.Explain}
	plan := *Problem.Choose(&Call{Product: p}, &asked, func(plan *Plan) bool { return plan.grain > 0 })
	plan.split = splitAny
	if o.Explain != nil {
		o.Explain.Replace(kernelsParameter, plan.kernels.Name.String())
		o.Explain.Algorithm = prepackedName
	}
	return &plan
}

// allocate makes room for the elements.
func (b *Packed) allocate(bytes int) unsafe.Pointer {
	room := scratch.Lasting(bytes)
	b.data = room[:b.rows*b.cols] // the length counts elements
	return unsafe.Pointer(&room[0])
}

// MatMulPacked sets C to A·B, under the contract of palgo.MatMulPacked. B must
// have been packed from the same type.
func MatMulPacked[T Scalar](c, a *Matrix[T], b *Packed, o *call.Options) {
	if record.On() {
		defer recordProduct("MatMulPacked", kernel.TypeOf[T](), Form{}, operandOf(c), operandOf(a), &operand{stride: b.stride}, o).End()
	}
	o.Reproducible = o.Reproducible || b.reproducible
	if b.plan == nil {
		Gemm(NoTrans, b.op, 1, a, (*Matrix[T])(unsafe.Pointer(&b.operand)), 0, c, o)
		return
	}
	var p block.Product
	p.Type = kernel.TypeOf[T]()
	kernel.SetUpdate[T](&p.Update, sets.Strips[T](), 1, 0)
	describe(&p, NoTrans, NoTrans, operandOf(a), &b.operand, operandOf(c))
	if p.M == 0 {
		o.Exit(Name, "scale")
		return
	}
	b.multiply(&p, o)
}

func (b *Packed) multiply(p *block.Product, o *call.Options) {
	p.Conjugate(conjugations(NoTrans, b.op))
	p.Kernels, p.B = b.plan.kernels, b.panels
	workers := b.plan.workers(p, o)
	if workers == 1 {
		loops := b.loops(p.Type, p.M, p.N)
		loops.Run(p, nil)
	} else {
		j := newJob(b.plan, p, o, workers)
		j.splitAt(b.shape, j.plan.rows, j.deepK(), b.depth)
		j.loops = b.loops(j.Type, j.m, j.n)
		workers = j.run()
	}
	explainUnpredicted(o, prepackedName, p.Kernels, workers)
}

// loops returns the loops for m×n elements of C. They need no scratch.
func (b *Packed) loops(t kernel.Type, m, n int) block.Loops {
	l := block.Loops{Shape: b.shape, NO: n, MC: m, KC: b.depth, Prepacked: true, NextB: kernel.FarAhead * 3 / 4}
	rows, cols := l.Shape.Rows(t), l.Shape.Cols(t)
	l.NC = max(1, b.plan.panelBytes/(b.depth*l.Shape.Bytes)) * cols
	if m > b.plan.brief || b.rows*n<<t.Shift() <= b.plan.panelBytes {
		return l
	}
	// B comes from afar, and few strips use it. Up to three wait for it anyway, and
	// read it fastest as a stream. Two or more also share the prefetch of the next panel.
	if m <= 3*rows {
		l.NextB = max(b.plan.streamBBytes, kernel.FarAhead)
	}
	if m > rows {
		l.NC, l.Ahead = cols, true
	}
	return l
}
