package algo

import (
	"math/bits"

	"github.com/attune/attune/internal/algo/sort/numbers/kernel"
)

const maxTreeBuckets = 256

// A tree finds a key's bucket by binary search among splitters, without a
// branch. Node i has the children 2i and 2i+1, and the root is node 1.
type tree[K kernel.Key] struct {
	nodes  [maxTreeBuckets]K
	levels int
}

// newTree takes splitters from a sorted sample. buckets is a power of two.
func newTree[K kernel.Key](sample []K, buckets int) *tree[K] {
	t := &tree[K]{levels: bits.Len(uint(buckets - 1))}
	for i := 1; i < buckets; i++ {
		level := bits.Len(uint(i))
		t.nodes[i] = sample[(2*i+1-1<<level)*len(sample)>>level]
	}
	return t
}

// classify sets out[i] to the bucket of keys[i].
func (t *tree[K]) classify(keys []K, out []uint8) {
	mask := uint8(1<<t.levels - 1)
	down := func(node uint8, k K) uint8 { return 2*node + uint8(kernel.Bit(k > t.nodes[node])) }
	for ; len(keys) >= 4; keys, out = keys[4:], out[4:] {
		k0, k1, k2, k3 := keys[0], keys[1], keys[2], keys[3]
		var a, b, c, d uint8 = 1, 1, 1, 1
		for range t.levels {
			a, b, c, d = down(a, k0), down(b, k1), down(c, k2), down(d, k3)
		}
		out[3], out[2], out[1], out[0] = d&mask, c&mask, b&mask, a&mask
	}
	for i, k := range keys {
		node := uint8(1)
		for range t.levels {
			node = down(node, k)
		}
		out[i] = node & mask
	}
}

const maxCellBits = 15

// A ruler finds a key's bucket from its top bits. It cuts the range of a sample
// into equal cells, and joins neighbouring cells into buckets that the sample
// fills evenly, so skew such as the shared exponents of floats does no harm.
type ruler[K kernel.Key] struct {
	lo, hi K
	shift  uint8
	cells  []uint16 // the bucket of each
}

// rulerCells returns the most cells that a ruler for n keys has.
func rulerCells(n int) int { return 1 << min(maxCellBits, bits.Len(uint(n/32+1))) }

// newRuler lays out the cells in room, using as few as keep the buckets even.
// It also returns the most sampled keys that share a cell.
func newRuler[K kernel.Key](sample []K, buckets int, room []uint16) (r ruler[K], crowd int) {
	r.lo, r.hi = sample[0], sample[len(sample)-1]
	width, most := bits.Len64(kernel.Distance(r.lo, r.hi)), bits.Len(uint(len(room)-1))
	for cellBits := bits.Len(uint(buckets)) + 2; ; cellBits += 2 {
		r.shift = uint8(max(0, width-min(cellBits, most)))
		crowd = 1
		for i := 0; i+crowd < len(sample); {
			if r.cell(sample[i]) == r.cell(sample[i+crowd]) {
				crowd++
			} else {
				i++
			}
		}
		if crowd <= 2*len(sample)/buckets || cellBits >= min(most, width) {
			break
		}
	}
	r.cells = room[:r.cell(r.hi)+1]
	filled := 0
	for i, k := range sample {
		for bucket, end := uint16(i*buckets/len(sample)), int(r.cell(k)); filled <= end; filled++ {
			r.cells[filled] = bucket
		}
	}
	return r, crowd
}

func (r *ruler[K]) cell(k K) uint64 { return uint64(int64(k)-int64(r.lo)) >> (r.shift & 63) }

// measure sets out[i] to the bucket of keys[i]. Keys beyond the sample's range
// go to the outermost buckets.
//
//go:noinline
func measure[K kernel.Key, B bucket](r *ruler[K], keys []K, out []B) {
	lo, hi, shift, cells := r.lo, r.hi, r.shift&63, r.cells
	out = out[:len(keys)]
	for i, k := range keys {
		out[i] = B(cells[uint64(int64(min(max(k, lo), hi))-int64(lo))>>shift])
	}
}
