package kernel

import (
	"unsafe"

	"github.com/attune/attune/internal/run/noescape"
)

// Panels cuts the lines into panels of the given width, which is the Bytes of a
// shape or the bytes of its Rows. Panels lie DstStride apart, and the rows of
// each are adjacent, those of a narrower last panel too being width apart.
func (k *Set) Panels(c *Copy, width int) {
	rest := *c
	if c.Bytes >= width {
		whole := int(uint(c.Bytes) / uint(width))
		rest.Bytes = whole * width
		k.CutPanels(noescape.Pointer(&rest), width)
		if rest.Bytes == c.Bytes {
			return
		}
		rest.Src = unsafe.Add(c.Src, rest.Bytes)
		rest.Dst = unsafe.Add(c.Dst, whole*c.DstStride)
		rest.Bytes = c.Bytes - rest.Bytes
	}
	rest.DstStride = width
	k.Lines(&rest)
}

// Lanes returns how many lines [Set.Transpose] takes at most.
func (t Type) Lanes() int { return 32 >> t.Shift() }

// TransposeExactly makes columns of any number of lines, in rows that lie
// DstStride apart, and writes nothing else.
func (k *Set) TransposeExactly(t Type, c *Copy) {
	// Short pieces keep the rows being written in the first-level cache.
	const piece = 256
	part := *c
	for from := 0; from < c.Bytes; from += piece {
		part.Bytes = min(piece, c.Bytes-from)
		for line := 0; line < c.Lines; line += t.Lanes() {
			part.Src = unsafe.Add(c.Src, line*c.SrcStride+from)
			part.Dst = unsafe.Add(c.Dst, from>>t.Shift()*c.DstStride+line<<t.Shift())
			part.Lines = min(t.Lanes(), c.Lines-line)
			if part.Lines == t.Lanes() {
				k.Transpose(t, &part)
			} else {
				Plain.Transpose(t, &part)
			}
		}
	}
}

func bytesAt(p unsafe.Pointer, offset, n int) []byte { return unsafe.Slice(at[byte](p, offset), n) }

// PlainLines is [Set.Lines] in plain Go.
func PlainLines(c *Copy) {
	for i := range c.Lines {
		copy(bytesAt(c.Dst, i*c.DstStride, c.Bytes), bytesAt(c.Src, i*c.SrcStride, c.Bytes))
	}
}

func plainPanels(c *Copy, width int) {
	for i := range c.Lines {
		to := i * width
		for from := 0; from < c.Bytes; from, to = from+width, to+c.DstStride {
			copy(bytesAt(c.Dst, to, width), bytesAt(c.Src, i*c.SrcStride+from, width))
		}
	}
}

func transposeAs[E any](c *Copy) {
	size := int(unsafe.Sizeof(*new(E)))
	for i := range c.Lines {
		dst, stride := unsafe.Add(c.Dst, i*size), c.DstStride
		for j, e := range unsafe.Slice(at[E](c.Src, i*c.SrcStride), c.Bytes/size) {
			*(*E)(unsafe.Add(dst, j*stride)) = e
		}
	}
}
