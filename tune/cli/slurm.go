package cli

import (
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"github.com/kballard/go-shellquote"
	"github.com/spf13/cobra"

	"github.com/attune/attune/internal/measure/slurm"
	"github.com/attune/attune/internal/output/summary"
	"github.com/attune/attune/tune"
)

// slurmFlags lets the command install, measure or tune do its measuring in a job array.
func (a *app) slurmFlags(c *cobra.Command) {
	var (
		array      tune.Slurm
		on, dryRun bool
	)
	f := c.Flags()
	f.BoolVar(&on, "slurm", false, "measure in a Slurm job array, whose tasks each get the whole budget, and share the runs")
	f.IntVar(&array.Tasks, "tasks", slurm.DefaultTasks, "with --slurm, the `number` of tasks")
	f.StringVar(&array.Partition, "partition", "", "with --slurm, the `partition` to run in")
	f.StringVar(&array.Constraint, "constraint", "", "with --slurm, the `features` that the nodes must have")
	f.Func("sbatch", "with --slurm, further `options` for sbatch, such as \"--account=physics --mem=8G\"; may be repeated", func(text string) error {
		words, err := shellquote.Split(text)
		array.Sbatch = append(array.Sbatch, words...)
		return err
	})
	f.BoolVar(&dryRun, "dry-run", false, "with --slurm, print the batch script and do nothing")

	local := c.RunE
	c.RunE = func(c *cobra.Command, args []string) error {
		for _, name := range []string{"tasks", "partition", "constraint", "sbatch", "dry-run"} {
			if !on && f.Changed(name) {
				return fmt.Errorf("--%s needs --slurm", name)
			}
		}
		switch {
		case !on:
			return local(c, args)
		case array.Tasks == 0:
			return errors.New("--tasks must be at least 1")
		case len(args) > 0:
			array.Spec = args[0]
		}
		a.started, array.MeasureOnly = true, c.Name() == "measure"
		array.Args = slices.DeleteFunc(slices.Clone(os.Args[1:]), func(arg string) bool {
			return dryRun && (arg == "--dry-run" || strings.HasPrefix(arg, "--dry-run="))
		})
		if dryRun {
			return a.printScript(array)
		}
		var result *tune.SlurmResult
		var err error
		a.metered(c.Context(), func() { result, err = array.Run(c.Context(), a.problems, a.options) })
		if result == nil {
			return err
		}
		return errors.Join(err, show(a, result, func(w io.Writer, r *tune.SlurmResult) { summary.Slurm(w, r, array.MeasureOnly) }))
	}
}

type batchScript struct {
	Script string `json:"script"`
}

func (a *app) printScript(array tune.Slurm) error {
	script, err := array.Script(a.problems, a.options)
	if err != nil {
		return err
	}
	if script == "" {
		fmt.Fprintln(a.stderr, "All tasks have finished. Without --dry-run, their results are merged and nothing is submitted.")
	}
	return show(a, batchScript{script}, func(w io.Writer, s batchScript) { fmt.Fprint(w, s.Script) })
}
