package runs

import (
	"cmp"
	"math"
	"slices"

	"github.com/attune/attune/internal/lists"
	"github.com/attune/attune/internal/run/finite"
	"github.com/attune/attune/internal/source/written"
	"github.com/attune/attune/internal/table"
	"github.com/attune/attune/internal/table/rank"
)

const (
	// maxConfigurations bounds a table's columns, which are chosen among
	// maxCandidates by how they do on shortlistInputs.
	maxConfigurations = 40
	maxCandidates     = 1024
	shortlistInputs   = 128
	// maxSamples bounds the runs to which a regression is fitted.
	maxSamples = 40_000
)

// An estimator fills the gaps of a table by a regression of the runs on
// attributes and parameters together. So it needs no two runs on one input, and
// like configurations vouch for each other.
type estimator struct {
	*Scenario
	inputs []input
	// The regressions are fitted when the first gap is met.
	cost, accuracy, refusal *regression
	settings                map[int][]float64
	numbers                 [][]float64 // for each parameter that has quantities such as 0.50 as text
	// ranges holds those of the attributes on which each configuration ran. It is nil
	// for a sparse table, where a gap says nothing.
	ranges map[int]attributeRanges
}

// attributeRanges holds the least and the greatest value of each attribute.
type attributeRanges struct{ least, greatest []float64 }

func (e *estimator) findRanges() {
	ran := 0
	for _, in := range e.inputs {
		ran += len(in.cells)
	}
	if 4*ran < len(e.inputs)*len(e.data.Configurations) {
		return
	}
	e.ranges = map[int]attributeRanges{}
	for _, in := range e.inputs {
		for _, c := range in.cells {
			r, ok := e.ranges[c.configuration]
			if !ok {
				r = attributeRanges{slices.Clone(in.Values), slices.Clone(in.Values)}
				e.ranges[c.configuration] = r
			}
			for a, x := range in.Values {
				r.least[a], r.greatest[a] = min(r.least[a], x), max(r.greatest[a], x)
			}
		}
	}
}

// trusts reports whether an estimate may beat what ran on an input. Benchmarks skip
// what cannot run or takes too long, such as a block above the size, so not beyond
// the numbers that a configuration ran on. A few inputs each keep their own winner.
func (e *estimator) trusts(in *input, configuration int) bool {
	if len(e.Scenario.inputs) < table.LeastToLearn {
		return false
	}
	r := e.ranges[configuration]
	for a := range r.least {
		if x := in.Values[a]; isNumeric(e.data.Spec.Attributes[a].Field) && (x < r.least[a] || x > r.greatest[a]) {
			return false
		}
	}
	return true
}

// features returns the attributes of an input, then the parameters of a configuration.
func (e *estimator) features(buffer []float64, in *input, configuration int) []float64 {
	settings, ok := e.settings[configuration]
	if !ok {
		for i, p := range e.data.Spec.Parameters {
			x := p.Number(e.data.Configurations[configuration].Get(p.Name))
			if e.numbers[i] != nil && !math.IsNaN(x) {
				x = e.numbers[i][int(x)]
			}
			settings = append(settings, x)
		}
		e.settings[configuration] = settings
	}
	return append(append(buffer[:0], in.Values...), settings...)
}

func (e *estimator) fit() {
	e.findRanges()
	e.settings = map[int][]float64{}
	var categorical []bool
	for _, a := range e.data.Spec.Attributes {
		categorical = append(categorical, len(a.Values) > 0)
	}
	for _, p := range e.data.Spec.Parameters {
		numbers := written.Numbers(p.Values)
		e.numbers = append(e.numbers, numbers)
		categorical = append(categorical, len(p.Values) > 0 && numbers == nil)
	}
	each := max(2, maxSamples/len(e.inputs))
	var costs, accuracies, refusals []observation
	for i := range e.inputs {
		in := &e.inputs[i]
		for _, k := range spread(len(in.cells), each, i) {
			c := in.cells[k]
			x, refused := e.features(nil, in, c.configuration), 1.0
			if finite.Is(c.cost) {
				costs, refused = append(costs, observation{i, x, e.scaled(c.cost)}), 0
			}
			if finite.Is(c.accuracy) {
				accuracies = append(accuracies, observation{i, x, c.accuracy})
			}
			refusals = append(refusals, observation{i, x, refused})
		}
	}
	e.cost, e.accuracy, e.refusal = regress(costs, categorical), regress(accuracies, categorical), regress(refusals, categorical)
}

// spread returns at most that many numbers below n, evenly apart, from a start that varies with turn.
func spread(n, most, turn int) []int {
	picks := make([]int, min(n, most))
	for i := range picks {
		picks[i] = (turn + i*n/len(picks)) % n
	}
	return picks
}

// scaled is the scale on which effects add up.
func (e *estimator) scaled(cost float64) float64 {
	if e.relative {
		return math.Log(cost)
	}
	return cost
}

// fill returns an input's cell for each configuration: as it ran, or else estimated.
func (e *estimator) fill(in *input, configurations []int) []cell {
	cells := make([]cell, len(configurations))
	var x []float64
	offset, floor := math.NaN(), math.NaN()
	for i, k := range configurations {
		var ran bool
		cells[i], ran = in.cell(k)
		if ran {
			continue
		}
		if math.IsNaN(offset) {
			offset, floor = e.offset(in), e.floor(in)
		}
		x = e.features(x, in, k)
		c := cell{configuration: k, cost: e.cost.predict(x) + offset, accuracy: e.accuracy.predict(x)}
		if e.relative {
			c.cost = math.Exp(c.cost)
		}
		if !e.trusts(in, k) {
			c.cost = max(c.cost, floor)
		}
		c.cost = max(-maxMagnitude, min(c.cost, maxMagnitude))
		if e.refusal.predict(x) > 0.5 {
			c.cost = math.Inf(1)
		}
		cells[i] = c
	}
	return cells
}

// floor returns the least cost of an estimate that is not trusted: a little more
// than that of any good run on the input, and -Inf if there is none.
func (e *estimator) floor(in *input) float64 {
	const margin = 0.1
	floor := math.Inf(-1)
	for _, c := range in.cells {
		if finite.Is(c.cost) && !c.failed && e.accurate(c) {
			floor = max(floor, c.cost+margin*cmp.Or(math.Abs(c.cost), 1))
		}
	}
	return floor
}

// offset returns how much dearer an input is than its attributes suggest.
func (e *estimator) offset(in *input) float64 {
	if e.cost == nil {
		e.fit()
	}
	const enough = 32
	var residual Mean
	var x []float64
	for _, k := range spread(len(in.cells), enough, 0) {
		x = e.features(x, in, in.cells[k].configuration)
		residual.Add(e.scaled(in.cells[k].cost) - e.cost.predict(x))
	}
	if residual.n == 0 {
		return 0
	}
	return residual.Value()
}

// candidates returns the configurations that ran, or of very many those that
// beat most others on their inputs.
func (e *estimator) candidates() []int {
	merit := map[int]float64{}
	var all []int
	for _, in := range e.inputs {
		for _, c := range in.cells {
			if _, seen := merit[c.configuration]; !seen {
				all = append(all, c.configuration)
			}
			merit[c.configuration] += 1e-6
		}
		merit[e.best(in.cells).configuration] += float64(len(in.cells) - 1)
	}
	if len(all) > maxCandidates {
		slices.SortStableFunc(all, func(a, b int) int { return cmp.Compare(merit[b], merit[a]) })
		all = all[:maxCandidates]
	}
	return e.withDefault(all)
}

// withDefault returns the configurations and any default, in order.
func (e *estimator) withDefault(configurations []int) []int {
	return lists.Without(lists.Distinct(append(configurations, e.start)), -1)
}

// shortlist returns the configurations of the table: the default, and then each
// time the one that adds most to those before it.
func (e *estimator) shortlist() []int {
	candidates := e.candidates()
	if len(candidates) <= maxConfigurations {
		return candidates
	}
	merits := make([][]float64, len(candidates)) // by candidate and input
	for _, i := range sample(len(e.inputs), shortlistInputs) {
		losses := e.losses(e.fill(&e.inputs[i], candidates))
		worst := slices.Max(losses)
		for k, loss := range losses {
			merits[k] = append(merits[k], worst-loss)
		}
	}
	chosen := lists.At(candidates, rank.Shortlist(merits, nil, maxConfigurations, 0))
	if chosen == nil { // all are alike
		chosen = append(chosen, candidates[0])
	}
	return e.withDefault(chosen)
}

// losses returns what each of an input's cells loses against the best. One that
// is inaccurate or does not apply loses more than any other.
func (e *estimator) losses(cells []cell) []float64 {
	best, worst := e.best(cells).cost, 1.0
	losses := make([]float64, len(cells))
	for i, c := range cells {
		losses[i] = math.Inf(1)
		if finite.Is(c.cost) && e.accurate(c) {
			losses[i] = max(0, c.cost-best)
			if e.relative {
				losses[i] /= c.cost
			}
			worst = max(worst, 2*losses[i])
		}
	}
	for i := range losses {
		losses[i] = min(losses[i], worst)
	}
	return losses
}
