package learners

import (
	"math"
	"slices"

	"github.com/attune/attune/internal/lists"
	"github.com/attune/attune/internal/run/finite"
	"github.com/attune/attune/model"
)

// A region is the training rows that reach a node of a tree.
type region struct {
	rows []int32
	// sorted holds, for each column in use, those of the rows that have a
	// value, by rising value. Passing it down saves sorting at every node.
	sorted [][]int32
}

// newRegion returns the region of some rows, for tests of the given columns.
func (c *preparedTable) newRegion(rows []int32, columns []int) region {
	in := make([]bool, len(c.examples))
	for _, i := range rows {
		in[i] = true
	}
	r := region{rows, make([][]int32, len(c.Attributes))}
	for _, j := range columns {
		r.sorted[j], _ = partition(c.sorted[j], in, make([]int32, len(c.sorted[j])))
	}
	return r
}

// partition copies the marked rows, then the others, to store, keeping their order.
func partition(rows []int32, marked []bool, store []int32) (yes, no []int32) {
	front, back := 0, len(rows)-1
	for _, i := range rows {
		store[front], store[back] = i, i
		step := 0
		if marked[i] {
			step = 1
		}
		front, back = front+step, back-1+step
	}
	slices.Reverse(store[front:len(rows)])
	return store[:front:front], store[front:len(rows):len(rows)]
}

// A splitter finds the test of a column that leaves the least impurity. Each
// row adds a vector to its side's sums, and impurity is a function of those.
type splitter struct {
	*preparedTable
	width    int
	vectors  []float64 // width for each row, already weighted; nil to count labels
	impurity func(sums []float64, weight float64) float64
	// perImpurity is the work of one call of impurity, for each entry of sums.
	perImpurity float64
	leastRows   int  // on each side
	byRatio     bool // whole numbers matter by their ratios, whatever their attribute says
	spent       float64

	marks []bool // for each row
	total rowSum // the region last entered

	side, rest, start, mark rowSum // scratch
}

// rowSum is a set of rows, summed.
type rowSum struct {
	sums   []float64
	weight float64
	rows   int
}

func (t *rowSum) set(u *rowSum) {
	t.sums, t.weight, t.rows = append(t.sums[:0], u.sums...), u.weight, u.rows
}

// merge adds u to t, or with sign = -1 takes it away.
func (t *rowSum) merge(u *rowSum, sign int) {
	for k, x := range u.sums {
		t.sums[k] += float64(sign) * x
	}
	t.weight += float64(sign) * u.weight
	t.rows += sign * u.rows
}

func (c *preparedTable) newSplitter(width int, vectors []float64, impurity func([]float64, float64) float64, perImpurity float64) *splitter {
	return &splitter{
		preparedTable: c, width: width, vectors: vectors, impurity: impurity, perImpurity: perImpurity,
		leastRows: 1, marks: make([]bool, len(c.examples)),
	}
}

func (s *splitter) clear(t *rowSum) {
	t.sums, t.weight, t.rows = append(t.sums[:0], make([]float64, s.width)...), 0, 0
}

func (s *splitter) add(t *rowSum, rows []int32) {
	sums := t.sums
	for _, i := range rows {
		e := &s.examples[i]
		t.weight += e.weight
		if s.vectors == nil {
			sums[e.label] += e.weight
			continue
		}
		vector := s.vectors[int(i)*len(sums):][:len(sums)]
		for k := range sums {
			sums[k] += vector[k]
		}
	}
	t.rows += len(rows)
	s.spent += 5 * float64(len(rows))
	if s.vectors != nil {
		s.spent += 0.8 * float64(len(rows)*s.width)
	}
}

// enter makes r the region that is searched, and returns its impurity.
func (s *splitter) enter(r region) float64 {
	s.clear(&s.total)
	s.add(&s.total, r.rows)
	return s.impurity(s.total.sums, s.total.weight)
}

// divided returns the impurity of a division into side and the rest.
func (s *splitter) divided(side *rowSum) float64 {
	if side.rows < s.leastRows || s.total.rows-side.rows < s.leastRows {
		return math.Inf(1)
	}
	s.rest.set(&s.total)
	s.rest.merge(side, -1)
	s.spent += 30 + float64(s.width)*(1.5+2*s.perImpurity)
	return s.impurity(side.sums, side.weight) + s.impurity(s.rest.sums, s.rest.weight)
}

// A split is a test with the impurity that it leaves: +Inf if there is no test.
type split struct {
	test     model.Node
	impurity float64
}

var noSplit = split{impurity: math.Inf(1)}

// best returns the best test of a column in the region last entered. Among
// many thresholds it tries a few, and only if exact is set closes in on the best.
func (s *splitter) best(r region, column int, exact bool) split {
	rows, values := r.sorted[column], s.columns[column]
	complete := len(rows) == len(r.rows)
	if len(rows) == 0 || complete && values[rows[0]] == values[rows[len(rows)-1]] {
		return noSplit
	}
	if s.Attributes[column].Categories() > 0 {
		return s.bestSubset(r, column)
	}
	s.clear(&s.side)
	best := s.bestThreshold(rows, column, exact)
	if complete {
		return best
	}
	best.test.Missing = false
	var present rowSum
	s.clear(&present)
	s.add(&present, rows)
	s.side.set(&s.total)
	s.side.merge(&present, -1)
	if other := s.bestThreshold(rows, column, exact); other.impurity < best.impurity {
		best = other
		best.test.Missing = true
	}
	return best
}

// cutsPerScan is the number of thresholds tried in one pass over sorted rows.
const cutsPerScan = 16

// bestThreshold adds the rows to s.side in order, and returns the best place to stop.
// Missing values are sent to the side with more rows.
func (s *splitter) bestThreshold(rows []int32, column int, exact bool) split {
	values := s.columns[column]
	best, cut := math.Inf(1), 0
	for from, to := 0, len(rows); ; {
		stride := max(1, (to-from)/cutsPerScan)
		before, after := from, to // the tried cuts around the best
		for at := from; at < to; {
			next := min(at+stride, to)
			if at < cut && cut < next {
				next = cut
			} else if next < to && values[rows[next]] == values[rows[next-1]] {
				next = nearestChange(rows[:to], values, at, next)
			}
			if exact {
				s.start.set(&s.side)
			}
			s.add(&s.side, rows[at:next])
			if impurity := s.divided(&s.side); impurity < best || next == cut {
				best, cut, before, after = impurity, next, at, to
				s.mark, s.start = s.start, s.mark
			} else if at == cut {
				after = next
			}
			at = next
		}
		if !exact || stride == 1 || cut == 0 || before == from && after == to {
			break
		}
		from, to = before, after
		s.side.set(&s.mark)
	}
	if cut == 0 {
		return noSplit
	}
	test := model.Node{Column: column, Threshold: math.MaxFloat64, Missing: 2*cut > len(rows)}
	if cut < len(rows) {
		a := s.Attributes[column]
		a.Log = a.Log || s.byRatio && a.Kind == model.Int
		test.Threshold = midway(a, values[rows[cut-1]], values[rows[cut]])
	}
	return split{test, best}
}

// nearestChange moves a cut that falls within a run of equal values to the
// run's start if that lies after from, and otherwise to its end.
func nearestChange(rows []int32, values []float64, from, cut int) int {
	x := values[rows[cut]]
	if values[rows[from]] != x {
		for values[rows[cut-1]] == x {
			cut--
		}
		return cut
	}
	for cut < len(rows) && values[rows[cut]] == x {
		cut++
	}
	return cut
}

// midway returns a threshold from low up to but excluding high: their mean, or
// their geometric mean on a logarithmic scale, with few digits.
func midway(a model.Attribute, low, high float64) float64 {
	middle := low/2 + high/2
	if a.Log && low > 0 {
		middle = math.Sqrt(low) * math.Sqrt(high)
	}
	if whole := math.Floor(middle); a.Kind == model.Int && low <= whole && whole < high {
		return whole
	}
	if !(low <= middle && middle < high) {
		return low
	}
	room := min(middle-low, high-middle) / 8
	for digits := 3; digits <= 15; digits += 2 {
		if short := finite.Round(middle, digits); math.Abs(short-middle) < room {
			return short
		}
	}
	return middle
}

// runs cuts rows, sorted by a column, into runs of equal value.
func runs(rows []int32, values []float64) [][]int32 {
	return lists.Groups(rows, func(a, b int32) bool { return values[a] == values[b] })
}

// bestSubset gathers values of a bool or enum on the Yes side, one by one while
// that helps. Missing counts as one more value.
func (s *splitter) bestSubset(r region, column int) split {
	groups := runs(r.sorted[column], s.columns[column])
	parts := make([]rowSum, len(groups)+1)
	missing := &parts[len(groups)]
	missing.set(&s.total)
	for g, rows := range groups {
		s.clear(&parts[g])
		s.add(&parts[g], rows)
		missing.merge(&parts[g], -1)
	}
	best := split{model.Node{Column: column}, math.Inf(1)}
	taken := make([]bool, len(parts))
	s.clear(&s.side)
	for {
		next := -1
		for g := range parts {
			if taken[g] || parts[g].rows == 0 || g == len(groups) && s.side.rows == 0 {
				continue
			}
			s.mark.set(&s.side)
			s.mark.merge(&parts[g], 1)
			if impurity := s.divided(&s.mark); impurity < best.impurity {
				best.impurity, next = impurity, g
			}
		}
		if next < 0 {
			break
		}
		taken[next] = true
		s.side.merge(&parts[next], 1)
	}
	for g, rows := range groups {
		if taken[g] {
			best.test.Values = append(best.test.Values, int(s.columns[column][rows[0]]))
		}
	}
	best.test.Missing = taken[len(groups)] || missing.rows == 0 && 2*s.side.rows > s.total.rows
	return best
}

// divide returns the parts of r that pass and fail a test.
func (s *splitter) divide(r region, test *model.Node) (yes, no region) {
	values := s.columns[test.Column]
	for _, i := range r.rows {
		s.marks[i] = test.Passes(values[i])
	}
	return s.divideMarked(r)
}

// divideMarked returns the parts of r that are and are not in s.marks.
func (s *splitter) divideMarked(r region) (yes, no region) {
	size := len(r.rows)
	for _, rows := range r.sorted {
		size += len(rows)
	}
	s.spent += 3*float64(size) + 30*float64(len(r.sorted))
	store := make([]int32, size)
	yes.sorted, no.sorted = make([][]int32, len(r.sorted)), make([][]int32, len(r.sorted))
	yes.rows, no.rows = partition(r.rows, s.marks, store)
	store = store[len(r.rows):]
	for j, rows := range r.sorted {
		yes.sorted[j], no.sorted[j] = partition(rows, s.marks, store)
		store = store[len(rows):]
	}
	return yes, no
}
