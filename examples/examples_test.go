package examples_test

import (
	"os/exec"
	"strings"
	"testing"

	"github.com/attune/attune/internal/testing/testenv"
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

// The importer's predictor is of one kind of host. On others, the shipped one may be nearer.
func TestImporter(t *testing.T) {
	t.Chdir("importer")
	t.Setenv("GOWORK", "off")
	out := run(t, ".")
	if !strings.Contains(out, "sorted: true") || strings.Contains(out, "built-in") || strings.Contains(out, "shipped") && strings.Contains(out, "host: true") {
		t.Error(out)
	}
}
