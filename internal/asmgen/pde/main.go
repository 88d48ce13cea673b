// Command pde generates the AVX2 kernels of internal/algo/vec: operations on
// vectors, and the stencils of the elliptic solvers.
package main

//go:generate go run .

import (
	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"

	"github.com/attune/attune/internal/asmgen/amd64"
)

// lanes is the number of float64s in a vector.
const lanes = 4

func main() {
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
	amd64.WriteAVX2("vec", "RunsWithFMA")
}

func broadcast(parameter string) reg.VecVirtual {
	v := build.YMM()
	build.VBROADCASTSD(amd64.Argument(parameter), v)
	return v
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
