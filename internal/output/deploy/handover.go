package deploy

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"runtime"
	"slices"
	"syscall"

	"github.com/attune/attune/internal/output/home"
)

// asIs names the environment variable that keeps a program from handing over.
const asIs = "ATTUNE_AS_IS"

// HandOver makes sure that the palgo which gets tuned is the one that the current
// module selects. If this program holds another, it builds that version's attune
// and lets it run the command line, or says why it cannot, and never returns.
// Args is an attune command line, without the program's name.
func HandOver(args []string) {
	if !tunes(args) {
		return
	}
	program, err := selectedProgram(context.Background())
	if err == nil && program != "" {
		err = become(program, args)
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, "attune:", err)
		os.Exit(1)
	}
}

// tunes reports whether a command line depends on palgo's code. A go:generate
// line does not count: it names the version that reproduces its package.
func tunes(args []string) bool {
	return len(args) > 0 && slices.Contains([]string{"install", "measure", "generate", "validate"}, args[0]) &&
		!slices.Contains(args, "--help") && !slices.Contains(args, "-h") &&
		os.Getenv(asIs) == "" && (args[0] != "generate" || os.Getenv("GOFILE") == "")
}

// selectedProgram builds the attune that the current module selects and returns
// its path, or "" if this program will do.
func selectedProgram(ctx context.Context) (string, error) {
	place, err := home.Find()
	if err != nil {
		return "", err
	}
	want, err := selected(ctx, place)
	if err != nil || want == (source{}) || want == running() {
		return "", err
	}
	refuse := func(why error) (string, error) {
		return "", fmt.Errorf("go.mod selects the palgo of %s, but this attune is %s, and cannot run that one: %w\nSet %s=1 to tune this program's palgo instead",
			want, Version(), why, asIs)
	}
	if _, err := exec.LookPath("go"); err != nil {
		return refuse(errors.New("there is no go command on the PATH"))
	}
	if want.fork != "" {
		return refuse(errors.New(`a replacement by another module only runs as a tool; use "go get -tool ` + command + `" and "go tool attune"`))
	}
	fmt.Fprintf(os.Stderr, "attune: go.mod selects the palgo of %s; building and running that version\n", want)
	if err := home.Prepare(place.Database()); err != nil {
		return refuse(err)
	}
	bin := filepath.Join(filepath.Dir(place.Database()), "bin")
	dir, target := place.Root, command+"@"+want.version
	if want.folder != "" {
		dir, target = absolute(place.Root, want.folder), "./cmd/attune"
	}
	// The module's own build may be vendored, for another system, or without cgo.
	env := []string{"GOBIN=" + bin, "GOOS=" + runtime.GOOS, "GOARCH=" + runtime.GOARCH, "CGO_ENABLED=1", "GOWORK=off"}
	if _, err := goCommand(ctx, dir, env, "install", "-mod=readonly", target); err != nil {
		return refuse(err)
	}
	return exec.LookPath(filepath.Join(bin, "attune"))
}

// become replaces this process by the program. It only returns an error.
func become(program string, args []string) error {
	if err := os.Setenv(asIs, "1"); err != nil {
		return err
	}
	if runtime.GOOS != "windows" {
		return syscall.Exec(program, append([]string{program}, args...), os.Environ())
	}
	signal.Ignore(os.Interrupt) // the console tells the child too
	cmd := exec.Command(program, args...)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = os.Stdin, os.Stdout, os.Stderr
	if err := cmd.Run(); cmd.ProcessState == nil {
		return err
	}
	os.Exit(cmd.ProcessState.ExitCode())
	return nil
}
