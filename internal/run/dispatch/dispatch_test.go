package dispatch

import (
	"fmt"
	"math"
	"runtime"
	"slices"
	"sync"
	"testing"

	"github.com/attune/attune/internal/run/call"
	"github.com/attune/attune/internal/run/registry"
)

type plan struct {
	algorithm, bits, grain int
	stable                 bool
}

// An input's attribute "order" is the level at which it is asked.
type input struct{ kind int }

func newProblem(t *testing.T) *Problem[input, plan] {
	t.Cleanup(func() {
		for _, home := range []registry.Home{registry.Shipped, registry.Generated, registry.Loaded} {
			registry.Remove(home, t.Name())
		}
	})
	return &Problem[input, plan]{Name: t.Name(), Declare: func(p *plan) Declaration[input] {
		return Declaration[input]{
			Attributes: []Attribute[input]{
				{Name: "size", Kind: Count, Of: func(*input, int) float64 { return 0 }},
				{Name: "type", Kind: Enum, Values: []string{"int", "float"}, Of: func(in *input, _ int) float64 { return float64(in.kind) }},
				{Name: "order", Levels: 2, Of: func(_ *input, level int) float64 { return float64(level) }},
			},
			Algorithms: []string{"quick", "radix", "merge", "sample"},
			Parameters: []Parameter{
				{Name: "bits", Default: 8, Least: 4, Most: 16, When: For("radix"), Set: Into(&p.bits)},
				{Name: "workers", Values: []string{"many", "one"}, When: For("sample")},
				{Name: "grain", Default: 5, Least: 1, Most: 9, When: When("workers", "many"), Shared: true, Set: Into(&p.grain)},
				{Name: "stable", Switch: true, When: For("sample"), Set: Is(1, &p.stable)},
			},
			Finish:   Into(&p.algorithm),
			Fallback: []Configuration{Use("quick")},
		}
	}}
}

func constant(problem string, configurations ...string) registry.Predictor {
	p := registry.Predictor{Problem: problem, Configurations: configurations, Rankings: [][]uint16{nil}, Choose: func(func(int) float64) int { return 0 }}
	for i := range configurations {
		p.Rankings[0] = append(p.Rankings[0], uint16(i))
	}
	return p
}

func all(*plan) bool { return true }

func decide(s *Problem[input, plan], forced string, applies func(*plan) bool) string {
	var d call.Decision
	s.Choose(&input{}, &call.Options{Algorithm: forced, Explain: &d}, applies)
	return fmt.Sprint(d.Model.Source, " ", d.Parameters)
}

func expect(t *testing.T, got, want string) {
	t.Helper()
	if got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestLaterHomeWinsInAnyOrder(t *testing.T) {
	s := newProblem(t)
	expect(t, decide(s, "", all), "built-in [{algorithm quick}]")
	registry.Put(registry.Loaded, constant(s.Name, "algorithm=radix bits=4"))
	registry.Put(registry.Generated, constant(s.Name, "algorithm=radix bits=5"))
	registry.Put(registry.Shipped, constant(s.Name, "algorithm=merge"))
	expect(t, decide(s, "", all), "loaded [{algorithm radix} {bits 4}]")
	registry.Remove(registry.Loaded, s.Name)
	expect(t, decide(s, "", all), "generated [{algorithm radix} {bits 5}]")
}

func TestShippedPredictorIsFiledAtFirstUse(t *testing.T) {
	s := newProblem(t)
	s.Shipped = new(constant(s.Name, "algorithm=merge"))
	expect(t, decide(s, "", all), "shipped [{algorithm merge}]")
}

func TestStaleNamesGiveWay(t *testing.T) {
	s := newProblem(t)
	registry.Put(registry.Shipped, constant(s.Name, "algorithm=merge"))
	gone := constant(s.Name, "algorithm=radix")
	gone.Attributes = []string{"entropy@1"}
	for want, p := range map[string]registry.Predictor{
		"generated [{algorithm radix} {bits 6}]": constant(s.Name, "algorithm=heap", "algorithm=radix bits=99", "algorithm=radix bits=6"),
		"generated [{algorithm radix} {bits 8}]": constant(s.Name, "algorithm=radix digits=11"),
		"shipped [{algorithm merge}]":            gone,
	} {
		registry.Put(registry.Generated, p)
		expect(t, decide(s, "", all), want)
	}
	registry.Put(registry.Generated, constant(s.Name, "method=radix"))
	expect(t, decide(s, "", all), "shipped [{algorithm merge}]")
}

func TestForcedAndInapplicable(t *testing.T) {
	s := newProblem(t)
	registry.Put(registry.Shipped, constant(s.Name, "algorithm=merge", "algorithm=radix bits=11"))
	inPlace := func(p *plan) bool { return p.algorithm == 0 }
	expect(t, decide(s, "radix", all), "shipped [{algorithm radix} {bits 11}]")
	expect(t, decide(s, "radix", func(p *plan) bool { return p.bits < 11 }), "shipped [{algorithm radix} {bits 8}]")
	expect(t, decide(s, "radix", inPlace), "shipped [{algorithm quick}]")
	expect(t, decide(s, "multikey", all), "shipped [{algorithm merge}]")
}

func TestAttributesAreMatchedByNameAndCostNoAllocation(t *testing.T) {
	s := newProblem(t)
	p := constant(s.Name, "algorithm=merge")
	p.Attributes = []string{"order@3", "type:text,float", "size"}
	var seen [2]float64
	p.Choose = func(attribute func(int) float64) int {
		seen = [2]float64{attribute(0), attribute(1)}
		return 0
	}
	registry.Put(registry.Shipped, p)
	kind := 1
	choose := func(o *call.Options) {
		s.Choose(&input{kind}, o, nil)
	}
	var d call.Decision
	choose(&call.Options{Explain: &d})
	if want := []call.Attribute{{Name: "order", Level: 2, Value: 2}, {Name: "type", Value: 1, Enum: "float"}}; seen != [2]float64{2, 1} || !slices.Equal(d.Attributes, want) {
		t.Errorf("the predictor saw %v, and Explain says %v", seen, d.Attributes)
	}
	kind = 0
	if n := testing.AllocsPerRun(100, func() { choose(&call.Options{}) }); n != 0 || !math.IsNaN(seen[1]) {
		t.Errorf("%v allocations; a value that the predictor never saw reads as %v, want NaN", n, seen[1])
	}
}

func TestSwappingWhileDispatching(t *testing.T) {
	s := newProblem(t)
	var wg sync.WaitGroup
	for range 4 {
		wg.Go(func() {
			for range 500 {
				if p := s.Choose(&input{}, &call.Options{}, nil); p.algorithm == 2 {
					t.Error("chose the second of a ranking")
				}
			}
		})
	}
	for range 100 {
		registry.Put(registry.Loaded, constant(s.Name, "algorithm=radix", "algorithm=merge"))
		registry.Remove(registry.Loaded, s.Name)
	}
	wg.Wait()
}

func TestConfigurationsBecomePlans(t *testing.T) {
	s := newProblem(t)
	for _, c := range []struct {
		text, explained string
		want            plan
		outdated        bool
	}{
		{"algorithm=radix bits=11", "[{algorithm radix} {bits 11}]", plan{1, 11, 5, false}, false},
		{"algorithm=radix digits=9", "[{algorithm radix} {bits 8}]", plan{1, 8, 5, false}, true},
		{"algorithm=merge bits=99 grain=2", "[{algorithm merge}]", plan{2, 0, 5, false}, true},
		{"algorithm=sample grain=2 stable=true", "[{algorithm sample} {workers many} {grain 2} {stable true}]", plan{3, 0, 2, true}, false},
		{`algorithm="sample" workers=one`, "[{algorithm sample} {workers one} {stable false}]", plan{3, 0, 5, false}, false},
		{"algorithm=sample workers=few", "[{algorithm quick}]", plan{0, 0, 5, false}, true},
		{"algorithm=sample stable=2", "[{algorithm quick}]", plan{0, 0, 5, false}, true},
		{"algorithm=radix bits=many", "[{algorithm quick}]", plan{0, 0, 5, false}, true},
	} {
		registry.Put(registry.Shipped, constant(s.Name, c.text, "algorithm=quick"))
		var d call.Decision
		got := s.Choose(&input{}, &call.Options{Explain: &d}, nil)
		if *got != c.want || fmt.Sprint(d.Parameters) != c.explained || d.Model.Outdated != c.outdated {
			t.Errorf("%s gives %+v, explained as %v, outdated: %v", c.text, *got, d.Parameters, d.Model.Outdated)
		}
	}
	if got := s.Plan(Use("sample").With("grain", 7)); *got != (plan{3, 0, 7, false}) {
		t.Errorf("the plan is %+v", *got)
	}
}

// The call lives on the stack, which moves when it grows.
func TestCallSurvivesAGrowingStack(t *testing.T) {
	s := newProblem(t)
	p := constant(s.Name, "algorithm=merge")
	p.Attributes = []string{"type:int,float"}
	var descend func(depth int, attribute func(int) float64) float64
	descend = func(depth int, attribute func(int) float64) float64 {
		if depth == 0 {
			runtime.GC()
			return attribute(0)
		}
		return attribute(0) + descend(depth-1, attribute)
	}
	var sum float64
	p.Choose = func(attribute func(int) float64) int {
		sum = descend(9999, attribute)
		return 0
	}
	registry.Put(registry.Shipped, p)
	s.Choose(&input{kind: 1}, &call.Options{}, nil)
	if sum != 10000 {
		t.Errorf("the attribute adds up to %v", sum)
	}
}
