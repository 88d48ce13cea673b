package scratch

import (
	"math"
	"runtime/debug"
	"runtime/metrics"
)

// Affordable reports whether so many bytes of scratch fit under the Go memory
// limit (GOMEMLIMIT), beside what the process uses now. Released blocks count
// as free. Small requests always fit, and cost nothing to ask about.
func Affordable(bytes int) bool {
	if bytes <= smallBytes {
		return true
	}
	limit := debug.SetMemoryLimit(-1)
	if limit == math.MaxInt64 {
		return true
	}
	shelf.mu.Lock()
	defer shelf.mu.Unlock()
	missing := int64(Footprint(bytes)) - (limit - shelf.inUse())
	return missing <= 0 || missing <= shelf.held()
}

// allowance returns how many bytes the shelf may keep from the collector: what
// the pools leave of MostKept, and at most half of what would be free under the
// memory limit without them. The lock must be held.
func (s *largeShelf) allowance(limit int64) int64 {
	most := int64(MostKept - mostPooled)
	if limit == math.MaxInt64 {
		return most
	}
	return min(most, (limit-s.inUse()+s.kept())/2)
}

// inUse returns the memory that counts towards the limit. The lock must be held.
func (s *largeShelf) inUse() int64 {
	s.samples = [...]metrics.Sample{
		{Name: "/memory/classes/total:bytes"},
		{Name: "/memory/classes/heap/released:bytes"},
		{Name: "/memory/classes/heap/free:bytes"},
	}
	metrics.Read(s.samples[:])
	return int64(s.samples[0].Value.Uint64() - s.samples[1].Value.Uint64() - s.samples[2].Value.Uint64())
}

// kept returns the size of the blocks that will outlast the next collection.
// The lock must be held.
func (s *largeShelf) kept() (bytes int64) {
	for _, c := range s.slots {
		if c.strong != nil {
			bytes += int64(c.bytes)
		}
	}
	return bytes
}

// held returns the size of the released blocks that still exist. Asking during
// a collection keeps them through it. The lock must be held.
func (s *largeShelf) held() (bytes int64) {
	for _, c := range s.slots {
		if c.weak.Value() != nil {
			bytes += int64(c.bytes)
		}
	}
	return bytes
}
