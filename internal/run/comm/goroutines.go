package comm

import (
	"bytes"
	"fmt"
	"sync"
	"sync/atomic"

	"github.com/attune/attune/internal/run/parallel"
)

// eagerBytes is the longest message that is copied as it is sent, so that its
// sender need not wait for the receiver.
const eagerBytes = 512

// Spawn runs body on so many goroutines, each with its end of a [Transport], and
// returns when all have. After a panic of any rank the waits of the others panic
// with [ErrAborted], and the first panic reaches the caller.
func Spawn(ranks int, body func(Transport)) {
	ends, aborted := make([]endpoint, ranks), make(chan struct{})
	spin := ranks <= parallel.ExactProcs()
	for i := range ends {
		ends[i] = endpoint{
			rank: i, all: ends, aborted: aborted, spin: spin,
			bell: make(chan struct{}, 1), unmatched: map[route][]*parcel{},
		}
	}
	parallel.Ranks(ranks, func(rank int) { body(&ends[rank]) }, func() { close(aborted) })
}

// An endpoint is a goroutine's transport. Receivers do the copying.
type endpoint struct {
	rank    int
	all     []endpoint
	aborted chan struct{}
	spin    bool          // every rank can have a processor
	bell    chan struct{} // rung when a message has come, or one has been taken

	mu    sync.Mutex
	inbox []*parcel

	// unmatched holds, for each route, either messages or receives.
	unmatched map[route][]*parcel
}

type route struct{ from, tag int }

// A parcel is one half of a transfer.
type parcel struct {
	route
	owner   *endpoint
	data    []byte
	receive bool
	done    atomic.Bool
}

func (e *endpoint) Rank() int { return e.rank }

func (e *endpoint) Size() int { return len(e.all) }

func (e *endpoint) Send(to, tag int, data []byte) Transfer {
	p := &parcel{route: route{e.rank, tag}, owner: e, data: data}
	if len(data) <= eagerBytes {
		p.data = bytes.Clone(data)
		p.done.Store(true)
	}
	peer := &e.all[to]
	peer.mu.Lock()
	peer.inbox = append(peer.inbox, p)
	peer.mu.Unlock()
	peer.ring()
	return p
}

func (e *endpoint) Recv(from, tag int, data []byte) Transfer {
	p := &parcel{route: route{from, tag}, owner: e, data: data, receive: true}
	e.match(p)
	return p
}

func (e *endpoint) Progress() {
	e.mu.Lock()
	arrived := e.inbox
	e.inbox = nil
	e.mu.Unlock()
	for _, p := range arrived {
		e.match(p)
	}
}

// match completes p with the oldest of its opposites, or leaves it for the next.
func (e *endpoint) match(p *parcel) {
	queue := e.unmatched[p.route]
	if len(queue) == 0 || queue[0].receive == p.receive {
		e.unmatched[p.route] = append(queue, p)
		return
	}
	message, receive := p, queue[0]
	queue[0] = nil
	if len(queue) > 1 {
		e.unmatched[p.route] = queue[1:]
	} else {
		delete(e.unmatched, p.route)
	}
	if p.receive {
		message, receive = receive, message
	}
	if len(message.data) != len(receive.data) {
		panic(fmt.Sprintf("comm: rank %d sent %d bytes where %d were expected", p.from, len(message.data), len(receive.data)))
	}
	copy(receive.data, message.data)
	receive.done.Store(true)
	if !message.done.Swap(true) {
		message.owner.ring()
	}
}

func (e *endpoint) ring() {
	select {
	case e.bell <- struct{}{}:
	default:
	}
}

func (p *parcel) Wait() {
	for e := p.owner; !p.done.Load(); {
		e.Progress()
		if p.done.Load() {
			return
		}
		if e.spin {
			parallel.Spin(func() bool { return len(e.bell) > 0 })
		}
		select {
		case <-e.bell:
		case <-e.aborted:
			panic(ErrAborted)
		}
	}
}
