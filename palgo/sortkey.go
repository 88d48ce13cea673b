package palgo

import (
	"cmp"
	"strconv"
	"unsafe"

	keysort "github.com/attune/attune/internal/algo/sort/keyed"
)

// SortByKey sorts x in the ascending order of key, as [cmp.Compare] defines it:
// NaNs come first, and −0 equals +0. The sort is stable, also with [Descending].
//
// Several goroutines call key at once, unless the call has Workers(1), and it
// may be called more than once for an element: it must not write to shared
// state, and must give the same result each time. x and key escape to the heap.
// If key panics, the panic reaches the caller once all workers have stopped,
// and x is a permutation of what it was.
func SortByKey[S ~[]E, E any, K cmp.Ordered](x S, key func(E) K, opts ...Option) {
	o := resolve("SortByKey", forSort, opts)
	keysort.ByKey([]E(x), key, &o)
}

// A Key is one criterion of [SortByKeys]. Make one with [Asc] or [Desc]. It can
// be kept, and used by many calls at once.
type Key[E any] struct {
	key keysort.Key[E] // the only field, so that a slice of one is a slice of the other
}

// Asc returns the key that puts elements in the ascending order of f.
func Asc[E any, K cmp.Ordered](f func(E) K) Key[E] { return Key[E]{keysort.NewKey(f, false)} }

// Desc returns the key that puts elements in the descending order of f.
func Desc[E any, K cmp.Ordered](f func(E) K) Key[E] { return Key[E]{keysort.NewKey(f, true)} }

// SortByKeys sorts x by the first key, elements that are equal in it by the
// second, and so on. Elements that are equal in all keys keep their input
// order. [Descending] reverses every key. It panics on a zero [Key].
//
// As in [SortByKey], the keys' functions are called concurrently, and the
// arguments escape to the heap. A later key may be computed for an element
// even if an earlier key already decides its place.
func SortByKeys[S ~[]E, E any](x S, keys []Key[E], opts ...Option) {
	o := resolve("SortByKeys", forSort, opts)
	for i, k := range keys {
		if k.key == nil {
			panic("palgo: SortByKeys: keys[" + strconv.Itoa(i) + "] was not made by Asc or Desc")
		}
	}
	keysort.ByKeys([]E(x), *(*[]keysort.Key[E])(unsafe.Pointer(&keys)), &o)
}

// ArgSort returns the permutation p for which x[p[0]], x[p[1]], … is sorted as
// by [cmp.Compare]. The indices of equal values ascend, also with [Descending].
// It does not change x, which escapes to the heap. The result does not count
// towards [MaxScratch].
func ArgSort[S ~[]E, E cmp.Ordered](x S, opts ...Option) []int {
	o := resolve("ArgSort", forSort, opts)
	return keysort.ArgSort([]E(x), &o)
}
