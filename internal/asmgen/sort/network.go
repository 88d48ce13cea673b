package main

import (
	"fmt"
	"maps"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"

	"github.com/attune/attune/internal/asmgen/amd64"
	"github.com/attune/attune/internal/asmgen/straight"
)

// A flavour is a width and a way to order its keys.
type flavour struct {
	width
	// float says that keys are compared as floats, and offset while they are in the network.
	float bool
	// chained says that the greater of two keys is found from the lesser. That takes
	// longer, but more ports can do it.
	chained bool
}

// A network sorts a matrix with one vector a row into column-major order: it
// sorts the columns and then merges them in twos, fours and so on. Most
// comparisons are thus between whole vectors and need no shuffle.
type network struct {
	program
	flavour
}

func (n *network) order(a, b value) (lo, hi value) {
	switch {
	case n.float:
		return n.op(VMINPD, a, b), n.op(VMAXPD, a, b)
	case n.chained:
		lo = n.op(n.min, a, b)
		return lo, n.update(immediate(n.ternary, xorOfAll), a, b, lo)
	case n.bytes == 4 || avx512():
		return n.op(n.min, a, b), n.op(n.max, a, b)
	}
	swap := n.op(VPCMPGTQ, b, a)
	return n.op(four(VBLENDVPD), swap, b, a), n.op(four(VBLENDVPD), swap, a, b)
}

// sort returns the sorted rows, of an even number. It asks for each when a
// comparison first needs it.
func (n *network) sort(rows int, row func(i int) value) ([]value, layout) {
	v := straight.OddEvenSortOf(rows, row, n.order)
	l := n.naturalLayout()
	for columns := 2; columns <= n.size/n.bytes; columns *= 2 {
		l = n.mergeColumns(v, l, columns)
	}
	return v, l
}

// mergeColumns makes every group of so many columns one sorted sequence,
// given that both halves of the group are. It returns the new layout.
func (n *network) mergeColumns(v []value, l layout, columns int) layout {
	// Each key meets its mirror image in the group. The lesser belongs to the first
	// half, and the greater to the second. Both are then bitonic, from either end.
	half := columns / 2
	mirrored := maps.Clone(l)
	mirrored[l.distance(half)] = rowBit
	var p pair
	for i, j := 0, len(v)-1; i < j; i, j = i+1, j-1 {
		lo, hi := n.order(v[i], n.flip(v[j], l.distance(columns-1)))
		p = n.separate(n.orderColumns(pair{lo, hi, half, mirrored}, half/2), rowBit)
		v[i], v[j] = p.a, p.b
	}
	straight.BitonicSort(v, n.order)
	return p.layout
}

// spillSlots is enough for the largest network.
const spillSlots = 36

// floatNetworks emits the AVX2 networks that compare 64-bit keys as floats.
func floatNetworks() {
	function("networkFloat")
	networks(flavour{width: w64, float: true}, alignedLocal(spillSlots*vectorBytes), amd64.Integer("x"))
	amd64.Leave()
}

const mostRows = 32

// networks emits an AVX2 network of every size, and runs the one that the parameter rows asks for.
func networks(f flavour, spill Mem, keys reg.Register) {
	x, wanted := Mem{Base: keys}, amd64.Integer("rows")
	sizes := []int{4, 8, 12, 16, 20, 24, mostRows}
	for i, rows := range sizes {
		larger, last := fmt.Sprint("above", rows), i == len(sizes)-1
		if !last {
			CMPQ(wanted, U8(rows))
			JNE(LabelRef(larger))
		}
		n := network{newProgram(vectorBytes), f}
		bias := straight.None
		if f.float {
			bias = n.do(func(_ []Op, out Op) { VPBROADCASTQ(NewParamAddr("bias", 16), out) })
		}
		v, l := n.sort(rows, func(i int) value {
			if f.float {
				return n.op(func(o ...Op) { VPADDQ(x.Offset(i*vectorBytes), o[0], o[1]) }, bias)
			}
			return n.load(x.Offset(i * vectorBytes))
		})
		n.storeHalves(x, v, l, bias)
		n.emit(16, spill, spillSlots)
		if !last {
			JMP(LabelRef("sorted"))
			Label(larger)
		}
	}
	Label("sorted")
}

func (n *network) interleave32(a, b value) (lo, hi value) {
	return n.op(VPUNPCKLDQ, b, a), n.op(VPUNPCKHDQ, b, a)
}

func (n *network) interleave64(a, b value) (lo, hi value) {
	return n.op(VPUNPCKLQDQ, b, a), n.op(VPUNPCKHQDQ, b, a)
}

// storeHalves writes the matrix column by column. It transposes within halves of
// vectors, and stores the halves singly.
func (n *network) storeHalves(x Mem, v []value, l layout, bias value) {
	side := n.lanes() / 2
	for first := 0; first < len(v); first += side {
		t := make([]value, side)
		if side == 2 {
			t[0], t[1] = n.interleave64(v[first], v[first+1])
		} else {
			a, b := n.interleave32(v[first], v[first+1])
			c, d := n.interleave32(v[first+2], v[first+3])
			t[0], t[1] = n.interleave64(a, c)
			t[2], t[3] = n.interleave64(b, d)
		}
		at := func(lane int) Mem { return x.Offset((l.column(lane*n.bytes)*len(v) + first) * n.bytes) }
		for lane, keys := range t {
			if n.float {
				keys = n.op(VPSUBQ, bias, keys)
			}
			n.do(func(in []Op, _ Op) {
				VMOVDQU(in[0].(reg.Vec).AsX(), at(lane))
				VEXTRACTI128(U8(1), in[0], at(lane+side))
			}, keys)
		}
	}
}
