package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// belowOrNaN is below for floats.
func (w width) belowOrNaN(a, b Op) Op {
	const notAtLeast = 0x19 // the predicate NGE_UQ
	compare, mask := VCMPPS, newMask()
	if w.bytes == 8 {
		compare = VCMPPD
	}
	compare(U8(notAtLeast), b, a, mask)
	return mask
}

// skip emits a kernel with which partial sorts pass over the elements that they do
// not want. It has no prefetch, which makes it a quarter slower on Zen 3.
func skip(w width, name string, below func(a, b Op) Op) {
	const line = 64
	function(w.name(name), "func(x, y *byte, bytes, step int, flip, bound uint64) int", "is a set.Skip.")
	lines := []reg.Register{Load(Param("x"), GP64()), Load(Param("y"), GP64())}
	bytes, step, done := Load(Param("bytes"), GP64()), Load(Param("step"), GP64()), GP64()
	flip, bound := w64.splat("flip", vector()), w64.splat("bound", vector())
	xor(flip, bound, bound)
	XORL(done.As32(), done.As32())
	Label("loop")
	var found []Op
	for _, base := range lines {
		for offset := 0; offset < line; offset += vectorBytes {
			v := vector()
			xor(Mem{Base: base, Index: done, Scale: 1, Disp: offset}, flip, v)
			found = append(found, below(v, bound))
		}
	}
	jumpIfAny("end", found...)
	ADDQ(step, done)
	CMPQ(done, bytes)
	JCS(LabelRef("loop"))
	Label("end")
	Store(done, ReturnIndex(0))
	leave()
}
