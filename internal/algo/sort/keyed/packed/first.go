package packed

import (
	"math/bits"
	"slices"

	"github.com/attune/attune/internal/algo/sort/numbers/algo"
	"github.com/attune/attune/internal/algo/sort/numbers/kernel"
)

// This file holds the passes over whole columns of numbers, which need no indices
// since they take the elements in their input order.

// encodeFirst is encode for the first round, if that is by numbers. It does not read w.
func (s *sorter) encodeFirst(w []int64, at cursor, workers int) (r round, differ bool) {
	ranks := s.columns[0].Ranks[:len(w)]
	var b kernel.Bounds[int64]
	if len(w) <= ahead {
		b = kernel.SurveyFew(ranks)
	} else {
		b = algo.Survey(workers, ranks)
	}
	r = round{next: at, size: len(w)}
	drop := max(0, bits.Len64(b.Span())+int(s.shift)-63)
	if drop == 0 {
		r.next = at.nextColumn()
	}
	b.Shift += uint8(drop)
	if scale := s.mask + 1; workers == 1 {
		encodeFrom(w, ranks, 0, b, scale)
	} else {
		algo.Spread(workers, len(w), func(lo, hi int) { encodeFrom(w[lo:hi], ranks[lo:hi], int64(lo), b, scale) })
	}
	return r, b.Lo != b.Hi
}

// encodeFrom makes the words of the elements from an index on. It multiplies by
// scale because a second shift by a variable is slower.
//
//go:noinline
func encodeFrom(w, ranks []int64, index int64, b kernel.Bounds[int64], scale int64) {
	digit := func(rank int64) int64 { return int64(uint64(rank-b.Lo)>>(b.Shift&63)) * scale }
	w = w[:len(ranks)]
	i := 0
	for ; i < len(ranks)-3; i += 4 {
		at := index + int64(i)
		w[i], w[i+1], w[i+2], w[i+3] = digit(ranks[i])+at, digit(ranks[i+1])+at+1, digit(ranks[i+2])+at+2, digit(ranks[i+3])+at+3
	}
	for ; i < len(ranks); i++ {
		w[i] = digit(ranks[i]) + index + int64(i)
	}
}

// Fuse returns columns that give the same order in fewer rounds, and spoils cs. While
// the first two hold numbers, it packs the second into the bits that the first leaves
// unused: all of it, or else its top bits if those would be most of a digit.
func (cs Columns) Fuse(workers int) Columns {
	for len(cs) > 1 && len(cs[0].Ranks) > 0 && len(cs[1].Ranks) > 0 {
		first, second := cs[0].Ranks, cs[1].Ranks
		high := algo.Survey(workers, first)
		low := algo.Survey(workers, second)
		used, wanted := bits.Len64(high.Span()), bits.Len64(low.Span())
		kept := min(wanted, 63-used)
		if kept < wanted && used > (63-bits.Len(uint(len(first))))/2 {
			break
		}
		low.Shift += uint8(wanted - kept)
		algo.Spread(workers, len(first), func(lo, hi int) { fuse(first[lo:hi], second[lo:hi], high, low, kept) })
		if kept < wanted {
			break
		}
		cs = slices.Delete(cs, 1, 2)
	}
	return cs
}

func fuse(first, second []int64, high, low kernel.Bounds[int64], lowBits int) {
	second, scale := second[:len(first)], uint64(1)<<lowBits
	for i, rank := range first {
		first[i] = int64(uint64(rank-high.Lo)>>(high.Shift&63)*scale + uint64(second[i]-low.Lo)>>(low.Shift&63))
	}
}
