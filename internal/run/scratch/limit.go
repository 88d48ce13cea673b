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
	m := []metrics.Sample{
		{Name: "/memory/classes/total:bytes"},
		{Name: "/memory/classes/heap/released:bytes"},
		{Name: "/memory/classes/heap/free:bytes"},
	}
	metrics.Read(m)
	used := int64(m[0].Value.Uint64()-m[1].Value.Uint64()-m[2].Value.Uint64()) - shelf.held()
	return int64(Footprint(bytes)) <= limit-used
}

// held returns the size of the released blocks that still exist.
func (s *largeShelf) held() (bytes int64) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, c := range s.slots {
		if c.strong != nil || c.weak.Value() != nil {
			bytes += int64(c.bytes)
		}
	}
	return bytes
}
