package numbers

import (
	"sort"
	"sync/atomic"

	"github.com/attune/attune/internal/algo/sort/numbers/algo"
	"github.com/attune/attune/internal/algo/sort/numbers/kernel"
	"github.com/attune/attune/internal/algo/sort/numbers/probe"
	"github.com/attune/attune/internal/run/call"
	"github.com/attune/attune/internal/run/parallel"
)

// What Explain reports as the algorithm after an early exit.
const (
	exitSorted    = "sorted"
	exitReversed  = "reversed"
	exitRepaired  = "repaired"
	exitTwoValues = "twovalues"
)

const (
	// scanGrain is the fewest bytes worth a worker for checking or reversing.
	scanGrain = 512 << 10
	// maxStrays is the most elements that are put in place one at a time.
	maxStrays = 6
	// maxRepairWorkers is the most workers that a repair, on one, can beat.
	maxRepairWorkers = 4
)

// exitEarly finishes an input that holds only two values, or is sorted or
// reversed but perhaps for a few elements, and reports whether it was.
func exitEarly(in *probe.Input, o *call.Options) bool {
	if in.Len < 2 {
		return explainExit(o, exitSorted, 1)
	}
	rises, falls, few := followFive(in)
	if few && in.Len*int(in.Size) < 2*scanGrain && (in.Size == 4 && twoValues[int32](in) || in.Size == 8 && twoValues[int64](in)) {
		return explainExit(o, exitTwoValues, 1)
	}
	if min(rises, falls) > 1 { // one may be a stray
		return false
	}
	s := scan{in, falls > rises}
	workers := 1
	if bytes := in.Len * int(in.Size); bytes >= 2*scanGrain {
		workers = parallel.Acquire(min(allotted(in.Len, o.Workers), bytes/scanGrain))
		defer parallel.Release(workers)
	}
	exit := exitSorted
	if s.backwards {
		exit = exitReversed
	}
	if first := s.firstDescent(workers); first < in.Len {
		exit = exitRepaired
		if workers > maxRepairWorkers || !s.repair(first) {
			return false
		}
	}
	if s.backwards {
		reverse(in, workers)
	}
	return explainExit(o, exit, workers)
}

func explainExit(o *call.Options, exit string, workers int) bool {
	if o.Explain != nil {
		*o.Explain = call.Decision{Problem: Name, Algorithm: exit, Workers: workers}
	}
	return true
}

// A scan looks at an input in the order wanted, or in the opposite one.
type scan struct {
	*probe.Input
	backwards bool
}

// followFive follows five evenly spaced elements. It returns how often they rise
// and fall, and whether they hold at most two values.
func followFive(in *probe.Input) (rises, falls int, few bool) {
	last, first := in.Len-1, in.Key(0)
	previous, other, thirdValues := first, first, 0
	for _, i := range [...]int{last / 4, last / 2, last - last/4, last} {
		k := in.Key(i)
		rises, falls, previous = rises+kernel.Bit(k > previous), falls+kernel.Bit(k < previous), k
		if other == first {
			other = k
		}
		thirdValues += kernel.Bit(k != first) & kernel.Bit(k != other)
	}
	return rises, falls, thirdValues == 0
}

// twoValues sorts the input by counting if it holds just two values, both of
// which occur early on, and reports whether it did.
func twoValues[K kernel.Key](in *probe.Input) bool {
	x := probe.Bits[K](in)
	head := x[:min(len(x), 32)]
	a, b := x[0], x[0]
	for _, k := range head {
		if k != a {
			b = k
		}
	}
	if as, bs := kernel.Count(head, a, b); a == b || as+bs != len(head) {
		return false
	}
	if r := probe.Recoding[K](in); r.Of(b) < r.Of(a) {
		a, b = b, a
	}
	as, bs := kernel.Count(x, a, b)
	if as+bs != len(x) {
		return false
	}
	kernel.Fill(x[:as], a)
	kernel.Fill(x[as:], b)
	return true
}

// falls reports whether element j belongs before element i.
func (s scan) falls(i, j int) bool {
	if s.backwards {
		i, j = j, i
	}
	return s.Key(j) < s.Key(i)
}

// firstDescent is descent on the whole input.
func (s scan) firstDescent(workers int) int {
	const window = 1 << 10 // ends the scan of most inputs before a worker is woken
	if workers == 1 {
		return s.descent(0, s.Len)
	}
	if at := s.descent(0, window); at < window {
		return at
	}
	var first atomic.Int64
	first.Store(int64(s.Len))
	in, backwards := *s.Input, s.backwards // so that s.Input stays on the caller's stack
	algo.Spread(workers, in.Len-1, func(lo, hi int) {
		if int64(lo) >= first.Load() {
			return
		}
		at := int64(scan{&in, backwards}.descent(lo, hi+1))
		for old := first.Load(); at <= int64(hi) && at < old && !first.CompareAndSwap(old, at); {
			old = first.Load()
		}
	})
	return int(first.Load())
}

// repair moves a few stray elements to their places, given the first descent,
// and reports whether that was enough. It leaves a permutation in any case.
func (s scan) repair(first int) bool {
	// Look before moving anything: where two long runs meet, it would not help.
	for at, strays := first, 0; at < s.Len; at = s.descent(at, s.Len) {
		inner := at > maxStrays && at < s.Len-maxStrays
		strays++
		if strays > maxStrays || inner && s.falls(at-2, at) && s.falls(at-1, at+1) {
			return false
		}
	}
	at := first
	for moves := 0; at < s.Len && moves < 2*maxStrays; moves++ {
		if at+1 == s.Len || !s.falls(at-1, at+1) || at > 1 && s.falls(at-2, at) && s.falls(at-2, at+1) {
			s.Move(at, sort.Search(at, func(i int) bool { return s.falls(i, at) }))
			at = s.descent(at, s.Len)
			continue
		}
		run := s.descent(at, s.Len) - at
		s.Move(at-1, at-1+sort.Search(run, func(i int) bool { return !s.falls(at-1, at+i) }))
		at = s.descent(max(at-2, 0), s.Len)
	}
	return at == s.Len
}

// descent returns the first element after lo that belongs before its
// predecessor, or hi if there is none before that.
func (s scan) descent(lo, hi int) int {
	switch {
	case s.Uniform(lo, hi):
		return hi
	case s.Size == 8:
		return lo + keysInOrder[int64](s, lo, hi)
	case s.Size == 4:
		return lo + keysInOrder[int32](s, lo, hi)
	case s.Size == 2:
		return lo + shortsInOrder(probe.Bits[uint16](s.Input)[lo:hi], s.Flip(), s.backwards)
	}
	return lo + shortsInOrder(probe.Bits[uint8](s.Input)[lo:hi], uint8(s.Flip()), s.backwards)
}

func keysInOrder[K kernel.Key](s scan, lo, hi int) int {
	x, r := probe.Bits[K](s.Input)[lo:hi], probe.Recoding[K](s.Input)
	if s.backwards {
		r = r.Reversed()
	}
	for n := 0; ; {
		n += kernel.Ascending(x[n:], r)
		if n == len(x) || !s.Float() || !probe.Tied(x[n-1], x[n]) {
			return n
		}
		for n+1 < len(x) && probe.Tied(x[n], x[n+1]) {
			n++
		}
	}
}

func shortsInOrder[E kernel.Short](x []E, flip E, backwards bool) int {
	if backwards {
		flip = ^flip
	}
	var previous E
	for i, e := range x {
		e ^= flip
		if e < previous {
			return i
		}
		previous = e
	}
	return len(x)
}

func reverse(in *probe.Input, workers int) {
	switch in.Size {
	case 8:
		algo.ReverseKeys(workers, probe.Bits[int64](in))
	case 4:
		algo.ReverseKeys(workers, probe.Bits[int32](in))
	case 2:
		algo.Reverse(workers, probe.Bits[uint16](in))
	default:
		algo.Reverse(workers, probe.Bits[uint8](in))
	}
}
