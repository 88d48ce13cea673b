package block

import (
	"math/bits"
	"unsafe"

	"github.com/attune/attune/internal/algo/gemm/kernel"
	"github.com/attune/attune/internal/run/parallel"
)

// A Layout says how the B of a product is laid out beyond its strides.
type Layout struct {
	Shape kernel.Shape
	// BPanel is the bytes from one panel of B to the next: the shape's Bytes if
	// B is an ordinary matrix.
	BPanel int
	// NextB is [kernel.Strip.NextB].
	NextB int
	Later Later
	pacer parallel.Pacer
}

// A Later is a block of B for the kernels to prefetch, or zero. A strip takes a run
// as long as its own rows for every four steps of k.
type Later struct {
	P      unsafe.Pointer
	Strips int // how many take part
	Strip  int // bytes from the first run of one to that of the next
	Step   int // bytes from one run of a strip to its next
}

// Strips computes p as one block, strip by strip. The rows of B and C must hold
// adjacent elements.
func (p *Product) Strips(l *Layout) {
	height := l.Shape.Rows(p.Type)
	var s kernel.Strip
	s.A, s.ARow, s.ACol = p.A.P, p.A.Row, p.A.Col
	s.B, s.BRow, s.BPanel, s.NextB = p.B.P, p.B.Row, l.BPanel, l.NextB
	s.C, s.CRow = p.C.P, p.C.Row
	s.K, s.Width, s.Panel = p.K, p.N<<p.Type.Shift(), l.Shape.Bytes
	s.Update = &p.Update
	for strip, left := 0, p.M; ; strip++ {
		s.Later, s.LaterStep = 0, 0
		if strip < l.Later.Strips {
			s.Later = int(uintptr(l.Later.P)-uintptr(s.C)) + strip*l.Later.Strip
			s.LaterStep = l.Later.Step
		}
		s.Rows = nextRows(height, left)
		s.NextA = s.Rows * s.ARow
		p.Kernels.Update(&s)
		l.pacer.After(s.K * max(s.Width, line))
		left -= s.Rows
		if left == 0 {
			return
		}
		s.A, s.C = unsafe.Add(s.A, s.NextA), unsafe.Add(s.C, s.Rows*s.CRow)
	}
}

// nextRows returns the height of the next strip. Two of middle height beat a full
// one and a sliver.
func nextRows(height, left int) int {
	if height < left && left < 2*height {
		return (left + 1) >> 1
	}
	return min(height, left)
}

// InPlace is [Product.Strips] for an m×n product that lies in the first-level
// cache. s has the operands, K, Width and Update.
func InPlace(set *kernel.Set, t kernel.Type, s *kernel.Strip, m, n int) {
	shape := set.Tall
	if s.Width > shape.Bytes {
		shape = ShapeFor(set, BestFit(set, t, m, n), t, m)
	}
	s.Panel, s.BPanel = shape.Bytes, shape.Bytes
	for height := shape.Rows(t); ; {
		s.Rows = nextRows(height, m)
		set.Update(s)
		m -= s.Rows
		if m == 0 {
			return
		}
		s.A, s.C = unsafe.Add(s.A, s.Rows*s.ARow), unsafe.Add(s.C, s.Rows*s.CRow)
	}
}

// ShapeFor returns the preferred shape, or a wider one if it holds all m rows.
func ShapeFor(set *kernel.Set, preferred kernel.Shape, t kernel.Type, m int) kernel.Shape {
	switch {
	case m <= set.Flat.Rows(t):
		return set.Flat
	case m <= set.Wide.Rows(t) && set.Wide.Bytes > preferred.Bytes:
		return set.Wide
	}
	return preferred
}

// BestFit returns whichever of the tall and the wide shape covers an m×n matrix
// in fewer cycles. It is the tall one unless the gain is clear.
func BestFit(set *kernel.Set, t kernel.Type, m, n int) kernel.Shape {
	const far = 1200 // beyond which edges do not count
	if t.IsComplex() {
		m *= 2
	}
	shift := bits.TrailingZeros(uint(set.Vector))
	rows, vectors := uint32(min(m, far)), uint32(min((n<<t.Shift()-1)>>shift+1, far))
	// A step of a tile costs one multiply-add for each vector of sums, but with
	// fewer than eight sums the processor waits for them.
	const latency = 8
	cost := func(s kernel.Shape) uint32 {
		height, width := uint32(s.Height), uint32(s.Bytes>>shift)
		least := (rows + height - 1) / height * latency
		return vectors/width*max(rows*width, least) + min(vectors%width, 1)*max(rows*(vectors%width), least)
	}
	if tall := cost(set.Tall); cost(set.Wide) < tall-tall/32 {
		return set.Wide
	}
	return set.Tall
}

// one32 and one64 are the A of the strips that [Product.Enter] runs.
var (
	one32 float32 = 1
	one64 float64 = 1
)

// Enter is [kernel.Update.Apply]. Where it can, it has the micro-kernel multiply
// the sums by 1. That would make a NaN of an infinite complex sum.
func (p *Product) Enter(c unsafe.Pointer, stride int, sums unsafe.Pointer, n int) {
	if p.Type.IsComplex() || stride != p.Type.Size() {
		p.Apply(p.Type, c, stride, sums, n)
		return
	}
	panel := p.Kernels.Flat.Bytes
	s := kernel.Strip{
		A: unsafe.Pointer(&one64), B: sums, C: c, Rows: 1, K: 1,
		Width: n * stride, Panel: panel, BPanel: panel, Update: &p.Update,
	}
	if p.Type == kernel.Float32 {
		s.A = unsafe.Pointer(&one32)
	}
	p.Kernels.Update(&s)
}
