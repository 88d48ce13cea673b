package sortplan

import (
	"math/bits"
	"slices"

	"github.com/attune/attune/internal/run/call"
	"github.com/attune/attune/internal/run/parallel"
)

// Fewer than minSamples would tell less than they cost.
const minSamples, maxSamples = 4, 64

// Attribute computes any attribute of a job's slot.
func Attribute(job Job, o *call.Options, index, level int) float64 {
	switch index {
	case attrSize:
		return float64(job.Len())
	case attrProcessors:
		return float64(parallel.Allot(o.Workers, parallel.Procs()))
	case attrSortedness:
		return sortedness(job, level)
	case attrDuplication:
		return duplication(job, level)
	case attrTurns:
		return turns(job, level)
	}
	return job.Attribute(index, level)
}

// samples returns how many places a level looks at: none if the job is quick.
func samples(job Job, level int) int {
	affordable := min(job.Len(), job.Work()) / 32
	if affordable < minSamples {
		return 0
	}
	return min(affordable, maxSamples>>(Levels-level))
}

// Place returns an index in part i of as many equal parts of [0, n). It is
// irregular, so that it misses no periodic pattern, and always the same.
func Place(n, parts, i int) int {
	h := (uint64(i) + uint64(n)) * 0x9e3779b97f4a7c15
	h = (h ^ h>>32) * 0xbf58476d1ce4e5b9
	offset, _ := bits.Mul64(h, uint64(n/parts))
	return i*(n/parts) + int(offset)
}

// Mean returns the mean of f over the places that a level samples, each of
// which has two successors. It is 0 if there are none.
func Mean(job Job, level int, f func(place int) int) float64 {
	m, sum := samples(job, level), 0
	for i := range m {
		sum += f(Place(job.Len()-2, m, i))
	}
	return float64(sum) / float64(max(m, 1))
}

// sortedness goes from -1, if every sampled pair of neighbours descends, to 1
// if every one ascends.
func sortedness(job Job, level int) float64 {
	return Mean(job, level, func(i int) int { return max(-1, min(job.Compare(i+1, i), 1)) })
}

// turns is the share of places at which the input changes direction: two in
// three if it is random, and next to none in long runs. Unlike sortedness, it
// is not fooled by runs that hold ties, or that go both ways.
func turns(job Job, level int) float64 {
	return Mean(job, level, func(i int) int {
		if a, b := job.Compare(i, i+1), job.Compare(i+1, i+2); a < 0 && b > 0 || a > 0 && b < 0 {
			return 1
		}
		return 0
	})
}

// duplication is the share of a sample that repeats an earlier part of it.
func duplication(job Job, level int) float64 {
	var buffer [maxSamples]int
	distinct, m := buffer[:0], samples(job, level)
	for i := range m {
		place := Place(job.Len(), m, i)
		if at, found := slices.BinarySearchFunc(distinct, place, job.Compare); !found {
			distinct = slices.Insert(distinct, at, place)
		}
	}
	return float64(m-len(distinct)) / float64(max(m, 1))
}
