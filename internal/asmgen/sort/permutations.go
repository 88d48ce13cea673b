package main

import (
	"math/bits"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// This file holds the tables with which a partition divides a vector. AVX-512 could
// compress each side instead, but that takes twice the shuffles.

// permutations holds the registers for looking up a permutation by a mask.
type permutations struct {
	keyBytes int
	table    reg.GPVirtual
	// The tables of AVX-512 have a digit of four bits for each lane, which shifts brings down.
	shifts reg.VecVirtual
}

func newPermutations(w width) permutations {
	p := permutations{keyBytes: w.bytes}
	switch {
	case !avx512(): // a 64-bit key marks two lanes, so one table serves both widths
		p.table = address(table(256*8, func(i int) int { return eightLanes(i / 8)[i%8] }))
		return p
	case w.bytes == 4:
		p.table = address(halvesTable())
	default:
		p.table = address(table(256, func(mask int) (digits int) {
			for i, lane := range eightLanes(mask) {
				digits |= lane << (4 * i)
			}
			return digits
		}))
	}
	p.shifts = loaded(table(16, func(i int) int { return i / 2 * 4 }))
	return p
}

// eightLanes returns the permutation of eight lanes that moves those marked last,
// and otherwise keeps their order.
func eightLanes(mask int) (lanes []int) {
	for marked := range 2 {
		for lane := range 8 {
			if mask>>lane&1 == marked {
				lanes = append(lanes, lane)
			}
		}
	}
	return lanes
}

// Where the three parts of halvesTable start.
const (
	firstHalves  = 0
	secondStarts = firstHalves + 256*8
	secondHalves = secondStarts + 256*4
)

// halvesTable serves 16 lanes, a half at a time. The first half's keys go to both ends
// of the vector, and the second's between them. So the entries of the second come in
// nine versions, of which the first half's mask chooses one. An entry has the digits of
// the even lanes in one word, and those of the odd ones in the next.
func halvesTable() Mem {
	var words []uint32
	addEntry := func(mask, firstLane int, place func(i int) int) {
		var entry [2]uint32
		for i, lane := range eightLanes(mask) {
			entry[place(i)%2] |= uint32(firstLane+lane) << (place(i) / 2 * 4)
		}
		words = append(words, entry[:]...)
	}
	unmarked := func(mask int) int { return 8 - bits.OnesCount(uint(mask)) }
	for mask := range 256 {
		addEntry(mask, 0, func(i int) int {
			if i < unmarked(mask) {
				return i
			}
			return i + 8
		})
	}
	for mask := range 256 {
		words = append(words, uint32(256*unmarked(mask)))
	}
	for before := range 9 {
		for mask := range 256 {
			addEntry(mask, 8, func(i int) int { return before + i })
		}
	}
	return constant(words)
}

// markedLast returns v with the keys that the bits of mask mark after the others, whose
// order it keeps. It overwrites mask.
func (p permutations) markedLast(v reg.VecVirtual, mask reg.GPVirtual) reg.VecVirtual {
	t := vector()
	switch {
	case !avx512():
		SHLL(U8(5), mask.As32())
		VMOVDQU(Mem{Base: p.table, Index: mask, Scale: 1}, t)
		VPERMD(v, t, t)
	case p.keyBytes == 4:
		first := GP64()
		MOVBLZX(mask.As8(), first.As32())
		SHRL(U8(8), mask.As32())
		ADDL(Mem{Base: p.table, Index: first, Scale: 4, Disp: secondStarts}, mask.As32())
		VPBROADCASTQ(Mem{Base: p.table, Index: first, Scale: 8, Disp: firstHalves}, t)
		VPORQ_BCST(Mem{Base: p.table, Index: mask, Scale: 8, Disp: secondHalves}, t, t)
		VPSRLVD(p.shifts, t, t)
		VPERMD(v, t, t)
	default:
		VPBROADCASTD(Mem{Base: p.table, Index: mask, Scale: 4}, t)
		VPSRLVD(p.shifts, t, t)
		VPERMQ(v, t, t)
	}
	return t
}
