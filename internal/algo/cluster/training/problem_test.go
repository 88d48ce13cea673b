package training

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/attune/attune/problem"
)

func TestEveryBaselinePassesOnEveryKindOfInput(t *testing.T) {
	p, r := Problem(), rand.New(rand.NewPCG(1, 1))
	column := &problem.Column{Width: 3, Floats: make([]float64, 900)}
	for i := range column.Floats {
		column.Floats[i] = r.ExpFloat64()
	}
	for i := range 60 {
		d := problem.Draw{Rand: r, Size: 1 + r.Int64N(300), Role: problem.Validation}
		in, from := problem.Input{Recipe: p.Draw(d), Size: d.Size, Seed: r.Uint64()}, (*problem.Column)(nil)
		if recipe, ok := p.FromColumn(column, d); !ok {
			t.Fatal("the column is refused")
		} else if i%4 == 0 {
			in.Recipe, from = recipe, column
		}
		batch, err := p.Load(in, from)
		if err != nil {
			t.Fatal(err)
		}
		for _, reading := range p.Readings() {
			if x, _ := batch.Attribute(reading, 1); math.IsNaN(x) || math.IsInf(x, 0) {
				t.Errorf("%v: attribute %s is %v", in, p.Attributes[reading.Attribute].Name, x)
			}
		}
		for _, c := range p.Baselines() {
			batch.Reset()
			if _, _, err := batch.Check(); err == nil {
				t.Fatalf("%v: the check passes before any run", in)
			}
			batch.Configured(c)(false)
			if _, accuracy, err := batch.Check(); err != nil || !(math.Abs(accuracy) <= 1) {
				t.Errorf("%v by %v: accuracy %v, error %v", in, c, accuracy, err)
			}
		}
	}
}
