package gemm

import (
	"math"
	"slices"
	"strconv"

	"github.com/attune/attune/internal/algo/gemm/block"
	"github.com/attune/attune/internal/run/parallel"
)

// A span is the addresses from start up to end.
type span struct{ start, end uintptr }

var nowhere = span{start: math.MaxUint}

func (s span) meets(t span) bool { return s.start < t.end && t.start < s.end }

func (s span) length() int64 { return int64(s.end - min(s.start, s.end)) }

func (s span) join(t span) span { return span{min(s.start, t.start), max(s.end, t.end)} }

// span returns where a matrix lies that is sound or empty.
func (m *operand) span(size int) span {
	if m.rows == 0 || m.cols == 0 {
		return nowhere
	}
	return span{m.start(), m.end(size)}
}

// A survey sums up consecutive products of a batch.
type survey struct {
	work, mostWork int64
	largest        int    // the product with the most work
	c, a, b        span   // hold all matrices of that name
	first          [6]int // the sides and strides of the first product
	mixed          bool   // others have other sides or strides
	moved          bool   // a matrix is not where the layout had it
	unordered      bool   // a C starts before the end of an earlier one
	// rowStarts has the bits of all addresses at which a row starts, or a few more.
	rowStarts     uintptr
	bytes, bytesC int64 // the lengths of the spans of all matrices, and of all C
	// why is what is wrong with a product. The survey is then of that one alone.
	why string
}

// surveyAll returns the survey of the whole batch. It panics at the first product
// that Gemm would refuse.
func (x *batch) surveyAll(workers int) survey {
	x.tasks = 1
	if workers > 1 {
		x.tasks = min(block.RoundUp(len(x.c)/(mostTask/callWork)+1, 2*workers), len(x.c))
	}
	x.surveys = slices.Grow(x.surveys[:0], x.tasks)[:x.tasks]
	if len(x.layout.starts) != len(x.c) {
		x.layout.starts = x.layout.starts[:0]
	}
	x.pass(workers, x.doSurvey)
	all := survey{c: nowhere, a: nowhere, b: nowhere}
	for i := range x.surveys {
		s := &x.surveys[i]
		if at := s.largest; s.why != "" {
			refuse("product "+strconv.Itoa(at)+" of the batch: "+s.why, NoTrans, NoTrans, &x.a[at], &x.b[at], &x.c[at])
		}
		all.add(s)
	}
	x.layout.update(&all, x.t)
	return all
}

// add extends a survey by that of the products that follow.
func (s *survey) add(next *survey) {
	if s.work == 0 {
		s.first = next.first
	}
	s.mixed = s.mixed || next.mixed || s.first != next.first
	if next.mostWork > s.mostWork {
		s.mostWork, s.largest = next.mostWork, next.largest
	}
	s.work += next.work
	s.moved = s.moved || next.moved
	s.unordered = s.unordered || next.unordered || next.c.start < s.c.end
	s.c, s.a, s.b = s.c.join(next.c), s.a.join(next.a), s.b.join(next.b)
	s.rowStarts |= next.rowStarts
	s.bytes += next.bytes
	s.bytesC += next.bytesC
}

func (x *batch) survey(_, task int) {
	const group = 128 // products whose matrices stay in the first-level cache between loops
	all := survey{c: nowhere, a: nowhere, b: nowhere}
	defer func() { x.surveys[task] = all }()
	var s survey
	for i, end := parallel.Span(len(x.c), x.tasks, task); i < end; {
		first, after := i, min(i+group, end)
		if len(x.layout.starts) > 0 && x.note(first, after) {
			all.moved = true
		}
		// A group of products of one shape is surveyed at once, and any other one by one.
		for ; i < after; i++ {
			x.surveyOne(&s, i)
			if s.why != "" {
				all = s
				return
			}
			if i == first && s.extend(x.c[i:after], x.a[i:after], x.b[i:after]) {
				i = after - 1
			}
			all.add(&s)
		}
	}
}

// surveyOne sets s to the survey of product i.
func (x *batch) surveyOne(s *survey, i int) {
	c, a, b, size := &x.c[i], &x.a[i], &x.b[i], x.t.Size()
	work := x.work(i)
	*s = survey{work: work, mostWork: work, largest: i, c: c.span(size), a: a.span(size), b: b.span(size)}
	if !matching(c, a, b) || s.c.meets(s.a) || s.c.meets(s.b) {
		s.why = faultOrOverlap(c, a, b, size)
	}
	s.first = [...]int{c.rows, c.cols, a.cols, c.stride, a.stride, b.stride}
	s.rowStarts = c.rowStarts(size) | a.rowStarts(size) | b.rowStarts(size)
	s.bytesC = s.c.length()
	s.bytes = s.bytesC + s.a.length() + s.b.length()
}

// matching reports whether the matrices are sound, and their sides match.
func matching(c, a, b *operand) bool {
	return a.rows == c.rows && b.cols == c.cols && a.cols == b.rows && c.sound() && a.sound() && b.sound()
}

// faultOrOverlap says why Gemm would refuse C = A·B, if it would.
func faultOrOverlap(c, a, b *operand, size int) string {
	switch why := fault(NoTrans, NoTrans, a, b, c); {
	case why != "" || !matching(c, a, b):
		return why
	case overlap(c, a, size):
		return "C overlaps A"
	case overlap(c, b, size):
		return "C overlaps B"
	}
	return ""
}

// rowStarts is [survey.rowStarts] for one matrix, whose rows count as one if they touch.
func (m *operand) rowStarts(size int) uintptr {
	if m.rows > 1 && m.stride > m.cols {
		return m.start() | uintptr(m.stride*size)
	}
	return m.start()
}

// extend turns the survey of the first product into that of all, if all have its
// shape and are plainly sound. Otherwise it changes nothing, and returns false.
func (s *survey) extend(c, a, b []operand) bool {
	if s.c == nowhere || s.a == nowhere {
		return false
	}
	bytesC, bytesA, bytesB := s.c.end-s.c.start, s.a.end-s.a.start, s.b.end-s.b.start
	atC, okC := locate(c, bytesC)
	atA, okA := locate(a, bytesA)
	atB, okB := locate(b, bytesB)
	if !okC || !okA || !okB || atC.meets(atA.span) && anyMeet(c, a, bytesC, bytesA) || atC.meets(atB.span) && anyMeet(c, b, bytesC, bytesB) {
		return false
	}
	s.c, s.a, s.b, s.unordered = atC.span, atA.span, atB.span, !rising(c, bytesC)
	s.rowStarts |= atC.starts | atA.starts | atB.starts
	count := int64(len(c))
	s.work, s.bytes, s.bytesC = count*s.work, count*s.bytes, count*s.bytesC
	return true
}

// A place is where some matrices lie, and the bits of their addresses.
type place struct {
	span
	starts uintptr
}

// locate returns the place of matrices whose first is sound and spans so many bytes.
// It reports whether all have that one's shape, and enough data.
func locate(all []operand, bytes uintptr) (place, bool) {
	rows, cols, stride, length := all[0].rows, all[0].cols, all[0].stride, all[0].extent()
	low, high, starts := nowhere.start, uintptr(0), uintptr(0)
	for i := range all {
		m := &all[i]
		if m.rows != rows || m.cols != cols || m.stride != stride || len(m.data) < length {
			return place{}, false
		}
		low, high, starts = min(low, m.start()), max(high, m.start()), starts|m.start()
	}
	return place{span{low, high + bytes}, starts}, true
}

// anyMeet reports whether any x, of so many bytes, meets the y of the same index.
func anyMeet(x, y []operand, bytesX, bytesY uintptr) bool {
	y = y[:len(x)]
	for i := range x {
		if x[i].start()+bytesX-1-y[i].start() < bytesX+bytesY-1 {
			return true
		}
	}
	return false
}

// rising reports whether each matrix, of so many bytes, ends before the next starts.
func rising(all []operand, bytes uintptr) bool {
	var end uintptr
	for i := range all {
		if all[i].start() < end {
			return false
		}
		end = all[i].start() + bytes
	}
	return true
}
