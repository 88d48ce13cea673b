package tune

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/attune/attune/db"
	"github.com/attune/attune/hostinfo"
	train "github.com/attune/attune/internal/measure/campaign"
	measure "github.com/attune/attune/internal/measure/worker"
	"github.com/attune/attune/internal/output/home"
	"github.com/attune/attune/internal/output/outfile"
	"github.com/attune/attune/internal/output/report"
	"github.com/attune/attune/learners"
	"github.com/attune/attune/problem"
	"github.com/attune/attune/tune/internal/stored"
	"github.com/attune/attune/tune/internal/usage"
)

// The learning curve and the readable tree are learned for the report alone.
// These are their efforts, over all problems, and the time after which an
// install does without them.
const (
	installExtras = 0.6
	reportExtras  = 3
	extrasLimit   = 1500 * time.Millisecond
)

// Report learns from what is stored, and writes one self-contained HTML page on
// it to a file, or beside the database if that is "". Without o.Problems it takes
// every problem that has measurements, imported ones too.
//
// It measures nothing, leaves the database as it is, and works while an install
// runs. Models are scored on the stored validation inputs, or else on the
// training inputs, with a note; an imported problem is scored on its folds.
func Report(ctx context.Context, problems []*problem.Problem, file string, o Options) (*Result, error) {
	var err error
	if o.DB, err = stored.Path(o.DB); err != nil {
		return nil, err
	}
	path := cmp.Or(file, home.Report(o.DB))
	if err := checkReportFile(path); err != nil {
		return nil, usage.Mark(err)
	}
	if len(o.Problems) == 0 {
		if o.Problems, err = reportable(problems, o.DB); err != nil {
			return nil, err
		}
	}
	return run(ctx, problems, o, reading, "report", func(s *session) error {
		if err := s.learn(ctx); err != nil {
			return err
		}
		for _, j := range s.jobs {
			if j.problem == nil && j.result.Model != nil {
				if err := s.validateImported(ctx, j); err != nil {
					return fmt.Errorf("validating %s: %w", j.result.Name, err)
				}
			}
		}
		return s.publish(ctx, ctx, path, reportExtras)
	})
}

// checkReportFile keeps a slip of the hand from replacing a database or source.
func checkReportFile(path string) error {
	if info, err := os.Stat(path); err == nil && info.IsDir() {
		return fmt.Errorf("%s is a folder; name a file, such as %s", path, filepath.Join(path, "report.html"))
	} else if ext := strings.ToLower(filepath.Ext(path)); err == nil && ext != ".html" && ext != ".htm" {
		return fmt.Errorf("%s exists, and is not replaced since its name does not end in .html", path)
	}
	return nil
}

// reportable names the stored problems that can be learned here.
func reportable(problems []*problem.Problem, path string) (names []string, err error) {
	d, err := db.OpenReadOnly(path)
	if errors.Is(err, db.ErrNotFound) {
		return nil, nil // the step says so
	} else if err != nil {
		return nil, err
	}
	defer d.Close()
	all, err := d.Problems()
	host := hostinfo.Probe().Fingerprint
	for _, summary := range all {
		tuned, err := stored.ProgramOf(d, summary)
		if err != nil {
			return nil, err
		}
		if summary.Imported || summary.Host == host && (tuned != nil || isAmong(problems, summary.Problem)) {
			names = append(names, summary.Problem)
		}
	}
	return names, err
}

// writeReport writes the report of an install. The predictors are in place by
// then, so a report that cannot be written is only worth a note.
func (s *session) writeReport(ctx context.Context) error {
	brief, cancel := context.WithTimeout(ctx, min(extrasLimit, max(extrasLimit/3, s.Budget/20)))
	defer cancel()
	if err := s.publish(ctx, brief, home.Report(s.DB), min(installExtras, s.Budget.Seconds()/100)); err != nil && ctx.Err() == nil {
		s.note("there is no report: %v", err)
	}
	return ctx.Err()
}

// publish writes the page. It does without the extras once brief is done.
func (s *session) publish(ctx, brief context.Context, path string, effort float64) error {
	s.progress("reporting", "", 0)
	inputs := 0
	for _, r := range s.summary().Problems {
		inputs += r.Inputs + 1
	}
	page := report.Page{Host: s.host, Written: time.Now(), Disturbed: s.result.Disturbed, Problems: make([]report.Problem, len(s.jobs))}
	for i, j := range s.jobs {
		page.Problems[i] = j.describe()
		if err := j.addExtras(brief, &page.Problems[i], effort*float64(j.result.Inputs+1)/float64(inputs)); err != nil && brief.Err() == nil {
			return err
		}
	}
	for i, j := range s.jobs {
		if err := s.addSamples(ctx, j, &page.Problems[i]); err != nil {
			return err
		}
	}
	page.Notes = s.result.Notes
	var file bytes.Buffer
	if err := errors.Join(ctx.Err(), report.Write(&file, page)); err != nil {
		return err
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		return fmt.Errorf("writing %s: %w", path, err)
	}
	if err := outfile.Write(path, file.Bytes()); err != nil {
		return fmt.Errorf("writing %s: %w", path, err)
	}
	s.result.Files = append(s.result.Files, path)
	return nil
}

// describe returns what the job's result says already.
func (j *job) describe() report.Problem {
	r := j.result
	p := report.Problem{
		Name: r.Name, Fitness: j.fitness, Inputs: r.Inputs, Measurements: r.Measurements, ShippedInputs: r.ShippedInputs,
		Model: r.Model, Chosen: r.Chosen, Learners: reportScores(r.Learners), Curve: reportScores(r.Curve),
		Failures: reportFailures(r.Failures), FailedInputs: reportFailures(r.FailedInputs), Overall: r.Overall,
	}
	if j.problem != nil {
		p.Fitness, p.Accuracy, p.SizeUnit = j.problem.Fitness, j.problem.Accuracy, j.problem.SizeUnit
	}
	return p
}

func reportFailures(failures []Failure) (out []report.Failure) {
	for _, f := range failures {
		out = append(out, report.Failure{Configuration: f.Configuration, Status: f.Status, Message: f.Message, Input: f.Input})
	}
	return out
}

func reportScores(scores []Score) (out []report.Score) {
	for _, s := range scores {
		out = append(out, report.Score{Name: s.Name, Inputs: s.Inputs, CrossValidation: s.CrossValidation})
	}
	return out
}

// addExtras learns a curve, unless the result has one, and a tree to read where
// the model is none. Both make do with as many rows as the effort pays for.
func (j *job) addExtras(ctx context.Context, p *report.Problem, effort float64) (err error) {
	if p.Model == nil || p.Overall != "" {
		return nil
	}
	const rowsPerEffort, leastRows, folds = 3000, 100, 5
	most, options := max(leastRows, int(effort*rowsPerEffort)), learners.Options{Seed: j.settings.Seed, Effort: effort / 2, Folds: folds}
	part := *j.table
	if part.Rows = report.Spaced(j.table.Rows, 4*most); len(p.Model.Tree) == 0 {
		if p.StandIn, err = learners.Train(ctx, &part, learners.CostTree{}, options); err != nil {
			return err
		}
	}
	chosen, err := learners.ByName(p.Chosen)
	if err != nil || p.Curve != nil {
		return err
	}
	part.Rows = report.Spaced(slices.DeleteFunc(slices.Clone(j.table.Rows), func(r learners.Row) bool { return r.TrainOnly }), most)
	sizes := []int{max(1, len(part.Rows)*(folds-1)/folds)}
	for sizes[0] >= 12 && len(sizes) < 6 {
		sizes = slices.Insert(sizes, 0, sizes[0]*2/5)
	}
	curve, err := learners.LearningCurve(ctx, &part, chosen[0], sizes, options)
	if err != nil {
		return err
	}
	p.Curve = reportScores(scoresOf(curve))
	// The learner's own score carries the curve on to all that it was trained on.
	for _, whole := range p.Learners {
		if whole.Name == p.Chosen && whole.Inputs > sizes[len(sizes)-1]*3/2 {
			p.Curve = append(p.Curve, whole)
		}
	}
	return nil
}

// addSamples gives the page the best inputs there are to score the job's model on.
func (s *session) addSamples(ctx context.Context, j *job, p *report.Problem) error {
	switch {
	case p.Model == nil:
	case j.problem == nil && j.trial == nil: // a note says why
	case j.problem == nil:
		p.Basis, p.Scored = report.Folded, j.importedSample()
	case j.outcome == nil:
		return s.replay(ctx, j, p)
	case j.outcome.Trial.Seen:
		p.Basis, p.Scored = report.Repeated, sampleOf(j.outcome)
	default:
		p.Basis, p.Scored, p.Training = report.Timed, sampleOf(j.outcome), sampleOf(j.history.ReplayTraining(p.Model))
	}
	return nil
}

// replay scores a job's model on what is stored.
func (s *session) replay(ctx context.Context, j *job, p *report.Problem) error {
	exam, err := s.exam(ctx, j)
	if err != nil {
		return err
	}
	seen, unseen := j.history.Replay(exam, problem.Training), j.history.Replay(exam, problem.Validation)
	if len(unseen.Trial.Cases) == 0 {
		p.Basis, p.Scored = report.Seen, sampleOf(seen)
		s.noteOn(j, "no validation inputs are stored, so the report's figures are taken on the training inputs")
		return nil
	}
	p.Basis, p.Scored, p.Training = report.Replayed, sampleOf(unseen), sampleOf(seen)
	if s.access == reading {
		j.result.Validation = new(unseen.Trial.Report())
	}
	return nil
}

func sampleOf(o *train.Outcome) *report.Sample {
	sample := &report.Sample{Trial: &o.Trial, Configurations: o.Configurations}
	for _, seen := range o.Observations {
		sample.Inputs = append(sample.Inputs, report.Input{Label: measure.Label(seen.Input), Values: seen.Values, Costs: seen.Costs})
	}
	return sample
}

func (j *job) importedSample() *report.Sample {
	// The trial may have further configurations, after those of the table.
	sample, names := &report.Sample{Trial: j.trial, Configurations: slices.Clone(j.trial.Algorithms)}, j.scenario.Names()
	for i, c := range j.table.Configurations {
		sample.Configurations[i] = c.Text
	}
	for i, row := range j.table.Rows {
		in := report.Input{Label: names[i], Values: row.Values, Costs: row.Costs}
		if row.Costs != nil && j.table.Needs != nil {
			in.Costs = make([]float64, len(row.Values))
			for column, needs := range j.table.Needs {
				for _, step := range needs {
					in.Costs[column] += row.Costs[step]
				}
			}
		}
		sample.Inputs = append(sample.Inputs, in)
	}
	return sample
}
