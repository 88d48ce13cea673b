package algo

import (
	"sync"

	"github.com/attune/attune/internal/algo/sort/numbers/kernel"
	"github.com/attune/attune/internal/run/parallel"
)

// A blockDistribution holds the state of inPlaceSort's phases. A slot is a
// block-aligned range of x.
type blockDistribution[K kernel.Key] struct {
	blockShape
	x        []K
	classify func(keys []K, buckets []uint8)

	stripeSlots int
	buffers     []K   // a block for each stripe and bucket
	buffered    []int // the keys in each of those
	flushed     []int // the full blocks that each has written
	written     []int // for each stripe, the slot after its last full block
	overhangs   []K   // a block for each bucket
	hands       []K   // two blocks for each worker
	overflow    []K   // stands in for the slot that passes the end of x
	batches     []uint8
	starts      []int // where each bucket belongs, and len(x)
	slots       []slots
}

// slots tracks a bucket's slots: those before placed hold its own blocks, those
// from there to unread still hold what collect left, and the rest are free.
type slots struct {
	sync.Mutex
	placed, unread int
}

// carve cuts n elements off the front of room.
func carve[E any](room *[]E, n int) []E {
	part := (*room)[:n]
	*room = (*room)[n:]
	return part
}

func newBlockDistribution[K kernel.Key](x []K, s blockShape, keys []K, ints []int) *blockDistribution[K] {
	clear(ints)
	return &blockDistribution[K]{
		blockShape: s, x: x,
		stripeSlots: len(x)/s.block/s.stripes + 1,
		buffers:     carve(&keys, s.stripes*s.buckets*s.block),
		overhangs:   carve(&keys, s.buckets*s.block),
		hands:       carve(&keys, 2*s.stripes*s.block),
		overflow:    carve(&keys, s.block),
		buffered:    carve(&ints, s.stripes*s.buckets),
		flushed:     carve(&ints, s.stripes*s.buckets),
		written:     carve(&ints, s.stripes),
		starts:      carve(&ints, s.buckets+1),
		batches:     make([]uint8, s.stripes*batchKeys),
		slots:       make([]slots, s.buckets),
	}
}

func (d *blockDistribution[K]) nth(blocks []K, i int) []K { return blocks[i*d.block:][:d.block] }

// slotAt returns the first slot that starts at or after a key.
func (d *blockDistribution[K]) slotAt(key int) int { return (key + d.block - 1) / d.block }

func (d *blockDistribution[K]) holdsBlock(slot int) bool { return slot < d.written[slot/d.stripeSlots] }

// collect turns a stripe into full blocks of one bucket each, at its front, and
// remainders in its buffers.
func (d *blockDistribution[K]) collect(_, stripe int) {
	slot := stripe * d.stripeSlots
	keys := d.x[min(slot*d.block, len(d.x)):min((slot+d.stripeSlots)*d.block, len(d.x))]
	first := stripe * d.buckets
	buffers, found := d.buffers[first*d.block:], d.batches[stripe*batchKeys:][:batchKeys]
	var next [maxTreeBuckets]uint32 // indices into buffers
	for b := range d.buckets {
		next[b] = uint32(b * d.block)
	}
	var pacer parallel.Pacer
	for at := 0; at < len(keys); at += batchKeys {
		batch := keys[at:min(at+batchKeys, len(keys))]
		d.classify(batch, found)
		for i := 0; ; i++ {
			i += bufferKeys(batch[i:], found[i:], buffers, &next, uint32(d.block-1))
			if i == len(batch) {
				break
			}
			b := int(found[i])
			copy(d.nth(d.x, slot), d.nth(buffers, b))
			next[b] -= uint32(d.block)
			d.flushed[first+b]++
			slot++
		}
		if at%chunkKeys == 0 {
			pacer.Pace()
		}
	}
	for b := range d.buckets {
		d.buffered[first+b] = int(next[b]) - b*d.block
	}
	d.written[stripe] = slot
}

// layOut gives each bucket its place, and the slots that start within that.
func (d *blockDistribution[K]) layOut() {
	for b := range d.buckets {
		end := d.starts[b]
		for i := b; i < len(d.flushed); i += d.buckets {
			end += d.flushed[i]*d.block + d.buffered[i]
		}
		d.starts[b+1] = end
		d.slots[b].placed, d.slots[b].unread = d.slotAt(d.starts[b]), d.slotAt(end)
	}
}

// permute sends the blocks in a bucket's slots home, and those they displace.
func (d *blockDistribution[K]) permute(worker, bucket int) {
	held, spare := d.nth(d.hands, 2*worker), d.nth(d.hands, 2*worker+1)
	home := d.batches[worker*batchKeys:][:1]
	var pacer parallel.Pacer
	for moved := 0; d.take(bucket, held); {
		for displaced := true; displaced; held, spare = spare, held {
			d.classify(held[:1], home)
			displaced = d.place(int(home[0]), held, spare)
			moved++
			if moved%256 == 0 {
				pacer.Pace()
			}
		}
	}
}

// take moves an unread block out of a bucket's slots, if there is one.
func (d *blockDistribution[K]) take(bucket int, block []K) bool {
	s := &d.slots[bucket]
	s.Lock()
	defer s.Unlock()
	for s.unread > s.placed {
		s.unread--
		if d.holdsBlock(s.unread) {
			copy(block, d.nth(d.x, s.unread))
			return true
		}
	}
	return false
}

// place writes a block to its bucket's next slot. If an unread one was there,
// it moves that to displaced and returns true.
func (d *blockDistribution[K]) place(bucket int, block, displaced []K) bool {
	s := &d.slots[bucket]
	s.Lock()
	defer s.Unlock()
	slot := s.placed
	s.placed++
	occupied := slot < s.unread && d.holdsBlock(slot)
	if occupied {
		copy(displaced, d.nth(d.x, slot))
	}
	if copy(d.x[slot*d.block:], block) < d.block {
		copy(d.overflow, block)
	}
	return occupied
}

// blocks returns the range that a bucket's placed blocks cover, if any, and by
// how many keys the last of them passes the bucket's end.
func (d *blockDistribution[K]) blocks(bucket int) (lo, hi, overhang int) {
	lo, hi = d.slotAt(d.starts[bucket])*d.block, d.slots[bucket].placed*d.block
	end := d.starts[bucket+1]
	if lo == hi {
		return end, end, 0
	}
	return lo, min(hi, end), max(0, hi-end)
}

// saveOverhang copies the keys that lie in the next buckets' places.
func (d *blockDistribution[K]) saveOverhang(_, bucket int) {
	switch _, end, n := d.blocks(bucket); {
	case end+n > len(d.x):
		copy(d.nth(d.overhangs, bucket), d.overflow[d.block-n:])
	case n > 0:
		copy(d.nth(d.overhangs, bucket), d.x[end:end+n])
	}
}

// fillGaps writes the overhang and the buffered keys before and after a
// bucket's blocks.
func (d *blockDistribution[K]) fillGaps(_, bucket int) {
	lo, hi, overhang := d.blocks(bucket)
	head, tail := d.x[d.starts[bucket]:lo], d.x[hi:d.starts[bucket+1]]
	put := func(keys []K) {
		n := copy(head, keys)
		head, tail = head[n:], tail[copy(tail, keys[n:]):]
	}
	put(d.nth(d.overhangs, bucket)[:overhang])
	for i := bucket; i < len(d.buffered); i += d.buckets {
		put(d.nth(d.buffers, i)[:d.buffered[i]])
	}
}
