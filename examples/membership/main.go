// Membership tunes package lookup, and has all of attune's commands:
//
//	go run . install --budget 20s --out lookup
package main

import (
	"errors"
	"slices"

	"github.com/attune/attune/examples/membership/lookup"
	"github.com/attune/attune/problem"
	"github.com/attune/attune/tune/cli"
)

type job struct {
	set, queries []int
	want, found  int
}

func main() {
	cli.Main(problem.MustDefine(problem.Definition[*job]{
		Name: "membership",
		Attributes: []problem.AttributeOf[*job]{
			problem.Count("size", func(j *job) int { return len(j.set) }),
			problem.Count("queries", func(j *job) int { return len(j.queries) }),
			problem.Sampled("order", 2, func(j *job, level int) float64 { return lookup.Order(j.set, level) }),
		},
		Parameters: []problem.Parameter{
			problem.Choice("algorithm", "scan", "search", "hash").WithDefault(problem.EnumValue("hash")),
		},
		Traits: problem.Traits{
			Sizes: problem.Between(1, 5000), SizeUnit: "numbers",
			Draw: func(d problem.Draw) problem.Values {
				return problem.Values{}.WithInt("queries", 1<<d.Rand.IntN(13)).WithBool("sorted", d.Rand.IntN(2) == 0)
			},
		},
		Generate: func(in problem.Input, _ *problem.Column) (*job, error) {
			rng := in.Rand()
			j := &job{set: rng.Perm(2 * int(in.Size))[:in.Size]}
			for range in.Recipe.Int("queries") {
				j.queries = append(j.queries, rng.IntN(2*len(j.set)))
			}
			j.want = lookup.Ways["hash"](j.set, j.queries)
			if in.Recipe.Bool("sorted") {
				slices.Sort(j.set)
			}
			return j, nil
		},
		Reset: func(j *job) { j.found = -1 },
		Prepare: func(c problem.Configuration) func(*job) {
			way := lookup.Ways[c.Enum("algorithm")]
			return func(j *job) { j.found = way(j.set, j.queries) }
		},
		Check: func(j *job) error {
			if j.found != j.want {
				return errors.New("the count is wrong")
			}
			return nil
		},
	}))
}
