package gemm

import (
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
	kernel.SetFactors(&p.Update, alpha, beta, conjugations(ta, tb))
	describe(&p, ta, tb, operandOf(a), operandOf(b), operandOf(c))
	switch {
	case p.M == 0 || p.N == 0 || p.K == 0 || alpha == 0:
		scale(c, beta)
		explainEarly(o, "scale")
	case plan == nil && allowsTiles(o) && isPlain(ta, tb, alpha, beta) &&
		tiled.Compute(operandOf(c).tiled(), operandOf(a).tiled(), operandOf(b).tiled(), int(p.Type), nil):
		explainUnpredicted(o, Algorithms[directIndex], sets.Preferred(), 1)
	case IsTiny(p.M, p.N, p.K, !p.Adjacent(p.B)) && plan == nil && o.Algorithm == "":
		p.Kernels = sets.Preferred()
		runOneBlock(&p, block.BestFit(p.Kernels, p.Type, p.M, p.N), 0)
		explainUnpredicted(o, Algorithms[directIndex], sets.Preferred(), 1)
	default:
		run(&p, o, plan)
	}
}

func explainEarly(o *call.Options, algorithm string) {
	if o.Explain != nil {
		*o.Explain = call.Decision{Problem: Name, Algorithm: algorithm, Workers: 1}
	}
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
