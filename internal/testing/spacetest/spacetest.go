// Package spacetest puts a numerical training problem through its paces.
package spacetest

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/attune/attune/internal/algo/chance"
	"github.com/attune/attune/internal/run/scratch"
	"github.com/attune/attune/problem"
)

// Run draws inputs of up to the given size, some from a column. On each, the
// attributes must be finite, and the predictor's choice and random configurations
// must pass the problem's check and meet the target.
func Run(t *testing.T, p *problem.Problem, inputs int, size float64) {
	r := rand.New(rand.NewPCG(1, 2))
	walk := &problem.Column{Floats: make([]float64, 3000)}
	for i := 1; i < len(walk.Floats); i++ {
		walk.Floats[i] = walk.Floats[i-1] + 1e6*r.NormFloat64()
	}
	walk.Floats[100], walk.Floats[2000] = math.NaN(), math.Inf(1)
	if _, ok := p.FromColumn(&problem.Column{Strings: []string{"a"}}, problem.Draw{Rand: r}); ok {
		t.Error("it takes a column of text")
	}
	for i := range inputs {
		d := problem.Draw{Env: problem.Env{Processors: 4}, Rand: r, Size: int64(chance.LogUniform(r, 4, size)), Role: problem.Validation}
		in := problem.Input{Recipe: p.Draw(d), Size: d.Size, Seed: r.Uint64()}
		var column *problem.Column
		if i%5 == 0 {
			column = chance.Pick(r, walk, walk, &problem.Column{Ints: []int64{7}}, &problem.Column{Ints: []int64{0, 0}})
			in.Recipe, _ = p.FromColumn(column, d)
		}
		b, err := p.Load(in, column)
		if err != nil {
			t.Fatalf("%v: %v", in, err)
		}
		for _, reading := range p.Readings() {
			if v, _ := b.Attribute(reading, 1); v-v != 0 {
				t.Errorf("%v: %s is %v", in, p.Attributes[reading.Attribute].Name, v)
			}
		}
		try := func(name string, run problem.Run) {
			b.Reset()
			poison()
			run(false)
			if _, accuracy, err := b.Check(); err != nil || accuracy < p.Accuracy.Threshold {
				t.Errorf("%v, %s: %.2f digits beyond the target, %v", in, name, accuracy, err)
			}
		}
		try("predicted", b.Adaptive())
		for range 5 {
			var c problem.Configuration
			for _, q := range p.Parameters {
				c = c.With(q.Name, randomValue(q, r))
			}
			if _, ok := b.Resolve(p.Complete(c)); ok {
				try(p.Complete(c).String(), b.Configured(p.Complete(c)))
			}
		}
	}
}

func randomValue(p problem.Parameter, r *rand.Rand) problem.Value {
	switch {
	case p.Kind == problem.Enum:
		return p.Value(float64(r.IntN(len(p.Values))))
	case p.Kind == problem.Bool:
		return p.Value(float64(r.IntN(2)))
	case p.Log:
		return p.Value(chance.LogUniform(r, p.Min, p.Max))
	}
	return p.Value(p.Min + r.Float64()*(p.Max-p.Min))
}

// poison leaves NaNs in the small blocks of scratch.
func poison() {
	for n := 128; n <= 1<<14; n += n / 8 {
		b := scratch.Get[float64](n)
		for i := range b.S {
			b.S[i] = math.NaN()
		}
		b.Release()
	}
}
