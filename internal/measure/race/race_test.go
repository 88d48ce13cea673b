package race

import (
	"errors"
	"math"
	"math/rand/v2"
	"testing"
)

var rules = Rules{Margins: []float64{3, 1.3, 1.15, 1.1, 1.1}}

func TestFindsBestUnderNoiseAndBursts(t *testing.T) {
	truth := []float64{1.5, 1.08, 1, 1.2, 9, 30}
	rng := rand.New(rand.NewPCG(1, 2))
	wins, runs := 0, make([]int, len(truth))
	const races = 200
	for range races {
		samples, err := Run(len(truth), rules, rng, OneByOne(func(i int) (float64, error) {
			runs[i]++
			cost := truth[i] * (1 + 0.04*rng.ExpFloat64())
			if rng.IntN(10) == 0 {
				cost *= 2 // a burst of load
			}
			return cost, nil
		}))
		if err != nil {
			t.Fatal(err)
		}
		best := 0
		for i := range samples {
			if Typical(samples[i]) < Typical(samples[best]) {
				best = i
			}
		}
		if best == 2 {
			wins++
		}
	}
	if wins < races*93/100 {
		t.Errorf("the best won %d of %d races", wins, races)
	}
	if runs[5] != races || runs[2] < 3*races {
		t.Errorf("runs per contestant %v: want one a race for the hopeless, and several for the best", runs)
	}
}

func TestPinnedStayAndDoNotSetTheBar(t *testing.T) {
	truth := []float64{10, 11, 1, 100}
	r := rules
	r.Pinned = func(i int) bool { return i >= 2 }
	samples, err := Run(4, r, rand.New(rand.NewPCG(1, 1)), exactly(truth))
	if err != nil {
		t.Fatal(err)
	}
	for i, want := range []int{6, 6, 6, 6} {
		if len(samples[i]) != want {
			t.Errorf("contestant %d ran %d times, want %d", i, len(samples[i]), want)
		}
	}
}

func TestNegativeCostsDropOutsAndErrors(t *testing.T) {
	truth := []float64{-10, -9.9, 50, math.NaN()}
	samples, _ := Run(4, rules, rand.New(rand.NewPCG(1, 1)), exactly(truth))
	if len(samples[0]) != 6 || len(samples[1]) != 6 || len(samples[2]) != 1 || len(samples[3]) != 0 {
		t.Errorf("samples = %v", samples)
	}
	stop := errors.New("stop")
	if _, err := Run(2, rules, rand.New(rand.NewPCG(1, 1)), OneByOne(func(int) (float64, error) { return 0, stop })); !errors.Is(err, stop) {
		t.Errorf("err = %v", err)
	}
}

func exactly(costs []float64) Round {
	return OneByOne(func(i int) (float64, error) { return costs[i], nil })
}

// The machine is slow in the first two rounds, and one time is spoilt.
func TestLevellingIsFairToThoseWhoLeaveEarly(t *testing.T) {
	times := [][]float64{{15, 15, 10, 10, 10}, {16.5, 16.5, 11, 40, 11}, {18, 18, 12, 12, 12}, {19.5, 19.5}, {45}}
	levelled := Levelled(times)
	for i, want := range []float64{1, 1.1, 1.2, 1.3, 3} {
		if got := Median(levelled[i]) / Median(levelled[0]); math.Abs(got-want) > 1e-9 {
			t.Errorf("contestant %d takes %v times as long as the first, want %v", i, got, want)
		}
	}
	if times[0][0] != 15 {
		t.Error("the times were changed in place")
	}
}
