package cli

import (
	"context"
	"fmt"
	"io"
	"strings"

	"github.com/spf13/cobra"

	"github.com/attune/attune/tune"
)

func (a *app) reportCommands() []*cobra.Command {
	return []*cobra.Command{
		a.command("status", "Show what is stored and generated", "attune status", a.status, a.dbFlag, a.outFlag),
	}
}

func (a *app) minShareFlag(*cobra.Command) {}

func (a *app) status(context.Context, []string) error {
	state, err := tune.Status(a.problems, a.options)
	if err != nil {
		return err
	}
	return show(a, state, printStatus)
}

func printStatus(w io.Writer, s *tune.State) {
	fmt.Fprintln(w, "Host:", s.Host.Summary())
	if len(s.Stored) == 0 {
		fmt.Fprintf(w, "\nThere are no measurements in %s. Run the install to make them.\n", short(s.Database))
	} else {
		fmt.Fprintf(w, "\nDatabase %s:\n", short(s.Database))
		t := newTable(w, "problem", "host", "inputs", "configurations", "measurements", "failures", "last run")
		for _, p := range s.Stored {
			host, last := p.Host, "-"
			if host == s.Host.Fingerprint {
				host = "this one"
			}
			if !p.LastRun.IsZero() {
				last = p.LastRun.Local().Format("2006-01-02 15:04")
			}
			t.row(p.Problem, host, fmt.Sprint(p.Inputs), fmt.Sprint(p.Configurations), fmt.Sprint(p.Measurements), fmt.Sprint(p.Failures), last)
		}
		t.Flush()
	}
	fmt.Fprintln(w, "\nPredictors:")
	t := newTable(w, "problem", "source")
	for _, p := range s.Predictors {
		t.row(p.Problem, strings.TrimSpace(p.Source+" "+short(p.File)))
	}
	t.Flush()
}
