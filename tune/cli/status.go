package cli

import (
	"context"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/attune/attune/internal/output/phrase"
	"github.com/attune/attune/internal/output/summary"
	"github.com/attune/attune/tune/internal/status"
)

func (a *app) status(context.Context, []string) error {
	state, err := status.Of(a.problems, a.options.DB, a.options.Out)
	if err != nil {
		return err
	}
	return show(a, state, a.printStatus)
}

func (a *app) printStatus(w io.Writer, s *status.State) {
	fmt.Fprintln(w, "Host:", s.Host.Summary())
	fmt.Fprintln(w)
	printStored(w, s.Database, s.Stored, s.Host.Fingerprint)
	if len(s.Predictors) == 0 {
		return
	}
	fmt.Fprintln(w, "\nPredictors:")
	t := summary.NewTable(w, "problem", "source", "fits this host and this code")
	for _, p := range s.Predictors {
		fits := "yes"
		if !p.Fits {
			fits = "no: " + p.Reason
		}
		t.Row(p.Problem, strings.TrimSpace(p.Source+" "+summary.Path(p.File)), fits)
	}
	t.Flush()
	remedies := remedies(s.Predictors)
	if len(remedies) == 0 {
		fmt.Fprintln(w, "\nThere is nothing to run.")
		return
	}
	fmt.Fprintln(w, "\nTo make them fit, run:")
	for _, line := range remedies {
		for _, flag := range [][]string{{"--db", a.options.DB}, {"--out", a.options.Out}} {
			if flag[1] != "" {
				line = append(line, flag...)
			}
		}
		fmt.Fprintln(w, "  attune", phrase.Printable(phrase.ForShell(line...)))
	}
}

// remedies returns the arguments of the commands that make the predictors fit.
func remedies(predictors []status.PredictorState) (lines [][]string) {
	for _, p := range predictors {
		i := slices.IndexFunc(lines, func(line []string) bool { return line[0] == p.Run })
		switch {
		case p.Fits:
		case p.Run == "tune":
			lines = append(lines, []string{p.Run, summary.Path(p.File)})
		case i < 0:
			lines = append(lines, []string{p.Run, "--problems", p.Problem})
		default:
			lines[i][2] += "," + p.Problem
		}
	}
	return lines
}
