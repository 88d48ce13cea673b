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

// InOrder returns the first i at which the element with the index a[i] compares to
// that with b[i] as limit or more, or else len(a). The indices in each must count up.
func (cs Columns) InOrder(a, b []int64, limit int) int {
	n := len(a)
	if n == 0 || len(cs) == 0 {
		return n * limit
	}
	c, p, q := &cs[0], a[0], b[0]
	// The first column alone passes a pair that ties in it only if no other follows.
	strict := limit == 0 || len(cs) > 1
	for i := 0; ; i++ {
		switch {
		case c.Strings == nil:
			i += rising(c.Ranks[p:][i:n], c.Ranks[q:][i:n], strict)
		case c.Descending:
			i += StringsInOrder(c.Strings[q:][i:n], c.Strings[p:][i:n], 1-kernel.Bit(strict))
		default:
			i += StringsInOrder(c.Strings[p:][i:n], c.Strings[q:][i:n], 1-kernel.Bit(strict))
		}
		if i == n || cs.Compare(a[i], b[i]) >= limit {
			return i
		}
	}
}

// rising returns how many of the first ranks in a are below those in b, or unless
// strict is set equal to them.
func rising(a, b []int64, strict bool) int {
	b = b[:len(a)]
	for i, rank := range a {
		if rank >= b[i] && (strict || rank > b[i]) {
			return i
		}
	}
	return len(a)
}

// StringsInOrder returns the first i at which a[i] compares to b[i] as limit or more,
// or else len(a).
func StringsInOrder(a, b []string, limit int) int {
	b = b[:len(a)]
	for i, s := range a {
		if strings.Compare(s, b[i]) >= limit {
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
