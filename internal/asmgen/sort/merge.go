package main

import (
	"fmt"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"

	"github.com/attune/attune/internal/asmgen/amd64"
	"github.com/attune/attune/internal/asmgen/straight"
)

// merge emits loops that write some vectors at a time. The lesser of each key in
// a's next vectors and its mirror image in b's are the least keys of both, and
// bitonic. The next turn waits only for the count of those that came from a,
// not for their sorting. With eight vectors there is work to do meanwhile.
func merge(w width) {
	function(w.name("merge"))
	out, a, b := amd64.Integer("out"), amd64.Integer("a"), amd64.Integer("b")
	left := amd64.Integer("strides")
	for _, strides := range bySet([]int{2, 1}, []int{4, 2, 1}) {
		loop, done := fmt.Sprint("loop", strides), fmt.Sprint("done", strides)
		CMPQ(left, U8(strides))
		JLT(LabelRef(done))
		Label(loop)
		fromB := mergeStep(w, out, a, b, strides*strideVectors())
		ADDQ(U32(strides*strideBytes), out)
		ADDQ(U32(strides*strideBytes), a)
		SUBQ(fromB, a)
		ADDQ(fromB, b)
		SUBQ(U8(strides), left)
		CMPQ(left, U8(strides))
		JGE(LabelRef(loop))
		Label(done)
	}
	SUBQ(amd64.Integer("a"), a)
	Store(a, ReturnIndex(0))
	amd64.Leave()
}

// mergeStep writes so many vectors, and returns the bytes that came from b.
func mergeStep(w width, out, a, b reg.Register, vectors int) reg.Register {
	fromB := GP64()
	XORL(fromB.As32(), fromB.As32())
	count := func(above Op) { LEAQ(Mem{Base: fromB, Index: marked(above), Scale: w.maskUnit()}, fromB) }
	n := network{newProgram(vectorBytes), flavour{width: w}}
	v := make([]value, vectors)
	for i := range v {
		x := n.load(Mem{Base: a, Disp: i * vectorBytes})
		y := n.flip(n.load(Mem{Base: b, Disp: (vectors - 1 - i) * vectorBytes}), vectorBytes-w.bytes)
		if avx512() {
			n.do(func(in []Op, _ Op) { count(w.below(in[0], in[1])) }, y, x)
			v[i] = n.op(w.min, y, x)
			continue
		}
		above := n.op(w.greater, y, x)
		n.do(func(in []Op, _ Op) { count(in[0]) }, above)
		v[i] = n.op(four(VBLENDVPS), above, y, x)
	}
	straight.BitonicSort(v, n.order)
	for i := 0; i < vectors; i += 2 {
		first, second := n.rows(n.orderColumns(pair{v[i], v[i+1], rowBit, n.naturalLayout()}, w.lanes()/2))
		n.store(first, Mem{Base: out, Disp: i * vectorBytes})
		n.store(second, Mem{Base: out, Disp: (i + 1) * vectorBytes})
	}
	n.emit(bySet(16, 32), Mem{}, 0)
	return fromB
}

// rows returns the two rows of a pair, all of whose columns have been ordered, in
// the natural layout.
func (n *network) rows(p pair) (first, second value) {
	if !avx512() {
		p = n.separate(n.separate(p, n.lanes()/2), rowBit)
		return p.a, p.b
	}
	a := n.place(p.a, p.layout, func(column int) int { return column })
	b := n.place(p.b, p.layout, func(column int) int { return column | p.outer })
	first = n.gather(a, b, func(place int) bool { return place < rowBit }).value
	return first, n.gather(a, b, func(place int) bool { return place >= rowBit }).value
}
