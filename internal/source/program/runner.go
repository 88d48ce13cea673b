package program

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/attune/attune/internal/source/program/process"
	"github.com/attune/attune/internal/source/program/spec"
	"github.com/attune/attune/problem"
)

const (
	// Unless the spec says otherwise, a command may write defaultOutput bytes,
	// and outputPerByte more for each byte of its input's file.
	defaultOutput = 64 << 20
	outputPerByte = 4
)

// A runner runs a program's commands between start and the end of a step. It is
// safe for concurrent use by as many jobs as it was started for.
type runner struct {
	*Program
	limits *limits
	ctx    context.Context // of the step, for making inputs
	// described holds the attributes of each input that was described, by its key.
	described sync.Map

	mu   sync.Mutex
	idle []*workspace
}

// A workspace is the folder, with all that is in it, where one job runs its commands.
type workspace struct {
	*runner
	processes *process.Runner
	builds    []*build // those that are kept, the most recently used last
	// generated is the key of the input whose file is there, and generatedBytes its size.
	generated      string
	generatedBytes int64
}

func newRunner(p *Program, budget time.Duration) *runner {
	return &runner{Program: p, limits: newLimits(p.Timeout, budget)}
}

func (r *runner) start(ctx context.Context, jobs int) (stop func(), err error) {
	if err := r.checkJobs(jobs); err != nil {
		return nil, err
	}
	r.ctx, r.idle = ctx, nil
	stop = func() {
		for _, w := range r.idle {
			w.processes.Close()
		}
	}
	for range max(1, jobs) {
		processes, err := process.Start()
		if err != nil {
			stop()
			return nil, err
		}
		r.idle = append(r.idle, &workspace{runner: r, processes: processes})
	}
	return stop, nil
}

// checkJobs refuses a spec by which runs side by side would write to the same files.
func (r *runner) checkJobs(jobs int) error {
	const inTmp = "\x00"
	switch stdout := r.Stdout.Path(spec.Bindings{spec.Tmp: {inTmp}}); {
	case jobs <= 1:
	case r.Build != nil && !r.Mentions(spec.Build):
		return errors.New(`with several jobs, "build" must write to {build}, or one job's build would replace another's`)
	case r.Stdout != nil && !strings.HasPrefix(stdout, inTmp) && stdout != os.DevNull:
		return errors.New(`with several jobs, "stdout" must be a file in {tmp}, or they would all write to the same`)
	}
	return nil
}

// take returns an idle workspace, if possible one that has the input's file. It
// must be released.
func (r *runner) take(in *input) *workspace {
	r.mu.Lock()
	defer r.mu.Unlock()
	i := max(0, slices.IndexFunc(r.idle, func(w *workspace) bool { return w.generated == in.key }))
	w := r.idle[i]
	r.idle = slices.Delete(r.idle, i, i+1)
	return w
}

func (w *workspace) release() {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.idle = append(w.idle, w)
}

// bindings returns what the placeholders stand for. Where {tmp} is used, it also
// empties that folder.
func (w *workspace) bindings(in *input, c problem.Configuration) (spec.Bindings, error) {
	b := w.Bind(in.attributes, c)
	maps.Copy(b, spec.Bindings{spec.Input: {w.fileOf(in)}, spec.Seed: {strconv.FormatUint(in.seed%(1<<31), 10)}})
	if !w.Mentions(spec.Tmp) {
		return b, nil
	}
	tmp := filepath.Join(w.processes.Dir, "tmp")
	b[spec.Tmp] = []string{tmp}
	return b, errors.Join(os.RemoveAll(tmp), os.Mkdir(tmp, 0o700))
}

// job returns the job of a command, still without a time limit.
func (r *runner) job(c spec.Command, b spec.Bindings, in *input) process.Job {
	return process.Job{
		Args: c.Expand(b), Dir: r.dir(), Env: r.Environment(b),
		MaxOutput: cmp.Or(r.MaxOutput, defaultOutput+outputPerByte*in.bytes),
	}
}

// A failure is a command that did not succeed.
type failure struct {
	status  problem.Status
	message string
}

func (f *failure) Error() string { return f.message }

// failed describes what went wrong, with the end of the standard error.
func failed(status problem.Status, result process.Result, format string, args ...any) *failure {
	return &failure{status, fmt.Sprintf(format, args...) + errorTail(result)}
}

// errorTail returns the end of the standard error as the end of a message.
func errorTail(result process.Result) string {
	if tail := process.Tail(result.Stderr); tail != "" {
		return ": " + tail
	}
	return ""
}

// run runs a command's job, under its usual time limit unless the job has one. Its
// error is a *failure.
func (w *workspace) run(ctx context.Context, what limitKey, job process.Job) (process.Result, error) {
	key := what.command
	job.Limit = cmp.Or(job.Limit, w.limits.of(what))
	result, err := w.processes.Run(ctx, job)
	if err == nil {
		w.limits.note(what, result)
	}
	switch {
	case err != nil:
		return result, &failure{problem.Crashed, fmt.Sprintf("%q did not start: %v", key, err)}
	case result.End == process.Cancelled:
		return result, &failure{problem.CutOff, "interrupted"}
	case result.End == process.TimedOut && key == "build":
		return result, failed(problem.Hung, result, `%q was ended after %v (see "build_timeout")`, key, job.Limit.Round(time.Millisecond))
	case result.End == process.TimedOut:
		return result, failed(problem.Hung, result, `%q was ended after %v (see "timeout")`, key, job.Limit.Round(time.Millisecond))
	case result.End == process.Flooded:
		return result, failed(problem.Crashed, result, `%q was ended for writing over %d bytes (see "max_output")`, key, job.MaxOutput)
	case result.State.Success():
		return result, nil
	case key == "check":
		// Tools that compare say on their standard output what differs.
		if size, err := os.Stat(result.Stderr); err == nil && size.Size() == 0 {
			result.Stderr = result.Stdout
		}
		return result, failed(problem.Wrong, result, "%q ended with %v", key, result.State)
	}
	return result, failed(problem.Crashed, result, "%q ended with %v", key, result.State)
}

// execute builds, runs and checks a configuration on an input.
func (r *runner) execute(ctx context.Context, in *input, c problem.Configuration, hopeless time.Duration) problem.Outcome {
	w := r.take(in)
	defer w.release()
	outcome, err := w.measure(ctx, in, c, hopeless)
	if err == nil {
		return outcome
	}
	f := &failure{problem.Crashed, err.Error()}
	errors.As(err, &f)
	return problem.Outcome{Status: f.status, Message: f.message}
}

func (w *workspace) measure(ctx context.Context, in *input, c problem.Configuration, hopeless time.Duration) (problem.Outcome, error) {
	if err := w.generate(ctx, in); err != nil {
		return problem.Outcome{}, err
	}
	b, err := w.bindings(in, c)
	if err != nil {
		return problem.Outcome{}, err
	}
	m := w.wanted()
	if err := w.build(ctx, b, in, m); err != nil {
		return problem.Outcome{}, err
	}

	job, what := w.job(w.Command, b, in), limitKey{"command", in.key, c.String()}
	job.Stdin, job.Stdout = w.Stdin.Path(b), w.Stdout.Path(b)
	_, job.Memory = m[spec.Memory]
	cutsOff := hopeless > 0 && hopeless < w.limits.of(what) && w.Fitness == problem.Time
	if cutsOff {
		job.Limit = hopeless
	}
	result, err := w.run(ctx, what, job)
	switch {
	case cutsOff && result.End == process.TimedOut:
		return problem.Outcome{Status: problem.CutOff, Fitness: hopeless.Seconds()}, nil
	case err != nil && w.NotApplicable != 0 && result.State.ExitCode() == w.NotApplicable:
		return problem.Outcome{Status: problem.NotApplicable}, nil
	case err != nil:
		return problem.Outcome{}, err
	}
	if err := w.check(ctx, b, in, c, result, m); err != nil {
		return problem.Outcome{}, err
	}
	outcome := problem.Outcome{Fitness: m[w.Fitness.Name].value}
	if a := w.Accuracy; a != nil {
		outcome.Accuracy = a.Sign * m[a.Metric].value
	}
	return outcome, nil
}

// check runs the check on a command's result, and completes its metrics.
func (w *workspace) check(ctx context.Context, b spec.Bindings, in *input, c problem.Configuration, result process.Result, m metrics) error {
	if err := m.read(result); err != nil {
		return err
	}
	var tail string
	if m.lack() != nil {
		tail = errorTail(result) // before the check takes over the files of the output
	}
	if w.Check != nil {
		checked, err := w.run(ctx, limitKey{"check", in.key, c.String()}, w.job(w.Check, b, in))
		if err == nil {
			err = m.read(checked)
		}
		if err != nil {
			return err
		}
	}
	m.measured(result)
	if err := m.lack(); err != nil {
		return &failure{problem.Wrong, err.Error() + tail}
	}
	return nil
}
