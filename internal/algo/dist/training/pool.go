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
	// longestWait is how long the ranks may take over a request.
	longestWait = 2 * time.Minute
)

// A pool keeps one job for each number of ranks alive while a run measures.
type pool struct {
	ctx   context.Context
	env   problem.Env
	users int
	// host holds, for each number of ranks, that of the job which runs it.
	host    map[int]int
	running map[int]*job
	warned  bool
}

// start launches the jobs for the first problem that asks.
func (p *pool) start(ctx context.Context, env problem.Env) (stop func(), err error) {
	if p.users == 0 {
		*p = pool{ctx: ctx, env: env, host: map[int]int{}, running: map[int]*job{}}
		if err := p.launchAll(); err != nil {
			p.stopAll()
			return nil, err
		}
	}
	p.users++
	return func() {
		p.users--
		if p.users == 0 {
			p.stopAll()
		}
	}, nil
}

func (p *pool) stopAll() {
	for _, j := range p.running {
		j.stop()
	}
	clear(p.running)
}

func (p *pool) launchAll() error {
	counts, launcher := rankCounts(p.env), p.env.Launcher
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
	_, err := p.job(p.ctx, counts[0])
	waiting.Stop()
	if err != nil {
		return err
	}
	p.host[counts[0]] = counts[0]
	queued := queuedAfter + min(3*time.Since(began), longestWait)
	for i, ranks := range counts[1:] {
		ctx, cancel := context.WithTimeout(p.ctx, queued)
		_, err := p.job(ctx, ranks)
		cancel()
		if errors.Is(err, context.DeadlineExceeded) && p.ctx.Err() == nil {
			note("a job of %d ranks did not start beside that of %d, whose first ranks stand in for it", ranks, counts[0])
			for _, fewer := range counts[1+i:] {
				p.host[fewer] = counts[0]
			}
			return nil
		}
		if err != nil {
			return err
		}
		p.host[ranks] = ranks
	}
	return nil
}

func note(format string, args ...any) { fmt.Fprintf(os.Stderr, "dist: "+format+"\n", args...) }

// job returns the job of so many ranks, which it launches if need be.
func (p *pool) job(ctx context.Context, ranks int) (*job, error) {
	if j := p.running[ranks]; j != nil {
		return j, nil
	}
	program, err := os.Executable()
	if err != nil {
		return nil, err
	}
	var command []string
	for _, word := range p.env.Launcher {
		command = append(command, strings.ReplaceAll(word, placeholder, strconv.Itoa(ranks)))
	}
	j, err := launch(ctx, slices.Concat(command, []string{program, serveArgument, transportOf(p.env), strconv.Itoa(ranks)}), ranks)
	if err != nil {
		return nil, fmt.Errorf("starting %d ranks with %q: %w", ranks, strings.Join(append(command, program), " "), err)
	}
	p.running[ranks] = j
	return j, nil
}

// ask puts a request to its job. A job that has ended, as one does at its time
// limit, is launched once more.
func (p *pool) ask(ctx context.Context, r request) (answer reply, err error) {
	for range 2 {
		var j *job
		j, err = p.job(ctx, p.host[r.Ranks])
		if err != nil {
			return reply{}, launchError{err}
		}
		limited, cancel := context.WithTimeout(ctx, longestWait)
		answer, err = j.ask(limited, r)
		late := limited.Err() != nil
		cancel()
		if err == nil {
			break
		}
		j.stop()
		delete(p.running, p.host[r.Ranks])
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
func (p *pool) load(name string, in problem.Input) (*input, error) {
	if p.users == 0 {
		return nil, errors.New("no ranks have been started")
	}
	loaded := &input{Input: in, request: request{
		key: key{Problem: name, Recipe: in.Recipe.String(), Size: in.Size, Seed: in.Seed}, Ranks: in.Recipe.Int("ranks"),
	}}
	if transport := in.Recipe.Enum("transport"); transport != transportOf(p.env) || p.host[loaded.Ranks] == 0 {
		if !p.warned {
			note("earlier measurements, such as on %d ranks over %s, are learned from but not repeated; "+
				"the attributes transport and ranks tell them apart", loaded.Ranks, transport)
		}
		p.warned = true
		return loaded, nil
	}
	answer, err := p.ask(p.ctx, loaded.request)
	loaded.description = answer.description
	return loaded, err
}

func (p *pool) execute(ctx context.Context, r request) problem.Outcome {
	answer, err := p.ask(ctx, r)
	switch {
	case errors.As(err, new(launchError)): // the next input reports it
		return problem.Outcome{Status: problem.NotApplicable, Message: err.Error()}
	case errors.Is(err, context.DeadlineExceeded):
		return problem.Outcome{Status: problem.Hung, Message: "the ranks did not answer in " + longestWait.String()}
	case err != nil:
		return problem.Outcome{Status: problem.Crashed, Message: err.Error()}
	case answer.Wrong != "":
		return problem.Outcome{Status: problem.Wrong, Message: answer.Wrong}
	}
	return problem.Outcome{Fitness: answer.Seconds}
}
