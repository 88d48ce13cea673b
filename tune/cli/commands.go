package cli

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/attune/attune/hostinfo"
	"github.com/attune/attune/internal/output/summary"
	"github.com/attune/attune/problem"
	"github.com/attune/attune/tune"
	"github.com/attune/attune/tune/internal/stored"
	"github.com/attune/attune/tune/internal/usage"
)

// commands returns all of them.
func (a *app) commands() []*cobra.Command {
	measuring := []flagSet{a.problemFlags, a.limitFlags(usage.Budget), a.dataFlag, a.suiteFlag, a.measureFlags, a.learnFlags, a.shippedFlag, a.rankFlags}
	return slices.Concat([]*cobra.Command{
		a.command("install", "Measure, learn, generate and validate",
			"attune install\nattune install --budget 1m --problems PROBLEM\nattune install --workload shop.workload",
			a.step(tune.Install, summary.Install), append(slices.Clip(measuring), a.installFlags, a.slurmFlags, a.workloadFlag)...),
		a.command("measure", "Add measurements to the database", "attune measure --budget 20m --problems PROBLEM",
			a.step(tune.Measure, summary.Measure), append(slices.Clip(measuring), a.slurmFlags)...),
		a.command("learn", "Cross-validate the learners on the stored measurements", "attune learn --problems PROBLEM --curve",
			a.step(tune.Learn, summary.Learn), a.problemFlags, a.learnFlags, a.shippedFlag, a.curveFlag),
		a.command("generate", "Learn, and write the predictors", "attune generate\nattune generate --problems PROBLEM --lang c --out include",
			a.step(generate, summary.Generate), a.problemFlags, a.learnFlags, a.shippedFlag, a.outFlag, a.languageFlag),
		a.validateCommand(),
		a.reportCommand(),
		a.command("status", "Show what is stored, and whether the predictors fit this host and this code", "attune status",
			a.status, a.dbFlag, a.outFlag),
		a.command("host", "Describe this machine", "attune host --json", a.host),
		a.tuneCommand(),
		a.predictCommand(),
	}, a.dataCommands())
}

type (
	action  func(ctx context.Context, args []string) error
	flagSet func(*cobra.Command)
	step    func(context.Context, []*problem.Problem, tune.Options) (*tune.Result, error)
)

// command makes a command without arguments. In its examples, one to a line,
// PROBLEM stands for the name of the first problem.
func (a *app) command(name, short, examples string, do action, flags ...flagSet) *cobra.Command {
	if len(a.problems) > 0 {
		examples = strings.ReplaceAll(examples, "PROBLEM", a.problems[0].Name)
	}
	c := &cobra.Command{
		Use: name, Short: short, Example: "  " + strings.ReplaceAll(examples, "\n", "\n  "), Args: takes(0, "no arguments"),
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

// takes wants n arguments, which what describes.
func takes(n int, what string) cobra.PositionalArgs {
	return func(c *cobra.Command, args []string) error {
		switch {
		case len(args) < n:
			return fmt.Errorf("%s needs %s", c.Name(), what)
		case len(args) > n:
			return fmt.Errorf("%s takes %s, and has no use for %q", c.Name(), what, args[n])
		}
		return nil
	}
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
func (a *app) step(do step, text func(io.Writer, *tune.Result)) action {
	return func(ctx context.Context, _ []string) error {
		_, err := a.perform(ctx, do, text)
		return err
	}
}

// perform does a step under a meter, and prints its result.
func (a *app) perform(ctx context.Context, do step, text func(io.Writer, *tune.Result)) (result *tune.Result, err error) {
	a.metered(ctx, func() { result, err = do(ctx, a.problems, a.options) })
	if err != nil {
		return nil, err
	}
	return result, show(a, result, text)
}

// generate does not fail for having nothing to learn from, since "go generate" runs
// it in every fresh clone.
func generate(ctx context.Context, problems []*problem.Problem, o tune.Options) (*tune.Result, error) {
	result, err := tune.Generate(ctx, problems, o)
	if !errors.Is(err, tune.ErrNoMeasurements) {
		return result, err
	}
	result = &tune.Result{Host: hostinfo.Probe(), Problems: []*tune.ProblemResult{}, Notes: []string{"nothing was changed: " + err.Error()}}
	result.Database, err = stored.Path(o.DB)
	return result, err
}

func (a *app) reportCommand() *cobra.Command {
	var file string
	report := func(ctx context.Context, problems []*problem.Problem, o tune.Options) (*tune.Result, error) {
		return tune.Report(ctx, problems, file, o)
	}
	return a.command("report", "Write one HTML page on what was learned, without measuring",
		"attune report --out report.html\nattune report --problems PROBLEM --out PROBLEM.html",
		a.step(report, summary.Files), a.problemFlags, func(c *cobra.Command) {
			c.Flags().StringVar(&file, "out", "", "the HTML `file` to write (default beside the database)")
		}, a.learnFlags, a.shippedFlag)
}

func (a *app) host(context.Context, []string) error {
	return show(a, hostinfo.Probe(), func(w io.Writer, h hostinfo.Host) { fmt.Fprintln(w, h) })
}
