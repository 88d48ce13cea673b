//go:build e2e && unix

// Package e2e_test uses Attune as a newcomer would, in a copy of the working
// tree. Run it with "make test-e2e".
package e2e_test

import (
	"bytes"
	"encoding/json"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/attune/attune/db"
	"github.com/attune/attune/internal/testing/testenv"
	"github.com/attune/attune/tune"
)

// A status is the part of what "attune status --json" prints that the tests read.
type status struct {
	Stored []db.Summary `json:"problems"`
}

// unwatched builds commands that measure whatever else runs, since tests run side by side.
// They link sooner without a symbol table.
const unwatched = "'-ldflags=-s -X=github.com/attune/attune/internal/measure/worker.unwatched=yes'"

// A folder is a place to run commands in.
type folder struct {
	*testing.T
	path string
	// environment is added to that of the test.
	environment []string
}

func newFolder(t *testing.T) folder { return folder{T: t, path: t.TempDir()} }

// checkout returns the working tree, which tests must leave as it is.
func checkout(t *testing.T) folder { return folder{T: t, path: testenv.Root(t)} }

func (f folder) with(environment ...string) folder {
	f.environment = slices.Concat(f.environment, environment)
	return f
}

func (f folder) command(args ...string) *exec.Cmd {
	cmd := exec.Command(args[0], args[1:]...)
	cmd.Dir = f.path
	// Any other build mode than that of "go test" would compile SQLite once more.
	cmd.Env = append(os.Environ(), "GOFLAGS="+os.Getenv("GOFLAGS")+" -buildvcs=false "+unwatched, "GOWORK=off",
		"GIT_AUTHOR_NAME=test", "GIT_AUTHOR_EMAIL=test@example.com", "GIT_COMMITTER_NAME=test", "GIT_COMMITTER_EMAIL=test@example.com")
	cmd.Env = append(cmd.Env, f.environment...)
	return cmd
}

// build builds one of the folder's commands, and returns the binary's path.
func (f folder) build(pkg string, flags ...string) string {
	f.Helper()
	binary := filepath.Join(f.TempDir(), filepath.Base(pkg))
	f.run(slices.Concat([]string{"go", "build", "-o", binary}, flags, []string{pkg})...)
	return binary
}

func (f folder) run(args ...string) string {
	f.Helper()
	var stderr bytes.Buffer
	cmd := f.command(args...)
	cmd.Stderr = &stderr
	out, err := cmd.Output()
	if err != nil {
		f.Fatalf("%q: %v\n%s%s", args, err, out, &stderr)
	}
	return string(out)
}

func (f folder) read(name string) string {
	f.Helper()
	data, err := os.ReadFile(filepath.Join(f.path, name))
	if err != nil {
		f.Fatal(err)
	}
	return string(data)
}

func (f folder) write(name, text string) {
	f.Helper()
	path := filepath.Join(f.path, name)
	if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o755), os.WriteFile(path, []byte(text), 0o644)); err != nil {
		f.Fatal(err)
	}
}

func (f folder) contains(text, want string) {
	f.Helper()
	if !strings.Contains(text, want) {
		f.Errorf("no %q in:\n%s", want, text)
	}
}

func (f folder) clean() {
	f.Helper()
	if changes := f.run("git", "status", "--porcelain"); changes != "" {
		f.Errorf("git status:\n%s", changes)
	}
}

// upstream returns a repository with one commit: the working tree, without what
// git ignores.
func upstream(t *testing.T) folder {
	testenv.Program(t, "git")
	source, repository := checkout(t), newFolder(t)
	for name := range strings.FieldsSeq(source.run("git", "ls-files", "--cached", "--others", "--exclude-standard")) {
		if _, err := os.Stat(filepath.Join(source.path, name)); err == nil {
			repository.write(name, source.read(name))
		}
	}
	repository.run("git", "init", "-q", "-b", "main")
	repository.run("git", "add", ".")
	repository.run("git", "commit", "-qm", "Release")
	return repository
}

// renameGrain gives the parameter grain the name least_work, throughout a repository.
func (f folder) renameGrain() {
	for name := range strings.FieldsSeq(f.run("git", "grep", "-lE", `"grain"|grain=`, "--", "*.go", "internal/shipped/models")) {
		f.write(name, strings.NewReplacer(`"grain"`, `"least_work"`, "grain=", "least_work=").Replace(f.read(name)))
	}
}

func TestLifeOfAClone(t *testing.T) {
	t.Parallel()
	data := testenv.Shared(t, "data/sort")
	origin, clone := upstream(t), newFolder(t)
	clone.run("git", "clone", "-q", origin.path, ".")
	clone.contains(clone.run("go", "generate", "./..."), "nothing was changed")
	clone.contains(clone.run("go", "run", "./examples/quickstart"), "shipped predictor")

	kept := interruptedInstall(clone)
	args := []string{"go", "run", "./install", "--budget", "30s", "--json"}
	for _, name := range []string{"nab_timestamp", "zip_latitude", "runway_length_ft", "city_names"} {
		args = append(args, "--data", filepath.Join(data, name+".txt"))
	}
	var result tune.Result
	if err := json.Unmarshal([]byte(clone.run(args...)), &result); err != nil {
		t.Fatal(err)
	}
	for _, p := range result.Problems {
		if p.Chosen == "" || len(p.Failures) > 0 || p.Name == "sort" && p.Inputs <= kept {
			t.Errorf("%s: learner %q, %d inputs, failures %v", p.Name, p.Chosen, p.Inputs, p.Failures)
		}
	}
	clone.contains(clone.run("go", "run", "./examples/quickstart"), "generated predictor")

	// Generating repairs a damaged predictor, to the same bytes.
	const predictor = "palgo/predict_sort.go"
	installed := clone.read(predictor)
	clone.contains(installed, "func predict_Sort(")
	clone.write(predictor, installed[:len(installed)/2])
	clone.run("go", "generate", "./...")
	if clone.read(predictor) != installed {
		t.Error("go generate gave other bytes than the install")
	}
	clone.run("go", "test", "./palgo")
	clone.clean()

	// A pull renames a parameter, which changes the shipped predictors too.
	origin.renameGrain()
	clone.contains(origin.run("git", "status", "--porcelain"), "internal/shipped/predict_sort.go")
	origin.run("git", "commit", "-qam", "Rename a parameter")
	clone.run("git", "pull", "-q")
	clone.clean()
	clone.contains(clone.run("go", "run", "./examples/quickstart"), "sorted: true")
	clone.run("go", "generate", "./...")
	clone.run("go", "build", "./...")
	clone.clean()
}

// interruptedInstall presses Ctrl-C once measuring is under way, and returns the
// number of inputs of the first problem that were kept.
func interruptedInstall(clone folder) int {
	binary := clone.build("./cmd/attune")
	inputs := func() (n int) {
		var state status
		out, _ := clone.command(binary, "status", "--json").Output() // the database may be half made
		if json.Unmarshal(out, &state) == nil {
			for _, p := range state.Stored {
				if p.Problem == "sort" {
					n = p.Inputs
				}
			}
		}
		return n
	}
	install := clone.command(binary, "install")
	install.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	if err := install.Start(); err != nil {
		clone.Fatal(err)
	}
	seen := 0
	for try := 0; seen < 5 && try < 300; try++ {
		time.Sleep(200 * time.Millisecond)
		seen = inputs()
	}
	// A terminal signals the whole group, the measuring process too.
	if err := syscall.Kill(-install.Process.Pid, syscall.SIGINT); err != nil {
		clone.Fatal(err)
	}
	if err := install.Wait(); install.ProcessState.ExitCode() != 130 {
		clone.Errorf("after Ctrl-C: %v", err)
	}
	if err := syscall.Kill(-install.Process.Pid, 0); !errors.Is(err, syscall.ESRCH) {
		clone.Error("a measuring process lives on")
	}
	kept := inputs()
	if kept < max(seen, 5) {
		clone.Errorf("%d inputs were kept, of at least %d", kept, seen)
	}
	return kept
}

func TestImporterNeedsNoCgoAndNoInstall(t *testing.T) {
	t.Parallel()
	origin, user := checkout(t), newFolder(t)
	const module = "github.com/attune/attune"
	user.write("main.go", origin.read("examples/quickstart/main.go"))
	user.write("go.sum", origin.read("go.sum"))
	user.run("go", "mod", "init", "example.com/user")
	user.run("go", "mod", "edit", "-require", module+"@v0.0.0", "-replace", module+"="+origin.path)
	out := user.run("env", "CGO_ENABLED=0", "go", "run", "-mod=mod", ".")
	user.contains(out, "sorted: true")
	user.contains(out, "shipped predictor")
	user.contains(out, "[7 10 15 22]")
}
