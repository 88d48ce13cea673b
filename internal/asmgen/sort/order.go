package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// This file holds the kernels for keys that are nearly in order.

func strain(w width, table Mem) {
	function(w.name("strain"), "func(x *byte, size int, front, back *byte) int",
		"copies whole strides: keys above the next two or below the last two to the places that end with the key at back, and the others to front. It returns the bytes of the former, reads two keys beyond both ends, and needs two vectors of room to spare.")
	p := partitioner{width: w, table: GP64(), left: GP64(), right: GP64(), moved: GP64()}
	LEAQ(table, p.table)
	XORL(p.moved.As32(), p.moved.As32())
	Load(Param("front"), p.left)
	Load(Param("back"), p.right)
	ADDQ(U8(w.bytes), p.right)
	eachStride(Load(Param("x"), GP64()), func(i int, at Mem) {
		v, high, low, t := YMM(), YMM(), YMM(), YMM()
		VMOVDQU(at, v)
		w.greater(at.Offset(w.bytes), v, high)
		w.greater(at.Offset(2*w.bytes), v, t)
		VPAND(t, high, high)
		VMOVDQU(at.Offset(-w.bytes), low)
		VMOVDQU(at.Offset(-2*w.bytes), t)
		w.greater(v, low, low)
		w.greater(v, t, t)
		VPAND(t, low, low)
		VPOR(low, high, high)
		p.send(v, high, i*vectorBytes, nil)
	}, func() { ADDQ(U32(strideBytes), p.left) })
	NEGQ(p.moved)
	SHLQ(U8(2), p.moved)
	Store(p.moved, ReturnIndex(0))
	leave()
}

// load reads one key into a register, extending its sign.
func (w width) load(from Mem, to reg.GPVirtual) {
	if w.bytes == 4 {
		MOVLQSX(from, to)
	} else {
		MOVQ(from, to)
	}
}

func (w width) store(from reg.GPVirtual, to Mem) {
	if w.bytes == 4 {
		MOVL(from.As32(), to)
	} else {
		MOVQ(from, to)
	}
}

// mergeFew emits a loop that copies a stride of the long sequence at a time, and
// steps back to where the next key of the short one belongs, if that was passed.
func mergeFew(w width) {
	function(w.name("mergeFew"), "func(out, many, few *byte, manySize, fewSize int) (fromMany, fromFew int)",
		"merges until less than a stride of many or nothing of few is left, and returns the bytes taken from each. Both must have that much at first.")
	out, many, few := Load(Param("out"), GP64()), Load(Param("many"), GP64()), Load(Param("few"), GP64())
	lastStride, fewEnd := Load(Param("manySize"), GP64()), Load(Param("fewSize"), GP64())
	LEAQ(Mem{Base: many, Index: lastStride, Scale: 1, Disp: -strideBytes}, lastStride)
	ADDQ(few, fewEnd)
	key, keys, last := GP64(), YMM(), GP64()
	Label("key")
	w.load(Mem{Base: few}, key)
	w.broadcast(Mem{Base: few}, keys)
	Label("stride")
	var v [strideVectors]reg.VecVirtual
	for i := range v {
		v[i] = YMM()
		VMOVDQU(Mem{Base: many, Disp: i * vectorBytes}, v[i])
	}
	w.load(Mem{Base: many, Disp: strideBytes - w.bytes}, last)
	for i := range v {
		VMOVDQU(v[i], Mem{Base: out, Disp: i * vectorBytes})
	}
	CMPQ(last, key)
	JGT(LabelRef("place"))
	ADDQ(U32(strideBytes), many)
	ADDQ(U32(strideBytes), out)
	CMPQ(many, lastStride)
	JLS(LabelRef("stride"))
	JMP(LabelRef("done"))

	Label("place")
	for i := range v {
		w.greater(keys, v[i], v[i])
	}
	VPACKSSDW(v[1], v[0], v[0])
	VPACKSSDW(v[3], v[2], v[2])
	VPACKSSWB(v[2], v[0], v[0])
	below := GP64()
	VPMOVMSKB(v[0], below.As32())
	NOTL(below.As32())
	POPCNTL(below.As32(), below.As32())
	w.store(key, Mem{Base: out, Index: below, Scale: 4})
	LEAQ(Mem{Base: many, Index: below, Scale: 4}, many)
	LEAQ(Mem{Base: out, Index: below, Scale: 4, Disp: w.bytes}, out)
	ADDQ(U8(w.bytes), few)
	CMPQ(few, fewEnd)
	JEQ(LabelRef("done"))
	CMPQ(many, lastStride)
	JLS(LabelRef("key"))

	Label("done")
	SUBQ(Load(Param("many"), GP64()), many)
	SUBQ(Load(Param("few"), GP64()), few)
	Store(many, ReturnIndex(0))
	Store(few, ReturnIndex(1))
	leave()
}

func mirror(w width, reverse Mem) {
	function(w.name("mirror"), "func(x *byte, size int, back *byte)",
		"exchanges whole strides with as many that end with the key at back, and reverses both.")
	back, order := Load(Param("back"), GP64()), YMM()
	if w.bytes == 4 {
		VMOVDQU(reverse, order)
	}
	eachStride(Load(Param("x"), GP64()), func(i int, at Mem) {
		places := []Mem{at, {Base: back, Disp: w.bytes - (i+1)*vectorBytes}}
		v := []reg.VecVirtual{YMM(), YMM()}
		for j, from := range places {
			if w.bytes == 4 {
				VPERMD(from, order, v[j])
			} else {
				VPERMQ(U8(0x1B), from, v[j])
			}
		}
		VMOVDQU(v[0], places[1])
		VMOVDQU(v[1], places[0])
	}, func() { SUBQ(U32(strideBytes), back) })
	leave()
}
