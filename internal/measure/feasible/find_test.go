package feasible

import (
	"errors"
	"math"
	"math/rand/v2"
	"testing"

	"github.com/attune/attune/problem"
)

func ranges(kind problem.Kind, most float64, names ...string) []problem.Parameter {
	var all []problem.Parameter
	for _, name := range names {
		all = append(all, problem.Parameter{Field: problem.Field{Name: name, Kind: kind, Min: 1, Max: most}})
	}
	return all
}

func finder(parameters []problem.Parameter, limit int, allowed func(a, b, c, d float64) bool) *Finder {
	return &Finder{Space: NewSpace(parameters), Rand: rand.New(rand.NewPCG(1, 1)), Limit: limit, Allowed: func(c problem.Configuration) bool {
		return allowed(c.Float("a"), c.Float("b"), c.Float("c"), c.Float("d"))
	}}
}

func TestFindsRarePoints(t *testing.T) {
	for name, c := range map[string]struct {
		parameters []problem.Parameter
		allowed    func(a, b, c, d float64) bool
	}{
		"product":       {ranges(problem.Int, 200, "a", "b", "c"), func(a, b, c, _ float64) bool { return a*b*c == 512 }},
		"large product": {ranges(problem.Int, 4096, "a", "b", "c", "d"), func(a, b, c, d float64) bool { return a*b*c*d == 65536 }},
		"odd product":   {ranges(problem.Int, 300, "a", "b", "c"), func(a, b, c, _ float64) bool { return a*b*c == 1155 }},
		"equal":         {ranges(problem.Int, 1e6, "a", "b", "c", "d"), func(a, b, c, d float64) bool { return a == b && b == c && c == d }},
		"sum":           {ranges(problem.Int, 1e4, "a", "b", "c", "d"), func(a, b, c, d float64) bool { return a+b+c+d == 100 }},
		"corner":        {ranges(problem.Float, 100, "a", "b", "c", "d"), func(a, b, c, d float64) bool { return a+b+c+d > 399.5 }},
	} {
		f := finder(c.parameters, Checks, c.allowed)
		points, _, err := f.Find(5)
		different := map[string]bool{}
		for _, p := range points {
			different[p.Key()] = true
			if spec := (problem.Spec{Parameters: c.parameters}); !f.Allowed(f.Space.Configuration(p)) || spec.Check(f.Space.Configuration(p)) != nil {
				t.Errorf("%s: %v is not allowed", name, p)
			}
		}
		if err != nil || len(different) != 5 {
			t.Errorf("%s: %d points, %v", name, len(different), err)
		}
	}
}

func TestNoneOnlyWhenProved(t *testing.T) {
	parameters := ranges(problem.Int, 20, "a", "b", "c")
	never := func(a, b, c, _ float64) bool { return a*b*c == 23 }
	if _, _, err := finder(parameters, 8000, never).Find(1); !errors.Is(err, ErrNone) {
		t.Errorf("with room to check all: %v", err)
	}
	if _, _, err := finder(parameters, 7999, never).Find(1); !errors.Is(err, ErrNotFound) {
		t.Errorf("without: %v", err)
	}
	points, all, err := finder(parameters, 8000, func(a, b, c, _ float64) bool { return a*b*c == 13*17*19 }).Find(100)
	if len(points) != 6 || !all || err != nil {
		t.Errorf("three primes give %v, %v, %v", points, all, err)
	}
}

func TestConditionalParametersCountOnce(t *testing.T) {
	parameters := append([]problem.Parameter{{Field: problem.Field{Name: "way", Kind: problem.Enum, Values: []string{"x", "y", "z"}}}}, ranges(problem.Int, 7, "a", "b")...)
	parameters[1].When, parameters[2].When = problem.Is("way", "x"), problem.Is("way", "y")
	f := finder(parameters, 15, func(_, _, _, _ float64) bool { return true })
	points, whole := f.All(15)
	if len(points) != 15 || !whole {
		t.Fatalf("%d points, %v", len(points), whole)
	}
	p := points[0]
	f.Space.Set(p, 0, 1)
	if !math.IsNaN(p[1]) || p[2] != 4 {
		t.Errorf("changing the way gives %v", p)
	}
}
