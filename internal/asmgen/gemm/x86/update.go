package x86

import (
	op "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"

	"github.com/attune/attune/internal/asmgen/gemm/spec"
)

// The registers that are free once a tile's sums are complete.
var (
	factorRe, factorIm = ymm[12], ymm[13]
	oldC, temp         = ymm[14], ymm[15]
	flags              = steps
	updateAt           = bAt
)

// each visits the vectors of the tile.
func (t tile) each(visit func(sum reg.VecPhysical, c op.Mem, partial bool)) {
	for i := range t.rows {
		for v := range t.vectors {
			visit(t.sum(i, 0, v), rowOf(cAt, cLow, cRow, i).Offset(v*vectorBytes), t.partial(v))
		}
	}
}

// update emits C = alpha·sums + beta·C.
func (t tile) update() {
	t.MOVQ(t.field("Update"), updateAt)
	t.MOVQ(updateField("flags"), flags)
	if t.Parts == 2 {
		t.joinParts()
	}
	t.pointAtC(t.rows)
	scaled, general, store := t.label("scaled"), t.label("general"), t.label("store")
	t.TESTQ(imm(spec.AlphaOne), flags)
	t.JNE(scaled)
	t.loadFactor("alpha")
	t.each(func(sum reg.VecPhysical, _ op.Mem, _ bool) { t.scale(sum) })
	t.place(scaled)

	t.TESTQ(imm(spec.BetaZero), flags)
	t.JNE(store)
	t.TESTQ(imm(spec.BetaOne), flags)
	t.JEQ(general)
	t.each(func(sum reg.VecPhysical, c op.Mem, partial bool) { t.add(t.readC(c, partial), sum, sum) })
	t.JMP(store)
	t.place(general)
	t.loadFactor("beta")
	t.each(func(sum reg.VecPhysical, c op.Mem, partial bool) {
		old := t.readC(c, partial)
		if t.Parts == 1 {
			t.fma(old, factorRe, sum)
			return
		}
		if !partial {
			t.VMOVUPS(old, oldC)
		}
		t.scale(oldC)
		t.add(oldC, sum, sum)
	})

	t.place(store)
	t.each(func(sum reg.VecPhysical, c op.Mem, partial bool) {
		if !partial {
			t.VMOVUPS(sum, c)
		}
	})
	if t.masked {
		t.storePartial()
	}
}

func updateField(name string) op.Mem {
	return op.Mem{Symbol: op.Symbol{Name: "Update_" + name}, Base: updateAt}
}

// pointAtSigns returns the address of the signs for the flags, in a table of them.
func (g *generator) pointAtSigns(table op.Mem) op.Mem {
	g.MOVQ(flags, aTop)
	g.ANDQ(imm(spec.ConjA|spec.ConjB), aTop)
	g.SHLQ(op.U8(6), aTop)
	g.LEAQ(table, aLow)
	return indexed(aLow, aTop, 1)
}

// joinParts makes complex sums of those for the real and imaginary parts of A.
func (t tile) joinParts() {
	signs := t.pointAtSigns(t.signs)
	t.VMOVUPS(signs, factorRe)
	t.VMOVUPS(signs.Offset(vectorBytes), factorIm)
	for i := range t.rows {
		for v := range t.vectors {
			re, im := t.sum(i, 0, v), t.sum(i, 1, v)
			t.swapParts(im, im)
			t.VXORPS(factorRe, re, re)
			t.VXORPS(factorIm, im, im)
			t.add(im, re, re)
		}
	}
}

func (t tile) loadFactor(name string) {
	t.broadcast(updateField(name), factorRe)
	if t.Parts == 2 {
		t.broadcast(updateField(name).Offset(t.Real), factorIm)
	}
}

// scale multiplies x by the factor last loaded.
func (t tile) scale(x reg.VecPhysical) {
	if t.Parts == 1 {
		t.mul(factorRe, x, x)
		return
	}
	t.swapParts(x, temp)
	t.mul(factorIm, temp, temp)
	t.fmaddsub(temp, factorRe, x)
}

// readC returns an operand that holds the vector at c.
func (t tile) readC(c op.Mem, partial bool) op.Op {
	if !partial {
		return c
	}
	t.loadMasked(c, aNext, oldC)
	return oldC
}

// storePartial stores the last vector of each row in pieces of 16, 8 and 4
// bytes. A masked store takes many times as long on AMD processors.
func (t tile) storePartial() {
	last := t.vectors - 1
	for piece := 16; piece >= t.Size(); piece /= 2 {
		skip := t.label("stored")
		t.TESTQ(imm(piece), width)
		t.JEQ(skip)
		more := piece > t.Size()
		for i := range t.rows {
			sum, c := t.sum(i, 0, last), rowOf(cAt, cLow, cRow, i).Offset(last*vectorBytes)
			t.move(piece, sum.AsX(), c)
			if more && piece == 16 {
				t.VEXTRACTF128(op.U8(1), sum, sum.AsX())
			} else if more {
				t.VUNPCKHPD(sum.AsX(), sum.AsX(), sum.AsX())
			}
		}
		if more {
			t.ADDQ(imm(piece), cAt)
			t.ADDQ(imm(piece), cLow)
		}
		t.place(skip)
	}
}

// move loads or stores 4, 8, 16 or 32 bytes.
func (g *generator) move(bytes int, src, dst op.Op) {
	switch bytes {
	case 4:
		g.VMOVSS(src, dst)
	case 8:
		g.VMOVSD(src, dst)
	default:
		g.VMOVUPS(src, dst)
	}
}
