//go:build linux

package main

import (
	"cmp"
	"math/rand/v2"
	"slices"
	"strconv"

	"github.com/attune/attune/palgo"
)

// A work is a call with its input.
type work struct {
	reset        func()
	run          func() (algorithm string)
	right        func() bool
	operandBytes int
}

const (
	keys    = 100_000_000
	records = 4_000_000
	side    = 8192
	// depth stands for a k as long as the other sides. Workers split m and n, and
	// do the same for each block of k, so only the bytes packed grow with it.
	depth = 768
)

var calls = []struct {
	name    string
	prepare func() work
}{
	{"sort", numbers("", uniform)},
	{"sort/quick", numbers("quick", uniform)},
	{"sort/radix", numbers("radix", uniform)},
	{"sort/inplace", numbers("inplace", uniform)},
	{"sort/sample", numbers("sample", uniform)},
	{"sort/merge", numbers("merge", uniform)},
	{"sort/column", numbers("column", uniform)},
	{"sort/bitonic", numbers("bitonic", uniform)},
	{"sort/counting", numbers("counting", func(int) int64 { return rand.Int64N(10_000) })},
	{"sort/runs", numbers("runs", func(i int) int64 { return int64(i%(keys/16))<<20 + rand.Int64N(1<<20) })},
	{"sort/local", numbers("local", func(i int) int64 { return int64(i) + rand.Int64N(50) })},
	{"sort/extract", numbers("extract", func(i int) int64 {
		if rand.N(100) == 0 {
			return rand.Int64N(keys)
		}
		return int64(i)
	})},
	{"strings", func() work {
		word := func(int) string { return strconv.FormatUint(rand.Uint64(), 36) }
		return sorting(records, word, cmp.Compare, palgo.Sort[[]string])
	}},
	{"sortfunc", func() work {
		return sorting(records, uniform, cmp.Compare, func(x []int64, o ...palgo.Option) {
			palgo.SortFunc(x, cmp.Compare, append(o, palgo.Concurrent())...)
		})
	}},
	{"sortkeys", func() work {
		return sorting(records, uniform, cmp.Compare, func(x []int64, o ...palgo.Option) {
			palgo.SortByKey(x, func(k int64) int64 { return k }, append(o, palgo.Concurrent())...)
		})
	}},
	{"matmul", product("", side, side, depth)},
	{"matmul/packed", product("packed", side, side, depth)},
	{"matmul/packb", product("packb", side, side, depth)},
	{"matmul/skinny", product("skinny", 16, side, side)},
	{"matmul/matvec", product("matvec", side, 1, side)},
}

func uniform(int) int64 { return rand.Int64() }

// forcing returns the options that force an algorithm, unless its name is empty.
func forcing(algorithm string, opts ...palgo.Option) []palgo.Option {
	if algorithm == "" {
		return opts
	}
	return append(opts, palgo.Algorithm(algorithm))
}

func numbers(algorithm string, key func(i int) int64) func() work {
	return func() work {
		return sorting(keys, key, cmp.Compare, func(x []int64, o ...palgo.Option) { palgo.Sort(x, forcing(algorithm, o...)...) })
	}
}

func sorting[E any](n int, element func(i int) E, compare func(a, b E) int, sort func([]E, ...palgo.Option)) work {
	input, x := make([]E, n), make([]E, n)
	for i := range input {
		input[i] = element(i)
	}
	return work{
		reset: func() { copy(x, input) },
		run: func() string {
			var d palgo.Decision
			sort(x, palgo.Explain(&d))
			return d.Algorithm
		},
		right: func() bool { return slices.IsSortedFunc(x, compare) },
	}
}

func product(algorithm string, m, n, k int) func() work {
	ones := func(rows, cols int) palgo.Matrix[float64] {
		return palgo.Matrix[float64]{Rows: rows, Cols: cols, Stride: cols, Data: slices.Repeat([]float64{1}, rows*cols)}
	}
	return func() work {
		c, a, b := ones(m, n), ones(m, k), ones(k, n)
		return work{
			reset: func() { clear(c.Data) },
			run: func() string {
				var d palgo.Decision
				palgo.MatMul(c, a, b, forcing(algorithm, palgo.Explain(&d))...)
				return d.Algorithm
			},
			right:        func() bool { return !slices.ContainsFunc(c.Data, func(sum float64) bool { return sum != float64(k) }) },
			operandBytes: 8 * (m + n) * k,
		}
	}
}
