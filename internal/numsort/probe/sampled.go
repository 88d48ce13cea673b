package probe

import (
	"math"
	"math/bits"

	"github.com/attune/attune/internal/numsort/kernel"
	"github.com/attune/attune/internal/numsort/quick"
)

// Levels is the number of levels of a sampled attribute.
const Levels = 3

// LeastSampled is the length below which nothing is sampled: every attribute
// then has the value that uniformly random elements would give.
const LeastSampled = 512

// Each level samples four times the keys of the one before.
const (
	leastSample = 16
	mostSample  = leastSample << (2 * (Levels - 1))
)

// A Statistic is a sampled attribute.
type Statistic uint8

// The statistics.
const (
	// Range is log₂ of the values that the sample spans, per element of the
	// input. Low bits that all sampled keys share do not count.
	Range Statistic = iota
	// Duplication is the share of sampled keys that repeat another.
	Duplication
	// Presortedness is the mean distance that sorting moves a sampled key, as
	// a share of the sample: 0 if sorted, ⅓ if random, ½ if reversed.
	Presortedness
	// Sortedness is the share of neighbouring elements that are in order.
	Sortedness
	// Runs is the share of sampled keys below the one sampled before them.
	Runs
	// Deviation is the sample's standard deviation as a share of its range.
	Deviation
	// TestSort is the moves that insertion sort makes in short stretches, as a
	// share of the most it could. It is counted, not timed.
	TestSort
)

// Measure returns a statistic at a level from 1 to Levels. It is deterministic,
// and allocates nothing.
func (in *Input) Measure(s Statistic, level int) float64 {
	if in.Len < LeastSampled {
		return [...]float64{
			Range:         float64(8*int(in.Size) - bits.Len(uint(in.Len))),
			Presortedness: 1.0 / 3, Sortedness: 0.5, Runs: 0.5, Deviation: 0.3, TestSort: 0.5,
		}[s]
	}
	// Look at no more than one element in 128, but for the least sample.
	n := min(leastSample<<(2*(level-1)), in.Len/128&^(leastSample-1))
	if n <= leastSample {
		var keys [leastSample]int64
		return in.measure(s, keys[:])
	}
	var keys [mostSample]int64
	return in.measure(s, keys[:n])
}

func (in *Input) measure(s Statistic, keys []int64) float64 {
	const stretch = 8
	switch s {
	case Sortedness:
		in.gather(keys, stretch)
		descents := 0
		for i := 0; i < len(keys); i += stretch {
			descents += countDescents(keys[i : i+stretch])
		}
		return 1 - share(descents, len(keys)/stretch*(stretch-1))
	case TestSort:
		in.gather(keys, stretch)
		moves := 0
		for i, k := range keys {
			for _, earlier := range keys[i&^(stretch-1) : i] {
				moves += kernel.Bit(earlier > k)
			}
		}
		return share(moves, len(keys)*(stretch-1)/2)
	}
	in.gather(keys, 1)
	switch s {
	case Range:
		return math.Log2((float64(kernel.Survey(keys).Span()) + 1) / float64(in.Len))
	case Duplication:
		quick.Sort(keys)
		repeats := 0
		for i, k := range keys[1:] {
			repeats += kernel.Bit(k == keys[i])
		}
		return share(repeats, len(keys)-1)
	case Presortedness:
		return presortedness(keys)
	case Runs:
		return share(countDescents(keys), len(keys)-1)
	}
	return deviation(keys)
}

func share(part, all int) float64 { return float64(part) / float64(all) }

func countDescents(keys []int64) (n int) {
	for i, k := range keys[1:] {
		n += kernel.Bit(k < keys[i])
	}
	return n
}

// presortedness sorts each key's top bits together with its place.
func presortedness(keys []int64) float64 {
	const placeBits = 8 // enough for mostSample
	b := kernel.Survey(keys)
	drop := max(0, bits.Len64(kernel.Distance(b.Lo, b.Hi))-(62-placeBits))
	for i, k := range keys {
		keys[i] = int64(kernel.Distance(b.Lo, k)>>drop)<<placeBits | int64(i)
	}
	quick.Sort(keys)
	distance := 0
	for i, k := range keys {
		d := i - int(k&(1<<placeBits-1))
		distance += max(d, -d)
	}
	return share(distance, len(keys)*len(keys))
}

func deviation(keys []int64) float64 {
	b := kernel.Survey(keys)
	if b.Lo == b.Hi {
		return 0
	}
	var sum, squares float64
	for _, k := range keys {
		v := float64(kernel.Distance(b.Lo, k))
		sum, squares = sum+v, squares+v*v
	}
	n := float64(len(keys))
	return math.Sqrt(max(0, squares/n-sum*sum/(n*n))) / float64(kernel.Distance(b.Lo, b.Hi))
}
