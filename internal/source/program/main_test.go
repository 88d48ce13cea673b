package program_test

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/attune/attune/internal/source/program"
	"github.com/attune/attune/problem"
	"github.com/attune/attune/tune/cli"
)

// asAttune makes a copy of the test the command attune.
const asAttune = "ATTUNE_TEST_MAIN"

// TestMain puts the program "helper" into PATH.
func TestMain(m *testing.M) {
	if os.Getenv(asAttune) != "" {
		cli.Main()
	}
	dir, err := os.MkdirTemp("", "helper")
	if err != nil {
		panic(err)
	}
	defer os.RemoveAll(dir)
	if out, err := exec.Command("go", "build", "-buildvcs=false", "-o", dir, "./testdata/helper").CombinedOutput(); err != nil {
		panic(fmt.Sprint(err, "\n", string(out)))
	}
	os.Setenv("PATH", dir+string(os.PathListSeparator)+os.Getenv("PATH"))
	m.Run()
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// A folder holds a spec and its files.
type folder struct {
	testing.TB
	dir string
}

func newFolder(t testing.TB) folder {
	f := folder{t, filepath.Join(t.TempDir(), "a [dir] ü")}
	f.write(".keep", "")
	return f
}

func (f folder) path(name string) string { return filepath.Join(f.dir, name) }

func (f folder) write(name, text string) string {
	f.Helper()
	must(0, os.MkdirAll(filepath.Dir(f.path(name)), 0o700))
	must(0, os.WriteFile(f.path(name), []byte(text), 0o600))
	return f.path(name)
}

func (f folder) read(name string) string { return string(must(os.ReadFile(f.path(name)))) }

func (f folder) contains(text string, wanted ...string) {
	f.Helper()
	for _, want := range wanted {
		if !strings.Contains(text, want) {
			f.Errorf("no %q in:\n%s", want, text)
		}
	}
}

// problem returns the problem of a spec's text, ready to be measured.
func (f folder) problem(text string) *problem.Problem {
	f.Helper()
	p := must(program.Read(f.write("spec.toml", "name = 'Test'\n"+text)))
	defined := must(p.Problem(must(p.Version()), time.Minute))
	f.Cleanup(must(defined.Start(context.Background(), problem.Env{})))
	return defined
}

// execute runs a configuration on the problem's first input.
func execute(p *problem.Problem, configuration string, limit time.Duration) problem.Outcome {
	in := append(p.Inputs, problem.Input{Size: 1})[0]
	return must(p.Load(in, nil)).Execute(context.Background(), must(problem.ParseValues(configuration)), limit)
}

func (f folder) command(args ...string) *exec.Cmd {
	cmd := exec.Command(must(os.Executable()), args...)
	cmd.Dir, cmd.Env = f.dir, append(os.Environ(), asAttune+"=1")
	return cmd
}

// attune runs a command, which must exit with the status, and returns its output,
// or its messages if it fails.
func (f folder) attune(status int, args ...string) string {
	f.Helper()
	var stdout, stderr strings.Builder
	cmd := f.command(args...)
	cmd.Stdout, cmd.Stderr = &stdout, &stderr
	if err := cmd.Run(); cmd.ProcessState.ExitCode() != status {
		f.Fatalf("%q: %v, want status %d\n%s%s", args, err, status, &stdout, &stderr)
	}
	if status != 0 {
		return stderr.String()
	}
	return stdout.String()
}
