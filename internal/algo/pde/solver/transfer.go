package solver

import "github.com/attune/attune/internal/algo/vec"

// An axis is one direction of a level. Its unknowns are 1 to m, evenly spaced,
// and the next level keeps the even ones. The far boundary stays where it is,
// and so may be nearer than a whole step: that is how any size coarsens.
type axis struct {
	m int
	// theta is the last interval as a share of the others, in (0, 1].
	theta float64
	// coupling joins two neighbours; with variable coefficients, where b is greatest.
	coupling float64
	// halved says that the next level has half the points.
	halved bool
}

// excess returns what the short last interval adds to the diagonal at i.
func (a *axis) excess(i int) float64 {
	if i != a.m {
		return 0
	}
	return a.coupling * (1/a.theta - 1)
}

// lastWeight is the share that an odd last point takes of the one before it.
func (a *axis) lastWeight() float64 { return a.theta / (1 + a.theta) }

// sources returns the coarse points between which point i is interpolated.
func (a *axis) sources(i int) (from [2]int, weights [2]float64) {
	switch {
	case !a.halved:
		return [2]int{i, i}, [2]float64{1, 0}
	case i%2 == 0:
		return [2]int{i / 2, i / 2}, [2]float64{1, 0}
	case i == a.m:
		return [2]int{i / 2, i / 2}, [2]float64{a.lastWeight(), 0}
	}
	return [2]int{i / 2, i/2 + 1}, [2]float64{0.5, 0.5}
}

// taps returns the fine points that add up to coarse point i, with the weights
// of interpolation. For the edge below i, it returns the fine edges, with the
// squares of the shares that they take of a difference across it.
func (a *axis) taps(i int, edge bool) (from [3]int, weights [3]float64) {
	w := a.lastWeight()
	switch {
	case !a.halved:
		return [3]int{i, i, i}, [3]float64{0, 1, 0}
	case !edge && 2*i+1 < a.m:
		weights = [3]float64{0.5, 1, 0.5}
	case !edge && 2*i+1 == a.m:
		weights = [3]float64{0.5, 1, w}
	case !edge:
		weights = [3]float64{0.5, 1, 0}
	case 2*i <= a.m:
		weights = [3]float64{0.25, 0.25, 0}
	case 2*i == a.m+1:
		weights = [3]float64{(1 - w) * (1 - w), w * w, 0}
	default:
		weights = [3]float64{1, 0, 0}
	}
	return [3]int{2*i - 1, min(2*i, a.m+1), min(2*i+1, a.m+1)}, weights
}

// noEdges tells restrictSlice that the values belong to points.
const noEdges = -1

// coarsen makes the next level. It halves only the axes that are strongly
// coupled, since smoothing leaves the error rough along the others.
//
// The coarse operator is PᵀAP, for the interpolation P, lumped into the same
// stencil. Lumping only adds energy, so a correction never overshoots.
func (s *solve) coarsen(l *level) {
	strongest := 0.0
	for _, a := range l.axes {
		if a.m > 1 {
			strongest = max(strongest, a.coupling)
		}
	}
	axes := l.axes
	for d, a := range l.axes {
		if a.m == 1 || a.coupling < 0.45*strongest {
			continue
		}
		l.axes[d].halved = true
		axes[d].m, axes[d].theta = a.m/2, (float64(a.m%2)+a.theta)/2
		axes[d].coupling /= 4
		for e := range axes {
			axes[e].coupling *= 2
		}
	}
	c := s.newLevel(axes)
	l.next = c
	c.pass(func(worker, k int) {
		c.wipe(worker, k)
		if c.variable == nil {
			return
		}
		s.restrictSlice(worker, l, c.variable.Shift, l.variable.Shift, k, noEdges)
		for d := range axes {
			s.restrictSlice(worker, l, c.variable.Edges[d], l.variable.Edges[d], k, d)
		}
		if k == axes[z].m {
			s.restrictSlice(worker, l, c.variable.Edges[z], l.variable.Edges[z], k+1, z)
		}
	})
}

// restrict returns the stage that makes Pᵀ·r the next level's right-hand side.
func (s *solve) restrict(l *level, r []float64) stage {
	return func(worker, k int) {
		if !l.axes[z].halved {
			s.restrictSlice(worker, l, l.next.f, r, k, noEdges)
		} else if k%2 == 0 {
			s.restrictSlice(worker, l, l.next.f, r, k/2, noEdges)
		}
	}
}

// restrictSlice sets slice k of dst, on the next level, from src, one axis after
// another. The values belong to the edges along the given axis, or to points.
func (s *solve) restrictSlice(worker int, l *level, dst, src []float64, k, edges int) {
	c, room := l.next, &s.rooms[worker]
	count := [3]int{c.axes[x].m, c.axes[y].m}
	if edges != noEdges {
		count[edges]++
	}
	from, w := l.axes[z].taps(k, edges == z)
	sheet := l.plane(src, from[1])
	if l.axes[z].halved {
		sheet = room.sheet.sum(l.slice, l.plane(src, from[0]), sheet, l.plane(src, from[2]), w)
	}
	ax, to := &l.axes[x], c.plane(dst, k)
	_, regular := ax.taps(1, edges == x)
	lastFrom, last := ax.taps(count[x], edges == x)
	for j := 1; j <= count[y]; j++ {
		from, w = l.axes[y].taps(j, edges == y)
		line, out := l.line(sheet, from[1]), c.line(to, j)
		if l.axes[y].halved {
			line = room.line.sum(ax.m+2, l.line(sheet, from[0]), line, l.line(sheet, from[2]), w)
		}
		n := count[x]
		if !ax.halved {
			copy(out[0][1:1+n/2], line[0][1:])
			copy(out[1][:(n+1)/2], line[1])
			continue
		}
		row := room.row[:n]
		vec.Add3(row[:n-1], line[1], line[0][1:], line[1][1:], regular[0], regular[1], regular[2])
		row[n-1] = 0
		for t, i := range lastFrom {
			row[n-1] += last[t] * line[i&1][i>>1]
		}
		vec.Deinterleave(row, out[1], out[0][1:])
	}
}

// sum sets the first n points of p to a weighted sum, and returns p.
func (p plane) sum(n int, a, b, c plane, w [3]float64) plane {
	vec.Add3(p[0][:(n+1)/2], a[0], b[0], c[0], w[0], w[1], w[2])
	vec.Add3(p[1][:n/2], a[1], b[1], c[1], w[0], w[1], w[2])
	return p
}

// blend returns a weighted sum of n points, for which it may use p.
func (p plane) blend(n int, a, b plane, w [2]float64) plane {
	if w[0] == 1 {
		return a
	}
	vec.Add2(p[0][:(n+1)/2], a[0], b[0], w[0], w[1])
	vec.Add2(p[1][:n/2], a[1], b[1], w[0], w[1])
	return p
}

// prolong returns the stage that adds the next level's solution to u.
func (s *solve) prolong(l *level, u []float64) stage {
	c, ax := l.next, &l.axes[x]
	m, width, correction := ax.m, c.axes[x].m+2, ax.lastWeight()-0.5
	return func(worker, k int) {
		room, to := &s.rooms[worker], l.plane(u, k)
		from, w := l.axes[z].sources(k)
		sheet := room.sheet.blend(c.slice, c.plane(c.u, from[0]), c.plane(c.u, from[1]), w)
		for j := 1; j <= l.axes[y].m; j++ {
			from, w = l.axes[y].sources(j)
			line, out := room.line.blend(width, c.line(sheet, from[0]), c.line(sheet, from[1]), w), l.line(to, j)
			even, odd := out[0][1:1+m/2], out[1][:(m+1)/2]
			if !ax.halved {
				vec.Add2(even, even, line[0][1:], 1, 1)
				vec.Add2(odd, odd, line[1], 1, 1)
				continue
			}
			row := room.row[:width]
			vec.Interleave(row, line[0], line[1])
			vec.Add2(even, even, row[1:], 1, 1)
			vec.Add3(odd, odd, row, row[1:], 1, 0.5, 0.5)
			if m%2 == 1 && correction != 0 {
				odd[m/2] += correction * row[m/2]
			}
		}
	}
}
