package cli

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/attune/attune/internal/output/summary"
	"github.com/attune/attune/problem"
	"github.com/attune/attune/tune"
	"github.com/attune/attune/tune/internal/usage"
)

const specHelp = `Tune any program: run it over ranges of inputs or over files, learn which
parameters win on which input, and validate that. A spec looks like this:

  name    = "Compress"
  command = ["./compress", "--level", "{level}", "--codec", "{codec}", "--size", "{size}"]
  fitness = "time"   # or "cpu", "memory", or the name in a printed line name=value
  goal    = "min"

  [attributes]
  size = { min = 1000, max = 10000000, log = true }

  [parameters]
  codec = { values = ["gzip", "zstd"] }
  level = { min = 1, max = 9, default = 6 }

Its other keys are inputs, generate, describe, build, check, env, stdin, stdout,
constraints, accuracy, timeout, build_timeout, max_output, not_applicable, sources
and revision. docs/tuning/programs.md describes them.

A model of all runs so far picks the next one. For a slow program, give --runs
in place of --budget.`

func (a *app) tuneCommand() *cobra.Command {
	c := a.command("tune", "Tune any program, as a spec describes it",
		"attune tune compress.toml --runs 50\nattune tune compress.toml --budget 1h --jobs 4\nattune predict --problem Compress size=50000",
		a.tune, a.dbFlag, a.limitFlags(usage.Budget), a.measureFlags, a.learnFlags, a.installFlags, a.slurmFlags)
	c.Use, c.Long, c.Args = "tune SPEC.toml", specHelp, takes(1, "the file of one spec")
	return c
}

func (a *app) tune(ctx context.Context, args []string) error {
	return a.step(func(ctx context.Context, problems []*problem.Problem, o tune.Options) (*tune.Result, error) {
		return tune.Program(ctx, problems, args[0], o)
	}, summary.Install)(ctx, nil)
}
