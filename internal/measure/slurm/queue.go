package slurm

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strconv"
	"strings"
	"time"
)

const (
	// The queue is asked soon at first, and ever less often.
	leastPause, mostPause = 200 * time.Millisecond, 15 * time.Second
	// outage is how long the controller may give no answer.
	outage = 5 * time.Minute
	// cancelWait is how long cancelled tasks are waited for. Slurm kills them after 30 s.
	cancelWait = 45 * time.Second
)

// Installed returns an error unless Slurm's commands can be found.
func Installed() error {
	for _, name := range []string{"sbatch", "squeue", "scancel"} {
		if _, err := exec.LookPath(name); err != nil {
			return fmt.Errorf("there is no %s on the PATH: run this on a login node of a Slurm cluster", name)
		}
	}
	return nil
}

// run returns what a command prints. It runs without the environment variables
// that start with one of the prefixes.
func run(ctx context.Context, stdin string, without []string, name string, args ...string) (string, error) {
	cmd := exec.CommandContext(ctx, name, args...)
	cmd.Env = environWithout(without)
	var stderr bytes.Buffer
	cmd.Stdin, cmd.Stderr = strings.NewReader(stdin), &stderr
	out, err := cmd.Output()
	if said := strings.TrimSpace(stderr.String()); err != nil {
		return "", fmt.Errorf("%s failed: %s", name, cmp.Or(said, err.Error()))
	}
	return string(out), nil
}

// Submit hands the array to Slurm, and returns its job's number.
func (a *Array) Submit(ctx context.Context) (job string, err error) {
	script, err := a.Script()
	if err != nil {
		return "", err
	}
	// Variables overrule the script, and only the command line overrules them.
	args := append(slices.Concat(a.directives()...), "--parsable")
	// A submission that is broken off may still go through, after the cancelling.
	out, err := run(context.WithoutCancel(ctx), script, slices.Concat(contrary, inherited), "sbatch", args...)
	job, _, _ = strings.Cut(strings.TrimSpace(out), ";")
	return job, err
}

// selection returns the arguments that pick the array's tasks.
func (a *Array) selection() []string {
	return []string{"--name=" + a.Name, "--user=" + strconv.Itoa(os.Getuid())}
}

// A Status counts the tasks that have not ended.
type Status struct {
	Running, Waiting int
	// Reason is Slurm's word for why the first of the waiting ones waits.
	Reason string
}

func (s Status) String() string {
	text := fmt.Sprintf("%d running, %d waiting", s.Running, s.Waiting)
	if s.Reason != "" {
		text += " (" + s.Reason + ")"
	}
	return text
}

// Status asks for the tasks under the array's name, whoever submitted them.
func (a *Array) Status(ctx context.Context) (Status, error) {
	out, err := run(ctx, "", []string{"SQUEUE_"}, "squeue", append(a.selection(), "--all", "--array", "--noheader", "--format=%T %r")...)
	var s Status
	for line := range strings.Lines(out) {
		switch state, reason, _ := strings.Cut(strings.TrimSpace(line), " "); state {
		case "":
		case "PENDING":
			s.Waiting++
			if s.Reason == "" && reason != "None" {
				s.Reason = reason
			}
		default:
			s.Running++
		}
	}
	return s, err
}

// Wait returns when all tasks have ended, and reports each change until then.
func (a *Array) Wait(ctx context.Context, report func(Status)) error {
	var last Status
	for start, answered := time.Now(), time.Now(); ; {
		s, err := a.Status(ctx)
		switch {
		case err != nil && time.Since(answered) > outage:
			return err
		case err != nil:
		case s == Status{}:
			return nil
		default:
			answered = time.Now()
			if s != last {
				report(s)
			}
			last = s
		}
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-time.After(min(max(time.Since(start)/20, leastPause), mostPause)):
		}
	}
}

// Cancel ends all tasks, and gives them time to save their work. It does so even
// if ctx has ended.
func (a *Array) Cancel(ctx context.Context) error {
	ctx, stop := context.WithTimeout(context.WithoutCancel(ctx), cancelWait)
	defer stop()
	if _, err := run(ctx, "", []string{"SCANCEL_"}, "scancel", a.selection()...); err != nil {
		return fmt.Errorf("%w; cancel the tasks with: scancel --name=%s", err, a.Name)
	}
	if err := a.Wait(ctx, func(Status) {}); !errors.Is(err, context.DeadlineExceeded) {
		return err
	}
	return nil
}
