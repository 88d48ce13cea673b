// Package scatter is a stable radix sort that moves values along with integer keys.
//
// It splits the keys on their top bits into buckets that fit the cache, and
// then sorts each bucket as 32-bit tags. Every step moves keys and values between
// their own slices and spare ones, so most inputs are moved just twice.
package scatter

import (
	"math"

	"github.com/attune/attune/internal/algo/sort/numbers/algo"
	"github.com/attune/attune/internal/algo/sort/numbers/kernel"
	"github.com/attune/attune/internal/run/parallel"
	"github.com/attune/attune/internal/run/scratch"
)

const (
	// MaxLen is the most keys in a sort.
	MaxLen = math.MaxInt32
	// MaxWays is the greatest [Job.Ways].
	MaxWays = maxCells / 2
	// MostCounted is the most values that keys may span and be sorted by counting.
	MostCounted = maxCells
	// taskKeys is the most keys that a task takes.
	taskKeys = 1 << 16
)

// A Job says how a sort runs.
type Job struct {
	// Bucket is the length that a split aims for, unless that would make more
	// buckets than Ways.
	Bucket, Ways int
	// Workers is how many the caller has acquired.
	Workers int
}

// Bytes returns the scratch that sorting n keys takes, beside the spare slices.
func (j Job) Bytes(n int) int {
	tags := scratch.Footprint(4 * min(n, 2*j.Bucket))
	return j.Workers*tags + (j.Workers-1)*countBytes(3) + countBytes(chunksOf(n, j.Workers)+1)
}

// sort32 sorts the pairs stably, in the order of their keys' recodings. It is not
// generic, or every package that sorts would compile the algorithm.
//
//go:noinline
func (j Job) sort32(pairs anyPairs[int32], r kernel.Recoding[int32]) { sort(j, pairs, r) }

// sort64 is sort32 for wider keys.
//
//go:noinline
func (j Job) sort64(pairs anyPairs[int64], r kernel.Recoding[int64]) { sort(j, pairs, r) }

func sort[K kernel.Key](j Job, pairs anyPairs[K], r kernel.Recoding[K]) {
	s := &sorter[K]{j, pairs, pairs.AllKeys()}
	if r != (kernel.Recoding[K]{}) {
		algo.Recode(j.Workers, s.keys[home], r)
		defer algo.Recode(j.Workers, s.keys[home], r.Inverse())
	}
	s.sort(part{0, len(s.keys[home]), home}, j.Workers)
}

type sorter[K kernel.Key] struct {
	Job
	pairs anyPairs[K]
	keys  [2][]K
}

// A part is a range of places, and the side that now holds their keys and values.
type part struct {
	lo, hi int
	side   side
}

func (p part) len() int { return p.hi - p.lo }

// chunk returns one of so many equal pieces of p.
func (p part) chunk(i, chunks int) part {
	lo, hi := parallel.Span(p.len(), chunks, i)
	return part{p.lo + lo, p.lo + hi, p.side}
}

// sort sorts a part, and leaves it at home.
func (s *sorter[K]) sort(p part, workers int) {
	if p.len() < 2 {
		s.move(p, home, 1)
		return
	}
	b := algo.Survey(workers, s.keys[p.side][p.lo:p.hi])
	switch {
	case b.Lo == b.Hi:
		s.move(p, home, workers)
	case b.Span() < uint64(min(MostCounted, p.len()/4)):
		s.sortByCounting(p, b, workers)
	case p.len() <= 2*s.Bucket:
		s.sortByTags(s.move(p, spare, 1), b)
	default:
		s.sortAll(s.split(p, b, workers), p.len(), workers)
	}
}

// sortAll sorts parts of n keys in all. Workers share the long ones, and take the
// others one each.
func (s *sorter[K]) sortAll(parts []part, n, workers int) {
	long := max(2*s.Bucket*workers, min(n/(2*workers), 2*taskKeys))
	parallel.For(workers, len(parts), func(_, i int) {
		if parts[i].len() <= long {
			s.sort(parts[i], 1)
		}
	})
	for _, p := range parts {
		if p.len() > long {
			s.sort(p, workers)
		}
	}
}

// move copies a part to a side, unless it is there.
func (s *sorter[K]) move(p part, to side, workers int) part {
	switch {
	case p.side == to:
	case workers == 1:
		s.copy(to, p.lo, p.hi)
	default:
		parallel.Chunks(workers, p.len(), taskKeys/4, func(lo, hi int) { s.copy(to, p.lo+lo, p.lo+hi) })
	}
	return part{p.lo, p.hi, to}
}

func (s *sorter[K]) copy(to side, lo, hi int) {
	copy(s.keys[to][lo:hi], s.keys[to^1][lo:hi])
	s.pairs.CopyValues(to, lo, hi)
}

// chunksOf returns the number of tasks in a pass over n keys.
func chunksOf(n, workers int) int { return ((n-1)/(workers*taskKeys) + 1) * workers }
