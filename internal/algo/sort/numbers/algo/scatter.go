package algo

import "github.com/attune/attune/internal/algo/sort/numbers/kernel"

// The loops of this file count keys and send them to computed places. Each
// takes four at a time and does its loads before its stores: a load that
// follows a store to an address not yet known may have to wait for it, and with
// one key at a time these loops take up to three times as long. They are kept
// out of line so that they have the registers to themselves.

// batchKeys is how many keys are classified at a time.
const batchKeys = 256

// A bucket is the number of one.
type bucket interface{ uint8 | uint16 }

//go:noinline
func tallyBuckets[B bucket](found []B, sizes []int) {
	for ; len(found) > 4; found = found[4:] {
		a, b, c, d := found[0], found[1], found[2], found[3]
		sizes[a]++
		sizes[b]++
		sizes[c]++
		sizes[d]++
	}
	for _, b := range found {
		sizes[b]++
	}
}

// claim returns the next place and advances it.
func claim[I int | uint32](next *I) I {
	at := *next
	*next = at + 1
	return at
}

//go:noinline
func scatterBuckets[K kernel.Key, B bucket](to, keys []K, found []B, next []int) {
	found = found[:len(keys)]
	i := 0
	for ; i < len(keys)-3; i += 4 {
		a, b, c, d := claim(&next[found[i]]), claim(&next[found[i+1]]), claim(&next[found[i+2]]), claim(&next[found[i+3]])
		to[a], to[b], to[c], to[d] = keys[i], keys[i+1], keys[i+2], keys[i+3]
	}
	for ; i < len(keys); i++ {
		to[claim(&next[found[i]])] = keys[i]
	}
}

// bufferKeys appends keys to the buffers of their buckets, which hold mask+1
// keys each. It returns the index of the first that fills one, or len(keys).
//
//go:noinline
func bufferKeys[K kernel.Key](keys []K, found []uint8, buffers []K, next *[maxTreeBuckets]uint32, mask uint32) int {
	found = found[:len(keys)]
	i := 0
	for ; i < len(keys)-3; i += 4 {
		a, b, c, d := claim(&next[found[i]]), claim(&next[found[i+1]]), claim(&next[found[i+2]]), claim(&next[found[i+3]])
		if ((a&mask + 1) | (b&mask + 1) | (c&mask + 1) | (d&mask + 1)) > mask {
			for _, full := range found[i : i+4] {
				next[full]--
			}
			break
		}
		buffers[a], buffers[b], buffers[c], buffers[d] = keys[i], keys[i+1], keys[i+2], keys[i+3]
	}
	for ; i < len(keys); i++ {
		at := claim(&next[found[i]])
		buffers[at] = keys[i]
		if at&mask == mask {
			break
		}
	}
	return i
}

// digitEnds holds, after a pass, where the keys with each digit end.
type digitEnds [1 << MaxBits]uint32

// digitPass copies from to to, ordered stably by the width bits of key-lo from
// shift up. ends must be zero.
//
//go:noinline
func digitPass[K kernel.Key](to, from []K, lo K, shift, width int, ends *digitEnds) {
	mask := uint(1<<width-1) % uint(len(ends))
	end := func(k K) *uint32 { return &ends[uint((int64(k)-int64(lo))>>(shift&63))&mask] }
	x := from
	for ; len(x) > 4; x = x[4:] {
		a, b, c, d := end(x[0]), end(x[1]), end(x[2]), end(x[3])
		*a++
		*b++
		*c++
		*d++
	}
	for _, k := range x {
		*end(k)++
	}
	// With few keys, the counters take most of the time.
	var sum uint32
	for counts := ends[:(mask|3)+1]; len(counts) >= 4; counts = counts[4:] {
		a, b, c, d := counts[0], counts[1], counts[2], counts[3]
		counts[0], counts[1], counts[2], counts[3] = sum, sum+a, sum+a+b, sum+a+b+c
		sum += a + b + c + d
	}
	for x = from; len(x) > 4; x = x[4:] {
		p, q, r, s := end(x[0]), end(x[1]), end(x[2]), end(x[3])
		a, b, c, d := claim(p), claim(q), claim(r), claim(s)
		to[a], to[b], to[c], to[d] = x[0], x[1], x[2], x[3]
	}
	for _, k := range x {
		to[claim(end(k))] = k
	}
}
