//go:build unix

package slurm

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"
)

// submitted returns the arguments and the environment that sbatch gets for an array.
func submitted(t *testing.T, options ...string) []string {
	t.Helper()
	dir := t.TempDir()
	log := filepath.Join(dir, "log")
	script := "#!/bin/sh\n{ printf '%s\\n' \"$@\"; env; } >'" + log + "'\necho 7\n"
	if err := os.WriteFile(filepath.Join(dir, "sbatch"), []byte(script), 0o755); err != nil {
		t.Fatal(err)
	}
	t.Setenv("PATH", dir+":"+os.Getenv("PATH"))
	a := Array{Name: "attune-1", Tasks: []int{0}, Limit: time.Hour, Options: options, Command: []string{"true"}}
	if job, err := a.Submit(t.Context()); job != "7" || err != nil {
		t.Fatal(job, err)
	}
	text, err := os.ReadFile(log)
	if err != nil {
		t.Fatal(err)
	}
	return strings.Split(string(text), "\n")
}

func TestVariablesDoNotOverruleTheArray(t *testing.T) {
	inherited := []string{"SLURM_CPU_BIND", "SLURM_CPU_BIND_LIST", "SLURM_MEM_PER_NODE", "SLURM_MEM_PER_CPU"}
	dropped := append([]string{"SBATCH_MEM_PER_CPU", "SBATCH_WAIT", "SBATCH_EXPORT"}, inherited...)
	for _, name := range append(dropped, "SBATCH_TIMELIMIT", "SBATCH_ACCOUNT") {
		t.Setenv(name, "1")
	}
	seen := submitted(t, "-p", "long")
	for _, want := range []string{"--time=60", "--exclusive", "--mem=0", "-p", "long", "--job-name=attune-1", "SBATCH_ACCOUNT=1"} {
		if !slices.Contains(seen, want) {
			t.Errorf("sbatch did not get %s", want)
		}
	}
	for _, name := range dropped {
		if slices.Contains(seen, name+"=1") {
			t.Errorf("sbatch got %s", name)
		}
	}
	for _, name := range inherited {
		if slices.Contains(LauncherEnv(), name+"=1") {
			t.Errorf("a launcher gets %s", name)
		}
	}
}

func TestAllMemoryGoesWithAWholeNode(t *testing.T) {
	for options, want := range map[string]bool{"--exclusive": true, "--mem=8G": false, "--mem-per-cpu 1G": false, "-c4": false, "--exclusive=user": false} {
		if got := slices.Contains(submitted(t, strings.Fields(options)...), "--mem=0"); got != want {
			t.Errorf("with %s, --mem=0 is given: %v", options, got)
		}
	}
}
