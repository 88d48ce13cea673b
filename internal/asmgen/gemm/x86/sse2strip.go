package x86

import (
	op "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"

	"github.com/attune/attune/internal/asmgen/gemm/spec"
)

// inPanel holds the bytes of a panel that are still to do. bPanel moves along with it.
var inPanel = aNext

// The registers that are free once a piece's sums are complete.
var factorRe, factorIm, oldC, temp = ymm[12], ymm[13], ymm[14], ymm[15]

// A piece is the SSE2 code for all the rows of a strip and a few bytes of a panel.
// The registers hold half of a tile, and there are no masks, so a panel is done
// in pieces whose widths are powers of two.
type piece struct {
	sse2
	rows, bytes int
	signs       op.Mem // see spec.Element.SignWord
}

func (s sse2) strip() {
	p := piece{sse2: s}
	if s.Parts == 2 {
		p.signs = s.table("signs"+s.Name, s.SignWord, spec.SignWords)
	}
	for i, height := range s.beginStrip(s.Element) {
		p.rows = i + 1
		p.height(height)
	}
}

// height emits the loop over the panels, for p.rows rows.
func (p piece) height(panel op.LabelRef) {
	p.place(panel)
	p.MOVQ(p.field("Panel"), inPanel)
	p.CMPQ(width, inPanel)
	p.CMOVQLT(width, inPanel)
	p.SUBQ(inPanel, width)
	widest := 2 * halfBytes
	if p.rows*p.Parts <= 2 {
		widest *= 2
	}
	for p.bytes = widest; p.bytes >= p.Size(); p.bytes /= 2 {
		again, narrower := p.here("piece"), p.label("narrower")
		p.CMPQ(inPanel, imm(p.bytes))
		p.JLT(narrower)
		p.multiply()
		p.update()
		p.ADDQ(imm(p.bytes), bPanel)
		p.ADDQ(imm(p.bytes), cAt)
		p.SUBQ(imm(p.bytes), inPanel)
		p.JMP(again)
		p.place(narrower)
	}
	p.SUBQ(p.field("Panel"), bPanel)
	p.ADDQ(p.field("BPanel"), bPanel)
	p.TESTQ(width, width)
	p.JNE(panel)
	p.RET()
}

func (p piece) vectors() int { return max(p.bytes/halfBytes, 1) }

// sum is the accumulator of vector v of row i. Part 1 is for the imaginary parts of A.
func (p piece) sum(i, part, v int) reg.Register { return xmm((i*p.Parts+part)*p.vectors() + v) }

// multiply emits the loop over k.
func (p piece) multiply() {
	sums, last := p.rows*p.Parts*p.vectors(), p.vectors()-1
	p.clear(sums)
	p.MOVQ(p.field("K"), steps)
	p.MOVQ(p.field("A"), aTop)
	p.pointLow(p.rows, aTop, aLow, aRow)
	p.MOVQ(bPanel, bAt)
	step, a, product := p.here("step"), xmm(14), xmm(15)
	for v := range p.vectors() {
		p.move(p.bytes, mem(bAt, v*halfBytes), xmm(sums+v))
	}
	for i := range p.rows {
		for part := range p.Parts {
			p.broadcast(rowOf(aTop, aLow, aRow, i).Offset(part*p.Real), a)
			for v := range last {
				p.MOVAPS(a, product)
				p.mul(xmm(sums+v), product)
				p.add(product, p.sum(i, part, v))
			}
			p.mul(xmm(sums+last), a)
			p.add(a, p.sum(i, part, last))
		}
	}
	p.PREFETCHT0(indexed(bAt, bNext, 1))
	p.ADDQ(bRow, bAt)
	p.advanceA(p.rows, aCol)
	p.DECQ(steps)
	p.JNE(step)
}

// each visits the vectors of the piece.
func (p piece) each(visit func(sum reg.Register, c op.Mem)) {
	for i := range p.rows {
		for v := range p.vectors() {
			visit(p.sum(i, 0, v), rowOf(cAt, cLow, cRow, i).Offset(v*halfBytes))
		}
	}
}

// update emits C = alpha·sums + beta·C.
func (p piece) update() {
	p.MOVQ(p.field("Update"), updateAt)
	p.MOVQ(updateField("flags"), flags)
	if p.Parts == 2 {
		p.joinParts()
	}
	scaled, general, store := p.label("scaled"), p.label("general"), p.label("store")
	p.TESTQ(imm(spec.AlphaOne), flags)
	p.JNE(scaled)
	p.loadFactor("alpha")
	p.each(func(sum reg.Register, _ op.Mem) { p.scale(sum) })
	p.place(scaled)

	p.pointAtC(p.rows)
	p.TESTQ(imm(spec.BetaZero), flags)
	p.JNE(store)
	p.TESTQ(imm(spec.BetaOne), flags)
	p.JEQ(general)
	p.each(func(sum reg.Register, c op.Mem) {
		p.move(p.bytes, c, oldC.AsX())
		p.add(oldC.AsX(), sum)
	})
	p.JMP(store)
	p.place(general)
	p.loadFactor("beta")
	p.each(func(sum reg.Register, c op.Mem) {
		p.move(p.bytes, c, oldC.AsX())
		p.scale(oldC.AsX())
		p.add(oldC.AsX(), sum)
	})
	p.place(store)
	p.each(func(sum reg.Register, c op.Mem) { p.move(p.bytes, sum, c) })
}

// joinParts makes complex sums of those for the real and imaginary parts of A.
func (p piece) joinParts() {
	signs := p.pointAtSigns(p.signs)
	p.MOVUPS(signs, factorRe.AsX())
	p.MOVUPS(signs.Offset(vectorBytes), factorIm.AsX())
	for i := range p.rows {
		for v := range p.vectors() {
			re, im := p.sum(i, 0, v), p.sum(i, 1, v)
			p.swapParts(im)
			p.XORPS(factorRe.AsX(), re)
			p.XORPS(factorIm.AsX(), im)
			p.add(im, re)
		}
	}
}

// loadFactor negates the imaginary part in the lanes of real parts.
func (p piece) loadFactor(name string) {
	p.broadcast(updateField(name), factorRe.AsX())
	if p.Parts == 2 {
		p.broadcast(updateField(name).Offset(p.Real), factorIm.AsX())
		p.MOVUPS(p.signs.Offset(vectorBytes), temp.AsX())
		p.XORPS(temp.AsX(), factorIm.AsX())
	}
}

// scale multiplies x by the factor last loaded.
func (p piece) scale(x reg.Register) {
	if p.Parts == 1 {
		p.mul(factorRe.AsX(), x)
		return
	}
	p.MOVAPS(x, temp.AsX())
	p.swapParts(temp.AsX())
	p.mul(factorIm.AsX(), temp.AsX())
	p.mul(factorRe.AsX(), x)
	p.add(temp.AsX(), x)
}
