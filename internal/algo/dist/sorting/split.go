package sorting

import (
	"math"
	"math/rand/v2"
	"sort"

	"github.com/attune/attune/internal/run/comm"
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

// A round samples about roundKeys keys, and at least leastFan for each open border.
// One aims at the border. The others are spread at random, which bounds the
// expected rounds by a logarithm on any input.
const roundKeys, leastFan = 24, 2

// split returns where to cut this rank's keys so that every rank gets its even
// part. In each round, a few sampled keys for each open border are placed among all.
func (j *job[K]) split(borders []border) (cuts []int) {
	var (
		rng       = rand.New(rand.NewPCG(uint64(j.Rank()), uint64(j.Total())))
		most      = max(roundKeys, leastFan*len(borders))
		splitters = make([]splitter, most)
		own       = make([]int, most) // the index of this rank's proposal, and then its keys before the splitter
		places    = make([]int, most)
		open      []int
	)
	cuts = make([]int, len(borders)+2)
	cuts[len(borders)+1] = len(j.x)
	for {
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
		fan := max(leastFan, roundKeys/len(open))
		sampled := fan * len(open)
		for n := range sampled {
			i := open[n/fan]
			b, aim := &borders[i], (float64(n%fan)+rng.Float64())/float64(fan-1)
			if n%fan == fan-1 {
				aim = float64(j.even[i+1]-b.global.lo) / float64(b.global.hi-b.global.lo)
			}
			splitters[n], own[n] = j.propose(b.local, aim, rng)
		}
		comm.Allreduce(j, splitters[:sampled], keepLowest)
		for n := range sampled {
			own[n] = j.before(borders[open[n/fan]].local, splitters[n], own[n])
		}
		copy(places, own[:sampled])
		comm.Sum(j, places[:sampled])
		for n, place := range places[:sampled] {
			switch b := &borders[open[n/fan]]; {
			case place < b.global.lo || place >= b.global.hi: // another came closer
			case place >= j.even[open[n/fan]+1]:
				b.local.hi, b.global.hi = own[n], place
			case int(splitters[n].rank) == j.Rank():
				b.local.lo, b.global.lo = own[n]+1, place+1
			default:
				b.local.lo, b.global.lo = own[n], place+1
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
