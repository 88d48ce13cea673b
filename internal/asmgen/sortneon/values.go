package main

import (
	"github.com/attune/attune/internal/asmgen/arm64"
)

// expand emits a loop that writes too many copies of each value and steps back,
// which is quicker than ending at random.
func (w width) expand() {
	const (
		x, limit, counts, values, done, end = "R0", "R1", "R2", "R3", "R6", "R7"
		value, step, leap                   = 0, 1, 2
		ahead                               = 8 // the keys written, and the counts passed, at a time
	)
	w.function(w.name("expand"), 0)
	w.Splat(w.lanes, value, "R4")
	w.Splat(w.lanes, step, "R5")
	w.Op("LSL $3, R5")
	w.Splat(w.lanes, leap, "R5")
	w.Op("ADD %s, %s", x, limit)
	w.Op("SUB $%d, %s", ahead*w.size(), limit)
	w.Op("MOVD ZR, %s", done)
	w.Label("value")
	w.Op("ADD %s<<2, %s, R12", done, counts)
	w.Op("LDP (R12), (R8, R9)")
	w.Op("LDP 16(R12), (R10, R11)")
	w.Op("ORR R8, R9")
	w.Op("ORR R10, R11")
	w.Op("ORR R9, R11")
	w.Op("CBZ R11, gap")
	w.Op("ADD R8.UXTW<<%d, %s, %s", w.lanes, x, end)
	w.Branch(end, "HI", limit, "done")
	w.Label("copies")
	w.repeat(value, ahead*w.size())
	w.Op("ADD $%d, %s", ahead*w.size(), x)
	w.Branch(x, "LO", end, "copies")
	w.Op("MOVD %s, %s", end, x)
	w.Do(arm64.ADD, w.lanes, value, value, step)
	w.Op("ADD $1, %s", done)
	w.Branch(done, "LT", values, "value")
	w.Op("B done")
	w.Label("gap")
	w.Do(arm64.ADD, w.lanes, value, value, leap)
	w.Op("ADD $%d, %s", ahead, done)
	w.Branch(done, "LT", values, "value")
	w.Label("done")
	w.advance(0, x, 0)
	w.result(1, done)
	w.Op("RET")
}

// The conversions between widths take eight keys at a time.
const bases, shifts = 30, 31

func (f *file) narrow() {
	f.function("narrow", 0)
	f.narrowing(func(int) {})
}

// narrowing emits the loop of narrow, with a last step on each packed vector.
func (f *file) narrowing(finish func(v int)) {
	f.Splat(arm64.D2, bases, "R3")
	f.Op("NEG R4, R4")
	f.Splat(arm64.D2, shifts, "R4")
	f.Label("loop")
	f.Load(0, 4, "R0", 0)
	for v := range 4 {
		f.Do(arm64.SUB, arm64.D2, v, v, bases)
		f.Do(arm64.USHL, arm64.D2, v, v, shifts)
	}
	for v := range 2 {
		f.Do(arm64.UZP1, arm64.S4, v, 2*v, 2*v+1)
		finish(v)
	}
	f.Store(0, 2, "R1", 0)
	f.next(8, 64, 32)
}

// next ends a conversion's loop, which has taken so many keys and so many bytes
// at R0 and at R1.
func (f *file) next(keys, bytes0, bytes1 int) {
	f.Op("ADD $%d, R0", bytes0)
	f.Op("ADD $%d, R1", bytes1)
	f.Op("SUB $%d, R2", keys)
	f.Op("CBNZ R2, loop")
	f.Op("RET")
}

func (f *file) tag() {
	const places, four, mask = 27, 28, 29
	f.table("places", []byte{0: 0, 4: 1, 8: 2, 12: 3, 15: 0})
	f.function("tag", 0)
	f.Splat(arm64.S4, mask, "R5")
	f.Op("MOVD $places<>(SB), R20")
	f.Op("FMOVQ (R20), F%d", places)
	f.Op("MOVD $4, R20")
	f.Splat(arm64.S4, four, "R20")
	f.narrowing(func(v int) {
		f.Do(arm64.BIT, arm64.B16, v, places, mask)
		f.Do(arm64.ADD, arm64.S4, places, places, four)
	})
}

func (f *file) widen() {
	const packed, signs, zero = 4, 6, 7
	f.function("widen", 0)
	f.Splat(arm64.D2, bases, "R3")
	f.Splat(arm64.D2, shifts, "R4")
	f.Clear(zero)
	f.Op("ADD R2<<3, R0")
	f.Op("ADD R2<<2, R1")
	f.Label("loop")
	f.Load(packed, 2, "R1", -32)
	for i := range 2 {
		f.Do(arm64.CMGT, arm64.S4, signs, zero, packed+i)
		f.Do(arm64.ZIP1, arm64.S4, 2*i, packed+i, signs)
		f.Do(arm64.ZIP2, arm64.S4, 2*i+1, packed+i, signs)
	}
	for v := range 4 {
		f.Do(arm64.USHL, arm64.D2, v, v, shifts)
		f.Do(arm64.ADD, arm64.D2, v, v, bases)
	}
	f.Store(0, 4, "R0", -64)
	f.next(8, -64, -32)
}

// shorts emits the conversions between 16-bit elements and keys.
func (f *file) shorts() {
	const short, flip, zero = 4, 6, 7
	f.function("extend16", 0)
	f.Splat(arm64.S4, flip, "R3")
	f.Clear(zero)
	f.Label("loop")
	f.Load(short, 2, "R0", 0)
	for v := range 4 {
		f.Do([]arm64.Instruction{arm64.ZIP1, arm64.ZIP2}[v%2], arm64.H8, v, short+v/2, zero)
		f.Do(arm64.EOR, arm64.B16, v, v, flip)
	}
	f.Store(0, 4, "R1", 0)
	f.next(16, 32, 64)

	f.function("truncate16", 0)
	f.Splat(arm64.H8, flip, "R3")
	f.Label("loop")
	f.Load(0, 4, "R1", 0)
	for i := range 2 {
		f.Do(arm64.UZP1, arm64.H8, short+i, 2*i, 2*i+1)
		f.Do(arm64.EOR, arm64.B16, short+i, short+i, flip)
	}
	f.Store(short, 2, "R0", 0)
	f.next(16, 32, 64)
}
