package lowrank

import (
	"math"
	"slices"

	"github.com/attune/attune/internal/algo/vec"
)

const (
	// maxSweeps is far beyond the ten or so that Jacobi's method takes.
	maxSweeps = 60
	// group is the number of rows that meet another group while both are in cache.
	group = 16
)

// jacobi rotates the rows of m until they are orthogonal, and returns their squared
// lengths. This is Hestenes' one-sided method, which is slower than [job.eigen] but
// keeps small singular values accurate.
func (j *job) jacobi(m Matrix) []float64 {
	norms := make([]float64, m.Rows)
	measure := func() {
		for i := range norms {
			norms[i] = vec.Dot(row(m, i), row(m, i))
		}
	}
	// The groups meet in the rounds of a tournament, so that all the meetings of
	// a round can run at once. A group without a partner meets itself.
	groups := ((m.Rows + group - 1) / group) | 1
	worst := make([]float64, groups/2+1)
	negligible := 1e-32 * j.total // a shorter row is all rounding
	meet := func(table, g, h int) {
		most := worst[table]
		// Pairs are taken along diagonals, so that one need not wait for the last.
		for offset := range group {
			for i := range group {
				p, q := g*group+i, h*group+(i+offset)%group
				if p < q && q < m.Rows && min(norms[p], norms[q]) > negligible {
					most = max(most, rotate(row(m, p), row(m, q), &norms[p], &norms[q]))
				}
			}
		}
		worst[table] = most
	}
	for range maxSweeps {
		measure()
		clear(worst)
		for round := 0; round < groups && j.ctx.Err() == nil; round++ {
			play := func(table int) {
				g, h := (round+table)%groups, (round+groups-table)%groups
				meet(table, min(g, h), max(g, h))
			}
			if groups > 3 {
				j.share(len(worst), func(task int) { play(len(worst) - 1 - task) })
				continue
			}
			for table := range worst {
				play(table)
			}
		}
		// Convergence is quadratic, so a sweep of tiny rotations is the last.
		if slices.Max(worst) < 1e-20 {
			break
		}
	}
	measure()
	return norms
}

// rotate makes a and b orthogonal, with the longer in a,
// and updates their squared lengths. It returns their former squared cosine.
func rotate(a, b []float64, aa, bb *float64) float64 {
	ab := vec.Dot(a, b)
	cosine := ab * ab / (*aa * *bb)
	if cosine < 1e-30 {
		return cosine
	}
	half := (*aa - *bb) / 2
	tan := ab / (math.Abs(half) + math.Sqrt(half*half+ab*ab))
	cos := 1 / math.Sqrt(1+tan*tan)
	longer, shorter := max(*aa, *bb), min(*aa, *bb)
	if half >= 0 {
		vec.Rotate(a, b, cos, -tan*cos)
	} else {
		vec.Rotate(a, b, tan*cos, -cos)
	}
	*aa, *bb = longer+tan*ab, shorter-tan*ab
	if *bb < 1e-6*shorter {
		*bb = vec.Dot(b, b)
	}
	return cosine
}
