// Package process runs a user's commands one at a time, without a shell, and
// measures them. Whatever a command starts ends with it: when it exits, when it
// passes a limit, and when this process is interrupted or killed.
package process

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"time"

	"github.com/attune/attune/internal/measure/pause"
)

const (
	// watchEvery is how often the size of the output is looked at.
	watchEvery = 20 * time.Millisecond
	// tailSize is how much of the end of the standard error is kept.
	tailSize = 1000
)

// A Runner runs commands. It is not safe for concurrent use.
type Runner struct {
	// Dir is a private folder, which Close removes.
	Dir   string
	guard *guard
}

// Start returns a runner, which must be closed.
func Start() (*Runner, error) {
	dir, err := os.MkdirTemp("", "attune-")
	if err == nil {
		dir, err = filepath.Abs(dir)
	}
	if err != nil {
		return nil, fmt.Errorf("making a temporary folder: %w", err)
	}
	g, err := startGuard(dir)
	if err != nil {
		return nil, errors.Join(fmt.Errorf("starting the process that cleans up: %w", err), os.RemoveAll(dir))
	}
	return &Runner{Dir: dir, guard: g}, nil
}

// Close removes the runner's folder.
func (r *Runner) Close() {
	r.guard.stop()
	_ = os.RemoveAll(r.Dir) // what stays is the system's to clear
}

// A Job is a command to run.
type Job struct {
	// Args starts with the program: a path, or a name to look up in PATH.
	Args []string
	// Dir is the working folder, to which all paths are relative.
	Dir string
	// Env is added to this process's environment.
	Env []string
	// Stdin is a file to read, or "" for no input. Stdout is a file to write, or
	// "" for one that lasts until the next run.
	Stdin, Stdout string
	// Limit does not count a pause of this process.
	Limit time.Duration
	// MaxOutput bounds the bytes of standard output and error together.
	MaxOutput int64
	// Memory asks for the peak memory, which can disturb the times.
	Memory bool
}

// An End says why a command is over.
type End int

// The ends.
const (
	Exited End = iota // by itself, or by a signal that was not ours
	TimedOut
	Flooded
	Cancelled
)

// A Result is what a command did.
type Result struct {
	End   End
	State *os.ProcessState
	// CPU and Memory include the processes that the command waited for. Memory
	// is the most bytes that any one of them held.
	Wall, CPU time.Duration
	Memory    int64
	// Stdout and Stderr are the files that hold the output.
	Stdout, Stderr string
}

// Run runs a job to its end. It returns an error only if it could not start.
func (r *Runner) Run(ctx context.Context, job Job) (Result, error) {
	program, err := Find(job.Dir, job.Args)
	if err != nil {
		return Result{}, err
	}
	cmd := &exec.Cmd{Path: program, Args: job.Args, Dir: job.Dir, SysProcAttr: attributes()}
	cmd.Env = append(cmd.Environ(), job.Env...)
	if job.Stdin != "" {
		stdin, err := os.Open(Resolve(job.Dir, job.Stdin))
		if err != nil {
			return Result{}, err
		}
		defer stdin.Close()
		cmd.Stdin = stdin
	}
	// Files, unlike pipes, need no reader that would compete with the command,
	// and cannot be held open against us.
	stdout, err := r.create(job.Dir, job.Stdout, "stdout")
	if err != nil {
		return Result{}, err
	}
	defer stdout.Close()
	stderr, err := r.create(job.Dir, "", "stderr")
	if err != nil {
		return Result{}, err
	}
	defer stderr.Close()
	cmd.Stdout, cmd.Stderr = stdout, stderr

	result, err := r.supervise(ctx, cmd, job, func() bool { return size(stdout)+size(stderr) > job.MaxOutput })
	result.Stdout, result.Stderr = stdout.Name(), stderr.Name()
	return result, err
}

// create opens the user's file for output, or else a new one of our own.
func (r *Runner) create(dir, users, own string) (*os.File, error) {
	if users != "" {
		return os.Create(Resolve(dir, users))
	}
	path := filepath.Join(r.Dir, own)
	_ = os.Remove(path) // some file systems flush a file that was truncated
	return os.Create(path)
}

func size(f *os.File) int64 {
	info, err := f.Stat()
	if err != nil {
		return 0
	}
	return info.Size()
}

func (r *Runner) supervise(ctx context.Context, cmd *exec.Cmd, job Job, flooded func() bool) (Result, error) {
	// On Linux, a child is killed when the thread that started it ends.
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	start := time.Now()
	if err := cmd.Start(); err != nil {
		return Result{}, err
	}
	group, err := r.guard.adopt(cmd.Process)
	if err != nil {
		return Result{}, errors.Join(err, cmd.Process.Kill(), cmd.Wait())
	}
	defer group.release()
	peak := func(*os.ProcessState) int64 { return 0 }
	if job.Memory {
		peak = group.watchMemory()
	}
	exited, ended := make(chan struct{}), make(chan End)
	go func() {
		end := watch(ctx, exited, job.Limit, flooded)
		group.kill()
		_ = cmd.Process.Kill() // it may have left its group
		ended <- end
	}()
	err = cmd.Wait()
	result := Result{Wall: time.Since(start), State: cmd.ProcessState}
	close(exited)
	result.End, result.Memory = <-ended, peak(result.State)
	if result.State == nil {
		return Result{}, err
	}
	result.CPU = group.cpu(result.State)
	if result.End == Exited && flooded() {
		result.End = Flooded
	}
	return result, nil
}

// watch returns when the command has exited or must be ended.
func watch(ctx context.Context, exited <-chan struct{}, limit time.Duration, flooded func() bool) End {
	timeout, tick := make(chan struct{}), time.Tick(watchEvery)
	stop := pause.AfterFunc(limit, func() { close(timeout) })
	defer stop()
	for {
		select {
		case <-exited:
			return Exited
		case <-ctx.Done():
			return Cancelled
		case <-timeout:
			return TimedOut
		case <-tick:
			if flooded() {
				return Flooded
			}
		}
	}
}

// Resolve returns a path that may be relative to dir as one that is not.
func Resolve(dir, path string) string {
	if filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(dir, path)
}

// Find returns the file of the program that starts args, run in dir.
func Find(dir string, args []string) (string, error) {
	if len(args) == 0 {
		return "", errors.New("the command is empty")
	}
	name := args[0]
	if filepath.Base(name) != name {
		name = Resolve(dir, name)
	}
	path, err := exec.LookPath(name)
	if err == nil {
		return path, nil
	}
	if _, there := os.Stat(Resolve(dir, name)); there == nil && errors.Is(err, exec.ErrNotFound) {
		return "", fmt.Errorf("%q is not in PATH; for the one beside the spec, write %q", name, "./"+name)
	}
	if strings.Contains(args[0], " ") {
		return "", fmt.Errorf("%w (no shell splits a command: list its arguments one by one)", err)
	}
	return "", err
}

// Tail returns the end of a file as text that is safe to store and to print.
func Tail(path string) string {
	f, err := os.Open(path)
	if err != nil {
		return ""
	}
	defer f.Close()
	skipped := max(0, size(f)-tailSize)
	data, _ := io.ReadAll(io.NewSectionReader(f, skipped, tailSize)) // what could be read will do
	text := strings.TrimSpace(strings.Map(func(r rune) rune {
		if r < ' ' && r != '\n' && r != '\t' || r >= 0x7f && r < 0xa0 {
			return -1
		}
		return r
	}, string(data)))
	if skipped > 0 && text != "" {
		return "…" + text
	}
	return text
}
