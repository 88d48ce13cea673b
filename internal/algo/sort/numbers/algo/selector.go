package algo

import (
	"math"

	"github.com/attune/attune/internal/algo/sort/numbers/kernel"
	"github.com/attune/attune/internal/algo/sort/numbers/quick"
	"github.com/attune/attune/internal/run/machine"
	"github.com/attune/attune/internal/run/scratch"
)

// Recursive lists the algorithms that a Selector may name.
var Recursive = []ID{Quick, Radix, Merge, Bitonic, Insertion}

// A Selector names the algorithm of a recursive call by its size.
type Selector struct {
	Small ID
	UpTo  int
	Large ID
}

func (s Selector) pick(n int) ID {
	if n <= s.UpTo {
		return s.Small
	}
	return s.Large
}

// recurse sorts x on one worker with the algorithm that the selector names.
// tmp is room to work in, and may be short or empty.
func recurse[K kernel.Key](x, tmp []K, j Job) {
	id := j.Selector.pick(len(x))
	switch {
	case len(x) < 2:
	case id == Insertion:
		insertionSort(j.Kernels, x)
	case id == Bitonic:
		bitonicSort(x, j.alone())
	case id == Radix && len(tmp) > 0:
		whole(x).sortEvenly(tmp, j)
	case id == Merge && len(tmp) >= len(x):
		mergeParts(x, tmp[:len(x)], j.alone())
	case len(x) > j.Selector.handOver(len(tmp)):
		quickAlone(x, tmp, j)
	default:
		quick.SortWith(j.Kernels, x)
	}
}

// handOver returns the size at which quicksort should stop and recurse, given
// room for so many keys; 0 if it would only be called again.
func (s Selector) handOver(room int) int {
	limit := func(id ID) int {
		switch id {
		case Quick:
			return 0
		case Radix, Merge:
			return room
		}
		return math.MaxInt
	}
	if large := limit(s.Large); large > s.UpTo {
		return large
	}
	return min(limit(s.Small), s.UpTo)
}

// A workspace is room for the recursive calls of an in-place algorithm: an
// equal share for each worker.
type workspace[K kernel.Key] struct {
	scratch.Buffer[K]
	share int
}

// newWorkspace borrows what the job can spare for calls on up to n keys, if
// the selector has a use for it. Release it afterwards.
func newWorkspace[K kernel.Key](n int, j Job) workspace[K] {
	uses := func(id ID) bool { return id == Radix || id == Merge }
	switch {
	case uses(j.Selector.pick(n)):
	case uses(j.Selector.Small):
		n = min(n, j.Selector.UpTo)
	default:
		return workspace[K]{}
	}
	// A block may be a quarter larger than what was asked for.
	share := min(n, min(machine.L2(), j.Spare/j.Workers/4*3)/kernel.Size[K]())
	if share < leastChunkKeys {
		return workspace[K]{}
	}
	return workspace[K]{scratch.Get[K](share * j.Workers), share}
}

func (w workspace[K]) of(worker int) []K { return w.S[worker*w.share:][:w.share] }
