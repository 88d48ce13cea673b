// Package dist sorts and multiplies across ranks: goroutines in one process, or
// the processes of an MPI job.
//
// Every rank runs the same function, given to [Run] or [RunMPI]. A call that is
// called collective must be made by all ranks, in the same order and with the same
// types, shapes, root, [palgo.Descending] and [palgo.Algorithm]. Ranks that differ
// in any of these do not hang: the job ends with a message that names the calls.
//
// Rank 0's predictor chooses the algorithm for all. Work within a rank is done by
// palgo's own sort and product, by default on the rank's part of its machine's
// processors; [palgo.Workers] overrules that.
//
// During [Sort] and [MulAdd], a rank holds at most three times the larger of its
// own share and the mean share, operands included, plus 8 MiB.
//
// The package needs neither cgo nor MPI, unless it is built with -tags mpi.
package dist

import (
	"github.com/attune/attune/internal/algo/dist"
	"github.com/attune/attune/internal/algo/dist/product"
	"github.com/attune/attune/internal/algo/dist/sorting"
	"github.com/attune/attune/internal/run/call"
)

// The options and algorithms that each call takes.
var (
	forSort = &call.Family{
		Takes:      call.Workers | call.Algorithm | call.Explain | call.Descending,
		Algorithms: [][]string{sorting.Algorithms},
	}
	forMulAdd = &call.Family{Takes: call.Workers | call.Algorithm | call.Explain, Algorithms: [][]string{product.Algorithms}}
)

// A Comm is one rank's communicator. It and the slices and matrices made with it
// are for the goroutine that was given it, until that function returns.
type Comm struct{ world *dist.World }

// Run calls body on so many ranks, each a goroutine of this process, and returns
// when all have. If one returns an error or panics, the others are ended at their
// next collective call, and Run returns that first failure with the rank's number.
func Run(ranks int, body func(*Comm) error) error {
	return dist.Run(ranks, func(w *dist.World) error { return body(&Comm{w}) })
}

// RunMPI calls body as this process's rank of a job that mpirun or srun started,
// and returns when all ranks have. If body returns an error or panics, RunMPI
// prints that with the rank's number and ends the whole job with status 1.
//
// It starts and ends MPI, which a process can do only once, unless the program has
// started MPI itself. It returns an error, without calling body, if the program was
// built without -tags mpi, if MPI has ended, or if the launcher belongs to another MPI.
func RunMPI(body func(*Comm) error) error {
	return dist.RunMPI(func(w *dist.World) error { return body(&Comm{w}) })
}

// Rank returns this rank's number, from 0.
func (c *Comm) Rank() int { return c.world.Rank() }

// Size returns the number of ranks.
func (c *Comm) Size() int { return c.world.Size() }

// Barrier returns when all ranks have called it. It is collective.
func (c *Comm) Barrier() { c.world.Begin("Barrier", 0, nil) }
