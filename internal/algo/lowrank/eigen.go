package lowrank

import (
	"math"

	"github.com/attune/attune/internal/algo/vec"
)

// eigen returns the eigenvalues of the symmetric g, which it overwrites, and sets
// the rows of z to the eigenvectors. It is the method of Householder and implicit
// QL, arranged so that all the work is on whole rows. If that does not
// converge, z is still orthogonal.
func (j *job) eigen(g, z Matrix) (values []float64, converged bool) {
	n := g.Rows
	room := make([]float64, 3*n)
	d, e := room[:n], room[n:2*n]
	j.tridiagonalise(g, d, e, room[2*n:])

	clear(z.Data[:n*n])
	for k := n - 1; k >= 0 && j.ctx.Err() == nil; k-- {
		row(z, k)[k] = 1
		for i, v := k+1, row(g, k)[k+1:]; i < n; i++ {
			x := row(z, i)[k+1:]
			vec.Add2(x, x, v, 1, -vec.Dot(x, v))
		}
	}

	negligible := 0x1p-53 * j.total / float64(n)
	for l, steps := 0, 0; l < n; steps++ {
		m := l
		for m < n-1 && math.Abs(e[m]) > max(negligible, 0x1p-53*(math.Abs(d[m])+math.Abs(d[m+1]))) {
			m++
		}
		switch {
		case steps > 40*n || j.ctx.Err() != nil:
			return d, false
		case m == l:
			l++
		default:
			chase(d, e, l, m, z)
		}
	}
	return d, true
}

// tridiagonalise reflects g into the diagonal d and the entries e beside it. Right
// of its diagonal, row k of g is left with the v of reflection I − v·vᵀ.
func (j *job) tridiagonalise(g Matrix, d, e, room []float64) {
	for k := 0; k < g.Rows && j.ctx.Err() == nil; k++ {
		v := row(g, k)[k+1:]
		norm := math.Sqrt(vec.Dot(v, v))
		d[k] = row(g, k)[k]
		if norm <= 1e-30*j.total {
			clear(v)
			continue
		}
		e[k] = -math.Copysign(norm, v[0])
		v[0] -= e[k]
		vec.Scale(v, 1/math.Sqrt(norm*math.Abs(v[0])))
		p := room[:len(v)]
		for i := range p {
			p[i] = vec.Dot(v, row(g, k+1+i)[k+1:])
		}
		vec.Add2(p, p, v, 1, -vec.Dot(p, v)/2)
		for i := range p {
			x := row(g, k+1+i)[k+1:]
			vec.Add3(x, x, p, v, 1, -v[i], -p[i])
		}
	}
}

// chase makes one QL step with Wilkinson's shift on the rows from l to m.
func chase(d, e []float64, l, m int, z Matrix) {
	g := (d[l+1] - d[l]) / (2 * e[l])
	g = d[m] - d[l] + e[l]/(g+math.Copysign(math.Sqrt(g*g+1), g))
	sin, cos, moved := 1.0, 1.0, 0.0
	for i := m - 1; i >= l; i-- {
		f, b := sin*e[i], cos*e[i]
		r := math.Sqrt(f*f + g*g)
		e[i+1] = r
		if r == 0 { // the matrix has split here
			d[i+1], e[m] = d[i+1]-moved, 0
			return
		}
		sin, cos, g = f/r, g/r, d[i+1]-moved
		r = (d[i]-g)*sin + 2*cos*b
		moved = sin * r
		d[i+1], g = g+moved, cos*r-b
		vec.Rotate(row(z, i), row(z, i+1), cos, sin)
	}
	d[l], e[l], e[m] = d[l]-moved, g, 0
}
