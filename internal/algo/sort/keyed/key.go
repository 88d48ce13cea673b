package keyed

import (
	"bytes"
	"cmp"
	"time"
	"unsafe"

	"github.com/attune/attune/internal/algo/sort/keyed/packed"
	"github.com/attune/attune/internal/run/scratch"
)

// A Key orders elements by a value computed from each.
type Key[E any] interface {
	Form() form
	// Compare computes the keys of two elements, and compares them in ascending order.
	Compare(a, b E) int
	// Extract computes the keys of x into the key's columns, from an index on.
	Extract(columns packed.Columns, at int, x []E, copies *arena)
}

// A form says how many columns of each kind hold a key, and its direction.
type form struct {
	layout
	descending bool
}

func formOf[K cmp.Ordered](descending bool) form {
	if packed.IsString[K]() {
		return form{layout{strings: 1}, descending}
	}
	return form{layout{numbers: 1}, descending}
}

// NewKey returns the key that f computes.
func NewKey[E any, K cmp.Ordered](f func(E) K, descending bool) Key[E] {
	return &funcKey[E, K]{f, descending}
}

type funcKey[E any, K cmp.Ordered] struct {
	f          func(E) K
	descending bool
}

func (k *funcKey[E, K]) Form() form { return formOf[K](k.descending) }

func (k *funcKey[E, K]) Compare(a, b E) int { return cmp.Compare(k.f(a), k.f(b)) }

func (k *funcKey[E, K]) Extract(columns packed.Columns, at int, x []E, _ *arena) {
	c := &columns[0]
	if c.Strings != nil {
		compute(view[K](c.Strings[at:], len(x)), x, k.f)
		return
	}
	keys := view[K](c.Ranks[at:], len(x))
	compute(keys, x, k.f)
	packed.Rank(c.Ranks[at:], keys, c.Descending)
}

//go:noinline
func compute[E, K any](keys []K, x []E, f func(E) K) {
	keys = keys[:len(x)]
	for i := range x {
		keys[i] = f(x[i])
	}
}

// view returns the start of x, which has room for them, as n elements of another type.
func view[To, From any](x []From, n int) []To {
	return unsafe.Slice((*To)(unsafe.Pointer(unsafe.SliceData(x[:n]))), n)
}

// indexKey orders the indices of a slice by its values. It extracts the keys of
// indices in their natural order only, and so need not read them.
type indexKey[K cmp.Ordered] struct{ values []K }

func (*indexKey[K]) Form() form { return formOf[K](false) }

func (k *indexKey[K]) Compare(a, b int) int { return cmp.Compare(k.values[a], k.values[b]) }

func (k *indexKey[K]) Extract(columns packed.Columns, at int, x []int, _ *arena) {
	c, keys := &columns[0], k.values[at:at+len(x)]
	if c.Strings != nil {
		copy(c.Strings[at:], packed.Strings(keys))
	} else {
		packed.Rank(c.Ranks[at:], keys, c.Descending)
	}
}

// NewBytesKey returns the key of the bytes that f computes. They are copied before
// f is called again.
func NewBytesKey[E any](f func(E) []byte, descending bool) Key[E] {
	return &bytesKey[E]{f, descending}
}

type bytesKey[E any] struct {
	f          func(E) []byte
	descending bool
}

func (k *bytesKey[E]) Form() form { return form{layout{strings: 1, copied: 1}, k.descending} }

func (k *bytesKey[E]) Compare(a, b E) int {
	var short [64]byte
	first := short[:0]
	if key := k.f(a); len(key) <= len(short) {
		first = append(first, key...)
	} else {
		long := scratch.Get[byte](len(key))
		defer long.Release()
		first = append(long.S[:0], key...)
	}
	return bytes.Compare(first, k.f(b))
}

func (k *bytesKey[E]) Extract(columns packed.Columns, at int, x []E, copies *arena) {
	keys, f := columns[0].Strings[at:][:len(x)], k.f
	var room []byte
	for i := range x {
		key := f(x[i])
		if len(key) > len(room) {
			room = copies.take(len(key), len(x)-i)
			if room == nil {
				return
			}
		}
		n := len(key)
		if 8 <= n && n <= 16 { // as most identifiers are, and quicker than a call to copy
			*(*[8]byte)(room), *(*[8]byte)(room[n-8:]) = [8]byte(key), [8]byte(key[n-8:])
		} else {
			copy(room, key)
		}
		keys[i], room = unsafe.String(unsafe.SliceData(room), n), room[n:]
	}
}

// NewTimeKey returns the key of the instants that f computes. It goes by the wall
// clock alone, because [time.Time.Compare] is no consistent order where only
// some of the times have a monotonic reading.
func NewTimeKey[E any](f func(E) time.Time, descending bool) Key[E] {
	return &timeKey[E]{f, descending}
}

type timeKey[E any] struct {
	f          func(E) time.Time
	descending bool
}

func (k *timeKey[E]) Form() form { return form{layout{numbers: 2}, k.descending} }

func (k *timeKey[E]) Compare(a, b E) int { return k.f(a).Round(0).Compare(k.f(b).Round(0)) }

func (k *timeKey[E]) Extract(columns packed.Columns, at int, x []E, _ *arena) {
	highs, lows := columns[0].Ranks[at:][:len(x)], columns[1].Ranks[at:][:len(x)]
	f, flip := k.f, packed.Flip(columns[0].Descending)
	for i := range x {
		high, low := rankTime(f(x[i]))
		highs[i], lows[i] = high^flip, low^flip
	}
}

// rankTime maps an instant to two numbers that compare as instants do. Within
// 2³² s of 1970, from 1833 to 2106, the first counts nanoseconds and decides
// alone, so that such times sort as fast as integers. For all others it counts
// fours of seconds, below or above that window, and the second holds the rest.
func rankTime(t time.Time) (high, low int64) {
	const (
		window    = 1 << 32
		unixEpoch = 62135596800 // in seconds since the zero time
	)
	// A Time counts seconds from the zero time, in an int64. Where Unix wraps
	// around, the addition wraps back.
	unix, nanoseconds := t.Unix(), int64(t.Nanosecond())
	if -window <= unix && unix < window {
		return unix*1e9 + nanoseconds, 0
	}
	seconds := unix + unixEpoch
	high, low = seconds>>2, seconds&3<<30|nanoseconds
	if seconds > unixEpoch {
		return high + 1<<62, low
	}
	return high - 1<<62, low
}
