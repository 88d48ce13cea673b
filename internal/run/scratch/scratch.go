// Package scratch lends temporary memory to the algorithms.
//
//	buf := scratch.Get[uint64](n)
//	defer buf.Release()
//	use(buf.S)
//
// A released block is kept for the next call, and goes back to the collector
// when two collections pass without one. What exceeds [MostKept] goes back at the first.
package scratch

import (
	"math/bits"
	"reflect"
	"sync"
	"sync/atomic"
	"unsafe"
	"weak"

	"github.com/attune/attune/internal/run/parallel"
)

const (
	align      = 64
	minBytes   = 1 << 10
	smallBytes = 128 << 10 // up to here blocks are pooled per processor, without a lock
	// There are four sizes of block for each doubling.
	smallClasses = 4*7 + 1
)

// MostKept bounds the bytes of released scratch that outlast a collection, for the
// whole process. Of those, mostPooled are for the pools of small blocks.
const (
	MostKept   = 128 << 20
	mostPooled = 16 << 20
)

// A Buffer is borrowed memory. Release it once, and do not use S afterwards.
type Buffer[T any] struct {
	S     []T
	block *block
}

// A block is one allocation.
type block struct {
	data   unsafe.Pointer
	bytes  int
	kind   *kind
	pooled bool                // it returns to a pool, and not to the shelf
	self   weak.Pointer[block] // set when it first goes to the shelf
	idle   atomic.Bool         // it is pooled, and nobody has borrowed it
	_      [24]byte            // keeps the blocks' flags in different cache lines
}

// A kind is a family of interchangeable blocks: one for all pointer-free
// types, and one for each type that holds pointers.
type kind struct{ small [smallClasses]pool }

var (
	plain kind
	kinds sync.Map // reflect.Type → *kind
)

// Get borrows n elements. If T holds no pointers they are aligned to 64 bytes
// and their contents are arbitrary. Otherwise they are typed memory, and zero.
// If a released block of that size exists, on whichever processor, it allocates nothing.
func Get[T any](n int) Buffer[T] {
	size := int(unsafe.Sizeof(*new(T)))
	if n == 0 || size == 0 {
		return Buffer[T]{S: make([]T, n)}
	}
	k := kindOf(reflect.TypeFor[T]())
	class, bytes := classify(n * size)
	var b *block
	if bytes <= smallBytes {
		// A block of up to twice the size is better than a new one.
		b = takePooled(k.small[class:min(class+5, smallClasses)])
	}
	if b == nil && (bytes > smallBytes || pooledBytes.Load() > mostPooled-smallBytes) {
		b = shelf.take(k, bytes)
	}
	if b == nil {
		b = &block{bytes: bytes, kind: k}
		if bytes <= smallBytes {
			k.small[class].offer(b)
		}
		if k == &plain {
			p := unsafe.Pointer(unsafe.SliceData(make([]byte, bytes+align)))
			b.data = unsafe.Add(p, -uintptr(p)%align)
		} else {
			b.data = unsafe.Pointer(unsafe.SliceData(make([]T, bytes/size)))
		}
		adviseHuge(b.data, bytes)
	}
	return Buffer[T]{S: unsafe.Slice((*T)(b.data), n), block: b}
}

// Release gives the memory back. It first clears S if T holds pointers, so that
// the pool keeps nothing alive. Releasing the zero Buffer does nothing.
func (buf Buffer[T]) Release() { buf.ReleaseOn(1) }

// ReleaseOn is Release with the clearing shared among workers.
func (buf Buffer[T]) ReleaseOn(workers int) {
	b := buf.block
	if b == nil {
		return
	}
	switch s := buf.S[:cap(buf.S)]; {
	case b.kind == &plain:
	case workers > 1 && b.bytes > smallBytes:
		parallel.Chunks(workers, len(s), 1<<14, func(lo, hi int) { clear(s[lo:hi]) })
	default:
		clear(s)
	}
	if !b.pooled {
		shelf.put(b)
		return
	}
	class, _ := classify(b.bytes)
	b.kind.small[class].put(b)
}

// Footprint returns the memory that a request for so many bytes may allocate:
// at most a quarter more, and at least 1 KiB. Compare this with a caller's cap.
func Footprint(bytes int) int {
	if bytes == 0 {
		return 0
	}
	_, rounded := classify(bytes)
	return rounded + align
}

// classify rounds bytes up to a block size, and numbers the sizes from 0.
func classify(bytes int) (class, rounded int) {
	if bytes <= minBytes {
		return 0, minBytes
	}
	shift := bits.Len(uint(bytes-1)) - 3
	quarters := (bytes-1)>>shift + 1 // 5 to 8
	return 4*(shift-8) + quarters - 4, quarters << shift
}

func kindOf(t reflect.Type) *kind {
	if t.Kind() <= reflect.Complex128 {
		return &plain
	}
	k, ok := kinds.Load(t)
	if !ok {
		fresh := &plain
		if hasPointers(t) {
			fresh = new(kind)
		}
		k, _ = kinds.LoadOrStore(t, fresh)
	}
	return k.(*kind)
}

func hasPointers(t reflect.Type) bool {
	switch t.Kind() {
	case reflect.Array:
		return t.Len() > 0 && hasPointers(t.Elem())
	case reflect.Struct:
		for i := range t.NumField() {
			if hasPointers(t.Field(i).Type) {
				return true
			}
		}
		return false
	default:
		return t.Kind() > reflect.Complex128
	}
}
