package comm

import (
	"slices"
	"sync"

	"github.com/attune/attune/internal/run/parallel"
)

// Run runs body on a grid of rows×cols ranks, each a goroutine of this process,
// and returns when all have. A rank is given the groups of its row and its column.
// A message hands over its block without a copy. The first panic of any rank
// reaches the caller.
func Run[T any](rows, cols int, body func(row, col Comm[T])) {
	w := &world[T]{boxes: make([]mailbox[T], rows*cols), aborted: make(chan struct{})}
	for i := range w.boxes {
		w.boxes[i].bell = make(chan struct{}, 1)
	}
	parallel.Ranks(rows*cols, func(rank int) {
		i, j := rank/cols, rank%cols
		body(&local[T]{w, i * cols, 1, j, cols, 0}, &local[T]{w, j, cols, i, rows, 1})
	}, func() { close(w.aborted) })
}

// A world is what the ranks of one Run share.
type world[T any] struct {
	boxes   []mailbox[T] // by rank
	aborted chan struct{}
}

// A mailbox holds the messages that a rank has not yet waited for.
type mailbox[T any] struct {
	mu       sync.Mutex
	messages []message[T]
	bell     chan struct{} // rung after each delivery
}

type message[T any] struct {
	key   Request
	block *Block[T]
}

// take removes the oldest message with the key, or returns nil.
func (m *mailbox[T]) take(key Request) *Block[T] {
	m.mu.Lock()
	defer m.mu.Unlock()
	for i, found := range m.messages {
		if found.key == key {
			m.messages = slices.Delete(m.messages, i, i+1)
			return found.block
		}
	}
	return nil
}

// local is a rank's view of its row or its column.
type local[T any] struct {
	*world[T]
	first, stride int // of the group's ranks in the whole grid
	self, size    int
	direction     Request // 0 for a row, 1 for a column
}

func (l *local[T]) Rank() int { return l.self }

func (l *local[T]) Size() int { return l.size }

func (l *local[T]) box(rank int) *mailbox[T] { return &l.boxes[l.first+rank*l.stride] }

// key identifies the messages of this group from a rank with a tag.
func (l *local[T]) key(from, tag int) Request {
	return Request(uint32(tag))<<32 | Request(from)<<1 | l.direction
}

func (l *local[T]) Send(to, tag int, b *Block[T]) {
	box := l.box(to)
	b.Retain()
	box.mu.Lock()
	box.messages = append(box.messages, message[T]{l.key(l.self, tag), b})
	box.mu.Unlock()
	select {
	case box.bell <- struct{}{}:
	default:
	}
}

func (l *local[T]) Recv(from, tag, _ int) Request { return l.key(from, tag) }

func (l *local[T]) Wait(r Request) *Block[T] {
	box := l.box(l.self)
	for {
		if b := box.take(r); b != nil {
			return b
		}
		parallel.Spin(func() bool { return len(box.bell) > 0 })
		select {
		case <-box.bell:
		case <-l.aborted:
			panic(ErrAborted)
		}
	}
}

func (l *local[T]) Reclaim(free <-chan *Block[T]) *Block[T] {
	select {
	case b := <-free:
		return b
	case <-l.aborted:
		panic(ErrAborted)
	}
}
