package merging

import (
	"slices"

	"github.com/attune/attune/internal/algo/sort/records"
	"github.com/attune/attune/internal/algo/sort/sortplan"
	"github.com/attune/attune/internal/run/parallel"
	"github.com/attune/attune/internal/run/scratch"
)

// leastMeanRun is the elements that a piece should have of each run, or cutting
// costs as much as merging.
const leastMeanRun = 128

// A piece is a range of the output, and the parts of the runs that fill it.
type piece[E any] struct {
	out  []E
	runs [][]E
}

// mergePieces cuts the merge into pieces, whose trees of two-way merges stay in a
// cache. Only the first level reads from memory, and only the last writes to it.
func (j *Job[E]) mergePieces(plan *sortplan.Plan, workers int) {
	size := j.pieceLength(plan, workers)
	cutters := slices.Repeat([]cutter[E]{{compare: j.compare}}, workers)
	mergeTask := func(worker int, p piece[E]) {
		var spare scratch.Buffer[E]
		if j.numbers || len(p.runs) > 2 {
			spare = scratch.Get[E](min(size, len(p.out)))
			defer spare.Release()
		}
		var pacer parallel.Pacer
		cutters[worker].cut(p, size, func(p piece[E]) {
			if len(p.runs) > 1 && mayHaveTies(p.runs[0], j.compare) {
				least := plan.Ties * j.perWork() * len(p.runs) / (bytesPerWork / 8 * levels(p.runs))
				p.out = copyTies(p.out, p.runs, max(1, least), j.compare)
			}
			j.merge(p.out, spare.S[:min(len(spare.S), len(p.out))], p.runs)
			pacer.Pace()
		})
	}
	whole := piece[E]{j.out, j.runs}
	if workers == 1 {
		mergeTask(0, whole)
		return
	}
	var tasks []piece[E]
	cutters[0].cut(whole, max(len(j.out)*3/2/(plan.Tasks*workers), 2), func(p piece[E]) {
		tasks = append(tasks, piece[E]{p.out, slices.Clone(p.runs)})
	})
	parallel.For(workers, len(tasks), func(worker, i int) { mergeTask(worker, tasks[i]) })
}

// pieceLength returns the most elements in a piece: at least two.
func (j *Job[E]) pieceLength(plan *sortplan.Plan, workers int) int {
	size := max(1, records.SizeOf[E]())
	bytes := max(plan.Piece<<10, size*min(len(j.out), leastMeanRun*len(j.runs)))
	for bytes > freeBytes && !sortplan.Fits(2*workers*scratch.Footprint(bytes), &j.options) {
		bytes /= 2
	}
	return max(2, bytes/size)
}

// A cutter cuts pieces in two.
type cutter[E any] struct {
	compare func(a, b E) int
	stack   [][]E // the runs of the first halves
	order   []int // the runs of a piece, by their middle elements
}

// cut calls visit with pieces of at most size ≥ 2 elements that make up p, in
// order. It overwrites p.runs, and visit must not keep the list that it gets.
func (c *cutter[E]) cut(p piece[E], size int, visit func(piece[E])) {
	for len(p.out) > size {
		depth := len(c.stack)
		var first piece[E]
		first, p = c.halve(p)
		c.cut(first, size, visit)
		c.stack = c.stack[:depth]
	}
	visit(p)
}

// halve cuts p at the median of its runs' middle elements, which count as often as
// their runs are long. Runs whose middle comes before that give at least half to
// the first piece, and the others to the second. So each gets about a quarter or
// more, even if the runs are not sorted.
func (c *cutter[E]) halve(p piece[E]) (first, second piece[E]) {
	runs, depth := p.runs, len(c.stack)
	middle := func(i int) E { return runs[i][len(runs[i])/2] }
	c.order = c.order[:0]
	for i := range runs {
		c.order = append(c.order, i)
	}
	slices.SortFunc(c.order, func(a, b int) int {
		if order := c.compare(middle(a), middle(b)); order != 0 {
			return order
		}
		return a - b
	})
	median := 0
	for weight := len(runs[c.order[0]]); weight < len(p.out)-weight; weight += len(runs[c.order[median]]) {
		median++
	}
	chosen := c.order[median]
	pivot, taken := middle(chosen), 0
	c.stack = append(c.stack, runs...)
	firsts := c.stack[depth:]
	// The searches take turns, so that their reads from memory overlap. firsts holds
	// what is known to come before the pivot, and its capacity what may.
	for place, i := range c.order {
		switch run, n := runs[i], len(runs[i])/2; {
		case place < median:
			firsts[i] = run[: n+1 : len(run)]
		case place > median:
			firsts[i] = run[:0:n]
		default:
			firsts[i] = run[:n:n]
		}
	}
	for searching := true; searching; {
		searching = false
		for i, known := range firsts {
			if len(known) == cap(known) {
				continue
			}
			searching = true
			// The pivot's equals in earlier runs come before it.
			if n := len(known) + (cap(known)-len(known))/2; c.compare(runs[i][n], pivot) < records.Bit(i < chosen) {
				firsts[i] = known[:n+1]
			} else {
				firsts[i] = known[:len(known):n]
			}
		}
	}
	for i, run := range firsts {
		runs[i] = runs[i][len(run):]
		taken += len(run)
	}
	empty := func(run []E) bool { return len(run) == 0 }
	return piece[E]{p.out[:taken], slices.DeleteFunc(firsts, empty)}, piece[E]{p.out[taken:], slices.DeleteFunc(runs, empty)}
}
