package machine

import "sync"

// cacheSizes holds the bytes of L1, L2 and L3.
type cacheSizes [3]int

// caches asks the processor on first use, and reads no file.
var caches = sync.OnceValue(func() cacheSizes { return completeCaches(detectCaches()) })

// L1 returns the bytes of one core's first-level data cache.
func L1() int { return caches()[0] }

// L2 returns the bytes of the second-level cache that one core uses.
func L2() int { return caches()[1] }

// L3 returns the bytes of the last-level cache that one core can reach. It is
// usually shared with other cores, and is never less than [L2].
func L3() int { return caches()[2] }

// completeCaches replaces unknown and implausible sizes by common ones.
func completeCaches(s cacheSizes) cacheSizes {
	for level, common := range (cacheSizes{32 << 10, 512 << 10, 8 << 20}) {
		if s[level] < common/8 || s[level] > common*128 {
			s[level] = common
		}
		if level > 0 {
			s[level] = max(s[level], s[level-1])
		}
	}
	return s
}
