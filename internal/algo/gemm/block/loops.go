package block

import (
	"unsafe"

	"github.com/attune/attune/internal/algo/gemm/kernel"
	"github.com/attune/attune/internal/run/parallel"
)

// Loops is the nest of loops around the micro-kernel, as data. From the outside:
//
//	NO columns of C
//	  MC rows of C       copied out and back, if C is transposed or packed
//	    KC steps of k    A is packed here
//	      NC columns     B is packed here, and stays in the second-level cache
//	        a strip      its A stays in the first-level cache
//	          a tile     in registers
//
// Only KC has an effect on the bits of the result.
type Loops struct {
	Shape          kernel.Shape
	NO, MC, KC, NC int
	// PackB must be set unless the rows of B hold adjacent elements.
	PackA, PackB bool
	// Prepacked says that B lies in panels of KC rows already, and that its view
	// leads to their first elements.
	Prepacked bool
	// PackC copies C out and back even if its rows hold adjacent elements.
	PackC bool
	// NextB is [kernel.Strip.NextB] for a B that the loops do not pack.
	NextB int
	// Ahead has the kernels prefetch the block of B that comes next. B must be
	// prepacked, or its rows hold adjacent elements.
	Ahead bool
}

// buffers returns the bytes of scratch for A, B and C.
func (l *Loops) buffers(p *Product) (a, b, c int) {
	if l.PackA {
		a = RowsBytes(p.Type, l.MC, l.KC)
	}
	if l.PackB {
		b = PanelsBytes(p.Type, l.Shape, l.KC, l.NC)
	}
	if l.PackC || !p.Adjacent(p.C) {
		c = RowsBytes(p.Type, l.MC, l.NO)
	}
	return a, b, c
}

// Scratch returns the bytes that Run needs for p, or any part of it.
func (l *Loops) Scratch(p *Product) int {
	a, b, c := l.buffers(p)
	return a + b + c
}

// Shrink halves the largest buffer, leaving KC alone. It reports false if the
// blocks are down to one tile.
func (l *Loops) Shrink(p *Product) bool {
	a, b, c := l.buffers(p)
	rows, cols := l.Shape.Rows(p.Type), l.Shape.Cols(p.Type)
	switch lower := l.MC > rows && a+c > 0; {
	case c > max(a, b) && l.NO > max(l.MC, cols):
		l.NO = RoundUp(l.NO/2, cols)
		l.NC = min(l.NC, l.NO)
	case l.NC > cols && b > 0 && (b > a+c || !lower):
		l.NC = RoundUp(l.NC/2, cols)
	case lower:
		l.MC = RoundUp(l.MC/2, rows)
	default:
		return false
	}
	return true
}

// Run computes p, with scratch that is aligned to 64 bytes.
func (l *Loops) Run(p *Product, scratch unsafe.Pointer) {
	a, b, c := l.buffers(p)
	for j := 0; j < p.N; j += l.NO {
		for i := 0; i < p.M; i += l.MC {
			part := p.Part(i, j, l.MC, l.NO)
			if c == 0 {
				l.slices(&part, scratch, a)
				continue
			}
			home := part.C
			part.C = View{unsafe.Add(scratch, a+b), RowStride(p.Type, part.N), p.Type.Size()}
			if p.ReadsC() {
				p.CopyInto(part.C, home, part.M, part.N)
			}
			l.slices(&part, scratch, a)
			p.CopyInto(home, part.C, part.M, part.N)
		}
	}
}

// slices runs the loops within one block of C. The room for B starts at bAt.
func (l *Loops) slices(p *Product, scratch unsafe.Pointer, bAt int) {
	layout := Layout{Shape: l.Shape, BPanel: l.Shape.Bytes, NextB: l.NextB}
	for k := 0; k < p.K; k += l.KC {
		part := p.Slice(k, l.KC)
		if l.PackA {
			part.A = p.PackRows(scratch, part.A, part.M, part.K)
			parallel.NotePacked(part.M * part.K << p.Type.Shift())
		}
		b := part.B
		for j := 0; j < p.N; j += l.NC {
			part.N, part.B, part.C = min(l.NC, p.N-j), b.From(0, j), p.C.From(0, j)
			if l.Ahead {
				layout.Later = l.later(p, k, j)
			}
			if l.Prepacked {
				part.B.Row, layout.BPanel = l.Shape.Bytes, l.KC*l.Shape.Bytes
			}
			if l.PackB {
				panels := unsafe.Add(scratch, bAt)
				p.PackPanels(l.Shape, panels, part.B, part.K, part.N)
				part.B = layout.Panels(p.Type, panels, part.K)
				parallel.NotePacked(part.K * part.N << p.Type.Shift())
			}
			part.Strips(&layout)
		}
	}
}

// later returns the prefetch of the block of B that follows the one at (k, j), if
// there is one.
func (l *Loops) later(p *Product, k, j int) Later {
	var next View
	switch {
	case j+l.NC < p.N:
		next = p.B.From(k, j+l.NC)
	case k+l.KC < p.K:
		next = p.B.From(k+l.KC, 0)
	default:
		return Later{}
	}
	if !l.Prepacked {
		return Later{P: next.P, Strips: 4, Strip: next.Row, Step: 4 * next.Row}
	}
	// The block is one run of memory, so all strips can share it evenly.
	row, strips := l.NC<<p.Type.Shift(), Count(p.M, l.Shape.Rows(p.Type))
	return Later{P: next.P, Strips: strips, Strip: l.KC * row / strips, Step: 4 * row / strips}
}

// StackPanelRows is the most steps of k for [Loops.RunOnStack], in a panel as wide
// as a cache line. StackBytes is the size of that.
const (
	StackPanelRows = 256
	StackBytes     = StackPanelRows * line
)

// TallWithin returns the tall shape, narrowed until k rows of a panel fit into so
// many bytes. They must hold k cache lines.
func (p *Product) TallWithin(bytes, k int) kernel.Shape {
	shape := p.Kernels.Tall
	for shape.Bytes*k > bytes {
		shape.Bytes -= p.Kernels.Vector
	}
	return shape
}

// RunOnStack is Run with scratch from the goroutine's stack.
func (l *Loops) RunOnStack(p *Product) {
	var room [StackBytes + 2*line]byte
	l.Run(p, aligned(room[:]))
}

// TinyPanelRows is the most steps of k for [Product.StripsOnStack]. Go clears
// what it puts on the stack, so a tiny product needs a tiny array.
const TinyPanelRows = 32

// StripsOnStack computes p as one block, packing B on the stack a panel at a time.
func (p *Product) StripsOnStack() {
	var room [(TinyPanelRows + 2) * line]byte
	shape := p.TallWithin(TinyPanelRows*line, p.K)
	panel, layout, cols := aligned(room[:]), Layout{Shape: shape}, shape.Cols(p.Type)
	part := *p
	part.B = layout.Panels(p.Type, panel, p.K)
	for j := 0; j < p.N; j += cols {
		part.N, part.C = min(cols, p.N-j), p.C.From(0, j)
		p.PackPanels(shape, panel, p.B.From(0, j), p.K, part.N)
		part.Strips(&layout)
	}
}

func aligned(room []byte) unsafe.Pointer {
	return unsafe.Pointer(&room[-uintptr(unsafe.Pointer(&room[0]))%line])
}
