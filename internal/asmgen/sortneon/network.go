package main

import (
	"fmt"

	"github.com/attune/attune/internal/asmgen/arm64"
	"github.com/attune/attune/internal/asmgen/straight"
)

// networkRows lists the sizes of the networks, in rows of two vectors.
var networkRows = []int{4, 8, 12, 16, 20, 24, 32}

// A network sorts a matrix with one vector a row into column-major order: it
// sorts the columns and then merges them in twos and fours. Most comparisons are
// thus between whole vectors and need no shuffle.
type network struct {
	program
	// float makes it offset 64-bit keys and order them as floats, for which there
	// are a minimum and a maximum.
	float bool
}

// networks emits one function that holds a network of every size.
func (w width) networks(name string, float bool) {
	const slots = 48
	w.function(name, firstLocal+slots*arm64.VectorBytes)
	for _, rows := range networkRows[1:] {
		w.Branch("R1", "EQ", arm64.Constant(rows), fmt.Sprint("rows", rows))
	}
	for i, rows := range networkRows {
		if i > 0 {
			w.Label(fmt.Sprint("rows", rows))
		}
		n := network{program{width: w}, float}
		n.sort(rows * rowBytes / arm64.VectorBytes)
		n.emit(slots)
		w.Op("RET")
	}
}

func (n *network) order(a, b value) (lo, hi value) {
	switch {
	case n.float:
		return n.both(arm64.FMIN, arm64.FMAX, arm64.D2, a, b)
	case n.lanes == arm64.S4:
		return n.both(arm64.SMIN, arm64.SMAX, arm64.S4, a, b)
	}
	above := n.binary(arm64.CMGT, arm64.D2, a, b)
	return n.choose(arm64.BIT, a, b, above), n.choose(arm64.BIT, b, a, above)
}

// sort sorts so many vectors at R0.
func (n *network) sort(vectors int) {
	bias := straight.None
	if n.float {
		bias = n.Step(func(out int, _ []int) { n.Splat(arm64.D2, out, "R2") })
	}
	v := straight.OddEvenSortOf(vectors, func(i int) value {
		if n.float {
			return n.binary(arm64.ADD, arm64.D2, n.read("R0", i*arm64.VectorBytes), bias)
		}
		return n.read("R0", i*arm64.VectorBytes)
	}, n.order)
	side := arm64.VectorBytes / n.size()
	for columns := 2; columns <= side; columns *= 2 {
		n.mergeColumns(v, columns)
	}
	for first := 0; first < vectors; first += side {
		for column, keys := range n.transpose(v[first : first+side]) {
			if n.float {
				keys = n.binary(arm64.SUB, arm64.D2, keys, bias)
			}
			n.write(keys, "R0", (column*vectors+first)*n.size())
		}
	}
}

// mergeColumns makes every group of so many columns one sorted sequence, given
// that both halves of the group are. Each key meets its mirror image in the other
// half. That leaves the upper half backwards, which does no harm: it is bitonic.
func (n *network) mergeColumns(v []value, columns int) {
	for i, j := 0, len(v)-1; i < j; i, j = i+1, j-1 {
		lo, hi := n.order(v[i], n.mirror(v[j], columns))
		v[i], v[j] = n.both(arm64.TRN1, arm64.TRN2, n.lanes, lo, hi)
		if columns == 4 {
			lo, hi = n.order(v[i], v[j])
			v[i], v[j] = n.both(arm64.ZIP1, arm64.ZIP2, arm64.S4, lo, hi)
		}
	}
	straight.BitonicSort(v, n.order)
}

// mirror reverses every group of so many keys.
func (n *network) mirror(v value, keys int) value {
	if keys*n.size() < arm64.VectorBytes {
		return n.Step(func(out int, in []int) { n.SwapPairs(out, in[0]) }, v)
	}
	return n.Step(func(out int, in []int) { n.reverse(out, in[0]) }, v)
}

// transpose returns the columns of a square of keys.
func (n *network) transpose(v []value) []value {
	a, b := n.both(arm64.ZIP1, arm64.ZIP2, n.lanes, v[0], v[1])
	if len(v) == 2 {
		return []value{a, b}
	}
	c, d := n.both(arm64.ZIP1, arm64.ZIP2, arm64.S4, v[2], v[3])
	a, c = n.both(arm64.ZIP1, arm64.ZIP2, arm64.D2, a, c)
	b, d = n.both(arm64.ZIP1, arm64.ZIP2, arm64.D2, b, d)
	return []value{a, c, b, d}
}

// sortLanes sorts the keys within a and within b, which are bitonic.
func (n *network) sortLanes(a, b value) (value, value) {
	lo, hi := n.order(n.both(arm64.ZIP1, arm64.ZIP2, arm64.D2, a, b))
	if n.lanes == arm64.S4 {
		lo, hi = n.order(n.both(arm64.TRN1, arm64.TRN2, arm64.S4, lo, hi))
	}
	return n.both(arm64.ZIP1, arm64.ZIP2, n.lanes, lo, hi)
}
