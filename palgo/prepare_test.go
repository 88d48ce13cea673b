package palgo_test

import (
	"bytes"
	"math"
	"math/rand/v2"
	"runtime"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/attune/attune/internal/algo/gemm/gemmtest"
	"github.com/attune/attune/palgo"
)

// plainCalls returns the ways to compute C = A·B, by name.
func plainCalls[T palgo.Scalar]() map[string]func(c, a, b palgo.Matrix[T], opts ...palgo.Option) {
	type matrix = palgo.Matrix[T]
	return map[string]func(c, a, b matrix, opts ...palgo.Option){
		"MatMul": palgo.MatMul[T],
		"Gemm": func(c, a, b matrix, opts ...palgo.Option) {
			palgo.Gemm(palgo.NoTrans, palgo.NoTrans, 1, a, b, 0, c, opts...)
		},
		"Prepare": func(c, a, b matrix, opts ...palgo.Option) {
			shape := func(m matrix) matrix { return matrix{Rows: m.Rows, Cols: m.Cols, Stride: m.Stride} }
			palgo.Prepare(shape(c), shape(a), shape(b), opts...).MatMul(c.Data, a.Data, b.Data)
		},
		"MatMulBatch": func(c, a, b matrix, opts ...palgo.Option) {
			palgo.MatMulBatch([]matrix{c}, []matrix{a}, []matrix{b}, opts...)
		},
	}
}

func TestPlainProducts(t *testing.T) {
	testPlainProducts[float32](t)
	testPlainProducts[float64](t)
	testPlainProducts[complex64](t)
	testPlainProducts[complex128](t)
}

func testPlainProducts[T palgo.Scalar](t *testing.T) {
	rng := rand.New(rand.NewPCG(6, 6))
	shapes := [][3]int{{0, 3, 4}, {3, 0, 4}, {3, 4, 0}, {4, 4, 4}, {1, 128, 32}, {70, 65, 66}}
	for range 10 {
		shapes = append(shapes, [3]int{1 + rng.IntN(40), 1 + rng.IntN(40), 1 + rng.IntN(40)})
	}
	for name, multiply := range plainCalls[T]() {
		for i, s := range shapes {
			option := []palgo.Option{{}, palgo.Workers(1), palgo.Reproducible(), palgo.Algorithm("packed"), {}}[i%5]
			err := gemmtest.Check(gemmtest.Case{M: s[0], N: s[1], K: s[2], Alpha: 1, Gap: i % 3}, func(x *gemmtest.Operands[T]) {
				multiply(palgo.Matrix[T](x.C), palgo.Matrix[T](x.A), palgo.Matrix[T](x.B), option)
			})
			if err != nil {
				t.Errorf("%s: %v", name, err)
			}
		}
	}
}

func TestPlainProductsAgreeInBitsAndDecision(t *testing.T) {
	rng := rand.New(rand.NewPCG(7, 7))
	noise := func(_, _ int) float64 { return rng.NormFloat64() }
	for _, s := range [][3]int{{3, 4, 4}, {3, 2, 50}, {20, 9, 64}, {4, 70, 300}} {
		a, b := matrixOf(s[0], s[2], noise), matrixOf(s[2], s[1], noise)
		for _, options := range [][2][]palgo.Option{
			{nil, nil},
			{{palgo.Reproducible(), palgo.Algorithm("packed")}, {palgo.Reproducible()}},
		} {
			var want, got palgo.Decision
			first := matrixFull(s[0], s[1], 0.0)
			palgo.MatMul(first, a, b, append(options[1], palgo.Explain(&want))...)
			palgo.MatMul(first, a, b, options[0]...)
			for name, multiply := range plainCalls[float64]() {
				c := matrixFull(s[0], s[1], 0.0)
				multiply(c, a, b, append(options[1], palgo.Explain(&got))...)
				if !slices.Equal(c.Data, first.Data) {
					t.Errorf("%s gives other bits for %v with %d options", name, s, len(options[1]))
				}
				if got.Problem != "matmul" || got.Algorithm != want.Algorithm || got.Workers != want.Workers {
					t.Errorf("%s explains %v as %+v, want %+v", name, s, got, want)
				}
			}
		}
	}
}

func TestPlainProductsRefuseBadMatrices(t *testing.T) {
	type matrix = palgo.Matrix[float32]
	for _, spoil := range []struct {
		want string
		do   func(a, b, c *matrix)
	}{
		{"do not match", func(_, _, c *matrix) { c.Rows-- }},
		{"do not match", func(_, b, _ *matrix) { b.Rows-- }},
		{"do not match", func(_, b, _ *matrix) { b.Cols-- }},
		{"negative dimension", func(a, _, c *matrix) { a.Rows, c.Rows = -2, -2 }},
		{"A has a stride", func(a, _, _ *matrix) { a.Stride-- }},
		{"B has a stride", func(_, b, _ *matrix) { b.Stride = -4 }},
		{"C has a stride", func(_, _, c *matrix) { c.Stride = 0 }},
		{"A has too little data", func(a, _, _ *matrix) { a.Data = a.Data[1:] }},
		{"B has too little data", func(_, b, _ *matrix) { b.Data = b.Data[1:] }},
		{"C has too little data", func(_, _, c *matrix) { c.Data = c.Data[1:] }},
		{"B has too little data", func(_, b, _ *matrix) { b.Stride = math.MaxInt/2 + 1 }},
		{"A has too little data", func(a, _, _ *matrix) { a.Data = nil }},
		{"C overlaps A", func(a, _, c *matrix) { a.Data = c.Data[len(c.Data)-1 : cap(c.Data)] }},
		{"C overlaps B", func(_, b, c *matrix) { b.Data, c.Data = c.Data[:cap(c.Data)], c.Data[len(b.Data)-1:cap(c.Data)] }},
	} {
		for name, multiply := range plainCalls[float32]() {
			for _, n := range []int{3, 5, 20} {
				a, b, c := matrixFull[float32](n, n, 1), matrixFull[float32](n, n, 1), matrixFull[float32](2*n, n, 7)
				data := c.Data
				c.Rows, c.Data = n, data[:n*n]
				spoil.do(&a, &b, &c)
				got := matrixPanic(func() { multiply(c, a, b) })
				if !strings.HasPrefix(got, "palgo: ") || !strings.Contains(got, spoil.want) || slices.Min(data) != 7 || slices.Max(data) != 7 {
					t.Errorf("%s of %d³ panics with %q, want %q in it and C unchanged", name, n, got, spoil.want)
				}
			}
		}
	}
	for name, p := range map[string]*palgo.Product[float32]{"zero": {}, "nil": nil} {
		if got := matrixPanic(func() { p.MatMul(nil, nil, nil) }); !strings.HasPrefix(got, "palgo: ") || !strings.Contains(got, "Prepare") {
			t.Errorf("a %s Product panics with %q", name, got)
		}
	}
}

func TestProductPanicsExactlyWhenViewsShareAnElement(t *testing.T) {
	rng := rand.New(rand.NewPCG(8, 8))
	array := make([]float64, 60)
	for range 3000 {
		m, n, k := 1+rng.IntN(5), 1+rng.IntN(3), 1+rng.IntN(3)
		a, read := viewIn(array, rng.IntN(20), m, k, rng.IntN(2)*rng.IntN(5))
		c, written := viewIn(array, rng.IntN(20), m, n, rng.IntN(2)*rng.IntN(5))
		b := matrixFull(k, n, 0.0)
		shared := slices.ContainsFunc(read, func(cell int) bool { return slices.Contains(written, cell) })
		for name, multiply := range plainCalls[float64]() {
			if got := matrixPanic(func() { multiply(c, a, b) }); shared != (got != "") {
				t.Fatalf("%s with A at %v and C at %v: the panic is %q", name, read, written, got)
			}
		}
	}
}

// viewIn returns a view of the array, and the places of its elements.
func viewIn(array []float64, start, rows, cols, gap int) (m palgo.Matrix[float64], cells []int) {
	m = palgo.Matrix[float64]{Rows: rows, Cols: cols, Stride: cols + gap, Data: array[start:]}
	for i := range rows * cols {
		cells = append(cells, start+i/cols*m.Stride+i%cols)
	}
	return m, cells
}

func TestProductsAndBatchesHaveManyCallers(t *testing.T) {
	for _, n := range []int{5, 70} {
		ones := matrixFull(n, n, 1.0)
		p := palgo.Prepare(ones, ones, ones)
		var callers sync.WaitGroup
		for i := range 4 {
			callers.Go(func() {
				a, c, d := matrixFull(n, n, float64(i)), matrixFull(n, n, 0.0), matrixFull(n, n, 0.0)
				p.MatMul(c.Data, a.Data, ones.Data)
				palgo.MatMulBatch([]palgo.Matrix[float64]{d}, []palgo.Matrix[float64]{a}, []palgo.Matrix[float64]{ones})
				if want := matrixFull(n, n, float64(i*n)); !slices.Equal(c.Data, want.Data) || !slices.Equal(d.Data, want.Data) {
					t.Errorf("caller %d has a wrong product of %d³", i, n)
				}
			})
		}
		callers.Wait()
	}
}

func TestAProductIsRecorded(t *testing.T) {
	a, c := matrixFull(3, 3, 1.0), matrixFull(3, 3, 0.0)
	p := palgo.Prepare(c, a, a)
	var out bytes.Buffer
	stop := palgo.Record(&out)
	p.MatMul(c.Data, a.Data, a.Data)
	if err := stop(); err != nil || !strings.Contains(out.String(), "Product.MatMul") || c.Data[8] != 3 {
		t.Errorf("C is %v, the error %v, and the record:\n%s", c.Data, err, &out)
	}
}

// A testBatch is products of small whole numbers.
type testBatch struct{ c, a, b []palgo.Matrix[float64] }

func (x *testBatch) add(c, a, b palgo.Matrix[float64]) {
	x.c, x.a, x.b = append(x.c, c), append(x.a, a), append(x.b, b)
}

// check runs the batch, whose matrices are views of the array, and compares the
// whole array with what plain loops make of it. It returns the batch's workers.
func (x *testBatch) check(t *testing.T, array []float64, opts ...palgo.Option) int {
	t.Helper()
	for i := range array {
		array[i] = float64(i*i%7 - 3)
	}
	before := slices.Clone(array)
	for i, c := range x.c {
		a, b := x.a[i], x.b[i]
		for cell := range c.Rows * c.Cols {
			row, col, sum := cell/c.Cols, cell%c.Cols, 0.0
			for p := range a.Cols {
				sum += a.Data[row*a.Stride+p] * b.Data[p*b.Stride+col]
			}
			c.Data[row*c.Stride+col] = sum
		}
	}
	want := slices.Clone(array)
	copy(array, before)
	var d palgo.Decision
	palgo.MatMulBatch(x.c, x.a, x.b, append(opts, palgo.Explain(&d))...)
	if !slices.Equal(array, want) {
		t.Fatalf("the batch is wrong on %d workers", d.Workers)
	}
	return d.Workers
}

func TestBatchOfMixedShapes(t *testing.T) {
	withoutInstall(t)
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(2))
	rng := rand.New(rand.NewPCG(9, 9))
	array, used := make([]float64, 1<<19), 0
	next := func(rows, cols int) palgo.Matrix[float64] {
		m, _ := viewIn(array, used, rows, cols, rng.IntN(2))
		used += rows * m.Stride
		return m
	}
	var x testBatch
	for i := range 1500 {
		m, n, k := rng.IntN(9), rng.IntN(9), rng.IntN(9)
		switch i {
		case 10:
			m, n, k = 70, 70, 70
		case 20:
			m, n, k = 170, 170, 170 // takes a turn of its own
		}
		x.add(next(m, n), next(m, k), next(k, n))
	}
	if many, one := x.check(t, array[:used]), x.check(t, array[:used], palgo.Workers(1)); many != 2 || one != 1 {
		t.Errorf("the batch had %d workers, and %d under Workers(1)", many, one)
	}
}

// Blocks of one matrix interleave. One more product then writes or reads anywhere.
func TestBatchRunsInTurnExactlyWhenProductsMeet(t *testing.T) {
	withoutInstall(t)
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(2))
	const side, across, count = 16, 20, 600
	rng := rand.New(rand.NewPCG(10, 10))
	array := make([]float64, side*side*(3*count+2))
	input, _ := viewIn(array, len(array)-side*side, side, side, 0)
	var x testBatch
	written := map[int]bool{}
	for _, i := range rng.Perm(count) {
		const stride = across * (side + 3)
		c, cells := viewIn(array, i/across*side*stride+i%across*(side+3), side, side, stride-side)
		x.add(c, input, input)
		for _, cell := range cells {
			written[cell] = true
		}
	}
	alone, _ := viewIn(array, len(array)-2*side*side, 1, 2, 0)
	one, _ := viewIn(array, len(array)-1, 1, 1, 0)
	for round := range 12 {
		start := 19*rng.IntN(9000) + 15 + round%4 // at the end of a row, in the gap, or at the start of the next
		odd, _ := viewIn(array, start, 1, 2, 0)
		y := testBatch{slices.Clone(x.c), slices.Clone(x.a), slices.Clone(x.b)}
		if pair, _ := viewIn(array, len(array)-2, 1, 2, 0); round%3 == 0 {
			y.add(odd, one, pair)
		} else {
			y.add(alone, one, odd)
		}
		if meet, workers := written[start] || written[start+1], y.check(t, array); meet != (workers == 1) {
			t.Errorf("round %d: products meet: %v; workers: %d", round, meet, workers)
		}
		if testing.Short() && round == 1 {
			break
		}
	}
}

func TestBatchOfOneShapeInThreeArrays(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(2))
	for _, s := range [][3]int{{3, 3, 3}, {5, 9, 2}} {
		const count, room = 5000, 45
		array := make([]float64, 3*count*room)
		var x testBatch
		for i := range count {
			c, _ := viewIn(array, i*room, s[0], s[1], 0)
			a, _ := viewIn(array, (count+i)*room, s[0], s[2], 1)
			b, _ := viewIn(array, (2*count+i)*room, s[2], s[1], 0)
			x.add(c, a, b)
		}
		if s[1] == 3 {
			x.a[count-1].Stride-- // which must not run by the plan of the others
		}
		x.check(t, array)
		x.c[count/2] = x.c[count/2-1]
		if workers := x.check(t, array); workers != 1 {
			t.Errorf("%v: two products wrote one C on %d workers", s, workers)
		}
	}
}

func TestARepeatedBatchIsCheckedAgain(t *testing.T) {
	withoutInstall(t)
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(2))
	const count, room = 400, 600
	array := make([]float64, room*(count+3))
	layOut := func() (x testBatch) {
		for i := range count {
			c, _ := viewIn(array, room*(count-i), 12, 12, 0)
			a, _ := viewIn(array, i%3*150, 12, 12, 0)
			x.add(c, a, a)
		}
		return x
	}
	for name, change := range map[string]func(x *testBatch){
		"a C moves onto another": func(x *testBatch) { x.c[300] = x.c[100] },
		"an A moves onto a C":    func(x *testBatch) { x.a[100] = x.c[300] },
		"a B moves onto a C":     func(x *testBatch) { x.b[count-1] = x.c[0] },
		"every C reaches the next": func(x *testBatch) {
			for i := range x.c {
				x.c[i].Stride = 120
			}
		},
	} {
		x := layOut()
		for range 2 {
			if x.check(t, array) != 2 {
				t.Fatal("independent products ran in turn")
			}
		}
		change(&x)
		if x.check(t, array) != 1 {
			t.Errorf("products run side by side after %s", name)
		}
	}
}

func TestBatchRefusesBeforeItWrites(t *testing.T) {
	var x testBatch
	ones := matrixFull(2, 2, 1.0)
	for range 5000 {
		x.add(matrixFull(2, 2, 7.0), ones, ones)
	}
	x.b[4321].Data, x.a[4900] = x.b[4321].Data[:3], x.c[4900]
	for _, want := range []string{"product 4321 of the batch: B has too little data", "product 4900 of the batch: C overlaps A"} {
		if got := matrixPanic(func() { palgo.MatMulBatch(x.c, x.a, x.b) }); !strings.Contains(got, want) || x.c[0].Data[0] != 7 {
			t.Errorf("the panic is %q and C is %v, want %q and no change", got, x.c[0].Data, want)
		}
		x.b[4321] = ones
	}
	if got := matrixPanic(func() { palgo.MatMulBatch(x.c, x.a[1:], x.b) }); !strings.Contains(got, "lengths differ") {
		t.Errorf("the panic is %q", got)
	}
	palgo.MatMulBatch[float32](nil, nil, nil)
}

func TestWarmProductsAndBatchesAllocateNothing(t *testing.T) {
	withoutInstall(t)
	skipUnlessPoolsKeep(t)
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(2))
	for _, n := range []int{4, 40, 100} {
		var x testBatch
		for range 4000 / n {
			x.add(matrixFull(n, n, 0.0), matrixFull(n, n, 1.0), matrixFull(n, n, 1.0))
		}
		p := palgo.Prepare(x.c[0], x.a[0], x.b[0])
		if allocs := testing.AllocsPerRun(3, func() {
			p.MatMul(x.c[0].Data, x.a[0].Data, x.b[0].Data)
			palgo.MatMulBatch(x.c, x.a, x.b)
		}); allocs != 0 {
			t.Errorf("%d³: %v allocations", n, allocs)
		}
	}
}
