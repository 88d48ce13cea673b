package palgo

import (
	"cmp"
	"strconv"
	"time"
	"unsafe"

	"github.com/attune/attune/internal/algo/sort/keyed"
	"github.com/attune/attune/internal/run/record"
)

// SortByKey sorts x in the ascending order of key, as [cmp.Compare] defines it:
// NaNs come first, and −0 equals +0. The sort is stable, also with [Descending].
//
// Only the calling goroutine calls key, unless the call has [Concurrent]; the rest
// of the sort uses all cores either way. It calls key once for each element if
// [MaxScratch] and GOMEMLIMIT leave room for the keys, and otherwise more often,
// so key must give the same result each time. x and key escape to the heap. If key
// panics, the panic reaches the caller once all workers have stopped, and x is a
// permutation of what it was.
func SortByKey[S ~[]E, E any, K cmp.Ordered](x S, key func(E) K, opts ...Option) {
	o := resolve("SortByKey", forSort, opts)
	if record.On() {
		defer record.Slice[E]("SortByKey", keyed.Problem.Name, len(x), 0, &o).End()
	}
	keyed.ByKey([]E(x), key, &o)
}

// A Key is one criterion of [SortByKeys]. Make one with [Asc], [Desc], [AscTime],
// [DescTime], [AscBytes] or [DescBytes], which panic on a nil function. It can be kept,
// and used by many calls at once.
type Key[E any] struct {
	key keyed.Key[E] // the only field, so that a slice of one is a slice of the other
}

// Asc returns the key that puts elements in the ascending order of f.
func Asc[E any, K cmp.Ordered](f func(E) K) Key[E] {
	return Key[E]{keyed.NewKey(notNil("Asc", f), false)}
}

// Desc returns the key that puts elements in the descending order of f.
func Desc[E any, K cmp.Ordered](f func(E) K) Key[E] {
	return Key[E]{keyed.NewKey(notNil("Desc", f), true)}
}

// AscTime returns the key that puts elements in the order of the instants that f
// returns, the earliest first. It is right for every time, the zero time included.
// Locations and monotonic clock readings play no part: a and b compare as in
// a.Round(0).Compare(b).
func AscTime[E any](f func(E) time.Time) Key[E] {
	return Key[E]{keyed.NewTimeKey(notNil("AscTime", f), false)}
}

// DescTime is [AscTime] with the latest first.
func DescTime[E any](f func(E) time.Time) Key[E] {
	return Key[E]{keyed.NewTimeKey(notNil("DescTime", f), true)}
}

// AscBytes returns the key that puts elements in the order of [bytes.Compare] on
// what f returns; nil equals the empty slice. The bytes are copied at once, so f may
// return part of its argument, as in id[:], or use one buffer again. The copies
// count towards [MaxScratch], but for the one key that a comparison needs; under a
// cap, f is also called for a sample that shows their length.
func AscBytes[E any](f func(E) []byte) Key[E] {
	return Key[E]{keyed.NewBytesKey(notNil("AscBytes", f), false)}
}

// DescBytes is [AscBytes] with the greatest first.
func DescBytes[E any](f func(E) []byte) Key[E] {
	return Key[E]{keyed.NewBytesKey(notNil("DescBytes", f), true)}
}

func notNil[E, K any](function string, f func(E) K) func(E) K {
	if f == nil {
		panic("palgo: " + function + ": the function is nil")
	}
	return f
}

// SortByKeys sorts x by the first key, elements that are equal in it by the
// second, and so on. Elements that are equal in all keys keep their input
// order. [Descending] reverses every key. It panics on a zero [Key].
//
// The keys' functions are called as that of [SortByKey] is, and the arguments
// escape to the heap. A later key is computed for an element even if an earlier
// key already decides its place.
func SortByKeys[S ~[]E, E any](x S, keys []Key[E], opts ...Option) {
	o := resolve("SortByKeys", forSort, opts)
	if record.On() {
		defer record.Slice[E]("SortByKeys", keyed.Problem.Name, len(x), 0, &o).End()
	}
	for i, k := range keys {
		if k.key == nil {
			panic("palgo: SortByKeys: keys[" + strconv.Itoa(i) + "] is the zero Key")
		}
	}
	keyed.ByKeys([]E(x), *(*[]keyed.Key[E])(unsafe.Pointer(&keys)), &o)
}

// ArgSort returns the permutation p for which x[p[0]], x[p[1]], … is sorted as
// by [cmp.Compare]. The indices of equal values ascend, also with [Descending].
// It does not change x, which escapes to the heap. The result does not count
// towards [MaxScratch].
func ArgSort[S ~[]E, E cmp.Ordered](x S, opts ...Option) []int {
	o := resolve("ArgSort", forSort, opts)
	if record.On() {
		defer record.Slice[E]("ArgSort", keyed.Problem.Name, len(x), 0, &o).End()
	}
	return keyed.ArgSort([]E(x), &o)
}
