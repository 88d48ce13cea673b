package sortplan

import (
	"math/bits"
	"slices"

	"github.com/attune/attune/internal/call"
	"github.com/attune/attune/internal/parallel"
)

const maxSamples = 64

// Attribute computes any attribute of a job's slot.
func Attribute(job Job, o *call.Options, index, level int) float64 {
	switch index {
	case Size:
		return float64(job.Len())
	case Processors:
		return float64(allotted(parallel.Procs(), o))
	case Sortedness:
		return sortedness(job, level)
	case Duplicates:
		return duplication(job, level)
	}
	return job.Attribute(index, level)
}

// Samples returns how many of n elements a level looks at: none of a few.
func Samples(n, level int) int { return min(n/32, maxSamples>>(3-level)) }

// Place returns an index in part i of as many equal parts of [0, n). It is
// irregular, so that it misses no periodic pattern, and always the same.
func Place(n, parts, i int) int {
	h := (uint64(i) + uint64(n)) * 0x9e3779b97f4a7c15
	h = (h ^ h>>32) * 0xbf58476d1ce4e5b9
	offset, _ := bits.Mul64(h, uint64(n/parts))
	return i*(n/parts) + int(offset)
}

// Mean returns the mean of f over the places that a level samples among n
// elements, each of which has a successor. It is 0 if there are none.
func Mean(n, level int, f func(place int) int) float64 {
	m, sum := Samples(n, level), 0
	for i := range m {
		sum += f(Place(n-1, m, i))
	}
	return float64(sum) / float64(max(m, 1))
}

// sortedness goes from -1, if every sampled pair of neighbours descends, to 1
// if every one ascends.
func sortedness(job Job, level int) float64 {
	return Mean(job.Len(), level, func(i int) int { return max(-1, min(job.Compare(i+1, i), 1)) })
}

// duplication is the share of a sample that repeats an earlier part of it.
func duplication(job Job, level int) float64 {
	var buffer [maxSamples]int
	distinct, m := buffer[:0], Samples(job.Len(), level)
	for i := range m {
		place := Place(job.Len(), m, i)
		if at, found := slices.BinarySearchFunc(distinct, place, job.Compare); !found {
			distinct = slices.Insert(distinct, at, place)
		}
	}
	return float64(m-len(distinct)) / float64(max(m, 1))
}
