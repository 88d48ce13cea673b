package training

import (
	"math/rand/v2"
	"testing"

	"github.com/attune/attune/internal/algo/gemm"
	"github.com/attune/attune/internal/algo/gemm/kernel"
	"github.com/attune/attune/problem"
)

var env = problem.Env{Processors: 2, Memory: 1 << 30, L1: 32 << 10, L2: 512 << 10, L3: 32 << 20}

func TestOneWrongElementFailsTheCheck(t *testing.T) {
	recipe := draw(problem.Draw{Env: env, Rand: rand.New(rand.NewPCG(2, 2))})
	x := newProduct[float32](problem.Input{Recipe: recipe, Size: 1e5}, 0, nil)
	x.run(nil)
	x.c.Data[x.c.Cols-1]++
	if x.check() == nil {
		t.Error("the check passed")
	}
}

func TestEveryNumberIsSwept(t *testing.T) {
	swept := map[string]bool{"grain": true, "stencil": true, "block": true} // left to the search
	for _, s := range sweeps() {
		for _, name := range s.Parameters {
			swept[name] = true
		}
		for _, in := range s.Inputs {
			if m, n, k := dimensions(in, kernel.Float32); int64(m*n*k) != in.Size {
				t.Errorf("%v is %d×%d×%d", in.Recipe, m, n, k)
			}
		}
	}
	for _, p := range gemm.Problem.Declaration().Parameters {
		if p.Values == nil && !swept[p.Name] {
			t.Errorf("no sweep has %s", p.Name)
		}
	}
}

func TestLargestInputsFitTheMemory(t *testing.T) {
	rng := rand.New(rand.NewPCG(3, 3))
	for _, memory := range []int64{32 << 20, 1 << 30} {
		small := env
		small.Memory = memory
		_, greatest := sizes(small)
		for range 500 {
			in := problem.Input{Recipe: draw(problem.Draw{Env: small, Rand: rng, Role: problem.Validation}), Size: greatest * 3 / 2}
			m, n, k := dimensions(in, kernel.Complex128)
			if bytes := int64(m*n+m*k+k*n) * 16; bytes > memory/4 {
				t.Fatalf("%v is %d×%d×%d, or %d bytes", in.Recipe, m, n, k, bytes)
			}
		}
	}
}

func TestPaperSuiteIsSquaresOfDoubles(t *testing.T) {
	paper, rng := env, rand.New(rand.NewPCG(4, 4))
	paper.Suite = paperSuite
	for range 50 {
		recipe := draw(problem.Draw{Env: paper, Rand: rng})
		m, n, k := dimensions(problem.Input{Recipe: recipe, Size: 1e6}, kernel.Float64)
		if name := recipe.Enum("type"); m != 100 || n != 100 || k != 100 || name != "float64" && name != "complex128" {
			t.Fatalf("%v is %d×%d×%d", recipe, m, n, k)
		}
	}
}
