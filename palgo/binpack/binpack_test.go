package binpack_test

import (
	"context"
	"errors"
	"math"
	"math/rand/v2"
	"os"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/attune/attune/internal/testing/testenv"
	"github.com/attune/attune/palgo"
	"github.com/attune/attune/palgo/binpack"
)

var heuristics = palgo.Algorithms("binpack")

// pack returns a packing and its loads, after checking all that a result claims.
func pack(t *testing.T, items []int, capacity int, opts ...palgo.Option) (binpack.Result, []int) {
	t.Helper()
	before := slices.Clone(items)
	r, err := binpack.Pack(t.Context(), items, capacity, opts...)
	if err != nil || len(r.Bin) != len(items) || !slices.Equal(items, before) {
		t.Fatalf("%d items got %d bins, or were changed; error %v", len(items), len(r.Bin), err)
	}
	loads, total := make([]int, r.Bins), 0
	for bin, group := range r.Groups() {
		for _, item := range group {
			loads[bin] += items[item]
		}
		total += loads[bin]
		if len(group) == 0 || loads[bin] > capacity {
			t.Fatalf("bin %d has %d items and a load of %d of %d", bin, len(group), loads[bin], capacity)
		}
	}
	fill := 1.0
	if len(items) > 0 {
		fill = float64(total) / float64(capacity*r.Bins)
	}
	if math.Abs(fill-r.Accuracy) > 1e-12 || r.Met != (fill >= r.Target) || r.LowerBound > r.Bins {
		t.Fatalf("the fill is %v in %d bins; got accuracy %v, target %v, met %v, bound %d", fill, r.Bins, r.Accuracy, r.Target, r.Met, r.LowerBound)
	}
	return r, loads
}

func randomItems(r *rand.Rand, n int) (items []int, capacity int) {
	capacity = []int{6, 30, 150, 1_000_000}[r.IntN(4)]
	high := 1 + r.IntN(capacity)
	low := r.IntN(1 + high/2)
	for range n {
		items = append(items, low+r.IntN(high-low+1))
	}
	if r.IntN(4) == 0 {
		slices.Sort(items)
	}
	return items, capacity
}

func TestHeuristicsFollowTheirDefinitions(t *testing.T) {
	if len(heuristics) != 13 {
		t.Fatalf("there are %d heuristics: %v", len(heuristics), heuristics)
	}
	r := rand.New(rand.NewPCG(1, 1))
	for round := range 160 {
		n := 1 + r.IntN(100)
		if round%20 == 0 {
			n = 1500 // for trees of several levels
		}
		items, capacity := randomItems(r, n)
		compareWithDefinitions(t, items, capacity)
	}
}

func FuzzPack(f *testing.F) {
	f.Add([]byte("\x50\x28\x28\x14\x0a\x00\x33"), uint8(100), uint8(20))
	f.Fuzz(func(t *testing.T, sizes []byte, capacity, repeats uint8) {
		var items []int
		for _, size := range slices.Repeat(sizes, 1+int(repeats)) {
			items = append(items, int(size)%(int(capacity)+2))
		}
		compareWithDefinitions(t, items[:min(len(items), 300)], int(capacity)+1)
	})
}

func compareWithDefinitions(t *testing.T, items []int, capacity int) {
	t.Helper()
	for _, name := range heuristics {
		var d palgo.Decision
		_, got := pack(t, items, capacity, palgo.Algorithm(name), palgo.Explain(&d))
		want := naive(name, items, capacity)
		if strings.HasPrefix(name, "bestfit") { // any of the fullest bins will do
			slices.Sort(got)
			slices.Sort(want)
		}
		if d.Algorithm != name || !slices.Equal(got, want) {
			t.Fatalf("%s (ran %s) on %v in %d:\n got %v\nwant %v", name, d.Algorithm, items, capacity, got, want)
		}
	}
}

// worstCase returns the most bins that a heuristic is proven to need.
func worstCase(name string, optimum int) int {
	switch name {
	case "firstfit", "bestfit":
		return 17 * optimum / 10
	case "firstfit-decreasing":
		return (11*optimum + 6) / 9
	case "bestfit-decreasing":
		return 11*optimum/9 + 4
	case "modified-firstfit-decreasing":
		return 71*optimum/60 + 1
	}
	return 2*optimum - 1
}

func TestAgainstOptimalPackings(t *testing.T) {
	r := rand.New(rand.NewPCG(2, 2))
	for range 500 {
		items, capacity := randomItems(r, 1+r.IntN(11))
		best, fewest := optimum(items, capacity), len(items)
		for _, name := range heuristics {
			got, _ := pack(t, items, capacity, palgo.Algorithm(name))
			if got.LowerBound > best || got.Bins < best || got.Bins > worstCase(name, best) {
				t.Fatalf("%s on %v in %d: %d bins, bound %d; the optimum is %d", name, items, capacity, got.Bins, got.LowerBound, best)
			}
			fewest = min(fewest, got.Bins)
		}
		if got, _ := pack(t, items, capacity, palgo.Accuracy(1)); got.Bins != fewest {
			t.Fatalf("%v in %d: accuracy 1 gives %d bins, and one heuristic %d", items, capacity, got.Bins, fewest)
		}
	}
}

func TestKnownWorstCases(t *testing.T) {
	const m = 3000 // long enough to be packed in several steps
	times := func(n, size int) []int { return slices.Repeat([]int{size}, n*m) }
	for _, c := range []struct {
		name  string
		items []int
		want  int
	}{
		{"nextfit", slices.Repeat([]int{2100, 1}, 4*m), 4 * m},
		{"firstfit", slices.Concat(times(6, 601), times(6, 1401), times(6, 2101)), 10 * m},
		{"firstfit-decreasing", slices.Concat(times(6, 2101), times(6, 1052), times(6, 1051), times(12, 1048)), 11 * m},
		{"modified-firstfit-decreasing", slices.Concat(times(6, 2101), times(6, 1052), times(6, 1051), times(12, 1048)), 19 * m / 2},
	} {
		if got, _ := pack(t, c.items, 4200, palgo.Algorithm(c.name)); got.Bins != c.want {
			t.Errorf("%s uses %d bins, want %d", c.name, got.Bins, c.want)
		}
	}
}

func TestFalkenauer(t *testing.T) {
	for _, file := range []string{"binpack1.txt", "binpack2.txt", "binpack4.txt"} {
		text, err := os.ReadFile(testenv.Shared(t, "data/binpack/"+file))
		if err != nil {
			t.Fatal(err)
		}
		for fields := strings.Fields(string(text))[1:]; len(fields) > 0; {
			number := func(i int) int {
				n, err := strconv.Atoi(fields[i])
				if err != nil {
					t.Fatal(err)
				}
				return n
			}
			items, known := make([]int, number(2)), number(3)
			for i := range items {
				items[i] = number(4 + i)
			}
			if r, _ := pack(t, items, number(1)); !r.Met {
				t.Errorf("%s: a fill of %v", fields[0], r.Accuracy)
			}
			if r, _ := pack(t, items, number(1), palgo.Accuracy(1)); r.LowerBound > known || r.LowerBound < known-1 || r.Bins > known+known/50+1 {
				t.Errorf("%s: %d bins and a bound of %d; %d are known to do", fields[0], r.Bins, r.LowerBound, known)
			}
			fields = fields[4+len(items):]
		}
	}
}

func TestMeetsWhatAnyHeuristicMeets(t *testing.T) {
	r := rand.New(rand.NewPCG(3, 3))
	for range 100 {
		items, capacity := randomItems(r, 300)
		best := 0.0
		for _, name := range heuristics {
			got, _ := pack(t, items, capacity, palgo.Algorithm(name))
			best = max(best, got.Accuracy)
		}
		var d palgo.Decision
		got, _ := pack(t, items, capacity, palgo.Accuracy(max(best-1e-9, 0)), palgo.Explain(&d))
		if again, _ := pack(t, items, capacity, palgo.Algorithm(d.Algorithm)); !got.Met || !slices.Equal(got.Bin, again.Bin) {
			t.Fatalf("a fill of %v by %s, where %v can be had", got.Accuracy, d.Algorithm, best)
		}
	}
}

func TestUnreachableTarget(t *testing.T) {
	r, _ := pack(t, slices.Repeat([]int{51}, 1000), 100)
	if r.Met || r.Bins != 1000 || r.LowerBound != 1000 || r.Target != binpack.DefaultAccuracy {
		t.Errorf("met %v in %d bins, bound %d, target %v", r.Met, r.Bins, r.LowerBound, r.Target)
	}
}

func wantBins[E binpack.Number](t *testing.T, items []E, capacity E, bins int, met bool) {
	t.Helper()
	for _, name := range heuristics {
		r, err := binpack.Pack(t.Context(), items, capacity, palgo.Algorithm(name))
		if err != nil || r.Bins != bins || r.LowerBound > bins || r.Met != met {
			t.Errorf("%s on %v in %v: %+v, %v; want %d bins", name, items, capacity, r, err, bins)
		}
	}
}

func TestEdgesOfTypes(t *testing.T) {
	wantBins(t, []int{}, 1, 0, true)
	wantBins(t, []int{0, 0, 0}, 1, 1, false)
	wantBins(t, []uint8{255, 128, 127}, 255, 2, true)
	wantBins(t, []int64{math.MaxInt64, math.MaxInt64, math.MaxInt64 - 1, 1}, math.MaxInt64, 3, true)
	wantBins(t, []int64{1 << 62, 1 << 62}, math.MaxInt64, 2, false)
	wantBins(t, slices.Repeat([]float64{0.1}, 30), 1, 3, true)
	wantBins(t, slices.Repeat([]float64{0.05}, 19), 1, 1, true)
	wantBins(t, slices.Repeat([]float32{0.1}, 30), 1, 3, true)
	wantBins(t, []float32{0.95}, 1, 1, true)
	wantBins(t, []float64{0.1, 0.2}, 0.3, 1, true)
	wantBins(t, []float64{0.5, 0.500000000000001}, 1, 2, false)
	wantBins(t, []float64{math.MaxFloat64, math.MaxFloat64 / 2, math.MaxFloat64 / 2}, math.MaxFloat64, 2, true)
	wantBins(t, []float64{5e-324, 5e-324, 5e-324, 5e-324}, 1e-323, 2, true)
}

func TestErrors(t *testing.T) {
	for _, c := range []struct {
		item, capacity, accuracy float64
		want                     error
		text                     string
	}{
		{math.NaN(), 1, 0.9, binpack.ErrItem, "item 1 is NaN"},
		{-0.5, 1, 0.9, binpack.ErrItem, "item 1 is -0.5"},
		{1.5, 1, 0.9, binpack.ErrTooLarge, "item 1 is 1.5"},
		{math.Inf(1), 1, 0.9, binpack.ErrTooLarge, "item 1 is +Inf"},
		{0, 0, 0.9, binpack.ErrCapacity, "0 is not"},
		{0, math.NaN(), 0.9, binpack.ErrCapacity, "NaN"},
		{0, math.Inf(1), 0.9, binpack.ErrCapacity, "+Inf"},
		{0, 1, 95, binpack.ErrAccuracy, "95"},
	} {
		_, err := binpack.Pack(t.Context(), []float64{0, c.item}, c.capacity, palgo.Accuracy(c.accuracy))
		if !errors.Is(err, c.want) || !strings.Contains(err.Error(), c.text) {
			t.Errorf("%v: got %v", c, err)
		}
	}
	if _, err := binpack.Pack(t.Context(), []uint64{1}, 1<<63); !errors.Is(err, binpack.ErrCapacity) {
		t.Errorf("a capacity of 2^63: %v", err)
	}
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if r, err := binpack.Pack(ctx, []int{1}, 1); !errors.Is(err, context.Canceled) || r.Bin != nil {
		t.Errorf("cancelled: %+v, %v", r, err)
	}
}

func TestNextFitIsTakenExactlyWhereItWillDo(t *testing.T) {
	r := rand.New(rand.NewPCG(4, 4))
	for range 100 {
		items, capacity := randomItems(r, 700)
		next, _ := pack(t, items, capacity, palgo.Algorithm("nextfit"))
		for _, target := range []float64{max(next.Accuracy-1e-9, 0), min(next.Accuracy+1e-9, 1)} {
			var d palgo.Decision
			pack(t, items, capacity, palgo.Accuracy(target), palgo.Explain(&d))
			if early := d.Model.Source == ""; early != (target <= next.Accuracy) || early && d.Algorithm != "nextfit" {
				t.Fatalf("next fit fills %v, and for %v the decision is %+v", next.Accuracy, target, d)
			}
		}
	}
}
