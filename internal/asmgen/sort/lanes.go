package main

import (
	"maps"
	"math/bits"
	"slices"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
)

// This file holds the shuffles of the networks. Those compare only whole vectors, so
// keys of one vector are compared by first moving half of them to another.

// A layout says which bit of its column a key has from each bit of its offset in a
// vector. Both are given by their values, the offset in bytes.
type layout map[int]int

// rowBit stands in a layout for which of two rows a key belongs to.
const rowBit = 1 << 10

// naturalLayout has the columns in the order of the lanes.
func (n *network) naturalLayout() layout {
	l := layout{}
	for distance := n.bytes; distance < n.size; distance *= 2 {
		l[distance] = distance / n.bytes
	}
	return l
}

// column returns that of the key at an offset.
func (l layout) column(offset int) (column int) {
	for distance, bit := range l {
		if offset&distance != 0 {
			column |= bit
		}
	}
	return column
}

// distance undoes column.
func (l layout) distance(column int) (offset int) {
	for distance, bit := range l {
		if column&bit != 0 {
			offset |= distance
		}
	}
	return offset
}

// A pair is the keys of two rows, in two vectors. The bit outer is clear for those of a.
type pair struct {
	a, b  value
	outer int
	layout
}

// separate shuffles a pair so that the bit becomes its outer one.
func (n *network) separate(p pair, bit int) pair {
	var first, second func(...Op)
	l := maps.Clone(p.layout)
	switch distance := l.distance(bit); {
	case distance == 4:
		first, second = immediate(VSHUFPS, 0x88), immediate(VSHUFPS, 0xDD)
		l[4], l[8] = l[8], p.outer
	case distance == 8 && n.bytes == 4:
		first, second = VPUNPCKLDQ, VPUNPCKHDQ
		l[8], l[4] = l[4], p.outer
	case distance == 8:
		first, second = VPUNPCKLQDQ, VPUNPCKHQDQ
		l[8] = p.outer
	case n.size == ymmBytes:
		first, second = immediate(four(VPERM2I128), 0x20), immediate(four(VPERM2I128), 0x31)
		l[16] = p.outer
	case distance == 16:
		first, second = immediate(VSHUFI32X4, 0x88), immediate(VSHUFI32X4, 0xDD)
		l[16], l[32] = l[32], p.outer
	default:
		first, second = immediate(VSHUFI32X4, 0x44), immediate(VSHUFI32X4, 0xEE)
		l[32] = p.outer
	}
	return pair{n.op(first, p.b, p.a), n.op(second, p.b, p.a), bit, l}
}

// orderColumns orders the keys whose columns differ in only one bit, for each bit
// from the given one down.
func (n *network) orderColumns(p pair, bit int) pair {
	for ; bit > 0; bit /= 2 {
		p = n.separate(p, bit)
		p.a, p.b = n.order(p.a, p.b)
	}
	return p
}

// flip exchanges the keys of v whose offsets differ in the given bits.
func (n *network) flip(v value, distance int) value {
	// A shuffle of four elements has two bits for each.
	ofFour := func(flipped int) uint8 { return 0b11_10_01_00 ^ uint8(flipped)*0b01_01_01_01 }
	switch {
	case distance < 16:
		return n.op(immediate(VPSHUFD, ofFour(distance/4)), v)
	case distance < 32 && distance%8 == 0:
		return n.op(immediate(VPERMQ, ofFour(distance/8)), v)
	}
	return n.op(VPERMD, v, n.constant(flippedLanes(n.size, distance)))
}

// A placed vector knows the place in the output of the key in each lane.
type placed struct {
	value
	places []int
}

func (n *network) place(v value, l layout, of func(column int) int) placed {
	p := placed{value: v}
	for offset := 0; offset < n.size; offset += n.bytes {
		p.places = append(p.places, of(l.column(offset)))
	}
	return p
}

// gather returns, in order, the half of the keys of a and b whose places are wanted.
// It needs AVX-512.
func (n *network) gather(a, b placed, wanted func(place int) bool) placed {
	all := slices.Concat(a.places, b.places)
	places := slices.DeleteFunc(slices.Sorted(slices.Values(all)), func(place int) bool { return !wanted(place) })
	words := n.bytes / 4
	indices := table(n.size/4, func(i int) int { return slices.Index(all, places[i/words])*words + i%words })
	return placed{n.update(VPERMT2D, a.value, b.value, n.constant(indices)), places}
}

// transpose returns the keys of an even number of rows column by column. Each round
// moves those with one bit of their column set to the second half. It needs AVX-512.
func (n *network) transpose(v []value, l layout) []value {
	rows, columns := len(v), n.size/n.bytes
	var all []placed
	for row := range v {
		all = append(all, n.place(v[row], l, func(column int) int { return column*rows + row }))
	}
	bit := 1
	if bits.OnesCount(uint(rows)) == 1 {
		bit = max(1, columns/rows) // columns that share a vector stay together
	}
	for ; bit < columns; bit *= 2 {
		var first, second []placed
		for i := 0; i < rows; i += 2 {
			first = append(first, n.gather(all[i], all[i+1], func(place int) bool { return place/rows&bit == 0 }))
			second = append(second, n.gather(all[i], all[i+1], func(place int) bool { return place/rows&bit != 0 }))
		}
		all = slices.Concat(first, second)
	}
	out := make([]value, rows)
	for i := range all {
		out[i] = all[i].value
	}
	return out
}
