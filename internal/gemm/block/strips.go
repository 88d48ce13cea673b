package block

import (
	"unsafe"

	"github.com/attune/attune/internal/gemm/kernel"
)

// A Layout says how the A and B of a product are laid out beyond their strides.
type Layout struct {
	Shape kernel.Shape
	// AStrip is the bytes from one strip of A to the next, or 0 if A is an
	// ordinary matrix.
	AStrip int
	// BPanel is the bytes from one panel of B to the next: the shape's Bytes if
	// B is an ordinary matrix.
	BPanel int
	// NextB is [kernel.Strip.NextB].
	NextB int
}

// Strips computes p as one block, strip by strip. The rows of B and C must hold
// adjacent elements.
func (p *Product) Strips(l *Layout) {
	height := l.Shape.Rows(p.Type)
	var s kernel.Strip
	s.A, s.ARow, s.ACol = p.A.P, p.A.Row, p.A.Col
	s.B, s.BRow, s.BPanel, s.NextB = p.B.P, p.B.Row, l.BPanel, l.NextB
	s.C, s.CRow = p.C.P, p.C.Row
	s.K, s.Width, s.Panel = p.K, p.N<<p.Type.Shift(), l.Shape.Bytes()
	s.Update = &p.Update
	for left := p.M; ; {
		s.Rows, s.NextA = min(height, left), l.AStrip
		if l.AStrip == 0 {
			// Two strips of middle height beat a full one and a sliver.
			if height < left && left < 2*height {
				s.Rows = (left + 1) / 2
			}
			s.NextA = s.Rows * s.ARow
		}
		s.Run(p.Type)
		if left -= s.Rows; left == 0 {
			return
		}
		s.A, s.C = unsafe.Add(s.A, s.NextA), unsafe.Add(s.C, s.Rows*s.CRow)
	}
}

// ShapeFor returns the preferred shape, or a wider one if it holds all m rows.
func ShapeFor(preferred kernel.Shape, t kernel.Type, m int) kernel.Shape {
	for s := kernel.Flat; s > preferred; s-- {
		if m <= s.Rows(t) {
			return s
		}
	}
	return preferred
}
