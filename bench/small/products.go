package main

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"unsafe"

	"github.com/attune/attune/bench/internal/harness"
	"github.com/attune/attune/bench/internal/peer"
	"github.com/attune/attune/bench/internal/shapes"
	"github.com/attune/attune/palgo"
)

type float interface{ float32 | float64 }

// products holds some of one shape. Entries are small whole numbers, so every
// order of summation gives the same result.
type products[F float] struct {
	shapes.Shape
	c, a, b []palgo.Matrix[F]
	want    [][]F // for each of the first products, whose values the others repeat
}

// A placer returns n elements for C, A or B, which are numbered in that order.
type placer[F float] func(matrix, n int) []F

func separately[F float](_, n int) []F { return make([]F, n) }

// endToEnd cuts three arrays from memory, which it enlarges if need be.
func endToEnd[F float](memory *[]uint64, s shapes.Shape, count int) placer[F] {
	next := [3]int{0, count * s.M * s.N, count * s.M * (s.N + s.K)}
	total := next[2] + count*s.K*s.N
	if words := total*int(unsafe.Sizeof(F(0)))/8 + 1; len(*memory) < words {
		*memory = make([]uint64, words)
	}
	all := unsafe.Slice((*F)(unsafe.Pointer(&(*memory)[0])), total)
	return func(matrix, n int) []F {
		next[matrix] += n
		return all[next[matrix]-n : next[matrix]]
	}
}

func newProducts[F float](s shapes.Shape, count int, place placer[F]) *products[F] {
	const distinct = 7
	x := &products[F]{Shape: s}
	matrix := func(which, rows, cols int) palgo.Matrix[F] {
		return palgo.Matrix[F]{Rows: rows, Cols: cols, Stride: cols, Data: place(which, rows*cols)}
	}
	for i := range count {
		c, a, b := matrix(0, s.M, s.N), matrix(1, s.M, s.K), matrix(2, s.K, s.N)
		x.c, x.a, x.b = append(x.c, c), append(x.a, a), append(x.b, b)
		if i >= distinct {
			copy(a.Data, x.a[i%distinct].Data)
			copy(b.Data, x.b[i%distinct].Data)
			continue
		}
		for _, data := range [][]F{a.Data, b.Data} {
			for j := range data {
				data[j] = F(rand.IntN(9) - 4)
			}
		}
		want := make([]F, s.M*s.N)
		for j := range want {
			for p := range s.K {
				want[j] += a.Data[j/s.N*s.K+p] * b.Data[p*s.N+j%s.N]
			}
		}
		x.want = append(x.want, want)
	}
	return x
}

// field returns the contestants: libxsmm if it is there, and ours, each of which
// computes all products so many times.
func (x *products[F]) field(lib *peer.Kernels, ours map[string]func(passes int)) (field []harness.Contestant) {
	// A turn takes about a quarter of a millisecond, or for a batch some milliseconds.
	const workOfTurn, workOfCall = 1e7, 300
	passes := int(math.Ceil(workOfTurn / (x.Flops()/2 + workOfCall)))
	if len(x.c) > 1 {
		passes = max(1, 10*passes/len(x.c))
	}
	add := func(name string, run func() float64) {
		field = append(field, harness.Contestant{
			Name: name, Reset: x.spoil, Check: x.check,
			Run: func() float64 { return run() / float64(passes*len(x.c)) },
		})
	}
	for name, run := range ours {
		add(name, func() float64 { return harness.Seconds(func() { run(passes) }) })
	}
	if lib != nil {
		at := make([][3]uintptr, len(x.c))
		for i := range at {
			at[i] = [3]uintptr{address(x.c[i]), address(x.a[i]), address(x.b[i])}
		}
		add(libxsmm, func() float64 {
			return lib.Multiply(int(unsafe.Sizeof(F(0))), x.Shape, at, passes)
		})
	}
	return field
}

func address[F float](m palgo.Matrix[F]) uintptr { return uintptr(unsafe.Pointer(&m.Data[0])) }

func (x *products[F]) matMul(passes int) {
	c, a, b := x.c[0], x.a[0], x.b[0]
	for range passes {
		palgo.MatMul(c, a, b)
	}
}

func (x *products[F]) prepared() func(passes int) {
	p := palgo.Prepare(x.c[0], x.a[0], x.b[0])
	return func(passes int) { repeat(p, x.c[0].Data, x.a[0].Data, x.b[0].Data, passes) }
}

func repeat[F float](p *palgo.Product[F], c, a, b []F, passes int) {
	for range passes {
		p.MatMul(c, a, b)
	}
}

func (x *products[F]) batch(passes int) {
	for range passes {
		palgo.MatMulBatch(x.c, x.a, x.b)
	}
}

// spoil puts a NaN in each C, so that a contestant cannot inherit a right result.
func (x *products[F]) spoil() {
	for _, c := range x.c {
		clear(c.Data)
		c.Data[0] = F(math.NaN())
	}
}

func (x *products[F]) check() error {
	for i, c := range x.c {
		if !slices.Equal(c.Data, x.want[i%len(x.want)]) {
			return fmt.Errorf("product %d is wrong", i)
		}
	}
	return nil
}
