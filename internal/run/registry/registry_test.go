package registry

import (
	"fmt"
	"slices"
	"sync"
	"testing"

	"github.com/attune/attune/internal/run/call"
)

type plan struct{ algorithm, bits int }

func newSlot(t *testing.T) *Slot[plan] {
	t.Cleanup(func() {
		for home := range homes {
			Remove(home, t.Name())
		}
	})
	return &Slot[plan]{
		Problem:    t.Name(),
		Attributes: []Attribute{{Name: "size"}, {Name: "type", Values: []string{"int", "float"}}, {Name: "order", Levels: 2}},
		Algorithms: []string{"quick", "radix", "merge"},
		Parse: func(algorithm int, s *Settings) plan {
			p := plan{algorithm: algorithm}
			if algorithm == 1 {
				p.bits = s.Int("bits", 8, 4, 16)
			}
			return p
		},
		Fallback: []string{"algorithm=quick"},
	}
}

func constant(problem string, configurations ...string) Predictor {
	p := Predictor{Problem: problem, Configurations: configurations, Rankings: [][]uint16{nil}, Choose: func(func(int) float64) int { return 0 }}
	for i := range configurations {
		p.Rankings[0] = append(p.Rankings[0], uint16(i))
	}
	return p
}

func zero(int, int) float64 { return 0 }
func all(*plan) bool        { return true }

func decide(s *Slot[plan], forced string, applies func(*plan) bool) string {
	var d call.Decision
	s.Choose(&call.Options{Algorithm: forced, Explain: &d}, zero, applies)
	return fmt.Sprint(d.Model.Source, " ", d.Parameters)
}

func expect(t *testing.T, got, want string) {
	t.Helper()
	if got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestLaterHomeWinsInAnyOrder(t *testing.T) {
	s := newSlot(t)
	expect(t, decide(s, "", all), "built-in [{algorithm quick}]")
	Put(Loaded, constant(s.Problem, "algorithm=radix bits=4"))
	Put(Generated, constant(s.Problem, "algorithm=radix bits=5"))
	Ship(constant(s.Problem, "algorithm=merge"))
	expect(t, decide(s, "", all), "loaded [{algorithm radix} {bits 4}]")
	Remove(Loaded, s.Problem)
	expect(t, decide(s, "", all), "generated [{algorithm radix} {bits 5}]")
}

func TestStaleNamesGiveWay(t *testing.T) {
	s := newSlot(t)
	Ship(constant(s.Problem, "algorithm=merge"))
	gone := constant(s.Problem, "algorithm=radix")
	gone.Attributes = []string{"entropy@1"}
	for want, p := range map[string]Predictor{
		"generated [{algorithm radix} {bits 6}]": constant(s.Problem, "algorithm=heap", "algorithm=radix bits=99", "algorithm=radix bits=6"),
		"generated [{algorithm radix} {bits 8}]": constant(s.Problem, "algorithm=radix digits=11"),
		"shipped [{algorithm merge}]":            gone,
	} {
		Put(Generated, p)
		expect(t, decide(s, "", all), want)
	}
	Put(Generated, constant(s.Problem, "method=radix"))
	expect(t, decide(s, "", all), "shipped [{algorithm merge}]")
}

func TestForcedAndInapplicable(t *testing.T) {
	s := newSlot(t)
	Ship(constant(s.Problem, "algorithm=merge", "algorithm=radix bits=11"))
	inPlace := func(p *plan) bool { return p.algorithm == 0 }
	expect(t, decide(s, "radix", all), "shipped [{algorithm radix} {bits 11}]")
	expect(t, decide(s, "radix", func(p *plan) bool { return p.bits < 11 }), "shipped [{algorithm radix} {bits 8}]")
	expect(t, decide(s, "radix", inPlace), "shipped [{algorithm quick}]")
	expect(t, decide(s, "multikey", all), "shipped [{algorithm merge}]")
}

func TestAttributesAreMatchedByNameAndCostNoAllocation(t *testing.T) {
	s := newSlot(t)
	p := constant(s.Problem, "algorithm=merge")
	p.Attributes = []string{"order@3", "type:text,float", "size"}
	var seen [2]float64
	p.Choose = func(attribute func(int) float64) int {
		seen = [2]float64{attribute(0), attribute(1)}
		return 0
	}
	Ship(p)
	kind := 1.0
	choose := func(o *call.Options) {
		s.Choose(o, func(index, level int) float64 { return [...]float64{0, kind, float64(level)}[index] }, all)
	}
	var d call.Decision
	choose(&call.Options{Explain: &d})
	if want := []call.Attribute{{Name: "order", Level: 2, Value: 2}, {Name: "type", Value: 1, Enum: "float"}}; seen != [2]float64{2, 1} || !slices.Equal(d.Attributes, want) {
		t.Errorf("the predictor saw %v, and Explain says %v", seen, d.Attributes)
	}
	kind = 0
	if n := testing.AllocsPerRun(100, func() { choose(&call.Options{}) }); n != 0 || seen[1] == seen[1] {
		t.Errorf("%v allocations; a value that the predictor never saw reads as %v, want NaN", n, seen[1])
	}
}

func TestSwappingWhileDispatching(t *testing.T) {
	s := newSlot(t)
	var wg sync.WaitGroup
	for range 4 {
		wg.Go(func() {
			for range 500 {
				if c := s.Choose(&call.Options{}, zero, all); c.Algorithm == "merge" {
					t.Error("chose the second of a ranking")
				}
			}
		})
	}
	for range 100 {
		Put(Loaded, constant(s.Problem, "algorithm=radix", "algorithm=merge"))
		Remove(Loaded, s.Problem)
	}
	wg.Wait()
}
