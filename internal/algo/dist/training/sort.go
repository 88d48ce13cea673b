package training

import (
	"fmt"
	"math"
	"slices"

	"github.com/attune/attune/internal/algo/chance"
	"github.com/attune/attune/internal/algo/define"
	"github.com/attune/attune/internal/algo/dist"
	"github.com/attune/attune/internal/algo/dist/sorting"
	"github.com/attune/attune/internal/algo/sort/numbers"
	"github.com/attune/attune/internal/algo/sort/numbers/kernel"
	"github.com/attune/attune/internal/algo/sort/numbers/pattern"
	"github.com/attune/attune/internal/run/call"
	"github.com/attune/attune/internal/run/comm"
	"github.com/attune/attune/problem"
)

// sortProblem returns the problem "distsort". An input's size is its mean share.
func sortProblem(jobs *pool) *problem.Problem {
	return onRanks(jobs, &sorting.Problem, problem.Traits{
		Sizes: func(env problem.Env) (least, greatest int64) {
			// A rank keeps the input, and three times as much while it sorts.
			return 256, max(1<<14, min(2<<20, memoryOf(env)/(6*8)))
		},
		SizeUnit: "keys per rank",
		Scored:   500, // a thousand keys on two ranks
		Draw:     drawKeys,
		Revision: define.Revision(0, nil),
		Terms: func(problem.Configuration) []problem.Term {
			return []problem.Term{{{Attribute: "ranks", Power: 1}}, {{Attribute: "share", Power: 1}}, {{Attribute: "share", Power: 1, LogPower: 1}}}
		},
	}, func(p *sorting.Plan, in problem.Input) (string, bool) {
		ranks, size := in.Recipe.Int("ranks"), kernel.Size[int64]()
		if kind := in.Recipe.Enum("type"); kind == "int32" || kind == "float32" {
			size = kernel.Size[int32]()
		}
		plan, ok := p.Resolve(int(in.Size)*ranks, size, ranks)
		return fmt.Sprint(plan), ok
	})
}

// drawKeys draws the maximum values, orders and displacements of the STAPL paper's
// Table 1, and also skewed values, runs and unequal shares.
func drawKeys(d problem.Draw) problem.Values {
	r := d.Rand
	distributions := []string{pattern.Full, pattern.Full, pattern.Uniform, pattern.Uniform, pattern.Uniform, pattern.Zipf, pattern.Normal, pattern.Few}
	if d.Role == problem.Validation {
		distributions = append(distributions, pattern.LogNormal, pattern.Clusters)
	}
	v := place(d).WithEnum("type", chance.Pick(r, "int32", "int32", "int64", "int64", "float64", "float64", "float32")).
		WithEnum("distribution", chance.Pick(r, distributions...)).WithFloat("spread", chance.LogUniform(r, 1e-3, 3)).
		WithInt("distinct", int(chance.LogUniform(r, 2, 1000)))
	switch order := chance.Pick(r, pattern.Random, pattern.Random, pattern.Random, pattern.Sorted, pattern.Reversed, pattern.Runs); order {
	case pattern.Sorted, pattern.Reversed:
		return v.WithEnum("order", order).WithFloat("disorder", 0.2*r.Float64())
	default:
		return v.WithEnum("order", order).WithFloat("skew", chance.Pick(r, 0, 0, 0, r.Float64(), 1))
	}
}

// shareOf returns how many keys a rank starts with. Under a skew of 1, every other
// rank has none.
func shareOf(in problem.Input, rank, ranks int) int {
	moved := int(in.Recipe.Float("skew") * float64(in.Size))
	switch {
	case rank%2 == 1:
		return int(in.Size) - moved
	case rank+1 < ranks:
		return int(in.Size) + moved
	}
	return int(in.Size)
}

func newSortTrial(w *dist.World, in problem.Input) trial {
	switch in.Recipe.Enum("type") {
	case "int32":
		return makeKeys[int32, uint32](w, in)
	case "float32":
		return makeKeys[float32, uint32](w, in)
	case "float64":
		return makeKeys[float64, uint64](w, in)
	}
	return makeKeys[int64, uint64](w, in)
}

// keys is a rank's part of a sort of E, whose bits are a B.
type keys[E dist.Number, B uint32 | uint64] struct {
	w              *dist.World
	options        call.Options
	original, work []E
	result         []E
	share          int
	sum            uint64 // of the hashes of original
}

func makeKeys[E dist.Number, B uint32 | uint64](w *dist.World, in problem.Input) trial {
	v, n := in.Recipe, shareOf(in, w.Rank(), w.Size())
	k := &keys[E, B]{w: w, options: call.Defaults(), original: make([]E, n), work: make([]E, n), share: int(in.Size)}
	pattern.Fill(k.work, pattern.Pattern{
		Distribution: v.Enum("distribution"), Spread: v.Float("spread") * float64(k.share*w.Size()) / float64(max(n, 1)),
		Distinct: v.Int("distinct"), Whole: true, Order: pattern.Random,
	}, seedOf(in, w.Rank()))
	copy(k.original, k.work)
	switch order := v.Enum("order"); order {
	case pattern.Runs:
		numbers.Sort(k.original, nil)
	case pattern.Sorted, pattern.Reversed:
		o := k.options
		o.Descending = order == pattern.Reversed
		k.original = sorting.Sort(w, k.original, &o, nil)
		displaced := uint64(v.Float("disorder") * math.MaxUint32)
		for i := range k.original {
			if pattern.Mix(in.Seed+uint64(w.Rank()*n+i))>>32 < displaced {
				k.original[i] = k.work[i]
			}
		}
	}
	k.sum = k.hash(k.original)
	return k
}

// seedOf returns a rank's seed. Where the seed also picks the values that occur,
// every rank needs the same.
func seedOf(in problem.Input, rank int) uint64 {
	if in.Recipe.Enum("distribution") == pattern.Few {
		return in.Seed
	}
	return pattern.Mix(in.Seed + uint64(rank))
}

// hash returns a sum that no change of order changes.
func (*keys[E, B]) hash(x []E) (sum uint64) {
	for _, b := range kernel.View[B](x) {
		sum += pattern.Mix(uint64(b))
	}
	return sum
}

func (k *keys[E, B]) describe() description {
	in := sorting.Begin(k.w, k.original, &k.options)
	return describe(k.w, sorting.Problem.Declaration().Attributes, in, in.Sample)
}

func (k *keys[E, B]) prepare(c problem.Configuration) func() {
	plan := define.Plan(&sorting.Problem, c)
	return func() { k.result = sorting.Sort(k.w, k.work, &k.options, plan) }
}

func (k *keys[E, B]) reset() { copy(k.work, k.original) }

func (k *keys[E, B]) check() string {
	type part struct {
		first, last E
		gain        uint64
		sound       bool
	}
	mine := part{gain: k.hash(k.result) - k.sum, sound: len(k.result) == k.share && slices.IsSorted(k.result)}
	if mine.sound {
		mine.first, mine.last = k.result[0], k.result[k.share-1]
	}
	all, gain := comm.Allgather(k.w, mine), uint64(0)
	for rank, p := range all {
		gain += p.gain
		if !p.sound || rank > 0 && p.first < all[rank-1].last {
			return fmt.Sprintf("the keys of rank %d are out of order, or not an even share", rank)
		}
	}
	if gain != 0 {
		return "the keys have changed"
	}
	return ""
}
