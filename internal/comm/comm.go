// Package comm is how the ranks of a distributed algorithm talk to each other.
//
// Data travels in blocks. A rank takes a [Block] from its [Pool], fills it,
// sends it to any number of ranks, and releases it. From the first send until
// the last release a block is read-only, so a communicator may deliver the block
// itself, as the one of [Run] does, or a copy.
package comm

import (
	"errors"
	"sync/atomic"
)

// A Comm is one rank's place in a group of ranks that form a grid. It is used by
// that rank alone. When any rank fails, the waits of all others panic with
// [ErrAborted].
type Comm[T any] interface {
	// Rank returns this rank's number in the group, counted along rows from 0.
	Rank() int
	// Size returns the number of ranks in the group.
	Size() int
	// Row returns the group of the ranks in this rank's row.
	Row() Comm[T]
	// Col returns the group of the ranks in this rank's column.
	Col() Comm[T]

	// Send starts to send b to a rank, which may be this one, and never blocks.
	// The caller still holds b.
	Send(to, tag int, b *Block[T])
	// Recv starts to receive a block of n elements, and never blocks. Messages
	// with the same group, sender and tag must be waited for in the order sent.
	Recv(from, tag, n int) Request
	// Wait completes a receive. The caller must release the block.
	Wait(Request) *Block[T]

	// Aborted returns a channel that is closed when a rank has failed.
	Aborted() <-chan struct{}
}

// A Request is a receive in progress. Its meaning is the communicator's.
type Request uint64

// ErrAborted is what a rank panics with when it waits after another has failed.
var ErrAborted = errors.New("comm: another rank failed")

// A Block is a message, shared by those who hold it.
type Block[T any] struct {
	Data    []T
	holders atomic.Int32
	free    chan<- *Block[T]
}

// Retain adds a holder. It is for communicators.
func (b *Block[T]) Retain() { b.holders.Add(1) }

// Release ends the caller's hold. The last one returns the block to its pool.
func (b *Block[T]) Release() {
	switch left := b.holders.Add(-1); {
	case left == 0:
		b.free <- b
	case left < 0:
		panic("comm: a block was released more often than it was held")
	}
}

// A Pool is a fixed number of blocks. It bounds a rank's memory, and with that
// how far the rank can run ahead of those who receive from it.
type Pool[T any] struct {
	free    chan *Block[T]
	aborted <-chan struct{}
}

// NewPool cuts memory into the given number of equal blocks, for a rank of c.
func NewPool[T any](c Comm[T], memory []T, blocks int) Pool[T] {
	p := Pool[T]{make(chan *Block[T], blocks), c.Aborted()}
	all := make([]Block[T], blocks)
	for i := range all {
		each := len(memory) / blocks
		all[i].Data, all[i].free = memory[i*each:][:each:each], p.free
		p.free <- &all[i]
	}
	return p
}

// Get waits for a free block, and returns it with n elements of arbitrary value.
// The caller must release it.
func (p Pool[T]) Get(n int) *Block[T] {
	select {
	case b := <-p.free:
		b.Data = b.Data[:n]
		b.Retain()
		return b
	case <-p.aborted:
		panic(ErrAborted)
	}
}
