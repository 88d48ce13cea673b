package tiled

import (
	"unsafe"

	"github.com/attune/attune/internal/algo/gemm/kernel"
)

// An Ahead is the matrices of a later product. [Compute] prefetches a portion of
// each before every tile, so that memory and arithmetic work at the same time.
type Ahead [3]stream

// A stream is the addresses that are left of one matrix.
type stream struct{ start, at, end, portion uintptr }

// tileBytes is the most of C that any tile holds.
const tileBytes = 24 * 64

// Aim sets the matrices, and expects the current product to be like theirs.
func (h *Ahead) Aim(c, a, b *Matrix, t kernel.Type) {
	shift := t.Shift()
	share := uint32(whole)
	if bytes := uint32(c.Rows*c.Cols) << shift; bytes > tileBytes {
		share = whole * tileBytes / bytes
	}
	h[0].aim(b, shift, share)
	h[1].aim(a, shift, share)
	h[2].aim(c, shift, share)
}

// whole is the share of a matrix that is all of it.
const whole = 1 << 10

// aim leaves out a matrix that has just been fetched, is large, or has gaps.
func (s *stream) aim(m *Matrix, shift uint, share uint32) {
	start, count := uintptr(unsafe.Pointer(unsafe.SliceData(m.Data))), uintptr(m.Rows*m.Cols)
	if start == s.start || count > elements || m.Stride != m.Cols {
		count = 0
	}
	bytes := count << shift
	*s = stream{start, start &^ 63, start + bytes, bytes*uintptr(share)/whole + 64}
}
