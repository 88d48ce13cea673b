package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/kballard/go-shellquote"
	"github.com/spf13/cobra"

	"github.com/attune/attune/model"
	"github.com/attune/attune/problem"
	"github.com/attune/attune/tune"
)

func (a *app) reportCommands() []*cobra.Command {
	return []*cobra.Command{
		a.command("report", "Write one HTML page on what was learned, without measuring",
			"attune report --out report.html\n  attune report --problem sort --out sort.html",
			a.step(tune.Report, printFiles), a.problemFlags, a.pageFlag, a.learnFlags),
		a.command("status", "Show what is stored, and whether the predictors fit this host and this code", "attune status", a.status, a.dbFlag, a.outFlag),
	}
}

func (a *app) pageFlag(c *cobra.Command) {
	c.Flags().StringVar(&a.options.Out, "out", "", "the HTML `file` to write (default beside the database)")
}

// minShareFlag makes validate print its result as usual, and then fail if a
// problem falls short.
func (a *app) minShareFlag(c *cobra.Command) {
	c.Example += "\n  attune validate --min-share 0.95"
	c.Flags().Func("min-share", "fail if a problem gets less than this `share` of the oracle, such as 0.95", func(text string) error {
		least, err := strconv.ParseFloat(text, 64)
		if err != nil || !(least >= 0 && least <= 1) {
			return errors.New("want a share from 0 to 1, such as 0.95")
		}
		c.RunE = func(c *cobra.Command, args []string) error {
			a.started = true
			var result *tune.Result
			keep := func(ctx context.Context, problems []*problem.Problem, o tune.Options) (_ *tune.Result, err error) {
				result, err = tune.Validate(ctx, problems, o)
				return result, err
			}
			if err := a.step(keep, printValidate)(c.Context(), args); err != nil {
				return err
			}
			return shortfall(result, least)
		}
		return nil
	})
}

// shortfall names the problems below a share. One without a figure is among them.
func shortfall(r *tune.Result, least float64) error {
	var short []string
	for _, p := range r.Problems {
		if v := p.Validation; v == nil {
			short = append(short, model.Printable(p.Name)+" could not be validated")
		} else if v.Share < least {
			short = append(short, fmt.Sprintf("%s gets %.4f ± %.4f", model.Printable(p.Name), v.Share, v.CI95))
		}
	}
	if len(short) == 0 {
		return nil
	}
	return fmt.Errorf("below the least share of the oracle, %v: %s", least, strings.Join(short, "; "))
}

func (a *app) status(context.Context, []string) error {
	state, err := tune.Status(a.problems, a.options)
	if err != nil {
		return err
	}
	return show(a, state, a.printStatus)
}

func (a *app) printStatus(w io.Writer, s *tune.State) {
	fmt.Fprintln(w, "Host:", s.Host.Summary())
	printStored(w, s)
	fmt.Fprintln(w, "\nPredictors:")
	t := newTable(w, "problem", "source", "fits this host and this code")
	for _, p := range s.Predictors {
		fits := "yes"
		if !p.Fits {
			fits = "no: " + p.Reason
		}
		t.row(p.Problem, strings.TrimSpace(p.Source+" "+short(p.File)), fits)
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
		fmt.Fprintln(w, "  attune", model.Printable(shellquote.Join(line...)))
	}
}

// remedies returns the arguments of the commands that make the predictors fit.
func remedies(predictors []tune.PredictorState) (lines [][]string) {
	for _, p := range predictors {
		i := slices.IndexFunc(lines, func(line []string) bool { return line[0] == p.Run })
		switch {
		case p.Fits:
		case p.Run == "tune":
			lines = append(lines, []string{p.Run, short(p.File)})
		case i < 0:
			lines = append(lines, []string{p.Run, "--problems", p.Problem})
		default:
			lines[i][2] += "," + p.Problem
		}
	}
	return lines
}

func printStored(w io.Writer, s *tune.State) {
	if len(s.Stored) == 0 {
		fmt.Fprintf(w, "\nThere are no measurements in %s.\n", short(s.Database))
		return
	}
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
