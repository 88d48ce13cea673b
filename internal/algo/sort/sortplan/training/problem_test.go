package training_test

import (
	"cmp"
	"math/rand/v2"
	"slices"
	"strconv"
	"testing"

	"github.com/attune/attune/internal/algo/chance"
	keys "github.com/attune/attune/internal/algo/sort/keyed/training"
	merging "github.com/attune/attune/internal/algo/sort/merging/training"
	partial "github.com/attune/attune/internal/algo/sort/partial/training"
	funcs "github.com/attune/attune/internal/algo/sort/records/training"
	"github.com/attune/attune/internal/algo/sort/sortplan/training"
	text "github.com/attune/attune/internal/algo/sort/strings/training"
	"github.com/attune/attune/problem"
)

func TestEveryConfigurationPassesItsCheck(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	names := &problem.Column{Name: "names"}
	for range 3000 {
		names.Strings = append(names.Strings, "name "+strconv.Itoa(r.IntN(2000)))
	}
	for _, p := range []*problem.Problem{text.Problem(), funcs.Problem(), keys.Problem(), keys.Pairs(), partial.Problem()} {
		for i := range 30 {
			d := problem.Draw{Env: problem.Env{Processors: 2}, Rand: r, Size: int64(chance.LogUniform(r, 64, 9000)), Role: problem.Role(i % 2)}
			in, column := problem.Input{Recipe: p.Draw(d), Size: d.Size, Seed: r.Uint64()}, (*problem.Column)(nil)
			if i%10 == 0 {
				column = names
				in.Recipe, _ = p.FromColumn(column, d)
			}
			b, err := p.Load(in, column)
			if err != nil {
				t.Fatal(err)
			}
			for _, reading := range p.Readings() {
				a := p.Attributes[reading.Attribute]
				if v, _ := b.Attribute(reading, 1); a.Check(a.Value(v)) != nil {
					t.Errorf("%s, %v: %s is %v", p.Name, in, a.Name, v)
				}
			}
			runs := map[string]problem.Run{"adaptive": b.Adaptive(), "peer": b.Peer(p.Peers[0])}
			for _, c := range p.Baselines() {
				if _, ok := b.Resolve(c); ok {
					runs[c.String()] = b.Configured(c)
				}
			}
			for name, run := range runs {
				b.Reset()
				run(false)
				if _, _, err := b.Check(); err != nil {
					t.Errorf("%s, %v, %s: %v", p.Name, in, name, err)
				}
			}
		}
	}
}

func TestSweptParametersAreRightAtBothEnds(t *testing.T) {
	for _, p := range []*problem.Problem{text.Problem(), funcs.Problem(), keys.Problem(), keys.Pairs(), partial.Problem(), merging.Problem()} {
		for _, sweep := range p.Sweeps {
			for _, in := range sweep.Inputs {
				in.Size = min(in.Size, 5000)
				b, err := p.Load(in, nil)
				if err != nil {
					t.Fatal(err)
				}
				for _, q := range p.Parameters {
					if !slices.Contains(sweep.Parameters, q.Name) {
						continue
					}
					for _, end := range []float64{q.Min, q.Max} {
						c := p.Complete(sweep.Base.With(q.Name, q.Value(end)))
						b.Reset()
						b.Configured(c)(false)
						if _, _, err := b.Check(); err != nil {
							t.Errorf("%s, %v, %v: %v", p.Name, in, c, err)
						}
					}
				}
			}
		}
	}
}

func TestCheckFindsWrongResults(t *testing.T) {
	type record = training.Record[int, struct{}]
	order := training.Order[record]{Compare: func(a, b record) int { return cmp.Compare(a.Key, b.Key) }, Identity: record.Identity, Stable: true}
	for name, spoil := range map[string]func([]record){
		"disorder":    func(x []record) { x[0], x[3] = x[3], x[0] },
		"instability": func(x []record) { x[1], x[2] = x[2], x[1] },
		"loss":        func(x []record) { x[1] = x[0] },
	} {
		x, in := training.NewInput(training.Records[struct{}]([]int{1, 2, 2, 3}), 4, order)
		if err := in.Check(); err != nil {
			t.Fatal(err)
		}
		spoil(x)
		if in.Check() == nil {
			t.Errorf("%s passes", name)
		}
	}
}
