package quick

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/attune/attune/internal/algo/sort/numbers/kernel"
)

// Whatever the samples suggest, running out of depth must still sort, and
// within a key's width of levels: a pivot rule that stalled would not return.
func TestHalvingTakesOver(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	for name, draw := range map[string]func() int64{
		"wide":            r.Int64,
		"both signs":      func() int64 { return int64(r.Uint64()) },
		"powers of two":   func() int64 { return 1 << r.IntN(64) },
		"shared low bits": func() int64 { return r.Int64N(1000)<<40 + 7 },
		"two extremes":    func() int64 { return math.MinInt64 - r.Int64N(2) },
	} {
		for depthLeft := range 3 {
			x := make([]int64, 20_000)
			for i := range x {
				x[i] = draw()
			}
			want := slices.Sorted(slices.Values(x))
			within(0, x, kernel.Survey(x), depthLeft)
			if !slices.Equal(x, want) {
				t.Errorf("%s, depth %d: not sorted", name, depthLeft)
			}
		}
	}
}

// The keys that Sample reads are all equal and the least, and no other is.
func TestMisleadingSample(t *testing.T) {
	x := make([]int32, 50_000)
	for i := range x {
		x[i] = int32(len(x) - i)
	}
	sample := make([]int32, min(64, kernel.NetworkSize[int32]()))
	Sample(sample, x)
	for _, k := range sample {
		x[len(x)-int(k)] = 0
	}
	if _, uniform := choosePivot(0, x); !uniform {
		t.Fatal("the input does not mislead the pivot rule")
	}
	want := slices.Sorted(slices.Values(x))
	Sort(x)
	if !slices.Equal(x, want) {
		t.Error("not sorted")
	}
}

// Keys in clumps share their tags, and few clumps or many must be sorted again.
func TestTiedTags(t *testing.T) {
	r := rand.New(rand.NewPCG(3, 4))
	for range 300 {
		x, clumps := make([]int64, 129+r.IntN(3000)), make([]int64, 1+r.IntN(1<<r.IntN(13)))
		for i := range clumps {
			clumps[i] = int64(r.Uint64())
		}
		width := r.IntN(48)
		for i := range x {
			x[i] = clumps[r.IntN(len(clumps))] + r.Int64N(1<<width)
		}
		want := slices.Sorted(slices.Values(x))
		if b := kernel.Survey(x); kernel.Vector() && len(x) <= kernel.MaxTagged && b.Span()>>32 > 0 {
			sortByTags(0, x, b) // whatever a sample would say
		} else {
			Sort(x)
		}
		if !slices.Equal(x, want) {
			t.Fatalf("%d keys in %d clumps of %d bits: not sorted", len(x), len(clumps), width)
		}
	}
}
