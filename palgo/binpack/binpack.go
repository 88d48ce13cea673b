// Package binpack packs items into few bins of one capacity.
//
// You ask for a mean fill of the bins. [Pack] takes next fit if that will do, and
// else the heuristic that is predicted to reach it soonest on such items. It
// checks the fill, and carries on with others if that falls short. All thirteen
// take O(n log n) time:
//
//	nextfit         the newest bin
//	firstfit        the oldest bin with room
//	lastfit         the newest bin with room
//	bestfit         the fullest bin with room
//	worstfit        the emptiest bin
//	almostworstfit  the second emptiest bin, or else the emptiest
//
// Each also comes with the suffix "-decreasing", which takes the largest items
// first. The last is "modified-firstfit-decreasing".
package binpack

import (
	"context"

	impl "github.com/attune/attune/internal/algo/binpack"
	"github.com/attune/attune/internal/run/call"
	"github.com/attune/attune/internal/run/record"
	"github.com/attune/attune/palgo"
)

// DefaultAccuracy is the mean fill that a call without [palgo.Accuracy] asks for.
const DefaultAccuracy = impl.DefaultAccuracy

// The errors of [Pack] wrap one of these, or come from the context.
var (
	// ErrCapacity is for a capacity that is not a finite number above 0, or is
	// an integer past 2⁶³−1.
	ErrCapacity = impl.ErrCapacity
	// ErrItem is for an item that is negative or NaN.
	ErrItem = impl.ErrItem
	// ErrTooLarge is for an item larger than the capacity.
	ErrTooLarge = impl.ErrTooLarge
	// ErrAccuracy is for an accuracy outside 0 to 1.
	ErrAccuracy = impl.ErrAccuracy
)

// Number is the type of a size: any integer or float.
type Number interface {
	~int | ~int8 | ~int16 | ~int32 | ~int64 |
		~uint | ~uint8 | ~uint16 | ~uint32 | ~uint64 | ~float32 | ~float64
}

// A Result is a packing.
type Result struct {
	// Bin holds each item's bin, from 0 to Bins−1. No bin is without items.
	Bin  []int
	Bins int
	// LowerBound is a number of bins that no packing goes below. If it equals
	// Bins, this packing is optimal.
	LowerBound int
	// Accuracy is the mean fill of the bins, or 1 if there are no items, and
	// Target the fill that was asked for.
	Accuracy, Target float64
	// Met reports whether Accuracy is at least Target.
	Met bool
}

// Groups returns the indices of the items in each bin, in rising order.
func (r Result) Groups() [][]int {
	counts := make([]int, r.Bins)
	for _, bin := range r.Bin {
		counts[bin]++
	}
	groups, all := make([][]int, r.Bins), make([]int, len(r.Bin))
	for bin, n := range counts {
		groups[bin], all = all[:0:n], all[n:]
	}
	for item, bin := range r.Bin {
		groups[bin] = append(groups[bin], item)
	}
	return groups
}

var family = &call.Family{
	Takes:      call.Workers | call.Algorithm | call.Explain | call.Accuracy,
	Algorithms: [][]string{impl.Algorithms},
}

// Pack puts items of the given sizes into bins of the given capacity. It does
// not change sizes.
//
// It returns the first packing that reaches the mean fill of [palgo.Accuracy].
// If no heuristic does, it returns the one with the fewest bins and Met is
// false, which is not an error. So an accuracy of 1 asks for the best of all.
// With [palgo.Algorithm], only that heuristic runs. Pack also takes
// [palgo.Workers], for sorting, and [palgo.Explain], which names the heuristic
// whose packing is returned.
//
// Integers are added exactly. Floats that add up to the capacity as decimals
// fit, such as ten times 0.1 in 1: for that, a bin may exceed the capacity by
// 2⁻⁵² of it (2⁻²³ for float32), and by 2⁻⁶¹ of it for each item.
func Pack[S ~[]E, E Number](ctx context.Context, sizes S, capacity E, opts ...palgo.Option) (Result, error) {
	o := call.Resolve("binpack.Pack", family, opts)
	if record.On() {
		defer record.Slice[E]("binpack.Pack", impl.Name, len(sizes), 0, &o).End()
	}
	r, err := impl.Pack(ctx, []E(sizes), capacity, &o, nil)
	return Result(r), err
}
