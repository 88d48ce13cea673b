package main

import (
	"fmt"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// networkRows lists the sizes of the networks, in vectors.
var networkRows = []int{4, 8, 12, 16, 20, 24, 32}

// A flavour is a width and a way to order its keys.
type flavour struct {
	width
	exchange func(p *program, a, b value) (lo, hi value)
	biased   bool // keys are offset while they are in the network
}

func exchange32(p *program, a, b value) (lo, hi value) {
	return p.op(VPMINSD, a, b), p.op(VPMAXSD, a, b)
}

func exchangeFloat(p *program, a, b value) (lo, hi value) {
	return p.op(VMINPD, a, b), p.op(VMAXPD, a, b)
}

func exchange64(p *program, a, b value) (lo, hi value) {
	swap := p.op(VPCMPGTQ, b, a)
	return p.op(four(VBLENDVPD), swap, b, a), p.op(four(VBLENDVPD), swap, a, b)
}

func reverseTable() Mem {
	m := GLOBL("reverse", RODATA|NOPTR)
	for i := range 8 {
		DATA(4*i, U32(7-i))
	}
	return m
}

// networks emits one function that holds a network of every size.
func networks(name string, f flavour, reverse Mem) {
	signature, doc := "func(x *byte, rows int)", "sorts rows vectors of keys; rows is a network size."
	if f.biased {
		signature = "func(x *byte, rows int, bias int64)"
		doc += " Every key plus bias must be the bits of a positive normal float64."
	}
	function(name, signature, doc)
	const slots = 36
	spill := alignedLocal(slots * vectorBytes)
	x, rows := Mem{Base: Load(Param("x"), GP64())}, Load(Param("rows"), GP64())
	var bias reg.Register
	if f.biased {
		bias = Load(Param("bias"), GP64())
	}
	for i, r := range networkRows {
		larger := fmt.Sprint("above", r)
		last := i == len(networkRows)-1
		if !last {
			CMPQ(rows, U8(r))
			JNE(LabelRef(larger))
		}
		n := network{flavour: f, reverse: reverse}
		n.sort(x, r, bias)
		n.emit(spill, slots)
		leave()
		if !last {
			Label(larger)
		}
	}
}

// A network sorts a matrix with one vector a row into column-major order: it
// sorts the columns and then merges them in twos, fours and eights. Most
// comparisons are thus between whole vectors and need no shuffle.
type network struct {
	program
	flavour
	reverse Mem
}

func (n *network) order(a, b value) (lo, hi value) { return n.exchange(&n.program, a, b) }

func (n *network) sort(x Mem, rows int, bias reg.Register) {
	offset := none
	if n.biased {
		offset = n.do(func(_ []reg.VecPhysical, out reg.VecPhysical) {
			VMOVQ(bias, out.AsX())
			VPBROADCASTQ(out.AsX(), out)
		})
	}
	// A row is loaded when a comparison first needs it.
	type row func() value
	lazy := make([]row, rows)
	for i := range lazy {
		at := x.Offset(i * vectorBytes)
		lazy[i] = func() value {
			if n.biased {
				return n.op(func(o ...Op) { VPADDQ(at, o[0], o[1]) }, offset)
			}
			return n.op(func(o ...Op) { VMOVDQU(at, o[0]) })
		}
	}
	var v []value
	for _, r := range oddEvenSort(lazy, func(a, b row) (row, row) {
		lo, hi := n.order(a(), b())
		return func() value { return lo }, func() value { return hi }
	}) {
		v = append(v, r())
	}
	for columns := 2; columns <= n.lanes(); columns *= 2 {
		n.mergeColumns(v, columns)
	}
	n.store(x, v, offset)
}

// mergeColumns makes every group of so many columns one sorted sequence,
// given that both halves of the group are.
func (n *network) mergeColumns(v []value, columns int) {
	span := columns * n.bytes
	mirror := n.mirror(span)
	upper := immediate(four(VPBLENDD), map[int]uint8{8: 0xAA, 16: 0xCC, 32: 0xF0}[span])
	for i, j := 0, len(v)-1; i < j; i, j = i+1, j-1 {
		lo, hi := n.order(v[i], mirror(v[j]))
		v[i], v[j] = n.op(upper, hi, lo), mirror(n.op(upper, lo, hi))
		for distance := span / 4; distance >= n.bytes; distance /= 2 {
			v[i], v[j] = n.orderLanes(v[i], v[j], distance)
		}
	}
	bitonicSort(v, n.order)
}

// mirror returns the shuffle that reverses the keys within every span bytes.
func (n *network) mirror(span int) func(value) value {
	instruction := immediate(VPSHUFD, 0xB1)
	switch {
	case span == 16 && n.bytes == 4:
		instruction = immediate(VPSHUFD, 0x1B)
	case span == 16:
		instruction = immediate(VPSHUFD, 0x4E)
	case span == 32 && n.bytes == 8:
		instruction = immediate(VPERMQ, 0x1B)
	case span == 32:
		indices := n.op(func(o ...Op) { VMOVDQU(n.reverse, o[0]) })
		return func(v value) value { return n.op(VPERMD, v, indices) }
	}
	return func(v value) value { return n.op(instruction, v) }
}

// orderLanes orders the keys that lie distance bytes apart, in a and in b.
func (n *network) orderLanes(a, b value, distance int) (value, value) {
	switch distance {
	case 16:
		return n.interleave128(n.order(n.interleave128(a, b)))
	case 8:
		return n.interleave64(n.order(n.interleave64(a, b)))
	}
	return n.interleave32(n.order(n.op(immediate(VSHUFPS, 0x88), b, a), n.op(immediate(VSHUFPS, 0xDD), b, a)))
}

func (n *network) interleave32(a, b value) (lo, hi value) {
	return n.op(VPUNPCKLDQ, b, a), n.op(VPUNPCKHDQ, b, a)
}

func (n *network) interleave64(a, b value) (lo, hi value) {
	return n.op(VPUNPCKLQDQ, b, a), n.op(VPUNPCKHQDQ, b, a)
}

func (n *network) interleave128(a, b value) (lo, hi value) {
	return n.op(immediate(four(VPERM2I128), 0x20), b, a), n.op(immediate(four(VPERM2I128), 0x31), b, a)
}

// store writes the matrix column by column. It transposes within halves of
// vectors, and stores the halves singly.
func (n *network) store(x Mem, v []value, offset value) {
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
		for column, keys := range t {
			if n.biased {
				keys = n.op(VPSUBQ, offset, keys)
			}
			n.do(func(in []reg.VecPhysical, _ reg.VecPhysical) {
				VMOVDQU(in[0].AsX(), x.Offset((column*len(v)+first)*n.bytes))
				VEXTRACTI128(U8(1), in[0], x.Offset(((column+side)*len(v)+first)*n.bytes))
			}, keys)
		}
	}
}
