package main

// eachStride runs body with each stride of the R1 > 0 bytes at R0 in the vectors
// from keys on.
func (f *file) eachStride(body func()) {
	f.eachPlace(func() {
		f.load(keys, strideVectors, "R0", 0)
		body()
	})
}

// eachPlace is eachStride, but reads nothing.
func (f *file) eachPlace(body func()) {
	f.op("ADD R0, R1")
	f.label("loop")
	body()
	f.op("ADD $%d, R0", strideBytes)
	f.branch("R0", "LO", "R1", "loop")
}

// extend lowers lo to newLo and raises hi to newHi, lane by lane.
func (w width) extend(lo, hi, newLo, newHi int) {
	if w.lanes == s4 {
		w.do(smin, s4, lo, lo, newLo)
		w.do(smax, s4, hi, hi, newHi)
		return
	}
	const below, above = 30, 31
	w.do(cmgt, d2, below, lo, newLo)
	w.do(cmgt, d2, above, newHi, hi)
	w.do(bit, b16, lo, newLo, below)
	w.do(bit, b16, hi, newHi, above)
}

func (w width) survey() {
	// Several vectors gather each result, so that one need not wait for the last.
	const ways, lo, hi, some, all = 4, 8, 12, 16, 20 // some and all: the bits set in some keys, and in all
	w.function(w.name("survey"), "x *byte, size int", "lo int64, hi int64, differ int64", 0)
	w.op("VLD1R (R0), [V%d.%v]", lo, w.lanes)
	for v := lo + 1; v < all+ways; v++ {
		w.move(v, lo)
	}
	gather := func(way, newLo, newHi, newSome, newAll int) {
		w.extend(lo+way, hi+way, newLo, newHi)
		w.do(orr, b16, some+way, some+way, newSome)
		w.do(and, b16, all+way, all+way, newAll)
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
			w.follow(distance, v+1, v, v)
		}
		gather(0, lo+1, hi+1, some+1, all+1)
	}
	w.do(eor, b16, some, some, all)
	for i, name := range []string{"lo", "hi", "differ"} {
		w.op("FMOVD F%d, R20", lo+i*ways)
		if w.lanes == s4 {
			w.op("SXTW R20, R20")
		}
		w.result(name, "R20")
	}
	w.op("RET")
}

func (w width) count() {
	const ways, sums, sought, match = 4, 8, 16, 18
	w.function(w.name("count"), "x *byte, size int, a int64, b int64", "wordsA uint32, wordsB uint32", 0)
	w.splat(w.lanes, sought, "R2")
	w.splat(w.lanes, sought+1, "R3")
	for v := range 2 * ways {
		w.clear(sums + v)
	}
	w.eachStride(func() {
		for i := range strideVectors {
			for k := range 2 {
				sum := sums + k*ways + i%ways
				w.do(cmeq, w.lanes, match, keys+i, sought+k)
				w.do(sub, s4, sum, sum, match)
			}
		}
	})
	for k, name := range []string{"wordsA", "wordsB"} {
		w.fold(add, s4, sums+k*ways, ways)
		w.sumWords("R20", sums+k*ways)
		w.op("MOVW R20, %s", w.argument(name))
	}
	w.op("RET")
}

func (w width) fill() {
	w.function(w.name("fill"), "x *byte, size int, key int64", "", 0)
	w.splat(w.lanes, 0, "R2")
	w.eachPlace(func() { w.repeat(0, strideBytes) })
	w.op("RET")
}

// repeat fills so many bytes at R0 with copies of v.
func (f *file) repeat(v, bytes int) {
	for at := 0; at < bytes; at += rowBytes {
		f.op("FSTPQ (F%d, F%[1]d), %d(R0)", v, at)
	}
}

// recoder loads the kernel.Recoding at R2, and returns code that applies it to v.
func (w width) recoder() func(v int) {
	const addBefore, flipNegative, flip, addAfter, zero, negative = 24, 25, 26, 27, 28, 29
	w.op("VLD4R (R2), [V%d.%v, V%d.%[2]v, V%[4]d.%[2]v, V%[5]d.%[2]v]", addBefore, w.lanes, flipNegative, flip, addAfter)
	w.clear(zero)
	return func(v int) {
		w.do(add, w.lanes, v, v, addBefore)
		w.do(cmgt, w.lanes, negative, zero, v)
		w.do(and, b16, negative, negative, flipNegative)
		w.do(eor, b16, v, v, flip)
		w.do(eor, b16, v, v, negative)
		w.do(add, w.lanes, v, v, addAfter)
	}
}

// flipper is recoder for a Recoding that has only Flip set.
func (w width) flipper() func(v int) {
	const flip = 26
	w.loadKey("R20", "R2", 2*w.size())
	w.splat(w.lanes, flip, "R20")
	return func(v int) { w.do(eor, b16, v, v, flip) }
}

func (w width) recode() {
	w.function(w.name("recode"), "x *byte, size int, r *byte", "", 0)
	apply := w.recoder()
	w.eachStride(func() {
		for i := range strideVectors {
			apply(keys + i)
		}
		w.store(keys, strideVectors, "R0", 0)
	})
	w.op("RET")
}

func (w width) ascending(name string, recoder func() func(v int)) {
	const next = 16
	w.function(w.name(name), "x *byte, size int, r *byte", "bytes int", 0)
	apply := recoder()
	w.eachStride(func() {
		w.op("ADD $%d, R0, R20", strideBytes)
		w.op("VLD1R (R20), [V%d.%v]", keys+strideVectors, w.lanes)
		apply(keys)
		for v := keys; v < keys+strideVectors; v++ {
			apply(v + 1)
			w.follow(w.size(), next, v, v+1)
			w.do(cmgt, w.lanes, v, v, next)
		}
		w.fold(orr, b16, keys, strideVectors)
		w.halves(keys)
		w.op("ORR R21, R20")
		w.op("CBNZ R20, done")
	})
	w.label("done")
	w.advance("bytes", "R0", "x")
	w.op("RET")
}

func (w width) mirror() {
	const back, fromBack, reversed = "R2", 8, 16
	w.function(w.name("mirror"), "x *byte, size int, back *byte", "", 0)
	w.op("ADD $%d, %s", w.size(), back)
	w.eachStride(func() {
		w.op("SUB $%d, %s", strideBytes, back)
		w.load(fromBack, strideVectors, back, 0)
		for i := range 2 * strideVectors {
			w.reverse(reversed+i, 2*strideVectors-1-i)
		}
		w.store(reversed, strideVectors, "R0", 0)
		w.store(reversed+strideVectors, strideVectors, back, 0)
	})
	w.op("RET")
}

// skip emits a set.Skip. atLeast holds for no NaN.
func (w width) skip(name string, atLeast instruction) {
	const (
		x, y, bytes, step, done = "R0", "R1", "R2", "R3", "R6"
		line, flip, bound       = 64 / vectorBytes, 30, 31
	)
	w.function(w.name(name), "x *byte, y *byte, bytes int, step int, flip uint64, bound uint64", "offset int", 0)
	w.op("EOR R4, R5")
	w.splat(d2, flip, "R4")
	w.splat(d2, bound, "R5")
	w.op("MOVD ZR, %s", done)
	w.label("loop")
	for i, base := range []string{x, y} {
		w.op("ADD %s, %s, R20", done, base)
		w.load(i*line, line, "R20", 0)
	}
	for v := range 2 * line {
		w.do(eor, b16, v, v, flip)
		w.do(atLeast, w.lanes, v, v, bound)
	}
	w.fold(and, b16, 0, 2*line)
	w.halves(0)
	w.op("AND R21, R20")
	w.op("CMN $1, R20")
	w.op("BNE done")
	w.op("ADD %s, %s", step, done)
	w.branch(done, "LO", bytes, "loop")
	w.label("done")
	w.result("offset", done)
	w.op("RET")
}
