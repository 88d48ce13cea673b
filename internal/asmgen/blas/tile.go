package main

import (
	"fmt"

	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"

	"github.com/attune/attune/internal/asmgen/amd64"
)

// aheadRows is how far ahead x is prefetched, as a power of two. Where x is a
// column of a tall matrix, the processor's own prefetching stops at each page.
const aheadRows = 6

// A tile is the arguments that combine and rankOne share, and one way to hold a
// row in registers: as count vectors or, if it is shorter than one, count elements.
//
// A row's last vector ends where the row does, and so may overlap the one
// before. Both hold the same values in the shared lanes, provided that neither
// is stored before the other is loaded. That avoids masked stores, which are
// slow on AMD.
type tile struct {
	y, a, stride, x, inc, rows reg.Register
	last                       reg.Register // offset of the last vector

	name                      string
	count, step               int // step is the bytes in a register
	broadcast, move, mul, fma func(...operand.Op)
}

// eachTile emits body once for each way to hold a row, and the jumps to the right one.
func (w width) eachTile(body func(t tile)) {
	t := tile{
		y: amd64.Integer("y"), a: amd64.Integer("a"), stride: amd64.Integer("stride"),
		x: amd64.Integer("x"), inc: amd64.Integer("inc"), rows: amd64.Integer("rows"), last: amd64.Integer("bytes"),
	}
	build.SUBQ(operand.Imm(vectorBytes), t.last)
	// emit writes the case of rows that have at least so many bytes.
	emit := func(kind string, count, least int) {
		t.name, t.count = fmt.Sprint(kind, count), count
		build.CMPQ(t.last, operand.I32(int32(least-vectorBytes)))
		build.JLT(operand.LabelRef("under_" + t.name))
		body(t)
		amd64.Leave()
		build.Label("under_" + t.name)
	}

	t.step, t.broadcast, t.move, t.mul, t.fma = vectorBytes, w.broadcast, build.VMOVUPS, w.mul, w.fma
	for count := tileVectors; count >= 1; count-- {
		emit("vectors", count, max(vectorBytes, (count-1)*vectorBytes+1))
	}
	t.step, t.broadcast, t.move, t.mul, t.fma = w.bytes, w.moveOne, w.moveOne, w.mulOne, w.fmaOne
	for count := vectorBytes/w.bytes - 1; count >= 1; count-- {
		emit("elements", count, count*w.bytes)
	}
	amd64.Leave()
}

// sized returns as much of v as the tile works on.
func (t tile) sized(v reg.VecVirtual) reg.Register {
	if t.step < vectorBytes {
		return v.AsX()
	}
	return v
}

// row returns registers for one row.
func (t tile) row() (row []reg.Register) {
	for _, v := range vectors(t.count) {
		row = append(row, t.sized(v))
	}
	return row
}

// at addresses register i's part of the row at base.
func (t tile) at(base reg.Register, i int) operand.Mem {
	if t.step == vectorBytes && i == t.count-1 {
		return operand.Mem{Base: base, Index: t.last, Scale: 1}
	}
	return operand.Mem{Base: base, Disp: i * t.step}
}

// eachRow emits a loop over the rows, of which there may be none. Its body
// receives the row's element of x in every lane.
func (t tile) eachRow(body func(x reg.Register)) {
	ahead, x := build.GP64(), t.sized(build.YMM())
	build.TESTQ(t.rows, t.rows)
	build.JZ(operand.LabelRef("done_" + t.name))
	build.MOVQ(t.inc, ahead)
	build.SHLQ(operand.Imm(aheadRows), ahead)
	build.Label("row_" + t.name)
	build.PREFETCHT0(operand.Mem{Base: t.x, Index: ahead, Scale: 1})
	t.broadcast(operand.Mem{Base: t.x}, x)
	body(x)
	build.ADDQ(t.stride, t.a)
	build.ADDQ(t.inc, t.x)
	build.DECQ(t.rows)
	build.JNZ(operand.LabelRef("row_" + t.name))
	build.Label("done_" + t.name)
}

func (w width) combine() {
	amd64.Kernel("combine"+w.name, fmt.Sprintf("func(y, a, x *%[1]s, bytes, stride, inc, rows int, before, after %[1]s)", w.element))
	before, after := w.scalar("before"), w.scalar("after")
	w.eachTile(func(t tile) {
		sums := t.row()
		for i, sum := range sums {
			t.mul(t.at(t.y, i), t.sized(before), sum)
		}
		t.eachRow(func(x reg.Register) {
			for i, sum := range sums {
				t.fma(t.at(t.a, i), x, sum)
			}
		})
		for i, sum := range sums {
			t.mul(sum, t.sized(after), sum)
			t.move(sum, t.at(t.y, i))
		}
	})
}

func (w width) rankOne() {
	amd64.Kernel("rankOne"+w.name, fmt.Sprintf("func(y, a, x *%[1]s, bytes, stride, inc, rows int, alpha %[1]s)", w.element))
	alpha := w.scalar("alpha")
	w.eachTile(func(t tile) {
		ys := t.row()
		for i, y := range ys {
			t.move(t.at(t.y, i), y)
		}
		t.eachRow(func(x reg.Register) {
			t.mul(x, t.sized(alpha), x)
			row, last := t.row(), t.count-1
			t.move(t.at(t.a, last), row[last])
			for i, v := range row {
				if i < last {
					t.move(t.at(t.a, i), v)
				}
				t.fma(ys[i], x, v)
				t.move(v, t.at(t.a, i))
			}
		})
	})
}
