package gemm

import (
	"math/bits"
	"slices"
	"sync/atomic"
	"unsafe"

	"github.com/attune/attune/internal/algo/gemm/kernel"
	"github.com/attune/attune/internal/run/parallel"
	"github.com/attune/attune/internal/run/scratch"
)

// A layout is where the matrices of a batch of one shape lay. Programs repeat a
// batch, and comparing its layout is much quicker than another proof.
type layout struct {
	starts [][3]uintptr // of each C, A and B; empty unless a proof was needed
	shape  [6]int
	t      kernel.Type
	// repeated says that the batch before had the same, and proved that it is independent.
	repeated, proved bool
}

// note keeps the starts of some products, and reports whether any has moved.
func (x *batch) note(lo, hi int) (moved bool) {
	starts := x.layout.starts[lo:hi]
	c, a, b := x.c[lo:][:len(starts)], x.a[lo:][:len(starts)], x.b[lo:][:len(starts)]
	for i := range starts {
		if s := &starts[i]; s[0] != c[i].start() || s[1] != a[i].start() || s[2] != b[i].start() {
			*s, moved = [3]uintptr{c[i].start(), a[i].start(), b[i].start()}, true
		}
	}
	return moved
}

// update completes what the survey has noted.
func (l *layout) update(s *survey, t kernel.Type) {
	if s.mixed || s.plainlyIndependent() {
		l.starts = l.starts[:0]
	}
	l.repeated = len(l.starts) > 0 && !s.moved && l.shape == s.first && l.t == t
	l.proved = l.proved && l.repeated
	l.shape, l.t = s.first, t
}

func (s *survey) readsNearC() bool { return s.c.meets(s.a) || s.c.meets(s.b) }

func (s *survey) plainlyIndependent() bool { return !s.unordered && !s.readsNearC() }

// independent reports whether no product touches an element that another writes. It
// also says no where the proof would take too much memory, or more time than it can save.
func (x *batch) independent(s *survey, workers int) bool {
	l, n := &x.layout, len(x.c)
	if s.plainlyIndependent() || l.proved {
		return true
	}
	room := x.o.MaxScratch
	if bytes := n * int(unsafe.Sizeof(l.starts[0])); !s.mixed && bytes <= min(room/2, mostLayoutBytes) {
		room -= bytes
		if len(l.starts) == 0 {
			l.starts = slices.Grow(l.starts, n)[:n]
			x.note(0, n)
		}
	}
	// What the proof costs for each product: the caller marks C, and all workers look up A and B.
	const marking, lookingUp = 250, 500
	if !l.repeated && s.work*int64(workers-1) < int64(n)*int64(marking*workers+lookingUp) {
		return false
	}
	l.proved = x.prove(s, workers, room)
	return l.proved
}

const mostLayoutBytes = 8 << 20

// prove is independent, by a bitmap of at most so many bytes.
func (x *batch) prove(s *survey, workers, maxScratch int) bool {
	m := &x.outputs
	m.span, m.size, m.shift = s.c, x.t.Size(), uint(bits.TrailingZeros(uint(s.rowStarts)))
	pages := int64(s.c.end-s.c.start)>>m.shift/pageBits + 1
	used := min(pages, s.bytesC>>m.shift/pageBits+2*int64(len(x.c))) + 1
	indexBytes, pageBytes := 4*pages, used*pageBits/8
	if indexBytes > s.work || indexBytes+pageBytes > 1<<30 {
		return false
	}
	if bytes := scratch.Footprint(int(indexBytes)) + scratch.Footprint(int(pageBytes)); bytes > maxScratch || !scratch.Affordable(bytes) {
		return false
	}
	index, room := scratch.Get[uint32](int(pages)), scratch.Get[page](int(used))
	defer func() {
		m.index, m.pages = nil, nil
		index.Release()
		room.Release()
	}()
	clear(index.S)
	m.index, m.pages = index.S, append(room.S[:0], page{})
	if m.visit(x.c, true) {
		return false
	}
	m.read.Store(false)
	if s.readsNearC() {
		x.pass(min(workers, x.tasks), x.doInputs)
	}
	return !m.read.Load()
}

func (x *batch) checkInputs(_, task int) {
	lo, hi := parallel.Span(len(x.c), x.tasks, task)
	if x.outputs.visit(x.a[lo:hi], false) || x.outputs.visit(x.b[lo:hi], false) {
		x.outputs.read.Store(true)
	}
}

const pageBits = 1024

type page [pageBits / 64]uint64

// outputs is a sparse bitmap of what a batch writes. A bit stands for 1<<shift
// bytes. Every row starts at such a boundary, so two that share a bit share a byte.
type outputs struct {
	span  span
	size  int // of an element
	shift uint
	index []uint32 // of the page for each part of the span
	pages []page   // the first is empty, and stands for all that are
	read  atomic.Bool
}

// visit reports whether any element of the matrices is marked, and can mark them.
func (m *outputs) visit(all []operand, mark bool) bool {
	for i := range all {
		x := &all[i]
		// Most often a matrix has no gaps, and its bits lie in one word.
		from, bytes := x.start()-m.span.start, uintptr(x.rows*x.cols*m.size)
		first, last := from>>(m.shift&63), (from+bytes-1)>>(m.shift&63)
		if x.stride == x.cols && from < m.span.end-m.span.start && bytes > 0 && first/64 == last/64 {
			if m.visitWord(first, last, mark) {
				return true
			}
		} else if m.visitRows(x, mark) {
			return true
		}
	}
	return false
}

func (m *outputs) visitRows(x *operand, mark bool) bool {
	rows, width, stride := x.rows, uintptr(x.cols*m.size), uintptr(x.stride*m.size)
	if stride == width {
		rows, width = 1, width*uintptr(rows)
	}
	for start := x.start(); rows > 0 && width > 0; start, rows = start+stride, rows-1 {
		row := span{start, start + width}
		if !row.meets(m.span) {
			continue
		}
		first := (max(row.start, m.span.start) - m.span.start) >> (m.shift & 63)
		last := (min(row.end, m.span.end) - m.span.start - 1) >> (m.shift & 63)
		for ; first <= last; first = first | 63 + 1 {
			if m.visitWord(first, min(last, first|63), mark) {
				return true
			}
		}
	}
	return false
}

// visitWord is visit for the bits from first to last, which lie in one word.
func (m *outputs) visitWord(first, last uintptr, mark bool) bool {
	p := &m.index[first/pageBits]
	if mark && *p == 0 {
		*p = uint32(len(m.pages))
		m.pages = append(m.pages, page{})
	}
	word, mask := &m.pages[*p][first%pageBits/64], uint64(2)<<(last%64)-1<<(first%64)
	marked := *word&mask != 0
	if mark {
		*word |= mask
	}
	return marked
}
