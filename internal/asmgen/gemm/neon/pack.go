package neon

import (
	"fmt"

	"github.com/attune/attune/internal/asmgen/arm64"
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
	g.Op("MOVD width+8(FP), %s", panelWidth)
	for _, bytes := range spec.Small.PanelWidths() {
		other := g.label("other")
		g.Branch(panelWidth, "NE", arm64.Constant(bytes), other)
		line := g.here("line")
		g.Op("MOVD %s, %s", src, from)
		g.Op("MOVD %s, %s", dst, to)
		g.field("Bytes", left)
		panel := g.here("panel")
		for at := 0; at < bytes; at += arm64.VectorBytes {
			g.load(arm64.VectorBytes, from, at, at/arm64.VectorBytes)
		}
		for at := 0; at < bytes; at += arm64.VectorBytes {
			g.store(arm64.VectorBytes, at/arm64.VectorBytes, to, at)
		}
		g.Op("ADD $%d, %s", bytes, from)
		g.Op("ADD %s, %s", dstStride, to)
		g.Op("SUBS $%d, %s", bytes, left)
		g.Op("BGT %s", panel)
		g.Op("ADD %s, %s", srcStride, src)
		g.Op("ADD $%d, %s", bytes, dst)
		g.Op("SUBS $1, %s", count)
		g.Op("BGT %s", line)
		g.Op("RET")
		g.Label(other)
	}
	g.Op("UNDEF")
}

// transpose emits the transposition of two vectors' worth of lines, for elements
// of the given size.
func (g *generator) transpose(size int) {
	g.beginCopy(fmt.Sprintf("transpose%d", size), 1)
	lanes := arm64.VectorBytes / size
	lines := []string{src, "R2", "R3", "R4", "R5", "R6", "R7", "R8"}[:2*lanes]
	g.clampedLines(lines, srcStride, count)
	g.field("Bytes", left)
	for _, bytes := range []int{arm64.VectorBytes, size}[:min(2, lanes)] {
		loop, done := g.here("chunk"), g.label("done")
		g.Branch(left, "LT", arm64.Constant(bytes), done)
		for v, line := range lines {
			g.Op("%s.P %d(%s), F%d", moves[bytes], bytes, line, v)
		}
		low, high := g.transposeSquare(0, lanes), g.transposeSquare(lanes, lanes)
		for row := range bytes / size {
			g.Op("FSTPQ (F%d, F%d), (%s)", low+row, high+row, dst)
			g.Op("ADD %s, %s", dstStride, dst)
		}
		g.Op("SUB $%d, %s", bytes, left)
		g.Op("B %s", loop)
		g.Label(done)
	}
	g.Op("RET")
}

// transposeSquare transposes so many registers of so many lanes, from first, by
// perfect shuffles. It returns the first register of the result.
func (g *generator) transposeSquare(first, lanes int) int {
	arrangement := map[int]arm64.Lanes{2: arm64.D2, 4: arm64.S4}[lanes]
	for n := lanes; n > 1; n, first = n/2, first+8 {
		for i := range lanes {
			g.Do([]arm64.Instruction{arm64.ZIP1, arm64.ZIP2}[i%2], arrangement, first+8+i, first+i/2, first+lanes/2+i/2)
		}
	}
	return first
}
