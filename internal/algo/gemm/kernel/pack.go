package kernel

import (
	"unsafe"

	"github.com/attune/attune/internal/run/noescape"
)

// Panels cuts the lines into panels of the given width, which is a [Strip.Panel].
// Panels lie DstStride apart, and the rows of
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
func (k *Set) Lanes(t Type) int { return k.Vector >> t.Shift() }

// TransposeExactly makes columns of any number of lines, in rows that lie
// DstStride apart, and writes nothing else.
func (k *Set) TransposeExactly(t Type, c *Copy) {
	// Short pieces keep the rows being written in the first-level cache.
	const piece = 512
	part, lanes := *c, k.Lanes(t)
	for from := 0; from < c.Bytes; from += piece {
		part.Bytes = min(piece, c.Bytes-from)
		for line := 0; line < c.Lines; line += lanes {
			part.Src = unsafe.Add(c.Src, line*c.SrcStride+from)
			part.Dst = unsafe.Add(c.Dst, from>>t.Shift()*c.DstStride+line<<t.Shift())
			part.Lines = min(lanes, c.Lines-line)
			if part.Lines == lanes || k.Slack == 0 {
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

// PlainPanels is [Set.CutPanels] in plain Go.
func PlainPanels(c *Copy, width int) {
	type piece = [8]float32 // which unlike copy takes no call
	bytes, stride := c.Bytes, c.DstStride
	for i := range c.Lines {
		src, dst := unsafe.Add(c.Src, i*c.SrcStride), unsafe.Add(c.Dst, i*width)
		for from, to := 0, 0; from < bytes; from, to = from+width, to+stride {
			for j := 0; j < width; j += int(unsafe.Sizeof(piece{})) {
				loaded := *at[piece](src, from+j)
				*at[piece](dst, to+j) = loaded
			}
		}
	}
}

// transposeAs takes four lines at a time while it can, and so visits each row less often.
func transposeAs[E any](c *Copy) {
	size := int(unsafe.Sizeof(*new(E)))
	n, stride, down := c.Bytes/size, c.DstStride, c.SrcStride
	i := 0
	for ; i+4 <= c.Lines; i += 4 {
		src, dst := unsafe.Add(c.Src, i*down), unsafe.Add(c.Dst, i*size)
		for j := range n {
			e, row := unsafe.Add(src, j*size), (*[4]E)(unsafe.Add(dst, j*stride))
			row[0], row[1] = *(*E)(e), *(*E)(unsafe.Add(e, down))
			row[2], row[3] = *(*E)(unsafe.Add(e, 2*down)), *(*E)(unsafe.Add(e, 3*down))
		}
	}
	for ; i < c.Lines; i++ {
		dst := unsafe.Add(c.Dst, i*size)
		for j, e := range unsafe.Slice(at[E](c.Src, i*down), n) {
			*(*E)(unsafe.Add(dst, j*stride)) = e
		}
	}
}
