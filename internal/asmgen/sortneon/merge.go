package main

import "github.com/attune/attune/internal/asmgen/comparators"

// merge emits a loop that writes a stride at a time. The lesser of each key in
// a's next stride and its mirror image in b's are the least keys of both, and
// bitonic. The next turn waits only for the count of those that came from a,
// not for their sorting.
func (w width) merge() {
	const out, a, b, strides, wordsFromB = "R0", "R1", "R2", "R3", "R4" // the last is negated
	w.function(w.name("merge"), "out *byte, a *byte, b *byte, strides int", "fromA int", 0)
	w.label("loop")
	n := network{program: program{width: w}}
	var v, above [strideVectors]value
	var pairs [strideVectors][2]value
	for i := range v {
		x := n.read(a, i*vectorBytes)
		y := n.mirror(n.read(b, (strideVectors-1-i)*vectorBytes), vectorBytes/w.size())
		pairs[i], above[i] = [2]value{x, y}, n.binary(cmgt, w.lanes, x, y)
	}
	n.append(func(_ int, in []int) { w.sumWords(wordsFromB, in[0]) }, n.sum(above[:]))
	for i, pair := range pairs {
		v[i] = n.choose(bsl, above[i], pair[1], pair[0])
	}
	comparators.BitonicSort(v[:], n.order)
	for i := 0; i < len(v); i += 2 {
		first, second := n.sortLanes(v[i], v[i+1])
		n.write(first, out, i*vectorBytes)
		n.write(second, out, (i+1)*vectorBytes)
	}
	n.emit(0)
	w.op("ADD $%d, %s", strideBytes, out)
	w.op("ADD $%d, %s", strideBytes, a)
	w.op("ADD %s<<2, %s", wordsFromB, a)
	w.op("SUB %s<<2, %s", wordsFromB, b)
	w.op("SUB $1, %s", strides)
	w.op("CBNZ %s, loop", strides)
	w.advance("fromA", a, "a")
	w.op("RET")
}

// sum adds up the 32-bit lanes of some vectors, lane by lane.
func (p *program) sum(v []value) value {
	if len(v) == 1 {
		return v[0]
	}
	return p.binary(add, s4, p.sum(v[:len(v)/2]), p.sum(v[len(v)/2:]))
}

// mergeFew emits a loop that copies a stride of the long sequence at a time, and
// steps back to where the next key of the short one belongs, if that was passed.
func (w width) mergeFew() {
	const (
		out, many, few, lastStride, fewEnd, key = "R0", "R1", "R2", "R3", "R4", "R5"
		copies                                  = 31
	)
	w.function(w.name("mergeFew"), "out *byte, many *byte, few *byte, manySize int, fewSize int", "fromMany int, fromFew int", 0)
	w.op("ADD %s, %s", many, lastStride)
	w.op("SUB $%d, %s", strideBytes, lastStride)
	w.op("ADD %s, %s", few, fewEnd)
	w.label("key")
	w.loadKey(key, few, 0)
	w.splat(w.lanes, copies, key)
	w.label("stride")
	w.load(keys, strideVectors, many, 0)
	w.loadKey("R6", many, strideBytes-w.size())
	w.store(keys, strideVectors, out, 0)
	w.op("ADD $%d, %s", strideBytes, many)
	w.op("ADD $%d, %s", strideBytes, out)
	w.branch("R6", "GT", key, "place")
	w.branch(many, "LS", lastStride, "stride")
	w.op("B done")

	w.label("place")
	for v := keys; v < keys+strideVectors; v++ {
		w.do(cmgt, w.lanes, v, v, copies)
	}
	w.fold(add, s4, keys, strideVectors)
	w.sumWords("R6", keys)
	w.op("ADD R6<<2, %s", many)
	w.op("ADD R6<<2, %s", out)
	w.op("%s.P %s, %d(%s)", w.scalarMove(), key, w.size(), out)
	w.op("ADD $%d, %s", w.size(), few)
	w.branch(few, "EQ", fewEnd, "done")
	w.branch(many, "LS", lastStride, "key")

	w.label("done")
	w.advance("fromMany", many, "many")
	w.advance("fromFew", few, "few")
	w.op("RET")
}
