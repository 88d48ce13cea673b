package keyed

import (
	"cmp"
	"time"

	"github.com/attune/attune/internal/algo/sort/keyed/packed"
)

// A Key orders elements by a value computed from each.
type Key[E any] interface {
	Form() form
	// Compare computes the keys of two elements, and compares them in ascending order.
	Compare(a, b E) int
	// Extract computes the keys of x[lo:hi] into the same places of the key's
	// columns. Those lead ranks or strings, and each is as long as x.
	Extract(ranks []uint64, strings []string, x []E, lo, hi int)
}

// A form says how many columns of each kind hold a key, and its direction.
type form struct {
	numbers, strings int
	descending       bool
}

func formOf[K cmp.Ordered](descending bool) form {
	if packed.IsString[K]() {
		return form{strings: 1, descending: descending}
	}
	return form{numbers: 1, descending: descending}
}

// store puts keys into a column, from a place on.
func store[K cmp.Ordered](ranks []uint64, strings []string, place int, keys []K) {
	if packed.IsString[K]() {
		copy(strings[place:], packed.Strings(keys))
	} else {
		packed.Rank(ranks[place:], keys)
	}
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

func (k *funcKey[E, K]) Extract(ranks []uint64, strings []string, x []E, lo, hi int) {
	var batch [128]K
	for f := k.f; lo < hi; lo += len(batch) {
		part := x[lo:min(lo+len(batch), hi)]
		keys := batch[:len(part)]
		for i := range part {
			keys[i] = f(part[i])
		}
		store(ranks, strings, lo, keys)
	}
}

// indexKey orders the indices of a slice by its values. It extracts the keys of
// indices in their natural order only, and so need not read them.
type indexKey[K cmp.Ordered] struct{ values []K }

func (*indexKey[K]) Form() form { return formOf[K](false) }

func (k *indexKey[K]) Compare(a, b int) int { return cmp.Compare(k.values[a], k.values[b]) }

func (k *indexKey[K]) Extract(ranks []uint64, strings []string, _ []int, lo, hi int) {
	store(ranks, strings, lo, k.values[lo:hi])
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

func (k *timeKey[E]) Form() form { return form{numbers: 2, descending: k.descending} }

func (k *timeKey[E]) Compare(a, b E) int { return k.f(a).Round(0).Compare(k.f(b).Round(0)) }

func (k *timeKey[E]) Extract(ranks []uint64, _ []string, x []E, lo, hi int) {
	f, high, low := k.f, ranks[lo:hi], ranks[len(x)+lo:len(x)+hi]
	for i := range high {
		high[i], low[i] = rankTime(f(x[lo+i]))
	}
}

// rankTime maps an instant to two numbers that compare as instants do. Within
// 2³² s of 1970, from 1833 to 2106, the first counts nanoseconds and decides
// alone, so that such times sort as fast as integers. For all others it counts
// fours of seconds, below or above that window, and the second holds the rest.
func rankTime(t time.Time) (high, low uint64) {
	const (
		window    = 1 << 32
		unixEpoch = 62135596800 // in seconds since the zero time
	)
	// A Time counts seconds from the zero time, in an int64. Where Unix wraps
	// around, the addition wraps back.
	unix, nanoseconds := t.Unix(), uint64(t.Nanosecond())
	if -window <= unix && unix < window {
		return 1<<62 + uint64(unix+window)*1e9 + nanoseconds, 0
	}
	seconds := unix + unixEpoch
	ordered := uint64(seconds) ^ 1<<63
	high, low = ordered>>2, ordered&3<<30|nanoseconds
	if seconds > unixEpoch {
		high |= 3 << 62
	}
	return high, low
}
