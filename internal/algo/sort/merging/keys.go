package merging

import (
	"slices"

	"github.com/attune/attune/internal/algo/sort/numbers/kernel"
	"github.com/attune/attune/internal/algo/sort/numbers/probe"
	"github.com/attune/attune/internal/algo/sort/numbers/quick"
)

// Runs are sorted together, and not merged, if sortedRuns of them fit a network in the mean.
const sortedRuns = 3

// These are not generic, or every package that merges would compile the kernels' loops.

//go:noinline
func merge32(in *probe.Input, spare []int32, runs [][]int32) bool { return mergeKeys(in, spare, runs) }

//go:noinline
func merge64(in *probe.Input, spare []int64, runs [][]int64) bool { return mergeKeys(in, spare, runs) }

// mergeKeys merges two or more runs into in with the kernels of the sort, and
// reports whether it could. Those would lose keys of a run that is not sorted, and
// would put equal floats in the order of their bits.
func mergeKeys[K kernel.Key](in *probe.Input, spare []K, runs [][]K) bool {
	out, r := probe.Bits[K](in), probe.Recoding[K](in)
	switch {
	case len(runs) > 2 && len(out) <= kernel.NetworkSize[K]()*len(runs)/sortedRuns:
		concatenate(out, runs)
		if r != (kernel.Recoding[K]{}) {
			kernel.Recode(out, r)
		}
		if kernel.Ascending(out, kernel.Recoding[K]{}) < len(out) {
			quick.Sort(out)
		}
	case !in.Descending() && (in.Float() || in.Unsigned()) && arePositive(runs, in.Float()):
		r = kernel.Recoding[K]{}
		fallthrough
	default:
		if !mergeRecoded(out, spare, runs, r) {
			return false
		}
	}
	if r == (kernel.Recoding[K]{}) {
		return true
	}
	if in.Float() && hasMixedTies(out, r) {
		return false
	}
	kernel.Recode(out, r.Inverse())
	return true
}

// mergeRecoded fills out with the keys that r maps the runs to, if those ascend.
func mergeRecoded[K kernel.Key](out, spare []K, runs [][]K, r kernel.Recoding[K]) bool {
	for _, run := range runs {
		if kernel.Ascending(run, r) < len(run) {
			return false
		}
	}
	tree(out, spare, runs, func(room, run []K) []K {
		if r == (kernel.Recoding[K]{}) {
			return run
		}
		copy(room, run)
		kernel.Recode(room, r)
		return room
	}, mergeTwoKeys)
	return true
}

// arePositive reports whether the ends of all runs have bits that order as they do.
func arePositive[K kernel.Key](runs [][]K, float bool) bool {
	for _, run := range runs {
		if len(run) > 0 && (run[0] < 0 || float && run[len(run)-1] > probe.Infinity[K]()) {
			return false
		}
	}
	return true
}

// hasMixedTies reports whether the sorted keys of floats hold both zeros, or NaNs.
func hasMixedTies[K kernel.Key](keys []K, r kernel.Recoding[K]) bool {
	isNaN := func(key K) bool { return r.Inverse().Of(key)&kernel.Max[K]() > probe.Infinity[K]() }
	if isNaN(keys[0]) || isNaN(keys[len(keys)-1]) {
		return true
	}
	// The keys of the zeros are neighbours.
	later := max(r.Of(0), r.Of(kernel.Min[K]()))
	at, found := slices.BinarySearch(keys, later)
	return found && at > 0 && keys[at-1] == later-1
}

// mergeTwoKeys is kernel.Merge, but copies runs that do not interleave.
func mergeTwoKeys[K kernel.Key](out, a, b []K) {
	switch {
	case len(a) == 0 || len(b) == 0 || a[len(a)-1] <= b[0]:
		copy(out[copy(out, a):], b)
	case b[len(b)-1] <= a[0]:
		copy(out[copy(out, b):], a)
	case len(out) < leastVector/4:
		mergeTwo(out, a, b, false)
	default:
		kernel.Merge(out, a, b)
	}
}
