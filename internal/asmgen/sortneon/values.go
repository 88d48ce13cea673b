package main

// expand emits a loop that writes too many copies of each value and steps back,
// which is quicker than ending at random.
func (w width) expand() {
	const (
		x, limit, counts, values, done, end = "R0", "R1", "R2", "R3", "R6", "R7"
		value, step, leap                   = 0, 1, 2
		ahead                               = 8 // the keys written, and the counts passed, at a time
	)
	w.function(w.name("expand"), "x *byte, size int, counts *byte, values int, first int64, step int64", "bytes int, done int", 0)
	w.splat(w.lanes, value, "R4")
	w.splat(w.lanes, step, "R5")
	w.op("LSL $3, R5")
	w.splat(w.lanes, leap, "R5")
	w.op("ADD %s, %s", x, limit)
	w.op("SUB $%d, %s", ahead*w.size(), limit)
	w.op("MOVD ZR, %s", done)
	w.label("value")
	w.op("ADD %s<<2, %s, R12", done, counts)
	w.op("LDP (R12), (R8, R9)")
	w.op("LDP 16(R12), (R10, R11)")
	w.op("ORR R8, R9")
	w.op("ORR R10, R11")
	w.op("ORR R9, R11")
	w.op("CBZ R11, gap")
	w.op("ADD R8.UXTW<<%d, %s, %s", w.lanes, x, end)
	w.branch(end, "HI", limit, "done")
	w.label("copies")
	w.repeat(value, ahead*w.size())
	w.op("ADD $%d, %s", ahead*w.size(), x)
	w.branch(x, "LO", end, "copies")
	w.op("MOVD %s, %s", end, x)
	w.do(add, w.lanes, value, value, step)
	w.op("ADD $1, %s", done)
	w.branch(done, "LT", values, "value")
	w.op("B done")
	w.label("gap")
	w.do(add, w.lanes, value, value, leap)
	w.op("ADD $%d, %s", ahead, done)
	w.branch(done, "LT", values, "value")
	w.label("done")
	w.advance("bytes", x, "x")
	w.result("done", done)
	w.op("RET")
}

// The conversions between widths take eight keys at a time.
const (
	conversion    = "wide *byte, packed *byte, n int, base int64, shift int64"
	bases, shifts = 30, 31
)

func (f *file) narrow() {
	f.function("narrow", conversion, "", 0)
	f.narrowing(func(int) {})
}

// narrowing emits the loop of narrow, with a last step on each packed vector.
func (f *file) narrowing(finish func(v int)) {
	f.splat(d2, bases, "R3")
	f.op("NEG R4, R4")
	f.splat(d2, shifts, "R4")
	f.label("loop")
	f.load(0, 4, "R0", 0)
	for v := range 4 {
		f.do(sub, d2, v, v, bases)
		f.do(ushl, d2, v, v, shifts)
	}
	for v := range 2 {
		f.do(uzp1, s4, v, 2*v, 2*v+1)
		finish(v)
	}
	f.store(0, 2, "R1", 0)
	f.next(8, 64, 32)
}

// next ends a conversion's loop, which has taken so many keys and so many bytes
// at R0 and at R1.
func (f *file) next(keys, bytes0, bytes1 int) {
	f.op("ADD $%d, R0", bytes0)
	f.op("ADD $%d, R1", bytes1)
	f.op("SUB $%d, R2", keys)
	f.op("CBNZ R2, loop")
	f.op("RET")
}

func (f *file) tag() {
	const places, four, mask = 27, 28, 29
	f.table("places", []byte{0: 0, 4: 1, 8: 2, 12: 3, 15: 0})
	f.function("tag", conversion+", mask int64", "", 0)
	f.splat(s4, mask, "R5")
	f.op("MOVD $places<>(SB), R20")
	f.op("FMOVQ (R20), F%d", places)
	f.op("MOVD $4, R20")
	f.splat(s4, four, "R20")
	f.narrowing(func(v int) {
		f.do(bit, b16, v, places, mask)
		f.do(add, s4, places, places, four)
	})
}

func (f *file) widen() {
	const packed, signs, zero = 4, 6, 7
	f.function("widen", conversion, "", 0)
	f.splat(d2, bases, "R3")
	f.splat(d2, shifts, "R4")
	f.clear(zero)
	f.op("ADD R2<<3, R0")
	f.op("ADD R2<<2, R1")
	f.label("loop")
	f.load(packed, 2, "R1", -32)
	for i := range 2 {
		f.do(cmgt, s4, signs, zero, packed+i)
		f.do(zip1, s4, 2*i, packed+i, signs)
		f.do(zip2, s4, 2*i+1, packed+i, signs)
	}
	for v := range 4 {
		f.do(ushl, d2, v, v, shifts)
		f.do(add, d2, v, v, bases)
	}
	f.store(0, 4, "R0", -64)
	f.next(8, -64, -32)
}

// shorts emits the conversions between 16-bit elements and keys.
func (f *file) shorts() {
	const params, short, flip, zero = "short *byte, wide *byte, n int, flip int64", 4, 6, 7
	f.function("extend16", params, "", 0)
	f.splat(s4, flip, "R3")
	f.clear(zero)
	f.label("loop")
	f.load(short, 2, "R0", 0)
	for v := range 4 {
		f.do([]instruction{zip1, zip2}[v%2], h8, v, short+v/2, zero)
		f.do(eor, b16, v, v, flip)
	}
	f.store(0, 4, "R1", 0)
	f.next(16, 32, 64)

	f.function("truncate16", params, "", 0)
	f.splat(h8, flip, "R3")
	f.label("loop")
	f.load(0, 4, "R1", 0)
	for i := range 2 {
		f.do(uzp1, h8, short+i, 2*i, 2*i+1)
		f.do(eor, b16, short+i, short+i, flip)
	}
	f.store(short, 2, "R0", 0)
	f.next(16, 32, 64)
}
