package neon

import (
	"fmt"

	"github.com/attune/attune/internal/asmgen/gemm/spec"
)

// The registers of the packing kernels.
const (
	src, dst             = "R1", "R9"
	srcStride, dstStride = "R10", "R11"
	count, left          = "R12", "R13"
)

func (g *generator) beginCopy(name string, params int) {
	g.begin(name, "c", "Copy", params)
	for _, f := range [][2]string{{"Src", src}, {"Dst", dst}, {"SrcStride", srcStride}, {"DstStride", dstStride}, {"Lines", count}} {
		g.field(f[0], f[1])
	}
}

// panels emits the copy into panels, for each width.
func (g *generator) panels() {
	const from, to, panelWidth = "R2", "R3", "R4"
	g.beginCopy("panelsVector", 2)
	g.op("MOVD width+8(FP), %s", panelWidth)
	for _, bytes := range spec.Small.PanelWidths() {
		other := g.label("other")
		g.branch(panelWidth, "NE", bytes, other)
		line := g.here("line")
		g.op("MOVD %s, %s", src, from)
		g.op("MOVD %s, %s", dst, to)
		g.field("Bytes", left)
		panel := g.here("panel")
		for at := 0; at < bytes; at += vectorBytes {
			g.load(vectorBytes, from, at, at/vectorBytes)
		}
		for at := 0; at < bytes; at += vectorBytes {
			g.store(vectorBytes, at/vectorBytes, to, at)
		}
		g.op("ADD $%d, %s", bytes, from)
		g.op("ADD %s, %s", dstStride, to)
		g.op("SUBS $%d, %s", bytes, left)
		g.op("BGT %s", panel)
		g.op("ADD %s, %s", srcStride, src)
		g.op("ADD $%d, %s", bytes, dst)
		g.op("SUBS $1, %s", count)
		g.op("BGT %s", line)
		g.op("RET")
		g.place(other)
	}
	g.op("UNDEF")
}

// transpose emits the transposition of two vectors' worth of lines, for elements
// of the given size.
func (g *generator) transpose(size int) {
	g.beginCopy(fmt.Sprintf("transpose%d", size), 1)
	lanes := vectorBytes / size
	lines := []string{src, "R2", "R3", "R4", "R5", "R6", "R7", "R8"}[:2*lanes]
	g.clampedLines(lines, srcStride, count)
	g.field("Bytes", left)
	for _, bytes := range []int{vectorBytes, size}[:min(2, lanes)] {
		loop, done := g.here("chunk"), g.label("done")
		g.branch(left, "LT", bytes, done)
		for v, line := range lines {
			g.op("%s.P %d(%s), F%d", moves[bytes], bytes, line, v)
		}
		low, high := g.transposeSquare(0, lanes), g.transposeSquare(lanes, lanes)
		for row := range bytes / size {
			g.op("FSTPQ (F%d, F%d), (%s)", low+row, high+row, dst)
			g.op("ADD %s, %s", dstStride, dst)
		}
		g.op("SUB $%d, %s", bytes, left)
		g.op("B %s", loop)
		g.place(done)
	}
	g.op("RET")
}

// transposeSquare transposes so many registers of so many lanes, from first, by
// perfect shuffles. It returns the first register of the result.
func (g *generator) transposeSquare(first, lanes int) int {
	arrangement := map[int]string{2: "D2", 4: "S4"}[lanes]
	for n := lanes; n > 1; n, first = n/2, first+8 {
		for i := range lanes {
			g.op("VZIP%d V%d.%s, V%d.%[3]s, V%[5]d.%[3]s", 1+i%2, first+lanes/2+i/2, arrangement, first+i/2, first+8+i)
		}
	}
	return first
}
