// Package comm is how the ranks of a distributed algorithm talk to each other.
//
// A [Transport] moves bytes, between goroutines or through MPI. The collective
// operations, such as [Exchange], are built on it.
//
// A [Comm] moves blocks, within one process ([Run]) or over a transport ([Grid]).
// A rank takes a [Block] from its [Pool], fills it, sends it to any number of
// ranks, and releases it. From the first send until the last release a block is
// read-only, so a communicator may deliver the block itself, or a copy.
package comm

import (
	"errors"
	"sync/atomic"
)

// A Comm is one rank's place in a group of ranks. It is used by that rank alone.
// When any rank fails, the waits of all others end in a panic or with the job.
type Comm[T any] interface {
	// Rank returns this rank's number in the group, from 0.
	Rank() int
	// Size returns the number of ranks in the group.
	Size() int

	// Send starts to send b to a rank, which may be this one, and never blocks.
	// The caller still holds b.
	Send(to, tag int, b *Block[T])
	// Recv starts to receive a block of n elements, without waiting for it. Messages
	// with the same group, sender and tag must be waited for in the order sent.
	Recv(from, tag, n int) Request
	// Wait completes a receive. The caller must release the block.
	Wait(Request) *Block[T]

	// Reclaim waits for a block to come back to a pool. It is for [Pool.Get].
	Reclaim(free <-chan *Block[T]) *Block[T]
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
	free chan *Block[T]
	comm Comm[T]
}

// NewPool cuts memory into the given number of equal blocks, for a rank of c.
func NewPool[T any](c Comm[T], memory []T, blocks int) Pool[T] {
	p := Pool[T]{make(chan *Block[T], blocks), c}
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
	b := p.comm.Reclaim(p.free)
	b.Data = b.Data[:n]
	b.Retain()
	return b
}
