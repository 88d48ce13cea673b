package dist_test

import (
	"math/rand/v2"
	"testing"

	"github.com/attune/attune/internal/algo/chance"
	"github.com/attune/attune/internal/algo/dist/training"
	"github.com/attune/attune/internal/testing/fuzzing"
	"github.com/attune/attune/palgo"
	"github.com/attune/attune/palgo/dist"
)

// fuzzRanks calls check with a generator, under any configurations of both problems.
func fuzzRanks(f *testing.F, check func(t *testing.T, r *rand.Rand)) {
	fuzzing.Seeds(f, 4)
	problems := training.Problems()
	f.Fuzz(func(t *testing.T, seed []byte) {
		r := fuzzing.Start(t, seed)
		for _, p := range problems {
			fuzzing.Predict(t, p, r)
		}
		check(t, r)
	})
}

func FuzzSort(f *testing.F) {
	fuzzRanks(f, func(t *testing.T, r *rand.Rand) {
		k := randomSortCase(r, fuzzing.Length(r, 500_000), chance.Pick(r, palgo.Algorithms("distsort")...))
		check := chance.Pick(r, checkSort[int64], checkSort[uint64], checkSort[float64], checkSort[float32],
			checkSort[int32], checkSort[uint32], checkSort[uint16], checkSort[int8])
		run(t, 1+r.IntN(12), func(c *dist.Comm) error { return check(c, k) })
	})
}

func FuzzMulAdd(f *testing.F) {
	fuzzRanks(f, func(t *testing.T, r *rand.Rand) {
		p := productCase{
			Layout:    dist.Layout{P: 1 + r.IntN(4), Q: 1 + r.IntN(4), Block: 1 + fuzzing.Length(r, 1000)},
			algorithm: chance.Pick(r, palgo.Algorithms("distmatmul")...), seed: r.Uint64(),
		}
		p.m, p.n, p.k = fuzzing.Sides(r, 12_000, 3e6)
		check := chance.Pick(r, productChecks...)
		run(t, p.P*p.Q, func(c *dist.Comm) error { return check(c, p) })
	})
}
