// Package gemm multiplies matrices. It checks a call, asks the predictor for a
// plan, and shares the work out.
//
// The layers below are block, the cache-blocked driver; cyclic, the algorithms
// for a grid of ranks; and kernel.
package gemm

import (
	"unsafe"

	"github.com/attune/attune/internal/call"
	"github.com/attune/attune/internal/gemm/block"
	"github.com/attune/attune/internal/gemm/kernel"
)

// Scalar is an element type.
type Scalar = kernel.Scalar

// A Matrix is row-major: element (i, j) is Data[i*Stride+j].
type Matrix[T Scalar] struct {
	Rows, Cols int
	Data       []T
	Stride     int
}

// Transpose says what is done to an operand.
type Transpose uint8

// The transpositions.
const (
	NoTrans Transpose = iota
	Trans
	ConjTrans
)

// Gemm sets C to alpha·op(A)·op(B) + beta·C, under the contract of palgo.Gemm.
func Gemm[T Scalar](ta, tb Transpose, alpha T, a, b *Matrix[T], beta T, c *Matrix[T], o *call.Options) {
	GemmWith(nil, ta, tb, alpha, a, b, beta, c, o)
}

// GemmWith is Gemm with a plan that overrules the predictor where it applies.
func GemmWith[T Scalar](plan *Plan, ta, tb Transpose, alpha T, a, b *Matrix[T], beta T, c *Matrix[T], o *call.Options) {
	var p block.Product
	describe(&p, ta, tb, alpha, a, b, beta, c)
	if p.M == 0 || p.N == 0 || p.K == 0 || alpha == 0 {
		scale(c, beta)
		if o.Explain != nil {
			*o.Explain = call.Decision{Problem: Problem, Algorithm: "scale", Workers: 1}
		}
		return
	}
	dispatch(&p, o, plan)
}

// Describe checks a call as Gemm does, and returns it in the form that
// [Attribute] and [Plan.Resolve] take.
func Describe[T Scalar](ta, tb Transpose, alpha T, a, b *Matrix[T], beta T, c *Matrix[T]) *block.Product {
	p := new(block.Product)
	describe(p, ta, tb, alpha, a, b, beta, c)
	return p
}

func describe[T Scalar](p *block.Product, ta, tb Transpose, alpha T, a, b *Matrix[T], beta T, c *Matrix[T]) {
	size := int(unsafe.Sizeof(alpha))
	var x operands
	x.a.set(a.Rows, a.Cols, a.Stride, len(a.Data), unsafe.Pointer(unsafe.SliceData(a.Data)), ta)
	x.b.set(b.Rows, b.Cols, b.Stride, len(b.Data), unsafe.Pointer(unsafe.SliceData(b.Data)), tb)
	x.c.set(c.Rows, c.Cols, c.Stride, len(c.Data), unsafe.Pointer(unsafe.SliceData(c.Data)), NoTrans)
	p.M, p.N, p.K = x.check(size)
	p.Type = kernel.TypeOf[T]()
	p.A, p.B, p.C = x.a.view(size), x.b.view(size), x.c.view(size)
	if p.N == 1 {
		p.B.Col = size
	}
	var conj kernel.Flags
	if ta == ConjTrans {
		conj = kernel.ConjA
	}
	if tb == ConjTrans {
		conj |= kernel.ConjB
	}
	kernel.SetFactors(&p.Update, alpha, beta, conj)
}

// scale sets C to beta·C, without reading it if beta is 0.
func scale[T Scalar](c *Matrix[T], beta T) {
	if beta == 1 || c.Cols == 0 {
		return
	}
	for i := range c.Rows {
		row := c.Data[i*c.Stride:][:c.Cols]
		if beta == 0 {
			clear(row)
			continue
		}
		for j := range row {
			row[j] *= beta
		}
	}
}
