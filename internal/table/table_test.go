package table

import (
	"math"
	"slices"
	"testing"

	"github.com/attune/attune/internal/measure/worker"
	"github.com/attune/attune/internal/testing/testenv/synthetic"
	"github.com/attune/attune/learners"
	"github.com/attune/attune/problem"
)

func spaceOf(t testing.TB, p *problem.Problem) *Space {
	s, err := NewSpace(p, nil, problem.Values{})
	if err != nil {
		t.Fatal(err)
	}
	return s
}

func history(t testing.TB, host string) *History {
	return &History{Space: spaceOf(t, synthetic.Faulty("p", "a", "b", "c")), Host: host}
}

func (s *Space) named(algorithm string) *Configuration {
	return s.Configuration(problem.Values{}.WithEnum("algorithm", algorithm))
}

// observed returns an input with the times of a, b and c: 0 if one did not run,
// and -1 if it does not apply.
func (h *History) observed(seed uint64, size int64, times ...float64) *Observation {
	o := &Observation{
		Input:      problem.Input{Size: size, Seed: seed},
		Attributes: worker.Attributes{Values: []float64{float64(size), 0.25}, Costs: []float64{0, 40e-9}},
		Results:    map[*Configuration]*worker.Result{},
	}
	for i, x := range times {
		if k := h.Space.named("abc"[i : i+1]); x < 0 {
			o.Results[k] = &worker.Result{Status: problem.NotApplicable}
		} else if x > 0 {
			o.Results[k] = &worker.Result{Fitness: []float64{x}}
		}
	}
	return o
}

const a, b, c = "algorithm=a", "algorithm=b", "algorithm=c"

func fitness(t *learners.Table, row int, text string) float64 {
	for i, configuration := range t.Configurations {
		if configuration.Text == text {
			return t.Rows[row].Fitness[i]
		}
	}
	return -1
}

func TestTableTellsEstimatesBoundsAndGapsApart(t *testing.T) {
	h := history(t, "")
	h.Add(h.observed(1, 1000, 1, 3, -1))
	h.Add(h.observed(1, 8000, 10, 0, -1)) // b was left out after the smaller version above
	h.Add(h.observed(2, 8000, 10, 0, 5))
	cut := h.observed(3, 50, 1, 9, 2)
	cut.Results[h.Space.named("b")].Status = problem.CutOff
	h.Add(cut)
	table := h.Table()
	if got := fitness(table, 1, b); got != 30 || table.Rows[0].Group != table.Rows[1].Group {
		t.Errorf("estimate from the smaller version = %v, want 30, in its group", got)
	}
	if !math.IsInf(fitness(table, 1, c), 1) || !math.IsNaN(fitness(table, 2, b)) {
		t.Errorf("not applicable = %v, not measured = %v", fitness(table, 1, c), fitness(table, 2, b))
	}
	if i := slices.Index(table.Rows[3].Censored, true); i < 0 || table.Configurations[i].Text != b || fitness(table, 3, b) != 9 {
		t.Errorf("the cut-off run is %+v", table.Rows[3])
	}
}

func shipped(t testing.TB) []byte {
	h := history(t, "theirs")
	for i := range uint64(40) {
		h.Add(h.observed(2*i, 500, 1e-6, 2.5e-6, -1))
		h.Add(h.observed(2*i+1, 50_000, 3e-4, 1e-4, 0))
	}
	file, err := h.Snapshot("some processor", "", 60)
	if err != nil {
		t.Fatal(err)
	}
	return file
}

func TestShippedInputsOfAnotherHostGiveWayToEnoughOfOurOwn(t *testing.T) {
	const theirs = 4 * standIn
	source := history(t, "theirs")
	for i := range uint64(theirs) {
		source.Add(source.observed(i, 500, 1e-6, 3e-6, -1))
	}
	file, err := source.Snapshot("some processor", "", theirs)
	if err != nil {
		t.Fatal(err)
	}
	for _, test := range []struct {
		host string
		own  uint64
		want string
	}{{"ours", standIn / 2, a}, {"ours", 2 * standIn, b}, {"theirs", 2 * standIn, a}} {
		h := history(t, test.host)
		if h.Prior, err = ReadSnapshot(h.Space, file); err != nil {
			t.Fatal(err)
		}
		for i := range test.own {
			h.Add(h.observed(i, 500, 3e-6, 1e-6, -1))
		}
		m, err := learners.Train(t.Context(), h.Table(), learners.Single{}, learners.Options{})
		if err != nil {
			t.Fatal(err)
		}
		if got := m.Configurations[m.Rankings[0][0]].Text; got != test.want {
			t.Errorf("with %d inputs from host %q, %s is chosen, want %s", test.own, test.host, got, test.want)
		}
	}
}

func TestShippedInputsReadBackForTrainingOnly(t *testing.T) {
	h := history(t, "ours")
	var err error
	if h.Prior, err = ReadSnapshot(h.Space, shipped(t)); err != nil {
		t.Fatal(err)
	}
	h.Add(h.observed(1, 500, 2e-6, 1e-6, -1))
	table := h.Table()
	prior := slices.DeleteFunc(slices.Clone(table.Rows), func(r learners.Row) bool { return !r.TrainOnly })
	if len(prior) != 60 || len(table.Rows) != 61 {
		t.Errorf("%d of %d inputs are for training only, want 60 of 61", len(prior), len(table.Rows))
	}
	last := len(table.Rows) - 1
	if ratio := fitness(table, last, a) / fitness(table, last, b); math.Abs(ratio-3) > 0.01 || !slices.Equal(table.Rows[last].Values, []float64{50_000, 0.25}) {
		t.Errorf("a shipped input reads back as %+v", table.Rows[last])
	}
}

func TestSnapshotOutlivesTheCode(t *testing.T) {
	p := synthetic.Faulty("p", "b", "c") // a is gone
	p.Attributes[1].Name = "renamed"
	p.Revision = func(x problem.Configuration) int { return map[string]int{c: 1}[x.String()] }
	space := spaceOf(t, p)
	s, err := ReadSnapshot(space, shipped(t))
	if err != nil {
		t.Fatal(err)
	}
	if o := s.observations[0]; len(s.configurations) != 1 || len(o.Results) != 1 || o.Results[space.named("b")] == nil || !math.IsNaN(o.Values[1]) {
		t.Errorf("configurations %v, first input %+v", s.configurations, o)
	}
	if _, err := ReadSnapshot(spaceOf(t, synthetic.Crossover()), shipped(t)); err == nil {
		t.Error("another problem's snapshot was read")
	}
}

func FuzzReadSnapshot(f *testing.F) {
	f.Add(shipped(f))
	f.Fuzz(func(t *testing.T, file []byte) {
		h := history(t, "")
		if s, err := ReadSnapshot(h.Space, file); err == nil && len(s.History(h.Space).Table().Rows) > len(s.observations) {
			t.Error("the table has more rows than the snapshot")
		}
	})
}

// Among more configurations than a table keeps as a matter of course, the best is
// a thousandth ahead of the default, on a third of the inputs.
func TestAGainCountsWhenItExceedsTheNoise(t *testing.T) {
	for noise, want := range map[float64]bool{0: true, 0.0001: true, 0.01: false} {
		p := synthetic.Faulty("p", "a", "b", "c", "d", "e", "f", "g")
		p.Fitness = problem.Fitness{Name: "score", Goal: problem.Maximise}
		h := &History{Space: spaceOf(t, p)}
		for i := range uint64(30) {
			o := h.observed(i, 100, 0.950, 0.9, 0.5)
			if i%3 == 0 {
				o = h.observed(i, 100, 0.950, 0.951, 0.5)
			}
			for _, r := range o.Results {
				r.Fitness = append(r.Fitness, r.Fitness[0]*(1-noise))
			}
			h.Add(o)
		}
		if got := fitness(h.Table(), 0, b) > 0; got != want {
			t.Errorf("with a noise of %v, the better configuration is kept: %v", noise, got)
		}
	}
}
