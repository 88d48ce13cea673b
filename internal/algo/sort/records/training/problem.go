// Package training defines the problem "sortfunc".
package training

import (
	"cmp"
	"slices"

	"github.com/attune/attune/internal/algo/chance"
	"github.com/attune/attune/internal/algo/sort/records"
	shared "github.com/attune/attune/internal/algo/sort/sortplan/training"
	"github.com/attune/attune/internal/run/call"
	"github.com/attune/attune/problem"
)

// Problem returns the problem of sorting by a comparison function.
func Problem() *problem.Problem {
	return shared.Sort{
		Declared: &records.Problem, InPlace: "rotate", Peer: "slices.SortFunc", Revision: 5,
		Least: records.ShortStable + 1, Greatest: 1 << 17, Bytes: 400,
		Sweeps: []problem.Sweep{
			shared.Sweep("quick", []string{"leaf"}, []int64{3000}, "element=medium distribution=full", "element=large distribution=full"),
			shared.Sweep("merge", []string{"streak", "run"}, []int64{3000},
				"element=medium distribution=full stable=true", "element=medium distribution=full stable=true order=sorted disorder=0.02"),
		},
		Draw: draw, Generate: generate,
	}.Problem()
}

func draw(recipe problem.Values, d problem.Draw) problem.Values {
	stable := d.Rand.IntN(2) == 0 || d.Size <= records.Short // the predictor sees no other input so short
	return shared.DrawMode(recipe, d).WithBool("stable", stable).
		WithEnum("element", chance.Pick(d.Rand, "small", "medium", "medium", "large"))
}

func generate(from problem.Input, column *problem.Column, o call.Options) *shared.Input {
	stable := from.Recipe.Bool("stable")
	if column != nil {
		return input[[1]int64](shared.Text(from, column), stable, o)
	}
	switch from.Recipe.Enum("element") {
	case "small":
		return input[struct{}](shared.Keys(from), stable, o)
	case "medium":
		return input[struct{ _, _ int64 }](shared.Keys(from), stable, o)
	}
	return input[[14]int64](shared.Keys(from), stable, o)
}

func input[P any, K cmp.Ordered](keys []K, stable bool, o call.Options) *shared.Input {
	type record = shared.Record[K, P]
	compare := func(a, b record) int { return cmp.Compare(a.Key, b.Key) }
	x, in := shared.NewInput(shared.Records[P](keys), len(keys), shared.Order[record]{Compare: compare, Identity: record.Identity, Stable: stable})
	job := records.NewJob(x, compare, stable, &o)
	in.Call = job.Describe()
	in.Sort = func(o *call.Options) { records.Sort(x, compare, stable, o) }
	in.Peer = func() { slices.SortFunc(x, compare) }
	if stable {
		in.Peer = func() { slices.SortStableFunc(x, compare) }
	}
	return in
}
