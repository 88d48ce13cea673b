// Command server measures how palgo treats the rest of a process: its sockets, its
// busy goroutines and its memory. It prints Markdown tables. See ../README.md.
package main

import (
	"math/rand/v2"
	"slices"

	"github.com/attune/attune/bench/internal/harness"
)

func main() { harness.Main(run) }

func run(s *harness.Session) error {
	if s.Job != "" {
		return s.Reply(firstSortBytes())
	}
	s.Print(s.Setup())
	sockets(s)
	busyNeighbours(s)
	retained(s)
	firstSort(s)
	return s.Finish()
}

func random[E any](n int, draw func(*rand.Rand) E) []E {
	r, x := rand.New(rand.NewPCG(1, uint64(n))), make([]E, n)
	for i := range x {
		x[i] = draw(r)
	}
	return x
}

// sorting returns a contestant that sorts a copy of input.
func sorting[E any](name string, input []E, sort func([]E), compare func(a, b E) int) harness.Contestant {
	x := make([]E, len(input))
	return harness.Timed(name, 1, func() { copy(x, input) }, func() { sort(x) },
		harness.Expect("not in order", func() bool { return slices.IsSortedFunc(x, compare) }))
}

func milliseconds(seconds float64) string { return harness.Number(1e3 * seconds) }
