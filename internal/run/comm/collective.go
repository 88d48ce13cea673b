package comm

import (
	"math/bits"
	"slices"

	"github.com/attune/attune/internal/run/scratch"
)

// Every rank must call the functions of this file in the same order. Their
// elements must hold no pointers.

const (
	// collectiveTag is the tag of all their messages. Those of a [Grid] follow it.
	collectiveTag = 0
	// window is how many messages a rank has under way in each direction.
	window = 16
	// halvingBytes is the length from which a vector is reduced in parts.
	halvingBytes = 2 << 10
)

// A pipe cuts transfers into messages, and bounds how many are under way.
type pipe struct {
	Transport
	message int
	started int
	slots   [window][2]Transfer
}

// swap starts to send out to one rank and to fill in from another. Ranks that
// start their swaps in matching order cannot block each other, since a rank only
// ever waits for the oldest message that it has started.
func (p *pipe) swap(to int, out []byte, from int, in []byte) {
	for len(out) > 0 || len(in) > 0 {
		slot := p.next()
		if n := min(len(in), p.message); n > 0 {
			slot[0], in = p.Recv(from, collectiveTag, in[:n]), in[n:]
		}
		if n := min(len(out), p.message); n > 0 {
			slot[1], out = p.Send(to, collectiveTag, out[:n]), out[n:]
		}
	}
}

// next completes the oldest slot, and returns it.
func (p *pipe) next() *[2]Transfer {
	slot := &p.slots[p.started%window]
	p.started++
	for i, t := range slot {
		if t != nil {
			t.Wait()
			slot[i] = nil
		}
	}
	return slot
}

func (p *pipe) drain() {
	for range window {
		p.next()
	}
}

// Swap sends out to one rank while it fills in from another. Either may be empty,
// and its rank is then ignored.
func Swap[T any](t Transport, to int, out []T, from int, in []T) {
	p := pipe{Transport: t, message: MaxMessage}
	p.swap(to, bytesOf(out), from, bytesOf(in))
	p.drain()
}

// Exchange sends out(r) to each rank r and fills in(r) from it, in messages of at
// most so many bytes. Nothing is sent for an empty part.
func Exchange[T any](t Transport, message int, out, in func(rank int) []T) {
	p := pipe{Transport: t, message: min(message, MaxMessage)}
	self, size := t.Rank(), t.Size()
	for step := 1; step < size; step++ {
		to, from := (self+step)%size, (self+size-step)%size
		p.swap(to, bytesOf(out(to)), from, bytesOf(in(from)))
	}
	copy(in(self), out(self))
	p.drain()
}

// Broadcast copies the root's x to that of every rank, down a binomial tree.
func Broadcast[T any](t Transport, root int, x []T) {
	size := t.Size()
	self := (t.Rank() + size - root) % size
	reach := 1 << bits.Len(uint(self))
	if self > 0 {
		Swap(t, 0, nil, (self-reach/2+root)%size, x)
	}
	for ; self+reach < size; reach *= 2 {
		Swap(t, (self+reach+root)%size, x, 0, nil)
	}
}

// BroadcastValue returns the root's v.
func BroadcastValue[T any](t Transport, root int, v T) T {
	x := []T{v}
	Broadcast(t, root, x)
	return x[0]
}

// BroadcastBytes returns the root's data, whose length the others need not know.
func BroadcastBytes(t Transport, root int, data []byte) []byte {
	if n := BroadcastValue(t, root, len(data)); t.Rank() != root {
		data = make([]byte, n)
	}
	Broadcast(t, root, data)
	return data
}

// Allgather returns every rank's v, in ⌈log₂ ranks⌉ messages. No rank returns
// before all have called it.
func Allgather[T any](t Transport, v T) []T {
	self, size := t.Rank(), t.Size()
	all := make([]T, size) // starting at this rank
	all[0] = v
	for have := 1; have < size; have *= 2 {
		n := min(have, size-have)
		Swap(t, (self+size-have)%size, all[:n], (self+have)%size, all[have:][:n])
	}
	return slices.Concat(all[size-self:], all[:size-self])
}

// Allreduce combines the x of all ranks, element by element, into the x of each.
// All get the same result if combine is commutative.
func Allreduce[T any](t Transport, x []T, combine func(into, from []T)) {
	self, size := t.Rank(), t.Size()
	// The ranks beyond a power of two work through a partner.
	cube := 1 << (bits.Len(uint(size)) - 1)
	if self >= cube {
		Swap(t, self-cube, x, 0, nil)
		Swap(t, 0, nil, self-cube, x)
		return
	}
	buffer := scratch.Get[T](len(x))
	defer buffer.Release()
	if self+cube < size {
		Swap(t, 0, nil, self+cube, buffer.S)
		combine(x, buffer.S)
	}
	reduceCube(t, cube/2, x, buffer.S, combine)
	if self+cube < size {
		Swap(t, self+cube, x, 0, nil)
	}
}

// reduceCube reduces x along the dimensions of a hypercube, from bit down. Each
// of two partners takes on half of a long x, so that a rank sends it only twice.
func reduceCube[T any](t Transport, bit int, x, buffer []T, combine func(into, from []T)) {
	if bit == 0 {
		return
	}
	partner, mine, theirs := t.Rank()^bit, x, x
	halved := len(bytesOf(x)) >= halvingBytes
	if halved {
		mine, theirs = x[:len(x)/2], x[len(x)/2:]
		if partner < t.Rank() {
			mine, theirs = theirs, mine
		}
	}
	Swap(t, partner, theirs, partner, buffer[:len(mine)])
	combine(mine, buffer[:len(mine)])
	reduceCube(t, bit/2, mine, buffer, combine)
	if halved {
		Swap(t, partner, mine, partner, theirs)
	}
}

// Sum adds up the x of all ranks, into the x of each.
func Sum[T int | uint64 | complex128](t Transport, x []T) {
	Allreduce(t, x, func(into, from []T) {
		for i, v := range from {
			into[i] += v
		}
	})
}
