package solver

import (
	"fmt"
	"math"

	"github.com/attune/attune/internal/algo/vec"
	"github.com/attune/attune/internal/run/finite"
)

// load sets up the finest level, with the residual of the caller's guess as its
// right-hand side. It returns the norm of that residual.
func (s *solve) load() (float64, error) {
	l := s.top
	s.scale = 1
	terms := l.total(s.loadOperator, s.loadResidual)
	if !(terms > 1e-60 && terms < 1e60) {
		// Either a value is not finite, or squares are in danger.
		if err := s.rescale(); err != nil {
			return 0, err
		}
		terms = l.total(s.loadResidual)
	}
	s.loadError = 4 * epsilon * math.Sqrt(terms) / s.lambda
	return l.norm(l.f), nil
}

// rescale finds the power of two that brings the data near 1.
func (s *solve) rescale() error {
	u, f := largest(s.U, 0), 0.0
	for k := 1; k <= s.top.axes[z].m; k++ {
		for j := 1; j <= s.top.axes[y].m; j++ {
			f = largest(s.F[s.Row(j, k):][1:s.N[x]-1], f)
		}
	}
	switch {
	case !finite.Is(u):
		return s.firstFault("u", s.U, false, nil, "")
	case !finite.Is(f):
		return s.firstFault("f", s.F, true, nil, "")
	case f*s.unit > math.MaxFloat64:
		return errOverflow
	}
	_, exponent := math.Frexp(max(u, f*s.unit))
	s.scale = math.Ldexp(1, -max(exponent, -1000))
	return nil
}

var errOverflow = fmt.Errorf("%w: the solution is too large for a float64", ErrNotFinite)

// loadOperator readies slice k. An edge gets the harmonic mean of b at its ends,
// which is exact where b jumps half way between them.
func (s *solve) loadOperator(worker, k int) {
	l := s.top
	l.wipe(worker, k)
	if l.variable == nil {
		return
	}
	mx, my, row, perB := l.axes[x].m, l.axes[y].m, s.rooms[worker].row, 1/s.bMax
	put := func(v, row []float64, j, k int) {
		line := l.line(l.plane(v, k), j)
		vec.Deinterleave(row, line[1], line[0][1:])
	}
	edges := func(d, step, n, j, k int) {
		p, row, c := s.Row(j, k)+1, row[:n], s.coupling[d]
		here, below := s.B[p:][:n], s.B[p-step:][:n]
		for i := range row {
			row[i] = c * harmonic(here[i]*perB, below[i]*perB)
		}
		put(l.variable.Edges[d], row, j, k)
	}
	for j := 1; j <= my; j++ {
		for i, a := range s.A[s.Row(j, k)+1:][:mx] {
			row[i] = math.Abs(a) * s.unit // a −0 would mark the point as no unknown
		}
		put(l.variable.Shift, row[:mx], j, k)
		edges(x, 1, mx+1, j, k)
		edges(y, s.N[x], mx, j, k)
		edges(z, s.N[x]*s.N[y], mx, j, k)
		if k == l.axes[z].m {
			edges(z, s.N[x]*s.N[y], mx, j, k+1)
		}
	}
	edges(y, s.N[x], mx, my+1, k)
}

// loadResidual sets slice k of the right-hand side. It sums the squares of the
// magnitudes that went into each value, which bound its rounding error.
func (s *solve) loadResidual(worker, k int) {
	l, sum := s.top, 0.0
	row, to := s.rooms[worker].row[:l.axes[x].m], l.plane(l.f, k)
	for j := 1; j <= l.axes[y].m; j++ {
		if l.variable == nil {
			sum += s.uniformResidual(row, s.Row(j, k)+1)
		} else {
			sum += s.variableResidual(row, j, k)
		}
		line := l.line(to, j)
		vec.Deinterleave(row, line[1], line[0][1:])
	}
	l.sums[k] = sum
}

func (s *solve) uniformResidual(row []float64, p int) (sum float64) {
	n, scale, unit := len(row), s.scale, s.unit
	cx, cz := s.coupling[x]*scale, s.coupling[z]*scale
	f, u, west, east, down, up := s.F[p:][:n], s.U[p:][:n], s.U[p-1:][:n], s.U[p+1:][:n], s.U[p-s.N[x]:][:n], s.U[p+s.N[x]:][:n]
	for i, c := range u {
		t, w, e, d, o := f[i]*scale*unit, cx*(west[i]-c), cx*(east[i]-c), cz*(down[i]-c), cz*(up[i]-c)
		row[i] = t + ((w + e) + (d + o))
		sum += (t*t + w*w + e*e) + (d*d + o*o)
	}
	return 5 * sum // (Σ|t|)² ≤ n·Σt²
}

func (s *solve) variableResidual(row []float64, j, k int) (sum float64) {
	l, scale, unit := s.top, s.scale, s.unit
	shift, cx, cy, cz := l.variable.Shift, l.variable.Edges[x], l.variable.Edges[y], l.variable.Edges[z]
	u, start, dy, dz := s.U, s.Row(j, k)+1, s.N[x], s.N[x]*s.N[y]
	for first := range 2 {
		q := l.number([3]int{first + 1, j, k})
		here, east, north, up := l.at(q), l.at(q+1), l.at(q+l.row), l.at(q+l.slice)
		for i, n := first, 0; i < len(row); i, n = i+2, n+1 {
			p := start + i
			c := u[p]
			t, a := s.F[p]*scale*unit, shift[here+n]*(c*scale)
			w, e := cx[here+n]*((u[p-1]-c)*scale), cx[east+n]*((u[p+1]-c)*scale)
			so, no := cy[here+n]*((u[p-dy]-c)*scale), cy[north+n]*((u[p+dy]-c)*scale)
			d, o := cz[here+n]*((u[p-dz]-c)*scale), cz[up+n]*((u[p+dz]-c)*scale)
			row[i] = (t - a) + (w + e) + ((so + no) + (d + o))
			sum += (t*t + a*a + w*w + e*e) + (so*so + no*no + d*d + o*o)
		}
	}
	return 8 * sum
}

// guessNorm returns the norm of the caller's guess off the boundary, scaled.
func (s *solve) guessNorm() float64 {
	l := s.top
	return math.Sqrt(l.total(func(worker, k int) {
		l.sums[k] = 0
		for j := 1; j <= l.axes[y].m; j++ {
			u, row := s.U[s.Row(j, k)+1:], s.rooms[worker].row[:l.axes[x].m]
			vec.Add2(row, u, u, s.scale, 0)
			l.sums[k] += vec.Dot(row, row)
		}
	}))
}

// store adds the correction to the caller's guess.
func (s *solve) store() {
	l := s.top
	l.pass(func(worker, k int) {
		from, row := l.plane(l.u, k), s.rooms[worker].row[:l.axes[x].m]
		for j := 1; j <= l.axes[y].m; j++ {
			line, u := l.line(from, j), s.U[s.Row(j, k)+1:][:len(row)]
			vec.Interleave(row, line[1], line[0][1:])
			vec.Add2(u, u, row, 1, 1/s.scale)
		}
	})
}
