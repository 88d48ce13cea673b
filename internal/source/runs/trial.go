package runs

import (
	"context"
	"errors"
	"math"
	"slices"

	"github.com/attune/attune/internal/lists"
	"github.com/attune/attune/internal/run/finite"
	"github.com/attune/attune/internal/source/written"
	"github.com/attune/attune/internal/table"
	"github.com/attune/attune/internal/table/rank"
	"github.com/attune/attune/internal/table/tabular"
	"github.com/attune/attune/learners"
	"github.com/attune/attune/problem"
	"github.com/attune/attune/validate"
)

// ErrNoComparison is the error of a trial that the runs are too few for.
var ErrNoComparison = errors.New("to be scored, a table needs several inputs on which the chosen configuration and another both ran")

// drawnFolds is the number of folds where the table names none.
const drawnFolds = 5

// Trial scores learning on real runs alone. For each fold, estimates, shortlist
// and learner come from the other folds. A choice counts where it ran on the
// input beside some other configuration, and the oracle is the best that ran.
//
// The cases are the table's rows. Their configurations are the table's, then
// any that only a fold chose, then one that stands for the best of the rest.
func (s *Scenario) Trial(ctx context.Context, o learners.Options, freeAttributes bool) (*validate.Trial, error) {
	folds := s.folds()
	numbers := lists.Distinct(folds)
	if len(numbers) < 2 || !slices.ContainsFunc(s.inputs, isContest) {
		return nil, ErrNoComparison
	}
	t := &validate.Trial{Maximise: s.data.Spec.Fitness.Goal == problem.Maximise}
	t.Ours = validate.Strategy{Name: "two-level", Choices: make([]validate.Choice, len(s.inputs))}
	shown := slices.Clone(s.columns)
	for _, number := range numbers {
		var training []input
		for i, in := range s.inputs {
			if folds[i] != number {
				training = append(training, in)
			}
		}
		table, columns := s.tabulate(training)
		if freeAttributes {
			table = table.WithoutCosts()
		}
		selection, err := learners.Select(ctx, table, o)
		if err != nil {
			return nil, err
		}
		for i := range s.inputs {
			if folds[i] != number {
				continue
			}
			outcome := table.Evaluate(selection.Model, s.heldOut(&s.inputs[i], columns, freeAttributes))
			if k := columns[outcome.Configuration]; !slices.Contains(shown, k) {
				shown = append(shown, k)
			}
			t.Ours.Choices[i] = validate.Choice{Configuration: slices.Index(shown, columns[outcome.Configuration]), Overhead: outcome.Overhead, Refused: outcome.Refused}
		}
	}
	s.addCases(t, shown)
	if validate.Judge("", t.Cases, t.Ours.Choices).Inputs == 0 {
		return nil, ErrNoComparison
	}
	return t, s.addBaselines(ctx, t, o)
}

// isContest reports whether a choice on the input can be right or wrong.
func isContest(in input) bool { return len(in.cells) > 1 }

// folds returns each input's fold: the table's own, or drawn ones.
func (s *Scenario) folds() []int {
	folds := lists.Map(s.inputs, func(in input) int { return in.Fold })
	if slices.Contains(folds, 0) {
		return tabular.DrawFolds(s.Table.Rows, drawnFolds)
	}
	return folds
}

// heldOut returns the row of an input that tells only which configurations do not apply.
func (s *Scenario) heldOut(in *input, columns []int, freeAttributes bool) *learners.Row {
	row := s.row(in)
	if freeAttributes {
		row.Costs = nil
	}
	for _, k := range columns {
		c, _ := in.cell(k)
		row.Fitness = append(row.Fitness, c.cost)
	}
	return &row
}

func (s *Scenario) addCases(t *validate.Trial, shown []int) {
	place := map[int]int{}
	for i, k := range shown {
		place[k], t.Algorithms = i, append(t.Algorithms, s.algorithm(k))
	}
	if len(shown) < len(s.data.Configurations) {
		t.Algorithms = append(t.Algorithms, "others")
	}
	for _, in := range s.inputs {
		costs := slices.Repeat([]float64{math.Inf(1)}, len(t.Algorithms))
		c := validate.Case{Pick: costs, Score: costs}
		if s.data.Spec.Accuracy != nil {
			c.Missed = make([]bool, len(costs))
		}
		enter := func(i int, x cell) {
			if !finite.Is(x.cost) || !isContest(in) {
				return
			}
			costs[i] = x.cost
			if t.Maximise {
				costs[i] = rank.Scale{Maximise: true}.Cost(s.scale().Fitness(x.cost))
			}
			if c.Missed != nil {
				c.Missed[i] = !s.accurate(x)
			}
		}
		var rest []cell
		for _, x := range in.cells {
			if i, ok := place[x.configuration]; ok {
				enter(i, x)
			} else {
				rest = append(rest, x)
			}
		}
		if len(rest) > 0 {
			enter(len(shown), s.best(rest))
		}
		t.Cases = append(t.Cases, c)
	}
}

// algorithm names the family of a configuration: by the parameter of that name,
// or else by the first one of text.
func (s *Scenario) algorithm(configuration int) string {
	c := s.data.Configurations[configuration]
	if v := c.Get(problem.AlgorithmParameter); v.Kind() != 0 {
		return written.Text(v)
	}
	for _, p := range s.data.Spec.Parameters {
		if name := c.Enum(p.Name); name != "" {
			return name
		}
	}
	return c.String()
}

// addBaselines adds the best single configuration, picked on all inputs, and the default.
func (s *Scenario) addBaselines(ctx context.Context, t *validate.Trial, o learners.Options) error {
	always := func(column int) validate.Strategy {
		return validate.Strategy{Name: s.Table.Configurations[column].Text, Choices: slices.Repeat([]validate.Choice{{Configuration: column}}, len(t.Cases))}
	}
	single, err := learners.Train(ctx, s.Table, learners.Single{}, o)
	if err != nil {
		return err
	}
	t.BestSingle = always(single.Rankings[0][0])
	if s.start >= 0 {
		t.Default = new(always(slices.Index(s.columns, s.start)))
	}
	return nil
}

// Bests returns the best configuration that ran on each input.
func (s *Scenario) Bests() (all []table.Best) {
	for i, name := range s.Names() {
		c := s.best(s.inputs[i].cells)
		if c.failed {
			continue
		}
		best := table.Best{Input: name, Configuration: s.data.Configurations[c.configuration].String(), Fitness: s.scale().Fitness(c.cost), Short: !s.accurate(c)}
		if start, ran := s.inputs[i].cell(s.start); ran && !start.failed && finite.Is(start.cost) {
			best.Default = new(s.scale().Fitness(start.cost))
		}
		all = append(all, best)
	}
	return all
}
