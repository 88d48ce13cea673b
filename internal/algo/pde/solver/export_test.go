package solver

import (
	"context"
	"math"
	"runtime"
	"slices"
	"time"
)

// PlainCG returns the time and the steps that conjugate gradients without a
// preconditioner take, on all workers, to gain so many digits. They are told when
// the true error is small enough, and that costs them nothing.
func PlainCG(system System, exact []float64, digits float64) (took time.Duration, steps int, err error) {
	start := time.Now()
	if err := system.Survey(); err != nil {
		return 0, 0, err
	}
	s := newSolve(context.Background(), &system, &Plan{Grain: 8192}, runtime.GOMAXPROCS(0))
	defer s.release()
	if _, err := s.load(); err != nil {
		return 0, 0, err
	}
	m := conjugateGradients(s)
	took = time.Since(start)

	l, want, left := s.top, s.vector(), s.vector()
	guess, interior := slices.Clone(system.U), system.Interior()
	for k := 1; k <= interior[z]; k++ {
		for j := 1; j <= interior[y]; j++ {
			for i := 1; i <= interior[x]; i++ {
				p := s.Row(j, k) + i
				want[l.at(l.number([3]int{i, j, k}))] = (exact[p] - guess[p]) * s.scale
			}
		}
	}
	distance := func() float64 {
		return math.Sqrt(l.total(func(_, k int) { l.add(k, left, want, -1, l.u) }, l.dot(left, left)))
	}
	goal := distance() * math.Pow(10, -digits)
	// Looking at the error empties the caches, so far from the goal it is rare.
	for now := distance(); now > goal; now = distance() {
		start = time.Now()
		for range int(min(50, 1+20*math.Log10(now/goal))) {
			m.step()
			steps++
		}
		took += time.Since(start)
	}
	return took, steps, nil
}
