package attune

import (
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/attune/attune/internal/testing/testenv"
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

// ours returns the import paths of some of this module's folders.
func ours(folders ...string) []string {
	var paths []string
	for _, folder := range folders {
		paths = append(paths, module+"/"+folder)
	}
	return paths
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
	for _, path := range dependencies(t, "./install", "./cmd/attune", "./internal/cmd/ship") {
		if under(path, module+"/palgo") {
			t.Errorf("the installer imports %s", path)
		}
	}
}

// What an importer links never depends on the half that tunes it.
func TestLibraryDoesNotImportTuner(t *testing.T) {
	library := ours("palgo", "problem", "model", "internal/run", "internal/algo", "internal/shipped")
	tunerOnly := ours("internal/algo/chance", "internal/algo/define", "internal/shipped/measurements")
	for _, path := range dependencies(t, "./palgo/...") {
		forTuner := !under(path, library...) || under(path, tunerOnly...) || strings.HasSuffix(path, "/training")
		if under(path, module) && forTuner {
			t.Errorf("the library imports %s", path)
		}
	}
}

func TestFrameworkKnowsNoProblem(t *testing.T) {
	particular := ours("palgo", "internal/algo", "internal/shipped", "internal/source/builtin")
	for _, path := range dependencies(t, "./problem", "./db", "./learners", "./model", "./codegen", "./validate", "./tune/...") {
		if under(path, particular...) {
			t.Errorf("the framework imports %s", path)
		}
	}
	if all := dependencies(t, "./model"); len(all) != 1 {
		t.Errorf("model needs more than the standard library: %q", all)
	}
}
