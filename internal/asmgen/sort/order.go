package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"

	"github.com/attune/attune/internal/asmgen/amd64"
)

// This file holds the kernels for keys that are nearly in order.

func strain(w width) {
	function(w.name("strain"))
	p := newSender(w)
	Load(Param("front"), p.left)
	Load(Param("back"), p.right)
	ADDQ(U8(w.bytes), p.right)
	eachStride(amd64.Integer("x"), func(i int, at Mem) {
		v := loaded(at)
		high := both(w.below(at.Offset(w.bytes), v), w.below(at.Offset(2*w.bytes), v))
		low := both(w.below(v, loaded(at.Offset(-w.bytes))), w.below(v, loaded(at.Offset(-2*w.bytes))))
		p.send(v, maskBits(either(low, high)), i*vectorBytes)
	}, func() { ADDQ(U32(strideBytes), p.left) })
	NEGQ(p.moved)
	IMUL3Q(U8(p.maskUnit()), p.moved, p.moved)
	Store(p.moved, ReturnIndex(0))
	amd64.Leave()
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
	function(w.name("mergeFew"))
	out, many, few := amd64.Integer("out"), amd64.Integer("many"), amd64.Integer("few")
	lastStride, fewEnd := amd64.Integer("manySize"), amd64.Integer("fewSize")
	LEAQ(Mem{Base: many, Index: lastStride, Scale: 1, Disp: -strideBytes}, lastStride)
	ADDQ(few, fewEnd)
	key, keys, last := GP64(), vector(), GP64()
	Label("key")
	w.load(Mem{Base: few}, key)
	w.broadcast(Mem{Base: few}, keys)
	Label("stride")
	v := make([]reg.VecVirtual, strideVectors())
	for i := range v {
		v[i] = loaded(Mem{Base: many, Disp: i * vectorBytes})
	}
	w.load(Mem{Base: many, Disp: strideBytes - w.bytes}, last)
	for i := range v {
		move(v[i], Mem{Base: out, Disp: i * vectorBytes})
	}
	CMPQ(last, key)
	JGT(LabelRef("place"))
	ADDQ(U32(strideBytes), many)
	ADDQ(U32(strideBytes), out)
	CMPQ(many, lastStride)
	JLS(LabelRef("stride"))
	JMP(LabelRef("done"))

	Label("place")
	passed := w.notAbove(v, keys)
	w.store(key, Mem{Base: out, Index: passed, Scale: w.maskUnit()})
	LEAQ(Mem{Base: many, Index: passed, Scale: w.maskUnit()}, many)
	LEAQ(Mem{Base: out, Index: passed, Scale: w.maskUnit(), Disp: w.bytes}, out)
	ADDQ(U8(w.bytes), few)
	CMPQ(few, fewEnd)
	JEQ(LabelRef("done"))
	CMPQ(many, lastStride)
	JLS(LabelRef("key"))

	Label("done")
	SUBQ(amd64.Integer("many"), many)
	SUBQ(amd64.Integer("few"), few)
	Store(many, ReturnIndex(0))
	Store(few, ReturnIndex(1))
	amd64.Leave()
}

// notAbove returns the mask units of a stride that are not above the key. It overwrites v.
func (w width) notAbove(v []reg.VecVirtual, key Op) reg.GPVirtual {
	if avx512() {
		first, second := marked(w.below(key, v[0])), marked(w.below(key, v[1]))
		n := GP64()
		MOVL(U32(2*w.lanes()), n.As32())
		SUBL(first.As32(), n.As32())
		SUBL(second.As32(), n.As32())
		return n
	}
	for i := range v {
		w.greater(key, v[i], v[i])
	}
	VPACKSSDW(v[1], v[0], v[0])
	VPACKSSDW(v[3], v[2], v[2])
	VPACKSSWB(v[2], v[0], v[0])
	n := GP64()
	VPMOVMSKB(v[0], n.As32())
	NOTL(n.As32())
	POPCNTL(n.As32(), n.As32())
	return n
}

func mirror(w width) {
	function(w.name("mirror"))
	back, reverse := amd64.Integer("back"), func(from Mem, to Op) { VPERMQ(U8(0x1B), from, to) }
	if w.bytes == 4 || avx512() {
		order := loaded(flippedLanes(vectorBytes, vectorBytes-w.bytes))
		reverse = func(from Mem, to Op) { VPERMD(from, order, to) }
	}
	eachStride(amd64.Integer("x"), func(i int, at Mem) {
		image, a, b := Mem{Base: back, Disp: w.bytes - (i+1)*vectorBytes}, vector(), vector()
		reverse(at, a)
		reverse(image, b)
		move(a, image)
		move(b, at)
	}, func() { SUBQ(U32(strideBytes), back) })
	amd64.Leave()
}
