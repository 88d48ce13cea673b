package training

import (
	"bufio"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"os/signal"
	"runtime"
	"slices"
	"strconv"
	"syscall"
	"time"

	"github.com/attune/attune/internal/algo/dist"
	"github.com/attune/attune/internal/algo/dist/product"
	"github.com/attune/attune/internal/algo/dist/sorting"
	"github.com/attune/attune/internal/run/comm"
	"github.com/attune/attune/internal/run/dispatch"
	"github.com/attune/attune/problem"
)

const (
	// serveArgument makes the program a job. The transport and the number of ranks
	// follow it. Launchers pass on arguments, but not all pass on the environment.
	serveArgument = "--serve-as-ranks"
	// replyMark precedes a reply on its line.
	replyMark = "attune-ranks: "
	// mostGoroutines bounds a job without MPI.
	mostGoroutines = 1024

	// Calls are repeated until they have taken enoughTime, or there are mostCalls.
	enoughTime = 500 * time.Microsecond
	mostCalls  = 9
)

// A key identifies an input.
type key struct {
	Problem, Recipe string
	Size            int64
	Seed            uint64
}

// A request asks the first so many ranks to time a configuration on an input or,
// without one, to describe the input.
type request struct {
	key
	Ranks         int
	Configuration problem.Configuration
	Limit         time.Duration
}

// A description holds each attribute of an input, and the seconds that it takes.
type description struct{ Values, Costs []float64 }

// A reply answers a request. A job's first one answers none, and gives its ranks.
type reply struct {
	description
	Ranks   int
	Seconds float64
	Wrong   string
}

// A trial is one rank's part of an input. All but prepare are collective.
type trial interface {
	describe() description
	// prepare returns the code to time.
	prepare(c problem.Configuration) func()
	reset()
	// check says, on rank 0, what is wrong with the result.
	check() (wrong string)
}

// serve exits after serving if the program was started as a job, and else returns.
func serve() {
	if len(os.Args) != 4 || os.Args[1] != serveArgument {
		return
	}
	signal.Ignore(os.Interrupt, syscall.SIGPIPE) // the end of the input ends the job
	ranks, err := strconv.Atoi(os.Args[3])
	switch {
	case err != nil:
	case os.Args[2] == dist.KindNames[dist.MPI]:
		err = dist.RunMPI(answerAll)
	default:
		err = dist.Run(ranks, answerAll)
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
	os.Exit(0)
}

// listen returns the lines of standard input. When that ends, so does the process:
// soon, even if the ranks are busy or stuck.
func listen() <-chan []byte {
	lines := make(chan []byte, 1)
	go func() {
		for s := bufio.NewScanner(os.Stdin); s.Scan(); {
			lines <- slices.Clone(s.Bytes())
		}
		close(lines)
		time.Sleep(grace / 2)
		os.Exit(1)
	}()
	return lines
}

// answerAll is a rank of a job. Between requests it keeps no processor busy.
func answerAll(w *dist.World) error {
	var lines <-chan []byte
	if w.Rank() == 0 {
		lines = listen()
	} else if w.Kind == dist.MPI {
		go func() { _, _ = io.Copy(io.Discard, os.Stdin) }() // srun gives every rank a copy, and waits for room
	}
	var s server
	for answer := (reply{Ranks: w.Size()}); ; {
		var line []byte
		if w.Rank() == 0 {
			text, err := json.Marshal(answer)
			if err != nil {
				return err
			}
			fmt.Printf("%s%s\n", replyMark, text)
			line = <-lines
		}
		line = comm.BroadcastBytes(comm.Idle(w.Transport), 0, line)
		if len(line) == 0 {
			return nil
		}
		var r request
		err := json.Unmarshal(line, &r)
		if err == nil && w.Rank() < r.Ranks {
			answer, err = s.answer(&dist.World{Transport: first{w.Transport, r.Ranks}, Kind: w.Kind, Processors: w.Processors}, r)
		}
		if err != nil {
			return err
		}
	}
}

// first is the first so many ranks of a job.
type first struct {
	comm.Transport
	size int
}

func (f first) Size() int { return f.size }

// A server holds a rank's part of the latest input.
type server struct {
	key
	trial
	warm bool // the input has been run
}

func (s *server) answer(w *dist.World, r request) (reply, error) {
	if r.key != s.key {
		recipe, err := problem.ParseValues(r.Recipe)
		if err != nil {
			return reply{}, err
		}
		*s = server{key: r.key}
		in := problem.Input{Recipe: recipe, Size: r.Size, Seed: r.Seed}
		switch r.Problem {
		case sorting.Name:
			s.trial = newSortTrial(w, in)
		case product.Name:
			s.trial = newProductTrial(w, in)
		default:
			return reply{}, fmt.Errorf("there is no problem %q", r.Problem)
		}
		if w.Rank() == 0 || w.Kind == dist.MPI {
			runtime.GC() // or it would run beside a timing
		}
	}
	if r.Configuration.Len() == 0 {
		return reply{description: s.describe()}, nil
	}
	run := s.prepare(r.Configuration)
	once := func() time.Duration {
		s.reset()
		return slowest(w, run)
	}
	// A first call on an input pays for fresh memory, and a short one for waking up.
	times := []time.Duration{once()}
	if hopeless := r.Limit > 0 && times[0] > r.Limit; !hopeless && (!s.warm || times[0] < 4*enoughTime) {
		times = times[:0]
		for total := time.Duration(0); total < enoughTime && len(times) < mostCalls; total += times[len(times)-1] {
			times = append(times, once())
		}
	}
	s.warm = true
	return reply{Seconds: median(times), Wrong: s.check()}, nil
}

// slowest starts f on all ranks together, and returns the longest that any took.
func slowest(w *dist.World, f func()) time.Duration {
	comm.Allgather(w, true)
	start := time.Now()
	f()
	return slices.Max(comm.Allgather(w, time.Since(start)))
}

// median returns seconds, and never 0.
func median(times []time.Duration) float64 {
	slices.Sort(times)
	return max(times[(len(times)-1)/2], time.Nanosecond).Seconds()
}

// describe computes the attributes of an input as the dispatcher does, and times
// those that are sampled.
func describe[C any](w *dist.World, attributes []dispatch.Attribute[C], in *C, sample func()) description {
	d := description{make([]float64, len(attributes)), make([]float64, len(attributes))}
	for i, a := range attributes {
		if a.Levels == 0 {
			d.Values[i] = a.Of(in, a.Levels)
			continue
		}
		var times [5]time.Duration
		for n := range times {
			times[n] = slowest(w, func() {
				comm.BroadcastValue(w, 0, true)
				sample()
				if w.Rank() == 0 {
					d.Values[i] = a.Of(in, a.Levels)
				}
			})
		}
		d.Costs[i] = median(times[:])
	}
	return d
}
