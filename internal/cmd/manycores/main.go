//go:build linux

// Command manycores estimates how well sorts and products would use more cores than
// this machine has.
//
//	go run -tags simulate ./internal/cmd/manycores [-only REGEXP] [-cores 64,192]
//
// It makes real calls with GOMAXPROCS at each number of cores. One thread runs every
// task, times it, and books it to the worker that would be free first. Each phase is
// charged a time to start and to join. Efficiency is the time on one worker over that
// of all cores together. The largest share is a multiple of a fair one.
//
// The product of 8192×8192×768 stands for 8192³, which is split the same way and packs
// 10.7 times as much. The figures for inplace are too low, since its workers share
// chains of moves that one thread follows alone.
package main

import (
	"errors"
	"flag"
	"fmt"
	"log"
	"regexp"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"time"

	"golang.org/x/sys/unix"

	"github.com/attune/attune/internal/run/parallel"
	"github.com/attune/attune/internal/run/scratch"
)

// What it is assumed to cost to start and to join a phase.
const (
	perPhase  = 10 * time.Microsecond
	perWorker = 500 * time.Nanosecond
)

func main() {
	only := flag.String("only", "", "count only the calls whose name matches `regexp`")
	cores := flag.String("cores", "64,192", "the `numbers` of cores")
	rounds := flag.Int("rounds", 3, "runs of each call; the least times count")
	flag.Parse()
	log.SetFlags(0)
	if err := run(*only, *cores, max(*rounds, 1)); err != nil {
		log.Fatal("manycores: ", err)
	}
}

func run(only, coreList string, rounds int) error {
	if !parallel.Simulated {
		return errors.New("build it with -tags simulate")
	}
	wanted, err := regexp.Compile(only)
	if err != nil {
		return fmt.Errorf("-only: %w", err)
	}
	var cores []int
	for word := range strings.SplitSeq(coreList, ",") {
		n, err := strconv.Atoi(word)
		if err != nil || n < 1 || n > 1024 {
			return fmt.Errorf("-cores: %q is not a number from 1 to 1024", word)
		}
		cores = append(cores, n)
	}
	runtime.LockOSThread()
	fmt.Println("| call | cores | ran | serial share | largest share | phases | packed again | scratch | in use | work | efficiency |")
	fmt.Println("|---|---|---|---|---|---|---|---|---|---|---|")
	for _, c := range calls {
		if !wanted.MatchString(c.name) {
			continue
		}
		w := c.prepare()
		alone := simulate(w, 1, rounds)
		for _, n := range cores {
			r := simulate(w, n, rounds)
			if !w.right() {
				return fmt.Errorf("%s on %d cores: a wrong result", c.name, n)
			}
			fmt.Printf("| %s | %d | %s | %.2f%% | %.2f× fair | %d | %.0f MiB | %.0f MiB | %.0f%% | %.2f× | %.0f%% |\n",
				c.name, n, r.algorithm, 100*ratio(r.serial, r.total), ratio(r.largest, r.total)*float64(n), r.Phases,
				float64(max(0, r.Packed-w.operandBytes))/(1<<20), float64(r.allocated)/(1<<20),
				100*ratio(r.total, r.estimate)/float64(n), ratio(r.total, alone.total), 100*ratio(min(alone.total, r.total), r.estimate)/float64(n))
		}
	}
	return nil
}

// A result is one simulated call.
type result struct {
	parallel.Simulation
	algorithm string
	// The time of all the work, of what lies outside the phases, and of the busiest
	// worker's part; and how long the call would take.
	total, serial, largest, estimate time.Duration
	allocated                        uint64 // with no scratch at hand
}

func simulate(w work, cores, rounds int) (best result) {
	runtime.GOMAXPROCS(cores)
	parallel.ExactProcs()
	scratch.Drop()
	runtime.GC()
	var cold uint64
	var least []time.Duration
	for round := range rounds {
		w.reset()
		r := result{Simulation: parallel.Simulation{Clock: threadTime, Least: least, Busy: make([]time.Duration, cores)}}
		parallel.Current = &r.Simulation
		before, start := allocated(), threadTime()
		r.algorithm = w.run()
		r.total = threadTime() - start - r.Booking
		least = r.Least
		if round == 0 {
			cold = allocated() - before
		}
		r.serial = r.total
		for _, busy := range r.Busy {
			r.serial -= busy
		}
		r.largest = max(r.serial+r.Busy[0], slices.Max(r.Busy))
		r.estimate = r.serial + r.Length + time.Duration(r.Phases)*perPhase + time.Duration(r.Seats)*perWorker
		if round == 0 || r.estimate < best.estimate {
			best = r
		}
	}
	best.allocated = cold
	return best
}

// threadTime is a clock that stands while other programs have the core.
func threadTime() time.Duration {
	var t unix.Timespec
	if err := unix.ClockGettime(unix.CLOCK_THREAD_CPUTIME_ID, &t); err != nil {
		log.Fatal("manycores: ", err)
	}
	return time.Duration(t.Nano())
}

func allocated() uint64 {
	var m runtime.MemStats
	runtime.ReadMemStats(&m)
	return m.TotalAlloc
}

func ratio(a, b time.Duration) float64 { return float64(a) / float64(b) }
