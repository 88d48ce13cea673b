// Package fit holds the rules that choose a bin for an item. Each takes
// O(log n) time an item, and works in exact integer arithmetic.
package fit

// A Task is a list of items to pack.
type Task struct {
	Sizes []int64
	// Bin gets the number of each item's bin.
	Bin      []int
	Capacity int64
	// Smallest is the least size. A bin with less room is as good as full.
	Smallest int64
	// Expected is a guess at the number of bins.
	Expected int
}

// A Rule does a task in steps, and opens bins as it needs them.
type Rule interface {
	// Place goes on until all items before index end are in bins.
	Place(end int)
	// Bins returns the number of bins opened so far.
	Bins() int
}

// progress is how far a rule has come.
type progress struct {
	Task
	// placed is the index of the first item that is in no bin.
	placed int
	bins   int
}

func (p *progress) Bins() int { return p.bins }

func (p *progress) open() int {
	p.bins++
	return p.bins - 1
}

// step returns the items up to end, for a rule that takes them in their order.
func (p *progress) step(end int) (sizes []int64, bins []int) {
	sizes, bins = p.Sizes[p.placed:end], p.Bin[p.placed:end]
	p.placed = end
	return sizes, bins
}

// below returns 1 if a < b, and else 0, without a branch. The difference of a
// and b must not overflow.
func below(a, b int64) int { return int(uint64(a-b) >> 63) }
