// Package dist holds what the distributed algorithms share: starting ranks,
// making sure that they are in the same call, and choosing one plan for all.
//
// The algorithms are in the packages sorting and product.
//
// Besides sizes and types, their predictors may ask for the transport (goroutines or
// mpi), the number of ranks, and rank 0's processors. A sort has the mean share, the
// imbalance (the largest share in percent of that) and the range (log₂ of the values
// spanned for each key of a share). Its presortedness and duplication come from 64
// keys, which are gathered only on demand. A product has its work (m·n·k for each
// rank), and the layout's p, q and block.
package dist

import (
	"errors"
	"fmt"
	"runtime/debug"
	"strings"

	"github.com/attune/attune/internal/run/call"
	"github.com/attune/attune/internal/run/comm"
	"github.com/attune/attune/internal/run/mpi"
	"github.com/attune/attune/internal/run/parallel"
)

// A Kind says what carries the messages.
type Kind uint8

// The kinds.
const (
	Goroutines Kind = iota
	MPI
)

// KindNames holds the names of the kinds.
var KindNames = []string{"goroutines", "mpi"}

// A World is one rank's view of a job.
type World struct {
	comm.Transport
	Kind Kind
	// Processors is this rank's part of those on its machine.
	Processors int

	ended bool
}

// Workers returns the workers that a call may use on this rank.
func (w *World) Workers(o *call.Options) int {
	if o.Workers > 0 {
		return min(o.Workers, parallel.ExactProcs())
	}
	return w.Processors
}

// Run runs body on so many goroutines. If any returns an error or panics, the
// others are ended at their next wait, and that first failure is returned.
func Run(ranks int, body func(*World) error) (err error) {
	if ranks < 1 {
		return fmt.Errorf("palgo: dist: a job needs at least one rank, not %d", ranks)
	}
	defer func() {
		if first := recover(); first != nil {
			err = first.(error)
		}
	}()
	processors := max(1, parallel.ExactProcs()/ranks)
	comm.Spawn(ranks, func(t comm.Transport) {
		w := &World{Transport: t, Kind: Goroutines, Processors: processors}
		if err := w.run(body); err != nil {
			panic(err)
		}
	})
	return nil
}

// RunMPI runs body as this process's rank of an MPI job. If it returns an error or
// panics, that is printed and the whole job ends. RunMPI itself returns an error
// only if MPI cannot be used.
func RunMPI(body func(*World) error) error {
	return mpi.Run(func(t comm.Transport, processors int) error {
		return (&World{Transport: t, Kind: MPI, Processors: processors}).run(body)
	})
}

// run calls body, and then waits until all ranks have got as far.
func (w *World) run(body func(*World) error) (err error) {
	defer func() {
		w.ended = true
		if r := recover(); r != nil {
			err = panicked(r)
		}
		if err != nil {
			err = fmt.Errorf("palgo: dist: rank %d of %d: %w", w.Rank(), w.Size(), err)
		}
	}()
	if err := body(w); err != nil {
		return err
	}
	w.Begin("the end of the job", 0, nil)
	return nil
}

// panicked turns a panic into an error that says where it happened.
func panicked(value any) error {
	if text, ok := value.(string); ok {
		value = errors.New(strings.TrimPrefix(text, "palgo: dist: "))
	}
	if err, ok := value.(error); ok {
		return fmt.Errorf("%w\n\n%s", err, debug.Stack())
	}
	return fmt.Errorf("%v\n\n%s", value, debug.Stack())
}

// Refuse panics with a message about misuse.
func Refuse(format string, args ...any) { panic("palgo: dist: " + fmt.Sprintf(format, args...)) }
