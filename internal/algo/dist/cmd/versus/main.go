// Versus times MPI ranks of one worker each against one process with as many
// workers, on one machine and taking turns. It exits with status 1 if a ratio is
// below its target.
//
//	go build -tags mpi ./internal/algo/dist/cmd/versus
//	mpirun -np 2 --bind-to none ./versus
package main

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"runtime"
	"slices"
	"time"

	"github.com/attune/attune/internal/algo/dist"
	"github.com/attune/attune/internal/algo/dist/product"
	"github.com/attune/attune/internal/algo/dist/sorting"
	"github.com/attune/attune/internal/algo/gemm"
	"github.com/attune/attune/internal/algo/sort/numbers/pattern"
	"github.com/attune/attune/internal/run/call"
	"github.com/attune/attune/internal/run/comm"
	"github.com/attune/attune/palgo"
)

var (
	turns     = flag.Int("turns", 7, "timed `turns` for each side")
	side      = flag.Int("side", 2048, "the `side` of the matrices")
	keys      = flag.Int("keys", 10_000_000, "the `number` of keys")
	algorithm = flag.String("algorithm", "", "force the distributed algorithm of this `name`")
)

func main() {
	flag.Parse()
	if *turns < 1 || *side < 1 || *keys < 1 {
		fmt.Fprintln(os.Stderr, "versus: -turns, -side and -keys must be at least 1")
		os.Exit(2)
	}
	missed := false
	err := dist.RunMPI(func(w *dist.World) error {
		if runtime.GOMAXPROCS(0) < w.Size() {
			return fmt.Errorf("one process has only %d processors: give mpirun --bind-to none", runtime.GOMAXPROCS(0))
		}
		if w.Rank() == 0 {
			fmt.Printf("| input | algorithm | %d ranks | one process | ratio | target |\n|---|---|--:|--:|--:|--:|\n", w.Size())
		}
		for _, newComparison := range []func(*dist.World) comparison{
			multiplying(product.Layout{P: 1, Q: w.Size(), Block: 64}), multiplying(product.Layout{P: w.Size(), Q: 1, Block: 64}),
			sortingOf[int32], sortingOf[int64], sortingOf[float64],
		} {
			met, err := newComparison(w).run(w)
			missed = missed || !met
			if err != nil {
				return err
			}
		}
		return nil
	})
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
	}
	if err != nil || missed {
		os.Exit(1)
	}
}

// A comparison is one job done both ways. Only rank 0 does it alone.
type comparison struct {
	name   string
	target float64
	reset  func()
	ranks  func(*call.Options)
	alone  func(palgo.Option)
	// agree reports on rank 0 whether both ways gave the same.
	agree func() bool
}

// run prints the median times and the median of the ratios, which is speed across
// ranks over speed alone.
func (c comparison) run(w *dist.World) (met bool, err error) {
	var (
		across, alone, ratios []float64
		decision              call.Decision
	)
	for turn := -1; turn < *turns; turn++ { // the first warms up
		o := call.Defaults()
		o.Workers, o.Algorithm = 1, *algorithm
		if turn < 0 {
			o.Explain = &decision
		}
		c.reset()
		comm.Allgather(w, true)
		start := time.Now()
		c.ranks(&o)
		comm.Allgather(w, true)
		middle := time.Now()
		if w.Rank() == 0 {
			c.alone(palgo.Workers(w.Size()))
		}
		if ours, theirs := middle.Sub(start).Seconds(), time.Since(middle).Seconds(); turn >= 0 {
			across, alone, ratios = append(across, ours), append(alone, theirs), append(ratios, theirs/ours)
		}
		comm.Allgather(comm.Idle(w.Transport), true)
	}
	agree := c.agree() // on all ranks together
	if w.Rank() != 0 {
		return true, nil
	}
	if !agree {
		return false, fmt.Errorf("%s: the results differ", c.name)
	}
	fmt.Printf("| %s | `%s` | %.1f ms | %.1f ms | %.2f× | %.1f× |\n",
		c.name, decision.Algorithm, 1e3*median(across), 1e3*median(alone), median(ratios), c.target)
	return median(ratios) >= c.target, nil
}

func median(x []float64) float64 { return slices.Sorted(slices.Values(x))[len(x)/2] }

func multiplying(l product.Layout) func(*dist.World) comparison {
	return func(w *dist.World) comparison {
		var whole [3]gemm.Matrix[float64] // A, B and C
		var parts [3]*product.Matrix[float64]
		for i := range whole {
			if w.Rank() == 0 {
				whole[i] = gemm.Matrix[float64]{Rows: *side, Cols: *side, Stride: *side, Data: make([]float64, *side**side)}
			}
			for j := range whole[i].Data {
				whole[i].Data[j] = float64(rand.IntN(2001) - 1000) // whose sums are exact
			}
			parts[i] = product.Scatter(w, 0, whole[i], l)
		}
		return comparison{
			name: fmt.Sprintf("matmul %d³ float64, stencil %d×%d", *side, l.P, l.Q), target: 0.8,
			reset: func() { clear(parts[2].Local.Data) },
			ranks: func(o *call.Options) { product.MulAdd(w, parts[2], parts[0], parts[1], o, nil) },
			alone: func(workers palgo.Option) {
				palgo.MatMul(palgo.Matrix[float64](whole[2]), palgo.Matrix[float64](whole[0]), palgo.Matrix[float64](whole[1]), workers)
			},
			agree: func() bool { return slices.Equal(product.Gather(w, 0, parts[2]).Data, whole[2].Data) },
		}
	}
}

func sortingOf[E int32 | int64 | float64](w *dist.World) comparison {
	var original []E
	if w.Rank() == 0 {
		original = make([]E, *keys)
		pattern.Fill(original, pattern.Pattern{Distribution: pattern.Full, Order: pattern.Random}, rand.Uint64())
	}
	share := dist.Scatter(w, 0, original)
	whole, local := slices.Clone(original), slices.Clone(share)
	return comparison{
		name: fmt.Sprintf("sort of %d random %T", *keys, E(0)), target: 0.5,
		reset: func() { copy(whole, original); copy(local, share) },
		ranks: func(o *call.Options) { local = sorting.Sort(w, local, o, nil) },
		alone: func(workers palgo.Option) { palgo.Sort(whole, workers) },
		agree: func() bool { return slices.Equal(dist.Gather(w, 0, local), whole) },
	}
}
