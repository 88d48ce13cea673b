package main

import (
	"bytes"
	"encoding/binary"
	"slices"

	"github.com/attune/attune/internal/asmgen/arm64"
)

// The registers of a partition. The keys from readLow to readHigh are unread. The
// next low key goes to low, and the high keys start at high.
const (
	low, high, readLow, readHigh = "R4", "R5", "R6", "R7"
	lowBefore, lowLongBefore     = "R8", "R9" // low, one and two strides ago
	orders, codes                = "R10", "R11"

	keys, marks = 0, 8 // a stride of vectors each
	weights     = 30
	pivots      = 31
)

// A row's code has a bit for each of its marked 32-bit lanes, and below those bits
// their number. Adding up the marked lanes' weights gives both at once.
const countBits = 5

// partitionTables emits what the partitions look up. orders holds, for each set
// of marked lanes, the order of a row's bytes that moves those lanes last. A
// 64-bit key marks two lanes, so one table serves both widths.
func (f *file) partitionTables() {
	const rowLanes = rowBytes / 4
	var orders, weights []byte
	for marked := range 1 << rowLanes {
		for _, last := range []int{0, 1} {
			for b := range rowBytes {
				if marked>>(b/4)&1 == last {
					orders = append(orders, byte(b))
				}
			}
		}
	}
	for lane := range rowLanes {
		weights = binary.LittleEndian.AppendUint16(weights, 1<<(lane+countBits)|1)
	}
	f.table("orders", orders)
	f.table("weights", weights)
	f.table("prefix", slices.Concat(bytes.Repeat([]byte{0xff}, strideBytes), make([]byte, strideBytes)))
}

// prepareSend loads the constants of send.
func (f *file) prepareSend() {
	f.Op("MOVD $weights<>(SB), %s", orders)
	f.Op("FMOVQ (%s), F%d", orders, weights)
	f.Op("MOVD $orders<>(SB), %s", orders)
}

// send writes the marked keys of a stride before high and the others at low, and
// moves both on. Each row is stored whole at both ends, with its marked keys last.
// Moving a value out of a vector register is slow, so one move serves all rows.
func (f *file) send() {
	const rows = strideBytes / rowBytes
	for r := range rows {
		f.Do(arm64.UZP1, arm64.H8, marks+r, marks+2*r, marks+2*r+1)
		f.Do(arm64.AND, arm64.B16, marks+r, marks+r, weights)
	}
	f.fold(arm64.ADDP, arm64.H8, marks, rows)
	f.Do(arm64.ADDP, arm64.H8, marks, marks, marks)
	f.Op("FMOVD F%d, %s", marks, codes)
	for r := range rows {
		order := marks + 2*r
		f.Op("UBFX $%d, %s, $8, R12", 16*r+countBits, codes)
		f.Op("UBFX $%d, %s, $%d, R13", 16*r, codes, countBits)
		f.Op("ADD R12<<5, %s, R12", orders)
		f.Load(order, 2, "R12", 0)
		for v := order; v < order+2; v++ {
			f.Op("VTBL V%d.B16, [V%d.B16, V%d.B16], V%[1]d.B16", v, keys+2*r, keys+2*r+1)
		}
		f.Store(order, 2, low, r*rowBytes)
		f.Store(order, 2, high, -rowBytes)
		f.Op("SUB R13<<2, %s", low)
		f.Op("SUB R13<<2, %s", high)
	}
	f.Op("ADD $%d, %s", strideBytes, low)
}

// markAbove reads a stride, and marks the keys that are above the pivot.
func (w width) markAbove(base string) {
	w.Load(keys, strideVectors, base, 0)
	for i := range strideVectors {
		w.Do(arm64.CMGT, w.lanes, marks+i, keys+i, pivots)
	}
}

// sendStrides emits the main loop, for as many strides as a register counts.
//
// Both ends need a stride of room, and together they have four or more. So it is
// enough to know where low was two strides ago: if that leaves three strides of
// room, the low end is safe, and if not, the high end is. The loads thus need not
// wait for the latest comparisons.
func (w width) sendStrides(count string) {
	w.Op("MOVD %s, %s", low, lowBefore)
	w.Op("MOVD %s, %s", low, lowLongBefore)
	w.Label("strides")
	w.Op("ADD $%d, %s, R12", 3*strideBytes, lowLongBefore)
	w.Op("ADD $%d, %s, R13", strideBytes, readLow)
	w.Op("SUB $%d, %s, R14", strideBytes, readHigh)
	w.Op("CMP R12, %s", readLow)
	w.Op("CSEL LO, %s, R14, R15", readLow)
	w.Op("CSEL LO, R13, %s, %[1]s", readLow)
	w.Op("CSEL LO, %s, R14, %[1]s", readHigh)
	w.Op("MOVD %s, %s", lowBefore, lowLongBefore)
	w.Op("MOVD %s, %s", low, lowBefore)
	w.markAbove("R15")
	w.send()
	w.Op("SUB $1, %s", count)
	w.Op("CBNZ %s, strides", count)
}

func (w width) partition() {
	const (
		x, size, pivot, odd, held = "R0", "R1", "R2", "R3", "R16"
		heldBytes                 = 2*blockBytes + strideBytes
	)
	w.function(w.name("partition"), firstLocal+heldBytes)
	w.prepareSend()
	w.Splat(w.lanes, pivots, pivot)
	w.Op("MOVD %s, %s", x, low)
	w.Op("ADD %s, %s, %s", size, x, high)
	w.Op("// Set aside a block from each end, and the keys that fill no stride.")
	w.Op("ADD $%d, RSP, %s", firstLocal, held)
	w.Load(0, blockBytes/arm64.VectorBytes, high, -blockBytes)
	w.Store(0, blockBytes/arm64.VectorBytes, held, 0)
	w.Load(0, (blockBytes+strideBytes)/arm64.VectorBytes, low, 0)
	w.Store(0, (blockBytes+strideBytes)/arm64.VectorBytes, held, blockBytes)
	w.Op("AND $%d, %s, %s", strideBytes-1, size, odd)
	w.Op("ADD %s, %s, %s", odd, low, readLow)
	w.Op("ADD $%d, %s", blockBytes, readLow)
	w.Op("SUB $%d, %s, %s", blockBytes, high, readHigh)
	w.Op("SUB $%d, %s", 2*blockBytes, size)
	w.Op("LSR $7, %s", size)
	w.Op("CBZ %s, odd", size)
	w.sendStrides(size)

	w.Label("odd")
	w.Op("// The keys set aside fill the gap exactly. The partial stride goes first: what")
	w.Op("// follows its keys is left unmarked, and is then taken back from the low end.")
	w.Op("ADD $%d, %s, R15", 2*blockBytes, held)
	w.markAbove("R15")
	w.Op("SUB $%d, %s", strideBytes, odd)
	w.Op("MOVD $prefix<>(SB), R14")
	w.Op("SUB %s, R14", odd)
	const valid = marks + strideVectors
	w.Load(valid, strideVectors, "R14", 0)
	for i := range strideVectors {
		w.Do(arm64.AND, arm64.B16, marks+i, marks+i, valid+i)
	}
	w.send()
	w.Op("ADD %s, %s", odd, low)

	w.Label("held")
	w.markAbove(held)
	w.send()
	w.Op("ADD $%d, %s", strideBytes, held)
	w.Branch(held, "LO", "R15", "held")
	w.advance(0, high, 0)
	w.Op("RET")
}

func (w width) partitionBlocks() {
	const x, ends, blocks, pivot = "R0", "R1", "R2", "R3"
	w.function(w.name("partitionBlocks"), 0)
	w.prepareSend()
	w.Splat(w.lanes, pivots, pivot)
	cursors := []string{low, readLow, readHigh, high}
	for i, r := range cursors {
		w.Op("MOVD %d(%s), %s", 8*i, ends, r)
		w.Op("ADD %s, %s", x, r)
	}
	w.Op("ADD %s, %[1]s // strides", blocks)
	w.sendStrides(blocks)
	for i, r := range cursors {
		w.Op("SUB %s, %s", x, r)
		w.Op("MOVD %s, %d(%s)", r, 8*i, ends)
	}
	w.Op("RET")
}

func (w width) strain() {
	const front, back = "R2", "R3"
	w.function(w.name("strain"), 0)
	w.prepareSend()
	w.Op("MOVD %s, %s", front, low)
	w.Op("ADD $%d, %s", w.size(), back)
	w.Op("MOVD %s, %s", back, high)
	w.eachStride(func() {
		for i := range strideVectors {
			const near = 16 // the neighbours: two before and two after
			for j, distance := range []int{-2, -1, 1, 2} {
				w.Op("FMOVQ %d(R0), F%d", i*arm64.VectorBytes+distance*w.size(), near+j)
				if distance < 0 {
					w.Do(arm64.CMGT, w.lanes, near+j, near+j, keys+i)
				} else {
					w.Do(arm64.CMGT, w.lanes, near+j, keys+i, near+j)
				}
			}
			w.Do(arm64.AND, arm64.B16, near, near, near+1)
			w.Do(arm64.AND, arm64.B16, near+2, near+2, near+3)
			w.Do(arm64.ORR, arm64.B16, marks+i, near, near+2)
		}
		w.send()
	})
	w.Op("SUB %s, %s", high, back)
	w.result(0, back)
	w.Op("RET")
}
