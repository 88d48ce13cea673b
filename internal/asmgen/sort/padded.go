package main

import (
	"math"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"

	"github.com/attune/attune/internal/asmgen/amd64"
)

// paddedNetworks emits the AVX2 networks for integers. Around them is the code that
// makes a recoded copy, fills that up with the greatest key, and copies it back.
// If r is nil, it sorts the rows where they are.
func paddedNetworks(w width) {
	function(w.name("padded"))
	spill := alignedLocal((spillSlots + mostRows + 1) * vectorBytes)
	padded := spill.Offset(spillSlots * vectorBytes)
	x, size, r, at := amd64.Integer("x"), amd64.Integer("size"), amd64.Integer("r"), GP64()
	last := address(Mem{Base: size, Disp: -vectorBytes})
	// eachVector moves the whole vectors, and leaves at after them.
	eachVector := func(label string, from, to Mem, change func(reg.VecVirtual)) {
		XORL(at.As32(), at.As32())
		Label(label)
		v := loaded(from.Idx(at, 1))
		change(v)
		move(v, to.Idx(at, 1))
		ADDQ(U8(vectorBytes), at)
		CMPQ(at, last)
		JLE(LabelRef(label))
	}
	TESTQ(r, r)
	JEQ(LabelRef("sort"))
	recode := w.recoder()
	eachVector("copy", Mem{Base: x}, padded, recode)
	Comment("The last vector overlaps those before. What they hold of it becomes padding.")
	rest, choice := loaded(Mem{Base: x}.Idx(last, 1)), GP64()
	recode(rest)
	MOVQ(size, choice)
	SUBQ(at, choice)
	// The table is a vector of the greatest key, and one of the least.
	extremes := Mem{Base: address(table(16, func(i int) int {
		if w.bytes == 8 && i%2 == 0 {
			return math.MaxUint32 + i/8
		}
		return math.MaxInt32 + i/8
	}))}
	padding := loaded(extremes.Idx(choice, 1))
	blend := VBLENDVPS
	if w.bytes == 8 {
		blend = VBLENDVPD
	}
	blend(padding, rest, padding, rest)
	end := amd64.Integer("rows")
	SHLQ(U8(5), end)
	Label("fill")
	move(rest, padded.Idx(at, 1))
	move(extremes, rest)
	ADDQ(U8(vectorBytes), at)
	CMPQ(at, end)
	JLT(LabelRef("fill"))
	LEAQ(padded, x)

	Label("sort")
	networks(flavour{width: w}, spill, x)
	TESTQ(r, r)
	JEQ(LabelRef("done"))
	decode := w.decoder()
	Load(Param("x"), x)
	eachVector("back", padded, Mem{Base: x}, decode)
	rest = loaded(padded.Idx(last, 1))
	decode(rest)
	move(rest, Mem{Base: x}.Idx(last, 1))
	Label("done")
	amd64.Leave()
}

// decoder returns AVX2 code that undoes a recoder's, if that adds nothing before it flips.
func (w width) decoder() func(v reg.VecVirtual) {
	from, zeros := Mem{Base: amd64.Integer("r")}, zero()
	flipNegative, flip, add := YMM(), YMM(), YMM()
	for i, step := range []Op{flipNegative, flip, add} {
		w.broadcast(from.Offset((i+1)*w.bytes), step)
	}
	return func(v reg.VecVirtual) {
		w.sub(add, v, v)
		xor(flip, v, v)
		xor(both(flipNegative, w.below(v, zeros)), v, v)
	}
}
