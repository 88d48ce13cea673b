package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// expandKeys is how many copies of a value expand writes at a time.
const expandKeys = 8

// expand emits a loop that writes too many copies of each value and steps back,
// which is quicker than ending at random.
func expand(w width) {
	function(w.name("expand"), "func(x *byte, size int, counts *byte, values int, first, step int64) (bytes, done int)",
		"writes first + i·step as often as the uint32 counts[i] says, for up to values > 0 of them. It stops at one that would leave less than 8 keys of the size bytes free, and may overwrite those. It reads, and may pass, 7 counts more.")
	value, step := w.splat("first", YMM()), w.splat("step", YMM())
	x, limit := Load(Param("x"), GP64()), Load(Param("size"), GP64())
	counts, values := Load(Param("counts"), GP64()), Load(Param("values"), GP64())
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
	for at := 0; at < expandKeys*w.bytes; at += vectorBytes {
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
	SUBQ(Load(Param("x"), GP64()), x)
	Store(x, ReturnIndex(0))
	Store(i, ReturnIndex(1))
	leave()
}

func tag(reverse Mem) {
	function("tag", "func(wide, packed *byte, n int, base, shift, mask int64)",
		"is narrow, but puts i in the bits that are set in mask.")
	wide, packed := Mem{Base: Load(Param("wide"), GP64())}, Mem{Base: Load(Param("packed"), GP64())}
	n, base, shift, mask := Load(Param("n"), GP64()), w64.splat("base", YMM()), w64.splat("shift", YMM()), w32.splat("mask", YMM())
	places, eight, i := YMM(), YMM(), GP64()
	VMOVDQU(reverse, places)
	VPERMD(places, places, places)
	MOVL(U32(8), i.As32())
	VMOVQ(i, eight.AsX())
	VPBROADCASTD(eight.AsX(), eight)
	narrowing(wide, packed, n, base, shift, func(v reg.VecVirtual) {
		VPANDN(v, mask, v)
		VPOR(places, v, v)
		VPADDD(eight, places, places)
	})
}

// shorts emits the conversions between 16-bit elements and keys.
func shorts() {
	convert := func(name, doc string, body func(short, wide Mem, flip, a, b reg.VecVirtual)) {
		function(name, "func(short, wide *byte, n int, flip int64)", doc+" n is a positive multiple of 16.")
		i, n, flip := GP64(), Load(Param("n"), GP64()), w32.splat("flip", YMM())
		short, wide := Mem{Base: Load(Param("short"), GP64())}, Mem{Base: Load(Param("wide"), GP64())}
		XORL(i.As32(), i.As32())
		Label("loop")
		body(short.Idx(i, 2), wide.Idx(i, 4), flip, YMM(), YMM())
		ADDQ(U8(16), i)
		CMPQ(i, n)
		JNE(LabelRef("loop"))
		leave()
	}
	convert("extend16", "sets wide[i] = int32(short[i]) ^ flip.", func(short, wide Mem, flip, a, b reg.VecVirtual) {
		for i, v := range []reg.VecVirtual{a, b} {
			VPMOVZXWD(short.Offset(i*vectorBytes/2), v)
			VPXOR(flip, v, v)
			VMOVDQU(v, wide.Offset(i*vectorBytes))
		}
	})
	convert("truncate16", "undoes extend16.", func(short, wide Mem, flip, a, b reg.VecVirtual) {
		VPXOR(wide, flip, a)
		VPXOR(wide.Offset(vectorBytes), flip, b)
		VPACKUSDW(b, a, a)
		VPERMQ(U8(0xD8), a, a)
		VMOVDQU(a, short)
	})
}
