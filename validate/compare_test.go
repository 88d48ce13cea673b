package validate

import (
	"math"
	"testing"
)

func TestImprovementOverTheDefault(t *testing.T) {
	trial := Trial{
		Cases: []Case{exact(1, 8, 1), exact(1, 4, 2)}, Algorithms: []string{"a", "b"},
		Ours: Strategy{"ours", always(1, 1)}, BestSingle: Strategy{"b", always(1, 1)}, Default: &Strategy{"a", always(0, 0)},
	}
	d := trial.Report().Default
	want(t, "factor", d.Factor, 4)
	want(t, "upper bound", math.Log(d.High/4), 12.706205*math.Ln2)
	want(t, "mean", d.Mean, 6)

	trial.Cases[0] = exact(1, 8, 0)
	want(t, "factor where a fitness is 0", trial.Report().Default.Factor, 0)
}

func TestUnreachableInputsStandApartAndFallingShortEarnsNothing(t *testing.T) {
	lossy := func(missed ...bool) Case { c := exact(1, 1, 4); c.Missed = missed; return c }
	trial := Trial{
		Cases: []Case{lossy(false, false), lossy(true, false), lossy(true, true)}, Algorithms: []string{"rough", "fine"},
		Ours: Strategy{"ours", always(0, 0, 0)}, BestSingle: Strategy{"fine", always(1, 1, 1)},
	}
	r := trial.Report()
	want(t, "unreachable", float64(r.Unreachable), 1)
	want(t, "satisfaction", r.Satisfaction, 0.5)
	want(t, "share", r.Share, 1)
	want(t, "speed-up, of 4 where accurate and none where not", r.Baselines[1].Speedup, 2)
	trial.Default = &trial.BestSingle
	want(t, "factor over the default", trial.Report().Default.Factor, 2)
}

func TestEachSourceHasItsOwnStaticOracle(t *testing.T) {
	trial := Trial{
		Cases: []Case{exact(1, 1, 3), exact(1, 4, 1), exact(1, 5, 1)}, Algorithms: []string{"a", "b"},
		Ours: Strategy{"ours", always(0, 1, 1)}, BestSingle: Strategy{"a", always(0, 0, 0)},
	}
	if r := trial.Report(); r.BySource != nil {
		t.Errorf("one source gives %v", r.BySource)
	}
	trial.Cases[2].Real = true
	sources := trial.Report().BySource
	want(t, "speed-up on real inputs, where b is always best", sources[0].Baselines[1].Speedup, 1)
	want(t, "speed-up on synthetic inputs over b", sources[1].Baselines[1].Speedup, math.Sqrt(3))
	want(t, "its interval", math.Log1p(sources[1].Baselines[1].SpeedupCI95), 12.706205*math.Log(3)/2)
}

func TestGapIsClosedOnTheSameCases(t *testing.T) {
	trial := Trial{
		Cases: []Case{exact(0, 2, 1), exact(0, 100, inf)}, Algorithms: []string{"a", "b"},
		Ours: Strategy{"ours", always(1, 1)}, BestSingle: Strategy{"a", always(0, 0)},
	}
	want(t, "gap closed", trial.Report().GapClosed, 1)

	trial.Cases = []Case{exact(0, 3, 2, 1), exact(0, inf, 100, 1)}
	trial.Algorithms = []string{"a", "b", "c"}
	want(t, "gap closed where the best single has gaps", trial.Report().GapClosed, 0.5)
}
