package main

import (
	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"

	"github.com/attune/attune/internal/asmgen/amd64"
)

// uniform emits the five-point stencil with constant coefficients.
func uniform() {
	amd64.Kernel("avxUniform", "func(n int, dst, f, u, west, down, up *float64, ku, kf, kx, kz float64)")
	i := counter()
	at := func(parameter string) operand.Mem { return element(amd64.Integer(parameter), i) }
	dst, f, u, west, down, up := at("dst"), at("f"), at("u"), at("west"), at("down"), at("up")
	ku, kf, kx, kz := broadcast("ku"), broadcast("kf"), broadcast("kx"), broadcast("kz")
	each(amd64.Integer("n"), []reg.Register{i}, func(w width) {
		centre, sum := w.load(u), build.YMM()
		build.VMULPD(w.source(f), kf, sum)
		for _, axis := range []struct {
			low, high operand.Mem
			k         reg.VecVirtual
		}{{west, west.Offset(8), kx}, {down, up, kz}} {
			low, high := build.YMM(), build.YMM()
			build.VSUBPD(w.source(axis.low), centre, low)
			build.VSUBPD(w.source(axis.high), centre, high)
			build.VADDPD(high, low, low)
			build.VFNMADD231PD(low, axis.k, sum)
		}
		build.VFMADD231PD(centre, ku, sum)
		w.store(sum, dst)
	})
	amd64.Leave()
}

// variable emits the seven-point stencil with a coefficient for each edge. All
// arrays are laid out alike, so they share the indices of the neighbours. That
// takes every free register, and the end of the loop stays in memory.
func variable(name string, relax bool) {
	amd64.Kernel("avx"+name, "func(end, centre, west, south, north, down, up int, dst, f, u, shift, cx, cy, cz *float64, k float64)")
	centre, west, south, north, down, up := amd64.Integer("centre"), amd64.Integer("west"), amd64.Integer("south"), amd64.Integer("north"), amd64.Integer("down"), amd64.Integer("up")
	dst, f, u, shift, cx, cy, cz := amd64.Integer("dst"), amd64.Integer("f"), amd64.Integer("u"), amd64.Integer("shift"), amd64.Integer("cx"), amd64.Integer("cy"), amd64.Integer("cz")
	k, zero := broadcast("k"), build.YMM()
	build.VXORPD(zero, zero, zero)
	edges := [][2]operand.Mem{
		{element(cx, centre), element(u, west)}, {element(cx, west).Offset(8), element(u, west).Offset(8)},
		{element(cy, centre), element(u, south)}, {element(cy, north), element(u, north)},
		{element(cz, centre), element(u, down)}, {element(cz, up), element(u, up)},
	}
	each(amd64.Argument("end"), []reg.Register{centre, west, south, north, down, up}, func(w width) {
		value, mask, sum := w.load(element(u, centre)), w.load(element(shift, centre)), w.load(element(f, centre))
		if !relax {
			build.VMULPD(k, sum, sum)
		}
		build.VFNMADD231PD(mask, value, sum)
		diagonal := mask
		for _, edge := range edges {
			c, difference := w.load(edge[0]), build.YMM()
			build.VSUBPD(w.source(edge[1]), value, difference)
			build.VFNMADD231PD(c, difference, sum)
			if relax {
				build.VADDPD(c, diagonal, c)
				diagonal = c
			}
		}
		if relax {
			build.VDIVPD(diagonal, sum, sum)
			build.VFMADD213PD(value, k, sum)
		}
		build.VBLENDVPD(mask, zero, sum, sum)
		w.store(sum, element(dst, centre))
	})
	amd64.Leave()
}
