package product

import (
	"fmt"

	"github.com/attune/attune/internal/algo/dist"
	"github.com/attune/attune/internal/algo/gemm"
	"github.com/attune/attune/internal/algo/gemm/block"
	"github.com/attune/attune/internal/algo/gemm/cyclic"
	"github.com/attune/attune/internal/algo/gemm/kernel"
	"github.com/attune/attune/internal/run/call"
	"github.com/attune/attune/internal/run/comm"
	"github.com/attune/attune/internal/run/scratch"
)

// Begin checks the operands of C += A·B, and opens the call on all ranks.
func Begin[T gemm.Scalar](w *dist.World, c, a, b *Matrix[T], o *call.Options) *Input {
	switch {
	case a.Cols != b.Rows || a.Rows != c.Rows || b.Cols != c.Cols:
		dist.Refuse("MulAdd: the dimensions do not match (A is %d×%d, B is %d×%d, C is %d×%d)", a.Rows, a.Cols, b.Rows, b.Cols, c.Rows, c.Cols)
	case a.Layout != c.Layout || b.Layout != c.Layout:
		dist.Refuse("MulAdd: the layouts differ (A is on %v, B on %v, C on %v)", a.Layout, b.Layout, c.Layout)
	case c == a || c == b:
		dist.Refuse("MulAdd: C is also A or B")
	}
	s := Shape{c.Layout, kernel.TypeOf[T](), c.Rows, c.Cols, a.Cols}
	text := fmt.Sprintf("MulAdd of %d×%d by %d×%d %s on %v", s.M, s.K, s.K, s.N, typeName[T](), s.Layout)
	return &Input{w.Begin(text, 0, o), s, w.Workers(o)}
}

// MulAdd adds A·B to C. A fixed plan stands in for the predictor's.
func MulAdd[T gemm.Scalar](w *dist.World, c, a, b *Matrix[T], o *call.Options, fixed *Plan) {
	in := Begin(w, c, a, b, o)
	plan := dist.Agree(in.Call, o, fixed, func(o *call.Options) *Plan { return Problem.Choose(in, o, nil) }, nil)
	if in.M == 0 || in.N == 0 || in.K == 0 {
		return
	}
	r := &rank[T]{Input: in, Plan: plan.Resolve(&in.Shape), a: a.Local, b: b.Local, c: c.Local, steps: cyclic.Steps(in.P, in.Q)}
	aRoom, bRoom := in.room(in.Q, r.depth)*r.c.Rows, in.room(in.P, r.depth)*r.c.Cols
	memory := scratch.Get[T](aRoom + bRoom)
	spare := in.allowance() - scratch.Footprint(len(memory.S)<<in.Type.Shift())
	r.options = call.Options{Workers: in.workers, MaxScratch: max(0, min(o.MaxScratch, spare))}

	grid := comm.NewGrid[T](w, in.Q, r.message)
	cyclic.Run(r.algorithm, r.ring(grid.Row, in.Q, memory.S[:aRoom]), r.ring(grid.Col, in.P, memory.S[aRoom:]), r, true)
	grid.Flush()
	memory.Release() // not after a panic, when transfers may still be using it
}

// A rank is one rank's own work in a product.
type rank[T gemm.Scalar] struct {
	*Input
	Plan
	a, b, c gemm.Matrix[T]
	steps   int
	options call.Options
}

// ring divides an operand's memory between the pieces that it sends and receives.
func (r *rank[T]) ring(group func(memory []T, blocks int) comm.Comm[T], size int, memory []T) cyclic.Ring[T] {
	own, foreign := r.pieces(size, r.depth)
	split := len(memory) / (own + foreign) * own
	c := group(memory[split:], foreign)
	return cyclic.Ring[T]{Comm: c, Pool: comm.NewPool(c, memory[:split], own)}
}

func (r *rank[T]) Depth(round, piece int) int { return min(r.depth, r.class(piece)-round*r.depth) }

func (r *rank[T]) Length(s cyclic.Side, depth int) int {
	if s == cyclic.A {
		return r.c.Rows * depth
	}
	return depth * r.c.Cols
}

// runs calls visit for each stretch of a piece that is adjacent in its owner's
// memory, with where it begins in the piece and in that memory, and its length.
func (r *rank[T]) runs(ring, round, piece int, visit func(at, local, n int)) {
	for at, depth := 0, r.Depth(round, piece); at < depth; {
		i := round*r.depth + at // within the class
		n := min(depth-at, r.Block-i%r.Block)
		visit(at, (i/r.Block*r.steps+piece)/ring*r.Block+i%r.Block, n)
		at += n
	}
}

// packedRows is how many rows of A stay in the cache while short runs are copied.
const packedRows = 8

func (r *rank[T]) Pack(s cyclic.Side, dst []T, round, piece int) {
	if s == cyclic.B {
		r.runs(r.P, round, piece, func(at, local, n int) {
			copy(dst[at*r.b.Cols:], r.b.Data[local*r.b.Cols:][:n*r.b.Cols])
		})
		return
	}
	depth := r.Depth(round, piece)
	for top := 0; top < r.a.Rows; top += packedRows {
		r.runs(r.Q, round, piece, func(at, local, n int) {
			for i := top; i < min(top+packedRows, r.a.Rows); i++ {
				copy(dst[i*depth+at:], r.a.Data[i*r.a.Stride+local:][:n])
			}
		})
	}
}

// stripRows is the rows of C for each worker between two looks at the transport.
// Most move data only while they are called.
const stripRows = 1024

func (r *rank[T]) Multiply(a, b []T, depth int) {
	if len(r.c.Data) == 0 {
		return
	}
	right := gemm.Matrix[T]{Rows: depth, Cols: r.c.Cols, Stride: r.c.Cols, Data: b}
	height := block.Even(r.c.Rows, stripRows*r.workers, 1)
	for top := 0; top < r.c.Rows; top += height {
		r.Progress()
		rows := min(height, r.c.Rows-top)
		left := gemm.Matrix[T]{Rows: rows, Cols: depth, Stride: depth, Data: a[top*depth:]}
		sum := gemm.Matrix[T]{Rows: rows, Cols: r.c.Cols, Stride: r.c.Stride, Data: r.c.Data[top*r.c.Stride:]}
		gemm.Gemm(gemm.NoTrans, gemm.NoTrans, 1, &left, &right, 1, &sum, &r.options)
	}
}
