package tune

import (
	"cmp"
	"context"
	"time"

	"github.com/attune/attune/db"
	"github.com/attune/attune/hostinfo"
	"github.com/attune/attune/internal/output/home"
	"github.com/attune/attune/internal/output/phrase"
	"github.com/attune/attune/internal/output/report"
	"github.com/attune/attune/problem"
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
// it to a file, or beside the database if that is "".
//
// It measures nothing, leaves the database as it is, and works while an install
// runs. Models are scored on the stored validation inputs, or else on the
// training inputs; an imported problem is scored on its folds. It replaces
// no file but an earlier report.
func Report(ctx context.Context, problems []*problem.Problem, file string, o Options) (*Result, error) {
	log := newLog(o.Progress)
	req, err := newRequest(problems, nil, o, reading, log)
	if err != nil {
		return nil, err
	}
	file = cmp.Or(file, home.Report(req.DB))
	if err := report.CheckFile(file); err != nil {
		return nil, usage.Mark(err)
	}
	return withDatabase(req, "report", log, func(_ *db.DB, subjects []*subject) (*Result, error) {
		models, err := learnAll(ctx, req, subjects, log)
		if err != nil {
			return nil, err
		}
		scored, err := replayAll(ctx, req, models, log)
		if err != nil {
			return nil, err
		}
		page, err := pageOf(ctx, req.host, scored, log)
		if err != nil {
			return nil, err
		}
		if err := page.AddExtras(ctx, reportExtras); err != nil {
			return nil, err
		}
		result := resultOf(req, scored)
		result.Files = []string{file}
		return result, report.Save(file, page)
	})
}

// reportInstall writes the report of an install, and names its file. The predictors
// are in place by then, so a report that cannot be written is only worth a note.
func reportInstall(ctx context.Context, req *request, scored []*validated, log *log) []string {
	page, err := pageOf(ctx, req.host, scored, log)
	if err == nil {
		brief, cancel := context.WithTimeout(ctx, min(extrasLimit, max(extrasLimit/3, req.Budget/20)))
		defer cancel()
		_ = page.AddExtras(brief, min(installExtras, req.Budget.Seconds()/100)) // the page does without
		err = report.Save(home.Report(req.DB), page)
	}
	if err != nil {
		log.note("there is no report: " + err.Error())
		return nil
	}
	return []string{home.Report(req.DB)}
}

func pageOf(ctx context.Context, host hostinfo.Host, scored []*validated, log *log) (report.Page, error) {
	log.progress("reporting", "", 0)
	page := report.Page{Host: host, Written: time.Now()}
	var latest time.Time
	for _, v := range scored {
		p := report.Problem{
			Name: v.name, Fitness: v.fitness, ShippedInputs: shippedRows(v.table), WhyNot: v.whyNot,
			Table: v.table, Seed: v.settings.Seed, Model: v.Model, Overall: v.overall, Learners: v.Scores, Curve: v.curve,
		}
		p.Inputs, p.Measurements = v.counts()
		if v.Model != nil {
			p.Chosen = v.learner()
		}
		if v.standing != nil && v.standing.Workload != nil && v.standing.since.After(latest) {
			page.Workload, latest = v.standing.Workload, v.standing.since
		}
		if g := v.gain(); g != nil {
			p.Verdict = phrase.Gain(g.Speedup, g.CI95, g.Replaced, g.Inputs, g.Most)
		}
		if v.problem != nil {
			p.Findings, p.Default = v.history.Findings(), v.defaultText()
			p.Accuracy, p.SizeUnit = v.problem.Accuracy, v.problem.SizeUnit
			p.Failures, p.FailedInputs = v.history.Failures(), v.history.FailedInputs()
		}
		switch {
		case v.Model == nil, v.imported != nil && v.trial == nil:
		case v.imported != nil:
			p.ScoreOnFolds(v.trial, v.imported.Names())
		case v.outcome != nil:
			p.ScoreOn(v.outcome, v.replayed, v.history)
		default:
			exam, err := examOf(ctx, v.learned)
			if err != nil {
				return page, err
			}
			p.ScoreOnStored(exam, v.history)
		}
		page.Problems = append(page.Problems, p)
	}
	return page, ctx.Err()
}
