package block

import (
	"unsafe"

	"github.com/attune/attune/internal/algo/gemm/kernel"
	"github.com/attune/attune/internal/algo/gemm/kernel/sets"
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
		sets.InUse().Update(p.Type, &s)
		left -= s.Rows
		if left == 0 {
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

// BestFit returns whichever of the tall and the wide shape covers an m×n matrix
// in fewer cycles. It is the tall one unless the gain is clear.
func BestFit(t kernel.Type, m, n int) kernel.Shape {
	// A step of a tile costs one multiply-add for each vector of sums, but with
	// fewer than eight sums the processor waits for them.
	const latency = 8
	rows, vectors := uint(m), uint(n<<t.Shift()+31)/32
	if t.IsComplex() {
		rows *= 2
	}
	rows, vectors = min(rows, 1200), min(vectors, 1200) // beyond which edges do not count
	cost := func(height, width uint) uint {
		least := (rows + height - 1) / height * latency
		return vectors/width*max(rows*width, least) + min(vectors%width, 1)*max(rows*(vectors%width), least)
	}
	if tall := cost(6, 2); cost(4, 3) < tall-tall/32 {
		return kernel.Wide
	}
	return kernel.Tall
}
