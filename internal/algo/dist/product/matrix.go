package product

import (
	"fmt"

	"github.com/attune/attune/internal/algo/dist"
	"github.com/attune/attune/internal/algo/gemm"
	"github.com/attune/attune/internal/algo/gemm/cyclic"
	"github.com/attune/attune/internal/algo/gemm/kernel"
	"github.com/attune/attune/internal/run/comm"
	"github.com/attune/attune/internal/run/scratch"
)

// A Layout deals square blocks to a P×Q grid of ranks, which are numbered along
// its rows: block (i, j) belongs to the rank in row i mod P and column j mod Q.
type Layout struct{ P, Q, Block int }

func (l Layout) String() string {
	return fmt.Sprintf("%d×%d ranks in blocks of %d", l.P, l.Q, l.Block)
}

// A Matrix is one rank's view of a distributed matrix.
type Matrix[T gemm.Scalar] struct {
	Layout
	Rows, Cols int
	// Local holds the rank's blocks, joined in their order.
	Local gemm.Matrix[T]
}

// New returns this rank's part of a matrix of zeros.
func New[T gemm.Scalar](w *dist.World, rows, cols int, l Layout) *Matrix[T] {
	switch {
	case rows < 0 || cols < 0:
		dist.Refuse("a matrix cannot be %d×%d", rows, cols)
	case l.P < 1 || l.Q < 1 || w.Size()%l.P != 0 || w.Size()/l.P != l.Q:
		dist.Refuse("the stencil is %d×%d, but there are %d ranks", l.P, l.Q, w.Size())
	case l.Block < 1:
		dist.Refuse("the block size is %d, but must be at least 1", l.Block)
	}
	m := &Matrix[T]{Layout: l, Rows: rows, Cols: cols}
	r, c := m.extent(w.Rank())
	m.Local = gemm.Matrix[T]{Rows: r, Cols: c, Stride: c, Data: make([]T, r*c)}
	return m
}

// owned is [cyclic.Owned] for blocks of any size.
func (l Layout) owned(n, rank, ranks int) int {
	return cyclic.Owned(n, min(l.Block, max(n, 1)), rank, ranks)
}

// global returns the index in the whole of a local row or column.
func (l Layout) global(i, rank, ranks int) int { return (i/l.Block*ranks+rank)*l.Block + i%l.Block }

// extent returns the dimensions of a rank's part.
func (m *Matrix[T]) extent(rank int) (rows, cols int) {
	return m.owned(m.Rows, rank/m.Q, m.P), m.owned(m.Cols, rank%m.Q, m.Q)
}

// Global returns the place in the whole of a rank's element (i, j).
func (m *Matrix[T]) Global(rank, i, j int) (row, col int) {
	return m.global(i, rank/m.Q, m.P), m.global(j, rank%m.Q, m.Q)
}

// Scatter returns a copy of this rank's part of the root's matrix.
func Scatter[T gemm.Scalar](w *dist.World, root int, whole gemm.Matrix[T], l Layout) *Matrix[T] {
	w.CheckRoot(root)
	if w.Rank() == root {
		check(whole)
	}
	w.Begin(fmt.Sprintf("ScatterMatrix of %s from rank %d to %v", typeName[T](), root, l), 0, nil)
	shape := comm.BroadcastValue(w, root, [2]int{whole.Rows, whole.Cols})
	m := New[T](w, shape[0], shape[1], l)
	m.transfer(w, root, whole, true)
	return m
}

// Gather returns the whole matrix on the root, and an empty one elsewhere.
func Gather[T gemm.Scalar](w *dist.World, root int, m *Matrix[T]) (whole gemm.Matrix[T]) {
	w.CheckRoot(root)
	w.Begin(fmt.Sprintf("Gather of %d×%d %s on rank %d from %v", m.Rows, m.Cols, typeName[T](), root, m.Layout), 0, nil)
	if w.Rank() == root {
		whole = gemm.Matrix[T]{Rows: m.Rows, Cols: m.Cols, Stride: m.Cols, Data: make([]T, m.Rows*m.Cols)}
	}
	m.transfer(w, root, whole, false)
	return whole
}

func typeName[T gemm.Scalar]() string { return gemm.TypeNames[kernel.TypeOf[T]()] }

// check panics unless all of a matrix's elements lie within its data.
func check[T gemm.Scalar](m gemm.Matrix[T]) {
	switch {
	case m.Rows < 0 || m.Cols < 0:
		dist.Refuse("a matrix cannot be %d×%d", m.Rows, m.Cols)
	case m.Rows == 0 || m.Cols == 0:
	case m.Stride < m.Cols:
		dist.Refuse("the %d×%d matrix has a stride of %d, shorter than its rows", m.Rows, m.Cols, m.Stride)
	case len(m.Data) < m.Cols || (len(m.Data)-m.Cols)/m.Stride < m.Rows-1:
		dist.Refuse("the %d×%d matrix has too little data: %d elements at a stride of %d", m.Rows, m.Cols, len(m.Data), m.Stride)
	}
}

// batchElements is how many elements the root collects for one message.
const batchElements = 1 << 17

// transfer copies between the root's whole matrix and every rank's part: outwards,
// or back.
func (m *Matrix[T]) transfer(w *dist.World, root int, whole gemm.Matrix[T], outwards bool) {
	move := func(peer int, batch []T, send bool) {
		if send {
			comm.Swap(w, peer, batch, 0, nil)
		} else {
			comm.Swap(w, 0, nil, peer, batch)
		}
	}
	if w.Rank() != root {
		for at := 0; at < len(m.Local.Data); at += batchElements {
			move(root, m.Local.Data[at:min(at+batchElements, len(m.Local.Data))], !outwards)
		}
		return
	}
	m.copyPart(root, 0, m.Local.Data, whole, outwards)
	buffer := scratch.Get[T](min(batchElements, m.Rows*m.Cols))
	defer buffer.Release()
	for rank := range w.Size() {
		rows, cols := m.extent(rank)
		for at := 0; rank != root && at < rows*cols; at += batchElements {
			batch := buffer.S[:min(batchElements, rows*cols-at)]
			if !outwards {
				move(rank, batch, false)
			}
			m.copyPart(rank, at, batch, whole, outwards)
			if outwards {
				move(rank, batch, true)
			}
		}
	}
}

// copyPart copies between the whole matrix and a rank's elements from an index on.
func (m *Matrix[T]) copyPart(rank, at int, part []T, whole gemm.Matrix[T], outwards bool) {
	_, cols := m.extent(rank)
	for len(part) > 0 {
		i, j := at/cols, at%cols
		row, col := m.Global(rank, i, j)
		n := min(len(part), cols-j, m.Block-j%m.Block)
		if run := whole.Data[row*whole.Stride+col:][:n]; outwards {
			copy(part, run)
		} else {
			copy(run, part)
		}
		part, at = part[n:], at+n
	}
}
