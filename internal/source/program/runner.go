package program

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"strconv"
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
	// A command that is not measured may take this many times the timeout of one
	// that is.
	untimedFactor = 3
	// A configuration that never finished is cut off this often. Then it gets the
	// whole timeout once, which tells a slow one from one that hangs.
	patience = 2
)

// A runner runs a program's commands between start and the end of a step.
type runner struct {
	*Program
	timeout   time.Duration
	ctx       context.Context // of the step, for making inputs
	processes *process.Runner
	builds    builds
	// described holds the attributes of each input file that was described, and
	// generated is the input whose file was generated last.
	described map[string]problem.Values
	generated *input
	// cutOffs counts those of each configuration, or is -1 once it has finished.
	cutOffs map[string]int
}

func newRunner(p *Program, timeout time.Duration) *runner {
	return &runner{Program: p, timeout: cmp.Or(p.Timeout, timeout), described: map[string]problem.Values{}, cutOffs: map[string]int{}}
}

func (r *runner) start(ctx context.Context) (stop func(), err error) {
	if r.processes, err = process.Start(); err != nil {
		return nil, err
	}
	r.ctx, r.builds, r.generated = ctx, builds{}, nil
	return r.processes.Close, nil
}

// bindings returns what the placeholders stand for. Where {tmp} is used, it also
// empties that folder.
func (r *runner) bindings(in *input, c problem.Configuration) (spec.Bindings, error) {
	b := r.Bind(in.attributes, c)
	maps.Copy(b, spec.Bindings{spec.Input: {in.file}, spec.Seed: {strconv.FormatUint(in.seed%(1<<31), 10)}})
	if !r.Mentions(spec.Tmp) {
		return b, nil
	}
	tmp := filepath.Join(r.processes.Dir, "tmp")
	b[spec.Tmp] = []string{tmp}
	return b, errors.Join(os.RemoveAll(tmp), os.Mkdir(tmp, 0o700))
}

// job returns the job of a command that is not measured.
func (r *runner) job(c spec.Command, b spec.Bindings, in *input) process.Job {
	return process.Job{
		Args: c.Expand(b), Dir: r.dir(), Env: r.Environment(b),
		Limit: untimedFactor * r.timeout, MaxOutput: cmp.Or(r.MaxOutput, defaultOutput+outputPerByte*in.bytes),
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
	f := &failure{status, fmt.Sprintf(format, args...)}
	if tail := process.Tail(result.Stderr); tail != "" {
		f.message += ": " + tail
	}
	return f
}

// run runs the job of the command under a key of the spec. Its error is a *failure.
func (r *runner) run(ctx context.Context, key string, job process.Job) (process.Result, error) {
	result, err := r.processes.Run(ctx, job)
	switch {
	case err != nil:
		return result, &failure{problem.Crashed, fmt.Sprintf("%q did not start: %v", key, err)}
	case result.End == process.Cancelled:
		return result, &failure{problem.CutOff, "interrupted"}
	case result.End == process.TimedOut && key == "build":
		return result, failed(problem.Hung, result, `%q was ended after %v (see "build_timeout")`, key, job.Limit)
	case result.End == process.TimedOut:
		return result, failed(problem.Hung, result, `%q was ended after %v (see "timeout")`, key, job.Limit)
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
	outcome, err := r.measure(ctx, in, c, hopeless)
	if err == nil {
		return outcome
	}
	f := &failure{problem.Crashed, err.Error()}
	errors.As(err, &f)
	return problem.Outcome{Status: f.status, Message: f.message}
}

func (r *runner) measure(ctx context.Context, in *input, c problem.Configuration, hopeless time.Duration) (problem.Outcome, error) {
	if err := r.generate(ctx, in); err != nil {
		return problem.Outcome{}, err
	}
	b, err := r.bindings(in, c)
	if err != nil {
		return problem.Outcome{}, err
	}
	m := r.wanted()
	if err := r.build(ctx, b, in, m); err != nil {
		return problem.Outcome{}, err
	}

	job, text := r.job(r.Command, b, in), c.String()
	job.Stdin, job.Stdout = r.Stdin.Path(b), r.Stdout.Path(b)
	_, job.Memory = m[spec.Memory]
	hasty := hopeless > 0 && hopeless < r.timeout && r.Fitness == problem.Time && r.cutOffs[text] < patience
	if job.Limit = r.timeout; hasty {
		job.Limit = hopeless
	}
	result, err := r.run(ctx, "command", job)
	switch {
	case hasty && result.End == process.TimedOut:
		if r.cutOffs[text] >= 0 {
			r.cutOffs[text]++
		}
		return problem.Outcome{Status: problem.CutOff, Fitness: hopeless.Seconds()}, nil
	case err != nil && r.NotApplicable != 0 && result.State.ExitCode() == r.NotApplicable:
		return problem.Outcome{Status: problem.NotApplicable}, nil
	case err != nil:
		return problem.Outcome{}, err
	}
	r.cutOffs[text] = -1
	if err := r.check(ctx, b, in, result, m); err != nil {
		return problem.Outcome{}, err
	}
	outcome := problem.Outcome{Fitness: m[r.Fitness.Name].value}
	if a := r.Accuracy; a != nil {
		outcome.Accuracy = a.Sign * m[a.Metric].value
	}
	return outcome, nil
}

// check runs the check on a command's result, and completes its metrics.
func (r *runner) check(ctx context.Context, b spec.Bindings, in *input, result process.Result, m metrics) error {
	if err := m.read(result); err != nil {
		return err
	}
	// The check takes over the files of the output.
	tail := ""
	if m.lack() != nil {
		tail = process.Tail(result.Stderr)
	}
	if r.Check != nil {
		checked, err := r.run(ctx, "check", r.job(r.Check, b, in))
		if err == nil {
			err = m.read(checked)
		}
		if err != nil {
			return err
		}
	}
	m.measured(result)
	err := m.lack()
	switch {
	case err == nil:
		return nil
	case tail != "":
		return &failure{problem.Wrong, err.Error() + ": " + tail}
	}
	return &failure{problem.Wrong, err.Error()}
}
