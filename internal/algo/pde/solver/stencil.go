package solver

import "github.com/attune/attune/internal/algo/vec"

// The colours. The points of the next grid are red.
const (
	red = iota
	black
)

// residual returns the stage that sets dst to kf·f − A·u.
func (l *level) residual(dst, f, u []float64, kf float64) stage {
	return func(_, k int) {
		for colour := range 2 {
			r := l.run(k, colour)
			if l.variable != nil {
				l.variable.Residual(&r, dst, f, u, kf)
				continue
			}
			l.uniform(&r, k, func(shift float64) {
				vec.Uniform(&r, dst, f, u, -shift, kf, l.axes[x].coupling, l.axes[z].coupling)
			})
		}
	}
}

// relax returns the stage that sets the points of the given colours in dst to
// u + omega·(f − A·u) ÷ the diagonal.
func (l *level) relax(dst, f, u []float64, omega float64, colours ...int) stage {
	cx, cz := l.axes[x].coupling, l.axes[z].coupling
	return func(_, k int) {
		for _, colour := range colours {
			r := l.run(k, colour)
			if l.variable != nil {
				l.variable.Relax(&r, dst, f, u, omega)
				continue
			}
			l.uniform(&r, k, func(shift float64) {
				w := omega / (2*cx + 2*cz + shift)
				vec.Uniform(&r, dst, f, u, 1-w*shift, w, w*cx, w*cz)
			})
		}
	}
}

// sweeps returns the stages of so many red-black sweeps.
func (l *level) sweeps(count int, u, f []float64, omega float64) []stage {
	var stages []stage
	for range count {
		stages = append(stages, l.relax(u, f, u, omega, red), l.relax(u, f, u, omega, black))
	}
	return stages
}

// uniform narrows r, a run in row k, to each part that has one diagonal, and calls
// apply with what a near boundary adds to it.
func (l *level) uniform(r *vec.Run, k int, apply func(shift float64)) {
	shift := l.axes[z].excess(k)
	m := l.axes[x].m
	if l.axes[x].theta == 1 || r.N == 0 || r.Centre+r.N-1 != l.at(k*l.slice+m) {
		apply(shift)
		return
	}
	r.N--
	apply(shift)
	*r = vec.Run{N: 1, Centre: r.Centre + r.N, West: r.West + r.N, Down: r.Down + r.N, Up: r.Up + r.N}
	apply(shift + l.axes[x].excess(m))
}

// entries returns a row of A: its diagonal, and the couplings to the neighbour
// below along each axis.
func (l *level) entries(point [3]int) (diagonal float64, below [3]float64) {
	if l.variable == nil {
		for d, a := range l.axes {
			below[d] = a.coupling
			diagonal += 2*a.coupling + a.excess(point[d])
		}
		return diagonal, below
	}
	p := l.number(point)
	diagonal = l.variable.Shift[l.at(p)]
	for d, step := range [3]int{1, l.row, l.slice} {
		below[d] = l.variable.Edges[d][l.at(p)]
		diagonal += below[d] + l.variable.Edges[d][l.at(p+step)]
	}
	return diagonal, below
}

func (l *level) number(point [3]int) int { return point[z]*l.slice + point[y]*l.row + point[x] }
