package palgo_test

import (
	"cmp"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/attune/attune/internal/algo/chance"
	keys "github.com/attune/attune/internal/algo/sort/keyed/training"
	"github.com/attune/attune/internal/algo/sort/numbers/kernel"
	"github.com/attune/attune/internal/algo/sort/numbers/pattern"
	numbers "github.com/attune/attune/internal/algo/sort/numbers/training"
	partial "github.com/attune/attune/internal/algo/sort/partial/training"
	funcs "github.com/attune/attune/internal/algo/sort/records/training"
	text "github.com/attune/attune/internal/algo/sort/strings/training"
	"github.com/attune/attune/internal/testing/fuzzing"
	"github.com/attune/attune/palgo"
	"github.com/attune/attune/problem"
)

// A source makes inputs for one run of a fuzz target. They are the fuzzer's bytes
// as they stand if n is 0, and otherwise n elements with those among them.
type source struct {
	*rand.Rand
	data       []byte
	n          int
	descending bool
}

// fuzzSorts calls the checks with sources of up to most elements, on any number of
// processors, and under any configurations of all the sorts.
func fuzzSorts(f *testing.F, most int, checks ...func(*testing.T, source)) {
	nanAndZeros := []byte{0, 0, 0, 0, 0, 0, 0xF8, 0xFF, 0, 0, 0, 0, 0, 0, 0, 0x80, 0, 0, 0, 0, 0, 0, 0, 0}
	for _, expanded := range []bool{false, true} {
		f.Add([]byte("bytes that are read as numbers of several types, and as words: a a\x00 \xff  a"), expanded)
		f.Add([]byte("shared-prefix-2 shared-prefix-10"), expanded)
		f.Add(slices.Repeat(nanAndZeros, 9), expanded)
	}
	problems := []*problem.Problem{numbers.Problem(), text.Problem(), funcs.Problem(), keys.Problem(), partial.Problem()}
	f.Fuzz(func(t *testing.T, data []byte, expanded bool) {
		r := fuzzing.Start(t, data)
		s := source{Rand: r, data: data, descending: r.IntN(2) == 0}
		if r.IntN(4) > 0 { // else the shipped predictors stand
			for _, p := range problems {
				fuzzing.Predict(t, p, r)
			}
		}
		if expanded {
			s.n = max(fuzzing.Length(r, most), fuzzing.Length(r, most))
			chance.Pick(r, checks...)(t, s)
			return
		}
		for _, check := range checks {
			check(t, s)
		}
	})
}

// expand returns the input of a source, given the fuzzer's own elements and a way
// to draw others.
func expand[E cmp.Ordered](s source, own []E, draw func(x []E)) []E {
	if s.n == 0 {
		return own
	}
	x, strays := make([]E, s.n), make([]E, 16)
	draw(x)
	draw(strays)
	strays = append(strays, own...)
	if len(own) > 0 {
		for range s.n >> s.IntN(24) {
			x[s.IntN(s.n)] = own[s.IntN(len(own))]
		}
	}
	fuzzing.Arrange(s.Rand, x, func() E { return strays[s.IntN(len(strays))] })
	return x
}

func numbersFrom[E pattern.Number](s source) []E {
	words := make([]uint64, (len(s.data)+7)/8) // for their alignment
	copy(kernel.View[byte](words), s.data)
	own := kernel.View[E](words)
	return expand(s, own[:len(own)*len(s.data)/max(1, 8*len(words))], func(x []E) {
		if s.IntN(3) > 0 {
			pattern.Fill(x, randomPattern(s.Rand, 0), s.Uint64())
			return
		}
		// Some neighbouring bits vary, and the rest are any constant.
		var word [1]uint64
		bits := 8 * len(kernel.View[byte](x[:1]))
		base, width := s.Uint64()*s.Uint64N(2), s.IntN(bits+1)
		shift := s.IntN(bits - width + 1)
		for i := range x {
			word[0] = base + s.Uint64()>>(64-width)<<shift
			x[i] = kernel.View[E](word[:])[0]
		}
	})
}

func stringsFrom(s source) []string {
	own := strings.Split(string(s.data), " ")
	return expand(s, own, func(x []string) {
		some := someStrings(s.Rand, 1+len(x)>>s.IntN(16))
		for i := range x {
			x[i] = own[s.IntN(len(own))] + some[s.IntN(len(some))]
		}
	})
}

// fuzzNumbers runs the predictor's choice with and without a cap, and every
// algorithm or, on a long input, one of them.
func fuzzNumbers[E pattern.Number](t *testing.T, s source) {
	x := numbersFrom[E](s)
	c, names := newSortCase(x), palgo.Algorithms("sort")
	c.check(t, s.descending, palgo.Explain(nil))
	c.check(t, s.descending, palgo.MaxScratch(s.IntN(16*len(x)+1)>>s.IntN(8)))
	if len(x) > 20_000 {
		names = names[s.IntN(len(names)):][:1]
	}
	for _, name := range names {
		if d := c.check(t, s.descending, palgo.Algorithm(name)); d.Algorithm != name {
			t.Fatalf("%d of %T: %s ran in place of %s", len(x), x, d.Algorithm, name)
		}
	}
}

func FuzzSort(f *testing.F) {
	fuzzSorts(f, 1_500_000,
		fuzzNumbers[int64], fuzzNumbers[uint64], fuzzNumbers[float64], fuzzNumbers[float32], fuzzNumbers[int32], fuzzNumbers[uint32],
		fuzzNumbers[int16], fuzzNumbers[uint16], fuzzNumbers[int8], fuzzNumbers[uint8], fuzzNumbers[int])
}

func FuzzSortStrings(f *testing.F) {
	fuzzSorts(f, 80_000, func(t *testing.T, s source) { checkStrings(t, stringsFrom(s), s.descending) })
}

// FuzzSortRecords covers SortFunc, SortStableFunc, SortByKey, PartialSortFunc and SortByKeys.
func FuzzSortRecords(f *testing.F) {
	fuzzSorts(f, 80_000,
		func(t *testing.T, s source) { checkRowSorts(t, rowsOf(numbersFrom[int64](s)), s.descending) },
		func(t *testing.T, s source) {
			rows, names := rowsOf(numbersFrom[int64](s)), stringsFrom(s)
			for i := range rows {
				rows[i].name = names[i%len(names)]
			}
			checkTwoKeys(t, rows, s.descending)
		})
}

// FuzzArgSort also covers SortByKey, for each kind of key.
func FuzzArgSort(f *testing.F) {
	fuzzSorts(f, 80_000,
		fuzzArgSort[int64], fuzzArgSort[uint64], fuzzArgSort[float64], fuzzArgSort[float32],
		fuzzArgSort[int32], fuzzArgSort[uint16], fuzzArgSort[int8],
		func(t *testing.T, s source) { checkArgSort(t, stringsFrom(s), s.descending) })
}

func fuzzArgSort[E pattern.Number](t *testing.T, s source) {
	checkArgSort(t, numbersFrom[E](s), s.descending)
}

func FuzzPartialSort(f *testing.F) {
	fuzzSorts(f, 400_000,
		fuzzPartialIntegers[int64], fuzzPartialIntegers[uint64], fuzzPartialIntegers[int32], fuzzPartialIntegers[uint32],
		fuzzPartialIntegers[int16], fuzzPartialIntegers[uint8],
		func(t *testing.T, s source) { fuzzPartialSort(t, s, numbersFrom[float64](s), math.Float64bits) },
		func(t *testing.T, s source) { fuzzPartialSort(t, s, numbersFrom[float32](s), math.Float32bits) },
		func(t *testing.T, s source) {
			s.n /= 8
			fuzzPartialSort(t, s, stringsFrom(s), itself)
		})
}

func fuzzPartialIntegers[E pattern.Number](t *testing.T, s source) {
	fuzzPartialSort(t, s, numbersFrom[E](s), itself)
}

func fuzzPartialSort[E, X cmp.Ordered](t *testing.T, s source, x []E, exact func(E) X) {
	checkPartialSort(t, x, exact, s.descending, fuzzing.Length(s.Rand, len(x)+1))
}
