package learners

import (
	"context"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"reflect"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/attune/attune/internal/lists"
	"github.com/attune/attune/model"
)

func stepTable(rows int) *Table {
	return fill(newTable(2, float("x")), rows, 1, func(row *Row, _ *rand.Rand) { row.Fitness = prefer(row.Values[0] < 0.3) })
}

func TestEvaluate(t *testing.T) {
	table := newTable(3, sampled("a", 1), sampled("b", 1), sampled("c", 1))
	table.StepCost, table.Needs = 0.5, [][]int{{0}, {0, 1}, {2}}
	m := table.blank()
	m.Rankings = [][]int{{0, 1, 2}, {2, 1, 0}}
	m.Tree = model.Tree{{Column: 0, Threshold: 1, Yes: 1, No: 2}, {Column: 1, Threshold: 1, Yes: 3, No: 4}, {}, {Ranking: 1}, {}}
	row := Row{Values: []float64{0, 0, 0}, Costs: []float64{10, 100, 1000}, Fitness: []float64{1, 2, inf}}
	if got, want := table.Evaluate(m, &row), (Outcome{Configuration: 1, Overhead: 111}); got != want {
		t.Errorf("got %+v, want %+v", got, want)
	}
	table.Rows = []Row{row}
	if free := table.WithoutCosts(); free.Evaluate(m, &free.Rows[0]).Overhead != 0 || table.Rows[0].Costs == nil {
		t.Error("WithoutCosts left a cost, or changed the original")
	}
}

func TestScoreFigures(t *testing.T) {
	// Configuration 0 is the best on 6 rows of 10, near on 2, and twice as slow on 2.
	table := newTable(2)
	for i := range 100 {
		table.Rows = append(table.Rows, Row{Fitness: [][]float64{{1, 9}, {1, 9}, {1, 9}, {1.02, 1}, {2, 1}}[i%5]})
	}
	s := crossValidate(t, table, Single{})
	got := []float64{s.Accuracy, s.NearAccuracy, s.Loss, s.CI95, s.Satisfaction, float64(s.Folds), float64(s.Inputs)}
	for i, want := range []float64{0.6, 0.8, 0.2*(1-1/1.02) + 0.1, 0, 1, 10, 90} {
		if math.Abs(got[i]-want) > 1e-9 {
			t.Errorf("figure %d is %v, want %v", i, got[i], want)
		}
	}
	// Accuracies 0.5 and 1 have a standard error of 0.25, and t(0.975, 1) is 12.706.
	if s := summarize([]tally{{weight: 2, best: 1}, {weight: 2, best: 2}}); math.Abs(s.CI95-0.25*12.706) > 1e-3 {
		t.Errorf("the interval is %v", s.CI95)
	}
}

func TestFolds(t *testing.T) {
	table := stepTable(200)
	for i := range table.Rows {
		table.Rows[i].TrainOnly = i >= 190
		if i < 60 {
			table.Rows[i].Group = fmt.Sprint(i % 15)
		}
	}
	c, err := prepare(table)
	if err != nil {
		t.Fatal(err)
	}
	folds := c.makeFolds(10, 1)
	home := map[string]int{}
	var firsts []int
	for f, rows := range folds {
		for _, i := range rows {
			group := table.Rows[i].Group
			if at, seen := home[group]; seen && group != "" && at != f {
				t.Errorf("group %s is in folds %d and %d", group, at, f)
			}
			home[group] = f
		}
		firsts = append(firsts, len(lists.Filter(rows, func(i int32) bool { return c.examples[i].label == 0 })))
	}
	if all := slices.Sorted(slices.Values(slices.Concat(folds...))); !slices.Equal(all, c.all()[:190]) {
		t.Errorf("the folds hold %v", all)
	}
	if slices.Max(firsts)-slices.Min(firsts) > 1 {
		t.Errorf("not stratified: %v", firsts)
	}
	if reflect.DeepEqual(folds, c.makeFolds(10, 2)) {
		t.Error("the seed has no effect")
	}
}

func TestGroupsDoNotLeak(t *testing.T) {
	// Labels are random, and each row has ten copies.
	table := fill(newTable(2, float("x")), 60, 1, func(row *Row, random *rand.Rand) {
		row.Fitness, row.Group = prefer(random.IntN(2) == 0), fmt.Sprint(row.Values)
	})
	table.Rows = slices.Repeat(table.Rows, 10)
	if s := crossValidate(t, table, ID3{}); s.Accuracy > 0.7 {
		t.Errorf("accuracy %v on random labels", s.Accuracy)
	}
}

func TestSelectIsDeterministic(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(0))
	table := sortingTable(120, 10, 0.03, 1)
	var results []*Selection
	for _, processors := range []int{1, 5} {
		runtime.GOMAXPROCS(processors)
		results = append(results, mustSelect(t, table, Options{Learners: everyLearner()[:10], Seed: 3, Folds: 3, Effort: 0.05}))
	}
	if !reflect.DeepEqual(results[0], results[1]) {
		t.Errorf("%+v\ndiffers from\n%+v", results[0], results[1])
	}
}

func TestSmallEffortLeavesOutDearLearners(t *testing.T) {
	s := mustSelect(t, sortingTable(1500, 20, 0.03, 1), Options{Effort: 0.05})
	for i, name := range []string{"id3", "neural", "bayes"} {
		if s.Scores[i].Learner != name || s.Scores[i].Folds != 10 {
			t.Errorf("score %d is %+v", i, s.Scores[i])
		}
	}
	if slices.ContainsFunc(s.Scores, func(s Score) bool { return s.Learner == "subsets" }) || s.Scores[0].Inputs > 500 {
		t.Errorf("%d learners ran, and id3 learned from %d rows", len(s.Scores), s.Scores[0].Inputs)
	}
	if p := s.Model.Provenance; p.Learner != "costtree" || p.Inputs != 1500 || p.CrossValidation != s.Scores[s.Chosen].CrossValidation {
		t.Errorf("provenance %+v", p)
	}
}

func TestChoice(t *testing.T) {
	score := func(size, accuracy float64, losses ...float64) Score {
		return Score{CrossValidation: model.CrossValidation{Accuracy: accuracy, Loss: (losses[0] + losses[1]) / 2}, size: size, foldLosses: losses}
	}
	for name, c := range map[string]struct {
		by     Criterion
		scores []Score
		want   int
	}{
		"least loss":            {ByLoss, []Score{score(1, 0.9, 2, 2), score(9, 0.5, 1, 1)}, 1},
		"by accuracy":           {ByAccuracy, []Score{score(1, 0.9, 2, 2), score(9, 0.5, 1, 1)}, 0},
		"simpler within noise":  {ByLoss, []Score{score(9, 0, 1, 1), score(1, 0, 0.9, 1.12)}, 1},
		"steadily worse":        {ByLoss, []Score{score(9, 0, 1, 1), score(1, 0, 1.01, 1.01)}, 0},
		"noisy but much worse":  {ByLoss, []Score{score(9, 0, 1, 1), score(1, 0, 0, 3)}, 0},
		"equal, so the simpler": {ByLoss, []Score{score(9, 0, 0, 0), score(1, 0, 0, 0)}, 1},
	} {
		s := selector{preparedTable: &preparedTable{Table: &Table{}}, Options: Options{By: c.by}, folds: make([][]int32, 2)}
		if got, _ := s.choose(c.scores); got != c.want {
			t.Errorf("%s: chose %d", name, got)
		}
	}
}

func TestErraticLeadGoesToTheForest(t *testing.T) {
	table := stepTable(50) // the best single configuration loses about 0.3
	for name, c := range map[string]struct {
		relative bool
		forest   []float64
		want     int
	}{
		"erratic":           {false, []float64{0.3, 0, 0.3, 0}, 1},
		"significant":       {false, []float64{0.3, 0.25, 0.3, 0.25}, 0},
		"little at stake":   {false, []float64{0.102, 0.099, 0.102, 0.099}, 0},
		"losses with bound": {true, []float64{0.3, 0, 0.3, 0}, 0},
	} {
		table.Relative = c.relative
		s, err := newSelector(table, Options{Folds: 4})
		if err != nil {
			t.Fatal(err)
		}
		scores := []Score{{Learner: "id3", foldLosses: []float64{0.1, 0.1, 0.1, 0.1}}, {Learner: "forest", size: 9, foldLosses: c.forest}}
		scores[0].Loss, scores[1].Loss = 0.1, (c.forest[0]+c.forest[1])/2
		if got, _ := s.choose(scores); got != c.want {
			t.Errorf("%s: chose %s", name, scores[got].Learner)
		}
	}
}

func TestLeadOnAFewScoredRowsGoesToTheCostTree(t *testing.T) {
	for name, c := range map[string]struct {
		scored int
		tree   []float64
		want   int
	}{
		"within noise": {20, []float64{0.2, 0.05, 0.2, 0.05}, 1},
		"significant":  {20, []float64{0.2, 0.19, 0.2, 0.19}, 0},
		"many scored":  {250, []float64{0.2, 0.05, 0.2, 0.05}, 0},
	} {
		table := stepTable(600)
		for i := range table.Rows[c.scored:] {
			table.Rows[c.scored+i].TrainOnly = true
		}
		s, err := newSelector(table, Options{Folds: 4})
		if err != nil {
			t.Fatal(err)
		}
		scores := []Score{{Learner: "apriori", foldLosses: []float64{0.1, 0.1, 0.1, 0.1}}, {Learner: "costtree", size: 9, foldLosses: c.tree}}
		scores[0].Loss, scores[1].Loss = 0.1, (c.tree[0]+c.tree[1])/2
		if got, _ := s.choose(scores); got != c.want {
			t.Errorf("%s: chose %s", name, scores[got].Learner)
		}
	}
}

func TestVariableAccuracy(t *testing.T) {
	// The fast configuration is good below x = 0.4, and beyond it only by luck.
	table := fill(newTable(2, float("x")), 400, 1, func(row *Row, random *rand.Rand) {
		row.Fitness, row.Accuracy = []float64{1, 10}, []float64{0.9, 0.95}
		if row.Values[0] > 0.4 && random.IntN(2) == 0 {
			row.Accuracy[0] = 0.1
		}
	})
	table.Goal = &Goal{Threshold: 0.8}
	o := Options{Learners: []Learner{apriori{}, CostTree{}}, Folds: 5}
	s := mustSelect(t, table, o)
	if chosen := s.Scores[s.Chosen]; s.Unsatisfied || chosen.Satisfaction < 0.95 || chosen.Lambda <= 0.5 || first(s.Model, 0.2) != 0 || first(s.Model, 0.8) != 1 {
		t.Errorf("%+v\n%s", s, s.Model.Text())
	}

	for i := 0; i < len(table.Rows); i += 3 {
		table.Rows[i].Accuracy = []float64{0.1, 0.2}
	}
	s = mustSelect(t, table, o)
	if s.Unsatisfied || s.Scores[s.Chosen].Satisfaction < 0.95 {
		t.Errorf("a third of the inputs out of reach: %+v", s)
	}

	table.Goal.Threshold = 0.99
	s = mustSelect(t, table, o)
	if !s.Unsatisfied || first(s.Model, 0.2) != 1 {
		t.Errorf("out of reach: %+v\n%s", s, s.Model.Text())
	}
}

func TestUnmeasuredIsNotInaccurate(t *testing.T) {
	// The fast configuration is good below x = 0.5, and ran on half of the rows.
	table := fill(newTable(2, float("x")), 400, 1, func(row *Row, random *rand.Rand) {
		row.Fitness, row.Accuracy = []float64{1, 1.2}, []float64{1.5 - row.Values[0], 1}
		if random.IntN(2) == 0 {
			row.Fitness[0], row.Accuracy[0] = nan, nan
		}
	})
	table.Goal = &Goal{Threshold: 1}
	s := mustSelect(t, table, Options{Learners: []Learner{CostTree{}}, Folds: 5})
	if s.Scores[0].Satisfaction < 0.97 || first(s.Model, 0.2) != 0 || first(s.Model, 0.8) != 1 {
		t.Errorf("%+v\n%s", s, s.Model.Text())
	}
}

func TestCensoredRunIsALowerBound(t *testing.T) {
	// Taken as times, the bounds would make configuration 1 the best single one.
	table := newTable(2)
	for i := range 30 {
		table.Rows = append(table.Rows, []Row{
			{Fitness: []float64{1, 1.1}, Censored: []bool{false, true}},
			{Fitness: []float64{1, 1.1}, Censored: []bool{false, true}},
			{Fitness: []float64{1.3, 1}},
		}[i%3])
	}
	table.Rows = append(table.Rows, Row{Fitness: []float64{1, 1.2}}, Row{Fitness: []float64{1, 0.5}, Censored: []bool{false, true}})
	if m := train(t, table, Single{}); first(m) != 0 {
		t.Error("a bound was taken for a time")
	}
	if c, _ := prepare(table); c.examples[31].label != 0 {
		t.Error("a censored run was labelled the best")
	}
}

func TestUnmeasuredRunsAreEstimated(t *testing.T) {
	times := func(x float64) []float64 { return []float64{1 + 4*x, 5 - 4*x, 2.5, 9} }
	sparse := fill(newTable(4, float("x")), 400, 1, func(row *Row, random *rand.Rand) {
		row.Fitness = times(row.Values[0])
		row.Fitness[random.IntN(4)] = nan
	})
	full := fill(newTable(4, float("x")), 400, 2, func(row *Row, _ *rand.Rand) { row.Fitness = times(row.Values[0]) })
	if loss := meanLoss(full, train(t, sparse, CostTree{})); loss > 0.005 {
		t.Errorf("loses %v", loss)
	}
}

func TestWeightsAndPriorRows(t *testing.T) {
	table := newTable(2)
	table.Rows = []Row{{Fitness: prefer(true)}, {Fitness: prefer(true)}, {Fitness: prefer(false), Weight: 5, TrainOnly: true}}
	if s := crossValidate(t, table, Single{}); s.Folds != 2 || s.Accuracy != 0 || s.Inputs != 2 {
		t.Errorf("%+v", s)
	}
}

func TestTooFewRowsToCrossValidate(t *testing.T) {
	if s := mustSelect(t, stepTable(1), Options{}); s.Scores[s.Chosen].Learner != "single" || s.Scores[s.Chosen].Folds != 0 {
		t.Errorf("%+v", s)
	}
}

func TestLearningCurve(t *testing.T) {
	curve, err := LearningCurve(t.Context(), stepTable(300), ID3{}, []int{3, 1000}, Options{})
	if err != nil {
		t.Fatal(err)
	}
	if curve[0].Inputs != 3 || curve[1].Inputs != 270 || curve[0].Accuracy > 0.9 || curve[1].Accuracy < 0.98 {
		t.Errorf("%+v", curve)
	}
}

func TestNestedNeverSeesTheFold(t *testing.T) {
	// The two folds disagree, so a model of the other fold is always wrong.
	table, folds := newTable(2, float("fold")), []int(nil)
	for i := range 40 {
		table.Rows, folds = append(table.Rows, Row{Values: []float64{float64(i % 2)}, Fitness: prefer(i%2 == 0)}), append(folds, 7*(i%2))
	}
	result, err := Nested(t.Context(), table, folds, Options{Effort: 0.02})
	if err != nil {
		t.Fatal(err)
	}
	for i, o := range result.Outcomes {
		if o.Configuration == i%2 || len(result.Chosen) != 2 {
			t.Fatalf("row %d: %+v, chosen %v", i, o, result.Chosen)
		}
	}
}

func TestCancel(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := Select(ctx, stepTable(50), Options{}); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}

func TestBadInput(t *testing.T) {
	for want, spoil := range map[string]func(*Table, *Options){
		"row 3: 0 values for 1 attributes":       func(t *Table, _ *Options) { t.Rows[3].Values = nil },
		"row 2: 1 fitnesses":                     func(t *Table, _ *Options) { t.Rows[2].Fitness = []float64{1} },
		"row 1: attribute x cannot be +Inf":      func(t *Table, _ *Options) { t.Rows[1].Values[0] = inf },
		`"c1" cannot have the fitness -1`:        func(t *Table, _ *Options) { t.Rows[0].Fitness[1] = -1 },
		"row 0: cost 0 is NaN":                   func(t *Table, _ *Options) { t.Rows[0].Costs = []float64{nan} },
		"row 0: 0 accuracies":                    func(t *Table, _ *Options) { t.Goal = &Goal{} },
		"no measurements":                        func(t *Table, _ *Options) { t.Rows = nil },
		"0 configurations":                       func(t *Table, _ *Options) { t.Configurations = nil },
		"no column 4":                            func(t *Table, _ *Options) { t.Terms = [][]model.Term{{{{Column: 4}}}, nil} },
		"at least 2 folds":                       func(_ *Table, o *Options) { o.Folds = 1 },
		"analytical: the problem gives no terms": func(_ *Table, o *Options) { o.Learners = []Learner{analytical{}} },
	} {
		table, o := stepTable(5), Options{}
		spoil(table, &o)
		if _, err := Select(t.Context(), table, o); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
	if _, err := ByName("id3", "svm"); err == nil || !strings.Contains(err.Error(), `"svm"; the learners are id3, neural, bayes`) {
		t.Errorf("got %v", err)
	}
}

// BenchmarkSelect cross-validates every candidate, with no bound on effort.
func BenchmarkSelect(b *testing.B) {
	for _, rows := range []int{2000, 20000} {
		b.Run(fmt.Sprintf("%dx30", rows), func(b *testing.B) {
			table := sortingTable(rows, 30, 0.03, 1)
			table.Terms = slices.Repeat([][]model.Term{{{{}}, {{}, {Of: model.Log2}}, {{}, {Column: 2, Power: -1}}}}, 30)
			for b.Loop() {
				if _, err := Select(b.Context(), table, Options{}); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
