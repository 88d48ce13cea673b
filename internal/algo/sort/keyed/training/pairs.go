package training

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"sort"

	"github.com/attune/attune/internal/algo/chance"
	"github.com/attune/attune/internal/algo/sort/keyed"
	shared "github.com/attune/attune/internal/algo/sort/sortplan/training"
	"github.com/attune/attune/internal/run/call"
	"github.com/attune/attune/problem"
)

// Pairs returns the problem of sorting keys with their values.
func Pairs() *problem.Problem {
	return shared.Sort{
		Declared: &keyed.PairsProblem, InPlace: "rotate", Peer: "sort.Stable", Revision: 1,
		Least: 33, Greatest: 1 << 18, Bytes: 400,
		Draw: drawPairs, Generate: generatePairs, Sweeps: sweeps("pair=wide", "pair=text"),
	}.Problem()
}

func drawPairs(recipe problem.Values, d problem.Draw) problem.Values {
	return shared.DrawText(recipe, d).WithEnum("pair", chance.Pick(d.Rand, "narrow", "narrow", "wide", "wide", "float", "row", "text"))
}

func generatePairs(from problem.Input, column *problem.Column, o call.Options) *shared.Input {
	pair := from.Recipe.Enum("pair")
	if column != nil || pair == "text" {
		return pairs[[2]int32](shared.Text(from, column), o)
	}
	keys := shared.Keys(from)
	switch pair {
	case "narrow":
		shift := 0
		if slices.Min(keys) < math.MinInt32 || slices.Max(keys) > math.MaxInt32 {
			shift = 32
		}
		return pairs[[1]int32](convert[int32](keys, shift), o)
	case "float":
		return pairs[[2]int32](convert[float64](keys, 0), o)
	case "row":
		return pairs[[12]int32](keys, o)
	}
	return pairs[[2]int32](keys, o)
}

func convert[K int32 | float64](keys []int64, shift int) []K {
	converted := make([]K, len(keys))
	for i, key := range keys {
		converted[i] = K(key >> shift)
	}
	return converted
}

// pairs returns an input in which each value starts with its place.
func pairs[V [1]int32 | [2]int32 | [12]int32, K cmp.Ordered](original []K, o call.Options) *shared.Input {
	numbered := make([]V, len(original))
	for i := range numbered {
		numbered[i][0] = int32(i)
	}
	values, in := shared.NewInput(numbered, len(numbered), shared.Order[V]{
		Compare:  func(a, b V) int { return cmp.Compare(original[a[0]], original[b[0]]) },
		Identity: func(v V) uint64 { return uint64(v[0]) },
		Stable:   true,
	})
	keys, resetValues, checkValues := slices.Clone(original), in.Reset, in.Check
	in.Reset = func() {
		copy(keys, original)
		resetValues()
	}
	in.Check = func() error {
		for i, v := range values {
			if keys[i] != original[v[0]] {
				return fmt.Errorf("key %d of %d is not that of its value", i, len(keys))
			}
		}
		return checkValues()
	}
	job := keyed.NewPairsJob(keys, values, &o)
	in.Call = job.Describe()
	in.Sort = func(o *call.Options) { keyed.Pairs(keys, values, o) }
	in.Peer = func() { sort.Stable(job) }
	return in
}
