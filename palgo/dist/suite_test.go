package dist_test

// The checks in this file run on every rank, of goroutines or of MPI.

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"math/cmplx"
	"math/rand/v2"
	"slices"
	"sync"

	"github.com/attune/attune/internal/algo/gemm/gemmtest"
	"github.com/attune/attune/internal/algo/sort/numbers/kernel"
	"github.com/attune/attune/internal/algo/sort/numbers/pattern"
	"github.com/attune/attune/palgo"
	"github.com/attune/attune/palgo/dist"
)

// sharings holds ways to cut n elements: each returns where a rank's share begins.
var sharings = []func(n, rank, ranks int) int{
	func(n, rank, ranks int) int { return n * rank / ranks },
	func(n, rank, ranks int) int { return n * rank * rank / (ranks * ranks) },
	func(n, rank, ranks int) int { return n * (rank / ranks) },                  // all on the last
	func(n, rank, ranks int) int { return n * min(rank+rank%2, ranks) / ranks }, // every other one empty
}

// A sortCase is a sort of any element type.
type sortCase struct {
	pattern.Pattern
	n, sharing int
	algorithm  string
	descending bool
	seed       uint64
}

func randomSortCase(rng *rand.Rand, n int, algorithm string) sortCase {
	return sortCase{
		Pattern: pattern.Pattern{
			Distribution: pattern.Distributions[rng.IntN(len(pattern.Distributions))], Spread: []float64{0.001, 1, 100}[rng.IntN(3)],
			Distinct: []int{1, 2, 30}[rng.IntN(3)], Order: pattern.Orders[rng.IntN(2)*rng.IntN(len(pattern.Orders))], Parts: 5,
		},
		n: n, sharing: rng.IntN(len(sharings)), algorithm: algorithm, descending: rng.IntN(4) == 0, seed: rng.Uint64(),
	}
}

// extremes returns E's bit patterns next to zero and to the sign bit, which for
// floats are both zeros and NaNs of both signs.
func extremes[E dist.Number]() []E {
	x := make([]E, 4)
	raw := kernel.View[byte](x)
	size := len(raw) / 4
	for i := range size {
		raw[size+i], raw[2*size+i] = 0xff, 0xff
	}
	raw[3*size-1], raw[4*size-1] = 0x7f, 0x80
	return x
}

// inputs holds the keys of each case, which the ranks of one process share.
var inputs sync.Map

func keysOf[E dist.Number](k sortCase) []E {
	once, _ := inputs.LoadOrStore(fmt.Sprintf("%T %v", E(0), k), sync.OnceValue(func() []E {
		all := make([]E, k.n)
		pattern.Fill(all, k.Pattern, k.seed)
		if k.seed%3 == 0 {
			copy(all[k.n/2:], slices.Repeat(extremes[E](), 3))
		}
		return all
	}))
	return once.(func() []E)()
}

func checkSort[E dist.Number](c *dist.Comm, k sortCase) error {
	all := keysOf[E](k)
	start := sharings[k.sharing]
	s := dist.NewSlice(c, slices.Clone(all[start(k.n, c.Rank(), c.Size()):start(k.n, c.Rank()+1, c.Size())]))
	var d palgo.Decision
	opts := []palgo.Option{palgo.Algorithm(k.algorithm), palgo.Explain(&d), palgo.Workers(1 + int(k.seed>>8%2))}
	if k.descending {
		opts = append(opts, palgo.Descending())
	}
	dist.Sort(s, opts...)

	applies := k.algorithm == "radix" || len(kernel.View[byte](make([]E, 1))) >= 4 &&
		(k.algorithm == "sample" || k.n/c.Size() >= 2*c.Size()*c.Size())
	if applies != (d.Algorithm == k.algorithm) {
		return fmt.Errorf("%T %+v: %s ran", all, k, d.Algorithm)
	}
	if want := (k.n + c.Size() - 1 - c.Rank()) / c.Size(); len(s.Local) != want {
		return fmt.Errorf("%T %+v: the share is %d, want %d", all, k, len(s.Local), want)
	}
	got := s.Gather(0)
	if c.Rank() != 0 {
		return nil
	}
	inputs.Delete(fmt.Sprintf("%T %v", E(0), k))
	if k.descending {
		slices.Reverse(got)
	}
	if !slices.IsSortedFunc(got, cmp.Compare) || fingerprint(got) != fingerprint(all) {
		return fmt.Errorf("%T %+v: the result is out of order, or holds other keys", all, k)
	}
	return nil
}

// fingerprint depends on every bit of every element, and not on their order.
func fingerprint[E dist.Number](x []E) (sum uint64) {
	for i := range x {
		var word [1]uint64
		copy(kernel.View[byte](word[:]), kernel.View[byte](x[i:i+1]))
		sum += pattern.Mix(word[0] + 1)
	}
	return sum
}

// checkSorts runs every algorithm on every type, with random patterns and shares.
func checkSorts(c *dist.Comm, lengths ...int) error {
	type named uint32
	checks := []func(*dist.Comm, sortCase) error{
		checkSort[int64], checkSort[float64], checkSort[int32], checkSort[float32], checkSort[uint64], checkSort[named],
	}
	rng := rand.New(rand.NewPCG(uint64(c.Size()), 1))
	for i, n := range lengths {
		for _, algorithm := range palgo.Algorithms("distsort") {
			if err := checks[(i+c.Size())%len(checks)](c, randomSortCase(rng, n, algorithm)); err != nil {
				return err
			}
		}
	}
	return errors.Join(
		checkSort[int8](c, randomSortCase(rng, 3000, "radix")), checkSort[uint8](c, randomSortCase(rng, 7, "sample")),
		checkSort[int16](c, randomSortCase(rng, 3000, "column")))
}

// A productCase is C += A·B of any element type.
type productCase struct {
	dist.Layout
	m, n, k   int
	algorithm string
	seed      uint64
}

// checkProduct compares with a naive product in complex128, within the
// componentwise bound on rounding errors.
func checkProduct[T palgo.Scalar](c *dist.Comm, p productCase) error {
	root, rng := int(p.seed%uint64(c.Size())), rand.New(rand.NewPCG(p.seed, 2))
	random := func(rows, cols int) (m palgo.Matrix[T]) {
		if c.Rank() == root {
			m = palgo.Matrix[T]{Rows: rows, Cols: cols, Stride: cols + 1, Data: make([]T, rows*(cols+1))}
			for i := range m.Data {
				m.Data[i] = gemmtest.NaN[T]()
				if i%m.Stride < cols {
					m.Data[i] = gemmtest.Narrow[T](complex(rng.NormFloat64(), rng.NormFloat64()))
				}
			}
		}
		return m
	}
	a, b, before := random(p.m, p.k), random(p.k, p.n), random(p.m, p.n)
	sum := dist.ScatterMatrix(c, root, before, p.Layout)
	var d palgo.Decision
	dist.MulAdd(sum, dist.ScatterMatrix(c, root, a, p.Layout), dist.ScatterMatrix(c, root, b, p.Layout), palgo.Algorithm(p.algorithm), palgo.Explain(&d))
	got := sum.Gather(root)
	if d.Algorithm != p.algorithm || got.Rows != before.Rows || got.Cols != before.Cols {
		return fmt.Errorf("%T %+v: %s ran, and gave %d×%d", got, p, d.Algorithm, got.Rows, got.Cols)
	}
	unit := 0x1p-53
	if gemmtest.Narrow[T](1+0x1p-30) == 1 {
		unit = 0x1p-24
	}
	at := func(m palgo.Matrix[T], i, j int) complex128 { return gemmtest.Widen(m.Data[i*m.Stride+j]) }
	for i := range got.Rows {
		for j := range got.Cols {
			want := at(before, i, j)
			scale := cmplx.Abs(want)
			for k := range p.k {
				term := at(a, i, k) * at(b, k, j)
				want, scale = want+term, scale+math.Abs(real(term))+math.Abs(imag(term))
			}
			if !(cmplx.Abs(at(got, i, j)-want) <= 4*float64(p.k+2)*unit*scale) {
				return fmt.Errorf("%T %+v: C[%d,%d] = %v, want %v", got, p, i, j, at(got, i, j), want)
			}
		}
	}
	return nil
}

var productChecks = []func(*dist.Comm, productCase) error{
	checkProduct[float64], checkProduct[complex128], checkProduct[float32], checkProduct[complex64],
}

// checkProducts runs every algorithm on every stencil, so many times. The deep
// products take several rounds.
func checkProducts(c *dist.Comm, times int) error {
	rng := rand.New(rand.NewPCG(uint64(c.Size()), 3))
	for p := 1; p <= c.Size(); p++ {
		for i := 0; i < times && c.Size()%p == 0; i++ {
			for _, algorithm := range palgo.Algorithms("distmatmul") {
				k := productCase{
					Layout: dist.Layout{P: p, Q: c.Size() / p, Block: []int{1, 2, 3, 16, 700, math.MaxInt}[rng.IntN(6)]},
					m:      rng.IntN(40), n: rng.IntN(40), k: rng.IntN(100), algorithm: algorithm, seed: rng.Uint64(),
				}
				if i%2 == 0 {
					k.Block, k.m, k.n, k.k = min(k.Block, 700), 1+k.m/4, 1+k.n/4, 900*min(c.Size(), 12)+k.k
				}
				if err := productChecks[rng.IntN(4)](c, k); err != nil {
					return err
				}
			}
		}
	}
	return nil
}

// checkAll is every check of results.
func checkAll(c *dist.Comm, times int) error {
	// Column sort applies from 2·ranks³ keys on.
	least := 2 * c.Size() * c.Size() * c.Size()
	lengths := []int{0, c.Size() - 1, least + c.Size()/2}
	for i := 1; i < times; i++ {
		lengths = append(lengths, i, least-1, least, least+997*i*i)
	}
	if err := checkSorts(c, lengths...); err != nil {
		return err
	}
	return checkProducts(c, times)
}
