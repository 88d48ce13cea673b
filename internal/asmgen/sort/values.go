package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"

	"github.com/attune/attune/internal/asmgen/amd64"
)

// expandKeys is how many copies of a value expand writes at a time.
const expandKeys = 8

// expand emits a loop that writes too many copies of each value and steps back,
// which is quicker than ending at random.
func expand(w width) {
	function(w.name("expand"))
	value, step := w.splat("first", YMM()), w.splat("step", YMM())
	x, limit := amd64.Integer("x"), amd64.Integer("size")
	counts, values := amd64.Integer("counts"), amd64.Integer("values")
	LEAQ(Mem{Base: x, Index: limit, Scale: 1, Disp: -expandKeys * w.bytes}, limit)
	i, end := GP64(), GP64()
	XORL(i.As32(), i.As32())
	ahead, leap := YMM(), YMM()
	w.add(step, step, leap)
	w.add(leap, leap, leap)
	w.add(leap, leap, leap)
	Label("value")
	VMOVDQU(Mem{Base: counts, Index: i, Scale: 4}, ahead)
	VPTEST(ahead, ahead)
	JEQ(LabelRef("gap"))
	MOVL(Mem{Base: counts, Index: i, Scale: 4}, end.As32())
	LEAQ(Mem{Base: x, Index: end, Scale: uint8(w.bytes)}, end)
	CMPQ(end, limit)
	JHI(LabelRef("done"))
	Label("copies")
	for at := 0; at < expandKeys*w.bytes; at += ymmBytes {
		VMOVDQU(value, Mem{Base: x, Disp: at})
	}
	ADDQ(U8(expandKeys*w.bytes), x)
	CMPQ(x, end)
	JCS(LabelRef("copies"))
	MOVQ(end, x)
	w.add(step, value, value)
	INCQ(i)
	CMPQ(i, values)
	JLT(LabelRef("value"))
	JMP(LabelRef("done"))
	Label("gap")
	w.add(leap, value, value)
	ADDQ(U8(8), i)
	CMPQ(i, values)
	JLT(LabelRef("value"))
	Label("done")
	SUBQ(amd64.Integer("x"), x)
	Store(x, ReturnIndex(0))
	Store(i, ReturnIndex(1))
	amd64.Leave()
}
