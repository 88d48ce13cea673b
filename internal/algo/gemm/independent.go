package gemm

import (
	"math/bits"
	"sync/atomic"

	"github.com/attune/attune/internal/run/parallel"
	"github.com/attune/attune/internal/run/scratch"
)

// independent reports whether no product touches an element that another writes. It
// also says no where the proof would take too much memory, or longer than the products.
func (x *batch) independent(s *survey, workers int) bool {
	readsNear := s.c.meets(s.a) || s.c.meets(s.b)
	if !s.unordered && !readsNear {
		return true
	}
	m := &x.outputs
	m.span, m.size, m.shift = s.c, x.t.Size(), uint(bits.TrailingZeros(uint(s.rowStarts)))
	pages := int64(s.c.end-s.c.start)>>m.shift/pageBits + 1
	used := min(pages, s.bytesC>>m.shift/pageBits+2*int64(len(x.c))) + 1
	indexBytes, pageBytes := 4*pages, used*pageBits/8
	if indexBytes > s.work || indexBytes+pageBytes > 1<<30 {
		return false
	}
	if bytes := scratch.Footprint(int(indexBytes)) + scratch.Footprint(int(pageBytes)); bytes > x.o.MaxScratch || !scratch.Affordable(bytes) {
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
	for i := range x.c {
		if m.visit(&x.c[i], true) {
			return false
		}
	}
	m.read.Store(false)
	if readsNear {
		x.pass(min(workers, x.tasks), x.doInputs)
	}
	return !m.read.Load()
}

func (x *batch) checkInputs(_, task int) {
	for i, end := parallel.Span(len(x.c), x.tasks, task); i < end; i++ {
		if x.outputs.visit(&x.a[i], false) || x.outputs.visit(&x.b[i], false) {
			x.outputs.read.Store(true)
			return
		}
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

// visit reports whether any element of a matrix is marked, and can mark them.
func (m *outputs) visit(x *operand, mark bool) bool {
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
			mask := ^uint64(0) << (first % 64) & (^uint64(0) >> (63 - min(last, first|63)%64))
			p := &m.index[first/pageBits]
			if mark && *p == 0 {
				*p = uint32(len(m.pages))
				m.pages = append(m.pages, page{})
			}
			word := &m.pages[*p][first%pageBits/64]
			if *word&mask != 0 {
				return true
			}
			if mark {
				*word |= mask
			}
		}
	}
	return false
}
