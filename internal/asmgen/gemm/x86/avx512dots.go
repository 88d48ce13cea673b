package x86

import (
	op "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"

	"github.com/attune/attune/internal/asmgen/gemm/spec"
)

// dots512 emits the dot products, for four lines of X at a time.
func (g *generator) dots512(e spec.Element) {
	g.beginDots(e)
	g.MOVQ(g.field("Bytes"), wholeBytes)
	g.maskLast(reg.K1, wholeBytes, e.Real, spare, xAt)
	g.DECQ(wholeBytes)
	g.ANDQ(imm(-zmmBytes), wholeBytes)
	g.eachYLines(func(ys int) {
		d := dotGroup{g, g.arithmetic(e), e, registers{zmm, zmmBytes, true}, len(xLines), ys}
		d.emit(func(src op.Mem, dst reg.VecPhysical) { g.loadUnder(reg.K1, e.Real, src, dst) }, d.reduce512)
	})
}

// reduce512 is [dotGroup.reduce] for AVX-512.
func (d dotGroup) reduce512(y int) reg.Register {
	sums, even, odd := d.file[y*d.xs:][:d.xs], zmm[30], zmm[31]
	for _, size := range unshuffleSizes(d.Real) {
		pairs := (len(sums) + 1) / 2
		for i := range pairs {
			d.unshuffle(size, sums[2*i], sums[min(2*i+1, len(sums)-1)], even, odd)
			d.add(even, odd, sums[i])
		}
		sums = sums[:pairs]
	}
	return sized(sums[0], d.xs*d.Real)
}
