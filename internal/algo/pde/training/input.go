package training

import (
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/attune/attune/internal/algo/chance"
	"github.com/attune/attune/internal/algo/pde"
	"github.com/attune/attune/internal/algo/pde/solver"
	"github.com/attune/attune/internal/run/call"
	"github.com/attune/attune/problem"
)

// An input is an equation that was made from its solution, so that the true error
// is known.
type input struct {
	pde.Call
	exact, guess []float64
	initial      float64 // the error of the guess
	outcome      solver.Outcome
	err          error
}

func generate(in problem.Input, column *problem.Column) (*input, error) {
	v, r := in.Recipe, in.Rand()
	n := sides(v, in.Size)
	h := 1 / float64(max(n[0], n[1], n[2])-1)
	e := &input{exact: field(v.Enum("solution"), n, r)}
	if column != nil {
		chance.Cut(e.exact, column, r)
	}
	e.System = solver.System{N: n, H: [3]float64{h, h, h * v.Float("stretch")}, U: e.exact, F: make([]float64, len(e.exact))}
	e.Options = call.Options{Workers: v.Int("processors"), HasAccuracy: true, Accuracy: v.Float("target")}
	if n[1] > 1 {
		e.A = spread(field(v.Enum("a"), n, r), v.Float("shift")/(h*h), 4)
		e.B = field(v.Enum("b"), n, r)
		if column != nil && v.Enum("b") == "noise" {
			chance.Cut(e.B, column, r)
		}
		e.B = spread(e.B, 1/v.Float("contrast"), v.Float("contrast"))
	}
	if err := e.Survey(); err != nil {
		return nil, err
	}
	e.guess = slices.Clone(e.exact)
	guess, m := v.Enum("guess"), e.Interior()
	var drift []float64
	if guess == "near" {
		drift = field("terrain", n, r)
	}
	for row := range m[1] * m[2] {
		start := e.Row(1+row%m[1], 1+row/m[1]) + 1
		for p := start; p < start+m[0]; p++ {
			_, e.F[p] = e.Terms(p)
			switch guess {
			case "near":
				e.guess[p] += 0.05 * drift[p]
			case "noise":
				e.guess[p] = 2*r.Float64() - 1
			default:
				e.guess[p] = 0
			}
		}
	}
	e.U = slices.Clone(e.guess)
	e.initial = e.distance()
	if e.initial < 1e-2 { // the guess is too good to gain from
		e.guess[e.Row(1, 1)+1]++
		e.reset()
		e.initial = e.distance()
	}
	return e, nil
}

func (e *input) reset() {
	copy(e.U, e.guess)
	e.outcome = solver.Outcome{}
}

func (e *input) run(plan *solver.Plan) { e.outcome, e.err = e.Solve(context.Background(), plan) }

// distance returns the norm of the true error.
func (e *input) distance() float64 {
	sum := 0.0
	for p, u := range e.U {
		sum += (u - e.exact[p]) * (u - e.exact[p])
	}
	return math.Sqrt(sum)
}

// check holds the reported accuracy against the true one. Rounding in f moves the
// solution a little, which it allows for.
func (e *input) check() error {
	if e.err != nil {
		return e.err
	}
	slack := 1e-15 * math.Sqrt(e.Stiffness()*e.Contrast()*float64(len(e.U)))
	if left := e.distance(); !(left <= e.initial*math.Pow(10, -e.outcome.Accuracy)+slack) {
		return fmt.Errorf("it reported an accuracy of %.2f, but reached %.2f", e.outcome.Accuracy, math.Log10(e.initial/left))
	}
	return nil
}
