package comm

import "slices"

// A Grid arranges the ranks of a [Transport] in rows and columns, and gives one of
// them a [Comm] for its row and one for its column. Blocks arrive as copies.
type Grid[T any] struct {
	transport Transport
	cols      int
	message   int
	sends     []parts[T] // under way, oldest first
}

// parts is a block and the messages that carry it.
type parts[T any] struct {
	block     *Block[T]
	transfers []Transfer
}

// NewGrid returns a grid of so many columns, whose messages hold at most so many
// bytes. The caller must flush it.
func NewGrid[T any](t Transport, cols, message int) *Grid[T] {
	return &Grid[T]{transport: t, cols: cols, message: min(message, MaxMessage)}
}

// Row returns the group of this rank's row, which receives into so many equal
// blocks of memory. A receive that finds none free waits for earlier sends to end.
func (g *Grid[T]) Row(memory []T, blocks int) Comm[T] {
	self := g.transport.Rank()
	return g.line(self-self%g.cols, 1, g.cols, memory, blocks)
}

// Col is Row for this rank's column.
func (g *Grid[T]) Col(memory []T, blocks int) Comm[T] {
	return g.line(g.transport.Rank()%g.cols, g.cols, g.transport.Size()/g.cols, memory, blocks)
}

func (g *Grid[T]) line(first, stride, size int, memory []T, blocks int) Comm[T] {
	l := &line[T]{Grid: g, first: first, stride: stride, size: size, receives: map[Request]parts[T]{}}
	l.pool = NewPool(l, memory, blocks)
	return l
}

// Flush waits until everything has been sent.
func (g *Grid[T]) Flush() {
	for len(g.sends) > 0 {
		g.finishOldest()
	}
}

func (g *Grid[T]) finishOldest() {
	oldest := g.sends[0]
	g.sends = g.sends[1:]
	waitAll(oldest.transfers)
	oldest.block.Release()
}

// start calls a transport's Send or Recv for each message of a block.
func (g *Grid[T]) start(transfer func(rank, tag int, data []byte) Transfer, rank, tag int, b *Block[T]) parts[T] {
	p := parts[T]{block: b}
	for data := range slices.Chunk(bytesOf(b.Data), g.message) {
		p.transfers = append(p.transfers, transfer(rank, collectiveTag+1+tag, data))
	}
	return p
}

// A line is a row or a column of a Grid. Two ranks share at most one line, so
// the tags of rows and columns need not differ.
type line[T any] struct {
	*Grid[T]
	first, stride, size int
	pool                Pool[T]
	receives            map[Request]parts[T]
	requests            Request    // made so far
	own                 mailbox[T] // what this rank has sent to itself
}

// ownRequest marks the request for a rank's own block. The rest of it is the tag.
const ownRequest Request = 1 << 63

func (l *line[T]) Rank() int { return (l.transport.Rank() - l.first) / l.stride }

func (l *line[T]) Size() int { return l.size }

func (l *line[T]) Send(to, tag int, b *Block[T]) {
	b.Retain()
	if to == l.Rank() {
		l.own.messages = append(l.own.messages, message[T]{ownRequest | Request(tag), b})
		return
	}
	l.sends = append(l.sends, l.start(l.transport.Send, l.first+to*l.stride, tag, b))
}

func (l *line[T]) Recv(from, tag, n int) Request {
	if from == l.Rank() {
		return ownRequest | Request(tag)
	}
	l.requests++
	l.receives[l.requests] = l.start(l.transport.Recv, l.first+from*l.stride, tag, l.pool.Get(n))
	return l.requests
}

func (l *line[T]) Wait(r Request) *Block[T] {
	if r&ownRequest != 0 {
		return l.own.take(r)
	}
	p := l.receives[r]
	delete(l.receives, r)
	waitAll(p.transfers)
	return p.block
}

func (l *line[T]) Reclaim(free <-chan *Block[T]) *Block[T] {
	for len(free) == 0 {
		l.finishOldest()
	}
	return <-free
}
