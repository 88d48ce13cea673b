package cli

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/spf13/cobra"

	"github.com/attune/attune/hostinfo"
	"github.com/attune/attune/problem"
	"github.com/attune/attune/tune"
)

func (a *app) commands() []*cobra.Command {
	return slices.Concat([]*cobra.Command{
		a.command("install", "Measure, learn, generate and validate",
			"attune install\n  attune install --budget 1m --problems sort --data prices.csv",
			a.step(tune.Install, printInstall), a.problemFlags, a.budgetFlags(tune.DefaultBudget), a.measureFlags, a.learnFlags, a.outFlag, a.curveFlag, a.installFlags, a.rankFlags, a.slurmFlags),
		a.command("host", "Describe this machine", "attune host --json", a.host),
		a.command("measure", "Add measurements to the database", "attune measure --budget 20m --problems matmul",
			a.step(tune.Measure, printMeasure), a.problemFlags, a.budgetFlags(tune.DefaultBudget), a.measureFlags, a.learnFlags, a.rankFlags, a.slurmFlags),
		a.command("learn", "Cross-validate the learners on the stored measurements", "attune learn --problems sort --curve",
			a.step(tune.Learn, printLearn), a.problemFlags, a.learnFlags, a.curveFlag),
		a.command("generate", "Learn, and write the predictors", "attune generate",
			a.generate, a.problemFlags, a.learnFlags, a.outFlag),
		a.command("validate", "Score the predictors on inputs they never saw",
			"attune validate --budget 2m\n  attune validate --problem sat --free-attributes",
			a.step(tune.Validate, printValidate), a.problemFlags, a.budgetFlags(tune.DefaultValidationBudget), a.learnFlags, a.validateFlags, a.rankFlags, a.minShareFlag),
	}, a.programCommands(), a.reportCommands(), a.dataCommands())
}

type action func(ctx context.Context, args []string) error

func (a *app) command(name, short, example string, do action, flags ...func(*cobra.Command)) *cobra.Command {
	c := &cobra.Command{
		Use: name, Short: short, Example: "  " + example, Args: cobra.NoArgs,
		RunE: func(c *cobra.Command, args []string) error {
			a.started = true
			return do(c.Context(), args)
		},
	}
	c.Flags().SortFlags = false
	for _, add := range flags {
		add(c)
	}
	c.Flags().BoolVar(&a.json, "json", false, "print the result as JSON")
	return c
}

// show prints a result as JSON or as text.
func show[T any](a *app, result T, text func(io.Writer, T)) error {
	if a.json {
		out := json.NewEncoder(a.stdout)
		out.SetIndent("", "  ")
		out.SetEscapeHTML(false)
		return out.Encode(result)
	}
	text(a.stdout, result)
	return nil
}

// step makes an action of one of package tune's steps.
func (a *app) step(do func(context.Context, []*problem.Problem, tune.Options) (*tune.Result, error), text func(io.Writer, *tune.Result)) action {
	return func(ctx context.Context, _ []string) error {
		meter := newMeter(a.stderr)
		a.options.Progress = meter.show
		result, err := do(ctx, a.problems, a.options)
		meter.close()
		if err != nil {
			return err
		}
		return show(a, result, text)
	}
}

// generate takes having nothing to learn from calmly, since "go generate" runs
// it in every fresh clone.
func (a *app) generate(ctx context.Context, args []string) error {
	err := a.step(tune.Generate, printGenerate)(ctx, args)
	if !errors.Is(err, tune.ErrNoMeasurements) {
		return err
	}
	return show(a, &tune.Result{Problems: []*tune.ProblemResult{}, Notes: []string{"nothing was changed: " + err.Error()}}, printNotes)
}

func (a *app) host(context.Context, []string) error {
	return show(a, hostinfo.Probe(), func(w io.Writer, h hostinfo.Host) { fmt.Fprintln(w, h) })
}
