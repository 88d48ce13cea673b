package binpack

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/attune/attune/internal/run/call"
	"github.com/attune/attune/internal/run/dispatch"
)

// A heuristic that is given up on its first items must get another turn.
func TestEveryStartMeetsWhatAnyHeuristicMeets(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 1))
	pack := func(sizes []int, o call.Options, first *Heuristic) Result {
		result, err := Pack(t.Context(), sizes, 100, &o, first)
		if err != nil {
			t.Fatal(err)
		}
		return result
	}
	// Full bins in their own order suit the rules that do not sort. A head of
	// items whose partners come last makes their start look hopeless.
	sizes := slices.Repeat([]int{70}, 200)
	for range 400 {
		a, b := 31+r.IntN(4), 31+r.IntN(4)
		sizes = append(sizes, a, b, 100-a-b)
	}
	sizes = append(sizes, slices.Repeat([]int{30}, 200)...)
	sorted := pack(sizes, call.Options{Algorithm: "firstfit-decreasing"}, nil)
	for i := range heuristics {
		if got := pack(sizes, call.Options{Accuracy: 1, HasAccuracy: true}, &heuristics[i]); !got.Met || got.Bins >= sorted.Bins {
			t.Errorf("starting with %s gives %d bins, and sorting %d; 600 will do", heuristics[i].name, got.Bins, sorted.Bins)
		}
	}
}

func TestOnlyAHopelessStartIsGivenUp(t *testing.T) {
	r := rand.New(rand.NewPCG(2, 2))
	sizes := make([]int, 20_000)
	for i := range sizes {
		sizes[i] = 1 + r.IntN(400)
	}
	items, err := NewItems(sizes, 1000)
	if err != nil {
		t.Fatal(err)
	}
	defer items.Release()
	worst := Problem.Plan(dispatch.Use("worstfit"))
	try := func(target float64, mayGiveUp bool) (fill float64, finished bool) {
		j := job{items: items, options: &call.Options{}, best: Result{Target: target}}
		finished, err := j.try(t.Context(), worst, mayGiveUp)
		if err != nil {
			t.Fatal(err)
		}
		return j.best.Accuracy, finished
	}
	fill, _ := try(0, false)
	if _, finished := try(fill, true); !finished {
		t.Errorf("given up, though it reaches the target of %v", fill)
	}
	if _, finished := try((1+fill)/2, true); finished {
		t.Errorf("not given up, though it fills %v and loses twice the room allowed", fill)
	}
}
