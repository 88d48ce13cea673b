package x86

import (
	op "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"

	"github.com/attune/attune/internal/asmgen/gemm/spec"
)

// The registers of the dot-product kernels.
var (
	xLines        = []reg.GPPhysical{reg.RSI, reg.R8, reg.R9, reg.R10}
	yAt, yStride  = reg.RDI, reg.R11
	xAt, xLeft    = reg.RBX, reg.R12 // the offset into the lines; the lines still to do
	out, tailMask = reg.RDX, reg.R13
	wholeBytes    = reg.R14
	spare         = reg.RCX
)

// A dotGroup is the code for a few lines of X and a fixed number of lines of Y.
type dotGroup struct {
	*generator
	arithmetic
	spec.Element
	registers
	xs, ys int
}

func (g *generator) beginDots(e spec.Element) {
	g.begin("dots"+e.Name, "d", "Dots", "")
	g.MOVQ(g.field("X"), xLines[0])
	g.MOVQ(g.field("XLines"), xLeft)
	g.MOVQ(g.field("YStride"), yStride)
	g.MOVQ(g.field("Out"), out)
}

// eachYLines emits the code for each number of lines of Y, and the branches to it.
func (g *generator) eachYLines(emit func(ys int)) {
	for ys := 1; ys <= spec.MaxDots; ys++ {
		other := g.label("other")
		g.CMPQ(g.field("YLines"), imm(ys))
		g.JNE(other)
		emit(ys)
		g.place(other)
	}
	g.UD2()
}

func (g *generator) dots(e spec.Element) {
	g.beginDots(e)
	g.MOVQ(g.field("Bytes"), spare)
	g.LEAQ(mem(spare, -1), wholeBytes)
	g.ANDQ(imm(-vectorBytes), wholeBytes)
	g.SUBQ(wholeBytes, spare)
	g.maskAt(tailMask, spare, 0)
	g.eachYLines(func(ys int) {
		d := dotGroup{g, g.arithmetic(e), e, registers{ymm, vectorBytes, false}, min(4, 12/ys), ys}
		d.emit(func(src op.Mem, dst reg.VecPhysical) { g.loadMasked(src, tailMask, dst) }, d.reduce)
	})
}

func (d dotGroup) sum(x, y int) reg.VecPhysical { return d.file[y*d.xs+min(x, d.xs-1)] }

// startGroup starts the loop over groups of so many lines of X. clear emits what clears the sums.
func (g *generator) startGroup(xs int, clear func()) (group op.LabelRef) {
	group = g.here("group")
	g.MOVQ(g.field("XStride"), spare)
	g.clampedLines(xLines[:xs], spare, xLeft)
	clear()
	g.MOVQ(g.field("Y"), yAt)
	g.LEAQ(indexed(yStride, yStride, 2), spare)
	g.XORL(xAt.As32(), xAt.As32())
	return group
}

// endGroup ends that loop. store emits what stores the totals for a line of Y.
func (g *generator) endGroup(group op.LabelRef, e spec.Element, xs, ys int, store func(y int, to op.Mem)) {
	g.MOVQ(out, spare)
	for y := range ys {
		store(y, mem(spare, 0))
		g.ADDQ(g.field("OutStride"), spare)
	}
	g.ADDQ(imm(xs*e.Real), out)
	g.MOVQ(xLines[xs-1], xLines[0])
	g.ADDQ(g.field("XStride"), xLines[0])
	g.SUBQ(imm(xs), xLeft)
	g.JGT(group)
}

func (d dotGroup) emit(loadTail func(op.Mem, reg.VecPhysical), reduce func(y int) reg.Register) {
	group := d.startGroup(d.xs, func() { d.clear(d.file[:d.xs*d.ys]) })
	tail := d.label("tail")
	d.TESTQ(wholeBytes, wholeBytes)
	d.JEQ(tail)
	loop := d.here("vector")
	d.step(func(src op.Mem, dst reg.VecPhysical) { d.VMOVUPS(src, dst) })
	d.ADDQ(imm(d.bytes), xAt)
	d.ADDQ(imm(d.bytes), yAt)
	d.CMPQ(xAt, wholeBytes)
	d.JLT(loop)
	d.place(tail)
	d.step(loadTail)
	d.endGroup(group, d.Element, d.xs, d.ys, func(y int, to op.Mem) { d.VMOVUPS(reduce(y), to) })
	d.leave()
}

// yLine addresses a line of Y, while spare holds three times their stride.
func yLine(y int) op.Mem { return fourRows(yAt, yStride, spare, y) }

// step multiplies one vector of every line. The side with fewer lines stays in
// registers while the other passes through the last.
func (d dotGroup) step(load func(op.Mem, reg.VecPhysical)) {
	xAddress := func(x int) op.Mem { return indexed(xLines[x], xAt, 1) }
	held, passing, heldAt, passingAt, sum := d.xs, d.ys, xAddress, yLine, d.sum
	if d.ys < d.xs {
		held, passing, heldAt, passingAt = d.ys, d.xs, yLine, xAddress
		sum = func(y, x int) reg.VecPhysical { return d.sum(x, y) }
	}
	kept, last := d.file[len(d.file)*3/4:], d.file[len(d.file)-1]
	for h := range held {
		load(heldAt(h), kept[h])
	}
	for p := range passing {
		load(passingAt(p), last)
		for h := range held {
			d.fma(kept[h], last, sum(h, p))
		}
	}
}

// reduce adds up the lanes of the four sums for line y, and returns a register
// that holds the four totals.
func (d dotGroup) reduce(y int) reg.Register {
	p, q, r := ymm[12], ymm[13], ymm[14]
	if d.Real == 4 {
		d.VHADDPS(d.sum(1, y), d.sum(0, y), p)
		d.VHADDPS(d.sum(3, y), d.sum(2, y), q)
		d.VHADDPS(q, p, p)
		d.VEXTRACTF128(op.U8(1), p, q.AsX())
		d.add(q.AsX(), p.AsX(), p.AsX())
		return p.AsX()
	}
	d.VHADDPD(d.sum(1, y), d.sum(0, y), p)
	d.VHADDPD(d.sum(3, y), d.sum(2, y), q)
	d.VPERM2F128(op.U8(0x21), q, p, r)
	d.VBLENDPD(op.U8(0xc), q, p, p)
	d.add(r, p, p)
	return p
}
