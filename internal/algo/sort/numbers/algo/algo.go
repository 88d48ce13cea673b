// Package algo holds the number sorts, one to a file. All sort signed keys into
// ascending order in O(n log n) time or less (bitonic: n log² n), on any input
// and any number of workers.
//
// None decides whether it is the fast one: that is predicted. But one that suffers
// on some kind of input notices early and hands on, so a wrong prediction is cheap.
package algo

import (
	"math/bits"
	"unsafe"

	"github.com/attune/attune/internal/algo/sort/numbers/kernel"
	"github.com/attune/attune/internal/run/dispatch"
	"github.com/attune/attune/internal/run/scratch"
)

// An algorithm has a method for each width, so that a program links it only for
// the widths that it sorts.
type algorithm interface {
	sort32(x []int32, j Job)
	sort64(x []int64, j Job)
	// need returns the bytes of scratch for n keys of size bytes each.
	need(n, size int, j Job) int
}

var algorithms = []dispatch.Algorithm[algorithm]{
	Quick:     {Name: "quick", Code: byQuick{}},
	Radix:     {Name: "radix", Code: byRadix{}},
	Sample:    {Name: "sample", Code: bySample{}},
	Column:    {Name: "column", Code: byColumn{}},
	Merge:     {Name: "merge", Code: byMerge{}},
	Bitonic:   {Name: "bitonic", Code: byBitonic{}},
	Insertion: {Name: "insertion", Code: byInsertion{}},
	Counting:  {Name: "counting", Code: byCounting{}},
	InPlace:   {Name: "inplace", Code: byInPlace{}},
	Runs:      {Name: "runs", Code: byRuns{}},
	Extract:   {Name: "extract", Code: byExtract{}},
	Local:     {Name: "local", Code: byLocal{}},
	// Hybrid stands for whatever the shipped predictor chooses. It is the dispatcher
	// that asks; a job that still has it runs quicksort.
	Hybrid: {Name: "hybrid", Code: byQuick{}},
}

// Names holds the algorithms' names, by ID.
var Names = dispatch.Names(algorithms)

// An ID is an algorithm's place in the table. It needs a name only if other code
// refers to it.
type ID uint8

// The algorithms.
const (
	Quick ID = iota
	Radix
	Sample
	Column
	Merge
	Bitonic
	Insertion
	Counting
	InPlace
	Runs
	Extract
	Local
	Hybrid
)

// UsesOrder reports whether the algorithm gains from order that the keys have.
func (id ID) UsesOrder() bool { return id == Insertion || id == Runs || id == Extract || id == Local }

// Special reports whether the algorithm is for one kind of input only. On others
// it notices so early, and hands on: in the end to a general one.
func (id ID) Special() bool { return id.UsesOrder() || id == Counting }

// Sort runs the job on x.
func Sort[K kernel.Key](x []K, j Job) {
	switch {
	case len(x) < 2:
	case unsafe.Sizeof(x[0]) == 4:
		run32(kernel.View[int32](x), j)
	default:
		run64(kernel.View[int64](x), j)
	}
}

// Inlined into Sort, these calls would link both widths, even from a dead branch.

//go:noinline
func run32(x []int32, j Job) { algorithms[j.Algorithm].Code.sort32(x, j) }

//go:noinline
func run64(x []int64, j Job) { algorithms[j.Algorithm].Code.sort64(x, j) }

// A Plan is a configuration, ready to run. Each algorithm reads only its own
// parameters.
type Plan struct {
	Algorithm ID
	// Grain is the fewest keys worth a worker; 0 asks for one worker.
	Grain int
	// Kernels compare the keys.
	Kernels kernel.Set
	// Vector says that the plan was tuned for the vector kernels.
	Vector bool
	// Selector chooses the algorithm of a recursive call.
	Selector Selector

	Mended       int  // the most keys that the dispatcher inserts if they seem nearly in order
	Bits         int  // radix: the most bits in a digit
	LeastFirst   bool // radix: in-cache passes go from the least digit up
	Oversampling int  // sample: keys sampled for each bucket
	Buckets      int  // sample: buckets for each worker
	Columns      int  // column: columns for each worker
	Ways         int  // merge: the parts merged
	Block        int  // inplace: bytes moved at a time
	Compared     int  // radix: the most bits in which keys differ and are still left to quicksort
	Crowding     int  // radix: a quarter of the keys must cover one part in this many of their range
	Counters     int  // counting: the most values that are counted without a sample, in percent of the keys
	MostStrays   int  // extract: the percentage of keys out of order at which it hands on
	LeastRun     int  // runs: the mean length of a run below which it hands on
	LocalBlock   int  // local, insertion: the keys sorted at a time
	Moves        int  // insertion: the moves for each key, beyond which it sorts blocks
}

// A Job is a plan and the means to run it.
type Job struct {
	*Plan   // shared by all calls, and never changed
	Workers int
	// Spare is the scratch, in bytes, that may be used beyond Need. It lets
	// the recursive calls of an in-place algorithm be ones that are not.
	Spare int
}

// Need returns the bytes of scratch without which the job cannot sort n keys of
// the given size. It never falls as Workers rises.
func (j Job) Need(n, size int) int { return algorithms[j.Algorithm].Code.need(n, size, j) }

// An algorithm embeds noScratch or oneCopy unless it has other needs.
type (
	noScratch struct{}
	oneCopy   struct{}
)

func (noScratch) need(_, _ int, _ Job) int { return 0 }

func (oneCopy) need(n, size int, _ Job) int { return scratch.Footprint(n * size) }

const intBytes = bits.UintSize / 8

// alone returns the job for one of its workers.
func (j Job) alone() Job {
	j.Workers = 1
	return j
}

// on returns the job for a part of the work that is worth n keys, which may not
// be enough for all its workers.
func (j Job) on(n int) Job {
	if n < j.Workers*j.Grain {
		j.Workers = max(1, n/j.Grain)
	}
	return j
}

// Streaming returns the job for a few passes over n keys. Those are less work
// than sorting them, and moving keys between caches may cost more than it saves.
func (j Job) Streaming(n int) Job { return j.on(n / 3) }
