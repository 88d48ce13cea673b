// Command partial generates the AVX2 kernels with which partial sorts pass over
// the elements that they do not want.
package main

//go:generate go run . -out ../../algo/sort/numbers/kernel/avx2/skip_amd64.s -stubs ../../algo/sort/numbers/kernel/avx2/skip_amd64.go -pkg avx2

import (
	"github.com/mmcloughlin/avo/attr"
	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

const (
	vector = 32
	line   = 64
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
	build.TEXT(name, attr.NOSPLIT, "func(x, y *byte, bytes, step int, flip, bound uint64) int")
	build.Doc(name + " is a set.Skip.")
	build.Pragma("noescape")
	x, y, bytes, step := load("x"), load("y"), load("bytes"), load("step")
	flip, bound := broadcast("flip"), broadcast("bound")
	build.VPXOR(flip, bound, bound)
	done := build.GP64()
	build.XORQ(done, done)

	// There is no prefetch, which makes the scan a quarter slower on Zen 3.
	build.Label("loop")
	var found operand.Op
	for _, base := range []reg.Register{x, y} {
		for offset := 0; offset < line; offset += vector {
			v := build.YMM()
			build.VPXOR(operand.Mem{Base: base, Index: done, Scale: 1, Disp: offset}, flip, v)
			below(bound, v)
			if found == nil {
				found = v
			} else {
				build.VPOR(v, found, found)
			}
		}
	}
	build.VPTEST(found, found)
	build.JNZ(operand.LabelRef("end"))
	build.ADDQ(step, done)
	build.CMPQ(done, bytes)
	build.JB(operand.LabelRef("loop"))

	build.Label("end")
	build.Store(done, build.ReturnIndex(0))
	build.VZEROUPPER()
	build.RET()
}

func load(parameter string) reg.Register { return build.Load(build.Param(parameter), build.GP64()) }

func broadcast(parameter string) operand.Op {
	v := build.YMM()
	build.VMOVQ(load(parameter), v.AsX())
	build.VPBROADCASTQ(v.AsX(), v)
	return v
}
