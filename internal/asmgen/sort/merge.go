package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// merge emits a loop that writes a stride at a time. The lesser of each key in
// a's next stride and its mirror image in b's are the least keys of both, and
// bitonic. The next turn waits only for the count of those that came from a,
// not for their sorting.
func merge(f flavour, reverse Mem) {
	function(f.name("merge"), "func(out, a, b *byte, strides int) int",
		"writes the least strides > 0 strides of two sorted sequences, each at least that long, and returns the bytes taken from a.")
	out, a, b := Load(Param("out"), GP64()), Load(Param("a"), GP64()), Load(Param("b"), GP64())
	strides, fromB := Load(Param("strides"), GP64()), GP64()
	Label("loop")
	XORL(fromB.As32(), fromB.As32())
	n := network{flavour: f, reverse: reverse}
	load := func(base reg.Register, i int) value {
		return n.op(func(o ...Op) { VMOVDQU(Mem{Base: base, Disp: i * vectorBytes}, o[0]) })
	}
	mirror := n.mirror(vectorBytes)
	v := make([]value, strideVectors)
	for i := range v {
		x, y := load(a, i), mirror(load(b, len(v)-1-i))
		above := n.op(func(o ...Op) { f.greater(o[0], o[1], o[2]) }, y, x)
		n.do(func(in []reg.VecPhysical, _ reg.VecPhysical) {
			lanes := GP64()
			VMOVMSKPS(in[0], lanes.As32())
			POPCNTL(lanes.As32(), lanes.As32())
			LEAQ(Mem{Base: fromB, Index: lanes, Scale: 4}, fromB)
		}, above)
		v[i] = n.op(four(VBLENDVPS), above, y, x)
	}
	bitonicSort(v, n.order)
	for i := 0; i < len(v); i += 2 {
		for distance := vectorBytes / 2; distance >= f.bytes; distance /= 2 {
			v[i], v[i+1] = n.orderLanes(v[i], v[i+1], distance)
		}
	}
	for i := range v {
		n.do(func(in []reg.VecPhysical, _ reg.VecPhysical) {
			VMOVDQU(in[0], Mem{Base: out, Disp: i * vectorBytes})
		}, v[i])
	}
	n.emit(Mem{}, 0)
	ADDQ(U32(strideBytes), out)
	ADDQ(U32(strideBytes), a)
	SUBQ(fromB, a)
	ADDQ(fromB, b)
	DECQ(strides)
	JNE(LabelRef("loop"))
	SUBQ(Load(Param("a"), GP64()), a)
	Store(a, ReturnIndex(0))
	leave()
}
