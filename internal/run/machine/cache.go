package machine

import (
	"runtime"
	"sync"
)

// cacheSizes holds the bytes of L1, L2 and L3.
type cacheSizes [3]int

// caches finds the sizes on first use.
var caches = sync.OnceValue(func() cacheSizes { return completeCaches(detectCaches()) })

// detectCaches asks the processor, which is quickest. It asks the system if the
// processor does not tell, or would answer for whichever kind of core asks.
func detectCaches() cacheSizes {
	asked, hybrid := processorCaches()
	if asked[0] > 0 && !hybrid {
		return asked
	}
	var told cacheSizes
	switch runtime.GOOS {
	case "linux", "android":
		told = Tree("").caches()
	case "darwin", "ios":
		told = darwinCaches(Sysctl)
	}
	if told[0] == 0 {
		return asked
	}
	return told
}

// cachesOf returns the sizes for one of so many cores that share h's L2. Where
// that is the last level, it also stands for L3.
func cachesOf(h Hardware, sharers int64) cacheSizes {
	if sharers > 1 {
		h.L2, h.L3 = h.L2/sharers, max(h.L2, h.L3)
	}
	return cacheSizes{int(h.L1), int(h.L2), int(h.L3)}
}

func darwinCaches(sysctl func(string) int64) cacheSizes {
	h := Darwin(sysctl)
	// The number is of threads, of which an Intel core has two.
	return cachesOf(h, sysctl("hw.perflevel0.cpusperl2")*int64(h.PhysicalCores)/int64(max(h.LogicalCores, 1)))
}

// L1 returns the bytes of one core's first-level data cache. Like [L2] and [L3],
// it describes a core of the fastest kind.
func L1() int { return caches()[0] }

// L2 returns the bytes of the second-level cache that one core uses. Where the
// system says that several cores share one, as on Apple's chips, it is one's share.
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
