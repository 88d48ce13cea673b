package merging

import "github.com/attune/attune/internal/algo/sort/records"

// tree merges one or more runs two at a time, and returns the result. That is out,
// unless there is only one run and leaf returns something else. spare is as long
// as out. leaf returns a run in the form that two merges, and may copy it to room.
func tree[E any](out, spare []E, runs [][]E, leaf func(room, run []E) []E, two func(out, a, b []E)) []E {
	if len(runs) == 1 {
		return leaf(out, runs[0])
	}
	// The cut is nearest the middle element, so that long runs move least.
	half, n := 1, len(runs[0])
	for half < len(runs)-1 && n+len(runs[half])/2 < len(out)-len(out)/2 {
		n += len(runs[half])
		half++
	}
	if len(out) == 0 {
		return out
	}
	two(out, tree(spare[:n], out[:n], runs[:half], leaf, two), tree(spare[n:], out[n:], runs[half:], leaf, two))
	return out
}

func asItIs[E any](_, run []E) []E { return run }

// mergeAll is a tree that takes the runs as they are, however few.
func mergeAll[E any](out, spare []E, runs [][]E, two func(out, a, b []E)) {
	switch len(runs) {
	case 0, 1:
		concatenate(out, runs)
	case 2:
		two(out, runs[0], runs[1])
	default:
		tree(out, spare, runs, asItIs, two)
	}
}

// mergeBy merges one piece by a comparison function.
func mergeBy[E any](out, spare []E, runs [][]E, cmp func(a, b E) int) {
	mergeAll(out, spare, runs, func(out, a, b []E) { records.Merge(out, a, b, cmp) })
}

func concatenate[E any](out []E, runs [][]E) {
	for _, run := range runs {
		out = out[copy(out, run):]
	}
}
