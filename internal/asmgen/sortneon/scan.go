package main

import (
	"github.com/attune/attune/internal/asmgen/arm64"
)

// eachStride runs body with each stride of the R1 > 0 bytes at R0 in the vectors
// from keys on.
func (f *file) eachStride(body func()) {
	f.eachPlace(func() {
		f.Load(keys, strideVectors, "R0", 0)
		body()
	})
}

// eachPlace is eachStride, but reads nothing.
func (f *file) eachPlace(body func()) {
	f.Op("ADD R0, R1")
	f.Label("loop")
	body()
	f.Op("ADD $%d, R0", strideBytes)
	f.Branch("R0", "LO", "R1", "loop")
}

// extend lowers lo to newLo and raises hi to newHi, lane by lane.
func (w width) extend(lo, hi, newLo, newHi int) {
	if w.lanes == arm64.S4 {
		w.Do(arm64.SMIN, arm64.S4, lo, lo, newLo)
		w.Do(arm64.SMAX, arm64.S4, hi, hi, newHi)
		return
	}
	const below, above = 30, 31
	w.Do(arm64.CMGT, arm64.D2, below, lo, newLo)
	w.Do(arm64.CMGT, arm64.D2, above, newHi, hi)
	w.Do(arm64.BIT, arm64.B16, lo, newLo, below)
	w.Do(arm64.BIT, arm64.B16, hi, newHi, above)
}

func (w width) survey() {
	// Several vectors gather each result, so that one need not wait for the last.
	const ways, lo, hi, some, all = 4, 8, 12, 16, 20 // some and all: the bits set in some keys, and in all
	w.function(w.name("survey"), 0)
	w.Op("VLD1R (R0), [V%d.%v]", lo, w.lanes)
	for v := lo + 1; v < all+ways; v++ {
		w.Move(v, lo)
	}
	gather := func(way, newLo, newHi, newSome, newAll int) {
		w.extend(lo+way, hi+way, newLo, newHi)
		w.Do(arm64.ORR, arm64.B16, some+way, some+way, newSome)
		w.Do(arm64.AND, arm64.B16, all+way, all+way, newAll)
	}
	w.eachStride(func() {
		for v := keys; v < keys+strideVectors; v++ {
			gather(v%ways, v, v, v, v)
		}
	})
	for _, pair := range [][2]int{{0, 1}, {2, 3}, {0, 2}} {
		gather(pair[0], lo+pair[1], hi+pair[1], some+pair[1], all+pair[1])
	}
	for distance := 8; distance >= w.size(); distance /= 2 {
		for _, v := range []int{lo, hi, some, all} {
			w.Follow(distance, v+1, v, v)
		}
		gather(0, lo+1, hi+1, some+1, all+1)
	}
	w.Do(arm64.EOR, arm64.B16, some, some, all)
	for i := range w.results {
		w.Op("FMOVD F%d, R20", lo+i*ways)
		if w.lanes == arm64.S4 {
			w.Op("SXTW R20, R20")
		}
		w.result(i, "R20")
	}
	w.Op("RET")
}

func (w width) count() {
	const ways, sums, sought, match = 4, 8, 16, 18
	w.function(w.name("count"), 0)
	w.Splat(w.lanes, sought, "R2")
	w.Splat(w.lanes, sought+1, "R3")
	for v := range 2 * ways {
		w.Clear(sums + v)
	}
	w.eachStride(func() {
		for i := range strideVectors {
			for k := range 2 {
				sum := sums + k*ways + i%ways
				w.Do(arm64.CMEQ, w.lanes, match, keys+i, sought+k)
				w.Do(arm64.SUB, arm64.S4, sum, sum, match)
			}
		}
	})
	for k, place := range w.results {
		w.fold(arm64.ADD, arm64.S4, sums+k*ways, ways)
		w.sumWords("R20", sums+k*ways)
		w.Op("MOVW R20, %s", place)
	}
	w.Op("RET")
}

func (w width) fill() {
	w.function(w.name("fill"), 0)
	w.Splat(w.lanes, 0, "R2")
	w.eachPlace(func() { w.repeat(0, strideBytes) })
	w.Op("RET")
}

// repeat fills so many bytes at R0 with copies of v.
func (f *file) repeat(v, bytes int) {
	for at := 0; at < bytes; at += rowBytes {
		f.Op("FSTPQ (F%d, F%[1]d), %d(R0)", v, at)
	}
}

// recoder loads the kernel.Recoding at R2, and returns code that applies it to v.
func (w width) recoder() func(v int) {
	const addBefore, flipNegative, flip, addAfter, zero, negative = 24, 25, 26, 27, 28, 29
	w.Op("VLD4R (R2), [V%d.%v, V%d.%[2]v, V%[4]d.%[2]v, V%[5]d.%[2]v]", addBefore, w.lanes, flipNegative, flip, addAfter)
	w.Clear(zero)
	return func(v int) {
		w.Do(arm64.ADD, w.lanes, v, v, addBefore)
		w.Do(arm64.CMGT, w.lanes, negative, zero, v)
		w.Do(arm64.AND, arm64.B16, negative, negative, flipNegative)
		w.Do(arm64.EOR, arm64.B16, v, v, flip)
		w.Do(arm64.EOR, arm64.B16, v, v, negative)
		w.Do(arm64.ADD, w.lanes, v, v, addAfter)
	}
}

// flipper is recoder for a Recoding that has only Flip set.
func (w width) flipper() func(v int) {
	const flip = 26
	w.loadKey("R20", "R2", 2*w.size())
	w.Splat(w.lanes, flip, "R20")
	return func(v int) { w.Do(arm64.EOR, arm64.B16, v, v, flip) }
}

func (w width) recode() {
	w.function(w.name("recode"), 0)
	apply := w.recoder()
	w.eachStride(func() {
		for i := range strideVectors {
			apply(keys + i)
		}
		w.Store(keys, strideVectors, "R0", 0)
	})
	w.Op("RET")
}

func (w width) ascending(name string, recoder func() func(v int)) {
	const next = 16
	w.function(w.name(name), 0)
	apply := recoder()
	w.eachStride(func() {
		w.Op("ADD $%d, R0, R20", strideBytes)
		w.Op("VLD1R (R20), [V%d.%v]", keys+strideVectors, w.lanes)
		apply(keys)
		for v := keys; v < keys+strideVectors; v++ {
			apply(v + 1)
			w.Follow(w.size(), next, v, v+1)
			w.Do(arm64.CMGT, w.lanes, v, v, next)
		}
		w.fold(arm64.ORR, arm64.B16, keys, strideVectors)
		w.halves(keys)
		w.Op("ORR R21, R20")
		w.Op("CBNZ R20, done")
	})
	w.Label("done")
	w.advance(0, "R0", 0)
	w.Op("RET")
}

func (w width) mirror() {
	const back, fromBack, reversed = "R2", 8, 16
	w.function(w.name("mirror"), 0)
	w.Op("ADD $%d, %s", w.size(), back)
	w.eachStride(func() {
		w.Op("SUB $%d, %s", strideBytes, back)
		w.Load(fromBack, strideVectors, back, 0)
		for i := range 2 * strideVectors {
			w.reverse(reversed+i, 2*strideVectors-1-i)
		}
		w.Store(reversed, strideVectors, "R0", 0)
		w.Store(reversed+strideVectors, strideVectors, back, 0)
	})
	w.Op("RET")
}

// skip emits a set.Skip. atLeast holds for no NaN.
func (w width) skip(name string, atLeast arm64.Instruction) {
	const (
		x, y, bytes, step, done = "R0", "R1", "R2", "R3", "R6"
		line, flip, bound       = 64 / arm64.VectorBytes, 30, 31
	)
	w.function(w.name(name), 0)
	w.Op("EOR R4, R5")
	w.Splat(arm64.D2, flip, "R4")
	w.Splat(arm64.D2, bound, "R5")
	w.Op("MOVD ZR, %s", done)
	w.Label("loop")
	for i, base := range []string{x, y} {
		w.Op("ADD %s, %s, R20", done, base)
		w.Load(i*line, line, "R20", 0)
	}
	for v := range 2 * line {
		w.Do(arm64.EOR, arm64.B16, v, v, flip)
		w.Do(atLeast, w.lanes, v, v, bound)
	}
	w.fold(arm64.AND, arm64.B16, 0, 2*line)
	w.halves(0)
	w.Op("AND R21, R20")
	w.Op("CMN $1, R20")
	w.Op("BNE done")
	w.Op("ADD %s, %s", step, done)
	w.Branch(done, "LO", bytes, "loop")
	w.Label("done")
	w.result(0, done)
	w.Op("RET")
}
