package block

import (
	"unsafe"

	"github.com/attune/attune/internal/algo/gemm/kernel"
)

// line is the bytes of a cache line. Buffers are whole lines, with one to spare
// for [kernel.Set.Slack].
const line = 64

// packedAhead is how far ahead to prefetch in a packed B.
const packedAhead = 512

// RowStride returns a stride for packed rows of n elements. It is an odd number
// of cache lines, so that the rows of a strip do not compete for cache sets.
func RowStride(t kernel.Type, n int) int { return (Count(n<<t.Shift(), line) | 1) * line }

// RowsBytes returns the room that [Product.PackRows] needs.
func RowsBytes(t kernel.Type, rows, cols int) int { return rows*RowStride(t, cols) + line }

// PackRows copies a matrix into rows of adjacent elements.
func (p *Product) PackRows(dst unsafe.Pointer, v View, rows, cols int) View {
	t := p.Type
	packed := View{dst, RowStride(t, cols), t.Size()}
	if v.Col == t.Size() {
		p.Kernels.Lines(&kernel.Copy{Dst: dst, DstStride: packed.Row, Src: v.P, SrcStride: v.Row, Lines: rows, Bytes: cols << t.Shift()})
	} else {
		p.transposeInto(packed, v, rows, cols)
	}
	return packed
}

// CopyInto copies a matrix, and writes nothing else. The rows of at least one side
// hold adjacent elements.
func (p *Product) CopyInto(dst, src View, rows, cols int) {
	t := p.Type
	switch {
	case dst.Col != t.Size():
		p.transposeInto(dst.Transposed(), src.Transposed(), cols, rows)
	case src.Col != t.Size():
		p.transposeInto(dst, src, rows, cols)
	default:
		kernel.PlainLines(&kernel.Copy{Dst: dst.P, DstStride: dst.Row, Src: src.P, SrcStride: src.Row, Lines: rows, Bytes: cols << t.Shift()})
	}
}

// transposeInto copies a matrix whose columns hold adjacent elements to one
// whose rows do.
func (p *Product) transposeInto(dst, src View, rows, cols int) {
	t := p.Type
	p.Kernels.TransposeExactly(t, &kernel.Copy{Dst: dst.P, DstStride: dst.Row, Src: src.P, SrcStride: src.Col, Lines: cols, Bytes: rows << t.Shift()})
}

// PanelsBytes returns the room that [Product.PackPanels] needs.
func PanelsBytes(t kernel.Type, shape kernel.Shape, k, n int) int {
	return RoundUp(RoundUp(n<<t.Shift(), shape.Bytes)*k, line) + line
}

// PackPanels copies a k×n matrix into panels of k·shape.Bytes bytes each.
func (p *Product) PackPanels(shape kernel.Shape, dst unsafe.Pointer, v View, k, n int) {
	p.PackPanelsApart(shape, dst, k*shape.Bytes, v, k, n)
}

// PackPanelsApart is PackPanels for panels that start so many bytes apart.
func (p *Product) PackPanelsApart(shape kernel.Shape, dst unsafe.Pointer, apart int, v View, k, n int) {
	t, width := p.Type, shape.Bytes
	if v.Col == t.Size() {
		p.Kernels.Panels(&kernel.Copy{Dst: dst, DstStride: apart, Src: v.P, SrcStride: v.Row, Lines: k, Bytes: n << t.Shift()}, width)
		return
	}
	c := kernel.Copy{DstStride: width, SrcStride: v.Col, Bytes: k << t.Shift()}
	lanes := p.Kernels.Lanes(t)
	for j, panel, within := 0, 0, 0; j < n; j += lanes {
		c.Dst, c.Src, c.Lines = unsafe.Add(dst, panel+within), v.From(0, j).P, min(lanes, n-j)
		p.Kernels.Transpose(t, &c)
		within += p.Kernels.Vector
		if within == width {
			panel, within = panel+apart, 0
		}
	}
}

// Panels sets l for a B that [Product.PackPanels] left at b, and returns its view.
func (l *Layout) Panels(t kernel.Type, b unsafe.Pointer, k int) View {
	l.BPanel, l.NextB = k*l.Shape.Bytes, packedAhead
	return View{b, l.Shape.Bytes, t.Size()}
}
