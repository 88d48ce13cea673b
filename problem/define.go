package problem

import (
	"cmp"
	"context"
	"fmt"
	"hash/fnv"
	"slices"
	"time"

	"github.com/attune/attune/internal/source/library"
	"github.com/attune/attune/model"
)

// An AttributeOf is an attribute with the code that computes it.
type AttributeOf[In any] struct {
	Attribute
	// Of returns the attribute of a fresh input as [Field.Number] encodes it,
	// or NaN. It must not change the input. The level is 0 for a free attribute.
	Of func(in In, level int) float64
	// Cost, if set, returns the seconds that a sampled attribute takes, where
	// timing Of would not tell: another process computes it, say.
	Cost func(in In, level int) float64
}

// An Outcome is how a run by [Definition.Execute] ended.
type Outcome struct {
	Status Status
	// Fitness is the run's; after a cut-off, the least that it could have been.
	Fitness  float64
	Accuracy float64
	// Message says why the run failed.
	Message string
}

// A Peer is a rival that the problem is compared with, and never chooses.
type Peer[In any] struct {
	Name    string
	Applies func(in In) bool // nil means always
	Run     func(in In)
}

// A Term of an analytical model is a product of factors.
type Term []Factor

// A Factor is x^Power · log₂(x)^LogPower of a free attribute x.
type Factor struct {
	Attribute       string
	Power, LogPower float64
}

// Traits holds what the tuner knows of a problem without making an input. It
// needs Sizes, or else Inputs.
type Traits struct {
	// Group is a name that selects this problem together with others.
	Group string
	// Weight is its share of a budget, relative to other problems; 0 means 1.
	Weight float64
	// Suites lists the values of Env.Suite that Sizes and Draw know.
	Suites []string
	// Optional leaves the problem out unless its name, its group or "all" is
	// asked for.
	Optional bool
	mark     //nolint:unused // package library reads it through its promoted method

	// Inputs lists all the inputs there are. They are measured as they stand,
	// and if there are enough, some are held out for validation.
	Inputs []Input
	// Sizes returns the least and the greatest size to train on. Validation
	// goes up to 1.5 times the greatest, which must fit Env.Memory too.
	Sizes func(Env) (least, greatest int64)
	// SizeUnit says what a size counts, such as "keys", for the report's axes.
	SizeUnit string
	// Label, if set, names the kind of input that a recipe makes, such as "nearly
	// sorted input", for saying where a gain is greatest.
	Label func(recipe Values) string
	// Scored is the least size that counts towards the share of the oracle.
	Scored int64
	// Draw returns a random recipe. Without it, inputs differ by size and seed.
	Draw func(Draw) Values
	// FromColumn returns a recipe for cutting Draw.Size values, at most all,
	// from a user's column, or false if the problem has no use for it.
	FromColumn func(c *Column, d Draw) (Values, bool)
	// Rows says that FromColumn takes each file's numeric columns joined into
	// rows, and not one by one.
	Rows bool
	// FromCall returns the very input of a call that palgo.Record noted, from the fields
	// of its kind, or says why it cannot be tuned. Shape then names the free attributes
	// that tell such inputs apart. Without the two, inputs like it are found among the recipes.
	FromCall func(call Values, env Env) (Input, error)
	Shape    []string

	// Allowed is a constraint on complete configurations.
	Allowed func(Configuration) bool
	// Constraints returns what a configuration needs of the free attributes, whose
	// columns are those of [Spec.Readings]. No run and no predictor breaks them.
	Constraints func(Configuration) []model.Constraint
	// Fallbacks are kept in every ranking, whether they ever win or not.
	Fallbacks []Configuration
	// Revision is raised when the fitness of a configuration changes, which
	// retires its stored measurements.
	Revision func(Configuration) int
	// Sweeps tune parameters where they act, in this order.
	Sweeps []Sweep
	// Terms returns the terms of a configuration's analytical model.
	Terms func(Configuration) []Term

	// Start is called in the tuning process before anything is measured, and
	// stop after the last run.
	Start func(context.Context, Env) (stop func(), err error)
	// Serve is called first in main. It serves and exits in a copy of the
	// program that the problem itself started, and else returns at once.
	Serve func()
}

type mark = library.Mark //nolint:unused // embedded in Traits

// A Definition is a problem with its code. In is an input together with room
// for its result, usually a pointer to a struct.
//
// The code runs in a child process, so it may crash or hang. Quick inputs are
// timed in batches: Generate is called for many seeds, every input is reset,
// all are run under one timer, and all are checked.
type Definition[In any] struct {
	Name       string
	Fitness    Fitness // the zero Fitness means Time
	Accuracy   *Accuracy
	Attributes []AttributeOf[In]
	Parameters []Parameter
	Traits

	// Generate makes an input, the same one for the same arguments. The column
	// is nil unless the recipe came from FromColumn.
	Generate func(in Input, column *Column) (In, error)
	// Reset makes the input fresh, and spoils any earlier result. It is called
	// before attributes are computed and before every run, and is not timed.
	Reset func(in In)
	// Repeatable says that running one input again and again, without Reset,
	// is as good a measure as running different ones.
	Repeatable bool
	// Resolve reports whether c applies to the input, and returns what it
	// amounts to there: configurations that resolve to equal values are
	// measured once. Nil means that all apply, and all differ.
	Resolve func(in In, c Configuration) (Values, bool)
	// Prepare returns the code to time for a configuration.
	Prepare func(c Configuration) func(in In)
	// Check returns an error unless the input holds a right result.
	Check func(in In) error
	// Score returns the fitness of the result, where that is none of Time,
	// CPUTime, PeakMemory and Allocations.
	Score func(in In) float64
	// Quality returns the accuracy of the result, where Accuracy is set.
	Quality func(in In) float64
	// Adaptive, if set, runs the input as the library's callers do: through
	// the predictor in use. Validation times it, overheads and all.
	Adaptive func(in In)
	Peers    []Peer[In]

	// Execute stands for Prepare, Check, Score and Quality where the work is
	// done by other processes. Such a problem's code runs in the tuning
	// process, and measures and checks each run itself. A run that takes longer
	// than the limit, unless that is 0, is hopeless and may be cut off. Execute
	// must return soon after ctx ends.
	Execute func(ctx context.Context, in In, c Configuration, limit time.Duration) Outcome
}

// A Problem is a checked [Definition], whatever its type of input. Only [Define]
// and [MustDefine] make a usable one.
type Problem struct {
	Spec
	Traits
	// Peers names the rivals, and Adaptive says whether the definition can run
	// through a predictor.
	Peers    []string
	Adaptive bool
	// External says that the definition has Execute.
	External bool
	// Load makes an input, ready to be measured.
	Load func(in Input, column *Column) (Batch, error)
}

// Define checks a definition, and names its first mistake.
func Define[In any](d Definition[In]) (*Problem, error) {
	if d.Fitness == (Fitness{}) {
		d.Fitness = Time
	}
	p := &Problem{
		Spec:     Spec{Name: d.Name, Fitness: d.Fitness, Accuracy: d.Accuracy, Parameters: d.Parameters},
		Traits:   d.Traits,
		Adaptive: d.Adaptive != nil,
		External: d.Execute != nil,
		Load:     func(in Input, column *Column) (Batch, error) { return load(&d, in, column) },
	}
	for _, a := range d.Attributes {
		if a.Of == nil {
			return nil, fmt.Errorf("problem %q, attribute %q: it needs the function Of", d.Name, a.Name)
		}
		p.Attributes = append(p.Attributes, a.Attribute)
	}
	for _, q := range d.Parameters {
		if slices.ContainsFunc(q.When, func(c Condition) bool { return len(c.In) == 0 }) {
			return nil, fmt.Errorf("problem %q, parameter %q: a condition lists no value, so it never holds", d.Name, q.Name)
		}
	}
	for _, peer := range d.Peers {
		if peer.Name == "" || peer.Run == nil || slices.Contains(p.Peers, peer.Name) {
			return nil, fmt.Errorf("problem %q, peer %q: it needs a name of its own and the function Run", d.Name, peer.Name)
		}
		p.Peers = append(p.Peers, peer.Name)
	}
	if err := p.Validate(); err != nil {
		return nil, err
	}
	for _, need := range []struct {
		name    string
		missing bool
	}{
		{"Parameters", len(d.Parameters) == 0},
		{"Sizes or Inputs", d.Sizes == nil && len(d.Inputs) == 0},
		{"Generate", d.Generate == nil},
		{"Prepare", d.Prepare == nil && !p.External},
		{"Check", d.Check == nil && !p.External},
		{"Score, since the tuner cannot measure its fitness", !d.Fitness.measured() && d.Score == nil && !p.External},
		{"Quality, since it has an accuracy", d.Accuracy != nil && d.Quality == nil && !p.External},
	} {
		if need.missing {
			return nil, fmt.Errorf("problem %q needs %s", d.Name, need.name)
		}
	}
	for _, c := range d.Fallbacks {
		if err := p.Check(c); err != nil {
			return nil, fmt.Errorf("a fallback: %w", err)
		}
	}
	for i := range d.Sweeps {
		if err := d.Sweeps[i].validate(&p.Spec); err != nil {
			return nil, fmt.Errorf("problem %q, sweep %d: %w", d.Name, i+1, err)
		}
	}
	if err := p.completeInputs(); err != nil {
		return nil, fmt.Errorf("problem %q: %w", d.Name, err)
	}
	return p, nil
}

// completeInputs fills in what the tuner needs to tell inputs apart and draw them.
func (t *Traits) completeInputs() error {
	if t.Draw == nil {
		t.Draw = func(Draw) Values { return Values{} }
	}
	if len(t.Inputs) == 0 {
		return nil
	}
	t.Inputs = slices.Clone(t.Inputs)
	least, greatest := t.Inputs[0].Size, t.Inputs[0].Size
	seen := map[uint64]int{}
	for i := range t.Inputs {
		in := &t.Inputs[i]
		h := fnv.New64a()
		fmt.Fprintf(h, "%q %v %d %d", in.Name, in.Recipe, in.Size, in.Seed)
		if earlier, ok := seen[h.Sum64()]; ok {
			return fmt.Errorf("its inputs %d and %d are the same", earlier+1, i+1)
		}
		seen[h.Sum64()], in.Seed = i, cmp.Or(in.Seed, h.Sum64())
		least, greatest = min(least, in.Size), max(greatest, in.Size)
	}
	t.Sizes = Between(least, greatest)
	return nil
}

// MustDefine is Define for a definition in source code: it panics on a mistake.
func MustDefine[In any](d Definition[In]) *Problem {
	p, err := Define(d)
	if err != nil {
		panic("problem: " + err.Error())
	}
	return p
}
