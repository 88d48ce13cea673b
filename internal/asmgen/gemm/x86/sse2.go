package x86

import (
	op "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"

	"github.com/attune/attune/internal/asmgen/gemm/spec"
)

// halfBytes is the size of an SSE2 vector.
const halfBytes = 16

func xmm(i int) reg.Register { return ymm[i].AsX() }

// SSE2 returns the assembly file of the kernels for processors without AVX2 or FMA.
func SSE2() []byte {
	g := newGenerator(spec.Small)
	for _, e := range spec.Elements {
		s := sse2{g, e, g.ADDPS, g.MULPS}
		if e.Real == 8 {
			s.add, s.mul = g.ADDPD, g.MULPD
		}
		s.strip()
		if e.Parts == 1 {
			s.dots()
		}
	}
	return g.print()
}

// An sse2 emits the kernels of one type. Arithmetic cannot take an unaligned
// address there, so all operands pass through registers.
type sse2 struct {
	*generator
	spec.Element
	add, mul func(src, dst op.Op)
}

// move loads or stores 4, 8 or 16 bytes. A load clears the rest of the register.
func (s sse2) move(bytes int, src, dst op.Op) {
	switch bytes {
	case 4:
		s.MOVSS(src, dst)
	case 8:
		s.MOVSD(src, dst)
	default:
		s.MOVUPS(src, dst)
	}
}

func (s sse2) broadcast(src op.Mem, dst reg.Register) {
	s.move(s.Real, src, dst)
	if s.Real == 4 {
		s.SHUFPS(op.U8(0), dst, dst)
	} else {
		s.UNPCKLPD(dst, dst)
	}
}

func (s sse2) swapParts(x reg.Register) {
	if s.Real == 4 {
		s.SHUFPS(op.U8(0xb1), x, x)
	} else {
		s.SHUFPD(op.U8(1), x, x)
	}
}

// clear is the generator's without AVX.
func (s sse2) clear(registers int) {
	for i := range registers {
		s.XORPS(xmm(i), xmm(i))
	}
}

// dots emits the dot products. The ends of the lines go an element at a time.
func (s sse2) dots() {
	s.beginDots(s.Element)
	s.eachYLines(func(ys int) { s.dotGroups(min(4, max(3, 8/ys)), ys) })
}

// dotGroups emits the loop over groups of xs lines of X.
func (s sse2) dotGroups(xs, ys int) {
	group := s.startGroup(xs, func() { s.clear(xs * ys) })
	held, product := xs*ys, xmm(15)
	for _, bytes := range []int{halfBytes, s.Real} {
		s.MOVQ(s.field("Bytes"), wholeBytes)
		s.ANDQ(imm(-bytes), wholeBytes)
		test := s.label("test")
		s.JMP(test)
		step := s.here("step")
		for x := range xs {
			s.move(bytes, indexed(xLines[x], xAt, 1), xmm(held+x))
			for y := range ys {
				s.move(bytes, yLine(y), product)
				s.mul(xmm(held+x), product)
				s.add(product, xmm(y*xs+x))
			}
		}
		s.ADDQ(imm(bytes), xAt)
		s.ADDQ(imm(bytes), yAt)
		s.place(test)
		s.CMPQ(xAt, wholeBytes)
		s.JLT(step)
	}
	s.endGroup(group, s.Element, xs, ys, func(y int, to op.Mem) {
		for x := range xs {
			s.storeTotal(xmm(y*xs+x), to.Offset(x*s.Real))
		}
	})
	s.RET()
}

// storeTotal stores the sum of a register's lanes.
func (s sse2) storeTotal(sum reg.Register, dst op.Mem) {
	other := xmm(15)
	s.PSHUFD(op.U8(0x4e), sum, other)
	s.add(other, sum)
	if s.Real == 4 {
		s.PSHUFD(op.U8(0xb1), sum, other)
		s.add(other, sum)
	}
	s.move(s.Real, sum, dst)
}
