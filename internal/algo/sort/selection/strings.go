package selection

import (
	"slices"
	"strings"

	"github.com/attune/attune/internal/algo/sort/numbers/kernel"
	"github.com/attune/attune/internal/algo/sort/records"
	"github.com/attune/attune/internal/algo/sort/sortplan"
	"github.com/attune/attune/internal/run/parallel"
)

const (
	// stringsPerWork is as many as take as long to select among as one element of a full sort.
	stringsPerWork = 4
	// leafStrings is the longest range that is sorted.
	leafStrings = 6
	// The samples on the stack.
	shortStringSample, longStringSample = 8, 256
	// pacedStrings is the most that are compared between two looks at the clock.
	pacedStrings = 1 << 14
)

func selectStrings(x []string, ranks []int, descending bool, t task) {
	o := stringOrder{1 - 2*kernel.Bit(descending)}
	if !o.sortMonotone(x) {
		selectIn(x, ranks, o, t, stringsPerWork)
	}
}

// A stringOrder is byte order, or with a negative sign its reverse.
type stringOrder struct{ sign int }

// sortMonotone sorts x if it ascends or descends, and reports whether it did.
func (o stringOrder) sortMonotone(x []string) bool {
	way := 1 - 2*kernel.Bit(x[0] > x[len(x)-1])
	var pacer parallel.Pacer
	for i := 1; i < len(x); i++ {
		if strings.Compare(x[i-1], x[i]) == way {
			return false
		}
		if i%pacedStrings == 0 {
			pacer.Pace()
		}
	}
	if way != o.sign {
		slices.Reverse(x)
	}
	return true
}

func (o stringOrder) sort(x []string) {
	slices.Sort(x)
	if o.sign < 0 {
		slices.Reverse(x)
	}
}

func (o stringOrder) Finish(x []string, from, to int, ranks []int, forced bool) bool {
	if len(ranks) == 1 && to-from <= tinyStrings/2 && Tiny(x[from:to], ranks[0]-from, o.sign < 0) {
		return true
	}
	if to-from > leafStrings && !forced {
		return false
	}
	o.sort(x[from:to])
	return true
}

func (o stringOrder) Quantile(x []string, size int, a aim) quantile[string] {
	// Sorting a sample of strings costs more, beside a partition, than one of numbers.
	size = min(max(size/2, 2)|1, len(x))
	if size > shortStringSample {
		return o.quantileOfMany(x, size, a)
	}
	var sample [shortStringSample]string
	return o.quantileIn(sample[:size], x, a)
}

//go:noinline
func (o stringOrder) quantileOfMany(x []string, size int, a aim) quantile[string] {
	var sample [longStringSample]string
	return o.quantileIn(sample[:min(size, longStringSample)], x, a)
}

func (o stringOrder) quantileIn(sample, x []string, a aim) quantile[string] {
	for i := range sample {
		sample[i] = x[sortplan.Place(len(x), len(sample), i)]
	}
	o.sort(sample)
	return quantileOf(sample, a)
}

func (o stringOrder) Partition(x []string, pivot string, equals bool, _, workers int) int {
	limit := kernel.Bit(equals)
	if workers == 1 {
		return o.partitionAlone(x, pivot, limit)
	}
	return records.PartitionOn(x, workers, func(piece []string) int { return o.partitionAlone(piece, pivot, limit) })
}

// partitionAlone is records.Partition without a call through a variable.
func (o stringOrder) partitionAlone(x []string, pivot string, limit int) int {
	for front, back := 0, len(x)-1; ; front, back = front+1, back-1 {
		for front <= back && o.sign*strings.Compare(x[front], pivot) < limit {
			front++
		}
		for front < back && o.sign*strings.Compare(x[back], pivot) >= limit {
			back--
		}
		if front >= back {
			return front
		}
		x[front], x[back] = x[back], x[front]
	}
}
