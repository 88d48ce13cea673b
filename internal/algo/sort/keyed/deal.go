package keyed

import (
	"slices"

	"github.com/attune/attune/internal/algo/sort/keyed/packed"
	"github.com/attune/attune/internal/algo/sort/records"
	"github.com/attune/attune/internal/run/scratch"
)

// A span is a range of places.
type span struct{ lo, hi int }

func (s span) len() int { return s.hi - s.lo }

// dealing is a [dealer] of any type.
type dealing interface {
	borrow(elements, blocks int)
	release()
	start(of span, parts, block int)
	deal(at int, parts []uint8)
	finish() []span
	gather(part span, order packed.Order, workers int)
}

// A dealer splits a span of a slice into parts, stably and in place. It collects the
// elements of each part in a block, and writes a full block back over elements that it
// has read. At the end it puts the blocks in order.
type dealer[E any] struct {
	all    []E
	x      []E // the span that is being split
	block  int
	blocks scratch.Buffer[E] // one for each part, and two to exchange others through
	filled []int             // how much of each part's block
	// owners holds the part of each block that was written back.
	owners  scratch.Buffer[uint32]
	written int
}

// borrow gets the memory for all splits: room for so many elements, and for the owners
// of so many blocks.
func (d *dealer[E]) borrow(elements, blocks int) {
	d.blocks, d.owners = scratch.Get[E](elements), scratch.Get[uint32](blocks)
}

func (d *dealer[E]) release() {
	d.blocks.Release()
	d.owners.Release()
}

func (d *dealer[E]) start(of span, parts, block int) {
	d.x, d.block, d.filled, d.written = d.all[of.lo:of.hi], block, make([]int, parts), 0
}

// gather puts a part in an order, between splits. The part must fit the dealer's room.
func (d *dealer[E]) gather(part span, order packed.Order, workers int) {
	x, original := d.all[part.lo:part.hi], d.blocks.S[:part.len()]
	records.Copy(original, x, workers)
	packed.Gather(x, original, order, workers)
}

// blockOf returns block i of x.
func (d *dealer[E]) blockOf(x []E, i int) []E { return x[i*d.block:][:d.block] }

// deal takes the next elements, which start at a place and belong to those parts.
func (d *dealer[E]) deal(at int, parts []uint8) {
	x, blocks, filled, block := d.x[at:][:len(parts)], d.blocks.S, d.filled, d.block
	for i, part := range parts {
		n := filled[part]
		blocks[int(part)*block+n] = x[i]
		filled[part] = n + 1
		if n+1 == block {
			copy(d.blockOf(d.x, d.written), d.blockOf(blocks, int(part)))
			d.owners.S[d.written] = uint32(part)
			d.written++
			filled[part] = 0
		}
	}
}

// finish returns where in the span the parts of the elements that were dealt now lie.
func (d *dealer[E]) finish() []span {
	full := d.orderBlocks()
	left := 0 // the elements that are still in the blocks of earlier parts
	for _, n := range d.filled {
		left += n
	}
	parts := make([]span, len(full))
	for i, blocks := range slices.Backward(full) {
		left -= d.filled[i]
		lo, hi := blocks.lo*d.block, blocks.hi*d.block
		copy(d.x[lo+left:], d.x[lo:hi])
		copy(d.x[hi+left:], d.blockOf(d.blocks.S, i)[:d.filled[i]])
		parts[i] = span{lo + left, hi + left + d.filled[i]}
	}
	return parts
}

// orderBlocks sorts the blocks that were written back by their parts, and returns
// the blocks of each.
func (d *dealer[E]) orderBlocks() []span {
	full, owners := make([]span, len(d.filled)), d.owners.S[:d.written]
	for _, part := range owners {
		full[part].hi++
	}
	start := 0
	for i, blocks := range full {
		full[i] = span{start, start}
		start += blocks.hi
	}
	goals := owners
	for i, part := range owners {
		goals[i] = uint32(full[part].hi)
		full[part].hi++
	}
	held, next := d.blockOf(d.blocks.S, len(full)), d.blockOf(d.blocks.S, len(full)+1)
	for first := range goals {
		if int(goals[first]) == first {
			continue
		}
		copy(held, d.blockOf(d.x, first))
		for goal := int(goals[first]); goal != first; goal = int(goals[first]) {
			copy(next, d.blockOf(d.x, goal))
			copy(d.blockOf(d.x, goal), held)
			held, next = next, held
			goals[first], goals[goal] = goals[goal], uint32(goal)
		}
		copy(d.blockOf(d.x, first), held)
	}
	return full
}
