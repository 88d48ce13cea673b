package solver

import (
	"math"
	"slices"

	"github.com/attune/attune/internal/algo/vec"
)

// A band is the Cholesky factor of a level's operator.
type band struct {
	// places holds where a vector keeps each unknown.
	places []int
	// rows holds, for each unknown, the width entries left of the diagonal and
	// then the reciprocal of the diagonal.
	rows  []float64
	width int
	// work has width zeros before the unknowns, so that all rows are as long.
	work []float64
}

// factor factorises a level's operator. The longest axis runs slowest, which makes
// the band narrowest. If the solve is cancelled, the factor is of no use.
func (s *solve) factor(l *level) *band {
	order := []int{x, y, z}
	slices.SortStableFunc(order, func(a, b int) int { return l.axes[a].m - l.axes[b].m })
	var strides [3]int
	n := 1
	for _, d := range order {
		strides[d], n = n, n*l.axes[d].m
	}
	w := strides[order[2]]
	b := &band{places: make([]int, n), rows: s.borrow(n * (w + 1)), width: w, work: s.borrow(n + w)}
	for i := range n {
		if i%64 == 63 && s.ctx.Err() != nil {
			break
		}
		var point [3]int
		for d := range point {
			point[d] = 1 + i/strides[d]%l.axes[d].m
		}
		b.places[i] = l.at(l.number(point))
		row := b.row(i)
		clear(row)
		diagonal, below := l.entries(point)
		for d, c := range below {
			if point[d] > 1 {
				row[w-strides[d]] = -c
			}
		}
		for t := max(0, w-i); t < w; t++ {
			above := b.row(i - w + t)
			row[t] = (row[t] - vec.Dot(row[:t], above[w-t:])) * above[w]
		}
		// Rounding can cancel a pivot where coefficients differ by 16 digits.
		row[w] = 1 / math.Sqrt(max(diagonal-vec.Dot(row[:w], row), epsilon*diagonal))
	}
	return b
}

func (b *band) row(i int) []float64 { return b.rows[i*(b.width+1):][:b.width+1] }

// solve sets u to A⁻¹·f.
func (b *band) solve(u, f []float64) {
	w := b.width
	clear(b.work[:w])
	for i, place := range b.places {
		row := b.row(i)
		b.work[w+i] = (f[place] - vec.Dot(row[:w], b.work[i:])) * row[w]
	}
	for i, place := range slices.Backward(b.places) {
		row, before := b.row(i), b.work[i:][:w]
		u[place] = b.work[w+i] * row[w]
		vec.Add2(before, before, row, 1, -u[place])
	}
}
