package algo

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/attune/attune/internal/algo/sort/numbers/kernel"
	"github.com/attune/attune/internal/testing/fuzzing"
)

func hybridJob(workers, trust, spare int) Job {
	return Job{Plan: &Plan{Algorithm: Hybrid, Grain: 256, Bits: 10, Trust: trust, LeastFirst: !kernel.Vector()}, Workers: workers, Spare: spare}
}

// pieced returns n keys that share some high and low bits, in a misleading order.
func pieced[K kernel.Key](r *rand.Rand, n int) []K {
	x, drop := make([]K, n), r.IntN(8*kernel.Size[K]())
	shift := r.IntN(drop+1) * r.IntN(2)
	for i := range x {
		x[i] = K(r.Uint64()) >> drop << shift
	}
	fuzzing.Arrange(r, x, func() K { return K(r.Uint64()) >> (drop * r.IntN(2)) })
	return x
}

func checkHybrid[K kernel.Key](t *testing.T, seed uint64, n int) {
	t.Helper()
	r := rand.New(rand.NewPCG(seed, 1))
	x := pieced[K](r, n)
	want := slices.Sorted(slices.Values(x))
	for _, j := range []Job{hybridJob(1, 100, math.MaxInt), hybridJob(2+r.IntN(4), 200, math.MaxInt), hybridJob(1+r.IntN(2), 100, 0)} {
		y := slices.Clone(x)
		Sort(y, j)
		if !slices.Equal(y, want) {
			t.Fatalf("seed %d, %d keys of %T, %d workers, trust %d, %d bytes spare: not sorted", seed, n, x, j.Workers, j.Trust, j.Spare)
		}
	}
}

func TestHybridOnPiecedInput(t *testing.T) {
	for seed := range uint64(200) {
		n := leastOrderSampled - 1 + int(seed*seed*seed/300)
		checkHybrid[int32](t, seed, n)
		checkHybrid[int64](t, seed, n)
	}
}

func FuzzHybrid(f *testing.F) {
	fuzzing.Seeds(f, 3)
	f.Fuzz(func(t *testing.T, seed []byte) {
		r := fuzzing.Start(t, seed)
		n := r.IntN(4 * chunkKeys >> r.IntN(8))
		checkHybrid[int32](t, r.Uint64(), n)
		checkHybrid[int64](t, r.Uint64(), n)
	})
}

// A key that is further from its place than a block must be reported, wherever
// it lies, and no key may be lost.
func TestSortLocallyNoticesFarKeys(t *testing.T) {
	const n = 10_000
	for at := 0; at < n; at += 97 {
		for workers := 1; workers <= 2; workers++ {
			x := make([]int32, n)
			for i := range x {
				x[i] = int32(i ^ 5)
			}
			if !sortLocally(workers, slices.Clone(x), false) {
				t.Fatal("keys within 8 of their places are given up")
			}
			x[at], x[(at+n/2)%n] = x[(at+n/2)%n], x[at]
			want := slices.Sorted(slices.Values(x))
			if !sortLocally(workers, x, at%2 == 0) {
				slices.Sort(x)
			}
			if !slices.Equal(x, want) {
				t.Fatalf("a far key at %d, %d workers: wrong result", at, workers)
			}
		}
	}
}

// BenchmarkHybridLooking reports what hybrid sort spends on looking at 10⁵ random
// keys before it starts, as a percentage of sorting them on two workers.
func BenchmarkHybridLooking(b *testing.B) {
	r, x, j := rand.New(rand.NewPCG(1, 2)), make([]int32, 1e5), hybridJob(2, 100, math.MaxInt)
	var looking, sorting time.Duration
	for b.Loop() {
		for i := range x {
			x[i] = r.Int32()
		}
		start := time.Now()
		var g orderSample[int32]
		g.take(x)
		if valuesOf(x, &g).dense {
			b.Fatal("random keys pass as dense")
		}
		looked := time.Now()
		quickSort(x, j)
		looking, sorting = looking+looked.Sub(start), sorting+time.Since(looked)
	}
	b.ReportMetric(float64(looking+sorting)/float64(b.N), "ns/op")
	b.ReportMetric(100*float64(looking)/float64(looking+sorting), "%looking")
}
