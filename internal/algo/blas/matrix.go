// Package blas holds the real BLAS routines that gonum's factorisations lean
// on: SYRK, TRSM and TRMM, which recurse onto internal/algo/gemm, and GEMV, GER
// and NRM2.
//
// Callers check the arguments: no dimension is zero, every slice is long enough,
// and what is written overlaps nothing that is read.
package blas

import (
	"github.com/attune/attune/internal/run/call"
	"github.com/attune/attune/internal/run/parallel"
)

// Float is an element type.
type Float interface{ float32 | float64 }

// A Matrix is a view of Rows×Cols elements. Element (i, j) is Data[i*Stride+j],
// or Data[j*Stride+i] if it is Transposed.
type Matrix[F Float] struct {
	Rows, Cols int
	Data       []F
	Stride     int
	Transposed bool
}

// T returns the transpose, which shares m's elements.
func (m Matrix[F]) T() Matrix[F] {
	return Matrix[F]{m.Cols, m.Rows, m.Data, m.Stride, !m.Transposed}
}

// steps returns the distances in Data between rows and between columns.
func (m Matrix[F]) steps() (down, across int) {
	if m.Transposed {
		return 1, m.Stride
	}
	return m.Stride, 1
}

// A span is the indices from lo up to hi.
type span struct{ lo, hi int }

func (s span) len() int { return s.hi - s.lo }

// block returns a view of some rows and columns.
func (m Matrix[F]) block(rows, cols span) Matrix[F] {
	down, across := m.steps()
	return Matrix[F]{rows.len(), cols.len(), m.Data[rows.lo*down+cols.lo*across:], m.Stride, m.Transposed}
}

func (m Matrix[F]) rows(s span) Matrix[F] { return m.block(s, span{0, m.Cols}) }

// halves cuts [0, n), which is longer than leaf, at a multiple of leaf.
func halves(n, leaf int) (span, span) {
	middle := (n + leaf) / (2 * leaf) * leaf
	return span{0, middle}, span{middle, n}
}

// copyTo copies m to dst, which has its shape. At most one of them is Transposed.
func (m Matrix[F]) copyTo(dst Matrix[F]) {
	switch {
	case m.Transposed:
		transpose(dst, m.T())
	case dst.Transposed:
		transpose(dst.T(), m)
	default:
		for i := range m.Rows {
			copy(dst.Data[i*dst.Stride:][:m.Cols], m.Data[i*m.Stride:])
		}
	}
}

// transpose makes dst the transpose of src. Neither is Transposed.
func transpose[F Float](dst, src Matrix[F]) {
	row := func(i int) []F { return src.Data[i*src.Stride:][:src.Cols] }
	i := 0
	for ; i+4 <= src.Rows; i += 4 {
		r0, r1, r2, r3 := row(i), row(i+1), row(i+2), row(i+3)
		for j := range r0 {
			out := dst.Data[j*dst.Stride+i:][:4]
			out[0], out[1], out[2], out[3] = r0[j], r1[j], r2[j], r3[j]
		}
	}
	for ; i < src.Rows; i++ {
		for j, v := range row(i) {
			dst.Data[j*dst.Stride+i] = v
		}
	}
}

// A Vector is a view of evenly spaced elements.
type Vector[F Float] struct {
	data       []F
	first, inc int
}

// NewVector returns a view of n elements that lie inc apart. As in BLAS, they
// run backwards to data[0] if inc is negative.
func NewVector[F Float](data []F, n, inc int) Vector[F] {
	return Vector[F]{data, max(0, (1-n)*inc), inc}
}

func vectorOf[F Float](data []F) Vector[F] { return Vector[F]{data, 0, 1} }

func (v Vector[F]) at(i int) *F { return &v.data[v.first+i*v.inc] }

func (v Vector[F]) from(i int) Vector[F] { return Vector[F]{v.data, v.first + i*v.inc, v.inc} }

// share runs the tasks on as many workers as palgo's defaults allow and other
// calls have left free.
func share(tasks int, body func(task int)) {
	workers := parallel.Acquire(parallel.Allot(call.Defaults().Workers, tasks))
	defer parallel.Release(workers)
	parallel.For(workers, tasks, func(_, task int) { body(task) })
}

func part(n, parts, i int) span {
	lo, hi := parallel.Span(n, parts, i)
	return span{lo, hi}
}
