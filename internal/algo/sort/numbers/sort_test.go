package numbers

import (
	"math"
	"math/rand/v2"
	"runtime"
	"slices"
	"testing"

	"github.com/attune/attune/internal/algo/sort/numbers/algo"
	"github.com/attune/attune/internal/algo/sort/numbers/kernel"
	"github.com/attune/attune/internal/algo/sort/numbers/probe"
	"github.com/attune/attune/internal/run/call"
	"github.com/attune/attune/internal/run/dispatch"
	"github.com/attune/attune/internal/run/machine"
	"github.com/attune/attune/internal/run/parallel"
	"github.com/attune/attune/internal/run/registry"
)

// A new predictor must replace the choices remembered for short inputs, and a
// plan whose scratch passes the cap must give way to the next.
func TestPredictorIsFollowed(t *testing.T) {
	defer registry.Remove(registry.Loaded, Name)
	var in probe.Input
	probe.Describe(&in, make([]int64, 300), false)
	for _, name := range []string{"radix", "merge"} {
		registry.Put(registry.Loaded, registry.Predictor{
			Problem: Name, Configurations: []string{"algorithm=" + name, "algorithm=bitonic"},
			Rankings: [][]uint16{{0, 1}}, Choose: func(func(int) float64) int { return 0 },
		})
		for limit, want := range map[int]string{call.Unlimited: name, 0: "bitonic"} {
			for range 2 {
				if got := Algorithms[choose(&in, &call.Options{MaxScratch: limit}).Algorithm]; got != want {
					t.Errorf("with %s predicted and a cap of %d, %s is chosen, want %s", name, limit, got, want)
				}
			}
		}
	}
}

func TestVectorPlansNeedVectorKernels(t *testing.T) {
	var in probe.Input
	probe.Describe(&in, make([]int64, 300), false)
	_, ok := Resolve(&in, &call.Options{}, Problem.Plan(dispatch.Use("quick").With("kernels", vector)))
	if ok != kernel.Vector() {
		t.Errorf("applicable: %v, with vector kernels: %v", ok, kernel.Vector())
	}
}

// A few strays anywhere, moved in either direction, end in the right order.
func TestRepair(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(2))
	r := rand.New(rand.NewPCG(1, 2))
	const trials = 3000
	repaired := 0
	for trial := range trials {
		n := 13 + r.IntN(1000)
		if trial%500 == 0 {
			n = 300_000
		}
		want := make([]float32, n)
		for i := range want {
			want[i] = float32((i - n/2) / (1 + trial%3))
		}
		x := slices.Clone(want)
		for range 1 + r.IntN(2) {
			i, j := r.IntN(n), []int{0, n - 1, r.IntN(n), r.IntN(n)}[r.IntN(4)]
			x[i], x[j] = x[j], x[i]
		}
		if trial%2 == 1 {
			slices.Reverse(x)
		}
		y := slices.Clone(x)
		var d call.Decision
		Sort(x, &call.Options{Explain: &d})
		Sort(y, nil)
		if !slices.Equal(x, want) || !slices.Equal(y, want) {
			t.Fatalf("trial %d, %d elements, %s: wrong result", trial, n, d.Algorithm)
		}
		repaired += kernel.Bit(d.Algorithm == exitRepaired)
	}
	if repaired < trials*2/3 {
		t.Errorf("only %d of %d inputs were repaired", repaired, trials)
	}
}

// Reversing checks the order block by block. A fault on any edge of one must show.
func TestReversingNoticesEveryFault(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(2))
	for _, n := range []int{9 * scanBlock, 9*scanBlock + 1, 2*scanGrain/8 + 3} {
		want := make([]float64, n)
		for i := range want {
			want[i] = float64(i - n/3)
		}
		for _, edge := range []int{2 * scanBlock, 3 * scanBlock, n / 2, n - 3*scanBlock, n - scanBlock, n - 3} {
			for at := edge - 1; at <= edge+2; at++ {
				x := slices.Clone(want)
				slices.Reverse(x)
				x[at-1], x[at] = x[at], x[at-1]
				Sort(x, nil)
				if !slices.Equal(x, want) {
					t.Fatalf("%d reversed keys with a swap at %d: wrong result", n, at)
				}
			}
		}
	}
}

func TestHybridAsksTheShippedPredictor(t *testing.T) {
	x := make([]int64, 50_000)
	for i := range x {
		x[i] = int64(i%(len(x)/3))*1_000_000_007 + int64(i)
	}
	var in probe.Input
	probe.Describe(&in, x, false)
	o := &call.Options{Workers: 1, MaxScratch: call.Unlimited}
	shipped := *choose(&in, o)
	defer registry.Remove(registry.Loaded, Name)
	registry.Put(registry.Loaded, registry.Predictor{
		Problem: Name, Configurations: []string{"algorithm=hybrid trust=100 workers=many"},
		Rankings: [][]uint16{{0}}, Choose: func(func(int) float64) int { return 0 },
	})
	j, acquired := begin(&in, o, nil)
	if acquired {
		parallel.Release(j.Workers)
	}
	if *j.Plan != shipped || kernel.Vector() && !fewLanes(&in) && shipped.Algorithm != algo.Runs {
		t.Errorf("on three runs hybrid stands for %+v, and the shipped predictor chooses %+v", *j.Plan, shipped)
	}
}

// Until an install has raced them, NEON's two lanes take no long input from radix sort.
func TestNEONLeavesLongWideKeysToRadixSort(t *testing.T) {
	if !machine.NEON.Runs() {
		t.Skip("needs NEON")
	}
	x := make([]int64, 20_000)
	for i := range x {
		x[i] = int64(i*i) * 0x2545f4914f6cdd1d
	}
	var long, short probe.Input
	probe.Describe(&long, x, false)
	probe.Describe(&short, x[:1000], false)
	o := &call.Options{Workers: 1, MaxScratch: call.Unlimited}
	// An algorithm for another kind of input hands these keys on to radix sort.
	endsInRadix := func(p *algo.Plan) bool {
		return p.Algorithm == algo.Radix || p.Algorithm.Special() && algo.FewLanes(len(x), 8)
	}
	if p := choose(&long, o); !endsInRadix(p) || !p.LeastFirst || !choose(&short, o).Vector {
		t.Errorf("long input gets %+v, and short input %+v", p, choose(&short, o))
	}
	if p := choose(&long, &call.Options{Algorithm: "merge", MaxScratch: call.Unlimited}); p.Algorithm != algo.Merge {
		t.Errorf("merge is asked for, and %+v runs", p)
	}
	defer registry.Remove(registry.Generated, Name)
	registry.Put(registry.Generated, registry.Predictor{
		Problem: Name, Configurations: []string{"algorithm=quick kernels=vector"},
		Rankings: [][]uint16{{0}}, Choose: func(func(int) float64) int { return 0 },
	})
	if p := choose(&long, o); p.Algorithm != algo.Quick {
		t.Errorf("an install chose quicksort, and %+v runs", p)
	}
}

func TestExplainNamesTheKernelsThatRan(t *testing.T) {
	defer registry.Remove(registry.Loaded, Name)
	preferred := kernel.Set(0).Machine()
	for name, set := range map[string]machine.KernelSet{"plain": preferred, "vector": preferred, "avx2": machine.AVX2, "avx512": machine.AVX512} {
		if !set.Runs() {
			set = preferred
		}
		registry.Put(registry.Loaded, registry.Predictor{
			Problem: Name, Configurations: []string{"algorithm=quick kernels=" + name},
			Rankings: [][]uint16{{0}}, Choose: func(func(int) float64) int { return 0 },
		})
		var d call.Decision
		x := rand.New(rand.NewPCG(1, 2)).Perm(3000)
		Sort(x, &call.Options{Explain: &d, MaxScratch: call.Unlimited})
		if !slices.IsSorted(x) || !slices.Contains(d.Parameters, call.Parameter{Name: kernelsParameter, Value: set.String()}) {
			t.Errorf("kernels=%s: sorted: %v, with %v, want %v", name, slices.IsSorted(x), d.Parameters, set)
		}
	}
}

// Every set must keep the bits of each float, and put NaNs first, or last if descending.
func TestSpecialValuesWithEverySet(t *testing.T) {
	for _, set := range kernel.Sets() {
		t.Run(set.Machine().String(), func(t *testing.T) {
			plan := *Problem.Plan(dispatch.Use("quick"))
			plan.Kernels = set
			checkSpecialValues[float32, uint32](t, &plan)
			checkSpecialValues[float64, uint64](t, &plan)
		})
	}
}

func checkSpecialValues[E float32 | float64, Bits uint32 | uint64](t *testing.T, plan *algo.Plan) {
	r := rand.New(rand.NewPCG(5, 6))
	special := []E{E(math.NaN()), E(math.Inf(1)), 0, math.SmallestNonzeroFloat32}
	for n := 2; n < 1500; n += 1 + n/6 {
		for _, descending := range []bool{false, true} {
			x := make([]E, n)
			for i := range x {
				x[i] = special[r.IntN(len(special))]
				switch bits := &kernel.View[Bits](x)[i]; r.IntN(5) {
				case 0:
					*bits = Bits(r.Uint64())
				case 1:
					*bits = ^Bits(0) >> r.IntN(2) // the NaNs that are the extreme keys
				case 2:
					*bits ^= ^(^Bits(0) >> 1)
				}
			}
			before := slices.Sorted(slices.Values(kernel.View[Bits](x)))
			SortWith(x, &call.Options{Descending: descending, MaxScratch: call.Unlimited}, plan)
			if descending {
				slices.Reverse(x)
			}
			if !slices.IsSorted(x) || !slices.Equal(slices.Sorted(slices.Values(kernel.View[Bits](x))), before) {
				t.Fatalf("%d of %T, descending: %v: wrong result", n, x, descending)
			}
		}
	}
}

// Each way of finishing a short input may give up halfway, and leave it to the next.
func TestShortInputsOfFewValuesNearlyInOrder(t *testing.T) {
	plan := *Problem.Plan(dispatch.Use("quick"))
	plan.Mended = probe.LeastSampled
	r := rand.New(rand.NewPCG(7, 8))
	trials := 20_000
	if testing.Short() {
		trials = 1000
	}
	for trial := range trials {
		n, values := 2+r.IntN(300), 2+r.IntN(4)
		want := make([]int16, n)
		for i := range want {
			want[i] = int16(i * values / n)
		}
		x := slices.Clone(want)
		if r.IntN(2) == 0 {
			slices.Reverse(x)
		}
		for range r.IntN(8) {
			i, j, length := r.IntN(n), r.IntN(n), 1+r.IntN(3)
			for k := range min(length, n-max(i, j)) {
				x[i+k], x[j+k] = x[j+k], x[i+k]
			}
		}
		SortWith(x, nil, &plan)
		if !slices.Equal(x, want) {
			t.Fatalf("trial %d, %d elements of %d values: wrong result", trial, n, values)
		}
	}
}

// A leaf that an install kept from a predictor for vectors ends with what it learned for other leaves.
func TestWithoutVectorsRadixSortStandsInWhateverFollows(t *testing.T) {
	var in probe.Input
	probe.Describe(&in, make([]float64, 1000), false)
	f := filter{in: &in, o: call.SharedDefaults(), plain: true}
	for _, step := range []struct {
		algorithm string
		kernels   int
		applies   bool
	}{{"quick", vector, false}, {"counting", plain, false}, {"quick", plain, false}, {"radix", plain, true}, {"inplace", plain, true}} {
		if got := f.applies(Problem.Plan(dispatch.Use(step.algorithm).With(kernelsParameter, step.kernels))); got != step.applies {
			t.Errorf("%+v: got %v", step, got)
		}
	}
}
