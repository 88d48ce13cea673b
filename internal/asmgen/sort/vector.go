package main

import (
	"fmt"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"

	"github.com/attune/attune/internal/asmgen/amd64"
	"github.com/attune/attune/internal/asmgen/sortset"
)

// This file hides most of what differs between AVX2 and AVX-512.

const ymmBytes, zmmBytes = 32, 64

// vectorBytes is the size of a register of the set that is being generated.
var vectorBytes int

func avx512() bool { return vectorBytes == zmmBytes }

// bySet returns the form for the set that is being generated.
func bySet[T any](forAVX2, forAVX512 T) T {
	if avx512() {
		return forAVX512
	}
	return forAVX2
}

func vector() reg.VecVirtual { return bySet(YMM, ZMM)() }

func move(from, to Op) {
	if avx512() {
		VMOVDQU64(from, to)
	} else {
		VMOVDQU(from, to)
	}
}

func loaded(from Mem) reg.VecVirtual {
	v := vector()
	move(from, v)
	return v
}

func xor(a, b, out Op) { bySet(VPXOR, three(VPXORQ))(a, b, out) }
func or(a, b, out Op)  { bySet(VPOR, three(VPORQ))(a, b, out) }

func three(f func(...Op)) func(Op, Op, Op) { return func(a, b, c Op) { f(a, b, c) } }

func zero() reg.VecVirtual {
	v := vector()
	xor(v, v, v)
	return v
}

// newMask returns a register for the result of a comparison: a vector in AVX2.
func newMask() Op {
	if avx512() {
		return K()
	}
	return YMM()
}

// both and either combine two masks into the second, and return that.
func both(a, b Op) Op {
	bySet(VPAND, KANDW)(a, b, b)
	return b
}

func either(a, b Op) Op {
	bySet(VPOR, KORW)(a, b, b)
	return b
}

// jumpIfAny jumps to the label if any of the masks marks a lane.
func jumpIfAny(label string, masks ...Op) {
	if avx512() {
		KORTESTW(masks[0], masks[1]) // two vectors are all that a turn of a loop reads
	} else {
		for _, m := range masks[1:] {
			either(m, masks[0])
		}
		VPTEST(masks[0], masks[0])
	}
	JNE(LabelRef(label))
}

// maskBits returns a mask as a number with a bit for every maskUnit bytes.
func maskBits(mask Op) reg.GPVirtual {
	bits := GP64()
	bySet(VMOVMSKPS, KMOVW)(mask, bits.As32())
	return bits
}

// marked returns the number of bits in maskBits.
func marked(mask Op) reg.GPVirtual {
	n := maskBits(mask)
	POPCNTL(n.As32(), n.As32())
	return n
}

// A width is a size of signed key and the instructions that work on it.
type width struct {
	bytes                                              int
	broadcast, add, sub, xor, min, max, greater, equal func(...Op)
	// These are for AVX-512 only.
	move, shiftSigned, ternary func(...Op)
}

var (
	w32 = width{4, VPBROADCASTD, VPADDD, VPSUBD, VPXORD, VPMINSD, VPMAXSD, VPCMPGTD, VPCMPEQD, VMOVDQU32, VPSRAD, VPTERNLOGD}
	w64 = width{8, VPBROADCASTQ, VPADDQ, VPSUBQ, VPXORQ, VPMINSQ, VPMAXSQ, VPCMPGTQ, VPCMPEQQ, VMOVDQU64, VPSRAQ, VPTERNLOGQ}
)

// Tables of truth for VPTERNLOG, whose destination is a.
const (
	xorOfAll   = 0x96 // a ^ b ^ c
	xorOfAnd   = 0x78 // a ^ b&c
	andThenXor = 0x6A // a&b ^ c
)

func (w width) lanes() int { return vectorBytes / w.bytes }

func (w width) maskUnit() uint8 { return uint8(bySet(4, w.bytes)) }

// name appends the width in bits to a function's name.
func (w width) name(base string) string { return fmt.Sprint(base, w.bytes*8) }

// splat broadcasts the low bytes of an int64 parameter into dst.
func (w width) splat(param string, dst reg.VecVirtual) reg.VecVirtual {
	VMOVQ(amd64.Integer(param), dst.AsX())
	w.broadcast(dst.AsX(), dst)
	return dst
}

// below returns the mask of the lanes in which a is below the register b.
func (w width) below(a, b Op) Op {
	mask := newMask()
	w.greater(a, b, mask)
	return mask
}

var constants = map[string]Mem{}

// constant returns read-only memory that holds the words.
func constant(words []uint32) Mem {
	key := fmt.Sprint(words)
	if _, known := constants[key]; !known {
		constants[key] = GLOBL(fmt.Sprint("constant", len(constants)), RODATA|NOPTR)
		for i := 0; i < len(words); i += 2 {
			DATA(4*i, U64(uint64(words[i])|uint64(words[i+1])<<32))
		}
	}
	return constants[key]
}

// table returns the constant of n words, each made from its index.
func table(n int, word func(i int) int) Mem {
	words := make([]uint32, n)
	for i := range words {
		words[i] = uint32(word(i))
	}
	return constant(words)
}

func address(of Mem) reg.GPVirtual {
	p := GP64()
	LEAQ(of, p)
	return p
}

// flippedLanes returns the indices with which VPERMD exchanges the words of a vector
// whose offsets, in bytes, differ in the given bits.
func flippedLanes(bytes, bits int) Mem {
	return table(bytes/4, func(i int) int { return i ^ bits/4 })
}

// validLanes returns a function that gives the mask of the keys among size bytes,
// in the vector at an offset. That must be within eight vectors of their end.
func (w width) validLanes(size reg.Register) func(offset int) Op {
	// The table's 16-bit mask at i, from −reach to reach, marks the first i lanes.
	const reach = 128
	mask := func(i int) int { return 1<<min(max(i-reach, 0), 16) - 1 }
	masks := table(reach+2, func(i int) int { return mask(2*i) | mask(2*i+1)<<16 })
	end := GP64()
	MOVQ(size, end)
	SHRQ(U8(w.bytes/4), end) // two bytes of the table for each key
	ADDQ(address(masks.Offset(2*reach)), end)
	return func(offset int) Op {
		valid := K()
		KMOVW(Mem{Base: end, Disp: -2 * offset / w.bytes}, valid)
		return valid
	}
}

// function starts a kernel.
func function(name string) { TEXT(name, 0, sortset.Signature(name).String()) }

// alignedLocal reserves stack space that starts on a vector boundary.
func alignedLocal(size int) Mem {
	p := address(AllocLocal(size + vectorBytes).Offset(vectorBytes - 1))
	ANDQ(I8(int8(-vectorBytes)), p)
	return Mem{Base: p}
}
