package x86

import (
	"fmt"

	op "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// The registers of the packing kernels.
var (
	src, dst             = reg.RSI, reg.RDI
	srcStride, dstStride = reg.RBX, reg.RDX
	count                = reg.RCX
)

func (g *generator) beginCopy(name, moreParams string) {
	g.begin(name, "c", "Copy", moreParams)
	g.MOVQ(g.field("Src"), src)
	g.MOVQ(g.field("Dst"), dst)
	g.MOVQ(g.field("SrcStride"), srcStride)
	g.MOVQ(g.field("DstStride"), dstStride)
	g.MOVQ(g.field("Lines"), count)
}

// lines emits the copy of whole lines, each ending in a masked load.
func (g *generator) lines() {
	g.beginCopy("linesVector", "")
	whole, rest, at, mask, ahead := reg.R8, reg.R9, reg.R10, reg.R11, reg.R12
	g.MOVQ(g.field("Bytes"), rest)
	g.LEAQ(mem(rest, -1), whole)
	g.ANDQ(imm(-vectorBytes), whole)
	g.SUBQ(whole, rest)
	g.maskAt(mask, rest, 0)
	g.VMOVUPS(mem(mask, 0), ymm[1])
	line, last := g.here("line"), g.label("last")
	g.LEAQ(indexed(src, srcStride, 4), ahead)
	g.XORL(at.As32(), at.As32())
	g.TESTQ(whole, whole)
	g.JEQ(last)
	vector := g.here("vector")
	g.PREFETCHT0(indexed(ahead, at, 1))
	g.VMOVUPS(indexed(src, at, 1), ymm[0])
	g.VMOVUPS(ymm[0], indexed(dst, at, 1))
	g.ADDQ(imm(vectorBytes), at)
	g.CMPQ(at, whole)
	g.JLT(vector)
	g.place(last)
	g.PREFETCHT0(indexed(ahead, at, 1))
	g.VMASKMOVPS(indexed(src, at, 1), ymm[1], ymm[0])
	g.VMOVUPS(ymm[0], indexed(dst, at, 1))
	g.ADDQ(srcStride, src)
	g.ADDQ(dstStride, dst)
	g.DECQ(count)
	g.JNE(line)
	g.leave()
}

// panels emits the copy into panels, for each width. It reads four lines at a
// time, and prefetches those eight further on.
func (g *generator) panels() {
	g.beginCopy("panelsVector", ", width int")
	g.Load(g.Param("width"), reg.R8)
	for _, bytes := range g.tiles.PanelWidths() {
		other := g.label("other")
		g.CMPQ(reg.R8, imm(bytes))
		g.JNE(other)
		g.panelLines(bytes, 4)
		g.panelLines(bytes, 1)
		g.leave()
		g.place(other)
	}
	g.UD2()
}

// panelLines emits a loop that copies so many lines at a time while it can.
func (g *generator) panelLines(bytes, lines int) {
	from, to, left, three, ahead := reg.R9, reg.R10, reg.R11, reg.R12, reg.R13
	line := func(base reg.Register, i int) op.Mem { return fourRows(base, srcStride, three, i) }
	g.LEAQ(indexed(srcStride, srcStride, 2), three)
	group, done := g.here("group"), g.label("done")
	g.CMPQ(count, imm(lines))
	g.JLT(done)
	g.MOVQ(src, from)
	g.MOVQ(dst, to)
	g.MOVQ(g.field("Bytes"), left)
	panel := g.here("panel")
	g.LEAQ(indexed(from, srcStride, 8), ahead)
	for i := range lines {
		for at, v := 0, sized(ymm[0], g.tiles.Vector); at < bytes; at += g.tiles.Vector {
			if at%lineBytes == 0 {
				g.PREFETCHT1(line(ahead, i).Offset(at))
			}
			g.VMOVUPS(line(from, i).Offset(at), v)
			g.VMOVUPS(v, mem(to, i*bytes+at))
		}
	}
	g.ADDQ(imm(bytes), from)
	g.ADDQ(dstStride, to)
	g.SUBQ(imm(bytes), left)
	g.JGT(panel)
	g.LEAQ(indexed(src, srcStride, lines), src)
	g.ADDQ(imm(lines*bytes), dst)
	g.SUBQ(imm(lines), count)
	g.JMP(group)
	g.place(done)
}

// transpose emits the transposition of a vector's worth of lines, for elements
// of the given size. It prefetches the same number of lines further on.
func (g *generator) transpose(size int) {
	g.beginCopy(fmt.Sprintf("transpose%d", size), "")
	lines := []reg.GPPhysical{src, reg.R8, reg.R9, reg.R10, reg.R11, reg.R12, reg.R13, reg.R14}[:vectorBytes/size]
	g.clampedLines(lines, srcStride, count)
	g.IMUL3Q(imm(len(lines)), srcStride, srcStride)
	g.MOVQ(g.field("Bytes"), count)
	chunks := []int{lineBytes, 16}
	if size < 16 {
		chunks = append(chunks, size)
	}
	for _, chunk := range chunks {
		loop, done := g.here("chunk"), g.label("done")
		g.CMPQ(count, imm(chunk))
		g.JLT(done)
		for at := 0; at < chunk; at += 16 {
			for _, row := range g.transposeBlock(lines, at, min(chunk, 16))[:min(chunk, 16)/size] {
				g.VMOVUPS(row, mem(dst, 0))
				g.ADDQ(dstStride, dst)
			}
		}
		for _, line := range lines {
			if chunk == lineBytes {
				g.PREFETCHT1(indexed(line, srcStride, 1))
			}
			g.ADDQ(imm(chunk), line)
		}
		g.SUBQ(imm(chunk), count)
		g.JMP(loop)
		g.place(done)
	}
	g.leave()
}

// transposeBlock loads up to 16 bytes of each line, and returns them as rows.
// Loading into both halves of a register leaves only shuffles within halves.
func (g *generator) transposeBlock(lines []reg.GPPhysical, at, bytes int) []reg.VecPhysical {
	half := len(lines) / 2
	in, t := ymm[:half], ymm[4:8]
	for i, y := range in {
		g.move(bytes, mem(lines[i], at), y.AsX())
		var upper op.Op = mem(lines[i+half], at)
		if bytes < 16 {
			g.move(bytes, upper, t[0].AsX())
			upper = t[0].AsX()
		}
		g.VINSERTF128(op.U8(1), upper, y, y)
	}
	switch half {
	case 2:
		g.VUNPCKLPD(in[1], in[0], t[0])
		g.VUNPCKHPD(in[1], in[0], t[1])
		return t[:2]
	case 4:
		for i := range 2 {
			g.VUNPCKLPS(in[2*i+1], in[2*i], t[i])
			g.VUNPCKHPS(in[2*i+1], in[2*i], t[2+i])
		}
		for i := range 2 {
			g.VUNPCKLPD(t[2*i+1], t[2*i], in[2*i])
			g.VUNPCKHPD(t[2*i+1], t[2*i], in[2*i+1])
		}
	}
	return in
}
