package training

import (
	"context"
	"fmt"
	"math"
	"math/rand/v2"

	"github.com/attune/attune/internal/algo/chance"
	"github.com/attune/attune/internal/algo/gemm"
	"github.com/attune/attune/internal/algo/lowrank"
	"github.com/attune/attune/internal/algo/vec"
	"github.com/attune/attune/internal/run/call"
	"github.com/attune/attune/problem"
)

// patterns lists the matrices. The last two are kept for validation.
var patterns = []string{"geometric", "power", "signal", "kernel", "positive", "sparse", "noise", "blocks", "image"}

// recipe asks for a rank one time in three, and else for an accuracy.
func recipe(d problem.Draw) problem.Values {
	r, known := d.Rand, patterns
	if d.Role == problem.Training {
		known = known[:len(known)-2]
	}
	v := chance.Allot(d).WithEnum("pattern", chance.Pick(r, known...)).
		WithFloat("aspect", chance.Pick(r, 1, chance.LogUniform(r, 0.2, 8))).
		WithFloat("terms", chance.LogUniform(r, 1, 40)).
		WithFloat("target", chance.Pick(r, lowrank.DefaultAccuracy, lowrank.DefaultAccuracy, chance.LogUniform(r, 0.3, 8)))
	if r.IntN(3) == 0 {
		v = v.WithInt("rank", int(chance.LogUniform(r, 1, 64)))
	}
	return limit(v, d)
}

// limit asks for a rank where a target would take most of a large matrix: such a
// decomposition is no low-rank one, and takes a second.
func limit(v problem.Values, d problem.Draw) problem.Values {
	switch v.Enum("pattern") {
	case "geometric", "kernel", "blocks":
	case "signal", "positive", "image":
		if d.Size > 1<<16 {
			return v.WithFloat("target", min(v.Float("target"), lowrank.DefaultAccuracy))
		}
	default:
		if d.Size > 1<<16 && v.Int("rank") == 0 {
			return v.WithInt("rank", int(v.Float("terms")))
		}
	}
	return v
}

type input struct {
	lowrank.Call
	result lowrank.Result
	err    error
}

func generate(in problem.Input, column *problem.Column) (*input, error) {
	v, r := in.Recipe, in.Rand()
	cols := max(1, int(math.Sqrt(float64(in.Size)/v.Float("aspect"))))
	a := newMatrix(max(1, int(in.Size)/cols), cols)
	switch pattern := v.Enum("pattern"); {
	case column == nil:
		fill(a, pattern, v.Float("terms"), r)
	case pattern == "folded":
		chance.Cut(a.Data, column, r)
	default: // each row is the one before, a step later
		series := make([]float64, a.Rows+a.Cols)
		chance.Cut(series, column, r)
		for i := range a.Rows {
			copy(a.Data[i*cols:][:cols], series[i:])
		}
	}
	m := &input{Call: lowrank.Call{A: a, Options: call.Options{Workers: v.Int("processors")}}}
	if rank := v.Int("rank"); rank > 0 {
		m.Rank, m.HasRank = min(rank, (min(a.Rows, a.Cols)+1)/2), true
	} else {
		m.Options.Accuracy, m.Options.HasAccuracy = v.Float("target"), true
	}
	return m, nil
}

func newMatrix(rows, cols int) lowrank.Matrix {
	return lowrank.Matrix{Rows: rows, Cols: cols, Stride: cols, Data: make([]float64, rows*cols)}
}

// fill makes a pattern with about so many terms that matter.
func fill(a lowrank.Matrix, pattern string, terms float64, r *rand.Rand) {
	noise := func() float64 { return 2*r.Float64() - 1 }
	each := func(f func(x, y, old float64) float64) {
		for p, old := range a.Data {
			a.Data[p] = f(float64(p/a.Cols)/float64(a.Rows), float64(p%a.Cols)/float64(a.Cols), old)
		}
	}
	// sum makes a weighted sum of random outer products.
	sum := func(count int, element func() float64, weight func(i float64) float64) {
		u, v := newMatrix(a.Rows, count), newMatrix(count, a.Cols)
		for i := range u.Data {
			u.Data[i] = element()
		}
		for i := range count {
			for k, w := 0, weight(float64(i)); k < a.Cols; k++ {
				v.Data[i*a.Cols+k] = w * element()
			}
		}
		gemm.Gemm(gemm.NoTrans, gemm.NoTrans, 1, &u, &v, 0, &a, &call.Options{MaxScratch: call.Unlimited})
	}
	even, many := func(float64) float64 { return 1 }, min(a.Rows, a.Cols, 160)
	switch pattern {
	case "geometric":
		sum(many, noise, func(i float64) float64 { return math.Exp(-2 * i / terms) })
	case "power":
		sum(many, noise, func(i float64) float64 { return math.Pow(1+i, -0.5-2/math.Sqrt(terms)) })
	case "signal":
		sum(int(terms), noise, even)
		each(func(_, _, old float64) float64 { return old + 0.05*math.Sqrt(terms)*noise() })
	case "positive":
		sum(int(terms), r.ExpFloat64, even)
		each(func(_, _, old float64) float64 { return math.Round(8 * old * (1 + 0.1*noise())) })
	case "kernel":
		each(func(x, y, _ float64) float64 { return 1 / (1 + terms*terms*(x-y)*(x-y)/4) })
	case "sparse":
		each(func(x, _, _ float64) float64 { return max(0, noise()-0.8) / (1/terms + x) })
	case "blocks":
		each(func(x, y, _ float64) float64 { return max(0, 1-math.Abs(math.Floor(x*terms)-math.Floor(y*terms))) })
	case "image":
		centre := r.Float64()
		each(func(x, y, _ float64) float64 {
			return 1.5 + math.Tanh(8*math.Sin(terms/2*math.Hypot(x-centre, y-0.5))) + 0.02*noise()
		})
	default:
		each(func(_, _, _ float64) float64 { return noise() })
	}
}

func (m *input) run(plan *lowrank.Plan) { m.result, m.err = m.Approximate(context.Background(), plan) }

// check holds the reported error against the true one.
func (m *input) check() error {
	if m.err != nil {
		return m.err
	}
	r, a := m.result, m.A
	if r.U.Rows != a.Rows || r.V.Rows != a.Cols {
		return fmt.Errorf("the factors are for %d×%d, not %d×%d", r.U.Rows, r.V.Rows, a.Rows, a.Cols)
	}
	if m.HasRank && len(r.S) != m.Rank {
		return fmt.Errorf("the rank is %d, not %d", len(r.S), m.Rank)
	}
	scaled, rest := newMatrix(a.Rows, len(r.S)), newMatrix(a.Rows, a.Cols)
	for p, u := range r.U.Data {
		scaled.Data[p] = u * r.S[p%len(r.S)]
	}
	copy(rest.Data, a.Data)
	gemm.Gemm(gemm.NoTrans, gemm.Trans, -1, &scaled, &r.V, 1, &rest, &call.Options{MaxScratch: call.Unlimited})
	rms := func(x []float64) float64 { return math.Sqrt(vec.Dot(x, x) / float64(len(x))) }
	if truth := rms(rest.Data); !(math.Abs(truth-r.Error) <= 1e-4*truth+1e-14*rms(a.Data)) {
		return fmt.Errorf("it reported an error of %g, but left %g", r.Error, truth)
	}
	return nil
}
