package training

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/attune/attune/internal/run/mpi"
	"github.com/attune/attune/problem"
)

const (
	// placeholder stands for the number of ranks in a launcher.
	placeholder = "{ranks}"
	// A job that has not started after queuedAfter, plus three times what the
	// largest took, is taken to be waiting for processors that the others hold.
	queuedAfter = 3 * time.Second
	// patience is how long the ranks may take over a request.
	patience = 2 * time.Minute
)

// A fleet keeps one job for each number of ranks alive while a run measures.
type fleet struct {
	ctx   context.Context
	env   problem.Env
	users int
	// host holds, for each number of ranks, that of the job which runs it.
	host   map[int]int
	jobs   map[int]*job
	warned bool
}

// start launches the jobs for the first problem that asks.
func (f *fleet) start(ctx context.Context, env problem.Env) (stop func(), err error) {
	if f.users == 0 {
		*f = fleet{ctx: ctx, env: env, host: map[int]int{}, jobs: map[int]*job{}}
		if err := f.launchAll(); err != nil {
			f.stopAll()
			return nil, err
		}
	}
	f.users++
	return func() {
		f.users--
		if f.users == 0 {
			f.stopAll()
		}
	}, nil
}

func (f *fleet) stopAll() {
	for _, j := range f.jobs {
		j.stop()
	}
	clear(f.jobs)
}

func (f *fleet) launchAll() error {
	counts, launcher := rankCounts(f.env), f.env.Launcher
	switch {
	case counts[len(counts)-1] < 1:
		return fmt.Errorf("--ranks has %d, but a job needs at least one rank", counts[len(counts)-1])
	case len(launcher) == 0 && counts[0] > mostGoroutines:
		return fmt.Errorf("--ranks has %d, but without --launcher ranks are goroutines, and at most %d", counts[0], mostGoroutines)
	case len(launcher) == 0:
	case !mpi.Built:
		return errors.New("--launcher needs MPI, and this program was built without: add -tags mpi, as in `go run -tags mpi ./install`")
	case len(counts) > 1 && !strings.Contains(strings.Join(launcher, " "), placeholder):
		return fmt.Errorf("--launcher must hold %s, as in \"mpirun -np %[1]s\", to start %v ranks", placeholder, counts)
	}
	began := time.Now()
	waiting := time.AfterFunc(2*queuedAfter, func() { note("waiting for %d ranks to start", counts[0]) })
	_, err := f.job(f.ctx, counts[0])
	waiting.Stop()
	if err != nil {
		return err
	}
	f.host[counts[0]] = counts[0]
	queued := queuedAfter + min(3*time.Since(began), patience)
	for i, ranks := range counts[1:] {
		ctx, cancel := context.WithTimeout(f.ctx, queued)
		_, err := f.job(ctx, ranks)
		cancel()
		if errors.Is(err, context.DeadlineExceeded) && f.ctx.Err() == nil {
			note("a job of %d ranks did not start beside that of %d, whose first ranks stand in for it", ranks, counts[0])
			for _, fewer := range counts[1+i:] {
				f.host[fewer] = counts[0]
			}
			return nil
		}
		if err != nil {
			return err
		}
		f.host[ranks] = ranks
	}
	return nil
}

func note(format string, args ...any) { fmt.Fprintf(os.Stderr, "dist: "+format+"\n", args...) }

// job returns the job of so many ranks, which it launches if need be.
func (f *fleet) job(ctx context.Context, ranks int) (*job, error) {
	if j := f.jobs[ranks]; j != nil {
		return j, nil
	}
	program, err := os.Executable()
	if err != nil {
		return nil, err
	}
	var command []string
	for _, word := range f.env.Launcher {
		command = append(command, strings.ReplaceAll(word, placeholder, strconv.Itoa(ranks)))
	}
	j, err := launch(ctx, slices.Concat(command, []string{program, serveArgument, transportOf(f.env), strconv.Itoa(ranks)}), ranks)
	if err != nil {
		return nil, fmt.Errorf("starting %d ranks with %q: %w", ranks, strings.Join(append(command, program), " "), err)
	}
	f.jobs[ranks] = j
	return j, nil
}

// ask puts a request to its job. A job that has ended, as one does at its time
// limit, is launched once more.
func (f *fleet) ask(ctx context.Context, r request) (answer reply, err error) {
	for range 2 {
		var j *job
		if j, err = f.job(ctx, f.host[r.Ranks]); err != nil {
			return reply{}, launchError{err}
		}
		limited, cancel := context.WithTimeout(ctx, patience)
		answer, err = j.ask(limited, r)
		late := limited.Err() != nil
		cancel()
		if err == nil {
			break
		}
		j.stop()
		delete(f.jobs, f.host[r.Ranks])
		if late {
			break
		}
	}
	return answer, err
}

// A launchError is no fault of the configuration that was to run.
type launchError struct{ error }

// load has the ranks make an input. One from an earlier run, on another transport
// or other numbers of ranks, is never measured on these.
func (f *fleet) load(name string, in problem.Input) (*input, error) {
	if f.users == 0 {
		return nil, errors.New("no ranks have been started")
	}
	loaded := &input{Input: in, request: request{
		key: key{Problem: name, Recipe: in.Recipe.String(), Size: in.Size, Seed: in.Seed}, Ranks: in.Recipe.Int("ranks"),
	}}
	if transport := in.Recipe.Enum("transport"); transport != transportOf(f.env) || f.host[loaded.Ranks] == 0 {
		if !f.warned {
			note("earlier measurements, such as on %d ranks over %s, are learned from but not repeated; "+
				"the attributes transport and ranks tell them apart", loaded.Ranks, transport)
		}
		f.warned = true
		return loaded, nil
	}
	answer, err := f.ask(f.ctx, loaded.request)
	loaded.description = answer.description
	return loaded, err
}

func (f *fleet) execute(ctx context.Context, r request) problem.Outcome {
	answer, err := f.ask(ctx, r)
	switch {
	case errors.As(err, new(launchError)): // the next input reports it
		return problem.Outcome{Status: problem.NotApplicable, Message: err.Error()}
	case errors.Is(err, context.DeadlineExceeded):
		return problem.Outcome{Status: problem.Hung, Message: "the ranks did not answer in " + patience.String()}
	case err != nil:
		return problem.Outcome{Status: problem.Crashed, Message: err.Error()}
	case answer.Wrong != "":
		return problem.Outcome{Status: problem.Wrong, Message: answer.Wrong}
	}
	return problem.Outcome{Fitness: answer.Seconds}
}
