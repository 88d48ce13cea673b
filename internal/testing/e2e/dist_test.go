//go:build e2e && mpi && linux

package e2e_test

import (
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/attune/attune/internal/run/mpi/mpitest"
	"github.com/attune/attune/tune"
)

// processesOf counts the processes whose command line names a program.
func processesOf(program string) (n int) {
	files, _ := filepath.Glob("/proc/[0-9]*/cmdline")
	for _, file := range files {
		if command, _ := os.ReadFile(file); strings.Contains(string(command), program) {
			n++
		}
	}
	return n
}

func TestMPITraining(t *testing.T) {
	dir, installer := t.TempDir(), checkout(t).build("./install", "-tags", "mpi")
	install := func(flags ...string) *exec.Cmd {
		cmd := mpitest.Isolated(t, append([]string{
			installer, "--problems", "distsort,distmatmul", "--db", filepath.Join(dir, "a.db"), "--out", filepath.Join(dir, "attuned"), "--json",
		}, flags...)...)
		cmd.Dir, cmd.Stderr = dir, new(strings.Builder)
		return cmd
	}
	underMPI := []string{"--launcher", mpitest.Launcher, "--ranks", "2,4", "--budget"}

	// The second run is on goroutines, and adds to the first.
	inputs := map[string]int{}
	for _, flags := range [][]string{append(underMPI, "10s"), {"--budget", "5s"}} {
		cmd := install(flags...)
		out, err := cmd.Output()
		var result tune.Result
		if err != nil || json.Unmarshal(out, &result) != nil || len(result.Problems) != 2 {
			t.Fatalf("%q: %v\n%s%s", flags, err, out, cmd.Stderr)
		}
		for _, p := range result.Problems {
			if p.Inputs <= inputs[p.Name] || p.Validation == nil || len(p.Failures) > 0 {
				t.Errorf("%q: %+v", flags, p)
			}
			inputs[p.Name] = p.Inputs
			if _, err := os.Stat(filepath.Join(dir, "attuned", "predict_"+p.Name+".go")); err != nil {
				t.Error(err)
			}
		}
		if n := processesOf(installer); n > 0 {
			t.Errorf("%q left %d processes", flags, n)
		}
	}

	await := func(what string, done func(processes int) bool) {
		for start := time.Now(); !done(processesOf(installer)); time.Sleep(50 * time.Millisecond) {
			if time.Since(start) > 30*time.Second {
				t.Fatalf("waited in vain for %s", what)
			}
		}
	}
	killed := install(append(underMPI, "1m")...)
	if err := killed.Start(); err != nil {
		t.Fatal(err)
	}
	await("two launchers and six ranks", func(n int) bool { return n >= 9 })
	time.Sleep(time.Second) // into the measuring
	if err := killed.Process.Kill(); err != nil {
		t.Fatal(err)
	}
	_ = killed.Wait() // which says that it was killed
	await("the ranks of a killed tuner to end", func(n int) bool { return n == 0 })
}
