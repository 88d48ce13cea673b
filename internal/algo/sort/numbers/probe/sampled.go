package probe

import (
	"math"
	"math/bits"

	"github.com/attune/attune/internal/algo/sort/numbers/kernel"
	"github.com/attune/attune/internal/algo/sort/numbers/quick"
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

// stretch is how many neighbours the statistics of local order read at a time.
const stretch = 8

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
	// Turns is the share of stretches of four that both rise and fall: 0 for
	// long runs in either direction, and 11/12 for random keys.
	Turns
)

var ofRandom = [...]float64{Presortedness: 1.0 / 3, Sortedness: 0.5, Runs: 0.5, Deviation: 0.3, TestSort: 0.5, Turns: 11.0 / 12}

// Measure returns a statistic at a level from 1 to Levels. It is deterministic,
// and allocates nothing.
func (in *Input) Measure(s Statistic, level int) float64 {
	if in.Len < LeastSampled {
		if s == Range {
			return float64(8*int(in.Size) - bits.Len(uint(in.Len)))
		}
		return ofRandom[s]
	}
	// Look at no more than one element in 16, but for the least sample.
	n := min(leastSample<<(2*(level-1)), in.Len/16&^(leastSample-1))
	if n <= leastSample {
		var keys [leastSample]int64
		return in.measure(s, keys[:])
	}
	var keys [mostSample]int64
	return in.measure(s, keys[:n])
}

func (in *Input) measure(s Statistic, keys []int64) float64 {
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
		for i := 0; i < len(keys); i += stretch {
			moves += inversions((*[stretch]int64)(keys[i:]))
		}
		return share(moves, len(keys)*(stretch-1)/2)
	case Turns:
		in.gather(keys, 4)
		turns := 0
		for i := 0; i < len(keys); i += 4 {
			k := (*[4]int64)(keys[i:])
			rises := kernel.Bit(k[0] < k[1]) | kernel.Bit(k[1] < k[2]) | kernel.Bit(k[2] < k[3])
			turns += rises & min(countDescents(k[:]), 1)
		}
		return share(turns, len(keys)/4)
	}
	in.gather(keys, 1)
	switch s {
	case Range:
		return roughLog2((float64(kernel.SurveyFew(keys).Span()) + 1) / float64(in.Len))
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

// roughLog2 is exact at powers of two, and linear between them.
func roughLog2(v float64) float64 { return float64(int64(math.Float64bits(v)))/(1<<52) - 1023 }

func share(part, all int) float64 { return float64(part) / float64(all) }

func countDescents(keys []int64) (n int) {
	for i, k := range keys[1:] {
		n += kernel.Bit(k < keys[i])
	}
	return n
}

func inversions(keys *[stretch]int64) (n int) {
	for distance := 1; distance < stretch; distance++ {
		for i, k := range keys[distance:] {
			n += kernel.Bit(k < keys[i])
		}
	}
	return n
}

// presortedness sorts each key's top bits together with its place.
func presortedness(keys []int64) float64 {
	const placeBits = 8 // enough for mostSample
	b := kernel.SurveyFew(keys)
	drop := max(0, bits.Len64(kernel.Distance(b.Lo, b.Hi))-(62-placeBits)) & 63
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
	b := kernel.SurveyFew(keys)
	if b.Lo == b.Hi {
		return 0
	}
	var sum, squares float64
	drop := kernel.Distance(b.Lo, b.Hi) >> 63 // signed integers convert faster
	for _, k := range keys {
		v := float64(int64(kernel.Distance(b.Lo, k) >> drop))
		sum, squares = sum+v, squares+v*v
	}
	n := float64(len(keys))
	return math.Sqrt(max(0, squares/n-sum*sum/(n*n))) / float64(kernel.Distance(b.Lo, b.Hi)>>drop)
}

// MostDrawn is the most keys that [PresortednessOf] takes.
const MostDrawn = mostSample

// PresortednessOf returns the statistic [Presortedness] of a sample that the caller
// has drawn, in the order of the input. It overwrites keys, which must not be empty.
func PresortednessOf(keys []int64) float64 { return presortedness(keys) }
