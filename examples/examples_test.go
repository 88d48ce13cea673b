package examples_test

import (
	"os/exec"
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
