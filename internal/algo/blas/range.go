package blas

import (
	"math"
	"slices"

	"github.com/attune/attune/internal/algo/vec"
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

// NeedsDivision reports whether a reciprocal of one of the first n elements on a's
// diagonal overflows or loses digits. Its arguments need no checking.
func NeedsDivision[F Float](a []F, n, stride int) bool {
	for at := uint(0); n > 0 && at < uint(len(a)); n, at = n-1, at+uint(stride+1) {
		if x := a[at]; !hasReciprocal(x) && x != 0 {
			return true
		}
	}
	return false
}

// isHarmless reports whether a factor shrinks nothing, and lifts nothing that lost
// more than four bits to underflow.
func isHarmless(factor float64) bool { return factor >= 1 && factor <= 16 }

// ScalesLate reports whether a product of m with another such matrix may be scaled by
// a factor of this magnitude afterwards. It may not if the product could overflow
// before the factor shrinks it, or underflow before the factor lifts it.
func (m Matrix[F]) ScalesLate(factor float64) bool {
	if isHarmless(factor) {
		return true
	}
	if m.Transposed {
		m = m.T()
	}
	if m.Stride == m.Cols {
		m.Rows, m.Cols = 1, m.Rows*m.Cols
	}
	// Sums of products are bounded by the sums of squares.
	var squares F
	tiny := math.Sqrt(leastNormal[F]())
	isTiny := func(x F) bool { return math.Abs(float64(x)) < tiny && x != 0 }
	for i := range m.Rows {
		row := m.Data[i*m.Stride:][:m.Cols]
		if factor < 1 {
			squares += sumOfSquares(row)
		} else if slices.ContainsFunc(row, isTiny) {
			return false
		}
	}
	return finite.Is(squares)
}

func sumOfSquares[F Float](x []F) (sum F) {
	for part := range slices.Chunk(x, taskBytes) {
		var squares [1]F
		if wide, ok := any(part).([]float64); ok {
			squares[0] = F(vec.Dot(wide, wide))
		} else {
			dots(squares[:], part, 0, part)
		}
		sum += squares[0]
	}
	return sum
}

// ScalesLate is that of a matrix, for the elements that t has.
func (t Triangle[F]) ScalesLate(factor float64) bool {
	if isHarmless(factor) {
		return true
	}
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
	sweep(m, bandOf(m), func(first, rows, j, cols int) {
		for i := first; i < first+rows; i++ {
			row := m.Data[i*m.Stride+j:][:cols]
			combine(row, row, 0, 0, vectorOf(row), 1, alpha)
		}
	})
}
