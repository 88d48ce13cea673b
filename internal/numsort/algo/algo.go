// Package algo holds the number sorts, one to a file. All sort signed keys into
// ascending order in O(n log n) time or less (bitonic: n log² n), on any input
// and any number of workers.
package algo

import (
	"math/bits"

	"github.com/attune/attune/internal/numsort/kernel"
	"github.com/attune/attune/internal/scratch"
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
	count
)

// Names holds the algorithms' names, by ID. It refers to no code, so that
// listing the algorithms does not link them.
var Names = []string{
	"quick", "radix", "sample", "column", "merge", "bitonic", "insertion", "counting", "inplace", "runs", "extract",
}

type algorithm struct {
	sort32 func([]int32, Job)
	sort64 func([]int64, Job)
	// need returns the scratch for n keys of size bytes each; nil means none.
	need func(n, size int, j Job) int
}

var algorithms = [count]algorithm{
	Quick:     {quickSort[int32], quickSort[int64], nil},
	Radix:     {radixSort[int32], radixSort[int64], radixNeed},
	Sample:    {sampleSort[int32], sampleSort[int64], sampleNeed},
	Column:    {columnSort[int32], columnSort[int64], copyNeed},
	Merge:     {mergeSort[int32], mergeSort[int64], copyNeed},
	Bitonic:   {bitonicSort[int32], bitonicSort[int64], nil},
	Insertion: {insertionSort[int32], insertionSort[int64], nil},
	Counting:  {countingSort[int32], countingSort[int64], countingNeed},
	InPlace:   {inPlaceSort[int32], inPlaceSort[int64], inPlaceNeed},
	Runs:      {runsSort[int32], runsSort[int64], runsNeed},
	Extract:   {extractSort[int32], extractSort[int64], extractNeed},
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
}

// A Job is a plan and the means to run it.
type Job struct {
	*Plan
	Workers int
	// Spare is the scratch, in bytes, that may be used beyond Need. It lets
	// the recursive calls of an in-place algorithm be ones that are not.
	Spare int
}

// Need returns the bytes of scratch without which the job cannot sort n keys of
// the given size. It never falls as Workers rises.
func (j Job) Need(n, size int) int {
	if need := algorithms[j.Algorithm].need; need != nil {
		return need(n, size, j)
	}
	return 0
}

// Sort runs the job on x.
func Sort[K kernel.Key](x []K, j Job) {
	switch a := &algorithms[j.Algorithm]; {
	case len(x) < 2:
	case kernel.Size[K]() == 4:
		a.sort32(kernel.View[int32](x), j)
	default:
		a.sort64(kernel.View[int64](x), j)
	}
}

// copyNeed is the need of an algorithm that keeps one copy of the keys.
func copyNeed(n, size int, _ Job) int { return scratch.Footprint(n * size) }

const intBytes = bits.UintSize / 8

// alone returns the job for one of its workers.
func (j Job) alone() Job {
	j.Workers = 1
	return j
}
