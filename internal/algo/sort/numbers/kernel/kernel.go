// Package kernel holds the inner loops of the number sorts. Each runs on the
// vector kernels of a [set.Set], or has a plain Go twin do the same. No call into
// assembly covers more than maxCallBytes, so that goroutines stay preemptible.
package kernel

import (
	"unsafe"

	"github.com/attune/attune/internal/algo/sort/numbers/kernel/set"
	"github.com/attune/attune/internal/run/noescape"
	"github.com/attune/attune/internal/run/parallel"
)

// Key is what the sorts work on. Every number type maps to one of the two, in
// order: see Recoding.
type Key interface{ int32 | int64 }

const (
	vectorBytes  = set.RowBytes
	strideBytes  = set.StrideBytes
	blockBytes   = set.BlockBytes
	maxCallBytes = 256 << 10
)

// Size returns the bytes in a key.
func Size[K Key]() int {
	var k K
	return int(unsafe.Sizeof(k))
}

// keysIn returns the keys in so many bytes.
func keysIn[K Key](bytes int) int { return int(uint(bytes) / uint(unsafe.Sizeof(K(0)))) }

// Min returns the least key.
func Min[K Key]() K {
	var k K = -1
	return k << (unsafe.Sizeof(k)*8 - 1)
}

// Max returns the greatest key.
func Max[K Key]() K {
	var k K = -1
	return ^(k << (unsafe.Sizeof(k)*8 - 1))
}

// Distance returns hi-lo for lo ≤ hi. It cannot overflow.
func Distance[K Key](lo, hi K) uint64 { return uint64(int64(hi) - int64(lo)) }

// View returns the memory of x as a slice of To. Neither type may hold
// pointers, and x must be aligned for To.
func View[To, From any](x []From) []To {
	var (
		from From
		to   To
	)
	return unsafe.Slice((*To)(unsafe.Pointer(unsafe.SliceData(x))), uintptr(len(x))*unsafe.Sizeof(from)/unsafe.Sizeof(to))
}

func address[T any](x []T) *byte { return bytesOf(unsafe.SliceData(x)) }

// bytesOf returns p for a kernel, which does not keep it.
func bytesOf[T any](p *T) *byte { return (*byte)(unsafe.Pointer(noescape.Pointer(p))) }

// strides returns how many of n keys the next call of a scanning kernel takes:
// none if the kernels are off.
func strides[K Key](n int) int {
	if !vector[K]() {
		return 0
	}
	return min(n, maxCallBytes/Size[K]()) &^ (strideBytes/Size[K]() - 1)
}

// lastStride returns the stride that ends x and its length, or 0 if there is
// none. A kernel that may see keys twice finishes on it.
func lastStride[K Key](x []K) ([]K, int) {
	n := strides[K](min(len(x), strideBytes/Size[K]()))
	return x[len(x)-n:], n
}

// A pacer keeps a loop over assembly, which the scheduler cannot preempt, from
// holding up other goroutines.
type pacer struct{ parallel.Pacer }

// after is called after a kernel has covered so many bytes.
func (p *pacer) after(bytes int) {
	if bytes >= maxCallBytes {
		p.Pace()
	}
}

func order[K Key](a, b K) (lo, hi K) {
	if b < a {
		a, b = b, a
	}
	return a, b
}

// Bit returns 1 for true and 0 for false, without a branch.
func Bit(b bool) int {
	if b {
		return 1
	}
	return 0
}
