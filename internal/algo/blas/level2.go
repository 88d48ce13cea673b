package blas

import (
	"github.com/attune/attune/internal/run/machine"
	"github.com/attune/attune/internal/run/scratch"
)

const (
	// taskBytes is the memory traffic of one task: some 10 µs, enough to repay
	// handing it to another core.
	taskBytes = 256 << 10
	lineBytes = 64
	// bandRows is as many rows as the prefetchers follow at once.
	bandRows = 16
)

// bandOf returns how many rows of a, which is not Transposed, are swept together.
func bandOf[F Float](a Matrix[F]) int {
	const pageBytes = 4 << 10 // rows that lie whole pages apart compete for places in L1
	switch size := sizeOf[F](); {
	case a.Cols <= tileCols[F]():
		return 2048 // only to bound the time spent in assembly
	case a.Rows*a.Cols <= machine.L2()/size && a.Stride%(pageBytes/size) != 0:
		return 4 * bandRows
	}
	return bandRows
}

// tasksFor returns the number of tasks for a pass over a, which is not
// Transposed. It does not depend on the number of workers.
func tasksFor[F Float](a Matrix[F]) int {
	rowBytes := max(a.Cols*sizeOf[F](), min(a.Stride*sizeOf[F](), lineBytes))
	return max(1, int(int64(a.Rows)*int64(rowBytes)/taskBytes))
}

// A grid cuts a matrix into blocks, one for each task.
type grid struct{ rows, cols, down, across int }

// newGrid prefers to cut between rows, while each block keeps least of them.
func newGrid[F Float](a Matrix[F], least int) grid {
	tasks := tasksFor(a)
	down := max(1, min(tasks, a.Rows/least))
	return grid{a.Rows, a.Cols, down, max(1, min(tasks/down, a.Cols/tileCols[F]()))}
}

func (g grid) tasks() int { return g.down * g.across }

func (g grid) block(task int) (rows, cols span) {
	return part(g.rows, g.down, task/g.across), part(g.cols, g.across, task%g.across)
}

// sweep calls visit for each tile of a, which is not Transposed.
func sweep[F Float](a Matrix[F], band int, visit func(row, rows, col, cols int)) {
	for i := 0; i < a.Rows; i += band {
		for j := 0; j < a.Cols; {
			cols := nextTile[F](a.Cols - j)
			visit(i, min(band, a.Rows-i), j, cols)
			j += cols
		}
	}
}

// adjacent returns the first n elements of v as a slice, and the scratch to
// release afterwards.
func adjacent[F Float](v Vector[F], n int) ([]F, scratch.Buffer[F]) {
	if v.inc == 1 {
		return v.data[v.first:][:n], scratch.Buffer[F]{}
	}
	buf := scratch.Get[F](n)
	for i := range buf.S {
		buf.S[i] = *v.at(i)
	}
	return buf.S, buf
}

// Ger adds alpha·x·yᵀ to a, which is not Transposed.
func Ger[F Float](alpha F, x, y Vector[F], a Matrix[F]) {
	row, buf := adjacent(y, a.Cols)
	defer buf.Release()
	g, band := newGrid(a, bandRows), bandOf(a)
	if g.tasks() == 1 {
		addOuter(alpha, x, row, a, band)
		return
	}
	share(g.tasks(), func(task int) {
		rows, cols := g.block(task)
		addOuter(alpha, x.from(rows.lo), row[cols.lo:], a.block(rows, cols), band)
	})
}

func addOuter[F Float](alpha F, x Vector[F], y []F, a Matrix[F], band int) {
	sweep(a, band, func(i, rows, j, cols int) {
		rankOne(y[j:j+cols], a.Data[i*a.Stride+j:], a.Stride, rows, x.from(i), alpha)
	})
}

// Gemv sets y to alpha·a·x + beta·y, and does not read y if beta is 0. The
// result does not depend on the number of workers.
func Gemv[F Float](alpha F, a Matrix[F], x Vector[F], beta F, y Vector[F]) {
	if a.Transposed {
		if alpha != 1 && alpha != -1 { // x is scaled first, as in gonum
			scaled := scratch.Get[F](a.Cols)
			defer scaled.Release()
			for i := range scaled.S {
				scaled.S[i] = alpha * *x.at(i)
			}
			alpha, x = 1, vectorOf(scaled.S)
		}
		sumRows(alpha, a.T(), x, beta, y)
		return
	}
	column, buf := adjacent(x, a.Cols)
	defer buf.Release()
	tasks := min(tasksFor(a), (a.Rows+7)/8)
	if tasks == 1 {
		dotRows(alpha, a, column, beta, y)
		return
	}
	share(tasks, func(task int) {
		rows := part((a.Rows+3)/4, tasks, task) // in the kernel's groups of four
		rows = span{4 * rows.lo, min(4*rows.hi, a.Rows)}
		dotRows(alpha, a.rows(rows), column, beta, y.from(rows.lo))
	})
}

func dotRows[F Float](alpha F, a Matrix[F], x []F, beta F, y Vector[F]) {
	var sums [32]F
	for i := 0; i < a.Rows; i += len(sums) {
		out := sums[:min(len(sums), a.Rows-i)]
		dots(out, a.Data[i*a.Stride:], a.Stride, x)
		merge(alpha, out, beta, y.from(i))
	}
}

// sumRows sets y to alpha·Σ x[i]·row i + beta·y. Each row of the grid has sums
// of its own, and these are added in a fixed order.
func sumRows[F Float](alpha F, a Matrix[F], x Vector[F], beta F, y Vector[F]) {
	n := a.Cols
	g, band := newGrid(a, 128), bandOf(a)
	buf := scratch.Get[F](g.down * n)
	defer buf.Release()
	sums := buf.S
	if g.tasks() == 1 {
		weigh(sums, a, x, band)
	} else {
		share(g.tasks(), func(task int) {
			rows, cols := g.block(task)
			weigh(sums[task/g.across*n:][cols.lo:cols.hi], a.block(rows, cols), x.from(rows.lo), band)
		})
		for i := 1; i < g.down; i++ {
			for j, v := range sums[i*n:][:n] {
				sums[j] += v
			}
		}
	}
	merge(alpha, sums[:n], beta, y)
}

// weigh sets sums to Σ x[i]·row i.
func weigh[F Float](sums []F, a Matrix[F], x Vector[F], band int) {
	clear(sums)
	sweep(a, band, func(i, rows, j, cols int) {
		combine(sums[j:j+cols], a.Data[i*a.Stride+j:], a.Stride, rows, x.from(i), 1, 1)
	})
}

// merge sets y to alpha·sums + beta·y, and does not read y if beta is 0.
func merge[F Float](alpha F, sums []F, beta F, y Vector[F]) {
	data, at, inc := y.data, y.first, y.inc
	for _, sum := range sums {
		sum *= alpha
		if beta != 0 {
			sum += beta * data[at]
		}
		data[at] = sum
		at += inc
	}
}
