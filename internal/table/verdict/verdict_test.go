package verdict

import (
	"math"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/attune/attune/internal/measure/worker"
	"github.com/attune/attune/model"
	"github.com/attune/attune/problem"
)

var columns = []model.Attribute{
	{Name: "size", Kind: model.Int}, {Name: "type", Kind: model.Enum, Values: []string{"int", "float"}}, {Name: "order", Level: 1, Kind: model.Float},
}

// stump returns a model that chooses yes or no by one test.
func stump(attributes []model.Attribute, test model.Node, yes, no string) *model.Model {
	test.Yes, test.No = 1, 2
	return &model.Model{
		Problem: "p", Attributes: attributes, Configurations: []model.Configuration{{Text: yes}, {Text: no}},
		Rankings: [][]int{{0, 1}, {1, 0}}, Tree: model.Tree{test, {}, {Ranking: 1}},
	}
}

// The old model has other columns, and its enum another order.
var (
	old     = stump([]model.Attribute{{Name: "type", Kind: model.Enum, Values: []string{"float", "int"}}}, model.Node{Values: []int{1}}, "old int", "old float")
	learned = stump(columns, model.Node{Column: 2, Threshold: 0.5}, "new mixed", "new sorted")
)

// race returns pairs of sizes from 100 to greatest, with 1% of noise.
func race(seed uint64, greatest, orderCost float64, speedup func(size, kind, order float64) float64) (pairs []Pair) {
	random := rand.New(rand.NewPCG(seed, 1))
	for range 400 {
		size, kind, order := math.Round(100*math.Pow(greatest/100, random.Float64())), float64(random.IntN(2)), random.Float64()
		pairs = append(pairs, Pair{
			Input:      problem.Input{Size: int64(size), Recipe: problem.Values{}.WithFloat("order", order)},
			Attributes: worker.Attributes{Values: []float64{size, kind, order}, Costs: []float64{0, 0, orderCost}},
			Old:        size, New: size / speedup(size, kind, order) * math.Exp(0.01*random.NormFloat64()),
		})
	}
	return pairs
}

func expectChoices(t *testing.T, m *model.Model, want map[[3]float64]string) {
	t.Helper()
	if err := m.Validate(); err != nil {
		t.Fatal(err)
	}
	for values, choice := range want {
		if got := m.Configurations[m.Rankings[m.Choose(func(c int) float64 { return values[c] })][0]].Text; got != choice {
			t.Errorf("%v gets %q, want %q, from\n%s", values, got, choice, m.Text())
		}
	}
}

func always(speedup float64) func(_, _, _ float64) float64 {
	return func(_, _, _ float64) float64 { return speedup }
}

func TestOnlyAWinReplaces(t *testing.T) {
	for seed := range uint64(20) {
		for speedup, want := range map[float64]*model.Model{0.8: old, 1: old, 1.1: learned} {
			if Decide(old, learned, race(seed, 1e7, 0, always(speedup)), true) != want {
				t.Errorf("seed %d: the wrong predictor stands after a speed-up of %v", seed, speedup)
			}
		}
	}
}

func TestALossIsKeptOutOfAGreatGain(t *testing.T) {
	pairs := race(1, 1e7, 0, func(size, kind, order float64) float64 {
		if kind == 1 && size > 1e5 && order > 0.5 {
			return 0.85
		}
		return 2
	})
	expectChoices(t, Decide(old, learned, pairs, true), map[[3]float64]string{
		{1e6, 1, 0.9}: "old float", {1e9, 1, 0.9}: "old float", {1e6, 1, 0.1}: "new mixed", {1e6, 0, 0.9}: "new sorted", {1e3, 1, 0.9}: "new sorted",
	})
}

func TestSizesThatWereNotRacedStay(t *testing.T) {
	expectChoices(t, Decide(old, learned, race(1, 1e4, 0, always(2)), false), map[[3]float64]string{
		{5e3, 0, 0.1}: "new mixed", {1e6, 0, 0.1}: "old int", {1e6, 1, 0.1}: "old float",
	})
}

func TestWhatStaysPaysForNoDearAttribute(t *testing.T) {
	pairs := race(1, 1e7, 100, func(_, _, order float64) float64 { return 2 - 1.5*math.Round(order) })
	expectChoices(t, Decide(old, learned, pairs, true), map[[3]float64]string{
		{300, 0, 0.1}: "old int", {1e6, 0, 0.1}: "new mixed", {1e6, 0, 0.9}: "old int",
	})
}

func TestAFailureReplacesNothingAroundIt(t *testing.T) {
	pairs := race(1, 1e7, 0, always(2))
	pairs[0].Spoilt = true
	m := Decide(old, learned, pairs, true)
	if got := m.Configurations[m.Rankings[m.Choose(func(c int) float64 { return pairs[0].Values[c] })][0]].Text; !strings.HasPrefix(got, "old") {
		t.Errorf("the input on which the new predictor failed gets %q", got)
	}
}

func TestGainCoversTheTruth(t *testing.T) {
	sorted := func(size, _, order float64) float64 {
		if size >= 1e5 && order > 0.5 {
			return 2
		}
		return 1
	}
	truth, covered := math.Pow(2, 0.4*0.5), 0
	for seed := range uint64(100) {
		if gain := GainOf(race(seed, 1e7, 0, sorted)); math.Abs(gain.Speedup-truth) < gain.CI95 && gain.CI95 < 0.04 {
			covered++
		}
	}
	if covered < 90 {
		t.Errorf("%d of 100 intervals are narrow and hold the true gain", covered)
	}
	p := &problem.Problem{Traits: problem.Traits{SizeUnit: "keys", Label: func(recipe problem.Values) string {
		return []string{"mixed input", "sorted input"}[int(2*recipe.Float("order"))]
	}}}
	if got, want := Most(p, race(1, 1e7, 0, sorted)), "on sorted input above 10⁵ keys"; got != want {
		t.Errorf("the gain is most %q, want %q", got, want)
	}
	if got := Most(p, race(1, 1e7, 0, always(1.2))); got != "" {
		t.Errorf("an even gain is most %q", got)
	}
}
