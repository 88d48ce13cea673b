package tune

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/attune/attune/db"
	"github.com/attune/attune/internal/measure/campaign"
	"github.com/attune/attune/internal/measure/worker"
	"github.com/attune/attune/internal/output/home"
	"github.com/attune/attune/problem"
)

// A runner is what it takes to measure on this machine: the measuring process,
// and the database that gets the results.
type runner struct {
	db     *db.DB
	env    problem.Env
	worker *worker.Worker
	watch  *worker.Watch
	// share, if set, merges what other tasks have measured into the database, when that
	// is due. It then calls flush first, and reports true.
	share func(flush func() error) (bool, error)
	// claim, if set, reports whether no other task has taken a run.
	claim func(run string) bool
}

// withRunner is [withDatabase] for a step that measures. It gives the subjects
// their columns, and starts the processes that problems keep.
func withRunner(ctx context.Context, req *request, command string, log *log, step func(*runner, []*subject) (*Result, error)) (*Result, error) {
	return withDatabase(req, command, log, func(d *db.DB, subjects []*subject) (*Result, error) {
		run := &runner{db: d, env: req.env()}
		run.worker = &worker.Worker{
			Memory: req.memory(), Processors: run.env.Processors,
			Columns: home.Columns(req.DB), Patience: max(10*time.Second, req.Budget/5),
		}
		defer run.worker.Close()
		run.watch = worker.NewWatch(run.env.Processors, run.worker.Patience)
		// A stored program that was not asked for may be gone, or another machine's.
		optional := req.access == validating && len(req.Problems) == 0
		left := len(subjects)
		for i, s := range subjects {
			if s.problem == nil {
				continue
			}
			log.runLimit = req.Runs
			if !req.untimed {
				log.deadline = req.limit(1).until
			}
			var err error
			if s.columns, err = columnsOf(req, s, log); err != nil {
				return nil, err
			}
			if s.problem.Start == nil {
				continue
			}
			stop, err := s.problem.Start(ctx, run.env)
			switch {
			case err == nil:
				defer stop()
			case optional && req.programs[s.name] != nil && left > 1:
				log.noteOn(s.name, "it is left out, since it cannot run: "+err.Error())
				subjects[i] = nil
				left--
			default:
				return nil, fmt.Errorf("%s: %w", s.name, err)
			}
		}
		result, err := step(run, slices.DeleteFunc(subjects, func(s *subject) bool { return s == nil }))
		if err == nil {
			result.Disturbed = run.disturbed()
		}
		return result, err
	})
}

// startRun begins a stored run of a subject, and returns what writes to it.
func (r *runner) startRun(s *subject) (*campaign.Store, error) {
	run, err := r.db.StartRun(s.name, s.host, s.settings)
	return &campaign.Store{DB: r.db, Run: run, Space: s.history.Space}, err
}

func (r *runner) campaign(s *subject, store *campaign.Store, seed uint64) *campaign.Campaign {
	env := r.env
	env.Suite = s.settings.Suite
	return &campaign.Campaign{
		History: s.history, Worker: r.worker, Watch: r.watch, Runs: s.runs, Recorder: store, Env: env,
		Columns: s.columns, Seed: seed, Even: s.settings.InputLimit > 0,
	}
}

// disturbed returns the share of the measuring that was lost to other programs' load.
func (r *runner) disturbed() float64 {
	_, share := r.watch.Disturbed()
	return share
}
