package examples_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/attune/attune/internal/testenv"
)

func run(t *testing.T, args ...string) string {
	t.Helper()
	out, err := exec.Command(testenv.Program(t, "go"), append([]string{"run"}, args...)...).CombinedOutput()
	if err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	return string(out)
}

func TestQuickstart(t *testing.T) {
	if out := run(t, "./quickstart"); !strings.Contains(out, "sorted: true") || !strings.Contains(out, "[7 10 15 22]") || strings.Contains(out, "built-in") {
		t.Error(out)
	}
}

func TestMembership(t *testing.T) {
	dir := t.TempDir()
	out := run(t, "./membership", "install", "--inputs", "60", "--learners", "id3", "--db", filepath.Join(dir, "a.db"), "--out", dir)
	source, err := os.ReadFile(filepath.Join(dir, "predict_membership.go"))
	if err != nil || !strings.Contains(string(source), "func predict_Membership_Algorithm(size int, queries int) string") || strings.Contains(out, "Never chosen") {
		t.Errorf("%v\n%s\n%s", err, out, source)
	}
}
