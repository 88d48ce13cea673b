package packed

import (
	"cmp"
	"strings"
)

// A Column holds one key of every element, in one of two forms.
type Column struct {
	Ranks      []uint64 // numbers, as [Rank] maps them
	Strings    []string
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
		} else {
			order = cmp.Compare(c.Ranks[a], c.Ranks[b])
		}
		if c.Descending {
			order = -order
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
		if cs[0].Descending {
			a, b = b, a
		}
		return ranksInOrder(cs[0].Ranks, a, b)
	}
	for i := range a {
		if cs.Compare(a[i], b[i]) > 0 {
			return i
		}
	}
	return len(a)
}

func ranksInOrder(ranks []uint64, a, b []int64) int {
	for i := range a {
		if ranks[a[i]] > ranks[b[i]] {
			return i
		}
	}
	return len(a)
}
