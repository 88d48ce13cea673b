package main

import (
	"fmt"

	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// A tile is the arguments that combine and rankOne share. A row's last vector
// ends where the row does, and so may overlap the one before. Both hold the
// same values in the shared lanes, provided that neither is stored before the
// other is loaded. That avoids masked stores, which are slow on AMD.
type tile struct {
	y, a, stride, x, inc, rows reg.Register
	last                       reg.Register // offset of the last vector
}

// eachWidth emits body once for each number of vectors, and the jump to the right one.
func eachWidth(body func(t tile, count int)) {
	t := tile{integer("y"), integer("a"), integer("stride"), integer("x"), integer("inc"), integer("rows"), integer("bytes")}
	build.SUBQ(operand.Imm(vectorBytes), t.last)
	for count := tileVectors; count >= 1; count-- {
		narrower := fmt.Sprintf("under%d", count)
		if count > 1 {
			build.CMPQ(t.last, operand.U32(uint32((count-2)*vectorBytes)))
			build.JLE(operand.LabelRef(narrower))
		}
		body(t, count)
		leave()
		if count > 1 {
			build.Label(narrower)
		}
	}
}

// at addresses vector i of count in the row at base.
func (t tile) at(base reg.Register, i, count int) operand.Mem {
	if i == count-1 {
		return operand.Mem{Base: base, Index: t.last, Scale: 1}
	}
	return operand.Mem{Base: base, Disp: i * vectorBytes}
}

// eachRow emits a loop over the rows, of which there may be none. Its body
// receives the row's element of x in every lane.
func (w width) eachRow(t tile, count int, body func(x reg.VecVirtual)) {
	loop, done := fmt.Sprintf("row%d", count), fmt.Sprintf("done%d", count)
	build.TESTQ(t.rows, t.rows)
	build.JZ(operand.LabelRef(done))
	build.Label(loop)
	x := build.YMM()
	w.broadcast(operand.Mem{Base: t.x}, x)
	body(x)
	build.ADDQ(t.stride, t.a)
	build.ADDQ(t.inc, t.x)
	build.DECQ(t.rows)
	build.JNZ(operand.LabelRef(loop))
	build.Label(done)
}

func (w width) combine() {
	w.function("combine", fmt.Sprintf("func(y, a, x *%[1]s, bytes, stride, inc, rows int, before, after %[1]s)", w.element))
	before, after := w.scalar("before"), w.scalar("after")
	eachWidth(func(t tile, count int) {
		sums := vectors(count)
		for i, sum := range sums {
			w.mul(t.at(t.y, i, count), before, sum)
		}
		w.eachRow(t, count, func(x reg.VecVirtual) {
			for i, sum := range sums {
				w.fma(t.at(t.a, i, count), x, sum)
			}
		})
		for i, sum := range sums {
			w.mul(sum, after, sum)
			build.VMOVUPS(sum, t.at(t.y, i, count))
		}
	})
}

func (w width) rankOne() {
	w.function("rankOne", fmt.Sprintf("func(y, a, x *%[1]s, bytes, stride, inc, rows int, alpha %[1]s)", w.element))
	alpha := w.scalar("alpha")
	eachWidth(func(t tile, count int) {
		ys := vectors(count)
		for i, y := range ys {
			build.VMOVUPS(t.at(t.y, i, count), y)
		}
		w.eachRow(t, count, func(x reg.VecVirtual) {
			w.mul(x, alpha, x)
			row := vectors(count)
			build.VMOVUPS(t.at(t.a, count-1, count), row[count-1])
			for i, v := range row {
				if i < count-1 {
					build.VMOVUPS(t.at(t.a, i, count), v)
				}
				w.fma(ys[i], x, v)
				build.VMOVUPS(v, t.at(t.a, i, count))
			}
		})
	})
}
