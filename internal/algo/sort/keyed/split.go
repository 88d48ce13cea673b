package keyed

import (
	"math"
	"math/bits"

	"github.com/attune/attune/internal/algo/sort/keyed/packed"
	"github.com/attune/attune/internal/algo/sort/records"
	"github.com/attune/attune/internal/algo/sort/sortplan"
	"github.com/attune/attune/internal/run/call"
	"github.com/attune/attune/internal/run/parallel"
	"github.com/attune/attune/internal/run/scratch"
)

const (
	// mostParts is the most parts that one split makes.
	mostParts = 128
	// oversampling is the number of elements sampled for each part.
	oversampling = 32
	// mostBatch is the most elements that are classified together.
	mostBatch = 16 << 10
	// blockBytes is the size from which a block is copied at full speed.
	blockBytes = 4 << 10
	// leastShared is the least room, in elements, whose parts are worth several workers.
	leastShared = 32 << 10
)

// A splitting sorts elements whose keys do not fit the cap on scratch. It splits
// them at sampled keys, stably and in place, into parts that it has room for.
//
// It borrows that room once, for all splits and parts. If each part borrowed its own,
// the blocks of the sizes that the next part cannot use would add up to more than the cap.
type splitting[E any] struct {
	x    []E
	keys []Key[E]
	layout
	options  call.Options
	moved    int // the bytes that move with each key
	keyBytes int // for the copies of an element's keys
	rows     int // how many elements there is room for
	blocks   int // the most full blocks of a split
	reserve  int // the scratch for what is left to comparisons

	// The rest is set while it sorts.
	plan    call.WordsPlan
	table   *table
	words   scratch.Buffer[int64]
	copies  scratch.Buffer[byte]
	dealers []dealing
}

// newSplitting plans a split of x, with each element of which so many bytes of
// another slice move.
func newSplitting[E any](x []E, keys []Key[E], otherBytes int, o *call.Options) splitting[E] {
	s := splitting[E]{x: x, keys: keys, layout: layoutOf(keys), options: *o}
	if len(keys) == 0 {
		return s
	}
	budget := min(o.MaxScratch, math.MaxInt/2)
	for !scratch.Affordable(budget) {
		budget /= 2
	}
	s.moved = max(1, records.SizeOf[E]()+otherBytes)
	s.keyBytes = 2*copiedBytes(x, keys) + s.copied // later keys may be longer than the sampled ones
	s.blocks, s.reserve = min(budget/16/4, len(x)), budget/16
	room := budget - s.reserve - (1+min(otherBytes, 1))*scratch.Footprint(4*s.blocks)
	needs := func(rows int) int {
		return s.bytes(rows) + scratch.Footprint(rows*s.keyBytes) +
			scratch.Footprint(rows*records.SizeOf[E]()) + scratch.Footprint(rows*otherBytes)
	}
	s.rows = min(len(x), max(0, room)/(s.rowBytes()+s.keyBytes+s.moved))
	for s.rows > 0 && needs(s.rows) > room {
		s.rows -= s.rows/64 + 1
	}
	if s.rows < leastShared {
		s.options.Workers = 1
	}
	return s
}

// shape returns the number of parts in a split of n elements, a power of two, and the
// length of its blocks. Fewer than two parts mean that there is too little room.
func (s *splitting[E]) shape(n int) (parts, block int) {
	if s.rows == 0 {
		return 0, 0
	}
	least := n/max(s.blocks, 1) + 1
	parts = 1 << bits.Len(uint(min(n/s.rows+n/s.rows/2+1, mostParts-1)))
	for parts > 1 && (2*parts*oversampling > min(s.rows, n) || s.rows/(parts+2) < least) {
		parts /= 2
	}
	return parts, min(max(least, blockBytes/s.moved), s.rows/(parts+2))
}

func (s *splitting[E]) applies() bool {
	parts, _ := s.shape(len(s.x))
	return parts > 1
}

// copiedBytes estimates the bytes that the copies of an element's keys take.
func copiedBytes[E any](x []E, keys []Key[E]) int {
	sum, samples := 0, min(len(x), oversampling)
	for _, k := range keys {
		if k, ok := k.(*bytesKey[E]); ok {
			for i := range samples {
				sum += len(k.f(x[sortplan.Place(len(x), samples, i)]))
			}
		}
	}
	return (sum + samples - 1) / max(samples, 1)
}

// sort sorts x, and moves the slice of the other dealer alike if there is one. It has
// byComparing sort the parts that it can neither hold nor split. The caller has
// acquired the workers.
func (s *splitting[E]) sort(plan *sortplan.Plan, workers int, other dealing, byComparing func(part span, maxScratch int)) {
	s.plan, s.dealers = plan.Words, []dealing{&dealer[E]{all: s.x}}
	if other != nil {
		s.dealers = append(s.dealers, other)
	}
	s.table = new(table)
	s.table.borrow(s.layout, s.rows, 0)
	s.words, s.copies = scratch.Get[int64](s.rows), scratch.Get[byte](s.rows*s.keyBytes)
	for _, d := range s.dealers {
		d.borrow(s.rows, s.blocks)
	}
	defer s.release()
	parallel.Lend(workers, func() { s.sortSpan(span{0, len(s.x)}, byComparing) })
}

func (s *splitting[E]) release() {
	s.table.release(1)
	s.words.Release()
	s.copies.Release()
	for _, d := range s.dealers {
		d.release()
	}
}

func (s *splitting[E]) sortSpan(whole span, byComparing func(part span, maxScratch int)) {
	n := whole.len()
	if n < 2 || n <= s.rows && s.sortInRoom(whole) {
		return
	}
	parts, ok := s.split(whole)
	if !ok { // elements with equal keys are still in their order
		byComparing(whole, s.reserve/2)
		return
	}
	for _, part := range parts {
		part = span{whole.lo + part.lo, whole.lo + part.hi}
		if part.len() > n-n/8 { // the sample misled the split
			byComparing(part, s.reserve/2)
		} else {
			s.sortSpan(part, byComparing)
		}
	}
}

// emptyTable returns the table, with columns for n elements and no copies of keys.
func (s *splitting[E]) emptyTable(n int) *table {
	t := s.table
	t.columns, t.copies = t.columns[:0], arena{free: s.copies.S}
	addColumns(t, s.keys, n, s.options.Descending)
	return t
}

// sortInRoom sorts a part that the table has rows for. It reports false, and moves
// nothing, if the copies of the keys do not fit.
func (s *splitting[E]) sortInRoom(part span) bool {
	x := s.x[part.lo:part.hi]
	t, order := s.emptyTable(len(x)), packed.OrderIn(s.words.S[:len(x)])
	workers := sortplan.Share(len(x)/2, &s.options)
	defer parallel.Release(workers)
	if workers > 1 && s.options.Concurrent {
		parallel.Chunks(workers, len(x), keyChunk, func(lo, hi int) { extract(t, s.keys, lo, x[lo:hi]) })
	} else {
		extractPaced(t, s.keys, 0, x)
	}
	if t.copies.full {
		return false
	}
	order.Reset(0, len(x))
	order.Sort(t.columns.Deciding().Fuse(workers), s.plan, workers, 0)
	for _, d := range s.dealers {
		d.gather(part, order, workers)
	}
	return true
}

// split returns the parts of a span, as places in it, and whether there was room for
// all the keys that it needed.
func (s *splitting[E]) split(whole span) (parts []span, ok bool) {
	x := s.x[whole.lo:whole.hi]
	count, block := s.shape(len(x))
	if count < 2 {
		return nil, false
	}
	samples := count * oversampling
	size := min(mostBatch, (s.rows-samples)/(1+min(s.copied, 1))) // of a batch
	t := s.emptyTable(samples + size)
	for i := range samples {
		extract(t, s.keys, i, x[sortplan.Place(len(x), samples, i):][:1])
	}
	if t.copies.full {
		return nil, false
	}
	splitters := s.chooseSplitters(len(x), count)

	workers := sortplan.Share(size, &s.options)
	defer parallel.Release(workers)
	for _, d := range s.dealers {
		d.start(whole, count, block)
	}
	defer func() { // also after a panic, which must lose no element
		for _, d := range s.dealers {
			parts = d.finish()
		}
	}()
	at, found, free := 0, view[uint8](s.words.S, size), t.copies.free
	classify := func(lo, hi int) { t.columns.Classify(found[lo:hi], samples+lo, at+lo, splitters) }
	for ; at < len(x); at += size {
		batch := x[at:min(at+size, len(x))]
		t.copies.free = free // each batch's copies take the place of the last one's
		extract(t, s.keys, samples, batch)
		if t.copies.full {
			return nil, false
		}
		parallel.Chunks(workers, len(batch), keyChunk/4, classify)
		for _, d := range s.dealers {
			d.deal(at, found[:len(batch)])
		}
	}
	return nil, true
}

// chooseSplitters chooses among a sample of n elements, whose keys start the table.
func (s *splitting[E]) chooseSplitters(n, parts int) []packed.Splitter {
	samples := parts * oversampling
	order := packed.OrderIn(s.words.S[:samples])
	order.Reset(0, samples)
	order.Sort(s.table.columns, call.WordsPlan{}, 1, 0)
	splitters := make([]packed.Splitter, parts-1)
	for i := range splitters {
		index := order.Index((i + 1) * oversampling)
		splitters[i] = packed.Splitter{Index: index, Place: sortplan.Place(n, samples, index)}
	}
	return splitters
}
