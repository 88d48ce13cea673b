package palgo

import (
	"unsafe"

	"github.com/attune/attune/internal/algo/gemm"
	"github.com/attune/attune/internal/algo/gemm/tiled"
	"github.com/attune/attune/internal/run/record"
)

// A Product is a [MatMul] whose shapes, strides and options are fixed. [Prepare]
// makes one. It is safe for concurrent use.
type Product[T Scalar] struct{ plan tiled.Plan }

// Prepare decides once how to set C to A·B for matrices like these. It reads only
// their sides and strides, so Data may be nil. It panics if the sides do not match
// or a stride is short.
//
// The options, with the defaults and the predictor of this moment, hold for every
// call of the Product. [Explain] is filled in here, and not by those calls.
func Prepare[T Scalar](c, a, b Matrix[T], opts ...Option) *Product[T] {
	o := resolve("Prepare", forMatMul, opts)
	p := new(Product[T])
	gemm.Prepare(&p.plan, (*gemm.Matrix[T])(&c), (*gemm.Matrix[T])(&a), (*gemm.Matrix[T])(&b), &o)
	return p
}

// MatMul is [MatMul] for the prepared shapes with this data. It panics, before it
// writes anything, if a slice is too short or C shares an element with A or B.
func (p *Product[T]) MatMul(c, a, b []T) {
	tiled.Run(unsafe.Pointer(unsafe.SliceData(c)), unsafe.Pointer(unsafe.SliceData(a)), unsafe.Pointer(unsafe.SliceData(b)),
		(*tiled.Plan)(unsafe.Pointer(p)), len(c), len(a), len(b))
}

// MatMulBatch sets each c[i] to a[i]·b[i], and spreads the products over the
// workers. They may differ in shape, and share inputs.
//
// The result is that of [MatMul] on each product in turn. If one writes an element
// that another reads or writes, they do run in turn. MatMulBatch panics, before it
// writes anything, if the lengths differ or MatMul would refuse any product.
//
// [Workers] and [MaxScratch] hold for the whole batch. [Explain] tells of the
// largest product, and of the batch's workers.
func MatMulBatch[T Scalar](c, a, b []Matrix[T], opts ...Option) {
	if record.On() && min(len(c), len(a), len(b)) > 0 {
		defer recordProduct("MatMulBatch", gemm.Form{Batch: len(c)}, &c[0], &a[0], &b[0], opts).End()
	}
	o := resolve("MatMulBatch", forMatMul, opts)
	gemm.Batch(matrices(c), matrices(a), matrices(b), &o)
}

func matrices[T Scalar](m []Matrix[T]) []gemm.Matrix[T] {
	return unsafe.Slice((*gemm.Matrix[T])(unsafe.SliceData(m)), len(m))
}
