// Package neon generates the arm64 kernels.
package neon

import (
	"fmt"

	"github.com/attune/attune/internal/asmgen/arm64"
	"github.com/attune/attune/internal/asmgen/gemm/spec"
)

// A generator emits one assembly file. R0 holds the address of every kernel's
// argument structure.
type generator struct {
	arm64.File
	record string // the Go type that R0 points to
	labels int
}

// Generate returns the assembly file.
func Generate() []byte {
	g := new(generator)
	g.WriteString("//go:build !purego\n\n#include \"go_asm.h\"\n#include \"textflag.h\"\n")
	for _, e := range spec.Elements {
		g.strip(e)
		if e.Parts == 1 {
			g.dots(e)
		}
	}
	g.panels()
	for _, size := range []int{4, 8, 16} {
		g.transpose(size)
	}
	return g.Bytes()
}

// begin starts a function whose first parameter, of the given name, points to
// the named Go structure.
func (g *generator) begin(name, param, record string, params int) {
	fmt.Fprintf(g, "\nTEXT ·%s(SB), NOSPLIT, $0-%d\n", name, 8*params)
	g.Op("MOVD %s+0(FP), R0", param)
	g.record, g.labels = record, 0
}

// field loads a field of the argument structure.
func (g *generator) field(name, dst string) { g.Op("MOVD %s_%s(R0), %s", g.record, name, dst) }

// label makes a name that is new in this function.
func (g *generator) label(name string) string {
	g.labels++
	return fmt.Sprintf("%s%d", name, g.labels)
}

// here places a new label.
func (g *generator) here(name string) string {
	l := g.label(name)
	g.Label(l)
	return l
}

var moves = map[int]string{4: "FMOVS", 8: "FMOVD", 16: "FMOVQ"}

// load reads 4, 8 or 16 bytes into vector register v, and clears the rest of it.
func (g *generator) load(bytes int, base string, offset, v int) {
	g.Op("%s %d(%s), F%d", moves[bytes], offset, base, v)
}

func (g *generator) store(bytes, v int, base string, offset int) {
	g.Op("%s F%d, %d(%s)", moves[bytes], v, offset, base)
}

func (g *generator) clear(vectors int) {
	for v := range vectors {
		g.Clear(v)
	}
}

// clampedLines points each register at the line after that of the one before,
// or at the same line once the count is used up.
func (g *generator) clampedLines(lines []string, stride, count string) {
	for i := 1; i < len(lines); i++ {
		g.Op("ADD %s, %s, %s", stride, lines[i-1], lines[i])
		g.Op("CMP $%d, %s", i, count)
		g.Op("CSEL LE, %s, %s, %[2]s", lines[i-1], lines[i])
	}
}

// A precision emits arithmetic on the reals of an element type.
type precision struct {
	*generator
	spec.Element
}

func (p precision) lanes() arm64.Lanes { return map[int]arm64.Lanes{4: arm64.S4, 8: arm64.D2}[p.Real] }

func (p precision) vectors(i arm64.Instruction, d, n, m int) { p.Do(i, p.lanes(), d, n, m) }
