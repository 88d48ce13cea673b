package main

import (
	"strings"

	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"

	"github.com/attune/attune/internal/asmgen/amd64"
)

// combine emits dst = Σ weight·term.
func combine(name string, terms ...string) {
	amd64.Kernel("avx"+name, "func(n int, dst, "+strings.Join(terms, ", ")+" *float64, w"+strings.Join(terms, ", w")+" float64)")
	dst, i := amd64.Integer("dst"), counter()
	var from []operand.Mem
	var weights []reg.VecVirtual
	for _, t := range terms {
		from, weights = append(from, element(amd64.Integer(t), i)), append(weights, broadcast("w"+t))
	}
	each(amd64.Integer("n"), []reg.Register{i}, func(w width) {
		sum := build.YMM()
		build.VMULPD(w.source(from[0]), weights[0], sum)
		for t := 1; t < len(terms); t++ {
			build.VFMADD231PD(w.source(from[t]), weights[t], sum)
		}
		w.store(sum, element(dst, i))
	})
	amd64.Leave()
}

func rotate() {
	amd64.Kernel("avxRotate", "func(n int, a, b *float64, cos, sin float64)")
	i := counter()
	a, b, cos, sin := element(amd64.Integer("a"), i), element(amd64.Integer("b"), i), broadcast("cos"), broadcast("sin")
	each(amd64.Integer("n"), []reg.Register{i}, func(w width) {
		x, y, first, second := w.load(a), w.load(b), build.YMM(), build.YMM()
		build.VMULPD(x, cos, first)
		build.VMULPD(x, sin, second)
		build.VFNMADD231PD(y, sin, first)
		build.VFMADD231PD(y, cos, second)
		w.store(first, a)
		w.store(second, b)
	})
	amd64.Leave()
}

func dot() {
	amd64.Kernel("avxDot", "func(n int, a, b *float64) float64")
	i, n := counter(), amd64.Integer("n")
	a, b := element(amd64.Integer("a"), i), element(amd64.Integer("b"), i)
	var sums [4]reg.VecVirtual
	for s := range sums {
		sums[s] = build.YMM()
		build.VXORPD(sums[s], sums[s], sums[s])
	}
	add := func(w width, s int) {
		build.VFMADD231PD(w.source(a.Offset(8*lanes*s)), w.load(b.Offset(8*lanes*s)), sums[s])
	}
	loop("blocks", lanes*len(sums), n, []reg.Register{i}, func() {
		for s := range sums {
			add(lanes, s)
		}
	})
	each(n, []reg.Register{i}, func(w width) { add(w, 0) })
	build.VADDPD(sums[1], sums[0], sums[0])
	build.VADDPD(sums[3], sums[2], sums[2])
	build.VADDPD(sums[2], sums[0], sums[0])
	total, high := sums[0].AsX(), build.XMM()
	build.VEXTRACTF128(operand.U8(1), sums[0], high)
	build.VADDPD(high, total, total)
	build.VUNPCKHPD(total, total, high)
	build.VADDSD(high, total, total)
	build.VZEROUPPER()
	build.Store(total, build.ReturnIndex(0))
	build.RET()
}

// swapMiddle is the VPERMPD control that exchanges lanes 1 and 2.
const swapMiddle = operand.U8(0xd8)

// pairs emits a kernel that moves n pairs between one array and two.
func pairs(name string, body func(w width, both, even, odd operand.Mem)) {
	amd64.Kernel("avx"+name, "func(n int, both, even, odd *float64)")
	i, both := counter(), amd64.Integer("both")
	even, odd := element(amd64.Integer("even"), i), element(amd64.Integer("odd"), i)
	each(amd64.Integer("n"), []reg.Register{i}, func(w width) {
		body(w, operand.Mem{Base: both}, even, odd)
		build.ADDQ(operand.U8(16*w), both)
	})
	amd64.Leave()
}

func interleave() {
	pairs("Interleave", func(w width, both, even, odd operand.Mem) {
		x, y := w.load(even), w.load(odd)
		if w == lanes {
			build.VPERMPD(swapMiddle, x, x)
			build.VPERMPD(swapMiddle, y, y)
			x, y = unpack(x, y)
		}
		w.store(x, both)
		w.store(y, both.Offset(8*int(w)))
	})
}

func deinterleave() {
	pairs("Deinterleave", func(w width, both, even, odd operand.Mem) {
		x, y := w.load(both), w.load(both.Offset(8*int(w)))
		if w == lanes {
			x, y = unpack(x, y)
			build.VPERMPD(swapMiddle, x, x)
			build.VPERMPD(swapMiddle, y, y)
		}
		w.store(x, even)
		w.store(y, odd)
	})
}

func unpack(x, y reg.VecVirtual) (low, high reg.VecVirtual) {
	low, high = build.YMM(), build.YMM()
	build.VUNPCKLPD(y, x, low)
	build.VUNPCKHPD(y, x, high)
	return low, high
}

// tridiagonal emits the two sweeps of vec.Tridiagonal. The first row of x is
// already multiplied by its pivots, and n counts the elements after it.
func tridiagonal() {
	amd64.Kernel("avxTridiagonal", "func(n, row int, x, pivots *float64, c float64)")
	n, row, x, pivots, c := amd64.Integer("n"), amd64.Integer("row"), amd64.Integer("x"), amd64.Integer("pivots"), broadcast("c")
	nextX, nextPivots, i := build.GP64(), build.GP64(), counter()
	build.LEAQ(element(x, row), nextX)
	build.LEAQ(element(pivots, row), nextPivots)
	const w = width(lanes)
	loop("forward", lanes, n, []reg.Register{i}, func() {
		v := w.load(element(nextX, i))
		build.VFMADD231PD(element(x, i), c, v)
		build.VMULPD(element(nextPivots, i), v, v)
		w.store(v, element(nextX, i))
	})
	build.Label("backward")
	build.SUBQ(operand.U8(lanes), i)
	v, gain := w.load(element(x, i)), build.YMM()
	build.VMULPD(element(pivots, i), c, gain)
	build.VFMADD231PD(element(nextX, i), gain, v)
	w.store(v, element(x, i))
	build.TESTQ(i, i)
	build.JG(operand.LabelRef("backward"))
	amd64.Leave()
}
