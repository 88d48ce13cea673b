package main

import (
	"fmt"

	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"

	"github.com/attune/attune/internal/asmgen/amd64"
)

// dotRows is the number of rows that share each load of x.
const dotRows = 4

// maskTable emits a vector of ones and then one of zeros. The vector that
// starts n bytes before the middle selects the first n bytes.
func maskTable() operand.Mem {
	table := build.GLOBL("masks", build.RODATA|build.NOPTR)
	for offset := 0; offset < 2*vectorBytes; offset += 8 {
		var bits uint64
		if offset < vectorBytes {
			bits = ^bits
		}
		build.DATA(offset, operand.U64(bits))
	}
	return table
}

func (w width) dots(masks operand.Mem) {
	amd64.Kernel("dots"+w.name, fmt.Sprintf("func(out, a, x *%s, bytes, stride, groups int)", w.element))
	out, a, x := amd64.Integer("out"), amd64.Integer("a"), amd64.Integer("x")
	whole, stride, groups := amd64.Integer("bytes"), amd64.Integer("stride"), amd64.Integer("groups")

	build.Comment("Each row is some pairs of vectors, perhaps one more, and a masked rest.")
	rest, pairs, table, mask := build.GP64(), build.GP64(), build.GP64(), build.YMM()
	build.MOVQ(whole, rest)
	build.ANDQ(operand.Imm(vectorBytes-1), rest)
	build.SUBQ(rest, whole)
	build.MOVQ(whole, pairs)
	build.ANDQ(operand.I8(-2*vectorBytes), pairs)
	build.LEAQ(masks, table)
	build.SUBQ(rest, table)
	build.VMOVUPS(operand.Mem{Base: table, Disp: vectorBytes}, mask)

	build.Label("group")
	rows := [dotRows]reg.Register{a}
	for i := 1; i < dotRows; i++ {
		rows[i] = build.GP64()
		build.LEAQ(operand.Mem{Base: rows[i-1], Index: stride, Scale: 1}, rows[i])
	}
	sums := vectors(2 * dotRows)
	for _, sum := range sums {
		build.VXORPS(sum, sum, sum)
	}
	offset := build.GP64()
	build.XORQ(offset, offset)
	at := func(base reg.Register, half int) operand.Mem {
		return operand.Mem{Base: base, Index: offset, Scale: 1, Disp: half * vectorBytes}
	}
	step := func(halves int) {
		for half := range halves {
			v := build.YMM()
			build.VMOVUPS(at(x, half), v)
			for i, row := range rows {
				w.fma(at(row, half), v, sums[half*dotRows+i])
			}
		}
		build.ADDQ(operand.Imm(uint64(halves*vectorBytes)), offset)
	}

	build.JMP(operand.LabelRef("more"))
	build.Label("pair")
	step(2)
	build.Label("more")
	build.CMPQ(offset, pairs)
	build.JLT(operand.LabelRef("pair"))
	build.CMPQ(offset, whole)
	build.JEQ(operand.LabelRef("rest"))
	step(1)

	build.Label("rest")
	build.TESTQ(rest, rest)
	build.JZ(operand.LabelRef("reduce"))
	v := build.YMM()
	w.maskedLoad(at(x, 0), mask, v)
	for i, row := range rows {
		entries := build.YMM()
		w.maskedLoad(at(row, 0), mask, entries)
		w.fma(entries, v, sums[dotRows+i])
	}

	build.Label("reduce")
	for i := range dotRows {
		w.add(sums[dotRows+i], sums[i], sums[i])
	}
	w.storeTotals(sums[:dotRows], out)
	build.ADDQ(operand.Imm(uint64(dotRows*w.bytes)), out)
	build.LEAQ(operand.Mem{Base: a, Index: stride, Scale: dotRows}, a)
	build.DECQ(groups)
	build.JNZ(operand.LabelRef("group"))
	amd64.Leave()
}

// storeTotals stores at out the total of each of the four vectors.
func (w width) storeTotals(sums []reg.VecVirtual, out reg.Register) {
	w.pairs(sums[1], sums[0], sums[0])
	w.pairs(sums[3], sums[2], sums[2])
	halves := []reg.VecVirtual{sums[0], sums[2]}
	if w.bytes == 4 {
		w.pairs(sums[2], sums[0], sums[0])
		halves = halves[:1]
	}
	for i, v := range halves {
		high := build.XMM()
		build.VEXTRACTF128(operand.Imm(1), v, high)
		w.add(high, v.AsX(), high)
		build.VMOVUPS(high, operand.Mem{Base: out, Disp: i * vectorBytes / 2})
	}
}
