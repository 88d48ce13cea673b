package solver

import (
	"math"

	"github.com/attune/attune/internal/call"
	"github.com/attune/attune/internal/gemm"
	"github.com/attune/attune/internal/numeric/vec"
	"github.com/attune/attune/internal/parallel"
)

// sines solves Poisson's equation directly. A sine transform across the shorter
// axis leaves a tridiagonal system along the longer one for each mode.
//
// The transform is a matrix product, which suits every length. Mode m+1−k differs
// from mode k only in the sign at the even points, so transforming odd and even
// points apart gives both for half the work.
type sines struct {
	s            *solve
	across, long int // the axes
	m, n         int // their unknowns
	// tables[0] holds the first half of the modes at the odd points, and
	// tables[1] at the even ones.
	tables [2]gemm.Matrix[float64]
	// points has n rows, of the odd points and then the even ones. modes has n
	// rows, of their two transforms.
	points, modes []float64
	// diagonal holds that of the first half of the modes and then of their mirror
	// images, in units of the coupling along the long axis.
	diagonal []float64
}

func (s *solve) newSines() *sines {
	axes := &s.top.axes
	t := &sines{s: s, across: x, long: z}
	if axes[z].m < axes[x].m {
		t.across, t.long = z, x
	}
	t.m, t.n = axes[t.across].m, axes[t.long].m
	m, half := t.m, (t.m+1)/2
	t.points, t.modes, t.diagonal = s.borrow(t.n*2*half), s.borrow(t.n*2*half), s.borrow(2*half)

	period := s.borrow(2 * (m + 1))
	for i := range m/2 + 2 {
		v := math.Sin(math.Pi * float64(i) / float64(m+1))
		period[i], period[m+1-i] = v, v
	}
	vec.Add2(period[m+1:], period, period, -1, 0)
	for parity := range t.tables {
		table := gemm.Matrix[float64]{Rows: (m + 1 - parity) / 2, Cols: half, Stride: half, Data: s.borrow(half * half)}
		for row := range table.Rows {
			phase, step := 0, 2*row+1+parity
			for k := range half {
				if phase += step; phase >= len(period) {
					phase -= len(period)
				}
				table.Data[row*half+k] = period[phase]
			}
		}
		t.tables[parity] = table
	}
	ratio := min(1e200, axes[t.across].coupling/axes[t.long].coupling)
	for k := range half {
		low := eigenvalue(k+1, m)
		t.diagonal[k], t.diagonal[half+k] = 2+ratio*low, 2+ratio*(4-low)
	}
	return t
}

// solve sets u to A⁻¹·f.
func (t *sines) solve(u, f []float64) {
	t.move(f, true)
	t.transform(true)
	t.eliminate()
	t.transform(false)
	t.move(u, false)
}

// move copies between a vector and points.
func (t *sines) move(v []float64, in bool) {
	l, width := t.s.top, len(t.diagonal)
	l.pass(func(_, k int) {
		line := l.plane(v, k)
		for parity, part := range [2][]float64{line[1][:(l.axes[x].m+1)/2], line[0][1 : 1+l.axes[x].m/2]} {
			at, step := (k-1)*width+parity*width/2, 1
			if t.across == z {
				at, step = parity*width+(k-1)%2*width/2+(k-1)/2, 2*width
			}
			switch {
			case step == 1 && in:
				copy(t.points[at:], part)
			case step == 1:
				copy(part, t.points[at:])
			case in:
				for i, value := range part {
					t.points[at+i*step] = value
				}
			default:
				for i := range part {
					part[i] = t.points[at+i*step]
				}
			}
		}
	})
}

// transform goes from points to modes, or back.
func (t *sines) transform(forward bool) {
	if t.s.ctx.Err() != nil {
		return
	}
	width, o := len(t.diagonal), call.Options{Workers: t.s.workers, MaxScratch: call.Unlimited}
	parallel.Lend(t.s.workers, func() {
		for parity := range t.tables {
			table := &t.tables[parity]
			points := gemm.Matrix[float64]{Rows: t.n, Cols: table.Rows, Stride: width, Data: t.points[parity*width/2:]}
			modes := gemm.Matrix[float64]{Rows: t.n, Cols: table.Cols, Stride: width, Data: t.modes[parity*width/2:]}
			if forward {
				gemm.Gemm(gemm.NoTrans, gemm.NoTrans, 1, &points, table, 0, &modes, &o)
			} else {
				gemm.Gemm(gemm.NoTrans, gemm.Trans, 1, &modes, table, 0, &points, &o)
			}
		}
	})
}

// eliminate solves the tridiagonal systems side by side. It keeps the pivots in
// points, which is free between the transforms.
func (t *sines) eliminate() {
	width := len(t.diagonal)
	half := width / 2
	scale := 2 / float64(t.m+1) / t.s.top.axes[t.long].coupling
	parts := min(t.s.workers, half/16+1)
	parallel.For(parts, parts, func(_, part int) {
		lo, hi := parallel.Span(half, parts, part)
		cut := func(v []float64, i, side int) []float64 { return v[i*width+side*half:][lo:hi] }
		for i := range t.n {
			// (odd, even) becomes (odd − even, odd + even): the mirror image first.
			vec.Rotate(cut(t.modes, i, 0), cut(t.modes, i, 1), scale, scale)
			for side := range 2 {
				diagonal, pivots, row := cut(t.diagonal, 0, 1-side), cut(t.points, i, side), cut(t.modes, i, side)
				if i == 0 {
					vec.Eliminate(row, pivots, diagonal, diagonal, diagonal, 0)
				} else {
					vec.Eliminate(row, pivots, diagonal, cut(t.modes, i-1, side), cut(t.points, i-1, side), 1)
				}
			}
		}
		for i := t.n - 1; i >= 0; i-- {
			mirror, low := cut(t.modes, i, 0), cut(t.modes, i, 1)
			if i > 0 {
				vec.AddProduct(cut(t.modes, i-1, 0), cut(t.points, i-1, 0), mirror)
				vec.AddProduct(cut(t.modes, i-1, 1), cut(t.points, i-1, 1), low)
			}
			if t.m%2 == 1 && hi == half {
				mirror[len(mirror)-1] = 0 // the middle mode is its own image
			}
			vec.Rotate(mirror, low, 1, -1)
		}
	})
}
