package comm

import (
	"slices"
	"sync"

	"github.com/attune/attune/internal/parallel"
)

// Run runs body on a grid of rows×cols ranks, each a goroutine of this process,
// and returns when all have. A message hands over its block without a copy. The
// first panic of any rank reaches the caller.
func Run[T any](rows, cols int, body func(Comm[T])) {
	w := &world[T]{boxes: make([]mailbox[T], rows*cols), cols: cols, aborted: make(chan struct{})}
	for i := range w.boxes {
		w.boxes[i].bell = make(chan struct{}, 1)
	}
	parallel.Ranks(rows*cols, func(rank int) { body(&local[T]{w, rank, true, true}) }, func() { close(w.aborted) })
}

// A world is what the ranks of one Run share.
type world[T any] struct {
	boxes   []mailbox[T] // by rank
	cols    int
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

// local is a rank's view of the whole grid, a row, a column or itself alone.
type local[T any] struct {
	*world[T]
	self             int // in the whole grid
	allRows, allCols bool
}

// bounds returns the group's corner in the whole grid, and its extent.
func (l *local[T]) bounds() (top, left, rows, cols int) {
	top, left, rows, cols = l.self/l.cols, l.self%l.cols, 1, 1
	if l.allRows {
		top, rows = 0, len(l.boxes)/l.cols
	}
	if l.allCols {
		left, cols = 0, l.cols
	}
	return top, left, rows, cols
}

func (l *local[T]) Rank() int {
	top, left, _, cols := l.bounds()
	return (l.self/l.cols-top)*cols + l.self%l.cols - left
}

func (l *local[T]) Size() int {
	_, _, rows, cols := l.bounds()
	return rows * cols
}

func (l *local[T]) Row() Comm[T] { return &local[T]{l.world, l.self, false, l.allCols} }

func (l *local[T]) Col() Comm[T] { return &local[T]{l.world, l.self, l.allRows, false} }

func (l *local[T]) Aborted() <-chan struct{} { return l.aborted }

// key identifies the messages of this group from a rank with a tag.
func (l *local[T]) key(from, tag int) Request {
	key := Request(uint32(tag))<<32 | Request(from)<<2
	if l.allRows {
		key |= 1
	}
	if l.allCols {
		key |= 2
	}
	return key
}

func (l *local[T]) Send(to, tag int, b *Block[T]) {
	top, left, _, cols := l.bounds()
	box := &l.boxes[(top+to/cols)*l.cols+left+to%cols]
	b.Retain()
	box.mu.Lock()
	box.messages = append(box.messages, message[T]{l.key(l.Rank(), tag), b})
	box.mu.Unlock()
	select {
	case box.bell <- struct{}{}:
	default:
	}
}

func (l *local[T]) Recv(from, tag, _ int) Request { return l.key(from, tag) }

func (l *local[T]) Wait(r Request) *Block[T] {
	box := &l.boxes[l.self]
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
