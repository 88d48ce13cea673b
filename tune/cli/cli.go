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
	"time"

	"github.com/spf13/cobra"

	"github.com/attune/attune/internal/output/deploy"
	"github.com/attune/attune/problem"
	"github.com/attune/attune/tune"
)

const (
	exitFailed      = 1
	exitUsage       = 2
	exitInterrupted = 130
)

// Main runs the command that the program's arguments name, on the problems, and
// exits. Call it first in main: the program is started again to measure.
func Main(problems ...*problem.Problem) {
	tune.Serve(problems...)
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	// A second Ctrl-C ends the process at once. One signal may arrive twice, as it does
	// from timeout(1), which sends it to the process and to its group.
	context.AfterFunc(ctx, func() { time.AfterFunc(time.Second/4, stop) })
	os.Exit(Run(ctx, os.Args[1:], os.Stdout, os.Stderr, problems...))
}

// An app is one run of the command line.
type app struct {
	problems       []*problem.Problem
	stdout, stderr io.Writer
	options        tune.Options
	hosts          []string
	json           bool
	// started says that the arguments were understood.
	started bool
}

// Run is Main for a program that keeps control, such as a test: it runs one command
// line, given without the program's name, and returns the exit status. The program
// must have called [tune.Serve] with the same problems. The tasks of --slurm get
// the program's own arguments, and not these.
func Run(ctx context.Context, args []string, stdout, stderr io.Writer, problems ...*problem.Problem) int {
	a := &app{problems: problems, stdout: stdout, stderr: stderr}
	root := &cobra.Command{
		Use:   "attune",
		Short: "Attune makes parallel algorithms fit the machine and the input",
		Example: "  attune install --budget 1m\n" +
			"  attune status",
		Version:       deploy.Version(),
		SilenceErrors: true, SilenceUsage: true,
		CompletionOptions: cobra.CompletionOptions{HiddenDefaultCmd: true},
	}
	root.SetVersionTemplate("Attune: {{.Version}}\n")
	root.Flags().Bool("version", false, "print the version of Attune")
	root.AddCommand(a.commands()...)
	root.SetArgs(append([]string{}, args...)) // cobra takes nil for the program's own
	root.SetOut(stdout)
	root.SetErr(stderr)

	command, err := root.ExecuteContextC(ctx)
	switch {
	case err == nil:
		return 0
	case ctx.Err() != nil:
		aftermath := "The database is as it was."
		if command.Flag("budget") != nil { // the commands that measure
			aftermath = "What was measured is kept, and the next run goes on from there."
		}
		fmt.Fprintln(stderr, "attune: interrupted.", aftermath)
		return exitInterrupted
	case !a.started || errors.Is(err, tune.ErrOptions):
		fmt.Fprintf(stderr, "attune: %v\nRun '%s --help' for usage.\n", err, command.CommandPath())
		return exitUsage
	}
	fmt.Fprintln(stderr, "attune:", err)
	return exitFailed
}
