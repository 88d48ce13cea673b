package numbers

import (
	"cmp"
	"sync/atomic"
	"unsafe"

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
	// scanBlock is the elements that are checked before a worker is woken, and
	// that stay in the first cache between their reversal and their check.
	scanBlock = 1 << 10
	// maxStrays is the most elements that are put in place one at a time.
	maxStrays = 6
	// maxRepairWorkers is the most workers that a repair, on one, can beat.
	maxRepairWorkers = 4
)

// A glance is what a dozen elements suggest. It is only a hint: NaNs blur it.
type glance struct {
	few       bool // there are at most two values
	level     bool // or just one
	ordered   bool // all but a few elements are in order
	backwards bool // or in the opposite one
}

// glanceAt follows five evenly spaced elements, and the first nine.
func glanceAt[E cmp.Ordered](x []E, descending bool) glance {
	if len(x) < 9 {
		return glance{few: true, ordered: true, backwards: len(x) > 1 && x[0] != x[len(x)-1] && x[0] > x[len(x)-1] != descending}
	}
	last := len(x) - 1
	a, b, c, d, e := x[0], x[last>>2], x[last>>1], x[last-last>>2], x[last]
	rises, falls := bit(a < b)+bit(b < c)+bit(c < d)+bit(d < e), bit(a > b)+bit(b > c)+bit(c > d)+bit(d > e)
	few := (bit(a == b) | bit(b == c) | bit(a == c)) & (bit(c == d) | bit(d == e) | bit(c == e))
	y := x[:9]
	up := bit(y[0] < y[1]) + bit(y[1] < y[2]) + bit(y[2] < y[3]) + bit(y[3] < y[4]) + bit(y[4] < y[5]) + bit(y[5] < y[6]) + bit(y[6] < y[7]) + bit(y[7] < y[8])
	down := bit(y[0] > y[1]) + bit(y[1] > y[2]) + bit(y[2] > y[3]) + bit(y[3] > y[4]) + bit(y[4] > y[5]) + bit(y[5] > y[6]) + bit(y[6] > y[7]) + bit(y[7] > y[8])
	// One of the five may be a stray, and two of the nine.
	ordered := bit(falls <= 1)&bit(down <= 2) | bit(rises <= 1)&bit(up <= 2)
	return glance{few != 0, rises+falls == 0, ordered != 0, bit(falls > rises)&bit(!descending)|bit(rises > falls)&bit(descending) != 0}
}

// These are not generic, or every package that sorts would compile them.

//go:noinline
func exit8(in *probe.Input, o *call.Options, g glance) bool { return exitEarly[int8](in, o, g) }

//go:noinline
func exit16(in *probe.Input, o *call.Options, g glance) bool { return exitEarly[int16](in, o, g) }

//go:noinline
func exit32(in *probe.Input, o *call.Options, g glance) bool { return exitEarly[int32](in, o, g) }

//go:noinline
func exit64(in *probe.Input, o *call.Options, g glance) bool { return exitEarly[int64](in, o, g) }

// exitEarly finishes an input that holds only two values, or is sorted or
// reversed but perhaps for a few elements, and reports whether it was. It leaves a
// permutation in any case.
func exitEarly[E probe.Element](in *probe.Input, o *call.Options, g glance) bool {
	if in.Len < 2 {
		return explainExit(o, exitSorted, 1)
	}
	var k probe.Keys[E]
	k.Read(in)
	bytes, backwards := in.Len*int(in.Size), g.backwards
	if g.few && bytes < 2*scanGrain {
		if g.level && k.Uniform(0, in.Len) {
			return explainExit(o, exitSorted, 1)
		}
		if twoValues(&k) {
			return explainExit(o, exitTwoValues, 1)
		}
	}
	if !g.ordered {
		return false
	}
	k.Turn(backwards)
	workers := 1
	if bytes >= 2*scanGrain {
		workers = parallel.Acquire(min(allotted(in.Len, o.Workers), bytes/scanGrain))
		defer parallel.Release(workers)
	}
	exit := exitSorted
	if backwards {
		exit = exitReversed
	}
	if backwards && in.Len >= 8*scanBlock && k.Descent(0, scanBlock) == scanBlock {
		backwards = false
		k.Turn(true)
		if reverseChecking(k, workers) {
			return explainExit(o, exit, workers)
		}
	}
	if first := firstDescent(&k, workers); first < in.Len {
		exit = exitRepaired
		if workers > maxRepairWorkers || !repair(&k, first) {
			return false
		}
	}
	if backwards {
		algo.Reverse(workers, k.X)
	}
	return explainExit(o, exit, workers)
}

func explainExit(o *call.Options, exit string, workers int) bool {
	if o.Explain != nil {
		*o.Explain = call.Decision{Problem: Name, Algorithm: exit, Workers: workers}
	}
	return true
}

// twoValues sorts elements of 4 or 8 bytes by counting if they have just two
// values, both of which occur early on, and reports whether it did.
func twoValues[E probe.Element](k *probe.Keys[E]) bool {
	a, b := k.X[0], k.X[0]
	for _, e := range k.X[:min(len(k.X), 32)] {
		if e != a {
			b = e
		}
	}
	if k.Of(b) < k.Of(a) {
		a, b = b, a
	}
	switch {
	case a == b || unsafe.Sizeof(a) < 4:
		return false
	case unsafe.Sizeof(a) == 4:
		return countTwo(kernel.View[int32](k.X), int32(a), int32(b))
	}
	return countTwo(kernel.View[int64](k.X), int64(a), int64(b))
}

func countTwo[K kernel.Key](x []K, low, high K) bool {
	head := x[:min(len(x), 32)]
	lows, highs := kernel.Count(head, low, high)
	if lows+highs != len(head) {
		return false
	}
	moreLows, moreHighs := kernel.Count(x[len(head):], low, high)
	lows += moreLows
	if lows+highs+moreHighs != len(x) {
		return false
	}
	kernel.Fill(x[:lows], low)
	kernel.Fill(x[lows:], high)
	return true
}

// reverseChecking reverses the elements, and reports whether they are then in
// order. It passes over the memory once.
func reverseChecking[E probe.Element](k probe.Keys[E], workers int) bool {
	n, half := len(k.X), len(k.X)/2
	var ordered bool
	if workers == 1 {
		ordered = mirrorBlocks(k, 0, half)
	} else {
		var failed atomic.Bool
		algo.Spread(workers, half, func(lo, hi int) {
			if !mirrorBlocks(k, lo, hi) {
				failed.Store(true)
			}
		})
		ordered = !failed.Load()
	}
	for at := scanBlock; at < half && ordered; at += scanBlock {
		ordered = k.Follows(at) && k.Follows(n-at)
	}
	return ordered && k.Follows(half) && k.Follows(n-half)
}

// mirrorBlocks exchanges the blocks that start from lo to hi with their mirror
// images, and reports whether each is then in order.
func mirrorBlocks[E probe.Element](k probe.Keys[E], lo, hi int) bool {
	n, ordered := len(k.X), true
	var pacer parallel.Pacer
	for at := (lo + scanBlock - 1) / scanBlock * scanBlock; at < hi; at += scanBlock {
		end := min(at+scanBlock, n/2)
		algo.Mirror(k.X[at:end], k.X[n-end:n-at])
		ordered = ordered && k.Descent(at, end) == end && k.Descent(n-end, n-at) == n-at
		if at/scanBlock%64 == 63 {
			pacer.Pace()
		}
	}
	return ordered
}

// firstDescent is Descent on the whole input.
func firstDescent[E probe.Element](k *probe.Keys[E], workers int) int {
	if workers == 1 {
		return k.Descent(0, len(k.X))
	}
	if at := k.Descent(0, scanBlock); at < scanBlock {
		return at
	}
	var first atomic.Int64
	first.Store(int64(len(k.X)))
	shared := *k // so that k stays on the caller's stack
	algo.Spread(workers, len(k.X)-1, func(lo, hi int) {
		if int64(lo) >= first.Load() {
			return
		}
		at := int64(shared.Descent(lo, hi+1))
		for old := first.Load(); at <= int64(hi) && at < old && !first.CompareAndSwap(old, at); {
			old = first.Load()
		}
	})
	return int(first.Load())
}

// repair moves a few stray elements to their places, given the first descent,
// and reports whether that was enough. It leaves a permutation in any case.
func repair[E probe.Element](k *probe.Keys[E], first int) bool {
	x, n := k.X, len(k.X)
	falls := func(i, j int) bool { return k.At(j) < k.At(i) }
	// Look before moving anything: where two long runs meet, it would not help.
	var descents [maxStrays + 1]int
	strays := 0
	for at := first; at < n; at = k.Descent(at, n) {
		inner := at > maxStrays && at < n-maxStrays
		if strays == maxStrays || inner && falls(at-2, at) && falls(at-1, at+1) {
			return false
		}
		descents[strays] = at
		strays++
	}
	descents[strays] = n
	// x[:at] is in order, and so is each run from there on.
	for i, moves := 0, 0; i < strays; i++ {
		at, end := descents[i], descents[i+1]
		for ; at < end && at > 0 && !k.Follows(at); moves++ {
			if moves == 2*maxStrays {
				return false
			}
			if at+1 == n || !falls(at-1, at+1) || at > 1 && falls(at-2, at) && falls(at-2, at+1) {
				e := x[at]
				to := countBelow(k, x[:at], k.Of(e))
				copy(x[to+1:], x[to:at])
				x[to] = e
				at++
				continue
			}
			e := x[at-1]
			passed := copy(x[at-1:], x[at:at+countBelow(k, x[at:end], k.Of(e))])
			x[at-1+passed] = e
			at--
		}
	}
	return true
}

// countBelow returns how many of some elements, at least one and in order, have a lesser key.
func countBelow[E probe.Element](k *probe.Keys[E], x []E, key E) int {
	first := 0
	for n := len(x); n > 1; n -= n / 2 {
		first += n / 2 & -kernel.Bit(k.Of(x[first+n/2-1]) < key)
	}
	return first + kernel.Bit(k.Of(x[first]) < key)
}
