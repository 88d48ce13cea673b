package keyed

import (
	"slices"

	"github.com/attune/attune/internal/run/scratch"
)

// A span is a range of places.
type span struct{ lo, hi int }

// dealing is a [dealer] of any type.
type dealing interface {
	start(parts, block int)
	deal(at int, parts []uint8)
	finish() []span
}

// A dealer splits a slice into parts, stably and in place. It collects the elements
// of each part in a block, and writes a full block back over elements that it has
// read. At the end it puts the blocks in order.
type dealer[E any] struct {
	x      []E
	block  int
	blocks scratch.Buffer[E] // one for each part, and two to exchange others through
	filled []int             // how much of each part's block
	// owners holds the part of each block that was written back.
	owners  scratch.Buffer[uint32]
	written int
}

func (d *dealer[E]) start(parts, block int) {
	d.block, d.filled = block, make([]int, parts)
	d.blocks, d.owners = scratch.Get[E]((parts+2)*block), scratch.Get[uint32](len(d.x)/block)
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

// finish returns where the parts of the elements that were dealt now lie, and
// gives back the dealer's memory.
func (d *dealer[E]) finish() []span {
	defer d.blocks.Release()
	defer d.owners.Release()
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
