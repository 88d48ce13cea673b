package palgo_test

import (
	"fmt"
	"math/rand/v2"
	"runtime"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/attune/attune/internal/algo/gemm/gemmtest"
	"github.com/attune/attune/palgo"
)

func ExamplePack() {
	// A layer's weights, with a row for each of its two outputs.
	weights := palgo.Matrix[float32]{Rows: 2, Cols: 3, Stride: 3, Data: []float32{1, 1, 1, 1, 0, -1}}
	layer := palgo.Pack(palgo.Trans, weights)

	out := palgo.Matrix[float32]{Rows: 1, Cols: 2, Stride: 2, Data: make([]float32, 2)}
	for _, in := range [][]float32{{1, 2, 3}, {5, 0, 1}} {
		palgo.MatMulPacked(out, palgo.Matrix[float32]{Rows: 1, Cols: 3, Stride: 3, Data: in}, layer)
		fmt.Println(out.Data)
	}
	// Output:
	// [6 -2]
	// [6 4]
}

func ExampleMatMulPacked() {
	swap := palgo.Pack(palgo.NoTrans, palgo.Matrix[float64]{Rows: 2, Cols: 2, Stride: 2, Data: []float64{0, 1, 1, 0}})
	a := palgo.Matrix[float64]{Rows: 2, Cols: 2, Stride: 2, Data: []float64{1, 2, 3, 4}}
	c := palgo.Matrix[float64]{Rows: 2, Cols: 2, Stride: 2, Data: make([]float64, 4)}
	palgo.MatMulPacked(c, a, swap, palgo.Workers(1))
	fmt.Println(c.Data)
	// Output: [2 1 4 3]
}

func TestMatMulPacked(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(5))
	testMatMulPacked[float32](t)
	testMatMulPacked[float64](t)
	testMatMulPacked[complex64](t)
	testMatMulPacked[complex128](t)
}

func testMatMulPacked[T palgo.Scalar](t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 9))
	shapes := [][3]int{{0, 200, 200}, {3, 0, 4}, {3, 70, 0}, {1, 1, 1}, {9, 1, 300}, {1, 700, 270}, {5, 66, 2700}, {19, 130, 259}, {300, 67, 100}, {4, 20, 1}}
	for range 12 {
		shapes = append(shapes, [3]int{1 + rng.IntN(14), 1 + rng.IntN(140), 1 + rng.IntN(20)})
	}
	for _, shape := range shapes {
		c := gemmtest.Random(rng, shape[0], shape[1], shape[2])
		c.TA, c.Alpha, c.Beta = 0, 1, 0
		opts := [][]palgo.Option{nil, nil, {palgo.Workers(1)}, {palgo.MaxScratch(0)}, {palgo.Algorithm("summa")}}[rng.IntN(5)]
		err := gemmtest.Check(c, func(x *gemmtest.Operands[T]) {
			b := palgo.Pack(palgo.Transpose(x.TB), palgo.Matrix[T](x.B), opts...)
			saved := slices.Clone(x.B.Data)
			clear(x.B.Data)
			palgo.MatMulPacked(palgo.Matrix[T](x.C), palgo.Matrix[T](x.A), b, opts...)
			copy(x.B.Data, saved)
		})
		if err != nil {
			t.Error(err)
		}
	}
}

func TestMatMulPackedReproducesMatMulForManyCallers(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(4))
	rng := rand.New(rand.NewPCG(2, 9))
	noise := func(_, _ int) float64 { return rng.NormFloat64() }
	for _, n := range []int{3, 70} {
		a, b, want := matrixOf(9, 2300, noise), matrixOf(2300, n, noise), matrixFull(9, n, 0.0)
		palgo.MatMul(want, a, b, palgo.Reproducible())
		plain, fixed := palgo.Pack(palgo.NoTrans, b), palgo.Pack(palgo.NoTrans, b, palgo.Reproducible())
		var callers sync.WaitGroup
		for workers := range 4 {
			callers.Go(func() {
				c, d := matrixFull(9, n, 0.0), matrixFull(9, n, 0.0)
				palgo.MatMulPacked(c, a, plain, palgo.Workers(workers), palgo.Reproducible())
				palgo.MatMulPacked(d, a, fixed, palgo.Workers(workers))
				if !slices.Equal(c.Data, want.Data) || !slices.Equal(d.Data, want.Data) {
					t.Errorf("%d columns on %d workers give other bits", n, workers)
				}
			})
		}
		callers.Wait()
	}
}

func TestPackRefusesBadMatrices(t *testing.T) {
	a, b, c := matrixFull(2, 70, 1.0), matrixFull(70, 70, 1.0), matrixFull(2, 70, 7.0)
	short, packed := b, palgo.Pack(palgo.NoTrans, b)
	short.Data = b.Data[1:]
	for want, call := range map[string]func(){
		"none of NoTrans":                     func() { palgo.Pack(3, b) },
		"B has too little data":               func() { palgo.Pack(palgo.Trans, short) },
		"B has a negative dimension":          func() { palgo.Pack(palgo.NoTrans, palgo.Matrix[float64]{Rows: -1}) },
		"B is nil":                            func() { palgo.MatMulPacked(c, a, nil) },
		"do not match (A is 2×70, B is 0×0":   func() { palgo.MatMulPacked(c, a, new(palgo.Packed[float64])) },
		"(A is 70×70, B is 70×70, C is 2×70)": func() { palgo.MatMulPacked(c, b, packed) },
		"C overlaps A":                        func() { palgo.MatMulPacked(c, c, packed) },
	} {
		if got := matrixPanic(call); !strings.HasPrefix(got, "palgo: ") || !strings.Contains(got, want) {
			t.Errorf("the panic is %q, want %q in it", got, want)
		}
	}
	if slices.Max(c.Data) != 7 {
		t.Error("C was written")
	}
}

func TestMatMulPackedAllocatesNothing(t *testing.T) {
	withoutInstall(t)
	a, b, c := matrixFull[float32](20, 300, 1), palgo.Pack(palgo.Trans, matrixFull[float32](200, 300, 1)), matrixFull[float32](20, 200, 0)
	if allocs := testing.AllocsPerRun(5, func() { palgo.MatMulPacked(c, a, b) }); allocs != 0 {
		t.Errorf("%v allocations", allocs)
	}
	var d palgo.Decision
	palgo.MatMulPacked(c, a, b, palgo.Explain(&d))
	if d.Algorithm != "prepacked" || len(d.Parameters) == 0 {
		t.Errorf("Explain gave %+v", d)
	}
}
