package lowrank

import (
	"math"

	"github.com/attune/attune/internal/algo/vec"
)

const (
	// panel is the number of rows that are made orthogonal to each other one by one.
	panel = 12
	// maxPasses is far beyond the two, or four with dependent rows, that a panel takes.
	maxPasses = 40
)

// orthonormalise makes the rows of m from the given one on orthonormal, and
// orthogonal to those before, by block Gram-Schmidt. A row that depends on the
// others becomes a new direction. m has no more rows than columns.
func (j *job) orthonormalise(m Matrix, from int) {
	overlaps := j.matrix(panel, m.Rows)
	defer j.free(overlaps)
	for lo := from; lo < m.Rows && j.ctx.Err() == nil; lo += panel {
		part, earlier := rows(m, lo, min(lo+panel, m.Rows)), rows(m, 0, lo)
		overlap := Matrix{Rows: part.Rows, Cols: lo, Stride: lo, Data: overlaps.Data}
		// What is left of a row that lost most of its length is not yet orthogonal.
		// If it loses nearly all again, it was only rounding, and may be so for ever.
		dependent := 1e-30
		for range maxPasses {
			if j.orthonormalisePanel(part, earlier, overlap, dependent) {
				break
			}
			dependent = 1e-6
		}
	}
}

// orthonormalisePanel makes one pass, and reports whether that was enough. A row
// that keeps less than the dependent share of its squared length is drawn anew.
func (j *job) orthonormalisePanel(part, earlier, overlap Matrix, dependent float64) (done bool) {
	var before [panel]float64
	for i := range part.Rows {
		before[i] = vec.Dot(row(part, i), row(part, i))
	}
	if earlier.Rows > 0 {
		j.multiply(overlap, plain, part, transposed, earlier)
		j.subtract(part, plain, overlap, earlier)
	}
	done = true
	for i := range part.Rows {
		x := row(part, i)
		for k := range i {
			vec.Add2(x, x, row(part, k), 1, -vec.Dot(x, row(part, k)))
		}
		after := vec.Dot(x, x)
		if after <= dependent*before[i] || after < 1e-280 {
			j.randomise(rows(part, i, i+1))
			after, done = vec.Dot(x, x), false
		}
		done = done && after >= before[i]/4
		vec.Scale(x, 1/math.Sqrt(after))
	}
	return done
}

// orthonormalCopy returns orthonormal rows that span those of m.
func (j *job) orthonormalCopy(m Matrix) Matrix {
	w := j.matrix(m.Rows, m.Cols)
	for i := range m.Rows {
		copy(row(w, i), row(m, i))
	}
	j.orthonormalise(w, 0)
	return w
}
