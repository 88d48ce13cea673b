package scratch

import (
	"reflect"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
	"slices"
	"sync"
	"time"
	"weak"
)

// A slot is a released block that is in no pool. It can be borrowed for as long
// as it exists. The first collection after its release drops the strong pointer,
// unless the shelf's allowance has already, and the next one frees the block.
type slot struct {
	strong *block
	weak   weak.Pointer[block]
	kind   *kind
	bytes  int
	aged   bool // a collection has passed since its release
}

// A request remembers that Warm was asked about a size.
type request struct {
	kind  *kind
	bytes int
	at    time.Duration // since epoch: a Time here would link its formatting
}

var epoch = time.Now()

// largeShelf holds the released large blocks. Unlike a sync.Pool it can say
// what it holds, and every processor sees all of it.
type largeShelf struct {
	mu       sync.Mutex
	slots    []slot // in the order of their release
	watching bool   // age will run after the next collection
	asked    [8]request
	oldest   int               // index into asked
	samples  [3]metrics.Sample // here, since they would escape from a stack
}

var shelf largeShelf

// find returns the smallest block that serves a request without being wasted
// on it, and the index of its slot. The lock must be held.
func (s *largeShelf) find(k *kind, bytes int) (*block, int) {
	for {
		best := -1
		for i, c := range s.slots {
			if c.kind == k && c.bytes >= bytes && c.bytes/4 <= bytes && (best < 0 || c.bytes <= s.slots[best].bytes) {
				best = i
			}
		}
		if best < 0 {
			return nil, 0
		}
		if b := s.slots[best].weak.Value(); b != nil {
			return b, best
		}
		s.slots = slices.Delete(s.slots, best, best+1)
	}
}

func (s *largeShelf) take(k *kind, bytes int) *block {
	s.mu.Lock()
	defer s.mu.Unlock()
	b, i := s.find(k, bytes)
	if b != nil {
		s.slots = slices.Delete(s.slots, i, i+1)
	}
	return b
}

func (s *largeShelf) put(b *block) {
	if b.self == (weak.Pointer[block]{}) {
		b.self = weak.Make(b)
	}
	limit := debug.SetMemoryLimit(-1)
	s.mu.Lock()
	defer s.mu.Unlock()
	s.slots = append(s.slots, slot{strong: b, weak: b.self, kind: b.kind, bytes: b.bytes})
	s.keep(s.allowance(limit))
	s.watch()
}

// keep leaves strong pointers to the latest blocks that fit into so many bytes.
func (s *largeShelf) keep(bytes int64) {
	for i, c := range slices.Backward(s.slots) {
		if c.strong != nil && int64(c.bytes) <= bytes {
			bytes -= int64(c.bytes)
		} else {
			s.slots[i].strong = nil
		}
	}
}

// watch has age run after the next collection, if there is anything to age.
func (s *largeShelf) watch() {
	if !s.watching && len(s.slots) > 0 {
		s.watching = true
		runtime.AddCleanup(new(*byte), (*largeShelf).age, s)
	}
}

func (s *largeShelf) age() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.slots = slices.DeleteFunc(s.slots, func(c slot) bool { return c.aged })
	for i := range s.slots {
		s.slots[i].strong, s.slots[i].aged = nil, true
	}
	s.watching = false
	s.watch()
}

// Warm reports whether borrowing n elements is cheap: the request is small, or
// a released block would serve it, or Warm was asked about a like size moments
// ago, so that fresh memory is likely to be used again. Since asking counts as
// such a sign, ask once per call.
func Warm[T any](n int) bool {
	t := reflect.TypeFor[T]()
	_, bytes := classify(n * int(t.Size()))
	if bytes <= smallBytes {
		return true
	}
	k, now := kindOf(t), time.Since(epoch)
	shelf.mu.Lock()
	defer shelf.mu.Unlock()
	if b, _ := shelf.find(k, bytes); b != nil {
		return true
	}
	// The earlier call itself took time in proportion to its size.
	recent := time.Second + 10*time.Duration(bytes)
	again := slices.ContainsFunc(shelf.asked[:], func(r request) bool {
		return r.kind == k && r.bytes/2 <= bytes && bytes/2 <= r.bytes && now-r.at < recent
	})
	shelf.asked[shelf.oldest] = request{k, bytes, now}
	shelf.oldest = (shelf.oldest + 1) % len(shelf.asked)
	return again
}

// Drop forgets all released large blocks and recent requests, so that the next
// call is cold. Follow it with debug.FreeOSMemory to make the pages fresh too.
func Drop() {
	shelf.mu.Lock()
	defer shelf.mu.Unlock()
	shelf.slots = nil
	clear(shelf.asked[:])
}
