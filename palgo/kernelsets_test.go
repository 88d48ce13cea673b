package palgo_test

import (
	"cmp"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/attune/attune/internal/run/machine"
	"github.com/attune/attune/model"
	"github.com/attune/attune/palgo"
)

// A predictor from another host may name a set that this processor lacks. Under an
// emulator of such a processor, one instruction of that set ends the test.
func TestPredictorsMayNameAnyKernelSet(t *testing.T) {
	before := explainSort(t).Model
	for _, named := range []machine.KernelSet{machine.AVX2, machine.AVX512} {
		kernels := " kernels=" + named.String()
		models := []*model.Model{always("sort", "quick"+kernels), always("matmul", "packed"+kernels)}
		t.Run(named.String()+"/loaded", func(t *testing.T) {
			if err := palgo.LoadModel(modelFile(t, modelText(t, models...))); err != nil {
				t.Fatal(err)
			}
			callUnderPredictors(t, named, "loaded")
		})
		t.Run(named.String()+"/generated", func(t *testing.T) {
			withoutInstall(t)
			for _, m := range models {
				palgo.Register(forAnyHost(m))
			}
			callUnderPredictors(t, named, "generated")
		})
	}
	if after := explainSort(t).Model; after != before {
		t.Errorf("the tests that follow go by %+v, and not by %+v", after, before)
	}
}

// callUnderPredictors checks results, and that the named set runs exactly if it can.
func callUnderPredictors(t *testing.T, named machine.KernelSet, source string) {
	r := rand.New(rand.NewPCG(1, 2))
	multiplyRandom(t, r, 9) // too small to ask the predictor
	for _, d := range []palgo.Decision{sortRandom(t, r.Int32), sortRandom(t, r.Int64), sortRandom(t, r.NormFloat64), multiplyRandom(t, r, 70)} {
		i := slices.IndexFunc(d.Parameters, func(p palgo.Parameter) bool { return p.Name == "kernels" })
		if i < 0 || d.Model.Source != source || (d.Parameters[i].Value == named.String()) != named.RunsWithFMA() {
			t.Errorf("a predictor names %v, which runs here: %v; the call went by %+v", named, named.RunsWithFMA(), d)
		}
	}
}

func sortRandom[E cmp.Ordered](t *testing.T, random func() E) (d palgo.Decision) {
	x := make([]E, 3000)
	for i := range x {
		x[i] = random()
	}
	want := slices.Sorted(slices.Values(x))
	palgo.Sort(x, palgo.Explain(&d))
	if !slices.Equal(x, want) {
		t.Errorf("%T is not sorted by %+v", x, d)
	}
	return d
}

func multiplyRandom(t *testing.T, r *rand.Rand, n int) (d palgo.Decision) {
	a := palgo.Matrix[float64]{Rows: n, Cols: n, Stride: n, Data: make([]float64, n*n)}
	c := palgo.Matrix[float64]{Rows: n, Cols: n, Stride: n, Data: make([]float64, n*n)}
	for i := range a.Data {
		a.Data[i] = float64(r.IntN(9) - 4)
	}
	palgo.MatMul(c, a, a, palgo.Explain(&d))
	for i, got := range c.Data {
		want := 0.0
		for k := range n {
			want += a.Data[i/n*n+k] * a.Data[k*n+i%n]
		}
		if got != want {
			t.Fatalf("element %d is %v, want %v, by %+v", i, got, want, d)
		}
	}
	return d
}
