// Package training defines the problems "partialsort" and "argpartialsort".
package training

import (
	"cmp"
	"math"
	"slices"

	"github.com/attune/attune/internal/algo/sort/partial"
	shared "github.com/attune/attune/internal/algo/sort/sortplan/training"
	"github.com/attune/attune/internal/run/call"
	"github.com/attune/attune/problem"
)

// Problem returns the problem of finding the first k elements, in order.
func Problem() *problem.Problem {
	return shared.Sort{
		Declared: &partial.Problem, InPlace: "select", Peer: "slices.Sort", Revision: 6,
		Least: 64, Greatest: 1 << 19, Bytes: 64,
		Sweeps: []problem.Sweep{
			shared.Sweep("hybrid", []string{"heap"}, []int64{6000, 40_000},
				"distribution=full exponent=0.15", "distribution=full exponent=0.3", "distribution=full exponent=0.3 func=true"),
			shared.Sweep("select", []string{"margin", "sample", "rare", "slack"}, []int64{5000, 20_000},
				"distribution=full exponent=0.3", "distribution=full exponent=0.55", "distribution=full exponent=0.5 func=true"),
			shared.Sweep("select", []string{"dense"}, []int64{20_000},
				"distribution=full exponent=0.65", "distribution=full exponent=0.8", "distribution=full exponent=0.7 order=sorted disorder=0.02"),
		},
		Draw: draw, Generate: generate,
	}.Problem()
}

// draw states k as a power of the length, so that it scales with it.
func draw(recipe problem.Values, d problem.Draw) problem.Values {
	byFunc := d.Rand.IntN(5) < 2
	if byFunc {
		recipe = shared.DrawMode(recipe, d)
	}
	return recipe.WithFloat("exponent", min(1, 1.1*d.Rand.Float64())).WithBool("func", byFunc)
}

func generate(from problem.Input, column *problem.Column, o call.Options) *shared.Input {
	if column != nil {
		return input(shared.Text(from, column), from.Recipe, o)
	}
	return input(shared.Keys(from), from.Recipe, o)
}

func input[E cmp.Ordered](values []E, recipe problem.Values, o call.Options) *shared.Input {
	k := int(math.Pow(float64(len(values)), recipe.Float("exponent")))
	order := shared.Natural[E]()
	x, in := shared.NewInput(values, k, order)
	if recipe.Bool("func") {
		in.Call = partial.NewFuncJob(x, k, order.Compare, &o).Describe()
		in.Sort = func(o *call.Options) { partial.SortFunc(x, k, order.Compare, o) }
		in.Peer = func() { slices.SortFunc(x, order.Compare) }
	} else {
		in.Call = partial.NewJob(x, k, &o).Describe()
		in.Sort = func(o *call.Options) { partial.Sort(x, k, o) }
		in.Peer = func() { slices.Sort(x) }
	}
	return in
}
