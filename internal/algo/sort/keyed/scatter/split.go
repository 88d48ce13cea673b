package scatter

import (
	"math/bits"

	"github.com/attune/attune/internal/algo/sort/numbers/kernel"
	"github.com/attune/attune/internal/run/parallel"
	"github.com/attune/attune/internal/run/scratch"
)

// maxCells is the most values of a digit: their counters fill a quarter of a small L1 cache.
const maxCells = 2048

// counters holds a number for each cell, or for each bucket.
type counters [maxCells]uint32

func countBytes(chunks int) int { return scratch.Footprint(chunks * 4 * maxCells) }

// A digit cuts the range of the keys into cells of one width.
type digit struct {
	least int64
	shift uint8
}

func (d digit) cell(key int64) uint64 { return uint64(key-d.least) >> (d.shift & 63) % maxCells }

// split moves a part, whose keys lie within b, to the other side in the order of
// their top bits, and returns the buckets.
func (s *sorter[K]) split(p part, b kernel.Bounds[K], workers int) []part {
	drop := max(0, bits.Len64(b.Span())-bits.Len(uint(min(maxCells-1, p.len()/64))))
	d, cells := digit{int64(b.Lo), b.Shift + uint8(drop)}, int(b.Span()>>drop)+1
	buffer := scratch.Get[uint32](chunksOf(p.len(), workers) * maxCells)
	defer buffer.Release()
	counts := kernel.View[counters](buffer.S)
	parallel.For(workers, len(counts), func(_, i int) { s.count(p.chunk(i, len(counts)), d, cells, &counts[i]) })

	table := scratch.Get[uint16](maxCells)
	defer table.Release()
	buckets := layOut(counts, table.S[:cells], part{p.lo, p.hi, p.side ^ 1}, max(s.Bucket, p.len()/s.Ways))
	parallel.For(workers, len(counts), func(_, i int) {
		s.pairs.Scatter(p.chunk(i, len(counts)), d, (*[maxCells]uint16)(table.S), &counts[i])
	})
	return buckets
}

// layOut cuts whole into buckets, each of one cell, or of as many neighbouring
// cells as hold no more than size keys. It turns each chunk's counts of the cells
// into the first places of its keys in the buckets.
func layOut(counts []counters, bucketOf []uint16, whole part, size int) []part {
	buckets := make([]part, 0, 2*whole.len()/size+1)
	for cell, next := 0, whole.lo; cell < len(bucketOf); {
		first, start := cell, next
		for filled := 0; cell < len(bucketOf); cell++ {
			n := 0
			for i := range counts {
				n += int(counts[i][cell])
			}
			if filled > 0 && filled+n > size {
				break
			}
			bucketOf[cell] = uint16(len(buckets))
			filled += n
		}
		for i := range counts {
			n := 0
			for _, c := range counts[i][first:cell] {
				n += int(c)
			}
			counts[i][len(buckets)] = uint32(next) // no later bucket has that cell
			next += n
		}
		buckets = append(buckets, part{start, next, whole.side})
	}
	return buckets
}

// sortByCounting sorts a part whose keys lie within b, which spans so few values that
// each gets a cell. Only the values are moved, and the keys are written anew.
func (s *sorter[K]) sortByCounting(p part, b kernel.Bounds[K], workers int) {
	d, cells, chunks := digit{int64(b.Lo), b.Shift}, int(b.Span())+1, chunksOf(p.len(), workers)
	buffer := scratch.Get[uint32]((chunks + 1) * maxCells)
	defer buffer.Release()
	counts := kernel.View[counters](buffer.S)
	parallel.For(workers, chunks, func(_, i int) {
		chunk := p.chunk(i, chunks)
		s.count(chunk, d, cells, &counts[i])
		if p.side == home {
			s.pairs.CopyValues(spare, chunk.lo, chunk.hi)
		}
	})
	totals, next := counts[chunks][:cells], uint32(p.lo)
	for cell := range totals {
		start := next
		for i := range counts[:chunks] {
			counts[i][cell], next = next, next+counts[i][cell]
		}
		totals[cell] = next - start
	}
	parallel.For(workers, chunks, func(_, i int) { s.pairs.ScatterValues(p.chunk(i, chunks), d, &counts[i]) })
	kernel.Expand(s.keys[home][p.lo:p.hi], totals, b.Lo, K(1)<<b.Shift)
}

// count counts the keys of a part that fall into each of so many cells.
func (s *sorter[K]) count(p part, d digit, cells int, counts *counters) {
	clear(counts[:cells])
	keys := s.keys[p.side][p.lo:p.hi]
	i := 0
	for ; i < len(keys)-3; i += 4 {
		a, b, c, e := d.cell(int64(keys[i])), d.cell(int64(keys[i+1])), d.cell(int64(keys[i+2])), d.cell(int64(keys[i+3]))
		counts[a]++
		counts[b]++
		counts[c]++
		counts[e]++
	}
	for _, key := range keys[i:] {
		counts[d.cell(int64(key))]++
	}
}
