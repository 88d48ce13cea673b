package palgo_test

import (
	"cmp"
	"fmt"
	"math"
	"math/rand/v2"
	"runtime"
	"slices"
	"strconv"
	"testing"
	"unsafe"

	"github.com/attune/attune/internal/algo/sort/numbers"
	"github.com/attune/attune/internal/algo/sort/numbers/pattern"
	"github.com/attune/attune/internal/run/dispatch"
	"github.com/attune/attune/internal/run/scratch"
	"github.com/attune/attune/palgo"
)

// checkSort sorts a copy of x, and compares it with slices.Sort's result, in
// value and, as a multiset, in bits. It returns what palgo says it did.
func checkSort[E pattern.Number](t *testing.T, x []E, descending bool, opts ...palgo.Option) palgo.Decision {
	t.Helper()
	return newSortCase(x).check(t, descending, opts...)
}

type sortCase[E pattern.Number] struct {
	input, want []E
	hash        uint64
}

func newSortCase[E pattern.Number](x []E) sortCase[E] {
	return sortCase[E]{x, slices.Sorted(slices.Values(x)), hashBits(x)}
}

func hashBits[E pattern.Number](x []E) (sum uint64) {
	for _, e := range x {
		var word uint64
		*(*E)(unsafe.Pointer(&word)) = e
		sum += pattern.Mix(word + 1)
	}
	return sum
}

func (c sortCase[E]) check(t *testing.T, descending bool, opts ...palgo.Option) (d palgo.Decision) {
	t.Helper()
	// Guards on both sides show a write outside the slice.
	const guard = 42
	padded := slices.Concat([]E{guard}, c.input, []E{guard})
	got := padded[1 : len(padded)-1]
	opts = append([]palgo.Option{palgo.Explain(&d)}, opts...)
	if descending {
		opts = append(opts, palgo.Descending())
	}
	palgo.Sort(got, opts...)
	if descending {
		slices.Reverse(got)
	}
	for i := range got {
		if cmp.Compare(got[i], c.want[i]) != 0 {
			t.Fatalf("%d of %T, descending %v, %+v: element %d is %v, want %v", len(got), got, descending, d, i, got[i], c.want[i])
		}
	}
	if hashBits(got) != c.hash || padded[0] != guard || padded[len(padded)-1] != guard {
		t.Fatalf("%d of %T, %+v: bit patterns changed", len(got), got, d)
	}
	return d
}

// checkEveryAlgorithm forces each algorithm, in alternating directions.
func checkEveryAlgorithm[E pattern.Number](t *testing.T, x []E, turn int) {
	t.Helper()
	c := newSortCase(x)
	for i, name := range palgo.Algorithms("sort") {
		if d := c.check(t, (i+turn)%2 == 1, palgo.Algorithm(name)); d.Algorithm != name {
			t.Fatalf("%d of %T: %s ran in place of %s", len(x), x, d.Algorithm, name)
		}
	}
	c.check(t, turn%2 == 0)
	c.check(t, turn%2 == 1, palgo.MaxScratch(0))
	c.check(t, false, palgo.Explain(nil))
}

func randomPattern(r *rand.Rand, turn int) pattern.Pattern {
	return pattern.Pattern{
		Distribution: pattern.Distributions[r.IntN(len(pattern.Distributions))],
		Spread:       math.Pow(10, 6*r.Float64()-3), Distinct: 1 + r.IntN(20), Whole: r.IntN(2) == 0,
		Order: pattern.Orders[turn%len(pattern.Orders)], Disorder: 0.2 * r.Float64() * r.Float64(), Parts: 2 + r.IntN(20),
	}
}

func checkPatterns[E pattern.Number](t *testing.T, seed uint64, lengths ...int) {
	t.Helper()
	r := rand.New(rand.NewPCG(seed, uint64(len(lengths))))
	for _, n := range lengths {
		x := make([]E, n)
		turn := r.IntN(64)
		pattern.Fill(x, randomPattern(r, turn), r.Uint64())
		checkEveryAlgorithm(t, x, turn/8)
	}
}

func TestSortTypes(t *testing.T) {
	type celsius float64
	type id uint32
	lengths := []int{0, 1, 2, 3, 7, 12, 13, 31, 64, 65, 129, 257, 600, 1025, 5000, 20_011}
	checkPatterns[int](t, 1, lengths...)
	checkPatterns[int8](t, 2, lengths...)
	checkPatterns[uint8](t, 3, lengths...)
	checkPatterns[int16](t, 4, lengths...)
	checkPatterns[uint16](t, 5, lengths...)
	checkPatterns[int32](t, 6, lengths...)
	checkPatterns[id](t, 7, lengths...)
	checkPatterns[uint64](t, 8, lengths...)
	checkPatterns[uintptr](t, 9, lengths...)
	checkPatterns[float32](t, 10, lengths...)
	checkPatterns[celsius](t, 11, lengths...)
}

func TestSortEveryShortLength(t *testing.T) {
	lengths := make([]int, 300)
	for i := range lengths {
		lengths[i] = i
	}
	checkPatterns[int32](t, 1, lengths...)
	checkPatterns[int64](t, 2, lengths...)
	checkPatterns[float64](t, 3, lengths...)
}

func TestSortProcessors(t *testing.T) {
	for _, procs := range []int{1, 2, 3, 64} {
		t.Run(strconv.Itoa(procs), func(t *testing.T) {
			defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(procs))
			seed := uint64(procs)
			checkPatterns[int64](t, seed, 17_000, 50_001, 150_000)
			checkPatterns[float64](t, seed+100, 33_333, 70_000)
			checkPatterns[int32](t, seed+200, 25_000, 90_001)
			checkPatterns[int16](t, seed+300, 40_000)

			x := make([]int64, 100_000)
			pattern.Fill(x, pattern.Pattern{Distribution: pattern.Full}, seed)
			d := checkSort(t, x, false, palgo.Algorithm("sample"), palgo.Workers(3))
			if d.Workers > min(procs, 3) {
				t.Errorf("%d workers ran, with Workers(3) on %d processors", d.Workers, procs)
			}
		})
	}
}

// checkAmong sorts draws from a few values, alone and among ordinary ones.
func checkAmong[E pattern.Number](t *testing.T, values ...E) {
	t.Helper()
	r := rand.New(rand.NewPCG(7, uint64(len(values))))
	for turn, n := range []int{2, 5, 11, 13, 17, 23, 37, 101, 131, 261, 1001, 3003, 17_001} {
		x := make([]E, n)
		for i := range x {
			x[i] = values[r.IntN(len(values))]
			if turn%3 == 0 && r.IntN(2) == 0 {
				x[i] = E(r.Int64())
			}
		}
		checkEveryAlgorithm(t, x, turn)
	}
}

func TestSortExtremes(t *testing.T) {
	checkAmong[int8](t, 0, -1, math.MinInt8, math.MaxInt8)
	checkAmong[int16](t, 0, -1, math.MinInt16, math.MaxInt16)
	checkAmong[int32](t, 0, -1, math.MinInt32, math.MaxInt32)
	checkAmong[int64](t, 0, -1, math.MinInt64, math.MaxInt64)
	checkAmong[int64](t, math.MinInt64, 0)
	checkAmong[int64](t, math.MaxInt64, math.MaxInt64-1, math.MaxInt64-1<<32+1)
	checkAmong[uint64](t, 0, 1<<63, 1<<63-1, math.MaxUint64)
	checkAmong(t, math.Inf(1), 1)
}

func TestSortSpecialFloats(t *testing.T) {
	var doubles []float64
	var singles []float32
	// Zero, the least subnormal, the greatest number, infinity and three NaNs, of each sign.
	for sign := range uint32(2) {
		for _, b := range []uint64{0, 1, 0x7FEFFFFFFFFFFFFF, 0x7FF << 52, 0x7FF<<52 + 1, 0x7FF8<<48 + 5, 1<<63 - 1} {
			doubles = append(doubles, math.Float64frombits(b|uint64(sign)<<63))
		}
		for _, b := range []uint32{0, 1, 0x7F7FFFFF, 0xFF << 23, 0xFF<<23 + 1, 0x7FC<<20 + 5, 1<<31 - 1} {
			singles = append(singles, math.Float32frombits(b|sign<<31))
		}
	}
	checkAmong(t, doubles...)
	checkAmong(t, singles...)

	// Zeros of either sign are equal, and so are NaNs: this is sorted already.
	x := slices.Sorted(slices.Values(slices.Repeat(doubles, 100)))
	if d := checkSort(t, x, false); d.Algorithm != "sorted" {
		t.Errorf("%s ran on sorted floats", d.Algorithm)
	}
}

func TestSortExitsEarly(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(3))
	for _, n := range []int{20, 700, 300_000} {
		x := make([]int64, n)
		for i := range x {
			x[i] = int64(max(i, n/2)) // starts with equal elements
		}
		c := newSortCase(x)
		for descending, want := range map[bool]string{false: "sorted", true: "reversed"} {
			if d := c.check(t, descending); d.Algorithm != want {
				t.Errorf("%d elements, descending %v: %s ran, want %s", n, descending, d.Algorithm, want)
			}
		}
		// One element out of place, wherever it is, must be noticed.
		for _, at := range []int{0, n / 3, n/2 + 1, n * 3 / 4, n - 2} {
			y := slices.Clone(x)
			y[at] = math.MaxInt64
			checkSort(t, y, at%2 == 1)
		}
	}
}

func TestSortTwoValues(t *testing.T) {
	x := make([]float64, 1001)
	pattern.Fill(x, pattern.Pattern{Distribution: pattern.Few, Distinct: 2}, 1)
	if d := checkSort(t, x, true); d.Algorithm != "twovalues" {
		t.Errorf("%s ran on two values", d.Algorithm)
	}
	x[len(x)-2] = math.NaN()
	checkSort(t, x, false)
}

func TestSortKeepsTheScratchCap(t *testing.T) {
	x := make([]int64, 400_000)
	pattern.Fill(x, pattern.Pattern{Distribution: pattern.Full}, 1)
	// A process binds its predictors once, at their first use. That is no scratch.
	y := slices.Clone(x)
	palgo.Sort(y, palgo.Algorithm("hybrid"))
	for _, limit := range []int{0, 1 << 20} {
		for _, name := range palgo.Algorithms("sort") {
			copy(y, x)
			scratch.Drop()
			var before, after runtime.MemStats
			runtime.ReadMemStats(&before)
			palgo.Sort(y, palgo.MaxScratch(limit), palgo.Algorithm(name), palgo.Workers(2))
			runtime.ReadMemStats(&after)
			if used := after.TotalAlloc - before.TotalAlloc; used > uint64(limit)+32<<10 || !slices.IsSorted(y) {
				t.Errorf("%s under a cap of %d bytes: allocated %d, sorted: %v", name, limit, used, slices.IsSorted(y))
			}
		}
	}
}

func TestSortShortInputAllocatesNothing(t *testing.T) {
	withoutInstall(t)
	x, y := make([]float64, 1000), make([]float64, 1000)
	pattern.Fill(x, pattern.Pattern{Distribution: pattern.Full}, 1)
	for _, n := range []int{5, 12, 99, 1000} {
		if allocs := testing.AllocsPerRun(10, func() {
			copy(y, x)
			palgo.Sort(y[:n], palgo.Workers(2))
		}); allocs != 0 {
			t.Errorf("sorting %d elements allocates %v times", n, allocs)
		}
	}
}

func TestSortNamedStrings(t *testing.T) {
	type name string
	x := []name{"b", "", "a\x00", "a"}
	palgo.Sort(x, palgo.Descending())
	if want := []name{"b", "a\x00", "a", ""}; !slices.Equal(x, want) {
		t.Errorf("got %q, want %q", x, want)
	}
}

func ExampleSort() {
	x := []float64{2.5, math.NaN(), -1, 7}
	palgo.Sort(x)
	fmt.Println(x)
	palgo.Sort(x, palgo.Descending())
	fmt.Println(x)
	// Output:
	// [NaN -1 2.5 7]
	// [7 2.5 -1 NaN]
}

// Plans are shared by all calls, so a call that changed one would change the next.
func TestSortingLeavesThePlanAlone(t *testing.T) {
	x := make([]int64, 400_000)
	for _, name := range palgo.Algorithms("sort") {
		plan := numbers.Problem.Plan(dispatch.Use(name))
		before := *plan
		for _, p := range []pattern.Pattern{{Distribution: pattern.Full}, {Distribution: pattern.Few, Distinct: 3000}} {
			pattern.Fill(x, p, 1)
			numbers.SortWith(x, nil, plan)
			if *plan != before || !slices.IsSorted(x) {
				t.Errorf("%s: the plan %+v became %+v", name, before, *plan)
			}
		}
	}
}
