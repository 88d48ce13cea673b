package sortplan

import (
	"slices"

	"github.com/attune/attune/internal/run/call"
	"github.com/attune/attune/internal/run/dispatch"
	"github.com/attune/attune/internal/run/parallel"
	"github.com/attune/attune/internal/run/scratch"
)

type (
	// A Problem is one of these sorts.
	Problem = dispatch.Problem[Call, Plan]
	// A Declaration is that of a Problem.
	Declaration = dispatch.Declaration[Call]
	// A Plan is a configuration of a Problem.
	Plan = call.SortPlan
	// An Algorithm is one that some Problem offers.
	Algorithm = call.SortAlgorithm
)

// The algorithms.
const (
	Radix Algorithm = iota
	Quick
	Sample
	Merge
	Rotate
	Insertion
	Select
	Heap
	Full
	Hybrid
)

var algorithmNames = [...]string{
	Radix: "radix", Quick: "quick", Sample: "sample", Merge: "merge", Rotate: "rotate", Insertion: "insertion",
	Select: "select", Heap: "heap", Full: "full", Hybrid: "hybrid",
}

// DefaultGrain is the default of the parameter "grain": the least work that is
// worth a worker, in units of one element of a full sort.
const DefaultGrain = 2048

// A Job is one call, ready to be run by any of its problem's algorithms.
type Job interface {
	// Describe returns what is known of the job without a look at its elements.
	Describe() Call
	// Compare compares two elements of the input by their indices.
	Compare(i, j int) int
	// Applies reports whether an algorithm can do the job.
	Applies(Algorithm) bool
	// Run does the job by a plan whose algorithm applies, and which it must not change.
	Run(plan *Plan, workers int)
}

// A Call is a job and what attributes are computed from.
type Call struct {
	Job     Job
	Options *call.Options
	// Len is the number of elements, and Work the length of a full sort that
	// takes about as long.
	Len, Work    int
	ElementBytes int
	Stable       bool
	Indices      bool // in a sort by keys, whether it is ArgSort
	KeyBytes     int  // in a sort of pairs

	Strings                []string // in a sort of strings
	NumberKeys, StringKeys int      // in a sort by keys
	K                      int      // in a partial sort; the number of a selection's ranks, or of a merge's runs
	Numbers                bool     // whether that is of plain numbers
}

// Declare returns the declaration of a problem, which has its own attributes
// after the common ones. The fallback names algorithms.
func Declare(plan *Plan, algorithms, fallback []string, own ...Attribute) Declaration {
	d := Declaration{
		Attributes: append(commonAttributes(), own...),
		Algorithms: algorithms,
		Parameters: []dispatch.Parameter{
			{Name: "workers", Values: []string{"one", "many"}, Default: 1, Primary: true},
			{
				Name: "grain", Default: DefaultGrain, Least: 256, Most: 1 << 16, Log: true,
				When: dispatch.When("workers", "many"), Set: dispatch.Into(&plan.Grain),
			},
		},
		Finish: func(i int) { plan.Algorithm = Algorithm(slices.Index(algorithmNames[:], algorithms[i])) },
	}
	for _, name := range fallback {
		d.Fallback = append(d.Fallback, dispatch.Use(name))
	}
	return d
}

// Dispatch does a job with the first predicted plan that applies, or with the
// one that its options fix.
func Dispatch(problem *Problem, job Job) {
	c := job.Describe()
	plan := c.Options.Fixed
	if plan == nil {
		plan = problem.Choose(&c, c.Options, func(p *Plan) bool { return job.Applies(p.Algorithm) })
	}
	workers := parallel.Acquire(Workers(c.Work, plan.Grain, c.Options))
	defer parallel.Release(workers)
	if c.Options.Explain != nil {
		c.Options.Explain.Workers = workers
	}
	parallel.Summon(workers)
	job.Run(plan, workers)
}

// Workers returns how many workers to ask for.
func Workers(work, grain int, o *call.Options) int {
	if grain == 0 || work < 2*grain || o.Workers == 1 {
		return 1
	}
	return min(work/grain, parallel.Allot(o.Workers, parallel.ExactProcs()))
}

// Share acquires workers for a step that runs before any plan is chosen. The
// caller releases them.
func Share(work int, o *call.Options) int {
	return parallel.Acquire(Workers(work, DefaultGrain, o))
}

// Inner returns the options of a sort on the way, in a call that follows the plan.
// That sort may be worth more workers than the call has.
func Inner(o *call.Options, plan *Plan) call.Options {
	inner := call.Options{Workers: o.Workers, MaxScratch: o.MaxScratch, Descending: o.Descending, Concurrent: o.Concurrent}
	if plan.Grain == 0 {
		inner.Workers = 1
	}
	return inner
}

// Tuned returns a parameter that matters by its ratios, and is a field of the plan. Where
// it is not in effect the field has the usual value, since algorithms hand on to each other.
func Tuned(name string, field *int, usual, least, most int, when []dispatch.Condition) dispatch.Parameter {
	return dispatch.Parameter{Name: name, Default: usual, Least: least, Most: most, Log: true, When: when, Shared: true, Set: dispatch.Into(field)}
}

// Exit explains a call that ended before the predictor was asked.
func Exit(problem *Problem, o *call.Options, algorithm string, workers int) {
	if o.Explain != nil {
		*o.Explain = call.Decision{Problem: problem.Name, Algorithm: algorithm, Workers: workers}
	}
}

// Fits reports whether a call may borrow so many bytes.
func Fits(bytes int, o *call.Options) bool {
	return bytes <= o.MaxScratch && scratch.Affordable(bytes)
}
