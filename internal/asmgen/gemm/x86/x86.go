// Package x86 generates the SSE2, AVX2+FMA and AVX-512 kernels with avo.
//
// Registers are assigned by hand, since a tile uses them all. Loops are not
// aligned: PCALIGN among this many branches can make Go's assembler loop forever.
package x86

import (
	"bytes"
	"fmt"

	"github.com/mmcloughlin/avo/attr"
	"github.com/mmcloughlin/avo/build"
	op "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/pass"
	"github.com/mmcloughlin/avo/printer"
	"github.com/mmcloughlin/avo/reg"

	"github.com/attune/attune/internal/asmgen/gemm/spec"
	"github.com/attune/attune/internal/asmgen/output"
)

const (
	vectorBytes = 32
	lineBytes   = 64 // of the caches
)

// ymm holds the registers of AVX2, zmm those of AVX-512, and zmmHalves their lower halves.
var ymm, zmm, zmmHalves = zmmHalves[:16], vectorFile(reg.S512), vectorFile(reg.S256)

func vectorFile(size reg.Spec) (file []reg.VecPhysical) {
	for i := range 32 {
		file = append(file, reg.Vector.Lookup(reg.Index(i), size).(reg.VecPhysical))
	}
	return file
}

// args holds the address of every kernel's argument structure.
var args = reg.RAX

// A generator emits one assembly file.
type generator struct {
	*build.Context
	tiles  spec.Tiles
	masks  op.Mem // 32 bytes of ones, then 32 of zeros
	record string // the Go type that args points to
	labels int
}

func newGenerator(tiles spec.Tiles) *generator {
	g := &generator{Context: build.NewContext(), tiles: tiles}
	g.ConstraintExpr("!purego")
	return g
}

// AVX2 returns the assembly file of the AVX2+FMA kernels.
func AVX2() []byte {
	g := newGenerator(spec.Small)
	g.masks = g.table("masks", func(word int) uint32 { return uint32(word/8 - 1) }, 16)
	return g.all(g.strip, g.dots, g.lines, g.transpose)
}

// all returns the assembly file of a set that also has kernels for packing.
func (g *generator) all(strip, dots func(spec.Element), lines func(), transpose func(size int)) []byte {
	for _, e := range spec.Elements {
		strip(e)
		if e.Parts == 1 {
			dots(e)
		}
	}
	lines()
	g.panels()
	for _, size := range []int{4, 8, 16} {
		transpose(size)
	}
	return g.print()
}

func (g *generator) print() []byte {
	file, err := g.Result()
	output.Check(err)
	file.Includes = append(file.Includes, "go_asm.h")
	output.Check(pass.Compile.Execute(file))
	text, err := printer.NewGoAsm(printer.Config{}).Print(file)
	output.Check(err)
	_, text, _ = bytes.Cut(text, []byte("\n\n")) // without avo's header
	return text
}

// table emits constant 32-bit words.
func (g *generator) table(name string, word func(i int) uint32, words int) op.Mem {
	address := g.StaticGlobal(name)
	g.DataAttributes(attr.RODATA | attr.NOPTR)
	for i := range words {
		g.AddDatum(4*i, op.U32(word(i)))
	}
	return address
}

// begin starts a function whose first parameter, of the given name, points to
// the named Go structure.
func (g *generator) begin(name, param, record, moreParams string) {
	g.Function(name)
	g.Attributes(attr.NOSPLIT)
	g.SignatureExpr(fmt.Sprintf("func(%s *struct{}%s)", param, moreParams))
	g.Load(g.Param(param), args)
	g.record, g.labels = record, 0
}

func (g *generator) leave() {
	g.VZEROUPPER()
	g.RET()
}

// field addresses a field of the argument structure.
func (g *generator) field(name string) op.Mem {
	return op.Mem{Symbol: op.Symbol{Name: g.record + "_" + name}, Base: args}
}

// label makes a name that is new in this function.
func (g *generator) label(name string) op.LabelRef {
	g.labels++
	return op.LabelRef(fmt.Sprintf("%s%d", name, g.labels))
}

func (g *generator) place(l op.LabelRef) { g.Label(string(l)) }

// here places a new label.
func (g *generator) here(name string) op.LabelRef {
	l := g.label(name)
	g.place(l)
	return l
}

// maskAt points dst at a mask of as many bytes as the register count holds,
// less skip, which leaves between 0 and 32.
func (g *generator) maskAt(dst, count reg.Register, skip int) {
	g.LEAQ(g.masks.Offset(vectorBytes+skip), dst)
	g.SUBQ(count, dst)
}

// loadMasked loads through the mask at the given address, with no other register.
func (g *generator) loadMasked(src op.Mem, mask reg.Register, dst reg.VecPhysical) {
	g.VMOVUPS(mem(mask, 0), dst)
	g.VMASKMOVPS(src, dst, dst)
}

// clampedLines points each register at the line after that of the one before,
// or at the same line once the count is used up.
func (g *generator) clampedLines(lines []reg.GPPhysical, stride, count reg.Register) {
	for i := 1; i < len(lines); i++ {
		g.LEAQ(indexed(lines[i-1], stride, 1), lines[i])
		g.CMPQ(count, imm(i))
		g.CMOVQLE(lines[i-1], lines[i])
	}
}

func (g *generator) clear(vectors []reg.VecPhysical) {
	for _, v := range vectors {
		g.VXORPS(v.AsX(), v.AsX(), v.AsX())
	}
}

// sized returns the least form of a vector register that holds so many bytes.
func sized(v reg.VecPhysical, bytes int) reg.Register {
	switch {
	case bytes > vectorBytes:
		return v.AsZ()
	case bytes > halfBytes:
		return v.AsY()
	}
	return v.AsX()
}

func mem(base reg.Register, disp int) op.Mem { return op.Mem{Base: base, Disp: disp} }

func indexed(base, index reg.Register, scale int) op.Mem {
	if scale == 0 {
		return op.Mem{Base: base}
	}
	return op.Mem{Base: base, Index: index, Scale: uint8(scale)}
}

// fourRows addresses row i, from 0 to 3, while three holds thrice the stride.
func fourRows(base, stride, three reg.Register, i int) op.Mem {
	if i == 3 {
		return indexed(base, three, 1)
	}
	return indexed(base, stride, i)
}

func imm(n int) op.Op { return op.I32(n) }

// arithmetic holds the instructions that differ between the two precisions.
type arithmetic struct {
	broadcast               func(src, dst op.Op)
	add, mul, fma, fmaddsub func(...op.Op)
	fmaBroadcast            func(...op.Op) // AVX-512 only
	swapParts               func(src, dst op.Op)
}

func (g *generator) arithmetic(e spec.Element) arithmetic {
	if e.Real == 4 {
		return arithmetic{
			broadcast: func(src, dst op.Op) { g.VBROADCASTSS(src, dst) },
			add:       g.VADDPS, mul: g.VMULPS, fma: g.VFMADD231PS, fmaddsub: g.VFMADDSUB213PS, fmaBroadcast: g.VFMADD231PS_BCST,
			swapParts: func(src, dst op.Op) { g.VPERMILPS(op.U8(0xb1), src, dst) },
		}
	}
	return arithmetic{
		broadcast: func(src, dst op.Op) { g.VBROADCASTSD(src, dst) },
		add:       g.VADDPD, mul: g.VMULPD, fma: g.VFMADD231PD, fmaddsub: g.VFMADDSUB213PD, fmaBroadcast: g.VFMADD231PD_BCST,
		swapParts: func(src, dst op.Op) { g.VPERMILPD(op.U8(0x55), src, dst) },
	}
}
