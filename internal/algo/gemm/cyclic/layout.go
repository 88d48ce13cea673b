// Package cyclic multiplies matrices that are dealt out to a grid of ranks in
// square blocks: Cannon's algorithm, broadcast-multiply-roll, and SUMMA.
//
// On a P×Q grid, block (i, j) of any matrix belongs to rank (i mod P, j mod Q).
// The owners repeat after L = lcm(P, Q) blocks of k, so the values of k fall into
// L classes. A piece is what one rank owns of some columns of A, or rows of B, that
// are all of one class. The algorithms work in rounds of L steps, one for each
// class. That makes them fit any grid, and bounds their memory by two rounds of
// pieces.
//
// [Run] moves the pieces, whatever they look like. [Multiply] is Run for matrices
// in shared memory, whose pieces are one block deep and travel packed.
package cyclic

import (
	"unsafe"

	"github.com/attune/attune/internal/algo/gemm/block"
	"github.com/attune/attune/internal/algo/gemm/kernel"
)

// A Layout is a distributed product, as all ranks know it.
type Layout struct {
	Type    kernel.Type
	Kernels *kernel.Set
	M, N, K int
	P, Q    int // the stencil
	Block   int // rows and columns of a block
	// Shape is the kernel's, and NC the columns of B that it keeps in cache: a
	// multiple of the shape's.
	Shape kernel.Shape
	NC    int
}

// Local is the blocks of a matrix that one rank owns.
type Local struct {
	First        block.View // the first of them; unused if there are none
	Down, Across int        // bytes from one of them to the next
}

func (l Local) block(i, j int) block.View {
	l.First.P = unsafe.Add(l.First.P, i*l.Down+j*l.Across)
	return l.First
}

// A Share is one rank's part of a product. Rows of C hold adjacent elements.
type Share struct {
	Layout
	A, B, C Local
	kernel.Update
}

// ShareOf returns a rank's part of a product that lies in shared memory.
func (l *Layout) ShareOf(p *block.Product, rank int) Share {
	i, j := rank/l.Q*l.Block, rank%l.Q*l.Block
	local := func(v block.View, rows, cols int) Local {
		if i >= rows || j >= cols {
			return Local{}
		}
		return Local{v.From(i, j), l.P * l.Block * v.Row, l.Q * l.Block * v.Col}
	}
	return Share{*l, local(p.A, l.M, l.K), local(p.B, l.K, l.N), local(p.C, l.M, l.N), p.Update}
}

// Owned returns how many of n rows or columns fall to one of so many ranks, when
// they are dealt out in blocks of the given side.
func Owned(n, side, rank, ranks int) int {
	cycle := side * ranks
	return n/cycle*side + min(max(n%cycle-rank*side, 0), side)
}

// Steps returns the length of a round on a p×q grid.
func Steps(p, q int) int {
	n := p
	for n%q != 0 {
		n += p
	}
	return n
}

// aBytes returns the size of a piece of A.
func (l *Layout) aBytes(rows, depth int) int { return block.RowsBytes(l.Type, rows, depth) }

// bBlockBytes returns the size of one block within a piece of B.
func (l *Layout) bBlockBytes(depth int) int {
	return block.PanelsBytes(l.Type, l.Shape, depth, min(l.Block, l.N))
}

// bBytes returns the size of a piece of B.
func (l *Layout) bBytes(cols, depth int) int {
	return block.Count(cols, l.Block) * l.bBlockBytes(depth)
}

// pools returns how many pieces of A and B a rank may have out at once, and the
// bytes for them. The first rank needs the most.
func (l *Layout) pools() (aPieces, aBytes, bPieces, bBytes int) {
	inFlight := min(2*Steps(l.P, l.Q), block.Count(l.K, l.Block))
	aPieces, bPieces = block.Count(inFlight, l.Q), block.Count(inFlight, l.P)
	depth := min(l.Block, l.K)
	return aPieces, aPieces * l.aBytes(Owned(l.M, l.Block, 0, l.P), depth),
		bPieces, bPieces * l.bBytes(Owned(l.N, l.Block, 0, l.Q), depth)
}

// Scratch returns the bytes that each rank needs, a multiple of 64.
func (l *Layout) Scratch() int {
	_, a, _, b := l.pools()
	return a + b
}
