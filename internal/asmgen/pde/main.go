// Command pde generates the AVX2 kernels of internal/algo/vec: operations on
// vectors, and the stencils of the elliptic solvers.
package main

//go:generate go run . -out ../../algo/vec/avx2_amd64.s -stubs ../../algo/vec/avx2_amd64.go -pkg vec

import (
	"github.com/mmcloughlin/avo/attr"
	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// lanes is the number of float64s in a vector.
const lanes = 4

func main() {
	build.ConstraintExpr("!purego")
	combine("Add2", "a", "b")
	combine("Add3", "a", "b", "c")
	rotate()
	dot()
	tridiagonal()
	interleave()
	deinterleave()
	uniform()
	variable("VariableResidual", false)
	variable("VariableRelax", true)
	build.Generate()
}

func text(name, signature string) {
	build.TEXT("avx"+name, attr.NOSPLIT, signature)
	build.Pragma("noescape")
}

func finish() {
	build.VZEROUPPER()
	build.RET()
}

func integer(parameter string) reg.Register {
	return build.Load(build.Param(parameter), build.GP64())
}

func broadcast(parameter string) reg.VecVirtual {
	v := build.YMM()
	build.VBROADCASTSD(argument(parameter), v)
	return v
}

// argument returns where a parameter is. Loading a float with build.Load would
// emit an SSE instruction, which among AVX ones costs more than a short run.
func argument(parameter string) operand.Mem {
	p, err := build.Param(parameter).Resolve()
	if err != nil {
		panic(err)
	}
	return p.Addr
}

func element(base, index reg.Register) operand.Mem {
	return operand.Mem{Base: base, Index: index, Scale: 8}
}

// A width says how many elements one trip of a loop takes: a vector, or one.
// Arithmetic is always on whole vectors.
type width int

func (w width) load(m operand.Mem) reg.VecVirtual {
	v := build.YMM()
	if w == 1 {
		build.VXORPD(v, v, v) // or avo takes the upper half to be live
		build.VMOVSD(m, v.AsX())
	} else {
		build.VMOVUPD(m, v)
	}
	return v
}

// source is load for an operand that may stay in memory.
func (w width) source(m operand.Mem) operand.Op {
	if w == 1 {
		return w.load(m)
	}
	return m
}

func (w width) store(v reg.VecVirtual, m operand.Mem) {
	if w == 1 {
		build.VMOVSD(v.AsX(), m)
	} else {
		build.VMOVUPD(v, m)
	}
}

// loop emits body for as long as the first index is step or more below end,
// and advances all the indices.
func loop(label string, step int, end operand.Op, indices []reg.Register, body func()) {
	build.SUBQ(operand.U8(step), end)
	build.JMP(operand.LabelRef(label + "_test"))
	build.Label(label)
	body()
	for _, i := range indices {
		build.ADDQ(operand.U8(step), i)
	}
	build.Label(label + "_test")
	build.CMPQ(indices[0], end)
	build.JLE(operand.LabelRef(label))
	build.ADDQ(operand.U8(step), end)
}

// each emits body for whole vectors, and again for the elements that are left.
func each(end operand.Op, indices []reg.Register, body func(width)) {
	loop("vectors", lanes, end, indices, func() { body(lanes) })
	loop("elements", 1, end, indices, func() { body(1) })
}

// counter returns an index that starts at 0.
func counter() reg.Register {
	i := build.GP64()
	build.XORQ(i, i)
	return i
}
