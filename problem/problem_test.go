package problem_test

import (
	"math"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/attune/attune/problem"
)

func TestValuesSurviveTheirText(t *testing.T) {
	word := rapid.OneOf(rapid.String(), rapid.SampledFrom([]string{"", "true", "12", "1e3", "Inf", "nan", "a b", "a=b", `"`, "radix", "0x1p2"}))
	value := rapid.OneOf(
		rapid.Map(rapid.Int64(), problem.IntValue), rapid.Map(rapid.Float64(), problem.FloatValue),
		rapid.Map(rapid.Bool(), problem.BoolValue), rapid.Map(word, problem.EnumValue))
	rapid.Check(t, func(t *rapid.T) {
		var v problem.Values
		for range rapid.IntRange(0, 5).Draw(t, "n") {
			v = v.With(word.Draw(t, "name"), value.Draw(t, "value"))
		}
		back, err := problem.ParseValues(v.String())
		if err != nil || !back.Equal(v) {
			t.Fatalf("%s reads back as %s (%v)", v, back, err)
		}
	})
}

func TestParseValues(t *testing.T) {
	v, err := problem.ParseValues(`  workers=many bits=11 share=2.0 cold=true name="a b"`)
	if want := `bits=11 cold=true name="a b" share=2.0 workers=many`; err != nil || v.String() != want {
		t.Fatalf("got %s, %v; want %s", v, err, want)
	}
	if v.Int("bits") != 11 || v.Float("share") != 2 || !v.Bool("cold") || v.Enum("name") != "a b" || v.With("bits", problem.Value{}).Len() != 4 || v.Len() != 5 {
		t.Errorf("wrong values in %s", v)
	}
	for text, want := range map[string]string{
		"a":       "character 1",
		"a=1 b":   "character 5",
		"a=1 a=2": `"a" is set twice`,
		`a="x`:    "malformed",
		"a=x/y":   "double quotes",
		"a=":      "neither",
	} {
		if _, err := problem.ParseValues(text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("ParseValues(%q) = %v, want an error with %q", text, err, want)
		}
	}
}

func FuzzParseValues(f *testing.F) {
	f.Add(`a=1 b=x "c d"="e\n" f=1.5e300 g=false`)
	f.Fuzz(func(t *testing.T, text string) {
		v, err := problem.ParseValues(text)
		if err != nil {
			return
		}
		if back, err := problem.ParseValues(v.String()); err != nil || back.String() != v.String() {
			t.Fatalf("%q reads as %s, and that as %s (%v)", text, v, back, err)
		}
	})
}

func spec() problem.Spec {
	return problem.Spec{
		Name: "p", Fitness: problem.Time,
		Attributes: []problem.Attribute{{Field: problem.Field{Name: "n", Kind: problem.Int}}, {Field: problem.Field{Name: "order", Kind: problem.Float}, Levels: 2}},
		Parameters: []problem.Parameter{
			{Field: problem.Field{Name: "algorithm", Kind: problem.Enum, Values: []string{"quick", "radix"}}, Primary: true},
			{Field: problem.Field{Name: "parallel", Kind: problem.Bool}, Primary: true},
			{Field: problem.Field{Name: "bits", Kind: problem.Int, Min: 4, Max: 16, Log: true}, When: problem.Is("algorithm", "radix")},
		},
	}
}

func TestBaselinesAndReadings(t *testing.T) {
	s := spec()
	var got []string
	for _, c := range s.Baselines() {
		got = append(got, c.String())
	}
	want := []string{"algorithm=quick parallel=false", "algorithm=radix bits=8 parallel=false", "algorithm=quick parallel=true", "algorithm=radix bits=8 parallel=true"}
	if !slices.Equal(got, want) {
		t.Errorf("baselines = %q", got)
	}
	if got := s.Readings(); !slices.Equal(got, []problem.Reading{{Attribute: 0}, {Attribute: 1, Level: 1}, {Attribute: 1, Level: 2}}) {
		t.Errorf("readings = %v", got)
	}
}

func TestMistakesAreNamed(t *testing.T) {
	for want, spoil := range map[string]func(s *problem.Spec){
		`attribute "n": it is declared twice`:  func(s *problem.Spec) { s.Attributes[1].Name = "n" },
		`"algorithm": a value is listed twice`: func(s *problem.Spec) { s.Parameters[0].Values[1] = "quick" },
		`"bits": a number needs a range`:       func(s *problem.Spec) { s.Parameters[2].Min, s.Parameters[2].Max = 0, 0 },
		`must start above 0`:                   func(s *problem.Spec) { s.Parameters[2].Min = 0 },
		`not a finite range`:                   func(s *problem.Spec) { s.Parameters[2].Max = math.NaN() },
		`its default: "bits" is 3, outside`:    func(s *problem.Spec) { s.Parameters[2].Default = problem.IntValue(3) },
		`has no value "heap"`:                  func(s *problem.Spec) { s.Parameters[2].When = problem.Is("algorithm", "heap") },
		`"later", which is not declared`:       func(s *problem.Spec) { s.Parameters[2].When = problem.Is("later", "x") },
	} {
		s := spec()
		spoil(&s)
		if err := s.Validate(); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
	s := spec()
	for text, want := range map[string]string{"bits=2.5": `"bits" is of kind int`, "digits=3": `no parameter "digits"`} {
		c, _ := problem.ParseValues(text)
		if err := s.Check(c); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("Check(%s) = %v, want %q", text, err, want)
		}
	}
	if _, err := problem.Define(problem.Definition[int]{Name: "p", Parameters: s.Parameters}); err == nil || !strings.Contains(err.Error(), "needs Sizes") {
		t.Errorf("Define without code: %v", err)
	}
}

func TestSelector(t *testing.T) {
	sel := problem.Selector{
		Name: "sub", Algorithms: []string{"insertion", "quick", "merge"}, Min: 1, Max: 1 << 20,
		Default: []problem.Step{{UpTo: 599, Algorithm: "insertion"}, {UpTo: 1419, Algorithm: "quick"}, {Algorithm: "merge"}},
	}
	s := problem.Spec{Name: "p", Fitness: problem.Time, Parameters: sel.Parameters()}
	if err := s.Validate(); err != nil {
		t.Fatal(err)
	}
	c := s.Complete(problem.Configuration{})
	for size, want := range map[int]string{599: "insertion", 600: "quick", 1419: "quick", 1420: "merge"} {
		if got := sel.Pick(c, size); got != want {
			t.Errorf("Pick(%d) = %s, want %s", size, got, want)
		}
	}
	if !sel.Ascending(c) || sel.Ascending(c.WithInt("sub2_upto", 5)) {
		t.Error("Ascending is wrong")
	}
}

func TestBatchWarmsUpOnOtherInputs(t *testing.T) {
	var ran []uint64
	p := problem.MustDefine(problem.Definition[uint64]{
		Name: "p", Parameters: spec().Parameters,
		Traits: problem.Traits{
			Sizes: func(problem.Env) (int64, int64) { return 1, 1 },
			Draw:  func(problem.Draw) problem.Values { return problem.Values{} },
		},
		Generate: func(in problem.Input, _ *problem.Column) (uint64, error) { return in.Seed, nil },
		Prepare:  func(problem.Configuration) func(uint64) { return func(seed uint64) { ran = append(ran, seed) } },
		Check:    func(uint64) error { return nil },
	})
	b, err := p.Load(problem.Input{Seed: 7}, nil)
	if err != nil || b.Grow(6) != nil {
		t.Fatal(err)
	}
	run := b.Configured(problem.Configuration{})
	run(false)
	if len(ran) != 6 || b.Calls() != 6 || ran[0] != 7 {
		t.Fatalf("timed calls ran on %v", ran)
	}
	run(true)
	slices.Sort(ran)
	if len(slices.Compact(ran)) != 8 {
		t.Errorf("want eight different inputs, got %v", ran)
	}
}
