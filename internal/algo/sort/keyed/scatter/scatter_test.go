package scatter

import (
	"math/rand/v2"
	"slices"
	"testing"
)

// Small buckets and few ways make short input take every level of splits and of ties.
func TestEveryLevel(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	for name, next := range map[string]func() int64{
		"wide":          r.Int64,
		"any length":    func() int64 { return int64(r.Uint64()) >> r.IntN(64) },
		"nested clumps": func() int64 { return r.Int64N(300)<<54 + r.Int64N(2)<<28 + r.Int64N(9) },
		"spaced":        func() int64 { return r.Int64N(700)<<40 - 5 },
	} {
		for _, job := range []Job{{Bucket: 512, Ways: 32, Workers: 1}, {Bucket: 512, Ways: MaxWays, Workers: 3}} {
			input := make([]int64, 40_000)
			places := make([]int32, len(input))
			for i := range input {
				input[i], places[i] = next(), int32(i)
			}
			keys := slices.Clone(input)
			Sort(job, [2][]int64{keys, make([]int64, len(keys))}, [2][]int32{places, make([]int32, len(keys))}, false)
			for i, key := range keys {
				if key != input[places[i]] || i > 0 && (key < keys[i-1] || key == keys[i-1] && places[i] <= places[i-1]) {
					t.Fatalf("%s, %+v: pair %d is wrong", name, job, i)
				}
			}
		}
	}
}
