package rank

import (
	"cmp"
	"math"
	"slices"
	"testing"
)

func TestBetterFitnessCostsLess(t *testing.T) {
	for scale, want := range map[Scale]float64{{}: 4, {Relative: true}: 4, {Maximise: true}: -4, {true, true}: 0.25} {
		if got := scale.Cost(4); got != want || scale.Fitness(got) != 4 || (got < scale.Cost(2)) != scale.Maximise {
			t.Errorf("%+v: 4 costs %v, want %v", scale, got, want)
		}
	}
}

func TestCompare(t *testing.T) {
	bestFirst := []Result{
		{-1, Shortfall(0.9, 0.9)}, {5, Shortfall(1, 0.9)}, {4, Shortfall(0.8, 0.9)}, {1, Shortfall(0.1, 0.9)},
		{0, Shortfall(math.NaN(), 0.9)}, {Cost: math.Inf(1)},
	}
	for i, a := range bestFirst {
		for j, b := range bestFirst {
			if got := Compare(a, b); got != cmp.Compare(i, j) {
				t.Errorf("Compare(%v, %v) = %d", a, b, got)
			}
		}
	}
	if Compare(Result{Cost: math.NaN()}, bestFirst[4]) <= 0 {
		t.Error("no result beats an inaccurate one")
	}
}

func TestShortlistTakesWhatAddsMost(t *testing.T) {
	merits := [][]float64{{1, 0, 0}, {0.9, 0.9, 0.1}, {0, 0, 1}, {0.8, 0.8, 0}}
	for _, c := range []struct {
		weights   []float64
		most      int
		leastGain float64
		want      []int
	}{
		{nil, 9, 0, []int{1, 2, 0}}, {nil, 1, 0, []int{1}}, {nil, 9, 0.05, []int{1, 2}}, {[]float64{1, 1, 9}, 2, 0, []int{2, 1}},
	} {
		if got := Shortlist(merits, c.weights, c.most, c.leastGain); !slices.Equal(got, c.want) {
			t.Errorf("%+v: got %v", c, got)
		}
	}
}
