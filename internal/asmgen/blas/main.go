// Command blas writes the AVX2 kernels of internal/algo/blas. Their contracts are in
// that package's kernel.go.
package main

import (
	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

//go:generate go run . -out ../../algo/blas/kernel_amd64.s -stubs ../../algo/blas/kernel_stubs_amd64.go -pkg blas

const (
	vectorBytes = 32
	// tileVectors is the most vectors in a row of a tile. Eight sums keep two
	// multipliers of latency four busy.
	tileVectors = 8
)

// A width holds the instructions for one element type.
type width struct {
	name, element       string
	bytes               int
	broadcast, mul, add func(...operand.Op)
	fma                 func(...operand.Op)
	pairs, maskedLoad   func(a, b, c operand.Op)
	// The same on one element.
	moveOne, mulOne, fmaOne func(...operand.Op)
}

func main() {
	build.ConstraintExpr("!purego")
	masks := maskTable()
	for _, w := range []width{
		{
			"32", "float32", 4, build.VBROADCASTSS, build.VMULPS, build.VADDPS, build.VFMADD231PS,
			build.VHADDPS, build.VMASKMOVPS, build.VMOVSS, build.VMULSS, build.VFMADD231SS,
		},
		{
			"64", "float64", 8, build.VBROADCASTSD, build.VMULPD, build.VADDPD, build.VFMADD231PD,
			build.VHADDPD, build.VMASKMOVPD, build.VMOVSD, build.VMULSD, build.VFMADD231SD,
		},
	} {
		w.combine()
		w.rankOne()
		w.dots(masks)
	}
	build.Generate()
}

func (w width) function(name, signature string) {
	build.TEXT(name+w.name, build.NOSPLIT, signature)
	build.Pragma("noescape")
}

func integer(name string) reg.Register { return build.Load(build.Param(name), build.GP64()) }

// scalar returns a floating-point argument in every lane. It avoids build.Load,
// whose SSE move stalls for some 100 ns once an AVX register is in use.
func (w width) scalar(name string) reg.VecVirtual {
	argument, err := build.Param(name).Resolve()
	if err != nil {
		panic(err)
	}
	v := build.YMM()
	w.broadcast(argument.Addr, v)
	return v
}

func vectors(n int) []reg.VecVirtual {
	v := make([]reg.VecVirtual, n)
	for i := range v {
		v[i] = build.YMM()
	}
	return v
}

func leave() {
	build.VZEROUPPER()
	build.RET()
}
