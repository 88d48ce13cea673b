package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"

	"github.com/attune/attune/internal/asmgen/amd64"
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
	function(w.name(name))
	lines := []reg.Register{amd64.Integer("x"), amd64.Integer("y")}
	bytes, step, done := amd64.Integer("bytes"), amd64.Integer("step"), GP64()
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
	amd64.Leave()
}
