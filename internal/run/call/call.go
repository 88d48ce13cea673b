// Package call holds what passes between palgo's wrappers and the dispatchers:
// the options of one call, and the account of what was decided.
package call

import (
	"math"
	"sync/atomic"
	"time"
)

// Unlimited is the MaxScratch of a call without a cap.
const Unlimited = math.MaxInt

// Options are the options of one call, with the process-wide defaults applied.
type Options struct {
	// Workers is the most workers to use; 0 means GOMAXPROCS.
	Workers int
	// MaxScratch caps extra memory, in bytes. 0 allows none.
	MaxScratch int
	Descending bool
	// Concurrent lets the user's functions run on several goroutines at once.
	Concurrent bool
	// Reproducible asks for a result that depends on neither the number of
	// workers nor the predictor.
	Reproducible bool
	// Accuracy is the accuracy asked of an approximate algorithm, if HasAccuracy.
	HasAccuracy bool
	Accuracy    float64
	// Algorithm overrules the predictor where it is applicable. It may name an
	// algorithm of a related problem, which is not applicable.
	Algorithm string
	// Explain, if not nil, is to be overwritten with the decision.
	Explain *Decision
	// Sample, if not nil, is to be filled in for the record of the call.
	Sample *Sample
	// Fixed, if not nil, stands in for the prediction in a sort of strings or
	// records, and changes nothing else. It must apply. Training sets it, and
	// calls made on the way do not inherit it.
	Fixed *SortPlan
}

// A Sample is all attributes of one call. The first prediction for its problem takes
// it, so a call that ends before any has none.
type Sample struct {
	Problem    string
	Taken      atomic.Bool
	Attributes []Attribute
	// Took is the time that computing them added to the call.
	Took time.Duration
}

// A SortPlan is one way to run a sort of strings or records.
type SortPlan struct {
	Algorithm SortAlgorithm
	// Scatter, Bucket and Ways are for a radix sort by keys: see package scatter.
	Scatter      bool
	Bucket, Ways int
	// Comparing and Words are zero in the problems that do not declare them.
	Comparing ComparingPlan
	Words     WordsPlan
	// Grain is the least work that is worth a worker, or 0 for one worker.
	Grain int
	// Sample is the size of a selection's samples, in percent of the usual one, and
	// Margin how far beside a rank it aims, in tenths of a standard deviation.
	Sample, Margin int
	// In a partial sort, Rare is the spacing of wanted elements from which it skips to
	// the next, and Slack how many too many it sorts, both in percent of the usual.
	Rare, Slack int
	// Heap is the cost of a heap, in percent of the usual, up to which a partial sort
	// uses one. It hands numbers to selection if one in Dense or more is wanted.
	Heap, Dense int
	// Piece is the KiB that a merge of runs writes at a time, and Ties how many equal
	// 64-bit numbers in a run are quicker to copy than to merge once.
	Piece, Ties int
	// Tasks is how many a merge of runs makes for each worker.
	Tasks int
}

// A ComparingPlan is for the sorts by comparisons.
type ComparingPlan struct {
	// Leaf and Run are the most elements that quicksort and merge sort leave to insertion.
	Leaf, Run int
	// Streak is how many elements in a row from one run start a search for more.
	Streak int
}

// A WordsPlan is for a radix sort in which words stand for the elements.
type WordsPlan struct {
	// Prefetch is the number of strings from which they no longer stay in the cache,
	// so that every round fetches them ahead, and not only the first.
	Prefetch int
	// Group is the most elements that tie in a digit and are finished by comparisons.
	Group int
}

// A SortAlgorithm is one of the constants of package sortplan.
type SortAlgorithm uint8

// ForUserFunctions returns o for work that calls the user's functions. Unless
// they may run concurrently, it has one worker, which is the calling goroutine.
func (o Options) ForUserFunctions() Options {
	if !o.Concurrent {
		o.Workers = 1
	}
	return o
}

// Target returns the accuracy asked for, or else the problem's own.
func (o *Options) Target(standard float64) float64 {
	if o.HasAccuracy {
		return o.Accuracy
	}
	return standard
}

// Exit explains a call that ends on one worker, and asks no predictor.
func (o *Options) Exit(problem, algorithm string) {
	if o.Explain != nil {
		*o.Explain = Decision{Problem: problem, Algorithm: algorithm, Workers: 1}
	}
}

var defaults atomic.Pointer[Options]

var initial = Options{MaxScratch: Unlimited}

// Defaults returns the options of a call that gives none.
func Defaults() Options { return *SharedDefaults() }

// SharedDefaults is Defaults without the copy. The caller must not change them.
func SharedDefaults() *Options {
	if o := defaults.Load(); o != nil {
		return o
	}
	return &initial
}

// SetDefaults replaces what Defaults returns.
func SetDefaults(o Options) { defaults.Store(&o) }

// Decision and the types in it are the twins of palgo's, which has their
// documentation. palgo.Explain converts a pointer to one into a pointer to the
// other, so a change here needs the same change there.
type Decision struct {
	Problem    string
	Algorithm  string
	Workers    int
	Parameters []Parameter
	Attributes []Attribute
	Model      Model
}

// Replace gives a parameter another value, if d has it: that of what really runs.
func (d *Decision) Replace(name, value string) {
	for i := range d.Parameters {
		if d.Parameters[i].Name == name {
			d.Parameters[i].Value = value
		}
	}
}

// A Parameter is one setting of a configuration.
type Parameter struct{ Name, Value string }

// An Attribute is a property of the input.
type Attribute struct {
	Name  string
	Level int
	Value float64
	Enum  string
}

// A Model identifies a predictor.
type Model struct {
	Source, File, Learner string
	Host, CPU             string
	SameHost, Outdated    bool
}
