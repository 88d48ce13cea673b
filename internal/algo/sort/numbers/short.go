package numbers

import (
	"cmp"
	"math"
	"slices"
	"unsafe"

	"github.com/attune/attune/internal/algo/sort/numbers/algo"
	"github.com/attune/attune/internal/algo/sort/numbers/kernel"
	"github.com/attune/attune/internal/algo/sort/numbers/probe"
	"github.com/attune/attune/internal/run/call"
)

// These act before there is a plan, or are the sizes of buffers.
const (
	// Below leastScanned, finishMonotone takes the place of exitEarly, whose fixed cost
	// would be most of the time. Below leastCounted, splitTwo does for two values.
	leastScanned = 256
	leastCounted = 48
	// Up to tinyKeys, insertion costs little more than looking for order.
	tinyKeys = 12
	// Up to insertedKeys, it beats filling a network, unless that can mask its lanes.
	insertedKeys = 7
	// lastStrays is the elements that are inserted if all before them are in order.
	lastStrays = 2
	// windowKeys is enough to tell that most inputs are far from any order.
	windowKeys = 16
	// insertionCost is the mispredicted branch of an insertion, in moves.
	insertionCost = 8
	// Up to splitKeys, splitting two values costs less than choosing an algorithm.
	splitKeys = 128
	// Up to peakKeys, so does merging a rise with the fall that follows it.
	peakKeys = 32
)

// sortFew sorts x, of which x[:at] is in order, if a network or insertion takes less
// time than choosing a plan, and reports whether it did. It does if x is tiny.
func sortFew[E cmp.Ordered](x []E, at int) bool {
	nearlyDone := at+lastStrays >= len(x)
	if len(x) <= tinyKeys && (nearlyDone || unsafe.Sizeof(x[0]) < 4 || !quickNetworks && (len(x) <= insertedKeys || ascents(x)+ascents(x[len(x)-5:]) >= 6)) {
		for ; at < len(x); at++ {
			e, to := x[at], at
			for ; to > 0 && (e < x[to-1] || e != e); to-- {
				x[to] = x[to-1]
			}
			x[to] = e
		}
		return true
	}
	if nearlyDone && mend(x, at) {
		return true
	}
	switch unsafe.Sizeof(x[0]) {
	case 4:
		return kernel.Few32(unsafe.Slice((*int32)(unsafe.Pointer(&x[0])), len(x)), probe.Recodings32[probe.KindOf[E]()])
	case 8:
		return kernel.Few64(unsafe.Slice((*int64)(unsafe.Pointer(&x[0])), len(x)), probe.Recodings64[probe.KindOf[E]()])
	}
	return false
}

// sortShort is the rest of SortWith for a short input, of which x[:at] is in order.
func sortShort[E cmp.Ordered](x []E, at int, o *call.Options, plan *algo.Plan) {
	if o == nil {
		o = call.SharedDefaults()
	}
	var in probe.Input
	probe.Describe(&in, x, false)
	g := glance{ordered: true}
	if at < windowKeys || len(x) >= leastScanned {
		g = glanceAt(x, false)
	}
	if g.few && len(x) >= leastCounted || g.ordered && len(x) >= leastScanned {
		if exit[E](&in, o, g) {
			return
		}
		at = 1 // it may have moved any element
	}
	if plan == nil {
		plan = choose(&in, o)
	}
	if (g.few || g.ordered || at > 1 && len(x) <= peakKeys) && len(x) <= plan.Mended && mend(x, at) {
		return
	}
	run[E](&in, o, plan)
}

// finishMonotone reverses x if it falls from the start, and never rises. It returns a length up
// to which x then ascends: all of it, if that is so. On random elements it takes
// no branch that is hard to predict.
func finishMonotone[E cmp.Ordered](x []E) int {
	if len(x) < 5 {
		return nextDescent(x, 1)
	}
	switch ascents(x) {
	case 4:
		at := skipOrdered(x, 5)
		for at < len(x) && x[at-1] <= x[at] {
			at++
		}
		return at
	case 0:
		if neverRises(x) {
			reverseShort(x)
			return len(x)
		}
	}
	return 1
}

// ascents returns how many of the first four steps are in order.
func ascents[E cmp.Ordered](x []E) int {
	y := (*[5]E)(x)
	return bit(y[0] <= y[1]) + bit(y[1] <= y[2]) + bit(y[2] <= y[3]) + bit(y[3] <= y[4])
}

// mend sorts x, of which x[:at] is in order, if it is nearly sorted or
// reversed, a single peak, or of two values, and reports whether it did.
// It leaves a permutation in any case.
func mend[E cmp.Ordered](x []E, at int) bool {
	at = nextDescent(x, skipOrdered(x, at))
	if at >= len(x) {
		return true
	}
	if x[0] > x[len(x)-1] && neverRises(x) {
		reverseShort(x)
		return true
	}
	if len(x) <= peakKeys && x[0] <= x[at-1] && neverRises(x[at-1:]) {
		mergePeak(x)
		return true
	}
	window := x[at-1 : min(len(x), at-1+windowKeys)]
	falls, rises := trend(window)
	switch {
	case falls+rises < len(window)-2 && len(x) <= splitKeys && splitTwo(x, x[at], x[at-1]):
		return true
	case falls > 2 && rises <= min(2, falls/4) && x[0] >= x[at-1]:
		slices.Reverse(x)
		at = nextDescent(x, 1)
	case len(x) <= 2*tinyKeys && rises >= 2*falls:
		// Order enough to make so few insertions cheap.
	case falls > 2:
		return false
	}
	movesLeft := math.MaxInt
	if len(x) > 2*tinyKeys {
		movesLeft = 2*len(x) + 2*insertionCost
	}
	// Insertion sort, for as long as its work stays in proportion to the length.
	for ; at < len(x); at = nextDescent(x, at+1) {
		e, to := x[at], at
		for ; to > 0 && (e < x[to-1] || e != e); to-- {
			x[to] = x[to-1]
		}
		x[to] = e
		movesLeft -= at - to + insertionCost
		if movesLeft < 0 {
			return false
		}
		if to == at-1 {
			// The element passed may be too early, with far to go.
			for e = x[at]; at+1 < len(x) && x[at+1] < e && x[at-1] <= x[at+1]; at++ {
				x[at], x[at+1] = x[at+1], e
			}
		}
		if len(x) > 4*tinyKeys {
			at = skipOrdered(x, at+1) - 1
		}
	}
	return true
}

// neverRises reports whether x is in descending order, and free of NaNs.
func neverRises[E cmp.Ordered](x []E) bool {
	for len(x) > 4 && x[0] >= x[1] && x[1] >= x[2] && x[2] >= x[3] && x[3] >= x[4] {
		x = x[4:]
	}
	for len(x) > 1 && x[0] >= x[1] {
		x = x[1:]
	}
	return len(x) <= 1
}

// reverseShort is slices.Reverse, four pairs at a time.
func reverseShort[E any](x []E) {
	for ; len(x) >= 8; x = x[4 : len(x)-4] {
		a, b := x[:4], x[len(x)-4:]
		a[0], a[1], b[2], b[3] = b[3], b[2], a[1], a[0]
		a[2], a[3], b[0], b[1] = b[1], b[0], a[3], a[2]
	}
	slices.Reverse(x)
}

// mergePeak sorts at most peakKeys elements that ascend and then descend.
func mergePeak[E cmp.Ordered](x []E) {
	var buffer [peakKeys]E
	left, right := 0, copy(buffer[:], x)-1
	for i := range x {
		if buffer[right] < buffer[left] {
			x[i] = buffer[right]
			right--
		} else {
			x[i] = buffer[left]
			left++
		}
	}
}

// splitTwo sorts at most splitKeys elements if each equals low or high, and
// reports whether that was so. It moves them, since zeros differ in their signs.
func splitTwo[E cmp.Ordered](x []E, low, high E) bool {
	var buffer [splitKeys]E
	lows, highs := 0, 0
	for _, e := range x {
		buffer[lows], buffer[len(x)-1-highs] = e, e
		lows, highs = lows+bit(e == low), highs+bit(e == high)
	}
	if lows+highs != len(x) {
		return false
	}
	copy(x, buffer[:])
	return true
}

// skipOrdered returns a place from at on that is not past the next descent. It
// takes four elements at a time.
func skipOrdered[E cmp.Ordered](x []E, at int) int {
	y := x[at-1:]
	for len(y) > 4 && y[0] <= y[1] && y[1] <= y[2] && y[2] <= y[3] && y[3] <= y[4] {
		y = y[4:]
	}
	return len(x) - len(y) + 1
}

// nextDescent returns the first element from at on that is less than the one
// before it, or at least len(x).
func nextDescent[E cmp.Ordered](x []E, at int) int {
	for at < len(x) && !cmp.Less(x[at], x[at-1]) {
		at++
	}
	return at
}

// trend counts the neighbours that fall and those that rise.
func trend[E cmp.Ordered](x []E) (falls, rises int) {
	for i := 1; i < len(x); i++ {
		falls, rises = falls+bit(x[i] < x[i-1]), rises+bit(x[i] > x[i-1])
	}
	return falls, rises
}

// bit is kernel.Bit, made generic so that it is also inlined into the
// instantiations that are compiled in a caller's package.
func bit[B ~bool](b B) int {
	if b {
		return 1
	}
	return 0
}
