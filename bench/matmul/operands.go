package main

import (
	"fmt"
	"math"
	"math/rand/v2"
	"runtime"
	"sync"
	"unsafe"

	"github.com/attune/attune/bench/internal/shapes"
	"github.com/attune/attune/palgo"
)

type float interface{ float32 | float64 }

// A pool holds the random entries that all operands are cut from, so that
// gigabytes are not touched and filled anew for each shape. Entries are ±1 to
// ±4: never zero, which gonum would skip, and whole, so that every order of
// summation gives the same, exact result.
type pool struct {
	memory []uint64
	width  uintptr // of the entries that it holds now
	filled int
}

// reserve makes room for so many bytes.
func (p *pool) reserve(bytes int) {
	if words := (bytes + 7) / 8; words > len(p.memory) {
		*p = pool{memory: make([]uint64, words)}
	}
}

// entries returns n entries, which stay valid until the next call.
func entries[F float](p *pool, n int) []F {
	width := unsafe.Sizeof(F(0))
	p.reserve(n * int(width))
	if p.width != width {
		p.width, p.filled = width, 0
	}
	x := unsafe.Slice((*F)(unsafe.Pointer(&p.memory[0])), n)
	if p.filled < n {
		fresh := x[p.filled:]
		values := [8]F{-4, -3, -2, -1, 1, 2, 3, 4}
		spread(len(fresh), func(lo, hi int) {
			source, bits := rand.NewPCG(uint64(p.filled), uint64(lo)), uint64(0)
			for i := range fresh[lo:hi] {
				if i%16 == 0 {
					bits = source.Uint64()
				}
				fresh[lo+i], bits = values[bits%8], bits/8
			}
		})
		p.filled = n
	}
	return x
}

// spread cuts [0, n) into one range for each core.
func spread(n int, body func(lo, hi int)) {
	parts := min(runtime.GOMAXPROCS(0), n)
	var wg sync.WaitGroup
	for i := range parts {
		wg.Go(func() { body(n/parts*i+min(i, n%parts), n/parts*(i+1)+min(i+1, n%parts)) })
	}
	wg.Wait()
}

// recast views the memory of x as elements of another type.
func recast[To, From any](x []From) []To {
	size := len(x) * int(unsafe.Sizeof(x[0])) / int(unsafe.Sizeof(*new(To)))
	return unsafe.Slice((*To)(unsafe.Pointer(&x[0])), size)
}

func matrix[T palgo.Scalar](data []T, rows, cols int) palgo.Matrix[T] {
	return palgo.Matrix[T]{Rows: rows, Cols: cols, Data: data[:rows*cols], Stride: cols}
}

// A batch is count products of one shape, their matrices end to end. T is made
// of one or two F.
type batch[T palgo.Scalar, F float] struct {
	shapes.Shape
	count   int
	a, b, c []T
	probe   []float64   // a random vector x
	want    [][]float64 // op(A)·op(B)·x for each product
}

// batchBytes bounds the matrices of a batch of small products, so that it
// stays in the second-level cache.
const batchBytes = 128 << 10

func newBatch[T palgo.Scalar, F float](p *pool, s shapes.Shape) *batch[T, F] {
	size := int(unsafe.Sizeof(*new(T)))
	count := max(1, min(64, batchBytes/size/(s.M*s.K+s.K*s.N+s.M*s.N)))
	x := &batch[T, F]{Shape: s, count: count, c: make([]T, count*s.M*s.N)}
	lenA, lenB := count*s.M*s.K, count*s.K*s.N
	startB := (lenA + 15) &^ 15 // on a cache line, as an allocation would be
	operands := recast[T](entries[F](p, (startB+lenB)*x.parts()))
	x.a, x.b = operands[:lenA], operands[startB:]

	x.probe = make([]float64, s.N*x.parts())
	for i := range x.probe {
		x.probe[i] = float64(1 + rand.IntN(255))
	}
	for i := range count {
		a, b, _ := x.product(i)
		x.want = append(x.want, x.apply(a, s.TransA, x.apply(b, s.TransB, x.probe)))
	}
	return x
}

// parts is 2 for complex elements, else 1.
func (x *batch[T, F]) parts() int { return int(unsafe.Sizeof(*new(T)) / unsafe.Sizeof(F(0))) }

// product returns the matrices of product i, as they are stored.
func (x *batch[T, F]) product(i int) (a, b, c palgo.Matrix[T]) {
	stored := func(data []T, rows, cols int, transposed bool) palgo.Matrix[T] {
		if transposed {
			rows, cols = cols, rows
		}
		return matrix(data[i*rows*cols:], rows, cols)
	}
	return stored(x.a, x.M, x.K, x.TransA), stored(x.b, x.K, x.N, x.TransB), stored(x.c, x.M, x.N, false)
}

// spoil fills C with NaN, so that a contestant cannot inherit a right result.
func (x *batch[T, F]) spoil() {
	c := recast[F](x.c)
	c[0] = F(math.NaN())
	for n := 1; n < len(c); n *= 2 {
		copy(c[n:], c[:n])
	}
}

// check is Freivalds' test: C·x must equal op(A)·op(B)·x, here exactly.
func (x *batch[T, F]) check() error {
	for i, want := range x.want {
		_, _, c := x.product(i)
		for j, got := range x.apply(c, false, x.probe) {
			if got != want[j] {
				return fmt.Errorf("row %d of product %d is wrong", j/x.parts(), i)
			}
		}
	}
	return nil
}

// apply returns op(m)·v. Complex vectors are pairs of float64.
func (x *batch[T, F]) apply(m palgo.Matrix[T], transposed bool, v []float64) []float64 {
	data := recast[F](m.Data)
	if x.parts() == 2 {
		return applyComplex(data, m.Rows, m.Cols, transposed, v)
	}
	return applyReal(data, m.Rows, m.Cols, transposed, v)
}

// applyReal is on the path of the largest operands, so it is unrolled and parallel.
func applyReal[F float](data []F, rows, cols int, transposed bool, v []float64) []float64 {
	each := spread
	if len(data) < 1<<20 {
		each = func(n int, body func(lo, hi int)) { body(0, n) }
	}
	if !transposed {
		y := make([]float64, rows)
		each(rows, func(lo, hi int) {
			for i := lo; i < hi; i++ {
				y[i] = dot(data[i*cols:(i+1)*cols], v)
			}
		})
		return y
	}
	y := make([]float64, cols)
	each(cols, func(lo, hi int) {
		sums := y[lo:hi]
		for i, weight := range v {
			for j, entry := range data[i*cols+lo:][:len(sums)] {
				sums[j] += weight * float64(entry)
			}
		}
	})
	return y
}

func dot[F float](row []F, v []float64) float64 {
	var s0, s1, s2, s3 float64
	for ; len(row) >= 4 && len(v) >= 4; row, v = row[4:], v[4:] {
		s0 += float64(row[0]) * v[0]
		s1 += float64(row[1]) * v[1]
		s2 += float64(row[2]) * v[2]
		s3 += float64(row[3]) * v[3]
	}
	for j, entry := range row {
		s0 += float64(entry) * v[j]
	}
	return s0 + s1 + s2 + s3
}

func applyComplex[F float](data []F, rows, cols int, transposed bool, v []float64) []float64 {
	down, across := cols, 1
	if transposed {
		rows, cols, down, across = cols, rows, 1, cols
	}
	y := make([]complex128, rows)
	for i := range y {
		for j, weight := range recast[complex128](v)[:cols] {
			at := 2 * (i*down + j*across)
			y[i] += weight * complex(float64(data[at]), float64(data[at+1]))
		}
	}
	return recast[float64](y)
}
