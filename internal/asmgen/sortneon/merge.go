package main

import (
	"github.com/attune/attune/internal/asmgen/arm64"
	"github.com/attune/attune/internal/asmgen/straight"
)

// merge emits a loop that writes a stride at a time. The lesser of each key in
// a's next stride and its mirror image in b's are the least keys of both, and
// bitonic. The next turn waits only for the count of those that came from a,
// not for their sorting.
func (w width) merge() {
	const out, a, b, strides, wordsFromB = "R0", "R1", "R2", "R3", "R4" // the last is negated
	w.function(w.name("merge"), 0)
	w.Label("loop")
	n := network{program: program{width: w}}
	var v, above [strideVectors]value
	var pairs [strideVectors][2]value
	for i := range v {
		x := n.read(a, i*arm64.VectorBytes)
		y := n.mirror(n.read(b, (strideVectors-1-i)*arm64.VectorBytes), arm64.VectorBytes/w.size())
		pairs[i], above[i] = [2]value{x, y}, n.binary(arm64.CMGT, w.lanes, x, y)
	}
	n.Step(func(_ int, in []int) { w.sumWords(wordsFromB, in[0]) }, n.sum(above[:]))
	for i, pair := range pairs {
		v[i] = n.choose(arm64.BSL, above[i], pair[1], pair[0])
	}
	straight.BitonicSort(v[:], n.order)
	for i := 0; i < len(v); i += 2 {
		first, second := n.sortLanes(v[i], v[i+1])
		n.write(first, out, i*arm64.VectorBytes)
		n.write(second, out, (i+1)*arm64.VectorBytes)
	}
	n.emit(0)
	w.Op("ADD $%d, %s", strideBytes, out)
	w.Op("ADD $%d, %s", strideBytes, a)
	w.Op("ADD %s<<2, %s", wordsFromB, a)
	w.Op("SUB %s<<2, %s", wordsFromB, b)
	w.Op("SUB $1, %s", strides)
	w.Op("CBNZ %s, loop", strides)
	w.advance(0, a, 1)
	w.Op("RET")
}

// sum adds up the 32-bit lanes of some vectors, lane by lane.
func (p *program) sum(v []value) value {
	if len(v) == 1 {
		return v[0]
	}
	return p.binary(arm64.ADD, arm64.S4, p.sum(v[:len(v)/2]), p.sum(v[len(v)/2:]))
}

// mergeFew emits a loop that copies a stride of the long sequence at a time, and
// steps back to where the next key of the short one belongs, if that was passed.
func (w width) mergeFew() {
	const (
		out, many, few, lastStride, fewEnd, key = "R0", "R1", "R2", "R3", "R4", "R5"
		copies                                  = 31
	)
	w.function(w.name("mergeFew"), 0)
	w.Op("ADD %s, %s", many, lastStride)
	w.Op("SUB $%d, %s", strideBytes, lastStride)
	w.Op("ADD %s, %s", few, fewEnd)
	w.Label("key")
	w.loadKey(key, few, 0)
	w.Splat(w.lanes, copies, key)
	w.Label("stride")
	w.Load(keys, strideVectors, many, 0)
	w.loadKey("R6", many, strideBytes-w.size())
	w.Store(keys, strideVectors, out, 0)
	w.Op("ADD $%d, %s", strideBytes, many)
	w.Op("ADD $%d, %s", strideBytes, out)
	w.Branch("R6", "GT", key, "place")
	w.Branch(many, "LS", lastStride, "stride")
	w.Op("B done")

	w.Label("place")
	for v := keys; v < keys+strideVectors; v++ {
		w.Do(arm64.CMGT, w.lanes, v, v, copies)
	}
	w.fold(arm64.ADD, arm64.S4, keys, strideVectors)
	w.sumWords("R6", keys)
	w.Op("ADD R6<<2, %s", many)
	w.Op("ADD R6<<2, %s", out)
	w.Op("%s.P %s, %d(%s)", w.scalarMove(), key, w.size(), out)
	w.Op("ADD $%d, %s", w.size(), few)
	w.Branch(few, "EQ", fewEnd, "done")
	w.Branch(many, "LS", lastStride, "key")

	w.Label("done")
	w.advance(0, many, 1)
	w.advance(1, few, 2)
	w.Op("RET")
}
