package training

import (
	"fmt"
	"math/bits"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/blas"
	"gonum.org/v1/gonum/blas/gonum"

	"github.com/attune/attune/internal/algo/gemm"
	"github.com/attune/attune/internal/algo/gemm/block"
	"github.com/attune/attune/internal/algo/gemm/kernel"
	"github.com/attune/attune/internal/run/call"
	"github.com/attune/attune/problem"
)

// An input is a product C = op(A)·op(B) of any element type.
type input interface {
	describe() (*gemm.Call, *call.Options)
	run(plan *gemm.Plan) // by the predictor if plan is nil
	gonum()
	spoil()
	check() error
}

func generate(in problem.Input, _ *problem.Column) (input, error) {
	switch name := in.Recipe.Enum("type"); slices.Index(gemm.TypeNames, name) {
	case int(kernel.Float32):
		return newProduct[float32](in, 0, gonum.Implementation{}.Sgemm), nil
	case int(kernel.Float64):
		return newProduct[float64](in, 0, gonum.Implementation{}.Dgemm), nil
	case int(kernel.Complex64):
		return newProduct[complex64](in, 1i, gonum.Implementation{}.Cgemm), nil
	case int(kernel.Complex128):
		return newProduct[complex128](in, 1i, gonum.Implementation{}.Zgemm), nil
	default:
		return nil, fmt.Errorf("matmul has no element type %q", name)
	}
}

type blasGemm[T any] func(ta, tb blas.Transpose, m, n, k int, alpha T, a []T, lda int, b []T, ldb int, beta T, c []T, ldc int)

// A product has elements whose parts are 1 or -1, at random. Their sums stay far
// below 2²⁴, so they are exact in every type and order.
type product[T gemm.Scalar] struct {
	ta, tb  gemm.Transpose
	alpha   T
	a, b, c gemm.Matrix[T]
	options call.Options
	summary *gemm.Call
	peer    blasGemm[T]
	// Freivalds' check: C·probe must equal want, which is op(A)·(op(B)·probe).
	probe, want []T
}

// newProduct makes an input. i is the imaginary unit, or 0 for a real type.
func newProduct[T gemm.Scalar](in problem.Input, i T, peer blasGemm[T]) *product[T] {
	rng := in.Rand()
	m, n, k := dimensions(in, kernel.TypeOf[T]())
	x := &product[T]{
		ta: gemm.Transpose(in.Recipe.Int("trans_a")), tb: gemm.Transpose(in.Recipe.Int("trans_b")),
		options: call.Options{Workers: in.Recipe.Int("workers"), MaxScratch: call.Unlimited}, peer: peer,
	}
	if in.Recipe.Get("max_scratch").Kind() != 0 {
		x.options.MaxScratch = in.Recipe.Int("max_scratch")
	}
	x.options.Reproducible = in.Recipe.Bool("reproducible")
	x.a = newMatrix[T](m, k, x.ta, in.Recipe, "stride_a")
	x.b = newMatrix[T](k, n, x.tb, in.Recipe, "stride_b")
	x.c = newMatrix[T](m, n, gemm.NoTrans, in.Recipe, "stride_c")
	x.probe = make([]T, n)
	values := [4]T{1 + i, 1 - i, -1 + i, -1 - i}
	fill(rng, x.a.Data, values)
	fill(rng, x.b.Data, values)
	fill(rng, x.probe, [4]T{1, -1, 2, -2})
	x.want = times(&x.a, x.ta, times(&x.b, x.tb, x.probe))
	x.alpha = 1
	if in.Recipe.Bool("scales") { // which takes it past the short cuts for C = A·B
		x.alpha = -1
	}
	x.summary = &gemm.Call{Product: gemm.Describe(x.ta, x.tb, &x.a, &x.b, &x.c), Workers: x.options.Workers}
	return x
}

// newMatrix returns a matrix that op turns into rows×cols.
func newMatrix[T gemm.Scalar](rows, cols int, op gemm.Transpose, recipe problem.Values, strideName string) gemm.Matrix[T] {
	if op != gemm.NoTrans {
		rows, cols = cols, rows
	}
	stride := cols
	switch recipe.Enum("strides") {
	case recorded:
		stride = max(cols, recipe.Int(strideName))
	case odd:
		stride += 3
	case aligned:
		stride = block.RoundUp(cols, min(1<<bits.Len(uint(cols-1)), 512))
	}
	return gemm.Matrix[T]{Rows: rows, Cols: cols, Stride: stride, Data: make([]T, rows*stride)}
}

func fill[T any](rng *rand.Rand, data []T, values [4]T) {
	for chunk := range slices.Chunk(data, 32) {
		random := rng.Uint64()
		for i := range chunk {
			chunk[i], random = values[random%4], random/4
		}
	}
}

// times returns op(m)·v.
func times[T gemm.Scalar](m *gemm.Matrix[T], op gemm.Transpose, v []T) []T {
	if op == gemm.NoTrans {
		out := make([]T, m.Rows)
		for i := range out {
			out[i] = dot(m.Data[i*m.Stride:][:m.Cols], v)
		}
		return out
	}
	if op == gemm.ConjTrans {
		return conjugated(times(m, gemm.Trans, conjugated(v)))
	}
	out := make([]T, m.Cols)
	for i, factor := range v {
		for j, e := range m.Data[i*m.Stride:][:len(out)] {
			out[j] += factor * e
		}
	}
	return out
}

func dot[T gemm.Scalar](x, y []T) T {
	var s0, s1, s2, s3 T
	for ; len(x) >= 4 && len(y) >= 4; x, y = x[4:], y[4:] {
		s0, s1, s2, s3 = s0+x[0]*y[0], s1+x[1]*y[1], s2+x[2]*y[2], s3+x[3]*y[3]
	}
	for i := range x {
		s0 += x[i] * y[i]
	}
	return s0 + s1 + s2 + s3
}

func conjugated[T gemm.Scalar](v []T) []T {
	v = slices.Clone(v)
	switch v := any(v).(type) {
	case []complex64:
		for i, z := range v {
			v[i] = complex(real(z), -imag(z))
		}
	case []complex128:
		for i, z := range v {
			v[i] = complex(real(z), -imag(z))
		}
	}
	return v
}

func (x *product[T]) describe() (*gemm.Call, *call.Options) { return x.summary, &x.options }

func (x *product[T]) run(plan *gemm.Plan) {
	gemm.GemmWith(plan, x.ta, x.tb, x.alpha, &x.a, &x.b, 0, &x.c, &x.options)
}

func (x *product[T]) gonum() {
	ops := [...]blas.Transpose{gemm.NoTrans: blas.NoTrans, gemm.Trans: blas.Trans, gemm.ConjTrans: blas.ConjTrans}
	p := x.summary
	x.peer(ops[x.ta], ops[x.tb], p.M, p.N, p.K, x.alpha, x.a.Data, x.a.Stride, x.b.Data, x.b.Stride, 0, x.c.Data, x.c.Stride)
}

// spoil fills C with NaNs, so that any element left unwritten shows.
func (x *product[T]) spoil() {
	var zero T
	data := x.c.Data
	data[0] = zero / zero
	for done := 1; done < len(data); done *= 2 {
		copy(data[done:], data[:done])
	}
}

func (x *product[T]) check() error {
	for i, got := range times(&x.c, gemm.NoTrans, x.probe) {
		if got != x.alpha*x.want[i] {
			return fmt.Errorf("row %d of the %d×%d×%d product is wrong", i, x.summary.M, x.summary.N, x.summary.K)
		}
	}
	return nil
}
