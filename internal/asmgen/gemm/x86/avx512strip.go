package x86

import (
	op "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"

	"github.com/attune/attune/internal/asmgen/gemm/spec"
)

// Eight rows need more registers than six, so with AVX-512 the frame holds the
// start of the panel and the width.
var (
	aRow3    = bPanel // three times aRow
	aTurn    = width  // from the half of the next A that was just prefetched to the other
	tileMask = reg.K1 // the lanes of a tile's last vector
)

// A tile512 is the AVX-512 code for one height and width. Its last vector is
// masked, so the same code serves at the edge of C.
type tile512 struct {
	tile
	panel, left op.Mem // the start of the panel, and the bytes of the strip still to do
}

// strip512 emits the micro-kernel.
func (g *generator) strip512(e spec.Element) {
	t := tile512{tile: g.newTile(e, registers{})}
	g.begin("Strip"+e.Name, "s", "Strip", "")
	t.masked, t.panel, t.left = true, g.AllocLocal(8), g.AllocLocal(8)
	g.MOVQ(g.field("ARow"), aRow)
	g.MOVQ(g.field("BRow"), bRow)
	g.MOVQ(g.field("NextB"), bNext)
	g.MOVQ(g.field("C"), cAt)
	g.MOVQ(g.field("B"), bAt)
	g.MOVQ(g.field("Width"), width)
	choose := g.here("choose")
	g.MOVQ(g.field("Panel"), steps)
	g.CMPQ(width, steps)
	g.CMOVQLT(width, steps)
	g.maskLast(tileMask, steps, e.Real, aTop, aLow)
	for i, height := range g.branchOnRows(e, aTop) {
		g.place(height)
		t.rows = i + 1
		for bytes := g.tiles.MaxBytes(e, t.rows); bytes > 0; bytes -= zmmBytes {
			narrower := g.label("narrower")
			g.CMPQ(steps, imm(max(bytes-zmmBytes, vectorBytes)))
			g.JLE(narrower)
			t.registers, t.vectors = registers{zmm, zmmBytes, true}, bytes/zmmBytes
			t.run(choose)
			g.place(narrower)
		}
		// Half a vector crosses fewer cache lines, and takes half the time on some processors.
		t.registers = registers{zmmHalves, vectorBytes, true}
		t.run(choose)
	}
}

// run emits the loop over tiles of one width. bAt holds the start of a panel, and
// width the bytes to do.
func (t tile512) run(choose op.LabelRef) {
	bytes := t.vectors * t.bytes
	t.Commentf("%d rows of %d bytes", t.rows, bytes)
	again := t.here("tile")
	t.MOVQ(bAt, t.panel)
	t.MOVQ(width, t.left)
	t.multiply()
	t.update()
	if bytes >= zmmBytes {
		t.MOVQ(t.panel, bAt)
		t.MOVQ(t.left, width)
		t.ADDQ(t.field("BPanel"), bAt)
		t.ADDQ(imm(bytes), cAt)
		t.SUBQ(imm(bytes), width)
		t.CMPQ(width, imm(bytes))
		t.JGE(again)
		t.TESTQ(width, width)
		t.JGT(choose)
	}
	t.leave()
}

// eightRows sets low to four rows below top, and three to thrice the stride, if
// the tile is that high. It returns the addresses of the rows.
func (t tile) eightRows(top, low, stride, three reg.Register) func(i int) op.Mem {
	if t.rows > 3 {
		t.LEAQ(indexed(stride, stride, 2), three)
	}
	if t.rows > 4 {
		t.LEAQ(indexed(top, stride, 4), low)
	}
	return func(i int) op.Mem { return fourRows([]reg.Register{top, low}[i/4], stride, three, i%4) }
}

// multiply emits the loops over k. Tiles of some height get an unrolled one for
// rows of A whose elements are adjacent.
func (t tile512) multiply() {
	t.clear(t.file[:t.sums()])
	t.MOVQ(t.field("K"), steps)
	t.prefetchC()
	t.MOVQ(t.field("A"), aTop)
	a := t.eightRows(aTop, aLow, aRow, aRow3)
	t.MOVQ(t.field("ACol"), aCol)
	t.MOVQ(t.field("NextA"), aNext)
	single, done := t.label("single"), t.label("summed")
	if t.rows*t.Parts > t.tiles.Flat.Height {
		t.unrolled(a, single, done)
	}
	t.place(single)
	t.step(a, 0, 0)
	t.advanceB()
	t.PREFETCHT0(indexed(aTop, aNext, 1))
	t.advanceA(aCol)
	t.DECQ(steps)
	t.JNE(single)
	t.place(done)
}

// unrolled emits the main loop. It falls through to single for the steps left over.
func (t tile512) unrolled(a func(int) op.Mem, single, done op.LabelRef) {
	t.CMPQ(aCol, imm(t.Size()))
	t.JNE(single)
	t.CMPQ(steps, imm(unroll))
	t.JLT(single)
	t.SUBQ(imm(unroll), steps)
	t.ADDQ(aTop, aNext)
	t.MOVQ(t.field("Later"), later)
	t.ADDQ(cAt, later)
	if t.rows > 4 {
		t.IMUL3Q(imm(t.rows/2), aRow, aTurn)
	}
	rest := t.label("rest")
	// On Intel's processors a masked load takes a multiplier's turn.
	if bytes := t.vectors * t.bytes; t.sums() == t.tiles.Tall.Height*t.tiles.Tall.Bytes/zmmBytes {
		other := t.label("other")
		t.CMPQ(bRow, imm(bytes))
		t.JNE(other)
		t.CMPQ(t.left, imm(bytes))
		t.JLT(other)
		whole := t
		whole.masked = false
		whole.mainLoop(a)
		t.JMP(rest)
		t.place(other)
	}
	t.mainLoop(a)
	t.place(rest)
	t.ADDQ(imm(unroll), steps)
	t.JEQ(done)
	t.MOVQ(t.field("ACol"), aCol)
	t.XORL(aNext.As32(), aNext.As32())
}

// mainLoop emits the unrolled loop. Without a mask, it is for a packed B. It
// prefetches B, the B that is packed next, and the next A: with more than four
// rows, its upper and its lower half in turns.
func (t tile512) mainLoop(a func(int) op.Mem) {
	bytes, nextRows, name := t.vectors*t.bytes, t.rows, "masked"
	if t.rows > 4 {
		nextRows = (t.rows + 1) / 2
	}
	if !t.masked {
		name = "unrolled"
	}
	loop := t.here(name)
	for u := range unroll {
		if t.masked {
			t.step(a, u*t.Size(), 0)
			t.advanceB()
		} else {
			t.step(a, u*t.Size(), u*bytes)
			for at := 0; at < bytes; at += lineBytes {
				t.PREFETCHT0(indexed(bAt, bNext, 1).Offset(u*bytes + at))
			}
		}
		if u < nextRows {
			t.PREFETCHT1(fourRows(aNext, aRow, aRow3, u))
		}
	}
	if !t.masked {
		t.ADDQ(imm(unroll*bytes), bAt)
	}
	idle := t.label("idle")
	t.CMPQ(later, cAt)
	t.JEQ(idle)
	for at := 0; at < bytes; at += lineBytes {
		t.PREFETCHT1(mem(later, at))
	}
	t.ADDQ(t.field("LaterStep"), later)
	t.place(idle)
	if t.rows > 4 {
		t.LEAQ(indexed(aNext, aTurn, 1).Offset(unroll*t.Size()), aNext)
		t.NEGQ(aTurn)
	} else {
		t.ADDQ(imm(unroll*t.Size()), aNext)
	}
	t.advanceA(imm(unroll * t.Size()))
	t.SUBQ(imm(unroll), steps)
	t.JGE(loop)
}

func (t tile512) advanceA(by op.Op) {
	t.ADDQ(by, aTop)
	if t.rows > 4 {
		t.ADDQ(by, aLow)
	}
}

// step adds the product of one column of A and one row of B, so many bytes on.
func (t tile512) step(a func(int) op.Mem, aDisp, bDisp int) {
	b := t.file[t.sums():][:t.vectors]
	for v := range b {
		if src := mem(bAt, bDisp+v*t.bytes); t.partial(v) {
			t.loadUnder(tileMask, t.Real, src, b[v])
		} else {
			t.VMOVUPS(src, b[v])
		}
	}
	for i := range t.rows {
		for part := range t.Parts {
			element := a(i).Offset(aDisp + part*t.Real)
			if t.vectors == 1 {
				t.fmaBroadcast(element, b[0], t.sum(i, part, 0))
				continue
			}
			t.broadcast(element, t.temp())
			for v := range b {
				t.fma(b[v], t.temp(), t.sum(i, part, v))
			}
		}
	}
}
