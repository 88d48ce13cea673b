package algo

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/attune/attune/internal/algo/sort/numbers/kernel"
	"github.com/attune/attune/internal/testing/fuzzing"
)

// specialJob returns a job whose guards are strict, lax or in between.
func specialJob(r *rand.Rand, id ID, workers, spare int) Job {
	sets := kernel.Sets()
	return Job{Workers: workers, Spare: spare, Plan: &Plan{
		Algorithm: id, Kernels: sets[r.IntN(len(sets))], Grain: 256, Selector: Selector{Quick, 100 << r.IntN(8), Radix},
		Bits: 10, LeastFirst: r.IntN(2) == 0, Compared: 32 * r.IntN(2), Crowding: 6 << r.IntN(8),
		Counters: 12 << r.IntN(5), MostStrays: 25 << r.IntN(3), LeastRun: 32 << r.IntN(4), LocalBlock: 32 << r.IntN(6), Moves: 1 << r.IntN(4),
	}}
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

func checkHandingOn[K kernel.Key](t *testing.T, seed uint64, n int) {
	t.Helper()
	r := rand.New(rand.NewPCG(seed, 1))
	x := pieced[K](r, n)
	want := slices.Sorted(slices.Values(x))
	for _, id := range []ID{Quick, Radix, Counting, Runs, Extract, Local, Insertion} {
		y, j := slices.Clone(x), specialJob(r, id, 1+r.IntN(2)*r.IntN(5), math.MaxInt*r.IntN(2))
		Sort(y, j)
		if !slices.Equal(y, want) {
			t.Fatalf("seed %d, %d keys of %T, %d workers, %d bytes spare, %+v: not sorted", seed, n, x, j.Workers, j.Spare, *j.Plan)
		}
	}
}

func TestHandingOnWithPiecedInput(t *testing.T) {
	for seed := range uint64(120) {
		n := 2 + int(seed*seed*seed/80)
		checkHandingOn[int32](t, seed, n)
		checkHandingOn[int64](t, seed, n)
	}
}

// Runs of a rising series overlap only at their ends, so most keys must stay where they are.
func TestRunsThatOverlapInPart(t *testing.T) {
	r := rand.New(rand.NewPCG(3, 4))
	for range 60 {
		x, key := make([]int64, 100+r.IntN(20_000)), int64(0)
		for i := range x {
			key += r.Int64N(3)
			if r.IntN(len(x)) < 3 {
				key -= 1 + r.Int64N(2<<r.IntN(14))
			}
			x[i] = key
		}
		want := slices.Sorted(slices.Values(x))
		for _, id := range []ID{Runs, Extract, Local} {
			y := slices.Clone(x)
			Sort(y, specialJob(r, id, 1+r.IntN(3), math.MaxInt))
			if !slices.Equal(y, want) {
				t.Fatalf("%s did not sort %d keys", Names[id], len(x))
			}
		}
	}
	x, starts := []int32{1, 2, 5, 7, 5, 6, 4, 7, 8}, []int{0, 4, 6, 9}
	trimRuns(x, starts)
	if want := []int{2, 4, 6, 7}; !slices.Equal(starts, want) {
		t.Errorf("the runs start at %v, want %v", starts, want)
	}
}

func FuzzHandingOn(f *testing.F) {
	fuzzing.Seeds(f, 3)
	f.Fuzz(func(t *testing.T, seed []byte) {
		r := fuzzing.Start(t, seed)
		n := r.IntN(4 * chunkKeys >> r.IntN(8))
		checkHandingOn[int32](t, r.Uint64(), n)
		checkHandingOn[int64](t, r.Uint64(), n)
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
			if !sortLocally(0, workers, slices.Clone(x), 0, 256) {
				t.Fatal("keys within 8 of their places are given up")
			}
			x[at], x[(at+n/2)%n] = x[(at+n/2)%n], x[at]
			want := slices.Sorted(slices.Values(x))
			if !sortLocally(0, workers, x, at%2, 256) {
				slices.Sort(x)
			}
			if !slices.Equal(x, want) {
				t.Fatalf("a far key at %d, %d workers: wrong result", at, workers)
			}
		}
	}
}

// Each algorithm that suffers on some kind of input must turn that down before it
// moves a key, and take the kind that it is for.
func TestGuards(t *testing.T) {
	const n = 60_000
	r := rand.New(rand.NewPCG(1, 2))
	j := Job{Plan: &Plan{Bits: 10, Crowding: 14, MostStrays: 40, LeastRun: 192}, Workers: 1}
	radix := func(x []int64, j Job) bool {
		return radixSuits(len(x), sortedSample(make([]int64, evenSample), x), kernel.Survey(x), j)
	}
	counting := func(x []int64, _ Job) bool { return !plainlySparse(x) }
	dense := func(x []int64, _ Job) bool { return plainlyDense(x) }
	random := func(int) int64 { return r.Int64() }
	strayed := func(i int) int64 { return int64(i + r.IntN(n)*kernel.Bit(r.IntN(20) == 0)) }
	runs := func(i int) int64 { return int64(i % (n / 5)) }
	for _, c := range []struct {
		name string
		try  func([]int64, Job) bool
		key  func(i int) int64
		want bool
	}{
		{"radix on random keys", radix, random, true},
		{"radix on log-uniform keys", radix, func(int) int64 { return r.Int64() >> r.IntN(63) }, false},
		{"radix on outliers", radix, func(i int) int64 { return r.Int64() >> (30 * min(i%9999, 1)) }, false},
		{"counting on random keys", counting, random, false},
		{"counting on dense keys with idle low bits", counting, func(int) int64 { return r.Int64N(n) << 20 }, true},
		{"counting on a heavy tail", counting, func(int) int64 { return int64(math.Pow(1-r.Float64(), -3)) }, true},
		{"counting after order, on a tenth as many values", dense, func(int) int64 { return r.Int64N(n / 10) }, true},
		{"counting after order, on as many values", dense, func(int) int64 { return r.Int64N(n) }, false},
		{"extract on strays", tryExtract[int64], strayed, true},
		{"extract on random keys", tryExtract[int64], random, false},
		{"extract on runs", tryExtract[int64], runs, false},
		{"extract on jittered keys", tryExtract[int64], func(i int) int64 { return int64(i ^ 15) }, false},
		{"runs on runs", tryRuns[int64], runs, true},
		{"runs on random keys", tryRuns[int64], random, false},
		{"runs on strays", tryRuns[int64], strayed, false},
	} {
		x := make([]int64, n)
		for i := range x {
			x[i] = c.key(i)
		}
		before := slices.Clone(x)
		if got := c.try(x, j); got != c.want || !got && !slices.Equal(x, before) {
			t.Errorf("%s: taken: %v, want %v, and the keys left alone if not", c.name, got, c.want)
		}
	}
}
