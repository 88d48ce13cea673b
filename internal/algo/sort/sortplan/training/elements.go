package training

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"unsafe"

	"github.com/attune/attune/internal/algo/sort/numbers/pattern"
)

// A Record is an element with a key, whose size is set by its padding P.
type Record[K, P any] struct {
	_   P
	Key K
	// Place is the record's index in the input.
	Place int64
}

// Records returns a record for each key.
func Records[P, K any](keys []K) []Record[K, P] {
	records := make([]Record[K, P], len(keys))
	for i, key := range keys {
		records[i].Key, records[i].Place = key, int64(i)
	}
	return records
}

// Identity identifies a record among those of an input.
func (r Record[K, P]) Identity() uint64 { return uint64(r.Place) }

// StringIdentity identifies a string by where it lies, which is cheaper than
// reading it.
func StringIdentity(s string) uint64 {
	return uint64(uintptr(unsafe.Pointer(unsafe.StringData(s)))) + uint64(len(s))<<48
}

// An Order says what a right result is.
type Order[E any] struct {
	Compare  func(a, b E) int
	Identity func(E) uint64
	// Stable requires the identities of equal elements to rise.
	Stable bool
}

// Natural returns the order of numbers or strings.
func Natural[E cmp.Ordered]() Order[E] {
	// The first word of a string says where it lies.
	identity := func(e E) uint64 {
		var word uint64
		copy(unsafe.Slice((*byte)(unsafe.Pointer(&word)), 8), unsafe.Slice((*byte)(unsafe.Pointer(&e)), unsafe.Sizeof(e)))
		return word
	}
	return Order[E]{Compare: cmp.Compare[E], Identity: identity}
}

// NewInput returns a copy of original to work on, and an input with Reset and
// Check set, for which the first k elements of the order must lead the copy.
func NewInput[E any](original []E, k int, o Order[E]) ([]E, *Input) {
	x, want := slices.Clone(original), o.Hash(original)
	return x, &Input{
		Reset: func() { copy(x, original) },
		Check: func() error {
			for i := 1; i < len(x); i++ {
				before := x[min(i, k)-1]
				order := o.Compare(before, x[i])
				if order > 0 || order == 0 && o.Stable && o.Identity(before) > o.Identity(x[i]) {
					return fmt.Errorf("element %d of %d is out of order", i, len(x))
				}
			}
			if o.Hash(x) != want {
				return errors.New("the result is not a permutation of the input")
			}
			return nil
		},
	}
}

// Hash is the same for all permutations of x.
func (o Order[E]) Hash(x []E) (sum uint64) {
	for _, e := range x {
		sum += pattern.Mix(o.Identity(e))
	}
	return sum
}
