package packed

import (
	"cmp"
	"encoding/binary"
	"math"
	"math/bits"
	"strings"
	"sync"
	"unsafe"

	"github.com/attune/attune/internal/algo/sort/numbers/kernel"
	"github.com/attune/attune/internal/run/parallel"
)

// countBits is the width of the field that ends a string's digit. It holds the
// number of bytes that are left, up to one more than a digit takes, which tells
// "a" from "a\x00" and a finished string from one that goes on.
const countBits = 3

// ahead is the number of strings that are fetched into the cache together.
const ahead = 64

// touch reads the words' strings from depth on. Its loop is short and has no
// branch to mispredict, so the cache misses overlap, as they cannot in the loops
// that do the real work. The result only keeps the reads from being dropped.
//
//go:noinline
func touch(w []int64, mask int64, keys []string, depth int) (sum byte) {
	var batch [ahead]string
	for i, word := range w {
		batch[i] = keys[word&mask]
	}
	for _, key := range batch[:len(w)] {
		if last := len(key) - 1; last >= 0 {
			over := depth + 7 - last
			sum += key[last+over&(over>>63)] // min(depth+7, last)
		}
	}
	return sum
}

// touchTies touches the strings of those of at most ahead words that have the
// digit of a neighbour.
func (s *sorter) touchTies(w []int64, at cursor) {
	var tied [ahead + 1]int64
	n, previous := 0, 0
	for i := 1; i < len(w); i++ {
		next := kernel.Bit(w[i]^w[i-1] <= s.mask)
		tied[n] = w[i-1]
		n, previous = n+(previous|next), next
	}
	tied[n] = w[len(w)-1]
	touch(tied[:n+previous], s.mask, s.columns[at.column].Strings, at.depth)
}

// encode gives each word the next digit of its key, unless all keys in the
// cursor's column are equal.
func (s *sorter) encode(w []int64, at cursor, workers int) (r round, differ bool) {
	c := &s.columns[at.column]
	r = round{next: at, text: c.Strings != nil, size: len(w)}
	if r.text {
		fetch := len(w) > s.fetchAbove
		depth, equal := s.commonPrefix(w, c.Strings, at.depth, workers, fetch)
		if equal {
			return r, false
		}
		r.next.depth = depth + s.width
		if workers == 1 {
			s.encodeStrings(w, c, depth, fetch)
		} else {
			parallel.Chunks(workers, len(w), chunk, func(lo, hi int) { s.encodeStrings(w[lo:hi], c, depth, fetch) })
		}
		return r, true
	}
	least, greatest := s.bounds(w, c.Ranks, workers)
	if least == greatest {
		return r, false
	}
	drop := uint(max(0, bits.Len64(uint64(greatest-least))+int(s.shift)-63))
	if drop == 0 {
		r.next = at.nextColumn()
	}
	if workers == 1 {
		s.encodeRanks(w, c.Ranks, least, drop)
	} else {
		parallel.Chunks(workers, len(w), 4*chunk, func(lo, hi int) { s.encodeRanks(w[lo:hi], c.Ranks, least, drop) })
	}
	return r, true
}

func (s *sorter) bounds(w []int64, ranks []int64, workers int) (int64, int64) {
	if workers == 1 {
		return boundsOf(w, ranks, s.mask)
	}
	var mu sync.Mutex
	least, greatest := int64(math.MaxInt64), int64(math.MinInt64)
	parallel.Chunks(workers, len(w), 4*chunk, func(lo, hi int) {
		a, b := boundsOf(w[lo:hi], ranks, s.mask)
		mu.Lock()
		least, greatest = min(least, a), max(greatest, b)
		mu.Unlock()
	})
	return least, greatest
}

func boundsOf(w, ranks []int64, mask int64) (least, greatest int64) {
	least, greatest = math.MaxInt64, math.MinInt64
	for _, word := range w {
		rank := ranks[word&mask]
		least, greatest = min(least, rank), max(greatest, rank)
	}
	return least, greatest
}

func (s *sorter) encodeRanks(w, ranks []int64, least int64, drop uint) {
	mask, shift := s.mask, s.shift&63
	for i, word := range w {
		index := word & mask
		w[i] = int64(uint64(ranks[index]-least)>>(drop&63)<<shift) | index
	}
}

// commonPrefix returns the length of the prefix that the strings of a group
// share, which is at least depth, and whether they are all equal.
func (s *sorter) commonPrefix(w []int64, keys []string, depth, workers int, fetch bool) (length int, equal bool) {
	// Most groups differ at once, and then their two ends usually show it.
	first := keys[w[0]&s.mask]
	shared, equal := s.sharedWith(first, true, w[len(w)-1:], keys, depth, false)
	if workers == 1 {
		shared, equal = s.sharedWith(first[:shared], equal, w, keys, depth, fetch)
	} else {
		shared, equal = s.sharedWithOn(first[:shared], equal, w, keys, depth, workers, fetch)
	}
	return shared, equal
}

// sharedWith returns how much of prefix all the strings have, which is at least depth,
// and whether equal is set and that is the whole of each.
func (s *sorter) sharedWith(prefix string, equal bool, w []int64, keys []string, depth int, fetch bool) (int, bool) {
	for i, word := range w {
		if len(prefix) == depth && !equal {
			break
		}
		if i%ahead == 1 && fetch {
			touch(w[i:min(i+ahead, len(w))], s.mask, keys, depth)
		}
		key, n := keys[word&s.mask], len(prefix)
		equal = equal && len(key) == n
		// Two words cover most prefixes, and are quicker to compare than a call.
		if at := max(n-16, 0); 8 <= n && n <= len(key) && at <= depth {
			if wordAt(key, n-8) == wordAt(prefix, n-8) && wordAt(key, at) == wordAt(prefix, at) {
				continue
			}
		}
		if !strings.HasPrefix(key[depth:], prefix[depth:]) {
			prefix, equal = prefix[:depth+SharedPrefix(key[depth:], prefix[depth:])], false
		}
	}
	return len(prefix), equal
}

func (s *sorter) sharedWithOn(prefix string, equal bool, w []int64, keys []string, depth, workers int, fetch bool) (int, bool) {
	var mu sync.Mutex
	shared, all := len(prefix), equal
	parallel.Chunks(workers, len(w), chunk, func(lo, hi int) {
		mu.Lock()
		n, same := shared, all
		mu.Unlock()
		n, same = s.sharedWith(prefix[:n], same, w[lo:hi], keys, depth, fetch)
		mu.Lock()
		shared, all = min(shared, n), all && same
		mu.Unlock()
	})
	return shared, all
}

// SharedPrefix returns the length of the longest common prefix of a and b.
func SharedPrefix(a, b string) int {
	n, i := min(len(a), len(b)), 0
	for ; i+8 <= n; i += 8 {
		if diff := wordAt(a, i) ^ wordAt(b, i); diff != 0 {
			return i + bits.LeadingZeros64(diff)/8
		}
	}
	for i < n && a[i] == b[i] {
		i++
	}
	return i
}

func wordAt(s string, i int) uint64 { return binary.BigEndian.Uint64(view(s)[i : i+8]) }

// view returns the bytes of s, for reading.
func view(s string) []byte { return unsafe.Slice(unsafe.StringData(s), len(s)) }

func (s *sorter) encodeStrings(w []int64, c *Column, depth int, fetch bool) {
	keys, mask, shift := c.Strings, s.mask, s.shift&63
	width, excess := s.width, uint(64-8*s.width)&63
	var flip uint64
	if c.Descending {
		flip = 1<<(8*width+countBits) - 1
	}
	for i, word := range w {
		if i%ahead == 0 && fetch {
			touch(w[i:min(i+ahead, len(w))], mask, keys, depth)
		}
		index := word & mask
		key := view(keys[index])
		left := len(key) - depth
		var head uint64 // the bytes from depth on, at the top, and then zeros
		switch {
		case len(key) >= 8:
			from := min(depth, len(key)-8)
			head = binary.BigEndian.Uint64(key[from:]) << uint(8*(depth-from))
		case len(key) >= 4:
			last := uint64(binary.BigEndian.Uint32(key[len(key)-4:]))
			head = (uint64(binary.BigEndian.Uint32(key))<<32 | last<<(uint(64-8*len(key))&63)) << (uint(8*depth) & 63)
		default:
			for k := depth; k < len(key); k++ {
				head |= uint64(key[k]) << (uint(56-8*(k-depth)) & 63)
			}
		}
		digit := head>>excess<<countBits | uint64(min(left, width+1))
		w[i] = int64((digit^flip)<<shift) | index
	}
}

// ended reports whether a word's digit holds the end of its string.
func (s *sorter) ended(word int64, column int) bool {
	digit := word >> s.shift
	if s.columns[column].Descending {
		digit = ^digit
	}
	return int(digit&(1<<countBits-1)) <= s.width
}

// compare compares the elements of two words of one group.
func (s *sorter) compare(a, b int64, at cursor) int {
	a, b = a&s.mask, b&s.mask
	if order := s.columns[at.column:].compareFrom(a, b, at.depth); order != 0 {
		return order
	}
	return cmp.Compare(a, b)
}
