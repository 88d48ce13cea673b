// Package mpitest runs commands that start MPI jobs, for tests.
package mpitest

import (
	"bytes"
	"context"
	"os"
	"os/exec"
	"slices"
	"strconv"
	"syscall"
	"testing"
	"time"

	"github.com/attune/attune/internal/testing/testenv"
)

// Launcher starts a program on {ranks} ranks of this machine, however few
// processors it has.
const Launcher = "mpirun --oversubscribe -np {ranks}"

// settings are those under which Open MPI keeps to this machine, and runs as root.
var settings = []string{
	"OMPI_ALLOW_RUN_AS_ROOT=1", "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1",
	"OMPI_MCA_pml=ob1", "OMPI_MCA_btl=self,vader", "OMPI_MCA_oob_tcp_if_include=lo",
}

// Isolated returns a command that runs in a network namespace of its own, with only
// the loopback interface, since mpirun listens on all. The command is ended after
// two minutes. The test is skipped where it cannot be run so.
func Isolated(t testing.TB, command ...string) *exec.Cmd {
	t.Helper()
	testenv.Program(t, "mpirun")
	testenv.Program(t, "ip")
	unshare, flags := testenv.Program(t, "unshare"), []string{"--net"}
	if os.Geteuid() != 0 {
		flags = append(flags, "--map-root-user")
	}
	if out, err := exec.Command(unshare, append(flags, "true")...).CombinedOutput(); err != nil {
		t.Skipf("needs a network namespace: %v: %s", err, out)
	}
	ctx, cancel := context.WithTimeout(context.Background(), 2*time.Minute)
	t.Cleanup(cancel)
	const script = `ip link set lo up && ip addr add 127.0.0.2/8 dev lo && exec "$@"`
	cmd := exec.CommandContext(ctx, unshare, slices.Concat(flags, []string{"sh", "-c", script, "sh"}, command)...)
	cmd.Env = append(os.Environ(), settings...)
	cmd.Cancel = func() error { return cmd.Process.Signal(syscall.SIGTERM) } // so that mpirun ends its ranks
	cmd.WaitDelay = 10 * time.Second
	return cmd
}

// Run returns the isolated command that starts a program on so many ranks.
func Run(t testing.TB, ranks int, program ...string) *exec.Cmd {
	t.Helper()
	return Isolated(t, append([]string{"mpirun", "--oversubscribe", "-np", strconv.Itoa(ranks)}, program...)...)
}

// Enclosed reports whether the test is isolated as a whole. If it is not, Enclosed
// runs it again in a process that is, and the caller has nothing left to do.
func Enclosed(t *testing.T) bool {
	t.Helper()
	const variable = "ATTUNE_TEST_ENCLOSED"
	if os.Getenv(variable) != "" {
		return true
	}
	cmd := Isolated(t, os.Args[0], "-test.v", "-test.run", "^"+t.Name()+"$")
	cmd.Env = append(cmd.Env, variable+"=1")
	out, err := cmd.CombinedOutput()
	if err != nil {
		t.Errorf("%v\n%s", err, out)
	} else if !bytes.Contains(out, []byte("--- PASS: "+t.Name())) {
		t.Skipf("%s", out)
	}
	return false
}
