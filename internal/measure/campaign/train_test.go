package campaign

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	measure "github.com/attune/attune/internal/measure/worker"
	"github.com/attune/attune/internal/testing/testenv/synthetic"
	"github.com/attune/attune/learners"
	"github.com/attune/attune/problem"
)

const a, b, c = "algorithm=a", "algorithm=b", "algorithm=c"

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

// observed returns an input with the times of a, b and c: 0 if one did not run,
// and -1 if it does not apply.
func observed(seed uint64, size int64, times ...float64) *Observation {
	o := &Observation{
		Input:      problem.Input{Size: size, Seed: seed},
		Attributes: measure.Attributes{Values: []float64{float64(size), 0.25}, Costs: []float64{0, 40e-9}},
		Results:    map[string]*measure.Result{},
	}
	for i, x := range times {
		if text := []string{a, b, c}[i]; x < 0 {
			o.Results[text] = &measure.Result{Status: problem.NotApplicable}
		} else if x > 0 {
			o.Results[text] = &measure.Result{Fitness: []float64{x}}
		}
	}
	return o
}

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
	h.Add(observed(1, 1000, 1, 3, -1))
	h.Add(observed(1, 8000, 10, 0, -1)) // b was left out after the scout above
	h.Add(observed(2, 8000, 10, 0, 5))
	cut := observed(3, 50, 1, 9, 2)
	cut.Results[b].Status = problem.CutOff
	h.Add(cut)
	table := h.Table()
	if got := fitness(table, 1, b); got != 30 || table.Rows[0].Group != table.Rows[1].Group {
		t.Errorf("estimate from the scout = %v, want 30, in its group", got)
	}
	if !math.IsInf(fitness(table, 1, c), 1) || !math.IsNaN(fitness(table, 2, b)) {
		t.Errorf("not applicable = %v, not measured = %v", fitness(table, 1, c), fitness(table, 2, b))
	}
	if i := slices.Index(table.Rows[3].Censored, true); i < 0 || table.Configurations[i].Text != b || fitness(table, 3, b) != 9 {
		t.Errorf("the cut-off run is %+v", table.Rows[3])
	}
}

type noRecorder struct{}

func (noRecorder) Racing(func() *Observation) error { return nil }
func (noRecorder) Observed(*Observation) error      { return nil }
func (noRecorder) Landmarked([]Landmark) error      { return nil }

func TestLandmarksThatNeverWinAreDroppedButStayInTheOracle(t *testing.T) {
	space := spaceOf(t, synthetic.Crossover())
	useful, idle, young := "algorithm=blocked block=512", "algorithm=blocked block=2", "algorithm=blocked block=3"
	campaign := Campaign{Recorder: noRecorder{}, History: &History{Space: space, Landmarks: []Landmark{{useful, true}, {idle, true}, {young, true}}}}
	for i := range probation {
		o := observed(uint64(i), int64(100*(i+1)))
		for _, text := range []string{"algorithm=plain", useful, idle} {
			o.Results[text] = &measure.Result{Fitness: []float64{synthetic.Cost(float64(o.Input.Size), 0, parsed(text))}}
		}
		campaign.Add(o)
	}
	if err := campaign.Prune(); err != nil || !slices.Equal(campaign.Landmarks, []Landmark{{useful, true}, {idle, false}, {young, true}}) {
		t.Errorf("landmarks = %v, %v", campaign.Landmarks, err)
	}
	if slices.Contains(campaign.candidates(false), idle) || !slices.Contains(campaign.candidates(true), idle) {
		t.Error("a dropped landmark must leave training and stay in validation")
	}
}

func shipped(t testing.TB) []byte {
	h := history(t, "theirs")
	for i := range uint64(40) {
		h.Add(observed(2*i, 500, 1e-6, 2.5e-6, -1))
		h.Add(observed(2*i+1, 50_000, 3e-4, 1e-4, 0))
	}
	file, err := h.Snapshot("some processor", "", 60)
	if err != nil {
		t.Fatal(err)
	}
	return file
}

func TestShippedInputsStandWhereNothingWasMeasured(t *testing.T) {
	for host, want := range map[string]int{"ours": 30, "theirs": 60} {
		h := history(t, host)
		var err error
		if h.Prior, err = ReadSnapshot(h.Space.Problem, shipped(t)); err != nil {
			t.Fatal(err)
		}
		for i := range uint64(standIn) {
			h.Add(observed(i, 500, 2e-6, 1e-6, -1))
		}
		table := h.Table()
		prior := slices.DeleteFunc(slices.Clone(table.Rows), func(r learners.Row) bool { return !r.TrainOnly })
		if len(prior) != want {
			t.Errorf("on host %q, %d shipped inputs are used, want %d", host, len(prior), want)
		}
		last := len(table.Rows) - 1
		if ratio := fitness(table, last, a) / fitness(table, last, b); math.Abs(ratio-3) > 0.01 || !slices.Equal(table.Rows[last].Values, []float64{50_000, 0.25}) {
			t.Errorf("a shipped input reads back as %+v", table.Rows[last])
		}
	}
}

func TestSnapshotOutlivesTheCode(t *testing.T) {
	p := synthetic.Faulty("p", "b", "c") // a is gone
	p.Attributes[1].Name = "renamed"
	p.Revision = func(x problem.Configuration) int { return map[string]int{c: 1}[x.String()] }
	s, err := ReadSnapshot(p, shipped(t))
	if err != nil {
		t.Fatal(err)
	}
	if o := s.observations[0]; len(s.Configurations) != 1 || len(o.Results) != 1 || o.Results[b] == nil || !math.IsNaN(o.Values[1]) {
		t.Errorf("configurations %v, first input %+v", s.Configurations, o)
	}
	if _, err := ReadSnapshot(synthetic.Crossover(), shipped(t)); err == nil {
		t.Error("another problem's snapshot was read")
	}
}

func FuzzReadSnapshot(f *testing.F) {
	f.Add(shipped(f))
	f.Fuzz(func(t *testing.T, file []byte) {
		h := history(t, "")
		if s, err := ReadSnapshot(h.Space.Problem, file); err == nil && len(s.History(h.Space).Table().Rows) > len(s.observations) {
			t.Error("the table has more rows than the snapshot")
		}
	})
}

func TestScheduleClimbsAndKeepsItsTime(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 1))
	for budget, wantTop := range map[time.Duration]bool{2 * time.Second: false, time.Minute: true} {
		s, left, highest := newSchedule(13, 1e7-1, 1000, 0.7), budget, classOf(13)
		for class, ok := s.next(left); ok; class, ok = s.next(left) {
			size := s.size(class, rng)
			if classOf(size) != class || size < 13 || class > highest+1 {
				t.Fatalf("size %d for class %d, after class %d", size, class, highest)
			}
			cost := 10*time.Millisecond + time.Duration(size)*300
			s.note(size, cost, cost/30)
			left, highest = left-cost, max(highest, class)
		}
		if left.Abs() > budget/20 || (highest == classOf(1e7-1)) != wantTop || s.count[classOf(1e3)] <= s.count[highest] {
			t.Errorf("budget %v: %v left, counts %v", budget, left, s.count)
		}
	}
}

func TestShortlistTakesTheCloseAndTheRegulars(t *testing.T) {
	h := history(t, "")
	campaign := Campaign{History: h, rng: rand.New(rand.NewPCG(1, 1))}
	for i := range uint64(5) {
		campaign.form.add(h.Space, observed(i, 1e6, 2, 2, 1))
	}
	if got := campaign.shortlist([]string{a, b, c}, slowdowns{a: 9, b: 1, c: 2.5}, 1e6, 5); !slices.Equal(got, []string{b, c}) {
		t.Errorf("shortlist = %q", got)
	}
}
