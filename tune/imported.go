package tune

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/attune/attune/db"
	"github.com/attune/attune/hostinfo"
	"github.com/attune/attune/internal/aslib"
	"github.com/attune/attune/internal/home"
	"github.com/attune/attune/internal/measure"
	"github.com/attune/attune/learners"
	"github.com/attune/attune/problem"
	"github.com/attune/attune/validate"
)

// importedEffort bounds each selection of a learner for an imported problem.
const importedEffort = 2

// Import stores the ASlib scenario in dir under the one name in o.Problems, in
// place of an earlier import of that name. On an error nothing is stored.
func Import(problems []*problem.Problem, dir string, o Options) (result *Result, err error) {
	start := time.Now()
	if len(o.Problems) != 1 || o.Problems[0] == "" {
		return nil, &OptionError{errors.New("an import needs one name to be stored under")}
	}
	name := o.Problems[0]
	if name == "all" || slices.ContainsFunc(problems, func(p *problem.Problem) bool { return p.Name == name || p.Group == name }) {
		return nil, &OptionError{fmt.Errorf("the name %q is taken by problems that are measured here", name)}
	}
	place, err := home.Find()
	if err != nil {
		return nil, err
	}
	scenario, notes, err := aslib.Read(name, dir)
	if err != nil {
		return nil, err
	}
	path := cmp.Or(o.DB, place.Database())
	d, release, err := openLocked(path, "import")
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, release()) }()
	if err := d.Import(scenario); err != nil {
		return nil, err
	}
	stored := &ProblemResult{Name: name, }
	for r := range scenario.Records {
		stored.Inputs++
		stored.Measurements += len(r.Results)
	}
	return &Result{Host: hostinfo.Probe(), Database: path, Problems: []*ProblemResult{stored}, Notes: notes, Seconds: time.Since(start).Seconds()}, nil
}

func (s *session) importedJob(name string) (*job, error) {
	data, err := s.db.Load(name, db.ImportedHost)
	if errors.Is(err, db.ErrNotFound) || err == nil && !data.Imported {
		return nil, &OptionError{fmt.Errorf("there is no problem %q, neither built in nor imported into %s", name, s.DB)}
	}
	if err != nil {
		return nil, err
	}
	j := &job{
		settings: s.over(db.Settings{Effort: importedEffort}), fitness: data.Spec.Fitness,
		result: &ProblemResult{Name: name, Inputs: len(data.Inputs), Measurements: len(data.Measurements)},
	}
	if j.scenario, err = aslib.FromDataset(data); err != nil {
		return nil, err
	}
	if j.table = j.scenario.Table; s.FreeAttributes {
		j.table = j.table.WithoutCosts()
	}
	return j, nil
}

// validateImported scores a problem on its own folds. The best single
// configuration is picked on all inputs, as ASlib does.
func (s *session) validateImported(ctx context.Context, j *job) error {
	s.report("validating", j.result.Name, len(j.table.Rows))
	options, err := j.learning()
	if err != nil {
		return err
	}
	nested, err := learners.Nested(ctx, j.table, j.scenario.Folds, options)
	if err != nil {
		return err
	}
	trial := validate.Trial{Maximise: j.fitness.Goal == problem.Maximise, Ours: validate.Strategy{Name: "two-level"}}
	for _, c := range j.table.Configurations {
		trial.Algorithms = append(trial.Algorithms, c.Settings[0].Value)
	}
	single, _ := j.scenario.BestSingle()
	if single >= 0 {
		trial.BestSingle.Name = trial.Algorithms[single]
	}
	for i, row := range j.table.Rows {
		costs := slices.Clone(row.Fitness)
		for c := range costs {
			if math.IsNaN(costs[c]) {
				costs[c] = math.Inf(1)
			}
		}
		outcome := nested.Outcomes[i]
		trial.Cases = append(trial.Cases, validate.Case{Pick: costs, Score: costs})
		trial.BestSingle.Choices = append(trial.BestSingle.Choices, validate.Choice{Configuration: single})
		trial.Ours.Choices = append(trial.Ours.Choices, validate.Choice{
			Configuration: outcome.Configuration, Whole: measure.Cost(j.fitness, j.scenario.Score(i, outcome)),
		})
	}
	report := trial.Report()
	j.result.Validation = &report
	return nil
}
