// Package gemmtest checks matrix products against a naive one.
//
// Elements are small integers, so every order of summation gives the same exact
// result. Matrices touch an unmapped page, and the gaps between their rows hold
// NaNs.
package gemmtest

import (
	"fmt"
	"math"
	"math/cmplx"
	"math/rand/v2"
	"reflect"

	"github.com/attune/attune/internal/algo/gemm"
)

// A Case is a product of any element type. Real types drop imaginary parts.
type Case struct {
	M, N, K     int
	TA, TB      gemm.Transpose
	Alpha, Beta complex128
	Gap         int  // elements between rows
	AtStart     bool // the unmapped page precedes the matrices instead of following them
	Seed        uint64
}

// Random returns a case of the given dimensions.
func Random(rng *rand.Rand, m, n, k int) Case {
	return Case{
		M: m, N: n, K: k, TA: gemm.Transpose(rng.IntN(4) % 3), TB: gemm.Transpose(rng.IntN(4) % 3),
		Alpha: []complex128{1, -2 + 1i}[rng.IntN(2)], Beta: []complex128{0, 1, 3 - 2i}[rng.IntN(3)],
		Gap: rng.IntN(2) * rng.IntN(9), AtStart: rng.IntN(4) == 0, Seed: rng.Uint64(),
	}
}

// Operands are the arguments of a product.
type Operands[T gemm.Scalar] struct {
	TA, TB      gemm.Transpose
	Alpha, Beta T
	A, B, C     gemm.Matrix[T]
}

// Narrow converts z to T.
func Narrow[T gemm.Scalar](z complex128) (x T) {
	if v := reflect.ValueOf(&x).Elem(); v.CanComplex() {
		v.SetComplex(z)
	} else {
		v.SetFloat(real(z))
	}
	return x
}

// Widen converts x to complex128.
func Widen[T gemm.Scalar](x T) complex128 {
	switch x := any(x).(type) {
	case float32:
		return complex(float64(x), 0)
	case float64:
		return complex(x, 0)
	case complex64:
		return complex128(x)
	}
	return any(x).(complex128)
}

// NaN returns a T whose every part is NaN.
func NaN[T gemm.Scalar]() T { return Narrow[T](complex(math.NaN(), math.NaN())) }

// Check makes the case's operands, hands them to multiply, and returns an error
// unless C is right, and all else unchanged. C starts as NaNs if beta is 0.
func Check[T gemm.Scalar](c Case, multiply func(*Operands[T])) error {
	rng := rand.New(rand.NewPCG(c.Seed, 0))
	var values [49]T
	for i := range values {
		values[i] = Narrow[T](complex(float64(i%7-3), float64(i/7-3)))
	}
	draw := func() T { return values[rng.IntN(len(values))] }
	x := Operands[T]{TA: c.TA, TB: c.TB, Alpha: Narrow[T](c.Alpha), Beta: Narrow[T](c.Beta)}
	defer fill(&x.A, c, c.M, c.K, c.TA, draw)()
	defer fill(&x.B, c, c.K, c.N, c.TB, draw)()
	if nan := NaN[T](); x.Beta == 0 {
		draw = func() T { return nan }
	}
	defer fill(&x.C, c, c.M, c.N, gemm.NoTrans, draw)()

	want := [3][]T{append([]T(nil), x.A.Data...), append([]T(nil), x.B.Data...), naive(&x)}
	multiply(&x)
	for m, got := range [3]gemm.Matrix[T]{x.A, x.B, x.C} {
		for i, w := range want[m] {
			if g := got.Data[i]; g != w && (g == g || w == w) { //nolint:staticcheck // a NaN is unequal to itself
				return fmt.Errorf("%T %+v: %c[%d,%d] = %v, want %v", g, c, 'A'+m, i/got.Stride, i%got.Stride, g, w)
			}
		}
	}
	return nil
}

// fill makes m a matrix that op turns into rows×cols. It returns what frees it.
func fill[T gemm.Scalar](m *gemm.Matrix[T], c Case, rows, cols int, op gemm.Transpose, draw func() T) (free func()) {
	if op != gemm.NoTrans {
		rows, cols = cols, rows
	}
	*m = gemm.Matrix[T]{Rows: rows, Cols: cols, Stride: cols + c.Gap}
	if rows == 0 || cols == 0 {
		return func() {}
	}
	m.Data, free = Guarded[T]((rows-1)*m.Stride+cols, c.AtStart)
	nan := NaN[T]()
	for i := range m.Data {
		m.Data[i] = nan
		if i%m.Stride < cols {
			m.Data[i] = draw()
		}
	}
	return free
}

// naive returns what C.Data should become.
func naive[T gemm.Scalar](x *Operands[T]) []T {
	want := append([]T(nil), x.C.Data...)
	rows, cols := lines(x.A, x.TA != gemm.NoTrans, x.TA), lines(x.B, x.TB == gemm.NoTrans, x.TB)
	for i, row := range rows {
		for j, col := range cols {
			var sum T
			for p := range row {
				sum += row[p] * col[p]
			}
			sum *= x.Alpha
			if x.Beta != 0 {
				sum += x.Beta * want[i*x.C.Stride+j]
			}
			want[i*x.C.Stride+j] = sum
		}
	}
	return want
}

// lines returns the rows of m, or its columns, conjugated if op says so.
func lines[T gemm.Scalar](m gemm.Matrix[T], columns bool, op gemm.Transpose) [][]T {
	count, length, next, step := m.Rows, m.Cols, m.Stride, 1
	if columns {
		count, length, next, step = m.Cols, m.Rows, 1, m.Stride
	}
	all := make([][]T, count)
	for i := range all {
		all[i] = make([]T, length)
		for p := range all[i] {
			all[i][p] = m.Data[i*next+p*step]
			if op == gemm.ConjTrans {
				all[i][p] = Narrow[T](cmplx.Conj(Widen(all[i][p])))
			}
		}
	}
	return all
}
