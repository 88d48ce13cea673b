// Package fit holds the rules that choose a bin for an item. Each takes
// O(log n) time an item, and works in exact integer arithmetic.
package fit

// A Rule places items one after another, and opens bins as it needs them.
type Rule interface {
	// Place puts each of sizes in a bin, and writes the bin's number to bins.
	// It may be called again with further items.
	Place(sizes []int64, bins []int)
	// Bins returns the number of bins opened so far.
	Bins() int
}

// Limits is what a rule knows before it sees the items.
type Limits struct {
	Capacity int64
	// Smallest is the least size. A bin with less room is as good as full.
	Smallest int64
	// Expected is a guess at the number of bins.
	Expected int
}

// counter numbers the bins.
type counter struct{ bins int }

func (c *counter) Bins() int { return c.bins }

func (c *counter) open() int {
	c.bins++
	return c.bins - 1
}

// below returns 1 if a < b, and else 0, without a branch. The difference of a
// and b must not overflow.
func below(a, b int64) int { return int(uint64(a-b) >> 63) }
