package keyed

import (
	"cmp"
	"math"
	"math/bits"
	"slices"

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
)

// A splitting sorts elements whose keys do not fit the cap on scratch. It splits
// them at sampled keys, stably and in place, into parts that a sort has room for.
type splitting[E any] struct {
	x    []E
	keys []Key[E]
	layout
	// options are those for the parts. They have the scratch that the split leaves.
	options call.Options
	// parts is a power of two, or 0 if there is too little scratch for a split.
	parts, block, batch int
	copyBytes           int // for the keys of a batch that are bytes
}

// newSplitting plans a split of x, with each element of which so many bytes of
// another slice move.
func newSplitting[E any](x []E, keys []Key[E], otherBytes int, o *call.Options) splitting[E] {
	s := splitting[E]{x: x, keys: keys, layout: layoutOf(keys)}
	if len(keys) == 0 || len(x) <= 2*oversampling {
		return s
	}
	budget := o.MaxScratch
	for !scratch.Affordable(min(budget, math.MaxInt/2)) {
		budget /= 2
	}
	moved := max(1, records.SizeOf[E]()+otherBytes)
	copied := copiedBytes(x, keys)
	fitting := max(1, budget/(s.rowBytes()+copied+moved))
	// The split takes at most an eighth of the budget for each of the blocks that are
	// being filled, the list of the full ones, the columns, and the copies of keys.
	rows := budget / 8 / max(s.rowBytes(), 3*copied)
	parts := 1 << bits.Len(uint(max(1, min(len(x)/fitting+len(x)/fitting/2+1, mostParts-1))))
	for ; parts > 1; parts /= 2 {
		least := len(x)/max(1, budget/8/(2*4)) + 1
		s.block = min(max(least, blockBytes/moved), budget/8/moved/(parts+2), len(x))
		s.batch = min(mostBatch, rows-parts*oversampling, len(x))
		if s.block >= least && s.batch >= oversampling {
			s.parts = parts
			break
		}
	}
	if s.parts == 0 {
		return s
	}
	rows = s.batch + s.parts*oversampling
	s.copyBytes = budget / 8 * min(s.copied, 1)
	used := s.bytes(rows) + s.copyBytes + scratch.Footprint((s.parts+2)*s.block*moved) + 2*scratch.Footprint(len(x)/s.block*4)
	const smallBlocks = 3 * scratch.Shared // that one part leaves and the next cannot use
	used += min(budget/3, smallBlocks)
	s.options = call.Options{Workers: o.Workers, MaxScratch: max(budget/4, budget-used), Descending: o.Descending, Concurrent: o.Concurrent}
	// A caller that waits for helpers moves among the processors, and leaves such blocks on each.
	if len(x)/s.parts < scratch.Shared/8 && smallBlocks*parallel.Procs() > budget/3 {
		s.options.Workers = 1
	}
	return s
}

func (s *splitting[E]) applies() bool { return s.parts > 0 }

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

// sort splits x, with the slice of the other dealer if there is one, and has each part
// sorted. It reports false if the sample misled it. Elements with equal keys are
// then still in their order.
func (s *splitting[E]) sort(other dealing, sortPart func(lo, hi int, o *call.Options)) bool {
	parts, ok := s.split(other)
	// The longest goes first, so that the others can use its scratch again.
	slices.SortFunc(parts, func(a, b span) int { return cmp.Compare(b.hi-b.lo, a.hi-a.lo) })
	if !ok || parts[0].hi-parts[0].lo > len(s.x)-len(s.x)/8 {
		return false
	}
	for _, p := range parts {
		sortPart(p.lo, p.hi, &s.options)
	}
	return true
}

// split returns the parts, and whether there was room for all the keys that it needed.
func (s *splitting[E]) split(other dealing) (parts []span, ok bool) {
	x, samples := s.x, s.parts*oversampling
	t := new(table)
	t.borrow(s.layout, samples+s.batch, s.copyBytes)
	defer t.release(1)
	addColumns(t, s.keys, samples+s.batch, s.options.Descending)
	splitters := s.chooseSplitters(t)
	// The batches have an arena of their own, which each finds empty.
	batches := &table{columns: t.columns, copies: arena{keys: s.batch * s.copied, spare: t.copies.spare}}
	defer batches.copies.release()
	if t.copies.full {
		return nil, false
	}

	workers := sortplan.Share(s.batch, &s.options)
	defer parallel.Release(workers)
	found := scratch.Get[uint8](s.batch)
	defer found.Release()
	own := &dealer[E]{x: x}
	own.start(s.parts, s.block)
	defer func() { parts = own.finish() }() // also after a panic, which must lose no element
	if other != nil {
		other.start(s.parts, s.block)
		defer other.finish()
	}
	at := 0
	classify := func(lo, hi int) { t.columns.Classify(found.S[lo:hi], samples+lo, at+lo, splitters) }
	for ; at < len(x); at += s.batch {
		batch := x[at:min(at+s.batch, len(x))]
		batches.copies.release()
		extract(batches, s.keys, samples, batch)
		if batches.copies.full {
			return nil, false
		}
		parallel.Chunks(workers, len(batch), keyChunk/4, classify)
		own.deal(at, found.S[:len(batch)])
		if other != nil {
			other.deal(at, found.S[:len(batch)])
		}
	}
	return nil, true
}

// chooseSplitters computes the keys of a sample into the start of the table.
func (s *splitting[E]) chooseSplitters(t *table) []packed.Splitter {
	samples := s.parts * oversampling
	place := func(i int) int { return sortplan.Place(len(s.x), samples, i) }
	t.copies.keys = samples * s.copied
	for i := range samples {
		extract(t, s.keys, i, s.x[place(i):][:1])
	}
	order := packed.NewOrder(samples)
	defer order.Release()
	order.Reset(0, samples)
	order.Sort(t.columns, call.WordsPlan{}, 1, 0)
	splitters := make([]packed.Splitter, s.parts-1)
	for i := range splitters {
		index := order.Index((i + 1) * oversampling)
		splitters[i] = packed.Splitter{Index: index, Place: place(index)}
	}
	return splitters
}
