package records

import (
	"slices"
	"sync"
	"sync/atomic"
	"unsafe"

	"github.com/attune/attune/internal/algo/sort/sortplan"
	"github.com/attune/attune/internal/run/parallel"
)

const (
	// maxBreaks is the most places out of order in an input that counts as presorted.
	maxBreaks = 5
	// scanAlone is how far the search for them goes before it takes on workers.
	scanAlone = 8192
)

// breaks lists the indices at which a new run starts.
type breaks struct {
	at [maxBreaks + 1]int
	n  int
}

// A scan looks for neighbours a, b with cmp(a, b) ≥ limit, or with
// cmp(b, a) ≥ limit if it expects them to descend.
type scan[E any] struct {
	x          []E
	cmp        func(a, b E) int
	inOrder    func(a, b []E, limit int) int // Job.InOrder
	descending bool
	limit      int
	tolerance  int // the most breaks to accept
}

// add notes the breaks in [lo, hi), and reports whether there are still few enough.
func (s scan[E]) add(b *breaks, lo, hi int) bool {
	first, second := s.x[lo-1:hi-1], s.x[lo:hi]
	if s.descending {
		first, second = second, first
	}
	for i := 0; ; i++ {
		if s.inOrder != nil {
			i += s.inOrder(first[i:], second[i:], s.limit)
		} else {
			i += inOrder(first[i:], second[i:], s.limit, s.cmp)
		}
		if i == len(first) {
			return true
		}
		b.at[b.n] = lo + i
		b.n++
		if b.n > s.tolerance {
			return false
		}
	}
}

// inOrder returns the first i with cmp(a[i], b[i]) ≥ limit, or len(a).
func inOrder[E any](a, b []E, limit int, cmp func(a, b E) int) int {
	i := 0
	// A call spills every register, so four in a row share the loop's bookkeeping.
	// Large elements take longer to pass than that, and lose by it.
	for ; i+4 <= len(a) && unsafe.Sizeof(a[0]) <= 64; i += 4 {
		p, q := (*[4]E)(a[i:]), (*[4]E)(b[i:])
		switch {
		case cmp(p[0], q[0]) >= limit:
			return i
		case cmp(p[1], q[1]) >= limit:
			return i + 1
		case cmp(p[2], q[2]) >= limit:
			return i + 2
		case cmp(p[3], q[3]) >= limit:
			return i + 3
		}
	}
	for i < len(a) && cmp(a[i], b[i]) < limit {
		i++
	}
	return i
}

// finish adds the breaks from lo on, in parallel.
func (s scan[E]) finish(b breaks, lo, workers int) (breaks, bool) {
	var (
		mu     sync.Mutex
		failed atomic.Bool
	)
	parallel.Chunks(workers, len(s.x)-lo, scanAlone, func(from, to int) {
		var found breaks
		if failed.Load() || !s.add(&found, lo+from, lo+to) {
			failed.Store(true)
			return
		}
		mu.Lock()
		defer mu.Unlock()
		if b.n+found.n > s.tolerance {
			failed.Store(true)
			return
		}
		b.n += copy(b.at[b.n:], found.at[:found.n])
	})
	slices.Sort(b.at[:b.n])
	return b, !failed.Load()
}

// Presorted is the early exit for input that is in order, or in reverse order,
// at all but a few places. It reports whether it did the job. Other input costs
// it some twenty comparisons, and a forced algorithm none.
func (j *Job[E]) Presorted(problem *sortplan.Problem) bool {
	if j.Options.Algorithm != "" || len(j.X) < 2 {
		return false
	}
	forward := scan[E]{j.X, j.Cmp, j.InOrder, j.Options.Descending, 1, min(maxBreaks, len(j.X)/32)}
	backward := forward
	backward.descending = !forward.descending
	if j.Stable { // a reversal must not pass over equal elements
		backward.limit, backward.tolerance = 0, 0
	}
	if j.Compare(0, len(j.X)-1) > 0 && j.mergeRuns(problem, backward) {
		return true
	}
	return j.mergeRuns(problem, forward)
}

// mergeRuns does the job if the scan finds few enough runs.
func (j *Job[E]) mergeRuns(problem *sortplan.Problem, s scan[E]) bool {
	x, workers := j.X, 1
	var b breaks
	if !s.add(&b, 1, min(len(x), scanAlone)) {
		return false
	}
	if len(x) > scanAlone {
		workers = sortplan.Share(len(x)/8, &j.Options)
		defer parallel.Release(workers)
		var ok bool
		b, ok = s.finish(b, scanAlone, workers)
		if !ok {
			return false
		}
	}
	sortplan.Exit(problem, &j.Options, "presorted", workers)
	if b.n == 0 {
		if s.descending != j.Options.Descending {
			Reverse(x, workers)
		}
		return true
	}
	if s.descending {
		Reverse(x, workers)
		slices.Reverse(b.at[:b.n])
		for i := range b.n {
			b.at[i] = len(x) - b.at[i]
		}
	}
	if j.Options.Descending {
		defer Reverse(x, workers)
	}
	// Strays need next to no buffer, and a long one is dear to clear.
	r := sorter[E]{j.Cmp, &usual}.newRotator(len(x)/8, workers, j.Options.MaxScratch)
	defer r.buffers.Release()
	b.at[b.n] = len(x)
	for i := range b.n {
		r.mergeTogether(x[:b.at[i+1]], b.at[i])
	}
	return true
}
