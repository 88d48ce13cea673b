package sorting

import (
	"math"
	"math/rand/v2"
	"sort"

	"github.com/attune/attune/internal/comm"
)

// A span is the places from lo up to hi.
type span struct{ lo, hi int }

// A border is the search for the place where one rank's part of the result ends.
// Keys are ordered by value, then by rank, then by index, so no two are equal.
type border struct {
	// local holds this rank's keys that may lie on either side. They are sorted.
	local span
	// global is the places in the result of those keys on all ranks.
	global span
}

// A splitter is a key that a rank proposes for a border.
type splitter struct {
	key int64
	// lot is the rank's draw. The lowest wins, with a chance in proportion to the
	// rank's undecided keys.
	lot  float32
	rank int32
}

// guessedRounds is how many rounds aim at the border before every other one draws
// at random, which bounds the expected rounds by a logarithm on any input.
const guessedRounds = 12

// split returns where to cut this rank's keys so that every rank gets its even
// part. In each round, one sampled key for each open border is placed among all.
func (j *job[K]) split(borders []border) (cuts []int) {
	var (
		rng       = rand.New(rand.NewPCG(uint64(j.Rank()), uint64(j.Total())))
		open      = make([]int, 0, len(borders))
		proposed  = make([]int, len(borders)) // the index of this rank's key
		splitters = make([]splitter, len(borders))
		below     = make([]int, len(borders))
		places    = make([]int, len(borders))
	)
	cuts = make([]int, len(borders)+2)
	cuts[len(borders)+1] = len(j.x)
	for round := 0; ; round++ {
		open = open[:0]
		for i, b := range borders {
			switch j.even[i+1] {
			case b.global.lo:
				cuts[i+1] = b.local.lo
			case b.global.hi:
				cuts[i+1] = b.local.hi
			default:
				open = append(open, i)
			}
		}
		if len(open) == 0 {
			return cuts
		}
		for n, i := range open {
			b := &borders[i]
			aim := float64(j.even[i+1]-b.global.lo) / float64(b.global.hi-b.global.lo)
			if round >= guessedRounds && round%2 == 0 {
				aim = rng.Float64()
			}
			splitters[n], proposed[n] = j.propose(b.local, aim, rng)
		}
		comm.Allreduce(j, splitters[:len(open)], keepLowest)
		for n, i := range open {
			below[n] = j.before(borders[i].local, splitters[n], proposed[n])
			places[n] = below[n]
		}
		comm.Sum(j, places[:len(open)])
		for n, i := range open {
			b := &borders[i]
			if places[n] >= j.even[i+1] {
				b.local.hi, b.global.hi = below[n], places[n]
				continue
			}
			if b.local.lo, b.global.lo = below[n], places[n]+1; int(splitters[n].rank) == j.Rank() {
				b.local.lo++
			}
		}
	}
}

// propose returns the key that lies the fraction aim into s, and its index.
func (j *job[K]) propose(s span, aim float64, rng *rand.Rand) (splitter, int) {
	if s.lo == s.hi {
		return splitter{lot: math.MaxFloat32, rank: int32(j.Rank())}, 0
	}
	keys := float64(s.hi - s.lo)
	i := min(s.lo+int(aim*keys), s.hi-1)
	return splitter{int64(j.x[i]), float32(rng.ExpFloat64() / keys), int32(j.Rank())}, i
}

func keepLowest(into, from []splitter) {
	for i, s := range from {
		if s.lot < into[i].lot || s.lot == into[i].lot && s.rank < into[i].rank {
			into[i] = s
		}
	}
}

// before returns how many of this rank's keys come before a splitter that falls
// within s. proposed is its index, if it is this rank's.
func (j *job[K]) before(s span, by splitter, proposed int) int {
	key, rank := K(by.key), int(by.rank)
	if rank == j.Rank() {
		return proposed
	}
	keys, tiesFollow := j.x[s.lo:s.hi], j.Rank() > rank
	return s.lo + sort.Search(len(keys), func(i int) bool { return keys[i] > key || tiesFollow && keys[i] == key })
}
