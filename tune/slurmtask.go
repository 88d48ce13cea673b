package tune

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"github.com/attune/attune/internal/measure/slurm"
	"github.com/attune/attune/internal/table"
	"github.com/attune/attune/problem"
)

// runTask is an install without its generating, in one task of a job array. For
// palgo's problems, the last verdict on a kind of node stands. Otherwise the task's model
// only steers the measuring of validation inputs, on which the merged one is scored later.
func (c Slurm) runTask(ctx context.Context, task *slurm.Task, problems []*problem.Problem, o Options) (*Result, error) {
	o.DB, o.Problems, o.Curve = task.Database, task.Order.Problems, false
	o.Seed += uint64(task.Number) * 0x9e3779b97f4a7c15
	if o.Runs > 0 {
		// The first tasks take what is left over.
		o.Runs = (o.Runs + task.Order.Tasks - 1 - task.Number) / task.Order.Tasks
	}
	log := newLog(o.Progress)
	req, err := newRequest(problems, task.Order.Programs, o, measuring, log)
	if err != nil {
		return nil, err
	}
	// An earlier attempt has spent some of the budget, and of the runs.
	req.start = req.start.Add(-time.Duration(task.Seconds * float64(time.Second)))
	task.Host = table.HostKey(req.host)
	return withRunner(ctx, req, "measure", log, func(run *runner, subjects []*subject) (*Result, error) {
		for _, s := range subjects {
			s.runs.Add(task.Runs[s.name])
		}
		savedFailures := countFailures(subjects)
		save := func() error {
			// Slurm signals all of a task's processes, so a new failure may be its
			// doing, and would rule a configuration out for good.
			failures := countFailures(subjects)
			if ctx.Err() != nil && failures != savedFailures {
				return nil
			}
			savedFailures = failures
			task.Seconds = time.Since(req.start).Seconds()
			task.Runs = map[string]int{}
			var histories []*table.History
			for _, s := range subjects {
				task.Runs[s.name] = s.runs.Started()
				histories = append(histories, s.history)
			}
			return task.Save(run.db, req.host.Fingerprint, histories)
		}
		run.share = func(flush func() error) (bool, error) { return task.Share(run.db, req.host.Fingerprint, flush) }
		run.claim = task.Claim
		work, stop := context.WithCancelCause(ctx)
		defer stop(nil)
		activity := ""
		log.show = func(p Progress) {
			if o.Progress != nil {
				o.Progress(p)
			}
			due := task.Due()
			if due || p.Activity != activity {
				activity = p.Activity
				followSearchers(task, subjects, activity == "measuring")
			}
			if due {
				if err := save(); err != nil {
					stop(err)
				}
			}
		}
		err := c.work(work, req, run, subjects, log)
		task.Finished, task.Disturbed = err == nil && work.Err() == nil, run.disturbed()
		result := resultOf(req, subjects)
		result.Database = task.Folder()
		return result, errors.Join(cmp.Or(context.Cause(work), err), save())
	})
}

func (c Slurm) work(ctx context.Context, req *request, run *runner, subjects []*subject, log *log) error {
	if c.MeasureOnly {
		if end := req.limit(1 - lastShare); time.Now().Before(end.until) {
			return measureAll(ctx, run, subjects, end, log)
		}
		return nil
	}
	models, err := measureAndJudge(ctx, req, run, subjects, log)
	if err != nil {
		return err
	}
	_, err = validateAll(ctx, req, run, models, log)
	return err
}

// followSearchers leaves the search to the first tasks on this kind of node, if this
// is none of them. If told to, it adopts their landmarks, which no search or
// validation may be under way for.
func followSearchers(task *slurm.Task, subjects []*subject, adopt bool) {
	landmarks, enough := task.Searchers()
	for _, s := range subjects {
		// On a user's program, or listed inputs, the search is most of the work.
		if enough && !s.problem.External && len(s.problem.Inputs) == 0 {
			s.settings.NoSearch = true
		}
		for _, c := range s.history.Space.Configurations(landmarks[s.name]) {
			if adopt && !slices.ContainsFunc(s.history.Landmarks, func(l table.Landmark) bool { return l.Configuration == c }) {
				s.history.Landmarks = append(s.history.Landmarks, table.Landmark{Configuration: c, Kept: true})
			}
		}
	}
}
