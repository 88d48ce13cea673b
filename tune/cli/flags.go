package cli

import (
	"errors"
	"strings"
	"time"

	"github.com/kballard/go-shellquote"
	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/attune/attune/learners"
	"github.com/attune/attune/problem"
)

func (a *app) dbFlag(c *cobra.Command) {
	c.Flags().StringVar(&a.options.DB, "db", "", "the database `file` (default .attune/attune.db under the module root)")
}

func (a *app) outFlag(c *cobra.Command) {
	c.Flags().StringVar(&a.options.Out, "out", "", "the `folder` for generated code")
}

func (a *app) curveFlag(c *cobra.Command) {
	c.Flags().BoolVar(&a.options.Curve, "curve", false, "also give the chosen learner's learning curve")
}

func (a *app) problemFlags(c *cobra.Command) {
	a.dbFlag(c)
	var names []string
	for _, p := range a.problems {
		names = append(names, p.Name)
	}
	c.Flags().StringSliceVar(&a.options.Problems, "problems", nil, "only these `problems`: "+strings.Join(names, ", ")+", or all")
	c.Flags().SetNormalizeFunc(func(_ *pflag.FlagSet, name string) pflag.NormalizedName {
		if name == "problem" {
			return "problems"
		}
		return pflag.NormalizedName(name)
	})
}

func (a *app) budgetFlags(otherwise time.Duration) func(*cobra.Command) {
	return func(c *cobra.Command) {
		c.Flags().Func("budget", "the `time` to take, such as 30s or 1h (default "+span(otherwise)+")", func(text string) (err error) {
			if a.options.Budget, err = time.ParseDuration(text); err != nil || a.options.Budget <= 0 {
				return errors.New("want a positive time with its unit, such as 30s or 5m")
			}
			return nil
		})
		c.Flags().StringArrayVar(&a.options.Data, "data", nil, "a CSV or TSV `file`, or one value a line, with real inputs; may be repeated")
	}
}

func (a *app) measureFlags(c *cobra.Command) {
	f, o := c.Flags(), &a.options
	f.IntVar(&o.Inputs, "inputs", 0, "end training at this `many` inputs for each problem")
	f.StringVar(&o.Suite, "suite", "", "draw inputs from this `family` instead of the usual one")
	f.BoolVar(&o.NoSearch, "no-search", false, "do not search for landmarks")
	f.BoolVar(&o.NoActive, "no-active", false, "draw all training inputs at random")
}

func (a *app) learnFlags(c *cobra.Command) {
	f, o := c.Flags(), &a.options
	f.StringSliceVar(&o.Algorithms, "algorithms", nil, "only these `algorithms`")
	f.Func("fix", "hold a parameter at one value, as `name=value`; may be repeated", func(text string) error {
		values, err := problem.ParseValues(text)
		for name, v := range values.All() {
			o.Fixed = o.Fixed.With(name, v)
		}
		return err
	})
	f.StringSliceVar(&o.Learners, "learners", nil, "only these `learners`: "+strings.Join(learners.Names(), ", "))
	f.StringVar((*string)(&o.Select), "select", "", "pick the learner by `loss` or by accuracy")
	f.Uint64Var(&o.Seed, "seed", 0, "the `seed` of inputs, search and folds")
	f.BoolVar(&o.NoShipped, "no-shipped", false, "do not start from the shipped measurements")
}

func (a *app) installFlags(c *cobra.Command) {
	c.Flags().BoolVar(&a.options.NoGenerate, "no-generate", false, "leave the predictors as they are")
}

func (a *app) validateFlags(c *cobra.Command) {
	c.Flags().StringVar(&a.options.InputsFrom, "inputs-from", "", "use the validation inputs of another database `file`")
	c.Flags().BoolVar(&a.options.FreeAttributes, "free-attributes", false, "leave out what an imported problem's attributes cost")
}

func (a *app) rankFlags(c *cobra.Command) {
	c.Flags().Func("launcher", "the `command` that starts a program on {ranks} ranks, such as \"mpirun -np {ranks}\"", func(text string) (err error) {
		a.options.Launcher, err = shellquote.Split(text)
		return err
	})
	c.Flags().IntSliceVar(&a.options.Ranks, "ranks", nil, "the `numbers` of ranks to train on")
}
