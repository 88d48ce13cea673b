package packed

import (
	"cmp"
	"slices"
	"strings"

	"github.com/attune/attune/internal/algo/sort/numbers/kernel"
)

// A Column holds one key of every element, in one of two forms.
type Column struct {
	Ranks   []int64 // numbers, as [Rank] maps them
	Strings []string
	// Descending turns strings round. Ranks are made to ascend.
	Descending bool
}

// Columns holds all the keys of a sort, the most significant first.
type Columns []Column

// Compare compares the elements with two indices.
func (cs Columns) Compare(a, b int64) int { return cs.compareFrom(a, b, 0) }

// compareFrom is Compare that skips depth bytes of strings in the first column.
func (cs Columns) compareFrom(a, b int64, depth int) int {
	for i := range cs {
		c, order := &cs[i], 0
		if c.Strings != nil {
			order = strings.Compare(c.Strings[a][depth:], c.Strings[b][depth:])
			if c.Descending {
				order = -order
			}
		} else {
			order = cmp.Compare(c.Ranks[a], c.Ranks[b])
		}
		if order != 0 {
			return order
		}
		depth = 0
	}
	return 0
}

// InOrder returns the first i at which the element with the index a[i] comes
// after that with b[i], or len(a).
func (cs Columns) InOrder(a, b []int64) int {
	if len(cs) == 1 && cs[0].Strings == nil {
		return ranksInOrder(cs[0].Ranks, a, b)
	}
	for i := range a {
		if cs.Compare(a[i], b[i]) > 0 {
			return i
		}
	}
	return len(a)
}

func ranksInOrder(ranks []int64, a, b []int64) int {
	for i := range a {
		if ranks[a[i]] > ranks[b[i]] {
			return i
		}
	}
	return len(a)
}

// Deciding returns the columns without the last, if that holds one number
// throughout, as the second column of a time mostly does.
func (cs Columns) Deciding() Columns {
	if len(cs) < 2 || len(cs[len(cs)-1].Ranks) == 0 {
		return cs
	}
	ranks := cs[len(cs)-1].Ranks
	if slices.Equal(ranks[1:], ranks[:len(ranks)-1]) {
		return cs[:len(cs)-1]
	}
	return cs
}

// A Splitter is an element at which a part ends: its index in the columns, and
// its place in the input, which settles ties.
type Splitter struct{ Index, Place int }

// Classify finds the parts of the elements from an index on, the first of which is
// at the given place in the input. The splitters are sorted, and one short of a
// power of two.
func (cs Columns) Classify(parts []uint8, index, place int, splitters []Splitter) {
	clear(parts)
	ranks := cs[0].Ranks
	for step := (len(splitters) + 1) / 2; step > 0; step /= 2 {
		for i, part := range parts {
			s, after := &splitters[int(part)+step-1], 0
			if ranks != nil && ranks[index+i] != ranks[s.Index] {
				after = kernel.Bit(ranks[index+i] > ranks[s.Index])
			} else {
				after = kernel.Bit(cs.Compare(int64(index+i), int64(s.Index))+kernel.Bit(place+i > s.Place) > 0)
			}
			parts[i] = part + uint8(step*after)
		}
	}
}
