package numsort

import (
	"cmp"
	"sync/atomic"

	"github.com/attune/attune/internal/call"
	"github.com/attune/attune/internal/numsort/algo"
	"github.com/attune/attune/internal/numsort/kernel"
	"github.com/attune/attune/internal/numsort/probe"
	"github.com/attune/attune/internal/parallel"
)

// tinyKeys is the length up to which a prediction could cost more than it saves.
const tinyKeys = 12

// finishTiny sorts x by insertion if it has few descents, and reports whether it did.
func finishTiny[E cmp.Ordered](x []E) bool {
	descents := 0
	for i := 1; i < len(x); i++ {
		descents += kernel.Bit(!(x[i-1] <= x[i])) // a NaN counts too
	}
	if descents > 2 && len(x) > 6 {
		return false
	}
	for i := 1; i < len(x) && descents > 0; i++ {
		e, at := x[i], i
		for ; at > 0 && cmp.Less(e, x[at-1]); at-- {
			x[at] = x[at-1]
		}
		x[at] = e
	}
	return true
}

// What Explain reports as the algorithm after an early exit.
const (
	exitSorted   = "sorted"
	exitReversed = "reversed"
)

const (
	// glanceKeys is how many elements at each end are checked before workers
	// are called in.
	glanceKeys = 256
	// scanGrain is the fewest bytes worth a worker for checking or reversing.
	scanGrain = 512 << 10
)

// exitEarly finishes an input that is sorted or reversed, and reports whether it was.
func exitEarly(in *probe.Input, o *call.Options) bool {
	backwards := false
	if !inOrder(in, 0, min(in.Len, glanceKeys), false) {
		if backwards = true; !inOrder(in, 0, min(in.Len, glanceKeys), true) {
			return false
		}
	}
	workers := 1
	if bytes := in.Len * int(in.Size); bytes >= 2*scanGrain {
		workers = parallel.Acquire(min(allotted(in.Len, o), bytes/scanGrain))
		defer parallel.Release(workers)
	}
	if in.Len > glanceKeys && !allInOrder(in, workers, backwards) {
		// A start of equal elements says nothing about the direction.
		if backwards || !inOrder(in, 0, glanceKeys, true) || !allInOrder(in, workers, true) {
			return false
		}
		backwards = true
	}
	exit := exitSorted
	if backwards {
		exit = exitReversed
		reverse(in, workers)
	}
	if o.Explain != nil {
		*o.Explain = call.Decision{Problem: Slot.Problem, Algorithm: exit, Workers: workers}
	}
	return true
}

func allInOrder(in *probe.Input, workers int, backwards bool) bool {
	if in.Len > 8*glanceKeys && !inOrder(in, in.Len-glanceKeys, in.Len, backwards) {
		return false
	}
	if workers == 1 {
		return inOrder(in, 0, in.Len, backwards)
	}
	var broken atomic.Bool
	shared := *in // so that in stays on the caller's stack
	algo.Spread(workers, in.Len-1, func(lo, hi int) {
		if !broken.Load() && !inOrder(&shared, lo, hi+1, backwards) {
			broken.Store(true)
		}
	})
	return !broken.Load()
}

// inOrder reports whether the elements from lo to hi are in the order wanted,
// or in the opposite one.
func inOrder(in *probe.Input, lo, hi int, backwards bool) bool {
	switch in.Size {
	case 8:
		return keysInOrder[int64](in, lo, hi, backwards)
	case 4:
		return keysInOrder[int32](in, lo, hi, backwards)
	case 2:
		return shortsInOrder(probe.Bits[uint16](in)[lo:hi], in.Flip(), backwards)
	}
	return shortsInOrder(probe.Bits[uint8](in)[lo:hi], uint8(in.Flip()), backwards)
}

func keysInOrder[K kernel.Key](in *probe.Input, lo, hi int, backwards bool) bool {
	x, r := probe.Bits[K](in)[lo:hi], probe.Recoding[K](in)
	if backwards {
		r = r.Reversed()
	}
	for {
		n := kernel.Ascending(x, r)
		if n == len(x) {
			return true
		}
		if !in.Float() || !probe.Tied(x[n-1], x[n]) {
			return false
		}
		for n+1 < len(x) && probe.Tied(x[n], x[n+1]) {
			n++
		}
		x = x[n:]
	}
}

func shortsInOrder[E algo.Short](x []E, flip E, backwards bool) bool {
	if backwards {
		flip = ^flip
	}
	var previous E
	for _, e := range x {
		if e ^= flip; e < previous {
			return false
		}
		previous = e
	}
	return true
}

func reverse(in *probe.Input, workers int) {
	switch in.Size {
	case 8:
		algo.Reverse(workers, probe.Bits[int64](in))
	case 4:
		algo.Reverse(workers, probe.Bits[int32](in))
	case 2:
		algo.Reverse(workers, probe.Bits[uint16](in))
	default:
		algo.Reverse(workers, probe.Bits[uint8](in))
	}
}
