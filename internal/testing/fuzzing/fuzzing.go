// Package fuzzing expands the few bytes of a fuzzer into what the sorts and
// products need to reach all their code: long inputs, many processors, and any
// configuration that tuning could choose.
package fuzzing

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"math"
	"math/rand/v2"
	"runtime"
	"slices"
	"testing"

	"github.com/attune/attune/internal/algo/chance"
	"github.com/attune/attune/internal/run/registry"
	"github.com/attune/attune/problem"
)

// Start returns the generator from which a target draws its case, and sets
// GOMAXPROCS to between 1 and 12 until the test ends. The seed is bytes because
// the fuzzer moves a number by at most 100 at a time, and so would never stray
// far from the sizes in its corpus.
func Start(t *testing.T, seed []byte) *rand.Rand {
	r := rand.New(rand.NewChaCha8(sha256.Sum256(seed)))
	before := runtime.GOMAXPROCS(1 + r.IntN(12))
	t.Cleanup(func() { runtime.GOMAXPROCS(before) })
	return r
}

// Seeds adds n cases to a target that takes only a seed.
func Seeds(f *testing.F, n int) {
	for i := range n {
		f.Add(fmt.Append(nil, "case ", i))
	}
}

// Length draws from 0 to most, evenly on a logarithmic scale.
func Length(r *rand.Rand, most int) int {
	return int(chance.LogUniform(r, 1, float64(most+2))) - 1
}

// Sides draws the three sides of a product of up to so many multiply-adds.
func Sides(r *rand.Rand, longest int, work float64) (m, n, k int) {
	for {
		m, n, k = Length(r, longest), Length(r, longest), Length(r, longest)
		if float64(m+4)*float64(n+4)*float64(k+4) <= work {
			return m, n, k
		}
	}
}

// Predict gives p a predictor, until the test ends, that ranks a random
// configuration of each algorithm, in a random order.
func Predict(t *testing.T, p *problem.Problem, r *rand.Rand) {
	algorithm := slices.IndexFunc(p.Parameters, func(q problem.Parameter) bool { return q.Name == problem.AlgorithmParameter })
	names := p.Parameters[algorithm].Values
	predictor := registry.Predictor{Problem: p.Name, Rankings: make([][]uint16, 1), Choose: func(func(int) float64) int { return 0 }}
	for place, i := range r.Perm(len(names)) {
		predictor.Configurations = append(predictor.Configurations, Configuration(p, r, names[i]).String())
		predictor.Rankings[0] = append(predictor.Rankings[0], uint16(place))
	}
	registry.Put(registry.Loaded, predictor)
	t.Cleanup(func() {
		registry.Remove(registry.Loaded, p.Name)
		if t.Failed() {
			t.Logf("the ranking was %q", predictor.Configurations)
		}
	})
}

// Configuration draws one of the configurations that p allows an algorithm, or any
// if it finds none. It favours many workers and small numbers, with which short
// inputs reach most.
func Configuration(p *problem.Problem, r *rand.Rand, algorithm string) problem.Configuration {
	for try := 1; ; try++ {
		var c problem.Configuration
		for _, q := range p.Parameters {
			switch {
			case q.Name == problem.AlgorithmParameter:
				c = c.WithEnum(q.Name, algorithm)
			case q.Name == "workers" && r.IntN(4) > 0:
				c = c.WithEnum(q.Name, "many")
			case q.Name == "grain" && r.IntN(4) > 0:
				c = c.WithInt(q.Name, int(q.Min))
			case q.Kind == problem.Bool:
				c = c.WithBool(q.Name, r.IntN(2) == 0)
			case q.Kind == problem.Enum:
				c = c.WithEnum(q.Name, chance.Pick(r, q.Values...))
			default:
				c = c.WithInt(q.Name, int(q.Min+math.Round(math.Pow(r.Float64(), 4)*(q.Max-q.Min))))
			}
		}
		c = p.Complete(c)
		if p.Allowed == nil || p.Allowed(c) || try == 200 {
			return c
		}
	}
}

// Arrange leaves x as it is, or makes a few pieces of it, each of which may be
// sorted, reversed, shuffled locally or salted with strays. No one algorithm
// suits such input, and a sample of it often misleads.
func Arrange[E cmp.Ordered](r *rand.Rand, x []E, stray func() E) {
	switch r.IntN(5) {
	case 0:
		return
	case 1, 2:
		slices.Sort(x)
	}
	for rest, most := x, 4*len(x)>>r.IntN(7); len(rest) > 0; {
		piece := rest[:min(len(rest), 1+r.IntN(most+1))]
		rest = rest[len(piece):]
		if r.IntN(8) > 0 {
			slices.Sort(piece)
		}
		switch window := 1 << r.IntN(11); r.IntN(6) {
		case 0:
			slices.Reverse(piece)
		case 1:
			for i := range piece {
				j := i - r.IntN(i%window+1)
				piece[i], piece[j] = piece[j], piece[i]
			}
		case 2:
			for range 1 + len(piece)/4/window*r.IntN(2) {
				piece[r.IntN(len(piece))] = stray()
			}
		}
	}
}
