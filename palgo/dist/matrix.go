package dist

import (
	"github.com/attune/attune/internal/algo/dist"
	"github.com/attune/attune/internal/algo/dist/product"
	"github.com/attune/attune/internal/algo/gemm"
	"github.com/attune/attune/internal/run/call"
	"github.com/attune/attune/internal/run/record"
	"github.com/attune/attune/palgo"
)

// A Layout is a 2D block-cyclic distribution. The ranks form a stencil of P rows
// and Q columns, numbered along its rows. A matrix is cut into squares of the side
// Block, and square (i, j) belongs to the rank in row i mod P and column j mod Q.
type Layout struct{ P, Q, Block int }

// Layout returns the squarest stencil of these ranks, with blocks of 64.
func (c *Comm) Layout() Layout {
	l := Layout{Block: 64}
	for p := 1; p*p <= c.Size(); p++ {
		if c.Size()%p == 0 {
			l.P, l.Q = p, c.Size()/p
		}
	}
	return l
}

// A Matrix is one rank's view of a distributed matrix. Make one with [NewMatrix] or
// [ScatterMatrix].
type Matrix[T palgo.Scalar] struct {
	matrix *product.Matrix[T]
	comm   *Comm
}

// NewMatrix returns a rows×cols matrix of zeros, of which it allocates this rank's
// share. It panics unless P·Q is the number of ranks and Block at least 1.
func NewMatrix[T palgo.Scalar](c *Comm, rows, cols int, l Layout) *Matrix[T] {
	return &Matrix[T]{product.New[T](c.world, rows, cols, product.Layout(l)), c}
}

// ScatterMatrix copies the root's matrix to the ranks. The others' whole is ignored.
// It is collective.
func ScatterMatrix[T palgo.Scalar](c *Comm, root int, whole palgo.Matrix[T], l Layout) *Matrix[T] {
	return &Matrix[T]{product.Scatter(c.world, root, gemm.Matrix[T](whole), product.Layout(l)), c}
}

// Gather returns a copy of the whole matrix on the root, and an empty matrix on the
// other ranks. It is collective.
func (m *Matrix[T]) Gather(root int) palgo.Matrix[T] {
	return palgo.Matrix[T](product.Gather(m.comm.world, root, m.matrix))
}

// Dims returns the dimensions of the whole matrix.
func (m *Matrix[T]) Dims() (rows, cols int) { return m.matrix.Rows, m.matrix.Cols }

// Layout returns the matrix's distribution.
func (m *Matrix[T]) Layout() Layout { return Layout(m.matrix.Layout) }

// Local returns this rank's blocks, joined in their order, to read and write. It
// may have no rows or no columns.
func (m *Matrix[T]) Local() palgo.Matrix[T] { return palgo.Matrix[T](m.matrix.Local) }

// Global returns the row and column in the whole matrix of element (i, j) of Local.
func (m *Matrix[T]) Global(i, j int) (row, col int) { return m.matrix.Global(m.comm.Rank(), i, j) }

// MulAdd adds A·B to C. It is collective. It panics, before it writes anything,
// unless the dimensions match, the layouts are equal, and C is neither A nor B.
//
// Every element is an ordinary sum of products, whose order depends on the
// algorithm and the layout.
//
// It takes the options Workers, Explain and Algorithm: "cannon", "bmr" or "summa".
func MulAdd[T palgo.Scalar](c, a, b *Matrix[T], opts ...palgo.Option) {
	o := call.Resolve("dist.MulAdd", forMulAdd, opts)
	if a.comm != c.comm || b.comm != c.comm {
		dist.Refuse("MulAdd: the matrices belong to different ranks or jobs")
	}
	if record.On() {
		unsampled := o // attributes take all ranks, and only this one would ask
		defer record.Slice[T]("dist.MulAdd", product.Name, c.matrix.Rows*c.matrix.Cols, a.matrix.Cols, &unsampled).End()
	}
	product.MulAdd(c.comm.world, c.matrix, a.matrix, b.matrix, &o, nil)
}
