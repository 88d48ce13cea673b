// Membership tunes a problem of its own: whether to answer lookups in a set
// by scanning it, or by building a hash table first. It has all of attune's
// commands:
//
//	go run ./examples/membership install --budget 10s --out lookup
package main

import (
	"fmt"
	"slices"

	"github.com/attune/attune/problem"
	"github.com/attune/attune/tune/cli"
)

// A lookup asks how many of the queries are in the set.
type lookup struct {
	set, queries []int
	want, found  int
}

func byScan(l *lookup) {
	for _, q := range l.queries {
		if slices.Contains(l.set, q) {
			l.found++
		}
	}
}

func byHash(l *lookup) {
	has := make(map[int]bool, len(l.set))
	for _, x := range l.set {
		has[x] = true
	}
	for _, q := range l.queries {
		if has[q] {
			l.found++
		}
	}
}

func generate(in problem.Input, _ *problem.Column) (*lookup, error) {
	rng := in.Rand()
	l := &lookup{set: rng.Perm(int(in.Size))}
	for range in.Recipe.Int("queries") {
		q := rng.IntN(2 * len(l.set))
		if l.queries = append(l.queries, q); q < len(l.set) {
			l.want++
		}
	}
	return l, nil
}

func count(name string, of func(*lookup) int) problem.AttributeOf[*lookup] {
	return problem.AttributeOf[*lookup]{
		Attribute: problem.Attribute{Field: problem.Field{Name: name, Kind: problem.Int, Log: true}},
		Of:        func(l *lookup, _ int) float64 { return float64(of(l)) },
	}
}

func main() {
	ways := map[string]func(*lookup){"scan": byScan, "hash": byHash}
	cli.Main(problem.MustDefine(problem.Definition[*lookup]{
		Name: "membership",
		Attributes: []problem.AttributeOf[*lookup]{
			count("size", func(l *lookup) int { return len(l.set) }),
			count("queries", func(l *lookup) int { return len(l.queries) }),
		},
		Parameters: []problem.Parameter{{Field: problem.Field{Name: "algorithm", Kind: problem.Enum, Values: []string{"scan", "hash"}}}},
		Traits: problem.Traits{
			Sizes: func(problem.Env) (least, greatest int64) { return 1, 3000 },
			Draw:  func(d problem.Draw) problem.Values { return problem.Values{}.WithInt("queries", 1<<d.Rand.IntN(12)) },
		},
		Generate: generate,
		Reset:    func(l *lookup) { l.found = 0 },
		Prepare:  func(c problem.Configuration) func(*lookup) { return ways[c.Enum("algorithm")] },
		Check: func(l *lookup) error {
			if l.found != l.want {
				return fmt.Errorf("found %d, want %d", l.found, l.want)
			}
			return nil
		},
	}))
}
