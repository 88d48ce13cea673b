package runs

import (
	"cmp"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/attune/attune/db"
	"github.com/attune/attune/internal/lists"
	"github.com/attune/attune/internal/run/finite"
	"github.com/attune/attune/internal/table/rank"
	"github.com/attune/attune/internal/table/tabular"
	"github.com/attune/attune/learners"
	"github.com/attune/attune/problem"
)

const (
	// maxInputs bounds the inputs that are learned from: a sample, if there are more.
	maxInputs = 10_000
	// A failed run counts as this many times the worst that finished.
	failurePenalty = 10
)

// A Scenario is an imported table, ready to be learned from and scored.
type Scenario struct {
	// Table has a row for each input that is learned from, with estimates for
	// what never ran, and the configurations that are worth choosing among.
	Table *learners.Table
	// Notes say how the table differs from the runs.
	Notes []string

	data    *db.Dataset
	inputs  []input // of the rows
	columns []int   // the table's configurations, as indexes into those of data
	// relative says that every fitness is positive, so that ratios count and
	// small inputs weigh as much as large ones.
	relative bool
	start    int // the default configuration, or -1
}

// An input holds what ran on it, by configuration.
type input struct {
	*db.Input
	cells []cell
}

// A cell is the mean of the runs of one configuration on one input.
type cell struct {
	configuration int
	// cost is lower for a better fitness, and +Inf where it does not apply.
	cost, accuracy float64
	cutOff, failed bool
}

func (in *input) cell(configuration int) (cell, bool) {
	i, ok := slices.BinarySearchFunc(in.cells, configuration, func(c cell, k int) int { return c.configuration - k })
	if !ok {
		return cell{}, false
	}
	return in.cells[i], true
}

// FromDataset prepares an imported table. Repeats are averaged, over each
// configuration's latest revision.
func FromDataset(data *db.Dataset) (*Scenario, error) {
	s := &Scenario{data: data, start: -1}
	if i, ok := defaultOf(data); ok {
		s.start = i
	}
	s.relative = !slices.ContainsFunc(data.Measurements, func(m db.Measurement) bool { return m.Fitness < 1/maxMagnitude })
	groups, isCurrent := byInput(data), Current(data)
	for _, i := range sample(len(groups), maxInputs) {
		current := slices.DeleteFunc(groups[i], func(m int32) bool { return !isCurrent(&data.Measurements[m]) })
		in := input{&data.Inputs[i], s.average(current)}
		if slices.ContainsFunc(in.cells, func(c cell) bool { return c.failed || finite.Is(c.cost) }) {
			s.inputs = append(s.inputs, in)
		}
	}
	if !s.penaliseFailures() {
		return nil, fmt.Errorf("problem %q has no finished runs to learn from", data.Spec.Name)
	}
	if len(groups) > maxInputs {
		s.notef("a sample of %d of the %d inputs is learned from", maxInputs, len(groups))
	}
	s.Table, s.columns = s.tabulate(s.inputs)
	if kept := len(s.Table.Configurations); kept < len(data.Configurations) {
		s.notef("of %d configurations, the predictor chooses among those that add most: %d", len(data.Configurations), kept)
	}
	if !s.complete() {
		s.notef("not every configuration ran on every input; the learners' figures rest on estimates for the rest, and those of validate on real runs alone")
	}
	return s, s.Table.Validate()
}

// Current returns the test of whether a measurement is of its configuration's latest revision.
func Current(data *db.Dataset) func(*db.Measurement) bool {
	latest := slices.Repeat([]int{math.MinInt}, len(data.Configurations))
	for _, m := range data.Measurements {
		latest[m.Configuration] = max(latest[m.Configuration], m.Revision)
	}
	return func(m *db.Measurement) bool { return m.Revision == latest[m.Configuration] }
}

// NewTable returns a problem's table for some configurations, still without attributes and rows.
func NewTable(spec *problem.Spec, configurations []problem.Configuration) *learners.Table {
	t := &learners.Table{Problem: spec.Name, Parameters: tabular.Parameters(spec), Configurations: lists.Map(configurations, tabular.Configuration)}
	if a := spec.Accuracy; a != nil {
		t.Goal = &learners.Goal{Threshold: a.Threshold, Satisfaction: a.Satisfaction}
	}
	return t
}

func (s *Scenario) notef(format string, args ...any) {
	s.Notes = append(s.Notes, s.data.Spec.Name+": "+fmt.Sprintf(format, args...))
}

func (s *Scenario) complete() bool {
	return !slices.ContainsFunc(s.inputs, func(in input) bool { return len(in.cells) < len(s.data.Configurations) })
}

// sample returns at most that many of the numbers below n, in order, and the same each time.
func sample(n, most int) []int {
	chosen := rand.New(rand.NewPCG(1, 1)).Perm(n)[:min(n, most)]
	slices.Sort(chosen)
	return chosen
}

func (s *Scenario) scale() rank.Scale {
	return rank.Scale{Maximise: s.data.Spec.Fitness.Goal == problem.Maximise, Relative: s.relative}
}

// average returns the cells of one input's measurements. One failure spoils its cell.
func (s *Scenario) average(measurements []int32) (cells []cell) {
	all := s.data.Measurements
	slices.SortStableFunc(measurements, func(a, b int32) int { return cmp.Compare(all[a].Configuration, all[b].Configuration) })
	for _, repeats := range lists.Groups(measurements, func(a, b int32) bool { return all[a].Configuration == all[b].Configuration }) {
		c := cell{configuration: int(all[repeats[0]].Configuration), cost: math.Inf(1), accuracy: math.NaN()}
		var fitness, accuracy Mean
		for _, i := range repeats {
			m := &all[i]
			fitness.Add(m.Fitness)
			accuracy.Add(m.Accuracy)
			c.cutOff, c.failed = c.cutOff || m.Status == problem.CutOff, c.failed || m.Status.Failed()
		}
		if fitness.n > 0 && !c.failed {
			c.cost, c.accuracy = s.scale().Cost(fitness.Value()), accuracy.Value()
		}
		cells = append(cells, c)
	}
	return cells
}

// A Mean is that of the finite numbers added, and NaN without any.
type Mean struct{ sum, n float64 }

// Add adds x if it is finite.
func (m *Mean) Add(x float64) {
	if finite.Is(x) {
		m.sum, m.n = m.sum+x, m.n+1
	}
}

// Value returns the mean.
func (m Mean) Value() float64 { return m.sum / m.n }

// penaliseFailures gives each failure a cost far beyond the worst on its input,
// or in the table if nothing finished there. It reports whether any run finished.
func (s *Scenario) penaliseFailures() bool {
	worst, least := slices.Repeat([]float64{math.Inf(-1)}, len(s.inputs)), math.Inf(1)
	for i, in := range s.inputs {
		for _, c := range in.cells {
			if finite.Is(c.cost) {
				worst[i], least = max(worst[i], c.cost), min(least, c.cost)
			}
		}
	}
	if !finite.Is(least) {
		return false
	}
	greatest := slices.Max(worst)
	for i, in := range s.inputs {
		if !finite.Is(worst[i]) {
			worst[i] = greatest
		}
		penalty := worst[i] + cmp.Or(greatest-least, 1)
		if s.relative {
			penalty = failurePenalty * worst[i]
		}
		for k := range in.cells {
			if in.cells[k].failed {
				in.cells[k].cost = min(penalty, maxMagnitude)
			}
		}
	}
	return true
}

// tabulate returns the table of some inputs, and the configuration of each of
// its columns. Nothing in it depends on the runs of other inputs.
func (s *Scenario) tabulate(inputs []input) (*learners.Table, []int) {
	e := &estimator{Scenario: s, inputs: inputs}
	chosen := e.shortlist()
	t := NewTable(&s.data.Spec, lists.At(s.data.Configurations, chosen))
	t.Attributes, t.Relative, t.FirstOnly, t.Recurring = tabular.Columns(&s.data.Spec), s.relative, true, true
	for i := range inputs {
		row := s.row(&inputs[i])
		for _, c := range e.fill(&inputs[i], chosen) {
			row.Fitness, row.Censored = append(row.Fitness, c.cost), append(row.Censored, c.cutOff)
			_, ran := inputs[i].cell(c.configuration)
			row.Failed, row.Estimated = append(row.Failed, c.failed), append(row.Estimated, !ran)
			if t.Goal != nil {
				row.Accuracy = append(row.Accuracy, c.accuracy)
			}
		}
		t.Rows = append(t.Rows, row)
	}
	return t, chosen
}

// row returns an input's row, still without what ran on it.
func (s *Scenario) row(in *input) learners.Row {
	row := learners.Row{Group: in.Source, Values: in.Values}
	if s.data.Spec.Fitness.Goal == problem.Minimise && slices.ContainsFunc(in.Costs, func(cost float64) bool { return cost > 0 }) {
		row.Costs = in.Costs
	}
	return row
}

// accurate reports whether a cell meets the threshold, if there is one.
func (s *Scenario) accurate(c cell) bool {
	return s.data.Spec.Accuracy == nil || c.accuracy >= s.data.Spec.Accuracy.Threshold
}

// best returns the best of some cells.
func (s *Scenario) best(cells []cell) cell {
	ranked := func(c cell) rank.Result {
		r := rank.Result{Cost: c.cost}
		if c.failed {
			r.Cost = math.Inf(1)
		} else if goal := s.data.Spec.Accuracy; goal != nil {
			r.Shortfall = rank.Shortfall(c.accuracy, goal.Threshold)
		}
		return r
	}
	return slices.MinFunc(cells, func(a, b cell) int { return rank.Compare(ranked(a), ranked(b)) })
}

// Names returns a name for the input of each row: its own, or its attributes.
func (s *Scenario) Names() []string {
	var names []string
	for _, in := range s.inputs {
		var values problem.Values
		for k, a := range s.data.Spec.Attributes {
			values = values.With(a.Name, cmp.Or(in.Recipe.Get(a.Name), a.Value(in.Values[k])))
		}
		names = append(names, cmp.Or(in.Name, values.String(), "any"))
	}
	return names
}
