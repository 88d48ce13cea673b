package examples_test

import (
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/attune/attune/hostinfo"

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
	if !strings.Contains(out, "sorted: true") || strings.Contains(out, "built-in") {
		t.Error(out)
	}
	generated, err := os.ReadFile("attuned/predict_sort.go")
	if err != nil {
		t.Fatal(err)
	}
	if ofThisHost := strings.Contains(string(generated), `"`+hostinfo.Probe().Fingerprint+`"`); ofThisHost && !strings.Contains(out, "generated predictor") {
		t.Error(out)
	}
}
