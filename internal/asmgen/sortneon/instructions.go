package main

import (
	"github.com/attune/attune/internal/asmgen/arm64"
)

// fold combines count vectors from first on, a power of two, into the first.
func (f *file) fold(op arm64.Instruction, l arm64.Lanes, first, count int) {
	for gap := 1; gap < count; gap *= 2 {
		for v := first; v < first+count; v += 2 * gap {
			f.Do(op, l, v, v, v+gap)
		}
	}
}

// reverse sets d to the keys of n in the opposite order.
func (w width) reverse(d, n int) {
	w.Follow(8, d, n, n)
	if w.lanes == arm64.S4 {
		w.SwapPairs(d, d)
	}
}

// sumWords sets a general register to the sum of v's signed 32-bit lanes, and overwrites v.
func (f *file) sumWords(to string, v int) {
	f.Op("VADDV V%d.S4, V%[1]d", v)
	f.Op("FMOVS F%d, %s", v, to)
	f.Op("SXTW %s, %[1]s", to)
}

// halves moves the halves of v to R20 and R21.
func (f *file) halves(v int) {
	f.Op("FMOVD F%d, R20", v)
	f.Op("VMOV V%d.D[1], R21", v)
}

// loadKey reads one key into a general register, extending its sign.
func (w width) loadKey(to, base string, offset int) {
	w.Op("%s %d(%s), %s", w.scalarMove(), offset, base, to)
}

func (w width) scalarMove() string {
	if w.lanes == arm64.S4 {
		return "MOVW"
	}
	return "MOVD"
}
