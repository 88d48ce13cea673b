package blas

import (
	"math"

	"github.com/attune/attune/internal/run/finite"
)

// leastNormal returns the least F above 0 that has all its digits.
func leastNormal[F Float]() float64 {
	if sizeOf[F]() == 4 {
		return 0x1p-126
	}
	return 0x1p-1022
}

// hasReciprocal reports whether multiplying by 1/x is as good as dividing by x.
func hasReciprocal[F Float](x F) bool {
	size := math.Abs(float64(x))
	return size >= leastNormal[F]() && size <= 1/leastNormal[F]()
}

// NeedsDivision reports whether a reciprocal of t's diagonal overflows or loses digits.
func (t Triangle[F]) NeedsDivision() bool {
	for i := 0; i < t.Rows && !t.Unit; i++ {
		if x := t.Data[i*(t.Stride+1)]; x != 0 && !hasReciprocal(x) {
			return true
		}
	}
	return false
}

// ScalesLate reports whether a product of m with another such matrix may be scaled by
// a factor of this magnitude afterwards. It may not if the product could overflow
// before the factor shrinks it, or underflow before the factor lifts it.
func (m Matrix[F]) ScalesLate(factor float64) bool {
	const harmless = 16 // lifts nothing that lost more than four bits
	if factor >= 1 && factor <= harmless {
		return true
	}
	if m.Transposed {
		m = m.T()
	}
	if m.Stride == m.Cols && m.Cols < tileCols[F]() {
		m.Rows, m.Cols = 1, m.Rows*m.Cols
	}
	tiny := math.Sqrt(leastNormal[F]())
	for i := range m.Rows {
		row := m.Data[i*m.Stride:][:m.Cols]
		if factor < 1 {
			// Sums of products are bounded by the sums of squares.
			var squares [1]F
			dots(squares[:], row, 0, row)
			if !finite.Is(squares[0] * F(m.Rows)) {
				return false
			}
			continue
		}
		for _, x := range row {
			if math.Abs(float64(x)) < tiny && x != 0 {
				return false
			}
		}
	}
	return true
}

// ScalesLate is that of a matrix, for the elements that t has.
func (t Triangle[F]) ScalesLate(factor float64) bool {
	if t.Transposed {
		t = t.T()
	}
	for i := range t.Rows {
		cols := others(i, t.Rows, t.Lower)
		if !t.Unit {
			cols = span{min(cols.lo, i), max(cols.hi, i+1)}
		}
		if cols.len() > 0 && !t.block(span{i, i + 1}, cols).ScalesLate(factor) {
			return false
		}
	}
	return true
}

// Scale multiplies m by alpha.
func (m Matrix[F]) Scale(alpha F) {
	if m.Transposed {
		m = m.T()
	}
	sweep(m, func(first, rows, j, cols int) {
		for i := first; i < first+rows; i++ {
			row := m.Data[i*m.Stride+j:][:cols]
			combine(row, row, 0, 0, vectorOf(row), 1, alpha)
		}
	})
}
