package attune

import (
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/attune/attune/internal/testenv"
)

const module = "github.com/attune/attune"

// dependencies lists what the packages import, directly or not, outside the
// standard library.
func dependencies(t *testing.T, packages ...string) []string {
	t.Helper()
	list := exec.Command(testenv.Program(t, "go"), append([]string{"list", "-deps", "-f", "{{if not .Standard}}{{.ImportPath}}{{end}}"}, packages...)...)
	list.Stderr = os.Stderr
	out, err := list.Output()
	if err != nil {
		t.Fatal(err)
	}
	return strings.Fields(string(out))
}

func under(path string, roots ...string) bool {
	for _, root := range roots {
		if path == root || strings.HasPrefix(path, root+"/") {
			return true
		}
	}
	return false
}

func TestPalgoIsLight(t *testing.T) {
	for _, path := range dependencies(t, "./palgo") {
		if !under(path, module, "golang.org/x/sys", "github.com/klauspost/cpuid/v2") {
			t.Errorf("palgo imports %s", path)
		}
	}
}

// A damaged local predictor must never stop the command that repairs it.
func TestInstallerDoesNotImportPalgo(t *testing.T) {
	for _, path := range dependencies(t, "./install", "./cmd/attune", "./internal/cmd/...") {
		if under(path, module+"/palgo") {
			t.Errorf("the installer imports %s", path)
		}
	}
}

func TestFrameworkKnowsNoProblem(t *testing.T) {
	generic := strings.Fields("problem hostinfo db migrations learners model codegen validate tune " +
		"internal/arff internal/aslib internal/call internal/columns internal/home internal/measure " +
		"internal/race internal/registry internal/search internal/tabular internal/textfile internal/train " +
		"internal/cache internal/deploy internal/machine internal/phrase internal/program internal/report internal/runs internal/slurm")
	for i := range generic {
		generic[i] = module + "/" + generic[i]
	}
	for _, path := range dependencies(t, "./problem", "./db", "./learners", "./model", "./codegen", "./validate", "./tune/...") {
		if under(path, module) && !under(path, generic...) {
			t.Errorf("the framework imports %s", path)
		}
	}
	if all := dependencies(t, "./model"); len(all) != 1 {
		t.Errorf("model needs more than the standard library: %q", all)
	}
}
