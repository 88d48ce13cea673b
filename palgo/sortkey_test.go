package palgo_test

import (
	"cmp"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/attune/attune/palgo"
)

// checkArgSort checks ArgSort of x, and SortByKey and SortPairs of its indices, in every way.
func checkArgSort[K cmp.Ordered](t *testing.T, x []K, descending bool) {
	t.Helper()
	indices := make([]int, len(x))
	for i := range indices {
		indices[i] = i
	}
	want := stablySorted(indices, func(a, b int) int { return cmp.Compare(x[a], x[b]) }, descending)
	for _, w := range ways("sortpairs", len(x), true, descending) {
		checkPairs(t, x, want, w)
	}
	for _, w := range ways("sortkeys", len(x), true, descending) {
		var got []int
		w.run(t, func(opts ...palgo.Option) { got = palgo.ArgSort(x, opts...) })
		byKey := slices.Clone(indices)
		w.run(t, func(opts ...palgo.Option) { palgo.SortByKey(byKey, func(i int) K { return x[i] }, opts...) })
		if !slices.Equal(got, want) || !slices.Equal(byKey, want) {
			t.Fatalf("%d of %T, %+v: ArgSort right: %v; SortByKey right: %v", len(x), x, w, slices.Equal(got, want), slices.Equal(byKey, want))
		}
	}
}

func drawAmong[K any](r *rand.Rand, n int, values ...K) []K {
	x := make([]K, n)
	for i := range x {
		x[i] = values[r.IntN(len(values))]
	}
	return x
}

func checkKeysAmong[K cmp.Ordered](t *testing.T, values ...K) {
	t.Helper()
	r := rand.New(rand.NewPCG(9, 1))
	for _, n := range []int{0, 1, 13, 77, 333, 1500} {
		checkArgSort(t, drawAmong(r, n, values...), false)
		checkArgSort(t, drawAmong(r, n, values...), true)
	}
}

var specialFloats = []float64{
	math.NaN(), math.Float64frombits(0xfff8000000000123), math.Float64frombits(0x7ff0000000000001),
	math.Inf(1), math.Inf(-1), 0, math.Copysign(0, -1), 1, -1, math.Nextafter(1, 2), math.MaxFloat64, -math.SmallestNonzeroFloat64,
}

func TestKeysOfEveryKind(t *testing.T) {
	type label string
	checkKeysAmong[int8](t, 0, -1, math.MinInt8, math.MaxInt8)
	checkKeysAmong[uint16](t, 0, 1, 1<<15, math.MaxUint16)
	checkKeysAmong[int32](t, 0, -1, math.MinInt32, math.MaxInt32)
	checkKeysAmong[int64](t, 0, -1, 1, math.MinInt64, math.MinInt64+1, math.MaxInt64-1, math.MaxInt64)
	checkKeysAmong[uint64](t, 0, 1, 1<<63, math.MaxUint64)
	checkKeysAmong[label](t, "", "a", "a\x00", "\xff")
	checkKeysAmong(t, specialFloats...)
	checkKeysAmong(t, specialFloats[3:]...) // both zeros, and no NaN
	var floats []float32
	for _, f := range specialFloats {
		floats = append(floats, float32(f))
	}
	checkKeysAmong(t, floats...)
}

func checkStrings(t *testing.T, input []string, descending bool) {
	t.Helper()
	want := stablySorted(input, strings.Compare, descending)
	for _, w := range ways("sortstrings", len(input), false, descending) {
		x := slices.Clone(input)
		w.run(t, func(opts ...palgo.Option) { palgo.Sort(x, opts...) })
		if !slices.Equal(x, want) {
			t.Fatalf("%d strings, %+v: wrong result", len(x), w)
		}
	}
}

// someStrings returns n strings that extend prefixes of each other, so that they
// share prefixes of all lengths, and end in zero bytes as often as not.
func someStrings(r *rand.Rand, n int) []string {
	x := make([]string, n)
	for i := 1; i < n; i++ {
		parent := x[r.IntN(i)]
		x[i] = parent[:len(parent)-r.IntN(min(len(parent), 3)+1)] + string(drawAmong[byte](r, r.IntN(8), 0, 0, 'a', 0xff))
	}
	r.Shuffle(n, func(i, j int) { x[i], x[j] = x[j], x[i] })
	return x
}

func TestStringsInByteOrder(t *testing.T) {
	r := rand.New(rand.NewPCG(10, 1))
	for n := range 150 {
		checkStrings(t, someStrings(r, n), n%2 == 0)
	}
	atEachProcs(t, func(t *testing.T, turn int) {
		x := someStrings(r, 9000)
		for i := range x {
			x[i] = drawAmong(r, 1, "", "https://example.com/", "https://example.org/")[0] + x[i]
		}
		checkStrings(t, x, turn%2 == 1)
		checkArgSort(t, x[:4100], turn%2 == 0)
	})
}

func TestStringsWithLongSharedPrefixes(t *testing.T) {
	r := rand.New(rand.NewPCG(11, 1))
	long := strings.Repeat("a", 20_000) + "b"
	stairs := make([]string, 1500) // each digit of a radix sort sets only a few apart
	for i, k := range r.Perm(len(stairs)) {
		stairs[i] = long[len(long)-3*k:]
	}
	checkStrings(t, stairs, false)
	checkStrings(t, drawAmong(r, 1000, long, strings.Clone(long), long[:len(long)-1], long+"\x00"), true)
	checkStrings(t, slices.Repeat([]string{long}, 20_000), false)
}

func checkTwoKeys(t *testing.T, input []row, descending bool) {
	t.Helper()
	keys := []palgo.Key[row]{palgo.Asc(rowName), palgo.Desc(rowKey)}
	want := stablySorted(input, func(a, b row) int { return cmp.Or(strings.Compare(a.name, b.name), byKey(b, a)) }, descending)
	for _, w := range ways("sortkeys", len(input), true, descending) {
		x := slices.Clone(input)
		w.run(t, func(opts ...palgo.Option) { palgo.SortByKeys(x, keys, opts...) })
		if !slices.Equal(x, want) {
			t.Fatalf("%d rows, %+v: wrong result", len(x), w)
		}
	}
}

func TestSortByKeys(t *testing.T) {
	r := rand.New(rand.NewPCG(12, 1))
	atEachProcs(t, func(t *testing.T, turn int) {
		for _, n := range []int{0, 2, 30, 400, 9000} {
			input, names := rowsOf(someKeys(r, n, 0)), someStrings(r, 1+n/20)
			for i := range input { // a few large groups, and many small ones
				input[i].name = names[r.IntN(len(names))*r.IntN(2)]
			}
			checkTwoKeys(t, input, turn%2 == 0)
		}
	})
}

// Keys that are numbers are packed together where their ranges allow it.
func TestSortBySeveralNumbers(t *testing.T) {
	r := rand.New(rand.NewPCG(14, 1))
	for turn, widths := range [][3]int{{0, 64, 3}, {3, 5, 64}, {8, 55, 1}, {8, 56, 2}, {32, 31, 0}, {40, 40, 40}, {64, 1, 0}, {63, 0, 1}} {
		var values [3][]int64
		var keys []palgo.Key[[4]int64]
		for k, width := range widths {
			least := r.Int64() >> r.IntN(64) * -int64(turn%2)
			for range 9 {
				values[k] = append(values[k], least+int64(r.Uint64()>>(64-width)), least+r.Int64N(int64(min(2, width+1))))
			}
			keys = append(keys, palgo.Asc(func(e [4]int64) int64 { return e[k] }))
		}
		input := make([][4]int64, 700)
		for i := range input {
			input[i] = [4]int64{values[0][r.IntN(18)], values[1][r.IntN(18)], values[2][r.IntN(18)], int64(i)}
		}
		x, descending := slices.Clone(input), turn%3 == 0
		way{descending: descending}.run(t, func(opts ...palgo.Option) { palgo.SortByKeys(x, keys, opts...) })
		if !slices.Equal(x, stablySorted(input, func(a, b [4]int64) int { return slices.Compare(a[:3], b[:3]) }, descending)) {
			t.Errorf("keys of %v bits: wrong result", widths)
		}
	}
}

func TestSortByNoKeysAndZeroKeys(t *testing.T) {
	input := rowsOf(someKeys(rand.New(rand.NewPCG(13, 1)), 100, 0))
	for _, w := range ways("sortkeys", len(input), true, true) {
		x := slices.Clone(input)
		w.run(t, func(opts ...palgo.Option) { palgo.SortByKeys(x, nil, opts...) })
		if !slices.Equal(x, input) {
			t.Errorf("%+v: without keys, the order changed", w)
		}
	}
	defer func() {
		if got := fmt.Sprint(recover()); !strings.HasPrefix(got, "palgo: SortByKeys: keys[1]") {
			t.Errorf("recovered %q", got)
		}
	}()
	palgo.SortByKeys(input, []palgo.Key[row]{palgo.Asc(rowKey), {}})
}

func TestKeysRefuseNilFunctions(t *testing.T) {
	for name, makeKey := range map[string]func(){
		"Asc":       func() { palgo.Asc[row, int](nil) },
		"Desc":      func() { palgo.Desc[row, int](nil) },
		"AscTime":   func() { palgo.AscTime[row](nil) },
		"DescTime":  func() { palgo.DescTime[row](nil) },
		"AscBytes":  func() { palgo.AscBytes[row](nil) },
		"DescBytes": func() { palgo.DescBytes[row](nil) },
	} {
		if got := matrixPanic(makeKey); !strings.HasPrefix(got, "palgo: "+name+": ") {
			t.Errorf("%s(nil) panics with %q", name, got)
		}
	}
}

type city struct {
	Name, Country string
	People        int
}

func ExampleSortByKey() {
	cities := []city{{"Lyon", "FR", 520_000}, {"Graz", "AT", 300_000}, {"Paris", "FR", 2_100_000}}
	palgo.SortByKey(cities, func(c city) int { return c.People })
	fmt.Println(cities)
	// Output: [{Graz AT 300000} {Lyon FR 520000} {Paris FR 2100000}]
}

func ExampleSortByKeys() {
	cities := []city{{"Lyon", "FR", 520_000}, {"Graz", "AT", 300_000}, {"Paris", "FR", 2_100_000}}
	palgo.SortByKeys(cities, []palgo.Key[city]{
		palgo.Asc(func(c city) string { return c.Country }),
		palgo.Desc(func(c city) int { return c.People }),
	})
	fmt.Println(cities)
	// Output: [{Graz AT 300000} {Paris FR 2100000} {Lyon FR 520000}]
}

func ExampleArgSort() {
	fmt.Println(palgo.ArgSort([]float64{2.5, -1, 2.5, 0}))
	// Output: [1 3 0 2]
}
