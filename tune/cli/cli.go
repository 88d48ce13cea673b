// Package cli is Attune's command line, for any set of problems.
//
// Results go to standard output, and progress to standard error. The exit
// status is 0 when done, 1 after a failure, 2 for wrong usage and 130 after an
// interrupt.
package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/attune/attune/problem"
	"github.com/attune/attune/tune"
)

const (
	exitFailed      = 1
	exitUsage       = 2
	exitInterrupted = 130
)

// Main runs the command that the program's arguments name, and exits.
func Main(problems ...*problem.Problem) { main(os.Args[1:], problems) }

// Install is Main for a program that is the command "install" alone.
func Install(problems ...*problem.Problem) {
	main(append([]string{"install"}, os.Args[1:]...), problems)
}

func main(args []string, problems []*problem.Problem) {
	tune.Serve(problems...)
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	context.AfterFunc(ctx, stop) // a second Ctrl-C ends the process at once
	os.Exit(run(ctx, args, os.Stdout, os.Stderr, problems))
}

// An app is one run of the command line.
type app struct {
	problems       []*problem.Problem
	stdout, stderr io.Writer
	options        tune.Options
	json           bool
	// started says that the arguments were understood.
	started bool
}

func run(ctx context.Context, args []string, stdout, stderr io.Writer, problems []*problem.Problem) int {
	a := &app{problems: problems, stdout: stdout, stderr: stderr}
	root := &cobra.Command{
		Use:   "attune",
		Short: "Attune makes parallel algorithms fit the machine and the input",
		Example: "  attune install --budget 1m\n" +
			"  attune status",
		SilenceErrors: true, SilenceUsage: true,
		CompletionOptions: cobra.CompletionOptions{HiddenDefaultCmd: true},
	}
	root.AddCommand(a.commands()...)
	root.SetArgs(args)
	root.SetOut(stdout)
	root.SetErr(stderr)

	command, err := root.ExecuteContextC(ctx)
	var wrongOption *tune.OptionError
	switch {
	case err == nil:
		return 0
	case ctx.Err() != nil:
		fmt.Fprintln(stderr, "attune: interrupted. What was measured is kept, and the next run goes on from there.")
		return exitInterrupted
	case !a.started || errors.As(err, &wrongOption):
		fmt.Fprintf(stderr, "attune: %v\nRun '%s --help' for usage.\n", err, command.CommandPath())
		return exitUsage
	}
	fmt.Fprintln(stderr, "attune:", err)
	return exitFailed
}
