package gemm

import (
	"math"
	"slices"
	"strconv"

	"github.com/attune/attune/internal/run/parallel"
)

// A span is the addresses from start up to end.
type span struct{ start, end uintptr }

var nowhere = span{start: math.MaxUint}

func (s span) meets(t span) bool { return s.start < t.end && t.start < s.end }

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
	largest        int  // the product with the most work
	c, a, b        span // hold all matrices of that name
	unordered      bool // a C starts before the end of an earlier one
	// rowStarts has the bits of all addresses at which a row starts, or a few more.
	rowStarts uintptr
	bytesC    int64 // the lengths of the spans of all C
	// why is what is wrong with the product faulty, at which the survey stopped.
	why    string
	faulty int
}

// surveyAll returns the survey of the whole batch. It panics at the first product
// that Gemm would refuse.
func (x *batch) surveyAll(workers int) survey {
	x.tasks = 1
	if workers > 1 {
		x.tasks = max(4*workers, len(x.c)/(mostTask/callWork))
	}
	x.surveys = slices.Grow(x.surveys[:0], x.tasks)[:x.tasks]
	x.pass(workers, x.doSurvey)
	all := survey{c: nowhere, a: nowhere, b: nowhere}
	for i := range x.surveys {
		s := &x.surveys[i]
		if s.why != "" {
			refuse("product "+strconv.Itoa(s.faulty)+" of the batch: "+s.why, NoTrans, NoTrans, &x.a[s.faulty], &x.b[s.faulty], &x.c[s.faulty])
		}
		all.add(s)
	}
	return all
}

// add extends a survey by that of the products that follow.
func (s *survey) add(next *survey) {
	if next.mostWork > s.mostWork {
		s.mostWork, s.largest = next.mostWork, next.largest
	}
	s.work += next.work
	s.unordered = s.unordered || next.unordered || next.c.start < s.c.end
	s.c, s.a, s.b = s.c.join(next.c), s.a.join(next.a), s.b.join(next.b)
	s.rowStarts |= next.rowStarts
	s.bytesC += next.bytesC
}

func (x *batch) survey(_, task int) {
	all := survey{c: nowhere, a: nowhere, b: nowhere}
	size := x.t.Size()
	for i, end := parallel.Span(len(x.c), x.tasks, task); i < end; {
		c, a, b := &x.c[i], &x.a[i], &x.b[i]
		s := survey{mostWork: x.work(i), largest: i, c: c.span(size), a: a.span(size), b: b.span(size)}
		if !matching(c, a, b) || s.c.meets(s.a) || s.c.meets(s.b) {
			all.why, all.faulty = faultOrOverlap(c, a, b, size), i
			if all.why != "" {
				break
			}
		}
		s.rowStarts = c.rowStarts(size) | a.rowStarts(size) | b.rowStarts(size)
		count := 1
		if s.c != nowhere && s.a != nowhere {
			count = s.extend(x.c[i:end], x.a[i:end], x.b[i:end], size)
		}
		s.work = int64(count) * s.mostWork
		s.bytesC = int64(count) * int64(max(c.extent(), 0)*size)
		all.add(&s)
		i += count
	}
	x.surveys[task] = all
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

// extend takes the survey of the first product, and adds the places of those after
// it, while they have its shape and are plainly sound. It returns how many it covers.
func (s *survey) extend(cs, as, bs []operand, size int) int {
	c0, a0, b0 := cs[0], as[0], bs[0]
	lenC, lenA, lenB := c0.extent(), a0.extent(), b0.extent()
	bytesC, bytesA, bytesB := uintptr(lenC*size), uintptr(lenA*size), uintptr(lenB*size)
	as, bs = as[:len(cs)], bs[:len(cs)]
	i := 1
	for ; i < len(cs); i++ {
		c, a, b := &cs[i], &as[i], &bs[i]
		if !c.like(&c0, lenC) || !a.like(&a0, lenA) || !b.like(&b0, lenB) {
			break
		}
		atC, atA, atB := span{c.start(), c.start() + bytesC}, span{a.start(), a.start() + bytesA}, span{b.start(), b.start() + bytesB}
		if atC.meets(atA) || atC.meets(atB) {
			break
		}
		if atC.start < s.c.end {
			s.unordered = true
		}
		s.c, s.a, s.b = s.c.join(atC), s.a.join(atA), s.b.join(atB)
		s.rowStarts |= atC.start | atA.start | atB.start
	}
	return i
}

// like reports whether m has the other's shape, and so much data.
func (m *operand) like(other *operand, length int) bool {
	return m.rows == other.rows && m.cols == other.cols && m.stride == other.stride && len(m.data) >= length
}
