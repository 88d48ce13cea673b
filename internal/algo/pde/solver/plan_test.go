package solver

import (
	"context"
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

// noisy returns Poisson's equation on so many unknowns, and its random solution.
func noisy(t *testing.T, mx, mz int, stretch float64) (*System, []float64) {
	r, exact := rand.New(rand.NewPCG(1, 2)), make([]float64, (mx+2)*(mz+2))
	for p := range exact {
		exact[p] = 1 + r.Float64()
	}
	s := &System{N: [3]int{mx + 2, 1, mz + 2}, H: [3]float64{1, 0, stretch}, U: slices.Clone(exact), F: make([]float64, len(exact))}
	for k := 1; k <= mz; k++ {
		for p := s.Row(1, k) + 1; p <= s.Row(1, k)+mx; p++ {
			s.U[p] = 0
			s.F[p] = 2*exact[p] - exact[p-1] - exact[p+1] + (2*exact[p]-exact[p-s.N[x]]-exact[p+s.N[x]])/stretch/stretch
		}
	}
	if err := s.Survey(); err != nil {
		t.Fatal(err)
	}
	return s, exact
}

// TestStripsSolveAtOnce allows no second solution, which would hide a fault in the first.
func TestStripsSolveAtOnce(t *testing.T) {
	sides := []int{1, 2, 3, 4, 5, 9, 10, 11, 24, 25, 70}
	for i, mx := range sides {
		for k, mz := range sides {
			for _, strip := range []int{1, 4, 9, 24} {
				s, exact := noisy(t, mx, mz, []float64{1, 0.3, 7, 1e-100, 1e100}[(i+k+strip)%5])
				plan := &Plan{Algorithm: slices.Index(Algorithms, "direct"), Strip: strip, Grain: 1}
				out, err := Solve(context.Background(), s, plan, 9, 3)
				if err != nil || out.Iterations != 1 || !slices.EqualFunc(s.U, exact, func(a, b float64) bool { return math.Abs(a-b) < 1e-11 }) {
					t.Errorf("%d×%d in strips of %d: %+v, %v", mx, mz, strip, out, err)
				}
			}
		}
	}
}

func TestSlowIterationsHandOver(t *testing.T) {
	for _, name := range []string{"cg", "sor", "jacobi"} {
		s, _ := noisy(t, 250, 250, 1)
		out, err := Solve(context.Background(), s, &Plan{Algorithm: slices.Index(Algorithms, name), Patience: 16}, 7, 1)
		if err != nil || out.Rescue != "multigrid" || out.Accuracy < 7 || out.Iterations > 150 {
			t.Errorf("%s: %+v, %v", name, out, err)
		}
	}
}
