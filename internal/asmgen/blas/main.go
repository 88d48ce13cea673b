// Command blas writes the AVX2 kernels of internal/algo/blas. Their contracts are in
// that package's kernel.go.
package main

import (
	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"

	"github.com/attune/attune/internal/asmgen/amd64"
)

//go:generate go run .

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
	amd64.WriteAVX2("blas", "RunsWithFMA")
}

// scalar returns a floating-point argument in every lane.
func (w width) scalar(name string) reg.VecVirtual {
	v := build.YMM()
	w.broadcast(amd64.Argument(name), v)
	return v
}

func vectors(n int) []reg.VecVirtual {
	v := make([]reg.VecVirtual, n)
	for i := range v {
		v[i] = build.YMM()
	}
	return v
}
