package keyed

import (
	"cmp"

	"github.com/attune/attune/internal/algo/sort/keyed/packed"
	funcsort "github.com/attune/attune/internal/algo/sort/records"
	"github.com/attune/attune/internal/run/parallel"
	"github.com/attune/attune/internal/run/scratch"
)

// extractChunk is the number of keys that one task computes.
const extractChunk = 4096

// A Key orders elements by a value computed from each.
type Key[E any] interface {
	Compare(a, b E) int
	IsString() bool
	// Extract computes the key of every element into c, which has room for them.
	Extract(c *packed.Column, x []E, workers int)
}

// NewKey returns the key that f computes.
func NewKey[E any, K cmp.Ordered](f func(E) K, descending bool) Key[E] {
	return &funcKey[E, K]{f, descending}
}

type funcKey[E any, K cmp.Ordered] struct {
	f          func(E) K
	descending bool
}

func (k *funcKey[E, K]) Compare(a, b E) int {
	if k.descending {
		return cmp.Compare(k.f(b), k.f(a))
	}
	return cmp.Compare(k.f(a), k.f(b))
}

func (*funcKey[E, K]) IsString() bool { return packed.IsString[K]() }

func (k *funcKey[E, K]) Extract(c *packed.Column, x []E, workers int) {
	c.Descending = c.Descending != k.descending
	ranks, strings := c.Ranks, c.Strings
	parallel.Chunks(workers, len(x), extractChunk, func(lo, hi int) {
		var batch [128]K
		for f := k.f; lo < hi; lo += len(batch) {
			part := x[lo:min(lo+len(batch), hi)]
			keys := batch[:len(part)]
			for i := range part {
				keys[i] = f(part[i])
			}
			if strings != nil {
				copy(strings[lo:], packed.Strings(keys))
			} else {
				packed.Rank(ranks[lo:], keys)
			}
		}
	})
}

// indexKey orders the indices of a slice by its values. It serves only to sort
// all the indices, from their natural order, and so need not read them.
type indexKey[K cmp.Ordered] struct{ values []K }

func (k *indexKey[K]) Compare(a, b int) int { return cmp.Compare(k.values[a], k.values[b]) }

func (*indexKey[K]) IsString() bool { return packed.IsString[K]() }

func (k *indexKey[K]) Extract(c *packed.Column, _ []int, workers int) {
	if c.Strings != nil {
		funcsort.Copy(c.Strings, packed.Strings(k.values), workers)
		return
	}
	ranks := c.Ranks
	parallel.Chunks(workers, len(ranks), 8*extractChunk, func(lo, hi int) { packed.Rank(ranks[lo:], k.values[lo:hi]) })
}

// columns is the borrowed memory that holds every key of every element.
type columns struct {
	ranks   scratch.Buffer[uint64]
	strings scratch.Buffer[string]
}

// columnBytes returns the scratch for n elements with so many keys of each form.
func columnBytes(n, numbers, strings int) int {
	return scratch.Footprint(n*numbers*8) + scratch.Footprint(n*strings*funcsort.SizeOf[string]())
}

func (c columns) release(workers int) {
	c.ranks.Release()
	c.strings.ReleaseOn(workers)
}
