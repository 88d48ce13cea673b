package sortplan

import (
	"math/bits"
	"slices"

	"github.com/attune/attune/internal/run/dispatch"
	"github.com/attune/attune/internal/run/parallel"
)

// An Attribute is a property of a call.
type Attribute = dispatch.Attribute[Call]

// Levels is the number of levels of a sampled attribute.
const Levels = 3

// Fewer than minSamples would tell less than they cost.
const minSamples, maxSamples = 4, 64

func commonAttributes() []Attribute {
	return []Attribute{
		{Name: "size", Kind: dispatch.Count, Of: func(c *Call, _ int) float64 { return float64(c.Len) }},
		{Name: "processors", Kind: dispatch.Count, Of: func(c *Call, _ int) float64 {
			return float64(parallel.Allot(c.Options.Workers, parallel.Procs()))
		}},
		{Name: "sortedness", Levels: Levels, Of: Sortedness},
		{Name: "duplication", Levels: Levels, Of: Duplication},
		{Name: "turns", Levels: Levels, Of: turns},
	}
}

// ElementBytes returns the attribute "element_bytes".
func ElementBytes() Attribute {
	return Attribute{Name: "element_bytes", Kind: dispatch.Count, Of: func(c *Call, _ int) float64 { return float64(c.ElementBytes) }}
}

// Numbers returns the attribute "numbers".
func Numbers() Attribute {
	return Attribute{Name: "numbers", Kind: dispatch.Flag, Of: func(c *Call, _ int) float64 { return dispatch.Bit(c.Numbers) }}
}

// Counts returns an attribute for K under the given name, and "share": K for each element.
func Counts(name string) []Attribute {
	return []Attribute{
		{Name: name, Kind: dispatch.Count, Of: func(c *Call, _ int) float64 { return float64(c.K) }},
		{Name: "share", Kind: dispatch.Ratio, Of: func(c *Call, _ int) float64 { return float64(c.K) / float64(max(c.Len, 1)) }},
	}
}

// Concurrent returns the attribute "concurrent", which is false if the call has
// functions of the user's that only the calling goroutine may run. Work that
// calls them then has one processor.
func Concurrent() Attribute {
	return Attribute{Name: "concurrent", Kind: dispatch.Flag, Of: func(c *Call, _ int) float64 { return dispatch.Bit(c.Options.Concurrent) }}
}

// samples returns how many places a level looks at: none if the job is quick.
func samples(c *Call, level int) int {
	affordable := min(c.Len, c.Work) / 32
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
func Mean(c *Call, level int, f func(place int) int) float64 {
	m, sum := samples(c, level), 0
	for i := range m {
		sum += f(Place(c.Len-2, m, i))
	}
	return float64(sum) / float64(max(m, 1))
}

// Sortedness goes from -1, if every sampled pair of neighbours descends, to 1
// if every one ascends.
func Sortedness(c *Call, level int) float64 {
	return Mean(c, level, func(i int) int { return max(-1, min(c.Job.Compare(i+1, i), 1)) })
}

// turns is the share of places at which the input changes direction: two in
// three if it is random, and next to none in long runs. Unlike sortedness, it
// is not fooled by runs that hold ties, or that go both ways.
func turns(c *Call, level int) float64 {
	return Mean(c, level, func(i int) int {
		if a, b := c.Job.Compare(i, i+1), c.Job.Compare(i+1, i+2); a < 0 && b > 0 || a > 0 && b < 0 {
			return 1
		}
		return 0
	})
}

// Duplication is the share of a sample that repeats an earlier part of it.
func Duplication(c *Call, level int) float64 {
	var buffer [maxSamples]int
	distinct, m := buffer[:0], samples(c, level)
	for i := range m {
		place := Place(c.Len, m, i)
		if at, found := slices.BinarySearchFunc(distinct, place, c.Job.Compare); !found {
			distinct = slices.Insert(distinct, at, place)
		}
	}
	return float64(m-len(distinct)) / float64(max(m, 1))
}
