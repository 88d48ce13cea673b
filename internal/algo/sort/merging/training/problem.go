// Package training defines the problem "merge".
package training

import (
	"cmp"
	"math"
	"slices"

	"github.com/attune/attune/internal/algo/define"
	"github.com/attune/attune/internal/algo/sort/merging"
	"github.com/attune/attune/internal/algo/sort/selection"
	shared "github.com/attune/attune/internal/algo/sort/sortplan/training"
	"github.com/attune/attune/internal/run/call"
	"github.com/attune/attune/internal/run/parallel"
	"github.com/attune/attune/problem"
)

// Problem returns the problem of merging sorted runs.
func Problem() *problem.Problem {
	return shared.Sort{
		Declared: &merging.Problem, InPlace: "merge", Peer: "slices.SortStableFunc", Revision: 1,
		Least: 4097, Greatest: 1 << 19, Bytes: 128,
		Sweeps: []problem.Sweep{
			shared.Sweep("merge", []string{"piece"}, []int64{300_000}, "type=int64 exponent=0.2 distribution=full", "type=int32 exponent=0.15 distribution=full"),
			shared.Sweep("merge", []string{"ties"}, []int64{100_000},
				"type=int64 exponent=0.0 distribution=uniform spread=0.01", "type=int64 exponent=0.2 distribution=uniform spread=0.005",
				"type=int32 exponent=0.2 distribution=uniform spread=0.002", "type=float64 exponent=0.1 distribution=zipf spread=1.0"),
			define.Sweep("algorithm=merge workers=many", []string{"tasks"},
				define.Input(300_000, "order=random type=int64 exponent=0.0 distribution=full"),
				define.Input(300_000, "order=random type=int64 exponent=0.2 distribution=full")),
		},
		Draw: draw, Generate: generate,
	}.Problem()
}

// draw states the number of runs as a power of the length. A third of the inputs have two.
func draw(recipe problem.Values, d problem.Draw) problem.Values {
	byFunc := d.Rand.IntN(4) == 0
	if byFunc {
		recipe = shared.DrawMode(recipe, d)
	}
	return shared.DrawType(recipe, d).WithFloat("exponent", max(0, d.Rand.Float64()-0.25)).WithBool("func", byFunc)
}

func generate(from problem.Input, column *problem.Column, o call.Options) *shared.Input {
	switch kind := from.Recipe.Enum("type"); {
	case column != nil || kind == "string":
		return input(shared.Text(from, column), from.Recipe, o)
	case kind == "int32":
		return input(shared.Numbers[int32](from), from.Recipe, o)
	case kind == "float64":
		return input(shared.Numbers[float64](from), from.Recipe, o)
	}
	return input(shared.Keys(from), from.Recipe, o)
}

// input cuts the values into runs, and sorts each.
func input[E cmp.Ordered](values []E, recipe problem.Values, o call.Options) *shared.Input {
	values = slices.Clone(values) // they may be a column's
	count := max(2, int(math.Pow(float64(len(values)), recipe.Float("exponent"))))
	runs := cut(values, count)
	for _, run := range runs {
		selection.SortAll(run, call.Options{MaxScratch: call.Unlimited})
	}
	if recipe.Bool("func") {
		return recordInput(values, count, o)
	}
	out, in := shared.NewInput(values, len(values), shared.Natural[E]())
	in.Call = merging.NewJob(out, runs, &o).Describe()
	in.Sort = func(o *call.Options) { merging.Merge(out, runs, o) }
	in.Peer = func() { slices.SortStableFunc(out, cmp.Compare[E]) }
	return in
}

func recordInput[K cmp.Ordered](keys []K, count int, o call.Options) *shared.Input {
	type record = shared.Record[K, [2]int64]
	compare := func(a, b record) int { return cmp.Compare(a.Key, b.Key) }
	all := shared.Records[[2]int64](keys)
	runs := cut(all, count)
	out, in := shared.NewInput(all, len(all), shared.Order[record]{Compare: compare, Identity: record.Identity, Stable: true})
	in.Call = merging.NewFuncJob(out, runs, compare, &o).Describe()
	in.Sort = func(o *call.Options) { merging.MergeFunc(out, runs, compare, o) }
	in.Peer = func() { slices.SortStableFunc(out, compare) }
	return in
}

func cut[E any](x []E, count int) [][]E {
	runs := make([][]E, count)
	for i := range runs {
		lo, hi := parallel.Span(len(x), count, i)
		runs[i] = x[lo:hi]
	}
	return runs
}
