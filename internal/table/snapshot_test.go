package table

import (
	"math"
	"testing"

	"github.com/attune/attune/internal/testing/testenv/synthetic"
	"github.com/attune/attune/problem"
)

// A result that is not accurate enough may be just faster than the best, where
// the marks lie.
func TestSnapshotKeepsTimesAndShortfalls(t *testing.T) {
	p := synthetic.Faulty("p", "a", "b", "c")
	p.Accuracy = &problem.Accuracy{Threshold: 0.9, Satisfaction: 0.95}
	h := &History{Space: spaceOf(t, p)}
	a, b, c := h.Space.named("a"), h.Space.named("b"), h.Space.named("c")
	ratios := []float64{0.01, 0.5, 0.99, 0.995, 1.003, 1.1, 1.5, 3, 100}
	for i, ratio := range ratios {
		o := h.observed(uint64(i), 500, 1e-3, ratio*1e-3, -1)
		o.Results[a].Accuracy, o.Results[b].Accuracy = []float64{0.95}, []float64{0.6}
		h.Add(o)
	}
	file, err := h.Snapshot("processor", "arch=amd64", 100)
	if err != nil {
		t.Fatal(err)
	}
	s, err := ReadSnapshot(h.Space, file)
	if err != nil || s.Hardware != "arch=amd64" || len(s.observations) != len(ratios) {
		t.Fatalf("error %v, or not what was written: %+v", err, s)
	}
	for i, o := range s.observations {
		got, want := math.Log(h.Space.Cost(o.Results[b])/h.Space.Cost(o.Results[a])), math.Log(ratios[i])
		if !(math.Abs(got-want) <= 0.015+0.1*math.Abs(want)) || !h.Space.Good(o.Results[a]) ||
			math.Abs(accuracy(o.Results[b])-0.6) > 0.01 || o.Results[c].Status != problem.NotApplicable {
			t.Errorf("a ratio of %v reads back as %v, with the accuracy %v", ratios[i], math.Exp(got), accuracy(o.Results[b]))
		}
	}
}
