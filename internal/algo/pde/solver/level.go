package solver

import (
	"math"
	"slices"

	"github.com/attune/attune/internal/algo/vec"
	"github.com/attune/attune/internal/run/parallel"
)

// A level is the operator on one grid of the hierarchy, with its vectors.
//
// Points are numbered p = k·slice + j·row + i, boundary included. Both strides
// are odd, so the parity of p is the point's colour on a chequerboard. A vector
// holds the red points and then the black ones. That puts the points of one
// colour in a slice side by side, and their neighbours too, and one call of a
// kernel does them all. Vectors are zero wherever there is no unknown.
type level struct {
	axes       [3]axis
	row, slice int // row is 0 in two dimensions
	half       int // where the black points start
	workers    int
	// variable is nil for Poisson's equation, which the axes describe in full.
	variable *vec.Variable
	// u is the solution, f the right-hand side, and r room for a residual.
	u, f, r []float64
	// sums holds a number for each slice, so that totals do not depend on who
	// did which.
	sums []float64
	next *level
}

func (s *solve) newLevel(axes [3]axis) *level {
	l := &level{axes: axes, slice: (axes[x].m + 2) | 1}
	if s.B != nil {
		l.row = l.slice
		l.slice *= (axes[y].m + 2) | 1
	}
	// An odd number of cache lines keeps the halves out of each other's sets.
	l.half = (l.slice*(axes[z].m+2)/2+8)&^7 | 8
	l.workers = max(1, min(s.workers, l.unknowns()/max(1, s.plan.Grain)))
	size, vectors := 2*l.half, 3
	if s.B != nil {
		vectors = 7
	}
	block := s.borrow(vectors*size + axes[z].m + 1)
	take := func() []float64 {
		v := block[:size:size]
		block = block[size:]
		return v
	}
	l.u, l.f, l.r = take(), take(), take()
	if s.B != nil {
		l.variable = &vec.Variable{Shift: take(), Edges: [3][]float64{take(), take(), take()}}
	}
	l.sums = block
	return l
}

func (l *level) unknowns() int { return l.axes[x].m * l.axes[y].m * l.axes[z].m }

// at returns where a vector holds point p.
func (l *level) at(p int) int { return (p&1)*l.half + p>>1 }

// run returns the points of one colour in slice k, from the first unknown to the last.
func (l *level) run(k, colour int) vec.Run {
	p, end := k*l.slice+l.row+1, k*l.slice+l.axes[y].m*l.row+l.axes[x].m+1
	p += (p ^ colour) & 1
	return vec.Run{
		N: (end - p + 1) / 2, Centre: l.at(p), West: l.at(p - 1),
		South: l.at(p - l.row), North: l.at(p + l.row), Down: l.at(p - l.slice), Up: l.at(p + l.slice),
	}
}

// A plane is a slice of a vector: its even and its odd points.
type plane [2][]float64

func (l *level) plane(v []float64, k int) plane {
	p := k * l.slice
	return plane{v[l.at(p):][:(l.slice+1)/2], v[l.at(p+1):][:l.slice/2]}
}

// line returns the points of row j with even i, and those with odd i. Both go on
// to the end of the plane.
func (l *level) line(v plane, j int) plane {
	p := j * l.row
	return plane{v[p&1][p>>1:], v[(p+1)&1][(p+1)>>1:]}
}

// owned returns the slices that the stage for slice k sets up: itself, and the
// boundary beside it.
func (l *level) owned(k int) (first, last int) {
	first, last = k, k
	if k == 1 {
		first = 0
	}
	if k == l.axes[z].m {
		last++
	}
	return first, last
}

// wipe readies the borrowed memory of the slices that k owns.
func (l *level) wipe(_, k int) {
	first, last := l.owned(k)
	for k := first; k <= last; k++ {
		l.zero(k, l.u, l.f, l.r)
		if l.variable == nil {
			continue
		}
		l.zero(k, l.variable.Edges[:]...)
		for _, part := range l.plane(l.variable.Shift, k) {
			for i := range part {
				part[i] = -1
			}
		}
	}
}

func (l *level) zero(k int, vectors ...[]float64) {
	for _, v := range vectors {
		p := l.plane(v, k)
		clear(p[0])
		clear(p[1])
	}
}

// add sets slice k of dst to a + w·b.
func (l *level) add(k int, dst, a []float64, w float64, b []float64) {
	to, pa, pb := l.plane(dst, k), l.plane(a, k), l.plane(b, k)
	vec.Add2(to[0], pa[0], pb[0], 1, w)
	vec.Add2(to[1], pa[1], pb[1], 1, w)
}

// dot returns the stage that leaves a·b for [level.total].
func (l *level) dot(a, b []float64) stage {
	return func(_, k int) {
		pa, pb := l.plane(a, k), l.plane(b, k)
		l.sums[k] = vec.Dot(pa[0], pb[0]) + vec.Dot(pa[1], pb[1])
	}
}

func (l *level) norm(v []float64) float64 { return math.Sqrt(l.total(l.dot(v, v))) }

// total makes a pass, and adds up what it left in sums.
func (l *level) total(stages ...stage) (sum float64) {
	l.pass(stages...)
	for _, s := range l.sums[1:] {
		sum += s
	}
	return sum
}

// A stage does its work on slice k. It may read what earlier stages wrote in
// slices k−1 to k+1, and overwrite what they read there.
type stage func(worker, k int)

// pass runs the stages on all inner slices. They follow each other one slice
// apart, so that the grid comes through the cache once for all of them.
//
// Workers take blocks of slices. Each stage stays one slice further from the
// borders than the one before, and the wedges that remain are done afterwards.
// Where the blocks are thin, the stages go in groups, which keeps the wedges small.
func (l *level) pass(stages ...stage) {
	m := l.axes[z].m
	blocks := min(l.workers, m/2)
	if blocks <= 1 {
		wave(0, stages, 1, m+1, 0, 0)
		return
	}
	for group := range slices.Chunk(stages, max(1, m/(4*blocks))) {
		parallel.For(blocks, blocks, func(worker, b int) {
			lo, hi := parallel.Span(m, blocks, b)
			wave(worker, group, lo+1, hi+1, min(b, 1), min(blocks-1-b, 1))
		})
		if len(group) > 1 {
			parallel.For(blocks, blocks-1, func(worker, b int) {
				_, border := parallel.Span(m, blocks, b)
				wave(worker, group, border+1, border+1, -1, -1)
			})
		}
	}
}

// wave runs stage s on the slices from lo + s·left up to hi − s·right.
func wave(worker int, stages []stage, lo, hi, left, right int) {
	for front := lo; front < hi+2*len(stages); front++ {
		for s, run := range stages {
			if k := front - s; k >= lo+s*left && k < hi-s*right {
				run(worker, k)
			}
		}
	}
}
