//go:build mpi

package dist_test

import (
	"errors"
	"flag"
	"fmt"
	"os"
	"runtime"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/attune/attune/internal/run/mpi/mpitest"
	"github.com/attune/attune/palgo"
	"github.com/attune/attune/palgo/dist"
)

var (
	job  = flag.String("job", "", "be a rank of this `job` instead of testing")
	huge = flag.Bool("huge", false, "also sort more than 2³¹ int32 keys, in 18 GB")
)

// jobs holds what a rank can be told to do, beside failing.
var jobs = map[string]func(*dist.Comm) error{
	"results":    func(c *dist.Comm) error { return checkAll(c, 8) },
	"memory":     func(c *dist.Comm) error { return checkMemory(c, 1) },
	"predictors": checkPredictors,
	"bytes":      checkManyKeys[uint8],
	"int32s":     checkManyKeys[int32],
	"killed": func(c *dist.Comm) error {
		c.Barrier()
		if c.Rank() == 1 {
			return syscall.Kill(os.Getpid(), syscall.SIGKILL)
		}
		return nil
	},
	"goexit": func(c *dist.Comm) error {
		if c.Rank() == 1 {
			runtime.Goexit()
		}
		return nil
	},
}

func TestMain(m *testing.M) {
	flag.Parse()
	if *job == "" {
		os.Exit(m.Run())
	}
	body := jobs[*job]
	if body == nil {
		body = failures[*job]
	}
	err := dist.RunMPI(func(c *dist.Comm) error {
		defer fmt.Printf("one of %d\n", c.Size())
		return body(c)
	})
	if err == nil && dist.RunMPI(body) == nil {
		err = errors.New("MPI started twice")
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

func launch(t *testing.T, ranks int, job string) (string, error) {
	t.Helper()
	out, err := mpitest.Run(t, ranks, os.Args[0], "-job", job).CombinedOutput()
	return string(out), err
}

func succeed(t *testing.T, ranks int, job string) {
	t.Helper()
	if out, err := launch(t, ranks, job); err != nil || strings.Count(out, fmt.Sprintf("one of %d\n", ranks)) != ranks {
		t.Errorf("%s on %d ranks: %v\n%s", job, ranks, err, out)
	}
}

func TestMPIGivesTheLocalResult(t *testing.T) {
	for _, ranks := range []int{1, 2, 3, 4, 6} {
		succeed(t, ranks, "results")
	}
}

func TestMPIMemoryIsBoundedOnEachRank(t *testing.T) { succeed(t, 4, "memory") }

func TestMPIRanksFollowThePredictorOfRankZero(t *testing.T) { succeed(t, 3, "predictors") }

// checkPredictors gives every rank a predictor of its own. That of rank 0 samples.
func checkPredictors(c *dist.Comm) error {
	own := []string{"algorithm=column message=16384", "algorithm=radix", "algorithm=sample"}[c.Rank()]
	palgo.Register(palgo.Predictor{
		Problem: "distsort", Attributes: []string{"presortedness@1"}, Configurations: []string{own}, Rankings: [][]uint16{{0}},
		Choose: func(attribute func(int) float64) int { return int(attribute(0)) },
	})
	const share = 50_000
	s := dist.NewSlice(c, make([]int, share))
	for i := range s.Local {
		s.Local[i] = (3-c.Rank())*share - 1 - i
	}
	var d palgo.Decision
	dist.Sort(s, palgo.Explain(&d))
	if d.Algorithm != "column" || len(d.Attributes) != 1 || d.Attributes[0].Value != 0.5 || s.Local[0] != c.Rank()*share || !slices.IsSorted(s.Local) {
		return fmt.Errorf("the decision is %+v, and the first key %d", d, s.Local[0])
	}
	return nil
}

func TestMPICountsPast2To31(t *testing.T) {
	if testing.Short() {
		t.Skip("needs 7 GB")
	}
	succeed(t, 2, "bytes")
	if *huge {
		succeed(t, 2, "int32s")
	}
}

// checkManyKeys sorts more than 2³¹ keys on two ranks. Bytes start on one rank, and
// are gathered from there.
func checkManyKeys[E uint8 | int32](c *dist.Comm) error {
	const n, marks = 1<<31 + 1000, 200
	share, algorithm := n/2, "sample"
	_, bytes := any(E(0)).(uint8)
	if bytes {
		share, algorithm = n*c.Rank(), "radix"
	}
	s := dist.NewSlice(c, make([]E, share))
	for i := range marks * c.Rank() {
		s.Local[share-1-i*(share/marks)] = E(i + 1)
	}
	if bytes {
		if all := s.Gather(0); c.Rank() == 0 && (len(all) != n || all[n-1] != 1 || all[n-1-(marks-1)*(n/marks)] != marks) {
			return errors.New("the gathered slice differs")
		}
	}
	dist.Sort(s, palgo.Algorithm(algorithm))
	if offset, length := s.Extent(); offset != c.Rank()*(n/2) || length != n {
		return fmt.Errorf("the share is at %d of %d", offset, length)
	}
	for i, key := range s.Local[n/2-marks-1:] {
		if int(key) != i*c.Rank() {
			return fmt.Errorf("the key %d from the end is %d", marks-i, key)
		}
	}
	return nil
}

func TestMPIFailureEndsTheJob(t *testing.T) {
	messages := map[string]string{"killed": "signal 9", "goexit": "goroutine exited"}
	for message := range failures {
		messages[message] = message
	}
	for job, want := range messages {
		if out, err := launch(t, 3, job); err == nil || !strings.Contains(out, want) {
			t.Errorf("got %v, want %q in\n%s", err, want, out)
		}
	}
}

func TestMPINoticesAForeignLauncher(t *testing.T) {
	cmd := mpitest.Isolated(t, os.Args[0], "-job", "results")
	cmd.Env = append(cmd.Env, "PMI_SIZE=4")
	if out, err := cmd.CombinedOutput(); err == nil || !strings.Contains(string(out), "4 processes were launched") {
		t.Errorf("got %v:\n%s", err, out)
	}
}
