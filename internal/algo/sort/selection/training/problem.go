// Package training defines the problem "select".
package training

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/attune/attune/internal/algo/sort/selection"
	shared "github.com/attune/attune/internal/algo/sort/sortplan/training"
	"github.com/attune/attune/internal/run/call"
	"github.com/attune/attune/problem"
)

// Problem returns the problem of finding the elements of some ranks.
func Problem() *problem.Problem {
	return shared.Sort{
		Declared: &selection.Problem, InPlace: "select", Peer: "slices.Sort", Revision: 1,
		Least: 1024, Greatest: 1 << 20, Bytes: 64,
		Sweeps: []problem.Sweep{shared.Sweep("select", []string{"sample", "margin"}, []int64{8000, 100_000}, "type=int32 distribution=full", "type=float64 distribution=full")},
		Draw:   draw, Generate: generate,
	}.Problem()
}

// draw states the number of ranks as a power of the length. Half of the inputs have one.
func draw(recipe problem.Values, d problem.Draw) problem.Values {
	return shared.DrawType(recipe, d).WithFloat("exponent", max(0, 1.6*d.Rand.Float64()-0.8))
}

func generate(from problem.Input, column *problem.Column, o call.Options) *shared.Input {
	switch kind := from.Recipe.Enum("type"); {
	case column != nil || kind == "string":
		return input(shared.Text(from, column), from, o)
	case kind == "int32":
		return input(shared.Numbers[int32](from), from, o)
	case kind == "float64":
		return input(shared.Numbers[float64](from), from, o)
	}
	return input(shared.Keys(from), from, o)
}

func input[E cmp.Ordered](values []E, from problem.Input, o call.Options) *shared.Input {
	ranks, r := make([]int, int(math.Pow(float64(len(values)), from.Recipe.Float("exponent")))), from.Rand()
	for i := range ranks {
		ranks[i] = r.IntN(len(values))
	}
	slices.Sort(ranks)
	x, order := slices.Clone(values), shared.Natural[E]()
	hash := order.Hash(values)
	return &shared.Input{
		Call:  selection.NewJob(x, ranks, &o).Describe(),
		Sort:  func(o *call.Options) { selection.Select(x, ranks, o) },
		Peer:  func() { slices.Sort(x) },
		Reset: func() { copy(x, values) },
		Check: func() error {
			if order.Hash(x) != hash {
				return errors.New("the result is not a permutation of the input")
			}
			return check(x, ranks)
		},
	}
}

// check compares each element with the ranks on both sides of it.
func check[E cmp.Ordered](x []E, ranks []int) error {
	for i, rank := range ranks {
		from, to := 0, len(x)
		if i > 0 {
			from = ranks[i-1]
		}
		if i+1 < len(ranks) {
			to = ranks[i+1] + 1
		}
		if slices.Max(x[from:rank+1]) != x[rank] || slices.Min(x[rank:to]) != x[rank] {
			return fmt.Errorf("element %d of %d is not that of its rank", rank, len(x))
		}
	}
	return nil
}
