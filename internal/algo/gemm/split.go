package gemm

import (
	"unsafe"

	"github.com/attune/attune/internal/algo/gemm/block"
	"github.com/attune/attune/internal/algo/gemm/kernel"
)

// tasks cuts a product into equal boxes, which workers take one by one.
type tasks struct {
	m, n, k               int // of a box
	down, across, through int // how many there are
}

func (t *tasks) count() int { return t.down * t.across * t.through }

// tasksEach is how many tasks a worker gets at most. More than one lets a fast
// core take work from a slow or late one.
const tasksEach = 8

// What a task should keep when it is cut further. It packs its operands anew, and
// short pieces of rows are slow to read and write.
const (
	leastCols        = 1024
	leastRowsPacking = 1024 // if it packs B
	leastRows        = 96
)

// split cuts the product as the plan says. Tasks beyond one for each worker are
// made only while they keep at least leastM rows or leastCols columns.
// It reports whether the split is applicable.
func (j *job) split(shape kernel.Shape, leastM int) bool {
	j.tasks = tasks{j.M, j.N, j.K, 1, 1, 1}
	if j.workers == 1 {
		return true
	}
	how := j.plan.split
	if j.transposed && (how == splitM || how == splitN) {
		how = splitM + splitN - how
	}
	if how == splitAny && j.isDeep() {
		how = splitK
	}
	switch how {
	case splitK:
		if j.reproducible || j.partialBytes() > ampleScratch/j.workers {
			return false
		}
		j.through = j.workers
	case splitM:
		j.down = j.workers
	case splitN:
		j.across = j.workers
	default:
		j.down, j.across = squarest(j.M, j.N, j.workers)
	}
	for how != splitK && j.count() < tasksEach*j.workers {
		m, n := j.M/j.down, j.N/j.across
		if how != splitN && m >= 2*leastM && 4*m >= n {
			j.down *= 2
		} else if how != splitM && n >= 2*leastCols && 4*n >= m {
			j.across *= 2
		} else {
			break
		}
	}
	cut := func(length, pieces, unit int) (each, count int) {
		each = min(length, block.RoundUp(block.Count(length, pieces), unit))
		return each, block.Count(length, each)
	}
	j.m, j.down = cut(j.M, j.down, shape.Rows(j.Type))
	j.n, j.across = cut(j.N, j.across, shape.Cols(j.Type))
	j.k, j.through = cut(j.K, j.through, 16)
	j.workers = min(j.workers, j.count())
	return true
}

// isDeep reports whether k is by far the longest side, and may be split. Workers
// then read different parts of both operands, and their sums are quickly added.
func (j *job) isDeep() bool {
	return j.K/4/j.workers >= max(j.M, j.N) && !j.reproducible &&
		j.partialBytes() <= min(j.maxScratch/4, 4<<20)/j.workers && j.maxScratch >= 4<<10
}

// squarest returns the grid of so many boxes in which each reads least of A and
// B. A tie goes to whole rows, which share no cache lines of C.
func squarest(m, n, boxes int) (down, across int) {
	down, across = boxes, 1
	for a := 2; a <= boxes; a++ {
		if d := boxes / a; d*a == boxes && m/d+n/a < m/down+n/across {
			down, across = d, a
		}
	}
	return down, across
}

// part returns the product of a task. Where k is split, all tasks but the first
// leave plain sums in scratch.
func (j *job) part(task int) block.Product {
	if j.through == 1 {
		return j.Part(task/j.across*j.m, task%j.across*j.n, j.m, j.n)
	}
	p := j.Slice(task*j.k, j.k)
	if task > 0 {
		p.C = j.partial(task)
		p.Unscale()
		p.Overwrite()
	}
	return p
}

func (j *job) partialBytes() int { return block.RoundUp(j.M*j.N<<j.Type.Shift(), 64) }

func (j *job) partialsBytes() int { return max(j.through-1, 0) * j.partialBytes() }

// partial returns the sums of a task, laid out the way that C is.
func (j *job) partial(task int) block.View {
	p, size := unsafe.Pointer(&j.memory[j.workers*j.each+(task-1)*j.partialBytes()]), j.Type.Size()
	if j.Adjacent(j.C) {
		return block.View{P: p, Row: j.N * size, Col: size}
	}
	return block.View{P: p, Row: size, Col: j.M * size}
}

// addPartials adds the sums of the tasks to C, in the order of k.
func (j *job) addPartials() {
	j.Accumulate()
	for task := 1; task < j.through; task++ {
		c, sums, rows, cols := j.C, j.partial(task), j.M, j.N
		if !j.Adjacent(c) {
			c, sums, rows, cols = c.Transposed(), sums.Transposed(), cols, rows
		}
		for i := range rows {
			j.Apply(j.Type, c.From(i, 0).P, c.Col, sums.From(i, 0).P, cols)
		}
	}
}
