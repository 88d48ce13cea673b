package campaign

import (
	"context"
	"fmt"
	"math/rand/v2"
	"time"

	"github.com/attune/attune/internal/measure/bayes"
	"github.com/attune/attune/internal/measure/pause"
	"github.com/attune/attune/internal/measure/race"
	"github.com/attune/attune/internal/measure/worker"
	"github.com/attune/attune/internal/table"
	"github.com/attune/attune/problem"
)

// patienceFactor is how many times longer than the longest so far a run of Go code
// may take before it has hung.
const patienceFactor = 10

// A job makes one run at a time, beside the other jobs.
type job struct {
	worker *worker.Worker
	// cores are its own, or nil if it shares them all.
	cores []int
}

// CoresPerJob returns how many of the processors each of several jobs may use. Where
// runs side by side would disturb each other, each job needs cores of its own.
func CoresPerJob(p *problem.Problem, processors, jobs int) (int, error) {
	switch {
	case jobs <= 1 || !worker.FeelsLoad(p.Fitness):
		return processors, nil
	case worker.AllowedCores() == nil:
		return 0, fmt.Errorf("%s is timed, and this system cannot keep each of %d jobs to cores of its own; run one at a time", p.Name, jobs)
	case jobs > processors:
		return 0, fmt.Errorf("%s is timed, so each job needs cores of its own, and there are %d for %d jobs", p.Name, processors, jobs)
	}
	return processors / jobs, nil
}

func (c *Campaign) newJobs() ([]*job, error) {
	count := max(1, c.Env.Jobs)
	each, err := CoresPerJob(c.Space.Problem, c.Env.Processors, count)
	if err != nil {
		return nil, err
	}
	jobs := make([]*job, count)
	for i := range jobs {
		jobs[i] = &job{worker: &worker.Worker{Memory: c.Worker.Memory / int64(count), Processors: each, Columns: c.Worker.Columns, Runs: c.Runs}}
		if each < c.Env.Processors {
			jobs[i].cores = worker.AllowedCores()[i*each : (i+1)*each]
		}
	}
	return jobs, nil
}

// pin keeps what the calling goroutine starts to the job's cores, until unpin is called.
func (j *job) pin() (unpin func(), err error) {
	if j.cores == nil {
		return func() {}, nil
	}
	unpin, err = worker.Pin(j.cores)
	if err != nil {
		err = fmt.Errorf("keeping a job to the cores %v: %w", j.cores, err)
	}
	return unpin, err
}

// A task is one run, and then how it ended.
type task struct {
	input         *poolInput // nil if it is not in the pool
	observation   *table.Observation
	configuration *table.Configuration
	// asked is the model's run, if it asked for this one.
	asked *bayes.Run
	// quickest is that of [worker.Input], before and after the run.
	quickest time.Duration
	// limit, unless 0, is when the run is abandoned.
	limit time.Duration

	job       *job
	result    *worker.Result
	took      time.Duration
	abandoned bool
	err       error
}

// run does a task. It touches nothing that other jobs do.
func (j *job) run(ctx context.Context, p *problem.Problem, t *task) error {
	unpin, err := j.pin()
	defer unpin()
	if err != nil {
		return err
	}
	opened, err := j.worker.Open(ctx, p, t.observation.Input, nil)
	if err != nil {
		return err
	}
	opened.Quickest = t.quickest
	limited := ctx
	if t.limit > 0 {
		var cancel context.CancelFunc
		limited, cancel = pause.WithTimeout(ctx, t.limit)
		defer cancel()
	}
	elapsed := pause.Stopwatch()
	results, err := opened.Race(limited, configured([]*table.Configuration{t.configuration}), race.Rules{}, rand.New(rand.NewPCG(0, 0)))
	t.took, t.quickest = elapsed(), opened.Quickest
	if err == nil {
		t.result = results[0]
	} else if limited.Err() != nil && ctx.Err() == nil {
		t.abandoned, err = true, nil
	}
	return err
}

func (t *task) observed() *table.Observation {
	o := t.observation
	return &table.Observation{Input: o.Input, Role: o.Role, Attributes: o.Attributes, Results: map[*table.Configuration]*worker.Result{t.configuration: t.result}}
}
