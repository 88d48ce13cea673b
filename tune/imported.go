package tune

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"iter"
	"maps"
	"math"
	"slices"
	"time"

	"github.com/attune/attune/db"
	"github.com/attune/attune/hostinfo"
	"github.com/attune/attune/internal/source/aslib"
	"github.com/attune/attune/internal/source/runs"
	"github.com/attune/attune/internal/table"
	"github.com/attune/attune/learners"
	"github.com/attune/attune/problem"
	"github.com/attune/attune/tune/internal/stored"
	"github.com/attune/attune/tune/internal/usage"
	"github.com/attune/attune/validate"
)

// importedEffort bounds each selection of a learner for an imported problem.
const importedEffort = 2

// A scenario is an imported problem: one of ASlib, or a table of runs.
type scenario interface {
	// Trial has a case for each row of the problem's table, and Names a name.
	Trial(ctx context.Context, o learners.Options, freeAttributes bool) (*validate.Trial, error)
	Names() []string
	Bests() []table.Best
}

// A TableLayout names the columns of a table of runs, and says how the runs are judged.
// For a benchmark tool's output all of it is optional: the names that are not
// among Attributes are parameters, and Fitness and Accuracy name its metrics.
type TableLayout struct {
	// Attributes describe the input. Parameters describe the configuration,
	// and are empty where they were not in effect.
	Attributes []string `json:"attributes,omitempty"`
	Parameters []string `json:"parameters"`
	// Fitness judges a run. Less is better, unless Maximise is set.
	Fitness  string `json:"fitness"`
	Maximise bool   `json:"maximise,omitempty"`
	// Accuracy, if set, must reach Threshold on the share Satisfaction of the
	// inputs; 0 means 0.95.
	Accuracy     string  `json:"accuracy,omitempty"`
	Threshold    float64 `json:"threshold,omitempty"`
	Satisfaction float64 `json:"satisfaction,omitempty"`
	// Input, if set, names each run's input. Otherwise rows with equal
	// attributes are runs on one input.
	Input string `json:"input,omitempty"`
	// Status, if set, says how each run ended.
	Status string `json:"status,omitempty"`
	// Default, if set, is the configuration in use today, as its cells read.
	Default map[string]string `json:"default,omitempty"`
}

func (l *TableLayout) check() error {
	named := slices.Concat(l.Attributes, l.Parameters)
	switch {
	case slices.Contains(named, ""):
		return errors.New("a column's name is empty")
	case math.IsNaN(l.Threshold-l.Threshold) || !(l.Satisfaction >= 0 && l.Satisfaction <= 1):
		return errors.New("an accuracy needs a finite threshold, and a satisfaction between 0 and 1")
	}
	named = append(named, l.Fitness, l.Accuracy, l.Input, l.Status)
	for i, name := range named {
		if name != "" && slices.Contains(named[:i], name) {
			return fmt.Errorf("the column %q is named twice", name)
		}
	}
	if len(l.Parameters) == 0 {
		return nil
	}
	return among("parameter", slices.Sorted(maps.Keys(l.Default)), l.Parameters)
}

// ImportScenario stores the ASlib scenario in dir in the database o.DB, under a name
// that none of the problems has. It adds to an earlier import of that name, where
// a run that both have counts once, or replaces it if o.Replace is set.
// On an error, or if ctx ends first, nothing changes.
func ImportScenario(ctx context.Context, problems []*problem.Problem, name, dir string, o Options) (*Result, error) {
	start := time.Now()
	if err := checkImportName(problems, name); err != nil {
		return nil, err
	}
	im, notes, err := aslib.Read(name, dir)
	if err != nil {
		return nil, err
	}
	return store(ctx, start, name, o, func(earlier *db.Dataset) (db.Import, []string, error) {
		if earlier == nil {
			return im, notes, nil
		}
		both, note, err := aslib.Add(im, earlier)
		if err != nil {
			err = fmt.Errorf("%s cannot be added to %q: %w; import it under another name, or with --replace", dir, name, err)
		}
		return both, append(notes, note), err
	})
}

// ImportTable is [ImportScenario] for a CSV or TSV file with a row for each run, or
// the output of go test -bench, Google Benchmark, hyperfine, JMH or Kernel Tuner.
// Not every configuration need have run on every input.
func ImportTable(ctx context.Context, problems []*problem.Problem, name, path string, layout TableLayout, o Options) (*Result, error) {
	start := time.Now()
	if err := cmp.Or(checkImportName(problems, name), layout.check()); err != nil {
		return nil, usage.Mark(err)
	}
	table, err := runs.Read(path, runs.Layout(layout))
	if errors.Is(err, runs.ErrNoLayout) {
		return nil, usage.Mark(err)
	} else if err != nil {
		return nil, err
	}
	return store(ctx, start, name, o, func(earlier *db.Dataset) (db.Import, []string, error) { return table.Import(name, earlier) })
}

func checkImportName(problems []*problem.Problem, name string) error {
	if name == "" {
		return usage.Errorf("an import needs a name to be stored under")
	}
	if isAmong(problems, name) {
		return usage.Errorf("the name %q is taken by problems that are measured here", name)
	}
	return nil
}

// store stores what combine makes of the earlier import, which is nil if there is
// none or it is to be replaced.
func store(ctx context.Context, start time.Time, name string, o Options, combine func(earlier *db.Dataset) (db.Import, []string, error)) (*Result, error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	counted := &ProblemResult{Name: name}
	result := &Result{Host: hostinfo.Probe(), Problems: []*ProblemResult{counted}}
	var err error
	result.Database, err = stored.Update(ctx, o.DB, "import", func(d *db.DB) error {
		var earlier *db.Dataset
		_, err := d.LastRun(name, db.ImportedHost)
		exists := err == nil
		if exists && !o.Replace {
			earlier, err = d.Load(name, db.ImportedHost)
		}
		if err != nil && !errors.Is(err, db.ErrNotFound) {
			return err
		}
		im, notes, err := combine(earlier)
		if err != nil {
			return err
		}
		result.Notes, counted.Fitness = notes, im.Spec.Fitness.Name
		if exists && o.Replace {
			result.Notes = append(notes, fmt.Sprintf("this replaces the earlier import of %q", name))
		}
		im.Replace, im.Records = exists, counting(im.Records, counted)
		return d.Import(im)
	})
	if err != nil {
		return nil, err
	}
	result.Seconds = time.Since(start).Seconds()
	return result, nil
}

// counting yields the records, and counts them into the result on their way.
func counting(records iter.Seq[db.Record], result *ProblemResult) iter.Seq[db.Record] {
	return func(yield func(db.Record) bool) {
		var last problem.Input
		for r := range records {
			if result.Inputs == 0 || r.Name != last.Name || r.Seed != last.Seed {
				result.Inputs++
			}
			last = r.Input
			result.Measurements += len(r.Results)
			if !yield(r) {
				return
			}
		}
	}
}

// An imported is a scenario as it is stored, with the table to learn from.
type imported struct {
	scenario
	table                *learners.Table
	inputs, measurements int
}

// loadImported fails with db.ErrNotFound if nothing was imported under the name.
func loadImported(req *request, d *db.DB, name string, log *log) (*subject, error) {
	data, err := d.Load(name, db.ImportedHost)
	if err != nil {
		return nil, err
	}
	if !data.Imported || len(data.Runs) == 0 {
		return nil, db.ErrNotFound
	}
	im := &imported{inputs: len(data.Inputs), measurements: len(data.Measurements)}
	if data.Runs[0].Settings.Table {
		table, err := runs.FromDataset(data)
		if err != nil {
			return nil, err
		}
		im.scenario, im.table = table, table.Table
		log.note(table.Notes...)
	} else {
		library, err := aslib.FromDataset(data)
		if err != nil {
			return nil, err
		}
		im.scenario, im.table = library, library.Table
	}
	if req.FreeAttributes {
		im.table = im.table.WithoutCosts()
	}
	return &subject{name: name, fitness: data.Spec.Fitness, settings: req.over(db.Settings{Effort: importedEffort}), imported: im}, nil
}

// validateImported scores a problem fold by fold, with the learner chosen inside each.
func validateImported(ctx context.Context, l *learned, freeAttributes bool, log *log) (*validated, error) {
	log.progress("validating", l.name, len(l.table.Rows))
	options, err := l.options()
	if err != nil {
		return nil, err
	}
	trial, err := l.imported.Trial(ctx, options, freeAttributes)
	if errors.Is(err, runs.ErrNoComparison) {
		return &validated{learned: l, whyNot: err.Error()}, nil
	}
	if err != nil {
		return nil, err
	}
	if l.table.Recurring {
		var own []validate.Choice
		for i := range l.table.Rows {
			outcome := l.table.Evaluate(l.Model, &l.table.Rows[i])
			own = append(own, validate.Choice{Configuration: outcome.Configuration, Overhead: outcome.Overhead, Refused: outcome.Refused})
		}
		trial.OwnShare = validate.Judge("", trial.Cases, own).Share
	}
	if scored := trial.Report().Inputs; scored < len(trial.Cases) {
		log.noteOn(l.name, fmt.Sprintf("the choice could be scored on %d of %d inputs, against the best that ran on each; the best of all may be better",
			scored, len(trial.Cases)))
	}
	return &validated{learned: l, trial: trial}, nil
}
