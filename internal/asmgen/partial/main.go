// Command partial generates the AVX2 kernels with which partial sorts pass over
// the elements that they do not want.
package main

//go:generate go run . -out ../../partial/skip_amd64.s -stubs ../../partial/skip_amd64.go -pkg partial

import (
	"github.com/mmcloughlin/avo/attr"
	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
)

const (
	vector = 32
	line   = 64
	stride = 4 * vector
	// ahead is how far in front of the loads the prefetches run. The processor's
	// own prefetcher stops at the end of each page.
	ahead = 2048
	// notAtLeast is the predicate NGE_UQ, which holds for a NaN too.
	notAtLeast = 0x19
)

// A comparison sets the lanes of v that are below bound, and clears the others.
type comparison func(bound, v operand.Op)

func main() {
	build.ConstraintExpr("!purego")
	skip("skipInt32", func(bound, v operand.Op) { build.VPCMPGTD(v, bound, v) })
	skip("skipInt64", func(bound, v operand.Op) { build.VPCMPGTQ(v, bound, v) })
	skip("skipFloat32", func(bound, v operand.Op) { build.VCMPPS(operand.U8(notAtLeast), bound, v, v) })
	skip("skipFloat64", func(bound, v operand.Op) { build.VCMPPD(operand.U8(notAtLeast), bound, v, v) })
	build.Generate()
}

func skip(name string, below comparison) {
	build.TEXT(name, attr.NOSPLIT, "func(x *byte, bytes int, flip, bound uint64) int")
	build.Doc(name + " is a skipKernel.")
	build.Pragma("noescape")
	x, bytes := build.Load(build.Param("x"), build.GP64()), build.Load(build.Param("bytes"), build.GP64())
	flip, bound := broadcast("flip"), broadcast("bound")
	build.VPXOR(flip, bound, bound)
	done := build.GP64()
	build.XORQ(done, done)
	at := operand.Mem{Base: x, Index: done, Scale: 1}

	build.Label("loop")
	found := build.YMM()
	for offset := 0; offset < stride; offset += vector {
		if offset%line == 0 {
			build.PREFETCHT0(at.Offset(ahead + offset))
		}
		v := found
		if offset > 0 {
			v = build.YMM()
		}
		build.VPXOR(at.Offset(offset), flip, v)
		below(bound, v)
		if offset > 0 {
			build.VPOR(v, found, found)
		}
	}
	build.VPTEST(found, found)
	build.JNZ(operand.LabelRef("end"))
	build.ADDQ(operand.U32(stride), done)
	build.CMPQ(done, bytes)
	build.JB(operand.LabelRef("loop"))

	build.Label("end")
	build.Store(done, build.ReturnIndex(0))
	build.VZEROUPPER()
	build.RET()
}

func broadcast(parameter string) operand.Op {
	v := build.YMM()
	build.VMOVQ(build.Load(build.Param(parameter), build.GP64()), v.AsX())
	build.VPBROADCASTQ(v.AsX(), v)
	return v
}
