package main

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/attune/attune/bench/internal/harness"
	"github.com/attune/attune/bench/internal/peer"
	"github.com/attune/attune/bench/internal/shapes"
	"github.com/attune/attune/palgo"
)

func TestCheck(t *testing.T) {
	var p pool
	for _, s := range []shapes.Shape{{M: 3, N: 5, K: 7}, {M: 9, N: 2, K: 4, TransA: true}, {M: 6, N: 11, K: 1, TransB: true}} {
		checkBatch(t, newBatch[float32, float32](&p, s))
		checkBatch(t, newBatch[float64, float64](&p, s))
		checkBatch(t, newBatch[complex64, float32](&p, s))
		checkBatch(t, newBatch[complex128, float64](&p, s))
	}
	for _, transposed := range []bool{false, true} { // large enough to be checked in parallel
		checkBatch(t, newBatch[float32, float32](&p, shapes.Shape{M: 2, N: 1001, K: 1100, TransB: transposed}))
	}
}

// checkBatch expects gonum's product, and BLIS's if it is built in, to pass the
// check, and an idle or slightly wrong contestant to fail.
func checkBatch[T palgo.Scalar, F float](t *testing.T, x *batch[T, F]) {
	multipliers := []func(){func() { x.gonum().Run() }}
	if lib, _ := peer.BLIS.Load(new(harness.Table)); lib != nil {
		multipliers = append(multipliers, func() { peer.Gemm(lib, x.Shape, x.a, x.b, x.c, 1, 1) })
	}
	for i, multiply := range multipliers {
		x.spoil()
		if x.check() == nil {
			t.Errorf("%T %v: no product passes", x.c, x.Shape)
		}
		multiply()
		if err := x.check(); err != nil {
			t.Errorf("%T %v, contestant %d: %v", x.c, x.Shape, i, err)
		}
		x.c[len(x.c)-1]++
		if x.check() == nil {
			t.Errorf("%T %v: a wrong product passes", x.c, x.Shape)
		}
	}
}

func TestReadShapes(t *testing.T) {
	read := func(rows string) ([]shapes.Shape, error) {
		path := filepath.Join(t.TempDir(), "shapes.csv")
		if err := os.WriteFile(path, []byte("set,m,n,k,transA,transB\n"+rows), 0o600); err != nil {
			t.Fatal(err)
		}
		return shapes.Read(path)
	}
	got, err := read("a,100,2,30,true,false\nb,100,2,30,true,false\nc,5000,5000,5000,false,false\n")
	if want := []shapes.Shape{{M: 2, N: 100, K: 30, TransB: true}}; err != nil || !slices.Equal(got, want) {
		t.Errorf("got %v, %v; want %v", got, err, want)
	}
	if _, err := read("a,1,1,1,false,false\na,1,0,1,false,false\n"); err == nil || !strings.Contains(err.Error(), "shapes.csv:3") {
		t.Errorf("a zero dimension gives %v", err)
	}
}

func FuzzParseShape(f *testing.F) {
	for _, s := range shapes.Skinny() {
		f.Add(s.String())
	}
	f.Add("0x1x99999999999999999999")
	f.Fuzz(func(t *testing.T, text string) {
		s, err := shapes.Parse(text)
		if err != nil {
			return
		}
		if again, err := shapes.Parse(s.String()); err != nil || again != s || min(s.M, s.N, s.K) < 1 {
			t.Errorf("%q reads as %v, and that as %v, %v", text, s, again, err)
		}
	})
}
