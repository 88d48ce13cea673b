package blas

import "github.com/attune/attune/internal/run/scratch"

// leafOrder is the order up to which a triangle is not cut further. Above it, the
// product's kernels gain more than their calls cost.
const leafOrder = 32

// A Triangle is the lower or upper half of a square matrix. The other half is
// never read, nor is the diagonal if it is Unit.
type Triangle[F Float] struct {
	Matrix[F]
	Lower, Unit bool
}

// T returns the transpose, which shares t's elements.
func (t Triangle[F]) T() Triangle[F] { return Triangle[F]{t.Matrix.T(), !t.Lower, t.Unit} }

// split cuts t into two triangles and the block between them. The rows of free
// involve only themselves, and those of bound also those of free.
func (t Triangle[F]) split() (free, bound span) {
	top, bottom := halves(t.Rows, leafOrder)
	if t.Lower {
		return top, bottom
	}
	return bottom, top
}

func (t Triangle[F]) diagonal(s span) Triangle[F] { return Triangle[F]{t.block(s, s), t.Lower, t.Unit} }

// Trsm sets b to alpha·t⁻¹·b. To divide on the right, transpose both.
func Trsm[F Float](alpha F, t Triangle[F], b Matrix[F]) {
	if t.Rows <= leafOrder {
		applyLeaf(alpha, t, b, true)
		return
	}
	free, bound := t.split()
	Trsm(alpha, t.diagonal(free), b.rows(free))
	multiply(-1, t.block(bound, free), b.rows(free), alpha, b.rows(bound))
	Trsm(1, t.diagonal(bound), b.rows(bound))
}

// Trmm sets b to alpha·t·b. To multiply on the right, transpose both.
func Trmm[F Float](alpha F, t Triangle[F], b Matrix[F]) {
	if t.Rows <= leafOrder {
		applyLeaf(alpha, t, b, false)
		return
	}
	free, bound := t.split()
	Trmm(alpha, t.diagonal(bound), b.rows(bound))
	multiply(alpha, t.block(bound, free), b.rows(free), 1, b.rows(bound))
	Trmm(alpha, t.diagonal(free), b.rows(free))
}

// A leaf is a small triangle, prepared so that solving and multiplying are the
// same sweep: each row of a tile in turn becomes
//
//	after[i]·(before[i]·itself + Σ weights[i][k]·row k)
//
// A leaf that divides has after[i] as the divisor.
type leaf[F Float] struct {
	order                     int
	lower, downwards, divides bool
	weights, before, after    []F
}

// applyLeaf solves with t, or multiplies by it.
func applyLeaf[F Float](alpha F, t Triangle[F], b Matrix[F], solve bool) {
	n := t.Rows
	buf := scratch.Get[F](n * (n + 2))
	defer buf.Release()
	// A solution needs the rows that are done, and a product those that are not.
	l := leaf[F]{
		order: n, lower: t.Lower, downwards: t.Lower == solve, divides: solve && !t.Unit && NeedsDivision(t.Data, n, t.Stride),
		weights: buf.S[2*n:], before: buf.S[:n], after: buf.S[n : 2*n],
	}
	down, across := t.steps()
	sign := F(1)
	if solve {
		sign = -1
	}
	for i := range n {
		cols, row := others(i, n, t.Lower), l.weights[i*n:]
		for k := cols.lo; k < cols.hi; k++ {
			row[k] = sign * t.Data[i*down+k*across]
		}
		diagonal := F(1)
		if !t.Unit {
			diagonal = t.Data[i*(down+across)]
		}
		switch {
		case l.divides:
			l.before[i], l.after[i] = alpha, diagonal
		case solve:
			l.before[i], l.after[i] = alpha, 1/diagonal
		default:
			l.before[i], l.after[i] = diagonal, alpha
		}
	}

	// A task has four tiles of a full leaf, or as much work on a smaller one.
	width := tileCols[F]()
	taskCols := 4 * leafOrder / n * width
	if b.Cols <= taskCols {
		l.apply(b)
		return
	}
	shared := l // only this copy escapes
	share((b.Cols+taskCols-1)/taskCols, func(task int) {
		shared.apply(b.block(span{0, n}, span{task * taskCols, min((task+1)*taskCols, b.Cols)}))
	})
}

// others returns the columns of row i that lie in a triangle, off its diagonal.
func others(i, order int, lower bool) span {
	if lower {
		return span{0, i}
	}
	return span{i + 1, order}
}

// apply sweeps a copy of each tile of b. The copy has adjacent rows whatever
// b's stride and transposition.
func (l *leaf[F]) apply(b Matrix[F]) {
	n, width := l.order, min(tileCols[F](), b.Cols)
	buf := scratch.Get[F](n * width)
	defer buf.Release()
	for j := 0; j < b.Cols; j += width {
		view := b.block(span{0, n}, span{j, min(j+width, b.Cols)})
		tile := Matrix[F]{Rows: n, Cols: view.Cols, Data: buf.S, Stride: width}
		view.copyTo(tile)
		for step := range n {
			i := step
			if !l.downwards {
				i = n - 1 - step
			}
			row, k := tile.Data[i*width:][:tile.Cols], others(i, n, l.lower)
			weights := vectorOf(l.weights[i*n+k.lo:])
			if !l.divides {
				combine(row, tile.Data[k.lo*width:], width, k.len(), weights, l.before[i], l.after[i])
				continue
			}
			combine(row, tile.Data[k.lo*width:], width, k.len(), weights, l.before[i], 1)
			for c := range row {
				row[c] /= l.after[i]
			}
		}
		tile.copyTo(view)
	}
}
