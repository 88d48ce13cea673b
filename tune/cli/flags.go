package cli

import (
	"errors"
	"strconv"
	"strings"
	"time"

	"github.com/kballard/go-shellquote"
	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/attune/attune/internal/lists"
	"github.com/attune/attune/internal/output/phrase"
	"github.com/attune/attune/internal/source/written"
	"github.com/attune/attune/learners"
	"github.com/attune/attune/problem"
)

func (a *app) dbFlag(c *cobra.Command) {
	c.Flags().StringVar(&a.options.DB, "db", "", "the database `file` (default .attune/attune.db under the module root)")
}

func (a *app) outFlag(c *cobra.Command) {
	c.Flags().StringVar(&a.options.Out, "out", "", "the `folder` for generated code (default: the current one; for palgo's problems, attuned in the module, or palgo in a clone; for Go outside a module, none)")
}

func (a *app) curveFlag(c *cobra.Command) {
	c.Flags().BoolVar(&a.options.Curve, "curve", false, "also give the chosen learner's learning curve")
}

// problemFlags name the database, and select among the problems.
func (a *app) problemFlags(c *cobra.Command) {
	a.dbFlag(c)
	names := lists.Map(a.problems, func(p *problem.Problem) string { return p.Name })
	a.problemsFlag(c, "only the problems of these `names`: "+strings.Join(append(names, "or all"), ", "))
}

// problemsFlag adds --problems, which may also be spelt --problem.
func (a *app) problemsFlag(c *cobra.Command, help string) {
	c.Flags().StringSliceVar(&a.options.Problems, "problems", nil, help)
	c.Flags().SetNormalizeFunc(func(_ *pflag.FlagSet, name string) pflag.NormalizedName {
		if name == "problem" {
			return "problems"
		}
		return pflag.NormalizedName(name)
	})
}

// limitFlags say how much measuring there is.
func (a *app) limitFlags(otherwise time.Duration) flagSet {
	return func(c *cobra.Command) {
		c.Flags().Func("budget", "the `time` to take, such as 30s or 1h (default "+phrase.Span(otherwise)+", or no limit with --runs)", func(text string) (err error) {
			a.options.Budget, err = time.ParseDuration(text)
			if err != nil || a.options.Budget <= 0 {
				return errors.New("want a positive time with its unit, such as 30s or 5m")
			}
			return nil
		})
		c.Flags().Func("runs", "the greatest `number` of runs of a program or a problem of your own, validation included; a later call adds to them", positive(&a.options.Runs))
		c.Flags().Func("jobs", "the `number` of a program's runs at once (default 1)", positive(&a.options.Jobs))
	}
}

// positive reads a flag's text into n.
func positive(n *int) func(string) error {
	return func(text string) (err error) {
		*n, err = strconv.Atoi(text)
		if err != nil || *n < 1 {
			return errors.New("want a whole number from 1 up")
		}
		return nil
	}
}

func (a *app) dataFlag(c *cobra.Command) {
	c.Flags().StringArrayVar(&a.options.Data, "data", nil, "a CSV or TSV `file`, or one value a line, with real inputs; may be repeated")
}

// workloadFlag comes after the command is complete, and takes its arguments too.
func (a *app) workloadFlag(c *cobra.Command) {
	files := &a.options.Workload
	c.Flags().StringArrayVar(files, "workload", nil, "tune only the calls that ATTUNE_RECORD noted in this `file`; more files may follow")
	otherwise, run := c.Args, c.RunE
	c.Args = func(c *cobra.Command, args []string) error {
		if len(*files) > 0 {
			return nil
		}
		return otherwise(c, args)
	}
	c.RunE = func(c *cobra.Command, args []string) error {
		*files = append(*files, args...)
		return run(c, nil)
	}
}

func (a *app) languageFlag(c *cobra.Command) {
	c.Flags().StringVar((*string)(&a.options.Language), "lang", "", "write the predictors in `go|c|python` (default go)")
}

func (a *app) suiteFlag(c *cobra.Command) {
	c.Flags().StringVar(&a.options.Suite, "suite", "", "draw inputs from this `family` instead of the usual one")
}

func (a *app) shippedFlag(c *cobra.Command) {
	c.Flags().BoolVar(&a.options.NoShipped, "no-shipped", false, "do not start from the shipped measurements")
}

// installFlags are those of the commands that run the whole flow.
func (a *app) installFlags(c *cobra.Command) {
	a.outFlag(c)
	c.Flags().BoolVar(&a.options.NoGenerate, "no-generate", false, "leave the predictors as they are")
	a.curveFlag(c)
}

func (a *app) measureFlags(c *cobra.Command) {
	f, o := c.Flags(), &a.options
	f.IntVar(&o.Inputs, "inputs", 0, "end training at this `number` of inputs for each problem")
	f.BoolVar(&o.FromScratch, "from-scratch", false, "use nothing that is shipped, and start every number in the middle of its range")
	f.BoolVar(&o.NoSearch, "no-search", false, "do not search for landmarks")
	f.BoolVar(&o.NoActive, "no-active", false, "draw all training inputs at random")
}

func (a *app) learnFlags(c *cobra.Command) {
	f, o := c.Flags(), &a.options
	f.StringSliceVar(&o.Algorithms, "algorithms", nil, "only the algorithms of these `names`")
	f.Func("fix", "hold a parameter at one value, as `name=value`; may be repeated", func(text string) error {
		values, err := problem.ParseValues(text)
		for name, v := range values.All() {
			o.Fixed = o.Fixed.With(name, v)
		}
		// Only the parameter can tell whether 3.10 is the number 3.1.
		for word := range strings.FieldsSeq(text) {
			name, given, _ := strings.Cut(word, "=")
			if v := values.Get(name); v.Kind() != 0 && v.Kind() != problem.Enum && written.Text(v) != given {
				o.Fixed = o.Fixed.WithEnum(name, given)
			}
		}
		return err
	})
	f.StringSliceVar(&o.Learners, "learners", nil, "only the learners of these `names`: "+strings.Join(learners.Names(), ", "))
	f.StringVar((*string)(&o.Select), "select", "", "pick the learner by `loss|accuracy` (default loss)")
	f.Uint64Var(&o.Seed, "seed", 0, "the `number` that seeds inputs, search and folds")
}

func (a *app) rankFlags(c *cobra.Command) {
	c.Flags().Func("launcher", "the `command` that starts a program on {ranks} ranks, such as \"mpirun -np {ranks}\"", func(text string) (err error) {
		a.options.Launcher, err = shellquote.Split(text)
		return err
	})
	c.Flags().IntSliceVar(&a.options.Ranks, "ranks", nil, "the `numbers` of ranks to train on")
}
