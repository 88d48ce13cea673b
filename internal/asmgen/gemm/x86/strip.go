package x86

import (
	op "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"

	"github.com/attune/attune/internal/asmgen/gemm/spec"
)

// The registers of a strip.
var (
	aTop   = reg.RSI // rows 0 to 2 of A, at the current k
	aLow   = reg.RDI // rows 3 to 5
	aRow   = reg.R8
	aCol   = reg.R9
	bAt    = reg.RBX // the current row of the panel
	bRow   = reg.R10
	bPanel = reg.R11 // the start of the panel
	bNext  = reg.R12
	aNext  = reg.R13 // what to prefetch of A; in a masked tile, the address of the mask
	cAt    = reg.RDX // the tile
	steps  = reg.RCX
	width  = reg.R14 // bytes of the strip still to do

	// Before and after the loop over k, C is addressed as A is within it.
	cLow, cRow = aLow, aTop
	// The unrolled loop knows the stride of A's columns.
	later = aCol
)

const unroll = 4

// registers describes the vector registers that a tile uses.
type registers struct {
	file    []reg.VecPhysical
	bytes   int  // in each
	opmasks bool // AVX-512: tileMask is for the last vector of a row
}

// A tile is the code for one height and width.
type tile struct {
	*generator
	arithmetic
	spec.Element
	registers
	rows, vectors int
	masked        bool   // the last vector is partly filled
	signs         op.Mem // see spec.Element.SignWord
}

// strip emits the micro-kernel: a tile for every height and width, and the
// branches that lead to them.
func (g *generator) strip(e spec.Element) {
	t := g.newTile(e, registers{ymm, vectorBytes, false})
	for i, height := range g.beginStrip(e) {
		t.rows = i + 1
		t.height(height)
	}
}

func (g *generator) newTile(e spec.Element, r registers) tile {
	t := tile{generator: g, arithmetic: g.arithmetic(e), Element: e, registers: r}
	if e.Parts == 2 {
		t.signs = g.table("signs"+e.Name, e.SignWord, spec.SignWords)
	}
	return t
}

// beginStrip starts a micro-kernel, and returns the labels that it branches to for
// each height. The first must be placed next.
func (g *generator) beginStrip(e spec.Element) []op.LabelRef {
	g.begin("Strip"+e.Name, "s", "Strip", "")
	g.MOVQ(g.field("ARow"), aRow)
	g.MOVQ(g.field("ACol"), aCol)
	g.MOVQ(g.field("B"), bPanel)
	g.MOVQ(g.field("BRow"), bRow)
	g.MOVQ(g.field("NextB"), bNext)
	g.MOVQ(g.field("C"), cAt)
	g.MOVQ(g.field("Width"), width)
	return g.branchOnRows(e, steps)
}

// branchOnRows returns a label for each height. The first must be placed next.
func (g *generator) branchOnRows(e spec.Element, spare reg.Register) []op.LabelRef {
	g.MOVQ(g.field("Rows"), spare)
	heights := make([]op.LabelRef, g.tiles.MaxRows(e))
	for rows := len(heights); rows >= 1; rows-- {
		heights[rows-1] = g.label("height")
		if rows > 1 {
			g.CMPQ(spare, imm(rows))
			g.JEQ(heights[rows-1])
		}
	}
	return heights
}

// height emits the tiles of t.rows rows.
func (t tile) height(choose op.LabelRef) {
	t.place(choose)
	t.MOVQ(t.field("Panel"), steps)
	t.CMPQ(width, steps)
	t.CMOVQLT(width, steps)
	var whole, partial []op.LabelRef
	for bytes := vectorBytes; bytes <= t.tiles.MaxBytes(t.Element, t.rows); bytes += vectorBytes {
		whole, partial = append(whole, t.label("whole")), append(partial, t.label("partial"))
		t.CMPQ(steps, imm(bytes))
		t.JEQ(whole[len(whole)-1])
		t.JLT(partial[len(whole)-1])
	}
	t.UD2()
	for v := range whole {
		t.vectors, t.masked = v+1, false
		t.Commentf("%d rows of %d vectors", t.rows, t.vectors)
		t.place(whole[v])
		t.multiply()
		t.update()
		t.ADDQ(t.field("BPanel"), bPanel)
		t.ADDQ(imm(t.vectors*vectorBytes), cAt)
		t.SUBQ(imm(t.vectors*vectorBytes), width)
		t.CMPQ(width, imm(t.vectors*vectorBytes))
		t.JGE(whole[v])
		t.TESTQ(width, width)
		t.JNE(choose)
		t.leave()

		t.masked = true
		t.Commentf("%d rows of %d vectors, the last masked", t.rows, t.vectors)
		t.place(partial[v])
		t.maskAt(aNext, width, v*vectorBytes)
		t.multiply()
		t.update()
		t.leave()
	}
}

// sum is the accumulator of vector v of row i. Part 1 is for the imaginary parts of A.
func (t tile) sum(i, part, v int) reg.VecPhysical { return t.file[(i*t.Parts+part)*t.vectors+v] }

func (t tile) sums() int { return t.rows * t.Parts * t.vectors }

// rowOf addresses row i of a matrix whose rows 0 and 3 are at top and low.
func rowOf(top, low, stride reg.Register, i int) op.Mem {
	if i >= 3 {
		top = low
	}
	return indexed(top, stride, i%3)
}

// pointLow sets low to three rows below top, if the tile is that high.
func (g *generator) pointLow(rows int, top, low, stride reg.Register) {
	if rows > 3 {
		g.LEAQ(indexed(top, stride, 2), low)
		g.ADDQ(stride, low)
	}
}

func (g *generator) pointAtC(rows int) {
	g.MOVQ(g.field("CRow"), cRow)
	g.pointLow(rows, cAt, cLow, cRow)
}

// rowsOfC sets the registers for C, and returns the addresses of its rows.
func (t tile) rowsOfC() func(i int) op.Mem {
	if t.opmasks {
		t.MOVQ(t.field("CRow"), cRow)
		return t.eightRows(cAt, cLow, cRow, aNext)
	}
	t.pointAtC(t.rows)
	return func(i int) op.Mem { return rowOf(cAt, cLow, cRow, i) }
}

// multiply emits the loops over k. Whole tiles of some size get an unrolled one
// for rows of A whose elements are adjacent.
func (t tile) multiply() {
	t.clear(ymm[:t.sums()])
	t.MOVQ(t.field("K"), steps)
	t.prefetchC()
	t.MOVQ(t.field("A"), aTop)
	t.pointLow(t.rows, aTop, aLow, aRow)
	t.MOVQ(bPanel, bAt)
	single, done := t.label("single"), t.label("summed")
	if !t.masked {
		t.MOVQ(t.field("NextA"), aNext)
		if t.sums() >= 5 {
			t.unrolled(single, done)
		}
	} else if t.holdsMask() {
		t.VMOVUPS(mem(aNext, 0), ymm[14])
	}
	t.place(single)
	t.step(0, 0)
	t.advanceB()
	if !t.masked {
		t.PREFETCHT0(indexed(aTop, aNext, 1))
	}
	t.advanceA(t.rows, aCol)
	t.DECQ(steps)
	t.JNE(single)
	t.place(done)
}

// prefetchC fetches the tile, if the loop over k is long enough to hide that.
func (t tile) prefetchC() {
	short := t.label("short")
	t.CMPQ(steps, imm(48))
	t.JLT(short)
	c, bytes := t.rowsOfC(), t.vectors*t.bytes
	for i := range t.rows {
		for at := 0; at < bytes; at += lineBytes {
			t.PREFETCHT0(c(i).Offset(at))
		}
		t.PREFETCHT0(c(i).Offset(bytes - 1))
	}
	t.place(short)
}

// unrolled emits the main loop. It falls through to single for the steps left
// over. Tiles take turns to prefetch the upper and lower half of the next A.
func (t tile) unrolled(single, done op.LabelRef) {
	t.CMPQ(aCol, imm(t.Size()))
	t.JNE(single)
	t.CMPQ(steps, imm(unroll))
	t.JLT(single)
	half := (t.rows + 1) / 2
	upper := t.label("upper")
	t.ADDQ(aTop, aNext)
	t.TESTQ(imm(t.vectors*vectorBytes&-(t.vectors*vectorBytes)), width)
	t.JEQ(upper)
	for range t.rows - half {
		t.ADDQ(aRow, aNext)
	}
	t.place(upper)
	t.SUBQ(imm(unroll), steps)
	rest := t.label("rest")
	if t.sums() >= 10 {
		strided := t.label("strided")
		t.CMPQ(bRow, imm(t.vectors*vectorBytes))
		t.JNE(strided)
		t.CMPQ(bNext, imm(spec.FarAhead))
		t.JGE(strided)
		withLater := t.label("later")
		t.CMPQ(t.field("LaterStep"), imm(0))
		t.JNE(withLater)
		t.mainLoop(half, true, false)
		t.JMP(rest)
		t.place(withLater)
		t.MOVQ(t.field("Later"), later)
		t.ADDQ(cAt, later)
		t.mainLoop(half, true, true)
		t.MOVQ(t.field("ACol"), aCol)
		t.JMP(rest)
		t.place(strided)
	}
	t.mainLoop(half, false, false)
	t.place(rest)
	t.ADDQ(imm(unroll), steps)
	t.JEQ(done)
	t.XORL(aNext.As32(), aNext.As32())
}

// mainLoop emits the unrolled loop, which prefetches so many rows of the next A.
// A packed B is one stream, and needs neither a stride nor a prefetch, which
// leaves time for Strip.Later. That costs a few percent even if it is idle, and so
// has a loop of its own.
func (t tile) mainLoop(nextRows int, packed, withLater bool) {
	loop := t.here("unrolled")
	for u := range unroll {
		if packed {
			t.step(u*t.Size(), u*t.vectors*vectorBytes)
		} else {
			t.step(u*t.Size(), 0)
			t.advanceB()
		}
		if u < nextRows {
			t.PREFETCHT1(indexed(aNext, aRow, u))
		}
	}
	if withLater {
		for at := 0; at < t.vectors*vectorBytes; at += lineBytes {
			t.PREFETCHT1(mem(later, at))
		}
		t.ADDQ(t.field("LaterStep"), later)
	}
	if packed {
		t.ADDQ(imm(unroll*t.vectors*vectorBytes), bAt)
	}
	t.ADDQ(imm(unroll*t.Size()), aNext)
	t.advanceA(t.rows, imm(unroll*t.Size()))
	t.SUBQ(imm(unroll), steps)
	t.JGE(loop)
}

func (g *generator) advanceA(rows int, by op.Op) {
	g.ADDQ(by, aTop)
	if rows > 3 {
		g.ADDQ(by, aLow)
	}
}

// holdsMask reports whether Y14 is free to keep the mask during the loop.
func (t tile) holdsMask() bool { return t.sums()+t.vectors <= 14 }

// step adds the product of one column of A and one row of B, so many bytes on.
func (t tile) step(aDisp, bDisp int) {
	b, a := ymm[t.sums():][:t.vectors], ymm[15]
	for v := range b {
		src := mem(bAt, bDisp+v*vectorBytes)
		switch {
		case !t.partial(v):
			t.VMOVUPS(src, b[v])
		case t.holdsMask():
			t.VMASKMOVPS(src, ymm[14], b[v])
		default:
			t.loadMasked(src, aNext, b[v])
		}
	}
	for i := range t.rows {
		for part := range t.Parts {
			t.broadcast(rowOf(aTop, aLow, aRow, i).Offset(aDisp+part*t.Real), a)
			for v := range b {
				t.fma(b[v], a, t.sum(i, part, v))
			}
		}
	}
}

func (t tile) advanceB() {
	if t.vectors > 1 {
		for at := 0; at < t.vectors*t.bytes; at += lineBytes {
			t.PREFETCHT0(indexed(bAt, bNext, 1).Offset(at))
		}
	}
	t.ADDQ(bRow, bAt)
}

func (t tile) partial(v int) bool { return t.masked && v == t.vectors-1 }
