package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"

	"github.com/attune/attune/internal/asmgen/amd64"
)

// This file holds the conversions between widths. Those of both sets work on 256 bits.

// conversion loads the arguments that narrow, widen and tag share.
func conversion(name string) (wide, packed Mem, n reg.Register, base, shift reg.VecVirtual) {
	function(name)
	wide, packed = Mem{Base: amd64.Integer("wide")}, Mem{Base: amd64.Integer("packed")}
	return wide, packed, amd64.Integer("n"), w64.splat("base", YMM()), w64.splat("shift", YMM())
}

func narrow() {
	wide, packed, n, base, shift := conversion("narrow")
	narrowing(wide, packed, n, base, shift, func(reg.VecVirtual) {})
}

// narrowing emits the loop of narrow, with a last step on each packed vector.
func narrowing(wide, packed Mem, n reg.Register, base, shift reg.VecVirtual, finish func(reg.VecVirtual)) {
	i := GP64()
	XORL(i.As32(), i.As32())
	Label("loop")
	v := []reg.VecVirtual{YMM(), YMM()}
	for j := range v {
		VMOVDQU(wide.Offset(j*ymmBytes).Idx(i, 8), v[j])
		VPSUBQ(base, v[j], v[j])
		VPSRLVQ(shift, v[j], v[j])
	}
	VSHUFPS(U8(0x88), v[1], v[0], v[0])
	VPERMQ(U8(0xD8), v[0], v[0])
	finish(v[0])
	VMOVDQU(v[0], packed.Idx(i, 4))
	ADDQ(U8(8), i)
	CMPQ(i, n)
	JNE(LabelRef("loop"))
	amd64.Leave()
}

func widen() {
	wide, packed, n, base, shift := conversion("widen")
	Label("loop")
	v := []reg.VecVirtual{YMM(), YMM()}
	for j := range v {
		VPMOVSXDQ(packed.Offset((j-2)*16).Idx(n, 4), v[j])
	}
	for j := range v {
		VPSLLVQ(shift, v[j], v[j])
		VPADDQ(base, v[j], v[j])
		VMOVDQU(v[j], wide.Offset((j-2)*ymmBytes).Idx(n, 8))
	}
	SUBQ(U8(8), n)
	JNE(LabelRef("loop"))
	amd64.Leave()
}

func tag() {
	wide, packed, n, base, shift := conversion("tag")
	mask := w32.splat("mask", YMM())
	places, eight, i := YMM(), YMM(), GP64()
	VMOVDQU(flippedLanes(ymmBytes, 0), places)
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
	convert := func(name string, body func(short, wide Mem, flip, a, b reg.VecVirtual)) {
		function(name)
		i, n, flip := GP64(), amd64.Integer("n"), w32.splat("flip", YMM())
		short, wide := Mem{Base: amd64.Integer("short")}, Mem{Base: amd64.Integer("wide")}
		XORL(i.As32(), i.As32())
		Label("loop")
		body(short.Idx(i, 2), wide.Idx(i, 4), flip, YMM(), YMM())
		ADDQ(U8(16), i)
		CMPQ(i, n)
		JNE(LabelRef("loop"))
		amd64.Leave()
	}
	convert("extend16", func(short, wide Mem, flip, a, b reg.VecVirtual) {
		for i, v := range []reg.VecVirtual{a, b} {
			VPMOVZXWD(short.Offset(i*ymmBytes/2), v)
			VPXOR(flip, v, v)
			VMOVDQU(v, wide.Offset(i*ymmBytes))
		}
	})
	convert("truncate16", func(short, wide Mem, flip, a, b reg.VecVirtual) {
		VPXOR(wide, flip, a)
		VPXOR(wide.Offset(ymmBytes), flip, b)
		VPACKUSDW(b, a, a)
		VPERMQ(U8(0xD8), a, a)
		VMOVDQU(a, short)
	})
}
