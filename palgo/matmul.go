package palgo

import (
	"unsafe"

	"github.com/attune/attune/internal/algo/gemm"
	"github.com/attune/attune/internal/algo/gemm/kernel"
	"github.com/attune/attune/internal/algo/gemm/tiled"
	"github.com/attune/attune/internal/run/call"
	"github.com/attune/attune/internal/run/record"
)

// Scalar is the element type of a [Matrix].
type Scalar interface {
	float32 | float64 | complex64 | complex128
}

// A Matrix is a row-major view of Data: element (i, j) is Data[i*Stride+j]. It
// is laid out like gonum's blas64.General, so one converts to the other.
//
// Stride must be at least Cols, and Data must hold (Rows-1)*Stride+Cols elements.
// A matrix without rows or without columns needs neither.
type Matrix[T Scalar] struct {
	Rows, Cols int
	Data       []T
	Stride     int
}

// Transpose says what [Gemm] does to an operand before it multiplies.
type Transpose uint8

// The transpositions. For real types, ConjTrans is the same as Trans.
const (
	NoTrans   = Transpose(gemm.NoTrans)   // the matrix as it is
	Trans     = Transpose(gemm.Trans)     // its transpose
	ConjTrans = Transpose(gemm.ConjTrans) // its conjugate transpose
)

// MatMul sets C to A·B. It is [Gemm] with no transposition, alpha 1 and beta 0.
func MatMul[T Scalar](c, a, b Matrix[T], opts ...Option) {
	if !recording() && (len(opts) == 0 || call.Only(limits, opts)) &&
		tiled.Try((*tiled.Matrix)(unsafe.Pointer(&c)), (*tiled.Matrix)(unsafe.Pointer(&a)), (*tiled.Matrix)(unsafe.Pointer(&b)), int(kernel.TypeOf[T]())) {
		return
	}
	matMul(&c, &a, &b, opts)
}

// recording is record.On. Generic functions are compiled in the importer's package,
// where the compiler can inline only what a plain function here has inlined.
func recording() bool { return record.On() }

// limits holds the options that make no difference to a small product.
const limits = call.Workers | call.MaxScratch

// matMul is MatMul after its shortest path, which a defer would lengthen.
func matMul[T Scalar](c, a, b *Matrix[T], opts []Option) {
	if record.On() {
		recorded := recordProduct("MatMul", gemm.Form{}, c, a, b, opts)
		// The shortest path again, so that recording adds little to it.
		if len(opts) == 0 && tiled.Try((*tiled.Matrix)(unsafe.Pointer(c)), (*tiled.Matrix)(unsafe.Pointer(a)), (*tiled.Matrix)(unsafe.Pointer(b)), int(kernel.TypeOf[T]())) {
			recorded.End()
			return
		}
		defer recorded.End()
	}
	if call.Only(limits, opts) && gemm.TryTiny(gemm.NoTrans, gemm.NoTrans, 1, (*gemm.Matrix[T])(a), (*gemm.Matrix[T])(b), 0, (*gemm.Matrix[T])(c)) {
		return
	}
	o := resolve("MatMul", forMatMul, opts)
	gemm.Gemm(gemm.NoTrans, gemm.NoTrans, 1, (*gemm.Matrix[T])(a), (*gemm.Matrix[T])(b), 0, (*gemm.Matrix[T])(c), &o)
}

// Gemm sets C to alpha·op(A)·op(B) + beta·C, where ta and tb say what op is.
//
// It keeps the rules of BLAS. If beta is 0, C is not read, so it may hold NaNs.
// If alpha is 0 or op(A) has no columns, A and B are not read. Otherwise every
// term counts, and 0·Inf gives NaN. Nothing outside the three views is read or
// written.
//
// Gemm panics, before it writes anything, if the dimensions do not match, if a
// matrix has a short stride or too little data, or if C shares an element with A
// or B. A and B may overlap, and all three may be disjoint views of one array.
//
// The last bits of the result depend on the algorithm and the number of workers,
// unless [Reproducible] is given.
func Gemm[T Scalar](ta, tb Transpose, alpha T, a, b Matrix[T], beta T, c Matrix[T], opts ...Option) {
	if record.On() && alpha != 0 {
		form := gemm.Form{TransA: gemm.Transpose(ta), TransB: gemm.Transpose(tb), Scales: alpha != 1 || beta != 0}
		defer recordProduct("Gemm", form, &c, &a, &b, opts).End()
	}
	if call.Only(limits, opts) && gemm.TryTiny(gemm.Transpose(ta), gemm.Transpose(tb), alpha, (*gemm.Matrix[T])(&a), (*gemm.Matrix[T])(&b), beta, (*gemm.Matrix[T])(&c)) {
		return
	}
	o := resolve("Gemm", forMatMul, opts)
	gemm.Gemm(gemm.Transpose(ta), gemm.Transpose(tb), alpha, (*gemm.Matrix[T])(&a), (*gemm.Matrix[T])(&b), beta, (*gemm.Matrix[T])(&c), &o)
}
