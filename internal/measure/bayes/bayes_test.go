package bayes

import (
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/attune/attune/internal/measure/feasible"
	"github.com/attune/attune/problem"
)

func whole(name string, least, most float64) problem.Parameter {
	return problem.Parameter{Field: problem.Field{Name: name, Kind: problem.Int, Min: least, Max: most}}
}

func listed(name string, values ...string) problem.Parameter {
	return problem.Parameter{Field: problem.Field{Name: name, Kind: problem.Enum, Values: values}}
}

func withDefault(p problem.Parameter, x float64) problem.Parameter {
	p.Default = p.Value(x)
	return p
}

func specOf(parameters ...problem.Parameter) *problem.Spec {
	return &problem.Spec{Parameters: parameters}
}

func start(t *testing.T, o Options) *Search {
	t.Helper()
	s, err := New(o)
	if err != nil {
		t.Fatal(err)
	}
	return s
}

// drive makes up to n runs, and returns them. A fitness of NaN is a failure.
func drive(s *Search, n int, fitness func(problem.Configuration) float64) []Run {
	return driveResults(s, n, func(r *Result) { r.Fitness = fitness(r.Configuration) })
}

func driveResults(s *Search, n int, fill func(*Result)) (runs []Run) {
	for range n {
		run, ok := s.Ask()
		if !ok {
			break
		}
		r := Result{Run: run}
		fill(&r)
		s.Tell(r)
		runs = append(runs, run)
	}
	return runs
}

func bestOf(t *testing.T, s *Search, in Input) problem.Configuration {
	t.Helper()
	c, _, ok := s.Best(in)
	if !ok {
		t.Fatal("nothing is recommended")
	}
	return c
}

func repeats(runs []Run) int {
	different := map[string]bool{}
	for _, run := range runs {
		different[run.Input.ID+run.Configuration.String()] = true
	}
	return len(runs) - len(different)
}

func plane() *problem.Spec { return specOf(withDefault(whole("x", 0, 63), 5), whole("y", 0, 63)) }

// bowl is 0 at (41, 19), and about 1 at the default.
func bowl(c problem.Configuration) float64 {
	return (math.Pow(c.Float("x")-41, 2) + math.Pow(c.Float("y")-19, 2)) / 1499
}

func TestFindsTheBestOfAnyMetric(t *testing.T) {
	for name, c := range map[string]struct {
		goal problem.Goal
		of   func(float64) float64
	}{
		"time":            {problem.Minimise, func(b float64) float64 { return math.Pi + b }},
		"rate":            {problem.Maximise, func(b float64) float64 { return 1e9 / (math.Pi + b) }},
		"zero":            {problem.Minimise, func(b float64) float64 { return b }},
		"negative":        {problem.Minimise, func(b float64) float64 { return b - 3*math.Pi }},
		"negative, most":  {problem.Maximise, func(b float64) float64 { return -math.Pi - b }},
		"changes of sign": {problem.Maximise, func(b float64) float64 { return math.Pi/10 - b }},
	} {
		spec := plane()
		spec.Fitness.Goal = c.goal
		s := start(t, Options{Spec: spec})
		runs := drive(s, 40, func(k problem.Configuration) float64 { return c.of(bowl(k)) })
		f := s.Findings()
		if runs[0].Configuration.Int("x") != 5 || repeats(runs) > 2 || !f.Exact || bowl(f.Best) > 0.004 {
			t.Errorf("%s: began with %v, repeated %d runs, and found %v; exact: %v", name, runs[0].Configuration, repeats(runs), f.Best, f.Exact)
		}
		before, after := c.of(bowl(runs[0].Configuration)), c.of(bowl(f.Best))
		if g := f.Gain; math.Abs(g.DifferenceLow/math.Abs(after-before)-1) > 1e-9 || g.DifferenceLow != g.DifferenceHigh || g.Ratio <= 1 || f.Estimate.Fitness != after {
			t.Errorf("%s: from %g to %g gives %+v and %+v", name, before, after, g, f.Estimate)
		}
		if last := f.Progress[len(f.Progress)-1]; f.Progress[0].Run != 1 || last.Run != 40 || math.Abs(last.Fitness-after) > 1e-9*math.Abs(before) {
			t.Errorf("%s: the progress is %v", name, f.Progress)
		}
	}
}

func TestSeedDecidesTheRuns(t *testing.T) {
	runs := func(seed uint64) string {
		return fmt.Sprint(drive(start(t, Options{Spec: plane(), Seed: seed}), 15, bowl))
	}
	if first := runs(1); first != runs(1) || first == runs(2) {
		t.Error("the runs do not follow from the seed")
	}
}

func TestSmallExactSpaceEnds(t *testing.T) {
	spec := specOf(withDefault(whole("x", 1, 8), 1))
	spec.Fitness.Goal = problem.Maximise
	s := start(t, Options{Spec: spec})
	scores := []float64{0.930, 0.936, 0.93, 0.92, 0.952, 0.91, 0.951, 0.9}
	runs := drive(s, 100, func(c problem.Configuration) float64 { return scores[c.Int("x")-1] })
	if f := s.Findings(); len(runs) > 10 || f.Best.Int("x") != 5 || !f.Exact || !f.Outlook.Exhausted {
		t.Errorf("%d runs give %+v", len(runs), f)
	}
}

func TestRepeatsGoToCloseRivals(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 1))
	s := start(t, Options{Spec: specOf(listed("way", "a", "b", "c", "d", "e"))})
	costs, counts := map[string]float64{"a": 3, "b": 1.04, "c": 2, "d": 1, "e": 5}, map[string]int{}
	drive(s, 60, func(c problem.Configuration) float64 {
		counts[c.Enum("way")]++
		return costs[c.Enum("way")] * (1 + 0.05*rng.NormFloat64())
	})
	f := s.Findings()
	if f.Best.Enum("way") != "d" || counts["a"]+counts["c"]+counts["e"] > 6 || f.Exact || math.Abs(f.Noise-0.05) > 0.03 {
		t.Errorf("the runs %v give %v, with a noise of %g", counts, f.Best, f.Noise)
	}
}

// The least of many noisy runs always looks like a gain.
func TestNoiseIsNoGain(t *testing.T) {
	claims, mattering := 0, 0
	for seed := range uint64(12) {
		rng := rand.New(rand.NewPCG(seed, 1))
		s := start(t, Options{Spec: plane(), Seed: seed})
		s.SetRuns(36)
		drive(s, 36, func(problem.Configuration) float64 { return 1 + 0.05*rng.NormFloat64() })
		f := s.Findings()
		if f.Gain.Low > 1 {
			claims++
		}
		if f.Effects[0].Matters {
			mattering++
		}
	}
	if claims > 1 || mattering > 3 {
		t.Errorf("of 12 searches, %d claim a gain and %d an effect", claims, mattering)
	}
}

func TestEffects(t *testing.T) {
	s := start(t, Options{Spec: specOf(whole("idle", 1, 50), listed("block", "64", "8", "16", "128", "32"), listed("way", "a", "b"), listed("fixed", "x"))})
	cost := func(block, way string) float64 {
		return map[string]float64{"8": 5, "16": 2, "32": 1, "64": 1.5, "128": 3}[block] * map[string]float64{"a": 1.3, "b": 1}[way] * math.Pi
	}
	drive(s, 35, func(c problem.Configuration) float64 { return cost(c.Enum("block"), c.Enum("way")) })
	effects := s.Findings().Effects
	var got, order []string
	for _, e := range effects {
		got = append(got, fmt.Sprint(e.Parameter, " ", e.Matters))
	}
	for _, level := range effects[0].Levels {
		order = append(order, level.Value.Enum())
		if want := cost(level.Value.Enum(), "b"); math.Abs(level.Fitness/want-1) > 0.1 {
			t.Errorf("%+v, want %g", level, want)
		}
	}
	if !slices.Equal(got, []string{"block true", "way true", "idle false"}) || !slices.Equal(order, []string{"8", "16", "32", "64", "128"}) {
		t.Errorf("the effects are %q, and the levels %q", got, order)
	}
}

func TestBadRunsAreNotRecommended(t *testing.T) {
	for _, status := range []problem.Status{problem.Crashed, problem.NotApplicable, problem.CutOff, problem.OK} {
		spec := plane()
		spec.Accuracy = &problem.Accuracy{Threshold: 0.5}
		s, bad := start(t, Options{Spec: spec}), 0
		driveResults(s, 40, func(r *Result) {
			r.Fitness, r.Accuracy = 1+bowl(r.Configuration), 0.5+(36-r.Configuration.Float("x"))/100
			if r.Configuration.Int("x") > 36 {
				r.Status = status
				bad++
			}
			if r.Status == problem.CutOff {
				r.Fitness = 1.5
			}
		})
		if best := bestOf(t, s, Input{}); best.Int("x") > 36 || bowl(best) > 0.06 || bad > 24 {
			t.Errorf("%v: %d bad runs, and the best is %v", status, bad, best)
		}
	}
}

func TestNothingRuns(t *testing.T) {
	s := start(t, Options{Spec: specOf(whole("x", 1, 9))})
	runs := drive(s, 30, func(problem.Configuration) float64 { return math.NaN() })
	if _, _, ok := s.Best(Input{}); ok || len(runs) != 9 || s.Findings().Failed != 9 {
		t.Errorf("%d runs give %+v", len(runs), s.Findings())
	}
}

func TestConditionalParameters(t *testing.T) {
	depth, tolerance := whole("depth", 1, 30), problem.Parameter{Field: problem.Field{Name: "tolerance", Kind: problem.Float, Min: 1e-6, Max: 1, Log: true}}
	depth.When, tolerance.When = problem.Is("way", "tree"), problem.Is("way", "sweep")
	spec := specOf(listed("way", "plain", "tree", "sweep"), depth, tolerance)
	s := start(t, Options{Spec: spec})
	drive(s, 35, func(c problem.Configuration) float64 {
		if spec.Check(c) != nil || !spec.Complete(c).Equal(c) {
			t.Fatalf("%v is not in the space", c)
		}
		if c.Enum("way") == "sweep" {
			return 1 + math.Pow(math.Log10(c.Float("tolerance"))+4, 2)
		}
		return 2 + c.Float("depth")/10
	})
	if best := bestOf(t, s, Input{}); math.Abs(math.Log10(best.Float("tolerance"))+4) > 0.2 {
		t.Errorf("the best is %v", best)
	}
}

func TestTightConstraint(t *testing.T) {
	product := func(n int) Options {
		return Options{Spec: specOf(whole("a", 1, 32), whole("b", 1, 32), whole("c", 1, 32)), Allowed: func(_ problem.Values, c problem.Configuration) bool {
			return c.Int("a")*c.Int("b")*c.Int("c") == n
		}}
	}
	s := start(t, product(512))
	runs := drive(s, 100, func(c problem.Configuration) float64 {
		return math.Pi + math.Abs(c.Float("a")-4) + math.Abs(c.Float("b")-16)
	})
	// 25 ways lead to 2⁹ from three powers of two up to 2⁵.
	if best := bestOf(t, s, Input{}); len(runs)-repeats(runs) != 25 || best.String() != "a=4 b=16 c=8" {
		t.Errorf("%d runs give %v", len(runs), best)
	}
	if _, err := New(product(41)); !errors.Is(err, feasible.ErrNone) {
		t.Errorf("an impossible product gives %v", err)
	}
}

func TestPendingRunsDiffer(t *testing.T) {
	s := start(t, Options{Spec: plane()})
	var all []Run
	for range 6 {
		first := len(all)
		for range 8 {
			run, _ := s.Ask()
			all = append(all, run)
		}
		for _, run := range all[first:] {
			s.Tell(Result{Run: run, Fitness: math.Pi + bowl(run.Configuration)})
		}
	}
	if best := bestOf(t, s, Input{}); repeats(all) > 1 || bowl(best) > 0.004 {
		t.Errorf("%d repeats, and the best is %v", repeats(all), best)
	}

	s = start(t, Options{Spec: specOf(whole("x", 1, 1))})
	run, _ := s.Ask()
	_, twice := s.Ask()
	s.Drop(run)
	if _, again := s.Ask(); twice || !again {
		t.Errorf("the only run is asked for while pending: %v, and after it is dropped: %v", twice, again)
	}
}

func TestInputsInformEachOther(t *testing.T) {
	size := func(n int) Input { return Input{ID: fmt.Sprint(n), Attributes: problem.Values{}.WithInt("size", n)} }
	spec := specOf(whole("block", 1, 40), listed("way", "a", "b"))
	spec.Attributes = []problem.Attribute{{Field: problem.Field{Name: "size", Kind: problem.Int}}}
	cost := func(in Input, c problem.Configuration) float64 {
		n := in.Attributes.Float("size")
		return n * n * (1 + math.Pow((c.Float("block")-n/2)/10, 2)) * map[string]float64{"a": 1, "b": n / 30}[c.Enum("way")]
	}
	var inputs []Input
	for n := 10; n < 70; n += 2 {
		inputs = append(inputs, size(n))
	}
	s := start(t, Options{Spec: spec, Inputs: inputs, Allowed: func(attributes problem.Values, c problem.Configuration) bool {
		return attributes.Len() == 0 || c.Int("block") <= attributes.Int("size")
	}})
	driveResults(s, 75, func(r *Result) {
		r.Fitness = cost(r.Input, r.Configuration)
		if r.Configuration.Int("block") > r.Input.Attributes.Int("size") {
			t.Errorf("%v breaks the constraint", r.Run)
		}
	})
	landmarks := s.Landmarks(10)
	for _, n := range []int{15, 41, 61} {
		in, least := size(n), float64(n*n)*min(1, float64(n)/30)
		best, e, _ := s.Best(in)
		if got := cost(in, best); got > 1.1*least || math.Abs(e.Fitness/got-1) > 0.15 || e.Runs != 0 {
			t.Errorf("size %d gets %v, which costs %g, against %g; %+v", n, best, got, least, e)
		}
		if !slices.ContainsFunc(landmarks, func(c problem.Configuration) bool { return cost(in, c) < 1.15*least }) {
			t.Errorf("none of %v is good for size %d", landmarks, n)
		}
	}
	if e := s.Estimates([]Input{size(10)}, []problem.Configuration{bestOf(t, s, size(61))}); !math.IsNaN(e[0][0].Fitness) {
		t.Errorf("what is forbidden has the estimate %+v", e)
	}
}

func TestOtherHostsGiveAStart(t *testing.T) {
	s := start(t, Options{Spec: specOf(whole("x", 0, 63), whole("y", 0, 63))})
	for i := range 22 * 22 {
		c := problem.Values{}.WithInt("x", i/22*3).WithInt("y", i%22*3)
		s.Tell(Result{Run: Run{Configuration: c}, Fitness: (1 + bowl(c)) / 100, Source: "faster"})
	}
	if _, _, ok := s.Best(Input{}); ok || s.Findings().Runs != 0 {
		t.Error("another host's runs count as this one's")
	}
	s.SetEffort(0.2)
	drive(s, 3, func(c problem.Configuration) float64 { return 1 + bowl(c) })
	if best, e, _ := s.Best(Input{}); bowl(best) > 0.01 || math.Abs(e.Fitness-1) > 0.1 {
		t.Errorf("three runs give %v and %+v", best, e)
	}
}

func TestLeastDeviationLosesNothing(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 1))
	for range 10000 {
		mean, deviation := rng.NormFloat64(), math.Exp(2*rng.NormFloat64())
		if least := leastDeviation(mean, logImprovement(mean, deviation)); least > deviation*(1+1e-6) {
			t.Fatalf("the mean %g and the deviation %g give %g", mean, deviation, least)
		}
	}
}

func TestVersionsAndCodesHaveNoOrder(t *testing.T) {
	for values, ordered := range map[string]bool{"8 16 32": true, "0.25 0.50": true, "3.9 3.10 3.11": false, "007 7 8": false} {
		a := newAxis(problem.Choice("x", strings.Fields(values)...).Field)
		if a.ordered() != ordered {
			t.Errorf("%s: ordered is %v", values, a.ordered())
		}
	}
}
