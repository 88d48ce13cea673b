package training

import (
	"fmt"
	"math"

	"github.com/attune/attune/internal/algo/chance"
	"github.com/attune/attune/internal/algo/define"
	"github.com/attune/attune/internal/algo/dist"
	"github.com/attune/attune/internal/algo/dist/product"
	"github.com/attune/attune/internal/algo/gemm"
	"github.com/attune/attune/internal/algo/gemm/kernel"
	"github.com/attune/attune/internal/algo/sort/numbers/pattern"
	"github.com/attune/attune/internal/run/call"
	"github.com/attune/attune/internal/run/comm"
	"github.com/attune/attune/problem"
)

// productProblem returns the problem "distmatmul". An input's size is m·n·k for
// each rank.
func productProblem(jobs *pool) *problem.Problem {
	return onRanks(jobs, &product.Problem, problem.Traits{
		Sizes: func(env problem.Env) (least, greatest int64) {
			// Three complex matrices, three times over, and room for long shapes.
			side := math.Sqrt(float64(memoryOf(env)) / (3 * 16 * 3 * 4))
			return 1 << 15, int64(max(1<<21, min(1<<29, side*side*side)))
		},
		SizeUnit: "multiply-adds per rank",
		Scored:   32 * 32 * 32,
		Draw:     drawProduct,
		Revision: define.Revision(0, nil),
		Terms: func(problem.Configuration) []problem.Term {
			m, n, k := problem.Factor{Attribute: "m", Power: 1}, problem.Factor{Attribute: "n", Power: 1}, problem.Factor{Attribute: "k", Power: 1}
			return []problem.Term{{}, {{Attribute: "work", Power: 1}}, {m, k, {Attribute: "p", Power: -1}}, {k, n, {Attribute: "q", Power: -1}}}
		},
	}, func(p *product.Plan, in problem.Input) (string, bool) {
		s := shapeOf(in)
		return fmt.Sprint(p.Resolve(&s)), true
	})
}

// drawProduct draws any stencil, as the STAPL paper's Table 2 does, and beyond that
// table boxes, small blocks and single precision.
func drawProduct(d problem.Draw) problem.Values {
	r, v := d.Rand, place(d)
	var heights []int
	for p := 1; p <= v.Int("ranks"); p++ {
		if v.Int("ranks")%p == 0 {
			heights = append(heights, p)
		}
	}
	stretch := func() float64 { return chance.Pick(r, 1, chance.LogUniform(r, 1.0/3, 3)) }
	return v.WithInt("p", chance.Pick(r, heights...)).
		WithInt("type", int(chance.Pick(r, kernel.Float64, kernel.Float64, kernel.Complex128, kernel.Float32, kernel.Complex64))).
		WithFloat("tall", stretch()).WithFloat("deep", stretch()).
		WithFloat("blocks", chance.LogUniform(r, 1, 32)) // for each rank, along the longer side of the stencil
}

func shapeOf(in problem.Input) product.Shape {
	v := in.Recipe
	ranks, p := v.Int("ranks"), v.Int("p")
	side := math.Cbrt(float64(in.Size) * float64(ranks) / v.Float("tall") / v.Float("deep"))
	length := func(factor float64) int { return int(math.Ceil(side * factor)) }
	return product.Shape{
		Layout: product.Layout{P: p, Q: ranks / p, Block: length(1 / v.Float("blocks") / float64(max(p, ranks/p)))},
		Type:   kernel.Type(v.Int("type")), M: length(v.Float("tall")), N: length(1), K: length(v.Float("deep")),
	}
}

func newProductTrial(w *dist.World, in problem.Input) trial {
	switch s := shapeOf(in); s.Type {
	case kernel.Float32:
		return makeOperands(w, s, in.Seed, func(re, _ float32) float32 { return re }, func(x float32) complex128 { return complex(float64(x), 0) })
	case kernel.Float64:
		return makeOperands(w, s, in.Seed, func(re, _ float32) float64 { return float64(re) }, func(x float64) complex128 { return complex(x, 0) })
	case kernel.Complex64:
		return makeOperands(w, s, in.Seed, func(re, im float32) complex64 { return complex(re, im) }, func(x complex64) complex128 { return complex128(x) })
	default:
		return makeOperands(w, s, in.Seed, func(re, im float32) complex128 { return complex128(complex(re, im)) }, func(x complex128) complex128 { return x })
	}
}

// operands is a rank's part of a product of small integers, which every order of
// summation gets exactly. It is checked as Freivalds did: uᵀCv = (uᵀA)(Bv).
type operands[T gemm.Scalar] struct {
	w       *dist.World
	options call.Options
	a, b, c *product.Matrix[T]
	widen   func(T) complex128
	u, v    []T // for the local rows and columns of C
	want    complex128
}

func makeOperands[T gemm.Scalar](w *dist.World, s product.Shape, seed uint64, number func(re, im float32) T, widen func(T) complex128) trial {
	x := &operands[T]{w: w, options: call.Defaults(), widen: widen}
	x.a, x.b, x.c = product.New[T](w, s.M, s.K, s.Layout), product.New[T](w, s.K, s.N, s.Layout), product.New[T](w, s.M, s.N, s.Layout)
	var values [16]T
	for i := range values {
		parts := [...]float32{-2, -1, 1, 2}
		values[i] = number(parts[i%4], parts[i/4])
	}
	value := func(stream, i int) T { return values[pattern.Mix(seed+uint64(stream)<<40+uint64(i))%16] }
	x.u, x.v = make([]T, x.c.Local.Rows), make([]T, x.c.Local.Cols)
	for i := range x.u {
		row, _ := x.c.Global(w.Rank(), i, 0)
		x.u[i] = value(0, row)
	}
	for j := range x.v {
		_, col := x.c.Global(w.Rank(), 0, j)
		x.v[j] = value(1, col)
	}
	a, b := x.a.Local, x.b.Local
	for stream, data := range [][]T{a.Data, b.Data} {
		for i := range data {
			data[i] = value(2+2*w.Rank()+stream, i)
		}
	}

	sums := make([]complex128, 2*s.K) // uᵀA, then Bv
	ua := make([]T, a.Cols)
	for i, u := range x.u {
		for j, element := range a.Data[i*a.Stride:][:a.Cols] {
			ua[j] += u * element
		}
	}
	for j, sum := range ua {
		_, k := x.a.Global(w.Rank(), 0, j)
		sums[k] = widen(sum)
	}
	for i := range b.Rows {
		k, _ := x.b.Global(w.Rank(), i, 0)
		sums[s.K+k] = x.timesV(b, i)
	}
	comm.Sum(w, sums)
	for k := range s.K {
		x.want += sums[k] * sums[s.K+k]
	}
	return x
}

// timesV returns the product of a local row with v.
func (x *operands[T]) timesV(m gemm.Matrix[T], i int) complex128 {
	var sum T
	for j, element := range m.Data[i*m.Stride:][:m.Cols] {
		sum += element * x.v[j]
	}
	return x.widen(sum)
}

func (x *operands[T]) describe() description {
	return describe(x.w, product.Problem.Declaration().Attributes, product.Begin(x.w, x.c, x.a, x.b, &x.options), nil)
}

func (x *operands[T]) prepare(c problem.Configuration) func() {
	plan := define.Plan(&product.Problem, c)
	return func() { product.MulAdd(x.w, x.c, x.a, x.b, &x.options, plan) }
}

func (x *operands[T]) reset() { clear(x.c.Local.Data) }

func (x *operands[T]) check() string {
	got := []complex128{0}
	for i, u := range x.u {
		got[0] += x.widen(u) * x.timesV(x.c.Local, i)
	}
	comm.Sum(x.w, got)
	if got[0] != x.want {
		return fmt.Sprintf("a weighted sum of C is %v, not %v", got[0], x.want)
	}
	return ""
}
