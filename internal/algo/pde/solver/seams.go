package solver

import (
	"github.com/attune/attune/internal/algo/gemm"
	"github.com/attune/attune/internal/algo/vec"
	"github.com/attune/attune/internal/run/parallel"
)

// seams solves the equation that is left of the seams when the [strips] between
// them are eliminated. A sine transform along the seams leaves a tridiagonal system
// across them for each mode.
//
// Mode m+1−k differs from mode k only in the sign at the even points, so
// transforming odd and even points apart gives both for half the work.
type seams struct {
	*strips
	rows, half int
	// tables[0] holds the first half of the modes at the odd points, and
	// tables[1] at the even ones.
	tables [2]matrix
	// points has a row for each seam, of the odd points and then the even ones.
	points []float64
	// The rest have a column for each mode: the mirror images of the first half,
	// and then that half. reach is the coupling of two seams through a strip.
	modes, pivots, reach []float64
}

func (t *strips) newSeams() *seams {
	e := &seams{strips: t, rows: t.count - 1, half: (t.m + 1) / 2}
	size := e.rows * 2 * e.half
	room := t.s.borrow(3 * size)
	e.points, e.modes, e.pivots = room[:size], room[size:2*size], room[2*size:]
	wave := t.s.newWave(t.m)
	for parity := range e.tables {
		e.tables[parity] = matrix{Rows: (t.m + 1 - parity) / 2, Cols: e.half, Stride: e.half, Data: t.s.borrow(e.half * e.half)}
	}
	parallel.Chunks(t.s.workers, t.m, 64, func(lo, hi int) {
		for i := lo; i < hi; i++ {
			wave.sample(e.tables[i%2].Data[i/2*e.half:][:e.half], i+1)
		}
	})
	e.factor()
	return e
}

// factor eliminates the strips, mode by mode, and then factorises what is left.
func (e *seams) factor() {
	width, c := 2*e.half, e.between
	room := e.s.borrow(4 * width)
	clear(room)
	// full and last are the last pivots of the two kinds of strip.
	diagonal, full, last := room[:width], room[width:2*width], room[2*width:3*width]
	e.reach = room[3*width:]
	for k := range e.half {
		low := eigenvalue(k+1, e.m)
		diagonal[k], diagonal[e.half+k] = 2*c+e.along*(4-low), 2*c+e.along*low
		e.reach[k], e.reach[e.half+k] = c, c
	}
	for line := range e.full.height {
		nextPivots(full, full, diagonal, c)
		for k, pivot := range full {
			e.reach[k] *= c * pivot
		}
		if line+1 == e.last.height {
			copy(last, full)
		}
	}
	for i := range e.rows {
		after := full
		if i == e.rows-1 {
			after = last
		}
		for k, d := range diagonal {
			d -= c * c * (full[k] + after[k])
			if i > 0 {
				d -= e.reach[k] * e.reach[k] * e.pivots[(i-1)*width+k]
			}
			e.pivots[i*width+k] = 1 / d
		}
	}
}

// row returns the two halves of row i of v.
func (e *seams) row(v []float64, i int) (_, _ []float64) {
	return v[2*i*e.half:][:e.half], v[(2*i+1)*e.half:][:e.half]
}

// solve replaces the right-hand side on each seam with the solution.
func (e *seams) solve() {
	for i := range e.rows {
		line := e.line(i, onSeam)
		vec.Add3(line, line, e.line(i, beforeSeam), e.line(i, afterSeam), 1, e.between, e.between)
		odd, even := e.row(e.points, i)
		vec.Deinterleave(line, odd, even)
	}
	e.transform(true)
	for i := range e.rows {
		odd, even := e.row(e.modes, i)
		vec.Rotate(odd, even, 1, 1)
	}
	e.eliminate()
	for i := range e.rows {
		mirror, low := e.row(e.modes, i)
		if e.m%2 == 1 {
			mirror[e.half-1] = 0 // the middle mode is its own image
		}
		vec.Rotate(mirror, low, 1, -1)
	}
	e.transform(false)
	for i := range e.rows {
		odd, even := e.row(e.points, i)
		vec.Interleave(e.line(i, onSeam), odd, even)
	}
}

// transform goes from points to modes, or back.
func (e *seams) transform(forward bool) {
	parts := (e.s.workers + 1) / 2
	parallel.For(e.s.workers, 2*parts, func(_, task int) {
		lo, hi := parallel.Span(e.rows, parts, task/2)
		table, at := &e.tables[task%2], (2*lo+task%2)*e.half
		if lo == hi {
			return
		}
		points := matrix{Rows: hi - lo, Cols: table.Rows, Stride: 2 * e.half, Data: e.points[at:]}
		modes := matrix{Rows: hi - lo, Cols: table.Cols, Stride: 2 * e.half, Data: e.modes[at:]}
		if forward {
			multiply(&modes, gemm.NoTrans, &points, gemm.NoTrans, table)
		} else {
			multiply(&points, gemm.NoTrans, &modes, gemm.Trans, table)
		}
	})
}

// eliminate solves the tridiagonal systems side by side.
func (e *seams) eliminate() {
	width := len(e.reach)
	for k, pivot := range e.pivots[:width] {
		e.modes[k] *= pivot
	}
	for at := width; at < len(e.modes); at += width {
		row, before, pivots := e.modes[at:][:width], e.modes[at-width:][:width], e.pivots[at:][:width]
		for k, c := range e.reach {
			row[k] = (row[k] + c*before[k]) * pivots[k]
		}
	}
	for at := len(e.modes) - 2*width; at >= 0; at -= width {
		row, after, pivots := e.modes[at:][:width], e.modes[at+width:][:width], e.pivots[at:][:width]
		for k, c := range e.reach {
			row[k] += c * pivots[k] * after[k]
		}
	}
}
