package gemm

import (
	"unsafe"

	"github.com/attune/attune/internal/algo/gemm/block"
	"github.com/attune/attune/internal/algo/gemm/kernel"
	"github.com/attune/attune/internal/algo/gemm/kernel/sets"
	"github.com/attune/attune/internal/algo/gemm/tiled"
	"github.com/attune/attune/internal/run/call"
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
	p.Type = kernel.TypeOf[T]()
	kernel.SetUpdate(&p.Update, sets.Strips[T](), alpha, beta)
	if !compute(&p, plan, ta, tb, operandOf(a), operandOf(b), operandOf(c), o) {
		scale(c, beta)
	}
}

// compute is the part of [GemmWith] that is not generic. That is compiled here, where
// its helpers can be inlined, and not in an importer's package. p has its Type and
// Update. The result is false if C is still to be multiplied by beta.
func compute(p *block.Product, plan *Plan, ta, tb Transpose, a, b, c *operand, o *call.Options) bool {
	p.Conjugate(conjugations(ta, tb))
	describe(p, ta, tb, a, b, c)
	switch {
	case p.M == 0 || p.N == 0 || p.K == 0 || !p.ReadsOperands():
		o.Exit(Name, "scale")
		if p.ReadsC() {
			return false
		}
		c.clear(p.Type)
	case plan == nil && allowsTiles(o) && ta == NoTrans && tb == NoTrans && p.IsPlain() &&
		tiled.Compute(c.tiled(), a.tiled(), b.tiled(), int(p.Type), nil):
		explainUnpredicted(o, Algorithms[directIndex], sets.Preferred(), 1)
	case IsTiny(p.M, p.N, p.K, !p.Adjacent(p.B)) && plan == nil && o.Algorithm == "":
		p.Kernels = sets.Preferred()
		runOneBlock(p, block.BestFit(p.Kernels, p.Type, p.M, p.N), 0)
		explainUnpredicted(o, Algorithms[directIndex], sets.Preferred(), 1)
	default:
		run(p, o, plan)
	}
	return true
}

// explainUnpredicted tells of a product that ran without a prediction.
func explainUnpredicted(o *call.Options, algorithm string, set *kernel.Set, workers int) {
	if o.Explain != nil {
		kernels := call.Parameter{Name: kernelsParameter, Value: set.Name.String()}
		*o.Explain = call.Decision{Problem: Name, Algorithm: algorithm, Workers: workers, Parameters: []call.Parameter{kernels}}
	}
}

// Describe checks the operands as Gemm does, and returns them in the form that
// [Call] and [Plan.Resolve] take.
func Describe[T Scalar](ta, tb Transpose, a, b, c *Matrix[T]) *block.Product {
	p := &block.Product{Type: kernel.TypeOf[T]()}
	describe(p, ta, tb, operandOf(a), operandOf(b), operandOf(c))
	return p
}

func conjugations(ta, tb Transpose) (flags kernel.Flags) {
	if ta == ConjTrans {
		flags = kernel.ConjA
	}
	if tb == ConjTrans {
		flags |= kernel.ConjB
	}
	return flags
}

// clear sets every element to 0.
func (m *operand) clear(t kernel.Type) {
	if m.cols == 0 {
		return
	}
	for i := range m.rows {
		row := unsafe.Add(unsafe.Pointer(unsafe.SliceData(m.data)), i*m.stride*t.Size())
		clear(unsafe.Slice((*byte)(row), m.cols*t.Size()))
	}
}

// scale sets C to beta·C.
func scale[T Scalar](c *Matrix[T], beta T) {
	if beta == 1 || c.Cols == 0 {
		return
	}
	for i := range c.Rows {
		row := c.Data[i*c.Stride:][:c.Cols]
		for j := range row {
			row[j] *= beta
		}
	}
}
