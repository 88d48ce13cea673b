package records

import (
	"runtime"
	"slices"
	"unsafe"

	"github.com/attune/attune/internal/run/parallel"
)

// moveChunk is the number of elements that one task moves.
const moveChunk = 1 << 14

// Reverse reverses x.
func Reverse[E any](x []E, workers int) {
	if workers == 1 {
		slices.Reverse(x)
		return
	}
	parallel.Chunks(workers, len(x)/2, moveChunk, func(lo, hi int) {
		for i, j := lo, len(x)-1-lo; i < hi; i, j = i+1, j-1 {
			x[i], x[j] = x[j], x[i]
		}
	})
}

// Rotate exchanges x[:mid] and x[mid:], through buf if one of them fits in it.
func Rotate[E any](x []E, mid int, buf []E, workers int) {
	switch right := len(x) - mid; {
	case mid <= len(buf):
		copy(buf, x[:mid])
		copy(x, x[mid:])
		copy(x[right:], buf)
	case right <= len(buf):
		copy(buf, x[mid:])
		copy(x[right:], x)
		copy(x[:right], buf)
	default:
		Reverse(x[:mid], workers)
		Reverse(x[mid:], workers)
		Reverse(x, workers)
	}
}

// Copy copies src to dst, which is as long and does not overlap it.
func Copy[E any](dst, src []E, workers int) {
	if workers == 1 {
		copy(dst, src)
		return
	}
	parallel.Chunks(workers, len(src), moveChunk, func(lo, hi int) { copy(dst[lo:hi], src[lo:hi]) })
}

// Fetch reads a byte of each cache line of x. The processor overlaps these reads
// from memory, as it cannot those of a search or a gather.
func Fetch[E any](x []E) {
	fetchBytes(unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(x))), len(x)*SizeOf[E]()))
}

func fetchBytes(x []byte) {
	const line = 64
	var sum byte
	for i := 0; i < len(x); i += line {
		sum += x[i]
	}
	runtime.KeepAlive(sum)
}
