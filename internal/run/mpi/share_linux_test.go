//go:build mpi && e2e

package mpi_test

import (
	"fmt"
	"os"
	"runtime"
	"strings"
	"testing"

	"github.com/attune/attune/internal/run/comm"
	"github.com/attune/attune/internal/run/mpi"
	"github.com/attune/attune/internal/run/mpi/mpitest"
)

const rankVariable = "ATTUNE_TEST_RANK"

func TestMain(m *testing.M) {
	if os.Getenv(rankVariable) == "" {
		os.Exit(m.Run())
	}
	runtime.GOMAXPROCS(1024) // so that the affinity alone decides
	if err := mpi.Run(func(_ comm.Transport, processors int) error {
		fmt.Printf("processors=%d\n", processors)
		return nil
	}); err != nil {
		panic(err)
	}
}

func TestMPIRanksShareTheProcessorsThatTheyAreAllowed(t *testing.T) {
	all := runtime.NumCPU()
	for _, c := range []struct {
		ranks   int
		binding string
		want    int
	}{{1, "none", all}, {2, "none", max(1, all/2)}, {1, "hwthread", 1}} {
		cmd := mpitest.Run(t, c.ranks, "--bind-to", c.binding, os.Args[0])
		cmd.Env = append(cmd.Env, rankVariable+"=1")
		out, err := cmd.CombinedOutput()
		if err != nil || strings.Count(string(out), fmt.Sprintf("processors=%d\n", c.want)) != c.ranks {
			t.Errorf("%+v: %v\n%s", c, err, out)
		}
	}
}
