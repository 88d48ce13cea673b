// Package training defines the problems "sortkeys" and "sortpairs".
package training

import (
	"cmp"
	"slices"

	"github.com/attune/attune/internal/algo/chance"
	"github.com/attune/attune/internal/algo/sort/keyed"
	"github.com/attune/attune/internal/algo/sort/numbers/pattern"
	shared "github.com/attune/attune/internal/algo/sort/sortplan/training"
	"github.com/attune/attune/internal/run/call"
	"github.com/attune/attune/problem"
)

// Problem returns the problem of sorting by keys.
func Problem() *problem.Problem {
	return shared.Sort{
		Declared: &keyed.Problem, InPlace: "rotate", Peer: "slices.SortStableFunc", Revision: 6,
		Least: 129, Greatest: 1 << 18, Bytes: 600,
		Draw: draw, Generate: generate, Sweeps: sweeps("element=medium second_key=false", "element=text second_key=false"),
	}.Problem()
}

// sweeps tunes scattering and then words, on inputs with the settings of a problem's
// own for keys that are numbers, and for strings.
func sweeps(numbers, text string) []problem.Sweep {
	return append([]problem.Sweep{
		shared.Sweep("radix method=scatter", []string{"bucket"}, []int64{6000, 25_000, 100_000}, "distribution=full "+numbers),
		shared.Sweep("radix method=scatter", []string{"ways"}, []int64{500_000}, "distribution=full "+numbers),
	}, shared.TextSweeps(text)...)
}

func draw(recipe problem.Values, d problem.Draw) problem.Values {
	return shared.DrawText(shared.DrawMode(recipe, d), d).WithBool("second_key", d.Rand.IntN(4) == 0).
		WithEnum("element", chance.Pick(d.Rand, "small", "medium", "large", "text", "index"))
}

func generate(from problem.Input, column *problem.Column, o call.Options) *shared.Input {
	second := from.Recipe.Bool("second_key")
	switch element := from.Recipe.Enum("element"); {
	case column != nil || element == "text":
		return input[[1]int64](shared.Text(from, column), second, o)
	case element == "index":
		return argInput(shared.Keys(from), o)
	case element == "small":
		return input[struct{}](shared.Keys(from), second, o)
	case element == "medium":
		return input[struct{ _, _ int64 }](shared.Keys(from), second, o)
	}
	return input[[14]int64](shared.Keys(from), second, o)
}

func input[P any, K cmp.Ordered](values []K, second bool, o call.Options) *shared.Input {
	type record = shared.Record[K, P]
	keys := []keyed.Key[record]{keyed.NewKey(func(r record) K { return r.Key }, false)}
	compare := func(a, b record) int { return cmp.Compare(a.Key, b.Key) }
	if second {
		scrambled, first := func(r record) uint64 { return pattern.Mix(uint64(r.Place)) }, compare
		keys = append(keys, keyed.NewKey(scrambled, false))
		compare = func(a, b record) int {
			if order := first(a, b); order != 0 {
				return order
			}
			return cmp.Compare(scrambled(a), scrambled(b))
		}
	}
	x, in := shared.NewInput(shared.Records[P](values), len(values), shared.Order[record]{Compare: compare, Identity: record.Identity, Stable: true})
	in.Call = keyed.NewJob(x, keys, &o).Describe()
	in.Sort = func(o *call.Options) { keyed.ByKeys(x, keys, o) }
	in.Peer = func() { slices.SortStableFunc(x, compare) }
	return in
}

func argInput(keys []int64, o call.Options) *shared.Input {
	o.Concurrent = true // as in any ArgSort
	numbered := make([]int, len(keys))
	for i := range numbered {
		numbered[i] = i
	}
	compare := func(a, b int) int { return cmp.Compare(keys[a], keys[b]) }
	x, in := shared.NewInput(numbered, len(keys), shared.Order[int]{Compare: compare, Identity: func(i int) uint64 { return uint64(i) }, Stable: true})
	in.Call = keyed.NewArgJob(keys, x, &o).Describe()
	in.Sort = func(o *call.Options) { copy(x, keyed.ArgSort(keys, o)) }
	in.Peer = func() { slices.SortStableFunc(x, compare) }
	return in
}
