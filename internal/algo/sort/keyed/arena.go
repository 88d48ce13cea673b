package keyed

import (
	"sync"

	"github.com/attune/attune/internal/run/scratch"
)

const (
	// mostRoom is the most bytes that a worker takes for keys that it has not seen.
	mostRoom = 16 << 10
	// mostGuessed is the longest key by which the length of all the others is guessed.
	mostGuessed = 32
)

// An arena holds the copies of keys that are bytes, whose lengths show only as they
// are computed. Several workers may take from it at once.
type arena struct {
	mu     sync.Mutex
	keys   int    // how many it is to hold
	spare  int    // the scratch that it may still borrow
	full   bool   // it has refused a key
	free   []byte // the rest of the last block
	held   int    // the bytes in the blocks
	blocks []scratch.Buffer[byte]
}

// take returns room for a key of a positive length, and if it can for so many like it
// in all. It returns nil once the arena is full.
func (a *arena) take(length, count int) []byte {
	a.mu.Lock()
	defer a.mu.Unlock()
	if a.full || len(a.free) < length && !a.grow(length) {
		a.full = true
		return nil
	}
	n := min(len(a.free), length*min(count, max(1, mostRoom/length)))
	room := a.free[:n]
	a.free = a.free[n:]
	return room
}

// grow borrows a block of at least so many bytes, if there is scratch for one.
func (a *arena) grow(least int) bool {
	bytes := max(least, a.held/2, mostRoom/4)
	if a.held == 0 {
		guess := min(least, mostGuessed)
		bytes = max(bytes, guess*min(a.keys, a.spare/2/guess))
	}
	for scratch.Footprint(bytes) > a.spare || !scratch.Affordable(bytes) {
		if bytes == least {
			return false
		}
		bytes = max(least, bytes/2)
	}
	block := scratch.Get[byte](bytes)
	a.blocks, a.free = append(a.blocks, block), block.S
	a.held += bytes
	a.spare -= scratch.Footprint(bytes)
	return true
}

// release gives the blocks back, and empties the arena.
func (a *arena) release() {
	for _, block := range a.blocks {
		a.spare += scratch.Footprint(len(block.S))
		block.Release()
	}
	a.blocks, a.free, a.held, a.full = nil, nil, 0, false
}
