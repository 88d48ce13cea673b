package learners

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/attune/attune/internal/run/finite"

	"gonum.org/v1/gonum/floats"

	"github.com/attune/attune/model"
)

func TestEveryLearnerFindsACrossover(t *testing.T) {
	crossover := func(seed uint64) *Table {
		table := fill(newTable(3, float("x"), float("noise")), 300, seed, func(row *Row, _ *rand.Rand) {
			row.Fitness = []float64{1 + 4*row.Values[0], 5 - 4*row.Values[0], 9}
		})
		table.Terms = slices.Repeat([][]model.Term{{{{Column: 0}}}}, 3)
		return table
	}
	for _, l := range everyLearner() {
		loss := meanLoss(crossover(2), train(t, crossover(1), l))
		if constant := l == (apriori{}) || l == (Single{}); constant && loss < 0.2 || !constant && loss > 0.02 {
			t.Errorf("%s loses %.3f", l.Name(), loss)
		}
	}
}

// Tiny tables with missing, constant and extreme values, inapplicable, censored
// and unmeasured runs must all give valid models.
func TestEveryLearnerSurvivesOddTables(t *testing.T) {
	for seed := range uint64(40) {
		random := rand.New(rand.NewPCG(seed, 0))
		pick := func(values ...float64) float64 { return values[random.IntN(len(values))] }
		attributes := []model.Attribute{
			{Name: "n", Kind: model.Int, Log: true}, {Name: "e", Kind: model.Enum, Values: []string{"a", "b", "c"}},
			{Name: "b", Kind: model.Bool}, sampled("s", 1), sampled("s", 2),
		}[:random.IntN(6)]
		k := 1 + random.IntN(4)
		table := newTable(k, attributes...)
		table.Relative, table.StepCost, table.Terms = seed%2 == 0, pick(0, 0.01), slices.Repeat([][]model.Term{{{}}}, k)
		if seed%3 == 0 {
			table.Goal = &Goal{Threshold: 0.5}
		}
		for range 1 + random.IntN(1+int(seed)) {
			row := Row{Weight: pick(0, 0.1, 5), Costs: []float64{0, 0, 0, pick(0, 1), 2}, TrainOnly: random.IntN(9) == 0}
			row.Values = []float64{pick(0, -3, 7, 1e18), pick(0, 1, 2, nan), pick(0, 1, nan), pick(nan, 1e308, -1e308, 5e-324), 4}[:len(attributes)]
			for range k {
				row.Fitness = append(row.Fitness, pick(0, 1, 1, 2, 1e30, inf, nan))
				row.Censored, row.Accuracy = append(row.Censored, random.IntN(5) == 0), append(row.Accuracy, pick(0, 1, nan))
			}
			table.Rows = append(table.Rows, row)
		}
		table.Rows[0].Fitness[0] = 1
		s, err := Select(t.Context(), table, Options{Learners: everyLearner(), Folds: 2, Effort: 0.01})
		if err != nil {
			t.Fatalf("seed %d: %v", seed, err)
		}
		for i, l := range everyLearner() {
			if score := s.Scores[i]; !finite.Is(score.Loss + score.Accuracy + score.CI95 + score.LossCI95) {
				t.Errorf("seed %d: %+v", seed, score)
			}
			if _, err := Train(t.Context(), table, l, Options{Effort: 0.001}); err != nil {
				t.Errorf("seed %d: %v", seed, err)
			}
		}
	}
}

func TestNetworkGradient(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	net := newNetwork([]int{4, 6, 5, 3}, random)
	for i := range net.parameters {
		net.parameters[i] = random.NormFloat64() / 2
	}
	x, target := []float64{0.3, -1.2, 0.8, 2}, []float64{0.7, 0.3, 0}
	const weight, h = 1.5, 1e-6
	objective := func() (sum float64) {
		for k, p := range net.forward(x) {
			sum -= weight * target[k] * math.Log(p)
		}
		return sum
	}
	net.backPropagate(x, target, weight)
	if floats.Norm(net.slopes[0].Biases, 2) == 0 {
		t.Fatal("no gradient reaches the first layer")
	}
	for i, p := range net.parameters {
		net.parameters[i] = p + h
		above := objective()
		net.parameters[i] = p - h
		below := objective()
		net.parameters[i] = p
		if want := (above - below) / (2 * h); math.Abs(net.gradient[i]-want) > 1e-7 {
			t.Errorf("parameter %d: gradient %g, numerically %g", i, net.gradient[i], want)
		}
	}
}

func TestNeuralHiddenSizes(t *testing.T) {
	table := fill(newTable(2, float("x")), 20, 1, func(row *Row, _ *rand.Rand) { row.Fitness = prefer(row.Values[0] < 0.5) })
	if got, want := train(t, table, Neural{Hidden: [2]int{5, 3}}).Text(), "dense layers of 1 → 5 → 3 → 2 values\n"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
	if _, err := Train(t.Context(), table, Neural{Hidden: [2]int{-1, 3}}, Options{}); err == nil {
		t.Error("a negative size was accepted")
	}
}

func TestID3Prunings(t *testing.T) {
	table := fill(newTable(2, model.Attribute{Name: "x", Kind: model.Bool}, float("noise")), 400, 1, func(row *Row, random *rand.Rand) {
		row.Values[0], row.Values[1] = math.Round(row.Values[0]), math.Round(30*row.Values[1])
		row.Fitness = prefer((row.Values[0] == 1) != (random.IntN(10) == 0))
	})
	grown := len(train(t, table, ID3{Pruning: PruneNothing}).Tree)
	for _, p := range []Pruning{PruneError, PruneChiSquare, PruneBoth} {
		if m := train(t, table, ID3{Pruning: p}); len(m.Tree) < 3 || len(m.Tree) > grown/2 || m.Tree[0].Column != 0 {
			t.Errorf("pruning %d leaves, of %d nodes:\n%s", p, grown, m.Text())
		}
	}
}

func TestExactThresholdMatchesExhaustiveSearch(t *testing.T) {
	for _, cut := range []float64{0.003, 0.137, 0.5, 0.991} {
		table := fill(newTable(2, float("x")), 1500, 3, func(row *Row, _ *rand.Rand) { row.Fitness = prefer(row.Values[0] < cut) })
		for _, l := range []Learner{ID3{}, CostTree{}} {
			m := train(t, table, l)
			if l.Name() == "costtree" && cut < 0.005 {
				if len(m.Tree) != 1 {
					t.Errorf("a handful of rows on the edge got a leaf:\n%s", m.Text())
				}
			} else if len(m.Tree) != 3 || meanLoss(table, m) != 0 {
				t.Errorf("%s, cut at %v:\n%s", l.Name(), cut, m.Text())
			}
		}
	}
}

func TestThresholdsLieMidway(t *testing.T) {
	for log, want := range map[bool]float64{false: 5050, true: 1000} {
		table := newTable(2, model.Attribute{Name: "n", Kind: model.Int, Log: log})
		for i := range 20 {
			table.Rows = append(table.Rows, Row{Values: []float64{[]float64{100, 10000}[i%2]}, Fitness: prefer(i%2 == 0)})
		}
		if m := train(t, table, CostTree{}); m.Tree[0].Threshold != want {
			t.Errorf("log %v: want a threshold of %v in\n%s", log, want, m.Text())
		}
	}
}

func TestLearnersPayForAttributes(t *testing.T) {
	// Both levels tell the answer, but level 2 costs as much as a wrong choice.
	table := fill(newTable(2, sampled("s", 2), sampled("s", 1)), 300, 1, func(row *Row, random *rand.Rand) {
		row.Values[1] = row.Values[0] + 0.01*random.NormFloat64()
		row.Fitness, row.Costs = prefer(row.Values[0] < 0.5), []float64{1, 0.01}
	})
	for _, l := range []Learner{CostTree{}, subsets{}, incremental{}, forest{}} {
		if loss := meanLoss(table, train(t, table, l)); loss > 0.06 {
			t.Errorf("%s loses %.3f", l.Name(), loss)
		}
	}
}

func TestCostTreeSamplesOnlyWhereItPays(t *testing.T) {
	table := fill(newTable(2, float("size"), sampled("s", 1)), 600, 1, func(row *Row, _ *rand.Rand) {
		row.Fitness, row.Costs = prefer(row.Values[1] < 0.5), []float64{0, 0.001}
		if row.Values[0] < 0.4 {
			row.Costs[1] = 3
		}
	})
	m := train(t, table, CostTree{})
	for size, want := range map[float64]bool{0.1: false, 0.9: true} {
		asked := false
		m.Choose(func(column int) float64 { asked = asked || column == 1; return size })
		if asked != want {
			t.Errorf("at size %v, sampled: %v\n%s", size, asked, m.Text())
		}
	}
}

func TestCostTreeMinimisesLossNotLabels(t *testing.T) {
	// Configuration 2 is never the best, and always close.
	table := fill(newTable(3, float("noise")), 300, 1, func(row *Row, random *rand.Rand) {
		row.Fitness = append(prefer(random.IntN(2) == 0), 1.02)
	})
	if m := train(t, table, CostTree{}); len(m.Tree) != 1 || first(m, 0) != 2 {
		t.Errorf("got\n%s", m.Text())
	}
}

func TestCostTreeSolvesExclusiveOr(t *testing.T) {
	xor := func(seed uint64) *Table {
		return fill(newTable(2, float("x"), float("y"), float("noise")), 500, seed, func(row *Row, _ *rand.Rand) {
			row.Fitness = prefer(row.Values[0] < 0.5 != (row.Values[1] < 0.5))
		})
	}
	if m := train(t, xor(1), CostTree{}); meanLoss(xor(2), m) > 0.01 {
		t.Errorf("got\n%s", m.Text())
	}
}

func TestCostTreeOnNoisyTimes(t *testing.T) {
	table, fresh := sortingTable(1000, 30, 0.03, 1), sortingTable(2000, 30, 0, 2)
	tree, id3 := meanLoss(fresh, train(t, table, CostTree{})), meanLoss(fresh, train(t, table, ID3{}))
	if tree > 0.05 || tree > id3/2 {
		t.Errorf("the cost tree loses %.3f, and ID3 %.3f", tree, id3)
	}
}

func TestMissingValuesTellSomething(t *testing.T) {
	table := fill(newTable(2, float("x")), 200, 1, func(row *Row, random *rand.Rand) {
		row.Fitness = prefer(random.IntN(3) == 0)
		if row.Fitness[0] == 1 {
			row.Values[0] = nan
		}
	})
	for _, l := range []Learner{ID3{}, CostTree{}, forest{}, Neural{}} {
		if m := train(t, table, l); first(m, nan) != 0 || first(m, 0.5) != 1 {
			t.Errorf("%s ignores that a value is missing", l.Name())
		}
	}
}

func TestRankingsFallThroughWell(t *testing.T) {
	// Where 0 does not apply, 2 is the stand-in, although 1 is better on the whole.
	table := fill(newTable(3), 100, 1, func(row *Row, random *rand.Rand) {
		row.Fitness = []float64{1, 1.2, 9}
		if random.IntN(5) == 0 {
			row.Fitness = []float64{inf, 3, 2}
		}
	})
	for _, l := range []Learner{Single{}, apriori{}, CostTree{}, bayes{}, forest{}} {
		if m := train(t, table, l); meanLoss(table, m) != 0 {
			t.Errorf("%s ranks %v", l.Name(), m.Rankings)
		}
	}
}

func TestIncrementalStopsEarly(t *testing.T) {
	// The second attribute matters only where the first is in the middle.
	table := fill(newTable(2, sampled("a", 1), sampled("b", 1)), 1500, 1, func(row *Row, _ *rand.Rand) {
		a, b := row.Values[0], row.Values[1]
		row.Fitness, row.Costs = prefer(a < 0.25 || a < 0.75 && b < 0.5), []float64{0.01, 0.05}
	})
	m := train(t, table, incremental{})
	for a, want := range map[float64]int{0.05: 1, 0.45: 2} {
		asked := 0
		m.Choose(func(column int) float64 { asked++; return []float64{a, 0.9}[column] })
		if asked != want {
			t.Errorf("at a = %v, examined %d attributes, want %d", a, asked, want)
		}
	}
}

func TestAnalyticalRecoversWeightsAndExtrapolates(t *testing.T) {
	table := fill(newTable(2, model.Attribute{Name: "n", Kind: model.Int}), 60, 1, func(row *Row, _ *rand.Rand) {
		n := math.Floor(2 + 50*row.Values[0])
		row.Values[0], row.Fitness, row.Censored = n, []float64{10 + n*n/10, 40 + 3*n*math.Log2(n)}, []bool{false, n > 45}
		if n > 45 {
			row.Fitness[1] = 300 // a bound well below the truth
		}
	})
	table.Terms = [][]model.Term{{{{Power: 2}}}, {{{}, {Of: model.Log2}}}}
	m := train(t, table, analytical{})
	layer := m.Dense.Layers[0]
	if got := slices.Concat(layer.Biases, layer.Weights[0], layer.Weights[1]); !floats.EqualApprox(got, []float64{10, 40, 0.1, 0, 0, 3}, 1e-6) {
		t.Errorf("biases and weights %v", got)
	}
	if first(m, 230) != 0 || first(m, 245) != 1 {
		t.Error("the crossover at n = 238, beyond the training sizes, was missed")
	}
}

func TestCostMatrix(t *testing.T) {
	table := newTable(3)
	table.Relative, table.Goal = false, &Goal{Threshold: 1}
	table.Rows = []Row{
		{Fitness: []float64{1, 3, 9}, Accuracy: []float64{1, 0, 1}},
		{Fitness: []float64{1, 5, 5}, Accuracy: []float64{1, 1, 1}},
	}
	c, err := prepare(table)
	if err != nil {
		t.Fatal(err)
	}
	// Mean losses are 0, 3 and 6, and configuration 1 misses half the time: 3 + 0.5·0.5·6.
	if got := c.newDataset(c.all(), 0.5, newRandom(0, "")).costMatrix(c.all())[0]; !slices.Equal(got, []float64{0, 4.5, 6}) {
		t.Errorf("got %v", got)
	}
}

func TestClusters(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	var values [][]float64
	for i := range 300 {
		// Three groups by ratio, which only a logarithmic scale shows.
		values = append(values, []float64{math.Pow(1000, float64(1+i%3)) * (1 + random.Float64()), 5})
	}
	attributes := []model.Attribute{{Name: "n", Kind: model.Int, Log: true}, float("constant")}
	clusters := Clusters(attributes, values, 3, 1)
	if len(clusters) != 3 || !slices.EqualFunc(clusters, Clusters(attributes, values, 3, 1), slices.Equal) {
		t.Fatalf("%d clusters, or not repeatable", len(clusters))
	}
	for _, members := range clusters {
		if len(members) != 100 || slices.ContainsFunc(members, func(i int) bool { return i%3 != members[0]%3 }) {
			t.Fatalf("a cluster of %v", members)
		}
	}
	got := Clusters([]model.Attribute{float("x")}, [][]float64{{1}, {2}, {3}, {90}, {90}}, 2, 1)
	if want := [][]int{{1, 0, 2}, {3, 4}}; !slices.EqualFunc(got, want, slices.Equal) {
		t.Errorf("got %v, want %v", got, want)
	}
	if got := Clusters([]model.Attribute{float("x")}, [][]float64{{1}, {1}, {2}}, 5, 1); len(got) != 2 {
		t.Errorf("%d clusters of two distinct inputs", len(got))
	}
}
