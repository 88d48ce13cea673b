package neon

import (
	"github.com/attune/attune/internal/asmgen/arm64"
	"github.com/attune/attune/internal/asmgen/gemm/spec"
)

// The registers of the dot-product kernels.
const (
	xStride, yStride = "R9", "R10"
	xLeft, ys        = "R11", "R12"
	out, outStride   = "R13", "R14"
	bytesLeft, xNext = "R15", "R19"
)

var xLines, yLines = []string{"R1", "R2", "R3", "R4"}, []string{"R5", "R6", "R7", "R8"}

func (g *generator) dots(e spec.Element) {
	g.begin("dots"+e.Name, "d", "Dots", 1)
	for _, f := range [][2]string{
		{"X", xNext}, {"XStride", xStride}, {"YStride", yStride}, {"XLines", xLeft},
		{"YLines", ys}, {"Out", out}, {"OutStride", outStride},
	} {
		g.field(f[0], f[1])
	}
	for lines := 1; lines <= spec.MaxDots; lines++ {
		other := g.label("other")
		g.Branch(ys, "NE", arm64.Constant(lines), other)
		precision{g, e}.dotGroups(yLines[:lines])
		g.Label(other)
	}
	g.Op("UNDEF")
}

// dotGroups emits the loop over four lines of X at a time. The sum of lines x
// and y is in register 4y+x.
func (p precision) dotGroups(yLines []string) {
	const x0, y0 = 16, 20
	group := p.here("group")
	p.Op("MOVD %s, %s", xNext, xLines[0])
	p.clampedLines(xLines, xStride, xLeft)
	p.field("Y", yLines[0])
	p.clampedLines(yLines, yStride, ys)
	p.field("Bytes", bytesLeft)
	p.clear(4 * len(yLines))
	for _, bytes := range []int{arm64.VectorBytes, p.Real} {
		loop, done := p.here("step"), p.label("done")
		p.Branch(bytesLeft, "LT", arm64.Constant(bytes), done)
		for x, line := range xLines {
			p.Op("%s.P %d(%s), F%d", moves[bytes], bytes, line, x0+x)
		}
		for y, line := range yLines {
			p.Op("%s.P %d(%s), F%d", moves[bytes], bytes, line, y0+y)
			for x := range xLines {
				p.vectors(arm64.FMLA, 4*y+x, x0+x, y0+y)
			}
		}
		p.Op("SUB $%d, %s", bytes, bytesLeft)
		p.Op("B %s", loop)
		p.Label(done)
	}
	p.Op("MOVD %s, %s", out, address)
	for y := range yLines {
		p.vectors(arm64.FADDP, x0, 4*y, 4*y+1)
		p.vectors(arm64.FADDP, y0, 4*y+2, 4*y+3)
		if p.Real == 4 {
			p.vectors(arm64.FADDP, x0, x0, y0)
		} else {
			p.store(arm64.VectorBytes, y0, address, arm64.VectorBytes)
		}
		p.store(arm64.VectorBytes, x0, address, 0)
		p.Op("ADD %s, %s", outStride, address)
	}
	p.Op("ADD $%d, %s", 4*p.Real, out)
	p.Op("ADD %s<<2, %s", xStride, xNext)
	p.Op("SUBS $4, %s", xLeft)
	p.Op("BGT %s", group)
	p.Op("RET")
}
