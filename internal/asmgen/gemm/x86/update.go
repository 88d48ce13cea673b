package x86

import (
	op "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"

	"github.com/attune/attune/internal/asmgen/gemm/spec"
)

// The registers that are free once a tile's sums are complete.
var flags, updateAt = steps, bAt

func (t tile) factor() (re, im reg.VecPhysical) { return t.file[len(t.file)-4], t.file[len(t.file)-3] }
func (t tile) oldC() reg.VecPhysical            { return t.file[len(t.file)-2] }
func (t tile) temp() reg.VecPhysical            { return t.file[len(t.file)-1] }

// update emits C = alpha·sums + beta·C.
func (t tile) update() {
	t.MOVQ(t.field("Update"), updateAt)
	t.MOVQ(updateField("flags"), flags)
	if t.Parts == 2 {
		t.joinParts()
	}
	rowOfC := t.rowsOfC()
	each := func(visit func(sum reg.VecPhysical, c op.Mem, partial bool)) {
		for i := range t.rows {
			for v := range t.vectors {
				visit(t.sum(i, 0, v), rowOfC(i).Offset(v*t.bytes), t.partial(v))
			}
		}
	}
	scaled, general, store := t.label("scaled"), t.label("general"), t.label("store")
	t.TESTQ(imm(spec.AlphaOne), flags)
	t.JNE(scaled)
	t.loadFactor("alpha")
	each(func(sum reg.VecPhysical, _ op.Mem, _ bool) { t.scale(sum) })
	t.place(scaled)

	t.TESTQ(imm(spec.BetaZero), flags)
	t.JNE(store)
	t.TESTQ(imm(spec.BetaOne), flags)
	t.JEQ(general)
	each(func(sum reg.VecPhysical, c op.Mem, partial bool) { t.add(t.readC(c, partial), sum, sum) })
	t.JMP(store)
	t.place(general)
	t.loadFactor("beta")
	each(func(sum reg.VecPhysical, c op.Mem, partial bool) {
		old := t.readC(c, partial)
		if t.Parts == 1 {
			beta, _ := t.factor()
			t.fma(old, beta, sum)
			return
		}
		if !partial {
			t.VMOVUPS(old, t.oldC())
		}
		t.scale(t.oldC())
		t.add(t.oldC(), sum, sum)
	})

	t.place(store)
	each(func(sum reg.VecPhysical, c op.Mem, partial bool) {
		if !partial {
			t.VMOVUPS(sum, c)
		} else if t.opmasks {
			t.storeUnder(tileMask, t.Real, sum, c)
		}
	})
	if t.masked && !t.opmasks {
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
	factorRe, factorIm := t.factor()
	load := t.VMOVUPS
	if t.bytes > vectorBytes {
		load = t.VBROADCASTF32X8
	}
	load(signs, factorRe)
	load(signs.Offset(vectorBytes), factorIm)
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
	factorRe, factorIm := t.factor()
	t.broadcast(updateField(name), factorRe)
	if t.Parts == 2 {
		t.broadcast(updateField(name).Offset(t.Real), factorIm)
	}
}

// scale multiplies x by the factor last loaded.
func (t tile) scale(x reg.VecPhysical) {
	factorRe, factorIm := t.factor()
	if t.Parts == 1 {
		t.mul(factorRe, x, x)
		return
	}
	temp := t.temp()
	t.swapParts(x, temp)
	t.mul(factorIm, temp, temp)
	t.fmaddsub(temp, factorRe, x)
}

// readC returns an operand that holds the vector at c.
func (t tile) readC(c op.Mem, partial bool) op.Op {
	if !partial {
		return c
	}
	if t.opmasks {
		t.loadUnder(tileMask, t.Real, c, t.oldC())
	} else {
		t.loadMasked(c, aNext, t.oldC())
	}
	return t.oldC()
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

// move loads or stores 4, 8 or 16 bytes.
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
