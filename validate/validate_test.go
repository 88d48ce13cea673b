package validate

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/attune/attune/model"
)

var inf = math.Inf(1)

func exact(size int64, costs ...float64) Case { return Case{Size: size, Pick: costs, Score: costs} }

func always(configurations ...int) []Choice {
	var choices []Choice
	for _, c := range configurations {
		choices = append(choices, Choice{Configuration: c})
	}
	return choices
}

func want(t *testing.T, name string, got, want float64) {
	t.Helper()
	if !(math.Abs(got-want) < 1e-4) {
		t.Errorf("%s = %v, want %v", name, got, want)
	}
}

func TestFiguresWorkedByHand(t *testing.T) {
	trial := Trial{
		Cases:      []Case{exact(5, 1, 9, 9), exact(1000, 10, 20, inf), exact(2000, 10, 8, 40), exact(10000, 100, 102, 400), exact(20000, 200, 100, 100)},
		Scored:     1000,
		Algorithms: []string{"a", "b", "b"},
		Ours:       Strategy{"ours", []Choice{{Configuration: 1}, {Overhead: 2.5}, {}, {Configuration: 1}, {Configuration: 2, Whole: 125}}},
		BestSingle: Strategy{"a", always(0, 0, 0, 0, 0)},
		Peers:      []Peer{{"rival", []float64{0, 25, 80, 0, 0}}},
		Shipped:    []float64{0, 20, 16, 200, 200},
		Landmarks:  []int{0, 1},
	}
	r := trial.Report()
	want(t, "inputs", float64(r.Inputs), 4)
	want(t, "share", r.Share, (0.8+0.8+100.0/102+0.8)/4)
	want(t, "bare share", r.BareShare, (1+0.8+100.0/102+1)/4)
	want(t, "interval", r.CI95, 3.182446*(100.0/102-0.8)/4)
	want(t, "accuracy", r.Accuracy, 0.5)
	want(t, "near accuracy", r.NearAccuracy, 0.75)
	want(t, "mean penalty", r.MeanPenalty, (0.25+0.02)/2)
	want(t, "worst penalty", r.WorstPenalty, 0.25)
	want(t, "mean", r.Mean, (12.5+10+102+125)/4)
	want(t, "oracle mean", r.OracleMean, 218.0/4)
	want(t, "best single share", r.BestSingleShare, (1+0.8+1+0.5)/4)
	want(t, "gap closed", r.GapClosed, (320-249.5)/(320-218))
	want(t, "b alone", r.Algorithms[1].Share, (0.5+1+100.0/102+1)/4)
	want(t, "random", r.RandomShare, (r.Algorithms[0].Share+r.Algorithms[1].Share)/2)
	want(t, "peer", r.Peers[0].Speedup, 4)
	want(t, "gain over shipped", r.Shipped.Gain, r.Share-0.5)
	want(t, "one landmark", r.Landmarks[0], 1)
	want(t, "two landmarks", r.Landmarks[1], math.Pow(1.25*2, 0.25))
	want(t, "decades", float64(len(r.BySize)), 3)
	want(t, "share of the unscored decade", r.BySize[0].Share, 1.0/9)
}

// With equal configurations any choice is as good as the oracle's. An oracle
// scored on the repeats it was picked on would put that at about 92%.
func TestNoiseDoesNotFlatterTheOracle(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 1))
	cases := make([]Case, 2000)
	for i := range cases {
		for range 10 {
			cases[i].Pick = append(cases[i].Pick, 1+0.05*rng.NormFloat64())
			cases[i].Score = append(cases[i].Score, 1+0.05*rng.NormFloat64())
		}
	}
	if f := Judge("", cases, make([]Choice, len(cases))); math.Abs(f.Share-1) > 0.01 {
		t.Errorf("share = %v, want 1", f.Share)
	}
}

func TestOracleIsAccurateAndMeasured(t *testing.T) {
	c := Case{Pick: []float64{1, inf, 5, 4}, Score: []float64{1, 2, 5, 6}, Missed: []bool{true, false, false, false}}
	if got := c.Oracle(); got != 3 {
		t.Errorf("oracle = %d, want 3", got)
	}
	f := Judge("", []Case{c, c}, always(0, 3))
	want(t, "satisfaction", f.Satisfaction, 0.5)
	want(t, "near accuracy", f.NearAccuracy, 0.5)
}

func TestMaximisedFitnessAndWeights(t *testing.T) {
	heavy := exact(1, -100, -50)
	heavy.Weight = 3
	trial := Trial{Cases: []Case{heavy, exact(1, -10, -20)}, Maximise: true, Ours: Strategy{"", always(1, 1)}, BestSingle: Strategy{"", always(0, 0)}}
	r := trial.Report()
	want(t, "share", r.Share, (3*0.5+1)/4)
	want(t, "mean", r.Mean, (150+20)/4.0)
}

func TestFollowPaysForItsPathAndFallsThrough(t *testing.T) {
	m := &model.Model{
		Attributes: []model.Attribute{{Name: "n", Kind: model.Int}, {Name: "order", Level: 1, Kind: model.Float}},
		Rankings:   [][]int{{0, 1}, {1, 0}},
		Tree:       model.Tree{{Column: 0, Threshold: 10, Yes: 1, No: 2}, {}, {Column: 1, Threshold: 0.5, Yes: 3, No: 4}, {}, {Ranking: 1}},
	}
	c := exact(1, inf, 7, 3)
	place, costs := []int{2, 0}, []float64{0, 100}
	if got := Follow(m, &c, place, []float64{5, 1}, costs, 0); got != (Choice{Configuration: 2}) {
		t.Errorf("small input: %+v", got)
	}
	if got := Follow(m, &c, place, []float64{50, 1}, costs, 0); got != (Choice{Configuration: 2, Overhead: 100}) {
		t.Errorf("large input: %+v", got)
	}
}

func TestAnAnswerThatDoesNotApplyEarnsNothing(t *testing.T) {
	m := &model.Model{Rankings: [][]int{{0, 1}}, Tree: model.Tree{{}}}
	cases := []Case{exact(1, inf, 7), exact(1, 3, 7)}
	cases[0].Refused = []bool{true, false}
	var choices []Choice
	for i := range cases {
		choices = append(choices, Follow(m, &cases[i], []int{0, 1}, nil, nil, 0))
	}
	if f := Judge("", cases, choices); f.Share != 0.5 || f.Accuracy != 0.5 || f.Refused != 1 {
		t.Errorf("%+v", f)
	}
}
