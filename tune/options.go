package tune

import (
	"cmp"
	"fmt"
	"time"

	"github.com/attune/attune/codegen"
	"github.com/attune/attune/db"
	"github.com/attune/attune/problem"
)

// Options adjust a step. The zero Options are a default install.
type Options struct {
	// DB is the database; by default .attune/attune.db under the module root.
	DB string
	// Problems names problems, groups of them or imported ones. "all" means
	// every problem that was passed in. Empty means those but the optional ones for
	// a step that measures, and the stored problems for any other.
	Problems []string
	// Budget is the time that the step may take, and at least a second. By default
	// that is five minutes and 80 seconds for each optional problem, or one minute
	// for [Validate]. If Runs is set, the default is no limit.
	Budget time.Duration
	// Runs, unless 0, is the most runs that the step makes of each problem, those
	// for validation included. A later step adds to them.
	Runs int
	// Jobs is the number of a program's runs at once; 0 means 1. With a timed
	// fitness, each job needs cores of its own.
	Jobs int
	// Data lists files with real inputs, to train and validate on.
	Data []string
	// Workload lists files that palgo.Record wrote. [Install] then tunes their hot calls,
	// and leaves all others as they are. No other step reads them.
	Workload []string
	// Out is the folder for generated code. By default that is the current one,
	// and for palgo's problems the package attuned under the module root. Outside a
	// module, only the model file is written unless Out is set.
	Out string
	// Language is that in which Generate writes the predictors: Go unless it is set.
	// In C and Python they go into Out or the current folder, in a module or not.
	Language codegen.Language
	// NoGenerate makes Install leave the predictors and the model file alone.
	NoGenerate bool

	// Launcher is the command that starts a program on many ranks, in which
	// {ranks} stands for their number. Ranks lists the numbers to train on.
	Launcher []string
	Ranks    []int

	// The following restrict a run. Measuring stores them, and a step that
	// only learns takes those it is not given from the last run.

	Algorithms []string       // only these algorithms
	Fixed      problem.Values // these parameters, only at these values
	Learners   []string       // only these learners
	Select     Criterion      // what picks the learner
	Seed       uint64         // of inputs, search and folds
	Inputs     int            // end training at this many inputs for each problem
	Suite      string         // a family of inputs other than the usual one
	NoSearch   bool           // only the baselines, and no landmarks of our own
	NoActive   bool           // draw all inputs at random
	NoShipped  bool           // do not start from the shipped measurements
	// FromScratch is NoShipped, and starts every number in the middle of its range.
	// What is learned then replaces the predictor in use, whole.
	FromScratch bool

	// Curve adds the chosen learner's learning curve to the result.
	Curve bool
	// InputsFrom makes Validate use the validation inputs of another database.
	InputsFrom string
	// FreeAttributes leaves the cost of an imported problem's attributes out.
	FreeAttributes bool
	// Replace makes an import drop an earlier one of its name, instead of adding to it.
	Replace bool

	// Progress, if set, is told of each step and each input.
	Progress func(Progress)
}

// A Criterion says what picks among the learners.
type Criterion string

// The criteria. The zero Criterion means the last run's, or else ByLoss.
const (
	ByLoss     Criterion = "loss"     // least cross-validated time lost
	ByAccuracy Criterion = "accuracy" // most choices that are the best
)

// Progress says what a step is doing.
type Progress struct {
	Activity string // such as "measuring"
	Problem  string
	Inputs   int // of that problem, so far
	// Deadline is when the step will end; zero if it has no budget.
	Deadline time.Time

	// Runs counts the step's runs of the problem, if a model picks them one by one, as
	// it does for programs. RunLimit is the options' Runs.
	Runs, RunLimit int
	// Best is then the best configuration so far. Gain is how many times as good as
	// the default it is, or 0 if that is unknown.
	Best string
	Gain float64
	// Warning, if set, is a note that the user should see at once.
	Warning string
}

// over returns the settings of a run, with the options in place of its own.
func (o *Options) over(s db.Settings) db.Settings {
	if len(o.Algorithms) > 0 {
		s.Algorithms = o.Algorithms
	}
	if len(o.Learners) > 0 {
		s.Learners = o.Learners
	}
	if o.Fixed.Len() > 0 {
		s.Fixed = o.Fixed
	}
	s.Seed, s.InputLimit = cmp.Or(o.Seed, s.Seed), cmp.Or(o.Inputs, s.InputLimit)
	s.SelectBy, s.Suite = cmp.Or(string(o.Select), s.SelectBy), cmp.Or(o.Suite, s.Suite)
	s.NoSearch, s.NoActive, s.NoShipped = s.NoSearch || o.NoSearch, s.NoActive || o.NoActive, s.NoShipped || o.NoShipped
	s.FromScratch = s.FromScratch || o.FromScratch
	s.NoShipped = s.NoShipped || s.FromScratch
	return s
}

// overrides returns the options that change what is learned from the stored
// runs, as flags of the command "generate".
func (o *Options) overrides() (flags []string) {
	for _, name := range o.Algorithms {
		flags = append(flags, "--algorithms="+name)
	}
	for _, name := range o.Learners {
		flags = append(flags, "--learners="+name)
	}
	if o.Fixed.Len() > 0 {
		flags = append(flags, "--fix="+o.Fixed.String())
	}
	if o.Select != "" {
		flags = append(flags, "--select="+string(o.Select))
	}
	if o.Seed != 0 {
		flags = append(flags, fmt.Sprint("--seed=", o.Seed))
	}
	if o.NoShipped {
		flags = append(flags, "--no-shipped")
	}
	if flags != nil {
		for _, name := range o.Problems {
			flags = append(flags, "--problems="+name)
		}
	}
	return flags
}
