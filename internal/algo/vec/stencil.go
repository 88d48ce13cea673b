package vec

// The stencils add up differences between neighbours, which are exact where the
// values are close. The textbook form, the diagonal less the neighbours, loses
// as many digits as the condition number has.

// A Run is N points that follow each other in an array, and whose neighbours in
// each direction do too. The other fields are the indices of the first point and
// of its neighbours. The eastern one is at West+1.
type Run struct{ N, Centre, West, South, North, Down, Up int }

// Uniform applies a five-point stencil to the run, without South and North:
//
//	dst = ku·u + kf·f + kx·(west + east − 2u) + kz·(down + up − 2u)
func Uniform(r *Run, dst, f, u []float64, ku, kf, kx, kz float64) {
	n := r.N
	if n == 0 {
		return
	}
	west, down, up := u[r.West:][:n+1], u[r.Down:][:n], u[r.Up:][:n]
	dst, f, u = dst[r.Centre:][:n], f[r.Centre:][:n], u[r.Centre:][:n]
	if vector {
		avxUniform(n, &dst[0], &f[0], &u[0], &west[0], &down[0], &up[0], ku, kf, kx, kz)
		return
	}
	east := west[1:][:n]
	for i, c := range u {
		dst[i] = kf*f[i] + kx*((west[i]-c)+(east[i]-c)) + kz*((down[i]-c)+(up[i]-c)) + ku*c
	}
}

// Variable is the operator A·u = Shift·u + Σ edge·(u − neighbour), where a point
// holds its edges to the west, to the south and down. A negative Shift marks a
// point that is no unknown, and whose result is 0.
type Variable struct {
	Shift []float64
	Edges [3][]float64
}

// Residual sets dst to kf·f − A·u on the run.
func (v *Variable) Residual(r *Run, dst, f, u []float64, kf float64) {
	v.apply(r, dst, f, u, kf, false)
}

// Relax sets dst to u + omega·(f − A·u) ÷ the diagonal of A on the run.
func (v *Variable) Relax(r *Run, dst, f, u []float64, omega float64) {
	v.apply(r, dst, f, u, omega, true)
}

func (v *Variable) apply(r *Run, dst, f, u []float64, k float64, relax bool) {
	n := r.N
	if n == 0 {
		return
	}
	cx, cy, cz := v.Edges[0], v.Edges[1], v.Edges[2]
	first, last := min(r.Centre, r.West, r.South, r.North, r.Down, r.Up), max(r.Centre, r.West+1, r.South, r.North, r.Down, r.Up)
	if first < 0 || last+n > min(len(dst), len(f), len(u), len(v.Shift), len(cx), len(cy), len(cz)) {
		panic("vec: a run leaves its arrays")
	}
	switch {
	case vector && relax:
		avxVariableRelax(r.Centre+n, r.Centre, r.West, r.South, r.North, r.Down, r.Up, &dst[0], &f[0], &u[0], &v.Shift[0], &cx[0], &cy[0], &cz[0], k)
		return
	case vector:
		avxVariableResidual(r.Centre+n, r.Centre, r.West, r.South, r.North, r.Down, r.Up, &dst[0], &f[0], &u[0], &v.Shift[0], &cx[0], &cy[0], &cz[0], k)
		return
	}
	cut := func(x []float64, at int) []float64 { return x[at:][:n] }
	uw, ue, us, un, ud, uu := cut(u, r.West), cut(u, r.West+1), cut(u, r.South), cut(u, r.North), cut(u, r.Down), cut(u, r.Up)
	cw, ce, cs, cn, cd, cu := cut(cx, r.Centre), cut(cx, r.West+1), cut(cy, r.Centre), cut(cy, r.North), cut(cz, r.Centre), cut(cz, r.Up)
	dst, f, u = cut(dst, r.Centre), cut(f, r.Centre), cut(u, r.Centre)
	for i, shift := range cut(v.Shift, r.Centre) {
		c := u[i]
		flow := cw[i]*(uw[i]-c) + ce[i]*(ue[i]-c) + cs[i]*(us[i]-c) + cn[i]*(un[i]-c) + cd[i]*(ud[i]-c) + cu[i]*(uu[i]-c) - shift*c
		switch {
		case shift < 0:
			dst[i] = 0
		case relax:
			dst[i] = c + k*(f[i]+flow)/(shift+cw[i]+ce[i]+cs[i]+cn[i]+cd[i]+cu[i])
		default:
			dst[i] = k*f[i] + flow
		}
	}
}
