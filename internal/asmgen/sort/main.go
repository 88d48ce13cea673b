// Command sort generates the AVX2 kernels of internal/algo/sort/numbers/kernel/avx2,
// and the plain Go sorting networks that stand in for them.
package main

import (
	"flag"
	"fmt"
	"log"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

//go:generate go run . -pkg avx2 -out ../../algo/sort/numbers/kernel/avx2/kernels_amd64.s -stubs ../../algo/sort/numbers/kernel/avx2/kernels_amd64.go -scalar ../../algo/sort/numbers/kernel/network_scalar.go

const vectorBytes = 32

// A width is a size of signed key and the instructions that work on it.
type width struct {
	bytes               int
	broadcast           func(Op, Op)
	add, greater, equal func(Op, Op, Op)
}

var (
	w32 = width{4, func(a, b Op) { VPBROADCASTD(a, b) }, three(VPADDD), three(VPCMPGTD), three(VPCMPEQD)}
	w64 = width{8, func(a, b Op) { VPBROADCASTQ(a, b) }, three(VPADDQ), three(VPCMPGTQ), three(VPCMPEQQ)}
)

func three(f func(...Op)) func(Op, Op, Op) { return func(a, b, c Op) { f(a, b, c) } }

func (w width) lanes() int { return vectorBytes / w.bytes }

// name appends the width in bits to a function's name.
func (w width) name(base string) string { return fmt.Sprint(base, w.bytes*8) }

// splat broadcasts the low bytes of an int64 parameter into dst.
func (w width) splat(param string, dst reg.VecVirtual) reg.VecVirtual {
	VMOVQ(Load(Param(param), GP64()), dst.AsX())
	w.broadcast(dst.AsX(), dst)
	return dst
}

// function starts a kernel whose pointer arguments do not escape.
func function(name, signature, doc string) {
	TEXT(name, 0, signature)
	Pragma("noescape")
	Doc(name + " " + doc)
}

// alignedLocal reserves stack space that starts on a vector boundary.
func alignedLocal(size int) Mem {
	p := GP64()
	LEAQ(AllocLocal(size+vectorBytes).Offset(vectorBytes-1), p)
	ANDQ(I8(-vectorBytes), p)
	return Mem{Base: p}
}

func leave() {
	VZEROUPPER()
	RET()
}

func main() {
	scalar := flag.String("scalar", "", "write the plain Go networks to this `file`")
	ConstraintExpr("amd64,!purego")
	table, reverse := partitionTable(), reverseTable()
	for _, w := range []width{w32, w64} {
		partition(w, table)
		partitionBlocks(w, table)
		survey(w)
		recode(w)
		count(w)
		fill(w)
		ascending(w, "ascending", w.recoder)
		ascending(w, "ascendingInt", w.flipper)
		strain(w, table)
		mergeFew(w)
		mirror(w, reverse)
		expand(w)
	}
	networks("network32", flavour{w32, exchange32, false}, reverse)
	networks("network64", flavour{w64, exchange64, false}, reverse)
	networks("networkFloat", flavour{w64, exchangeFloat, true}, reverse)
	merge(flavour{w32, exchange32, false}, reverse)
	merge(flavour{w64, exchange64, false}, reverse)
	narrow()
	widen()
	tag(reverse)
	shorts()
	Generate() // parses the flags
	if err := writeScalarNetworks(*scalar); err != nil {
		log.Fatal(err)
	}
}
