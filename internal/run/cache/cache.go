// Package cache tells the algorithms how large the data caches are. It asks
// the processor on first use, and reads no file.
package cache

import "sync"

// sizes holds the bytes of L1, L2 and L3.
type sizes [3]int

var get = sync.OnceValue(func() sizes { return complete(detect()) })

// L1 returns the bytes of one core's first-level data cache.
func L1() int { return get()[0] }

// L2 returns the bytes of the second-level cache that one core uses.
func L2() int { return get()[1] }

// L3 returns the bytes of the last-level cache that one core can reach. It is
// usually shared with other cores, and is never less than [L2].
func L3() int { return get()[2] }

// complete replaces unknown and implausible sizes by common ones.
func complete(s sizes) sizes {
	for level, common := range (sizes{32 << 10, 512 << 10, 8 << 20}) {
		if s[level] < common/8 || s[level] > common*128 {
			s[level] = common
		}
		if level > 0 {
			s[level] = max(s[level], s[level-1])
		}
	}
	return s
}
