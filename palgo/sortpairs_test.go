package palgo_test

import (
	"cmp"
	"fmt"
	"math"
	"math/rand/v2"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"testing"
	"unsafe"
	"weak"

	"github.com/attune/attune/internal/algo/sort/numbers/pattern"
	"github.com/attune/attune/palgo"
)

// sameBits tells NaNs and zeros apart, and strings by where they lie.
func sameBits[K any](a, b K) bool {
	bits := func(k *K) string { return unsafe.String((*byte)(unsafe.Pointer(k)), unsafe.Sizeof(*k)) }
	return bits(&a) == bits(&b)
}

// checkPairs sorts the input with its places as values, and checks that those are as wanted.
func checkPairs[K cmp.Ordered](t *testing.T, input []K, want []int, w way, more ...palgo.Option) {
	t.Helper()
	keys, values := slices.Clone(input), make([]int, len(input))
	for i := range values {
		values[i] = i
	}
	w.run(t, func(opts ...palgo.Option) { palgo.SortPairs(keys, values, append(opts, more...)...) })
	for i, place := range want {
		if values[i] != place || !sameBits(keys[i], input[place]) {
			t.Fatalf("%d pairs of %T, %+v: pair %d is %v, %d; want %v, %d", len(keys), keys, w, i, keys[i], values[i], input[place], place)
		}
	}
}

func stableOrder[K cmp.Ordered](x []K, descending bool) []int {
	order := make([]int, len(x))
	for i := range order {
		order[i] = i
	}
	slices.SortFunc(order, func(a, b int) int {
		if descending {
			return cmp.Or(cmp.Compare(x[b], x[a]), a-b)
		}
		return cmp.Or(cmp.Compare(x[a], x[b]), a-b)
	})
	return order
}

func checkPatternedPairs[K pattern.Number](t *testing.T, r *rand.Rand, n int, distribution, order string) {
	t.Helper()
	keys, descending := make([]K, n), r.IntN(2) == 0
	pattern.Fill(keys, pattern.Pattern{
		Distribution: distribution, Spread: math.Exp2(10*r.Float64() - 7), Distinct: 1 + r.IntN(40), Skew: r.Float64(), Signed: true,
		Order: order, Disorder: float64(r.IntN(3)) * 0.01, Parts: 2 + r.IntN(9),
	}, r.Uint64())
	want := stableOrder(keys, descending)
	checkPairs(t, keys, want, way{descending: descending})
	checkPairs(t, keys, want, way{descending: descending}, palgo.MaxScratch(n*(1+r.IntN(24))))
}

func TestPairsOfEveryPattern(t *testing.T) {
	r := rand.New(rand.NewPCG(30, 1))
	checks := []func(*testing.T, *rand.Rand, int, string, string){
		checkPatternedPairs[int64], checkPatternedPairs[int32], checkPatternedPairs[float64],
		checkPatternedPairs[uint64], checkPatternedPairs[uint32], checkPatternedPairs[float32], checkPatternedPairs[int16],
	}
	for n := range 200 {
		checks[n%len(checks)](t, r, n, pattern.Distributions[n%len(pattern.Distributions)], pattern.Orders[n%len(pattern.Orders)])
	}
	atEachProcs(t, func(t *testing.T, turn int) {
		for i := turn; i < len(pattern.Distributions); i += 4 {
			checks[i%len(checks)](t, r, 9000+r.IntN(20_000), pattern.Distributions[i], pattern.Random)
			checks[r.IntN(len(checks))](t, r, 9000, pattern.Distributions[i], pattern.Orders[i%len(pattern.Orders)])
		}
		if turn == 1 && !testing.Short() {
			checks[0](t, r, 150_000, pattern.Outliers, pattern.Random)
		}
	})
}

func TestPairsKeepPointersAndLetThemGo(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(2))
	input := someKeys(rand.New(rand.NewPCG(31, 1)), 10_000, 0)
	for _, bytesEach := range []int{1000, 22, 8} {
		keys, values := slices.Clone(input), make([]string, len(input))
		for i, key := range keys {
			values[i] = fmt.Sprintf("%24d", key)
		}
		first, collected := weak.Make(unsafe.StringData(values[0])), make(chan bool)
		go func() { runtime.GC(); close(collected) }()
		palgo.SortPairs(keys, values, palgo.MaxScratch(bytesEach*len(keys)))
		<-collected
		for i, key := range keys {
			if strings.TrimSpace(values[i]) != strconv.FormatInt(key, 10) || i > 0 && key < keys[i-1] {
				t.Fatalf("%d bytes for each: pair %d is %d, %q", bytesEach, i, key, values[i])
			}
		}
		clear(values)
		runtime.GC()
		if first.Value() != nil {
			t.Errorf("%d bytes for each: a value is kept alive", bytesEach)
		}
	}
}

func TestPairsOfUnequalOrSharedSlices(t *testing.T) {
	x := []int64{4, 3, 2, 1}
	halves := unsafe.Slice((*int32)(unsafe.Pointer(&x[1])), 2)
	for want, sorts := range map[string][]func(){
		"palgo: SortPairs: there are 2 keys and 1 values": {func() { palgo.SortPairs(x[:2], x[3:]) }},
		"palgo: SortPairs: there are 0 keys and 4 values": {func() { palgo.SortPairs([]int(nil), x) }},
		"palgo: SortPairs: keys and values overlap": {
			func() { palgo.SortPairs(x, x) },
			func() { palgo.SortPairs(x[1:3], x[:2]) },
			func() { palgo.SortPairs(x[:2], halves) },
		},
	} {
		for _, sort := range sorts {
			func() {
				defer func() {
					if got := recover(); got != want || !slices.Equal(x, []int64{4, 3, 2, 1}) {
						t.Errorf("recovered %v and left %v; want %s", got, x, want)
					}
				}()
				sort()
			}()
		}
	}
	palgo.SortPairs(x[:2], x[2:])
	if !slices.Equal(x, []int64{3, 4, 1, 2}) {
		t.Errorf("the halves of one array became %v", x)
	}
	keys := someKeys(rand.New(rand.NewPCG(33, 1)), 9000, 0)
	for _, limit := range []int{1 << 20, 50_000} {
		x = slices.Clone(keys)
		palgo.SortPairs(x, make([]struct{}, len(x)), palgo.MaxScratch(limit))
		if !slices.IsSorted(x) {
			t.Errorf("keys with empty values are out of order under a cap of %d", limit)
		}
	}
}

func ExampleSortPairs() {
	prices, items := []float64{2.5, 0.8, 2.5, 1.2}, []string{"tea", "roll", "juice", "milk"}
	palgo.SortPairs(prices, items)
	fmt.Println(prices, items)
	// Output: [0.8 1.2 2.5 2.5] [roll milk tea juice]
}
