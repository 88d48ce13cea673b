package records

import (
	"math/bits"

	"github.com/attune/attune/internal/run/parallel"
)

// mergeChunk is the most elements that one task sorts, and a quarter of what one
// task merges.
const mergeChunk = 4096

// mergeSort is stable, and needs a buffer as long as x. Workers first sort
// chunks, and then share each level of merges evenly.
func (s sorter[E]) mergeSort(x, buf []E, workers int) {
	if workers == 1 && len(x) <= mergeChunk {
		s.mergeChunkSort(x, buf)
		return
	}
	levels := bits.Len(uint(max((len(x)-1)/mergeChunk, 4*workers-1)))
	levels += levels & 1 // an even number ends in x
	runs := 1 << levels
	parallel.For(workers, runs, func(_, i int) {
		lo, hi := parallel.Span(len(x), runs, i)
		s.mergeChunkSort(x[lo:hi], buf[lo:hi])
	})
	src, dst := x, buf
	defer func() { restore(x, src) }()
	size := max(1, min(4*mergeChunk, len(x)/(4*workers)))
	var tasks []mergeTask
	for width := 1; width < runs; width *= 2 {
		tasks = tasks[:0]
		for i := 0; i < runs; i += 2 * width {
			lo, _ := parallel.Span(len(x), runs, i)
			mid, _ := parallel.Span(len(x), runs, i+width)
			_, hi := parallel.Span(len(x), runs, i+2*width-1)
			tasks = cutMerge(tasks, src, mergeTask{lo, mid, mid, hi, lo}, max(size, len(x)/(64*workers)), s.cmp)
		}
		parallel.For(workers, len(tasks), func(_, i int) {
			t := tasks[i]
			merge(dst[t.to:], src[t.a:t.aEnd], src[t.b:t.bEnd], s.Streak, s.cmp)
		})
		src, dst = dst, src
	}
}

// restore makes x hold the elements after a level of merges that read from src
// was cut short by a panic, or was the last.
func restore[E any](x, src []E) {
	if len(x) > 0 && &src[0] != &x[0] {
		copy(x, src)
	}
}

// A mergeTask merges two ranges of one slice into another.
type mergeTask struct{ a, aEnd, b, bEnd, to int }

// cutMerge appends t to tasks in pieces of at most size elements. The pieces
// tile t even if cmp is inconsistent.
func cutMerge[E any](tasks []mergeTask, src []E, t mergeTask, size int, cmp func(a, b E) int) []mergeTask {
	a, b := src[t.a:t.aEnd], src[t.b:t.bEnd]
	if len(a)+len(b) <= max(size, 2) {
		return append(tasks, t)
	}
	i, j := halve(a, b, cmp)
	tasks = cutMerge(tasks, src, mergeTask{t.a, t.a + i, t.b, t.b + j, t.to}, size, cmp)
	return cutMerge(tasks, src, mergeTask{t.a + i, t.aEnd, t.b + j, t.bEnd, t.to + i + j}, size, cmp)
}

// halve returns i and j such that a[:i] and b[:j] make the first half of the
// stable merge of a and b.
func halve[E any](a, b []E, cmp func(a, b E) int) (i, j int) {
	half := (len(a) + len(b)) / 2
	lo, hi := max(0, half-len(b)), min(half, len(a))
	for lo < hi {
		if i := (lo + hi) / 2; cmp(a[i], b[half-i-1]) <= 0 {
			lo = i + 1
		} else {
			hi = i
		}
	}
	return lo, half - lo
}

// mergeChunkSort is a sequential merge sort for what fits in a cache.
func (s sorter[E]) mergeChunkSort(x, buf []E) {
	n := len(x)
	if n < 2 {
		return
	}
	levels := bits.Len(uint((n - 1) / s.Run))
	edge := func(i int) int { return int(int64(i) * int64(n) >> levels) }
	for i := range 1 << levels {
		insertionSort(x[edge(i):edge(i+1)], s.cmp)
	}
	src, dst := x, buf
	defer func() { restore(x, src) }()
	for width := 1; width < 1<<levels; width *= 2 {
		for i := 0; i < 1<<levels; i += 2 * width {
			lo, mid, hi := edge(i), edge(i+width), edge(i+2*width)
			merge(dst[lo:], src[lo:mid], src[mid:hi], s.Streak, s.cmp)
		}
		src, dst = dst, src
	}
}

// Merge writes the stable merge of a and b to the front of dst.
func Merge[E any](dst, a, b []E, cmp func(a, b E) int) { merge(dst, a, b, usualStreak, cmp) }

func merge[E any](dst, a, b []E, streak int, cmp func(a, b E) int) {
	var i, j int
	if len(a) > 0 && len(b) > 0 && cmp(a[len(a)-1], b[0]) > 0 {
		mergeUntilOneEnds(dst, a, b, &i, &j, streak, cmp)
	}
	copy(dst[i+j:], a[i:])
	copy(dst[len(a)+j:], b[j:])
}

// mergeUntilOneEnds merges a and b, which are not empty, into dst until one of
// them is used up. Where one side keeps winning it gallops, so nearly sorted
// input and few distinct values take few comparisons. Even after a panic, *doneA
// and *doneB say how much of each was written. b may be the end of dst.
func mergeUntilOneEnds[E any](dst, a, b []E, doneA, doneB *int, streak int, cmp func(a, b E) int) {
	// Keeping the two heads at hand shortens the way from a mispredicted
	// branch to the next comparison.
	i, j, headA, headB := 0, 0, a[0], b[0]
	for gallopA, gallopB := streak, streak; ; {
		if cmp(headA, headB) <= 0 {
			dst[i+j] = headA
			*doneA = i + 1
			i++
			if i == gallopA {
				i += copy(dst[i+j:], a[i:i+Gallop(a[i:], headB, 1, 4, cmp)])
				*doneA = i
			}
			if i >= len(a) {
				return
			}
			headA, gallopB = a[i], j+streak
		} else {
			dst[i+j] = headB
			*doneB = j + 1
			j++
			if j == gallopB {
				j += copy(dst[i+j:], b[j:j+Gallop(b[j:], headA, 0, 4, cmp)])
				*doneB = j
			}
			if j >= len(b) {
				return
			}
			headB, gallopA = b[j], i+streak
		}
	}
}
