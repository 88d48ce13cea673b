package contract

import (
	"maps"
	"slices"
	"testing"

	"github.com/attune/attune/internal/source/builtin"
	"github.com/attune/attune/internal/source/workload"
	"github.com/attune/attune/problem"
)

// Two processes wrote this file, each with the calls that the test names.
func TestWorkloadOfVersion1(t *testing.T) {
	w, notes, err := workload.Read("testdata/v1.workload")
	if err != nil || notes != nil {
		t.Fatal(err, notes)
	}
	want := map[string]int64{"Gemm float32 8×300×200, Bᵀ, strided, one worker": 6, "Sort int n≈5,000, descending": 4, "SortFunc int n≈1,000": 2}
	problems := builtin.Problems()
	got := map[string]int64{}
	for _, c := range w.Calls(problems) {
		got[c.String()+c.WhyNot] += c.Count
		p := problems[slices.IndexFunc(problems, func(p *problem.Problem) bool { return p.Name == c.Kind.Problem() })]
		if p.FromCall == nil {
			continue
		}
		in, err := p.FromCall(c.Kind.Fields, problem.Env{Processors: 2, Memory: 1 << 30})
		if err != nil {
			t.Fatal(err)
		}
		batch, err := p.Load(in, nil)
		if err != nil {
			t.Fatal(err)
		}
		shape := map[string]float64{"m": 8, "n": 300, "k": 200, "type": 0, "processors": 1, "trans_a": 0, "trans_b": 1, "alignment": 1024}
		for _, r := range p.Readings() {
			name := p.Attributes[r.Attribute].Name
			if got, _ := batch.Attribute(r, 1); slices.Contains(p.Shape, name) && got != shape[name] {
				t.Errorf("the product is made with %s=%v", name, got)
			}
		}
	}
	if !maps.Equal(got, want) {
		t.Errorf("the calls are %v", got)
	}
}
