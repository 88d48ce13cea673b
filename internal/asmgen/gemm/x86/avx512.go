package x86

import (
	"fmt"
	"math/bits"

	op "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"

	"github.com/attune/attune/internal/asmgen/gemm/spec"
)

// zmmBytes is the size of an AVX-512 vector.
const zmmBytes = 64

// AVX512 returns the assembly file of the AVX-512 kernels.
func AVX512() []byte {
	g := newGenerator(spec.Large)
	return g.all(g.strip512, g.dots512, g.lines512, g.transpose512)
}

// maskLast sets mask to the lanes of the given size that the last vector of so
// many bytes fills. It overwrites the two spare registers.
func (g *generator) maskLast(mask reg.Register, bytes op.Op, lane int, last, ones reg.GPPhysical) {
	g.MOVQ(bytes, last)
	g.DECL(last.As32())
	g.ANDL(op.U8(zmmBytes-1), last.As32())
	g.SHRL(op.U8(bits.TrailingZeros(uint(lane))), last.As32())
	g.MOVL(op.U32(2), ones.As32())
	g.SHLXL(last.As32(), ones.As32(), ones.As32())
	g.DECL(ones.As32())
	g.KMOVW(ones.As32(), mask)
}

// loadUnder loads the lanes of a mask, and clears the others.
func (g *generator) loadUnder(mask reg.Register, lane int, src op.Mem, dst reg.Register) {
	if lane == 4 {
		g.VMOVUPS_Z(src, mask, dst)
	} else {
		g.VMOVUPD_Z(src, mask, dst)
	}
}

func (g *generator) storeUnder(mask reg.Register, lane int, src reg.Register, dst op.Mem) {
	if lane == 4 {
		g.VMOVUPS(src, mask, dst)
	} else {
		g.VMOVUPD(src, mask, dst)
	}
}

// unshuffleSizes returns the sizes for the rounds of [generator.unshuffle] that
// transpose a square of elements of the given size.
func unshuffleSizes(size int) (sizes []int) {
	for n := size; n < halfBytes; n *= 2 {
		sizes = append(sizes, size)
	}
	return append(sizes, halfBytes, halfBytes)
}

// unshuffle parts the elements of x and then y into those at even and at odd
// places. Elements of 4 or 8 bytes stay within their 16 bytes.
func (g *generator) unshuffle(size int, x, y, even, odd reg.Register) {
	switch size {
	case 4:
		g.VSHUFPS(op.U8(0x88), y, x, even)
		g.VSHUFPS(op.U8(0xdd), y, x, odd)
	case 8:
		g.VUNPCKLPD(y, x, even)
		g.VUNPCKHPD(y, x, odd)
	default:
		g.VSHUFF64X2(op.U8(0x88), y, x, even)
		g.VSHUFF64X2(op.U8(0xdd), y, x, odd)
	}
}

// lines512 emits the copy of whole lines, each ending in a masked vector.
func (g *generator) lines512() {
	g.beginCopy("linesVector", "")
	whole, at, ahead, mask := reg.R8, reg.R10, reg.R12, reg.K1
	g.MOVQ(g.field("Bytes"), whole)
	g.maskLast(mask, whole, 4, at, ahead)
	g.DECQ(whole)
	g.ANDQ(imm(-zmmBytes), whole)
	line, test := g.here("line"), g.label("test")
	g.LEAQ(indexed(src, srcStride, 4), ahead)
	g.XORL(at.As32(), at.As32())
	g.JMP(test)
	vector := g.here("vector")
	g.VMOVUPS(indexed(src, at, 1), zmm[0])
	g.VMOVUPS(zmm[0], indexed(dst, at, 1))
	g.ADDQ(imm(zmmBytes), at)
	g.place(test)
	g.PREFETCHT0(indexed(ahead, at, 1))
	g.CMPQ(at, whole)
	g.JLT(vector)
	g.loadUnder(mask, 4, indexed(src, at, 1), zmm[0])
	g.storeUnder(mask, 4, zmm[0], indexed(dst, at, 1))
	g.ADDQ(srcStride, src)
	g.ADDQ(dstStride, dst)
	g.DECQ(count)
	g.JNE(line)
	g.leave()
}

// transpose512 emits the transposition of a vector's worth of lines, a square at a
// time. It prefetches the same number of lines further on.
func (g *generator) transpose512(size int) {
	g.beginCopy(fmt.Sprintf("transpose%d", size), "")
	left, line, ahead, inLine, inRow := reg.R8, reg.R9, reg.R10, reg.K1, reg.K2
	lanes := zmmBytes / size
	g.IMUL3Q(imm(size), count, left)
	g.maskLast(inRow, left, 4, line, ahead)
	g.MOVQ(g.field("Bytes"), left)
	g.IMUL3Q(imm(lanes), srcStride, ahead)
	g.KXNORW(inLine, inLine, inLine)
	square, whole, loaded, done := g.here("square"), g.label("whole"), g.label("loaded"), g.label("done")
	g.CMPQ(left, imm(zmmBytes))
	g.JGE(whole)
	g.maskLast(inLine, left, 4, line, reg.R11)
	g.place(whole)
	g.MOVQ(src, line)
	from, to := zmm[:lanes], zmm[lanes:][:lanes]
	for i, z := range from {
		if i > 0 {
			g.CMPQ(count, imm(i))
			g.JEQ(loaded)
			g.ADDQ(srcStride, line)
		}
		g.loadUnder(inLine, 4, mem(line, 0), z)
		g.PREFETCHT1(indexed(line, ahead, 1))
	}
	g.place(loaded)
	for _, size := range unshuffleSizes(size) {
		for i := range lanes / 2 {
			g.unshuffle(size, from[2*i], from[2*i+1], to[i], to[lanes/2+i])
		}
		from, to = to, from
	}
	for _, z := range from {
		g.storeUnder(inRow, 4, z, mem(dst, 0))
		g.ADDQ(dstStride, dst)
		g.SUBQ(imm(size), left)
		g.JEQ(done)
	}
	g.ADDQ(imm(zmmBytes), src)
	g.JMP(square)
	g.place(done)
	g.leave()
}
