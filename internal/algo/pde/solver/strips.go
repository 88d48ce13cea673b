package solver

import (
	"math"

	"github.com/attune/attune/internal/algo/gemm"
	"github.com/attune/attune/internal/algo/vec"
	"github.com/attune/attune/internal/run/call"
	"github.com/attune/attune/internal/run/parallel"
)

type matrix = gemm.Matrix[float64]

// strips solves Poisson's equation directly. It sees the grid as n lines of m
// unknowns, and cuts it into strips of a few lines, with one line, a seam, between
// each two. In a strip, a short sine transform across the lines leaves a
// tridiagonal system along them for each mode.
//
// Solving the strips as if the seams were zero gives the seams' own equation. Once
// that is solved, the strips are solved again, between their true boundaries. So
// only the seams need a long transform, and a strip is done while it is in cache.
// The transforms are matrix products, which suit every length.
type strips struct {
	s *solve
	// upright says that the lines run along z, and not along x.
	upright bool
	m, n    int
	// along couples neighbours in a line, and between those in two lines.
	along, between float64
	// All strips but the last are full. The last may have no lines.
	full, last strip
	count      int
	// lines has three for each seam: the last of the strip before it, the seam
	// itself, and the first of the strip after it.
	lines []float64
	seams *seams
	// rooms has room for each worker's points and modes.
	rooms []float64
}

// A strip holds what is common to those of one height.
type strip struct {
	height int
	// sines is the orthogonal transform, with columns of zeros up to whole vectors.
	// ends holds its first and its last row.
	sines, ends matrix
	// pivots has a row for each point of a line, and a column for each mode.
	pivots []float64
}

func (s *solve) newStrips() *strips {
	along, between := s.top.axes[x], s.top.axes[z]
	// Lines along x are quicker to fetch, but their sines must not outnumber the grid.
	upright := along.m > 2*between.m
	if upright {
		along, between = between, along
	}
	t := &strips{s: s, upright: upright, m: along.m, n: between.m, along: along.coupling, between: between.coupling}
	height := min(s.plan.Strip, t.n)
	t.full, t.count = t.newStrip(height), t.n/(height+1)+1
	t.last, t.rooms = t.full, s.borrow(s.workers*2*len(t.full.pivots))
	if rest := t.n % (height + 1); rest != height {
		t.last = t.newStrip(rest)
	}
	if t.count > 1 {
		t.lines, t.seams = s.borrow(3*(t.count-1)*t.m), t.newSeams()
	}
	return t
}

func (t *strips) newStrip(height int) strip {
	if height == 0 {
		return strip{}
	}
	width := (height + vec.Lanes - 1) / vec.Lanes * vec.Lanes
	room := t.s.borrow((height + 3 + t.m) * width)
	clear(room[:(height+3)*width])
	p := strip{
		height: height,
		sines:  matrix{Rows: height, Cols: width, Stride: width, Data: room},
		ends:   matrix{Rows: 2, Cols: width, Stride: width, Data: room[height*width:]},
		pivots: room[(height+3)*width:],
	}
	wave := t.s.newWave(height)
	for j := range height {
		wave.sample(room[j*width:][:height], j+1)
	}
	copy(p.ends.Data, room[:width])
	copy(p.ends.Data[width:], room[(height-1)*width:][:width])

	diagonal, last := make([]float64, width), room[(height+2)*width:][:width]
	for k := range diagonal {
		diagonal[k] = 2*t.along + t.between*eigenvalue(min(k+1, height), height)
	}
	for i := range t.m {
		next := p.pivots[i*width:][:width]
		nextPivots(next, last, diagonal, t.along)
		last = next
	}
	return p
}

// nextPivots takes one step of elimination in tridiagonal systems with −c beside
// the diagonal. Pivots are kept as reciprocals, and are 0 before the first step.
func nextPivots(next, last, diagonal []float64, c float64) {
	next, last = next[:len(diagonal)], last[:len(diagonal)]
	for k, d := range diagonal {
		next[k] = 1 / (d - c*c*last[k])
	}
}

// A sineWave is one period of the lowest mode on some unknowns, of unit norm.
type sineWave []float64

func (s *solve) newWave(m int) sineWave {
	w, norm := s.borrow(2*(m+1)), math.Sqrt(2/float64(m+1))
	for i := range m/2 + 2 {
		v := norm * math.Sin(math.Pi*float64(i)/float64(m+1))
		w[i], w[m+1-i] = v, v
	}
	vec.Add2(w[m+1:], w, w, -1, 0)
	return w
}

// sample sets dst to the first modes at point i.
func (w sineWave) sample(dst []float64, i int) {
	phase := 0
	for k := range dst {
		phase += i
		if phase >= len(w) {
			phase -= len(w)
		}
		dst[k] = w[phase]
	}
}

// solve sets u to A⁻¹·f. If the solve is cancelled, u is of no use.
func (t *strips) solve(u, f []float64) {
	if t.count > 1 {
		parallel.For(t.s.workers, t.count, func(worker, i int) { t.probe(worker, i, f) })
		if t.s.ctx.Err() != nil {
			return
		}
		t.seams.solve()
	}
	parallel.For(t.s.workers, t.count, func(worker, i int) { t.finish(worker, i, u, f) })
}

// The lines of a seam.
const (
	beforeSeam = iota
	onSeam
	afterSeam
)

// line returns one of the lines of the seam that follows strip i.
func (t *strips) line(i, which int) []float64 { return t.lines[(3*i+which)*t.m:][:t.m] }

// A piece is one strip in a worker's room.
type piece struct {
	*strip
	first         int // its first line, counted from 1
	points, modes matrix
}

// open fetches strip i of f. It returns false if there is nothing to do.
func (t *strips) open(worker, i int, f []float64) (piece, bool) {
	p := piece{strip: &t.full, first: 1 + i*(t.full.height+1)}
	if i == t.count-1 {
		p.strip = &t.last
	}
	if p.height == 0 || t.s.ctx.Err() != nil {
		return p, false
	}
	size := len(t.full.pivots)
	room := t.rooms[2*worker*size:]
	p.points = t.block(room[:size], p.height)
	p.modes = matrix{Rows: t.m, Cols: p.sines.Cols, Stride: p.sines.Cols, Data: room[size:][:len(p.pivots)]}
	t.move(p.points, f, p.first, vec.Interleave)
	return p, true
}

// probe solves strip i between zeros, and keeps its ends and the seam after it.
func (t *strips) probe(worker, i int, f []float64) {
	if i < t.count-1 {
		t.move(t.block(t.line(i, onSeam), 1), f, (i+1)*(t.full.height+1), vec.Interleave)
	}
	p, ok := t.open(worker, i, f)
	if !ok {
		if i > 0 {
			clear(t.line(i-1, afterSeam))
		}
		return
	}
	t.solveModes(&p)
	ends := matrix{Rows: 2, Cols: t.m, Stride: t.m, Data: t.rooms[2*worker*len(t.full.pivots):]}
	multiply(&ends, gemm.NoTrans, &p.ends, gemm.Trans, &p.modes)
	if i > 0 {
		copy(t.line(i-1, afterSeam), ends.Data)
	}
	if i < t.count-1 {
		copy(t.line(i, beforeSeam), ends.Data[t.m:])
	}
}

// finish solves strip i between its seams, and stores it and the seam after it.
func (t *strips) finish(worker, i int, u, f []float64) {
	p, ok := t.open(worker, i, f)
	if !ok {
		return
	}
	if i > 0 {
		t.couple(&p, 0, t.line(i-1, onSeam))
	}
	if i < t.count-1 {
		t.couple(&p, p.height-1, t.line(i, onSeam))
		t.move(t.block(t.line(i, onSeam), 1), u, p.first+p.height, vec.Deinterleave)
	}
	t.solveModes(&p)
	if t.upright {
		multiply(&p.points, gemm.NoTrans, &p.modes, gemm.Trans, &p.sines)
	} else {
		multiply(&p.points, gemm.NoTrans, &p.sines, gemm.Trans, &p.modes)
	}
	t.move(p.points, u, p.first, vec.Deinterleave)
}

// couple adds a seam's pull to line j of the right-hand side.
func (t *strips) couple(p *piece, j int, seam []float64) {
	if !t.upright {
		line := p.points.Data[j*t.m:][:t.m]
		vec.Add2(line, line, seam, 1, t.between)
		return
	}
	for i, v := range seam {
		p.points.Data[i*p.height+j] += t.between * v
	}
}

// solveModes sets the modes to those of the solution, for the points on the right.
func (t *strips) solveModes(p *piece) {
	flip := gemm.Trans
	if t.upright {
		flip = gemm.NoTrans
	}
	multiply(&p.modes, flip, &p.points, gemm.NoTrans, &p.sines)
	vec.Tridiagonal(p.modes.Data, p.pivots, p.modes.Cols, t.along)
}

// block returns room for so many lines, with a row for each z, as in the grid.
func (t *strips) block(room []float64, lines int) matrix {
	if t.upright {
		return matrix{Rows: t.m, Cols: lines, Stride: lines, Data: room}
	}
	return matrix{Rows: lines, Cols: t.m, Stride: t.m, Data: room}
}

// move copies between a block and the lines of v from first on. It fetches with
// [vec.Interleave], and stores with [vec.Deinterleave].
func (t *strips) move(block matrix, v []float64, first int, weave func(both, even, odd []float64)) {
	l := t.s.top
	p := first*l.slice + 1
	if t.upright {
		p = l.slice + first
	}
	for row := range block.Rows {
		weave(block.Data[row*block.Stride:][:block.Cols], v[l.at(p):], v[l.at(p+1):])
		p += l.slice
	}
}

// multiply sets c to op(a)·op(b), on one worker.
func multiply(c *matrix, ta gemm.Transpose, a *matrix, tb gemm.Transpose, b *matrix) {
	gemm.Gemm(ta, tb, 1, a, b, 0, c, &call.Options{Workers: 1, MaxScratch: call.Unlimited})
}
