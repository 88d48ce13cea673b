package scratch

import (
	"runtime"
	"slices"
	"sync"
	"sync/atomic"
	"weak"
)

// pooledBytes is the size of all blocks that belong to the pools, borrowed or not.
var pooledBytes atomic.Int64

// A pool holds the small blocks of one kind and size.
//
// A sync.Pool finds a block without a lock, and keeps it through one collection. But it
// hides each processor's latest from the others, so a goroutine that moves would leave a
// block on each, and exceed its cap on scratch. The list of members finds those. A block
// that was taken by way of the list is still in the sync.Pool, so only its flag says
// whether it is idle.
type pool struct {
	released sync.Pool
	mu       sync.Mutex
	members  []weak.Pointer[block]
}

// offer makes a new, borrowed block a member if the pools have room.
func (p *pool) offer(b *block) {
	b.pooled = pooledBytes.Add(int64(b.bytes)) <= mostPooled
	if !b.pooled {
		leavePools(b.bytes)
		return
	}
	runtime.AddCleanup(b, leavePools, b.bytes)
	p.mu.Lock()
	defer p.mu.Unlock()
	p.members = slices.DeleteFunc(p.members, func(w weak.Pointer[block]) bool { return w.Value() == nil })
	p.members = append(p.members, weak.Make(b))
}

func leavePools(bytes int) { pooledBytes.Add(-int64(bytes)) }

func (p *pool) put(b *block) {
	b.idle.Store(true)
	p.released.Put(b)
}

// takePooled borrows an idle block from one of the pools, or returns nil.
func takePooled(pools []pool) *block {
	for i := range pools {
		if b := pools[i].takeReleased(); b != nil {
			return b
		}
	}
	for i := range pools {
		if b := pools[i].takeMember(); b != nil {
			return b
		}
	}
	return nil
}

func (p *pool) takeReleased() *block {
	for {
		b, _ := p.released.Get().(*block)
		if b == nil || b.claim() {
			return b
		}
	}
}

func (p *pool) takeMember() *block {
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, w := range p.members {
		if b := w.Value(); b != nil && b.claim() {
			return b
		}
	}
	return nil
}

// claim borrows the block if it is idle, and reports whether it did.
func (b *block) claim() bool { return b.idle.CompareAndSwap(true, false) }
