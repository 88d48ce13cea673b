package palgo

import "github.com/attune/attune/internal/algo/gemm"

// A Packed is a matrix that [Pack] has laid out for the kernels of this process.
// It never changes, so any number of goroutines may use it at once. The zero
// Packed is a matrix without rows and columns.
type Packed[T Scalar] struct{ b gemm.Packed }

// Pack returns a copy of op(B) for [MatMulPacked], where tb says what op is. Use
// it for a B that is multiplied again and again, such as a layer's weights.
// Later changes to b do not reach the copy.
//
// The copy has about the size of op(B), with each row padded by less than 256
// bytes, and does not count as scratch. [Reproducible] holds for every product with
// it; other options are for the packing alone.
//
// Pack panics if b has a negative dimension, a short stride or too little data.
func Pack[T Scalar](tb Transpose, b Matrix[T], opts ...Option) *Packed[T] {
	o := resolve("Pack", forMatMul, opts)
	return &Packed[T]{gemm.Pack(gemm.Transpose(tb), (*gemm.Matrix[T])(&b), &o)}
}

// MatMulPacked sets C to A·B. It has the contract and the options of [MatMul],
// and gains most over it where A has few rows. With [Reproducible], the two give
// the same bits. A warm call allocates nothing. A nil b panics.
func MatMulPacked[T Scalar](c, a Matrix[T], b *Packed[T], opts ...Option) {
	if b == nil {
		panic("palgo: MatMulPacked: B is nil")
	}
	o := resolve("MatMulPacked", forMatMul, opts)
	gemm.MatMulPacked((*gemm.Matrix[T])(&c), (*gemm.Matrix[T])(&a), &b.b, &o)
}
