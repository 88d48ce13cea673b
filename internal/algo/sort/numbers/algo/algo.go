// Package algo holds the number sorts, one to a file. All sort signed keys into
// ascending order in O(n log n) time or less (bitonic: n log² n), on any input
// and any number of workers.
package algo

import (
	"math/bits"

	"github.com/attune/attune/internal/algo/sort/numbers/kernel"
	"github.com/attune/attune/internal/run/scratch"
)

// An ID names an algorithm.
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
	Hybrid
	count
)

// Names holds the algorithms' names, by ID. It refers to no code, so that
// listing the algorithms does not link them.
var Names = []string{
	"quick", "radix", "sample", "column", "merge", "bitonic", "insertion", "counting", "inplace", "runs", "extract",
	"hybrid",
}

// needs holds what gives each algorithm's scratch for n keys of size bytes each.
// One that is missing needs none.
var needs = [count]func(n, size int, j Job) int{
	Radix: radixNeed, Sample: sampleNeed, Column: copyNeed, Merge: copyNeed,
	Counting: countingNeed, InPlace: inPlaceNeed, Runs: runsNeed, Extract: extractNeed,
}

// Sort runs the job on x. It is a switch and not a table, so that a program
// links the algorithms only for the widths that it sorts.
func Sort[K kernel.Key](x []K, j Job) {
	if len(x) < 2 {
		return
	}
	switch j.Algorithm {
	case Quick:
		quickSort(x, j)
	case Radix:
		radixSort(x, j)
	case Sample:
		sampleSort(x, j)
	case Column:
		columnSort(x, j)
	case Merge:
		mergeSort(x, j)
	case Bitonic:
		bitonicSort(x, j)
	case Insertion:
		insertionSort(x, j)
	case Counting:
		countingSort(x, j)
	case InPlace:
		inPlaceSort(x, j)
	case Runs:
		runsSort(x, j)
	case Extract:
		extractSort(x, j)
	case Hybrid:
		hybridSort(x, j)
	}
}

// A Plan is a configuration, ready to run. Each algorithm reads only its own
// parameters.
type Plan struct {
	Algorithm ID
	// Grain is the fewest keys worth a worker; 0 asks for one worker.
	Grain int
	// Vector says that the plan was tuned for the vector kernels.
	Vector bool
	// Selector chooses the algorithm of a recursive call.
	Selector Selector

	Bits         int  // radix: the most bits in a digit
	LeastFirst   bool // radix: in-cache passes go from the least digit up
	Oversampling int  // sample: keys sampled for each bucket
	Buckets      int  // sample: buckets for each worker
	Columns      int  // column: columns for each worker
	Ways         int  // merge: the parts merged
	Block        int  // inplace: bytes moved at a time
	Trust        int  // hybrid: the percentage of the cost without it up to which order is used
}

// A Job is a plan and the means to run it.
type Job struct {
	*Plan   // shared by all calls, and never changed
	Workers int
	// Spare is the scratch, in bytes, that may be used beyond Need. It lets
	// the recursive calls of an in-place algorithm be ones that are not.
	Spare int
	// distributed says that hybrid sort has handed these keys to radix sort.
	distributed bool
}

// mayDistribute reports whether quicksort may hand evenly spread keys to radix sort.
func (j Job) mayDistribute() bool { return j.Algorithm == Hybrid && !j.distributed }

// Need returns the bytes of scratch without which the job cannot sort n keys of
// the given size. It never falls as Workers rises.
func (j Job) Need(n, size int) int {
	if need := needs[j.Algorithm]; need != nil {
		return need(n, size, j)
	}
	return 0
}

// copyNeed is the need of an algorithm that keeps one copy of the keys.
func copyNeed(n, size int, _ Job) int { return scratch.Footprint(n * size) }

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
