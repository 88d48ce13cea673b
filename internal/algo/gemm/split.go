package gemm

import (
	"math"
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

// split cuts the product as the plan says. Tasks beyond one for each worker are
// made only while they keep at least leastM rows or the plan's columns: each packs
// its operands anew, and short pieces of rows are slow to read and write. Left to
// itself, it splits k if each worker gets deepK steps. It reports whether the split is applicable.
func (j *job) split(shape kernel.Shape, leastM, deepK int) bool {
	return j.splitAt(shape, leastM, deepK, 16)
}

// splitAt is split with cuts of k at multiples of so many steps.
func (j *job) splitAt(shape kernel.Shape, leastM, deepK, steps int) bool {
	j.tasks = tasks{j.M, j.N, j.K, 1, 1, 1}
	if j.workers == 1 {
		return true
	}
	how := j.plan.split
	if j.transposed && (how == splitM || how == splitN) {
		how = splitM + splitN - how
	}
	if how == splitAny && j.K/j.workers >= deepK && j.hasRoomForPartials() {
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
		j.down, j.across = j.cheapestGrid()
	}
	for how != splitK && j.count() < j.plan.tasks*j.workers {
		m, n := j.M/j.down, j.N/j.across
		if how != splitN && m >= 2*leastM && 4*m >= n {
			j.down *= 2
		} else if how != splitM && n >= 2*j.plan.cols && 4*n >= m {
			j.across *= 2
		} else {
			break
		}
	}
	j.m, j.down = cut(j.M, j.down, shape.Rows(j.Type))
	j.n, j.across = cut(j.N, j.across, shape.Cols(j.Type))
	j.k, j.through = cut(j.K, j.through, steps)
	j.workers = min(j.workers, j.count())
	return true
}

// cut returns the length and the number of about so many pieces, in whole units.
func cut(length, pieces, unit int) (each, count int) {
	each = min(length, block.RoundUp(block.Count(length, pieces), unit))
	return each, block.Count(length, each)
}

// splitAgain makes boxes for fewer workers than were planned, where a second round
// of the planned ones would leave most of them idle. The blocks stay as they are, and
// with them the bits of the result.
func (j *job) splitAgain(workers int) {
	if j.method != byLoops || j.through > 1 || j.plan.split != splitAny || j.count() > 4*workers {
		return
	}
	j.workers = workers
	down, across := j.cheapestGrid()
	j.m, j.down = cut(j.M, down, j.loops.Shape.Rows(j.Type))
	j.n, j.across = cut(j.N, across, j.loops.Shape.Cols(j.Type))
}

// deepK returns the steps for a worker from which k is by far the longest side.
// Workers then read different parts of both operands, and their sums are quickly added.
func (j *job) deepK() int { return j.plan.deep * min(max(j.M, j.N), 1<<20) }

// hasRoomForPartials reports whether a split of k is allowed, and leaves most of
// the scratch to the blocks.
func (j *job) hasRoomForPartials() bool {
	return !j.reproducible && j.partialBytes() <= min(j.maxScratch/4, 4<<20)/j.workers && j.maxScratch >= 4<<10
}

// cheapestGrid returns the grid of at most one box for each worker in which a box
// is soonest done. That is mostly the one that reads least of A and B, which for a
// number such as 61 leaves a worker out. A cut across the rows of C is charged for
// too: it shortens the runs that are written, and shares cache lines.
func (j *job) cheapestGrid() (down, across int) {
	const read = 32 // the multiply-adds that an element from memory costs, roughly
	least := math.Inf(1)
	for a := 1; a <= j.workers; a++ {
		d := j.workers / a
		m, n := float64(j.M)/float64(d), float64(j.N)/float64(a)
		reads := m + n
		if a > 1 {
			reads += m * float64(j.plan.seam) / float64(j.K)
		}
		if cost := m*n + read*reads; cost < least {
			down, across, least = d, a, cost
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
			j.Enter(c.From(i, 0).P, c.Col, sums.From(i, 0).P, cols)
		}
	}
}
