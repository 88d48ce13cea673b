// Traffic prints the bytes and messages that a rank sends in each distributed
// algorithm, counted on goroutine ranks, beside what the algorithm's formula gives.
// The counts do not depend on the transport.
//
//	go run ./internal/algo/dist/cmd/traffic
package main

import (
	"fmt"
	"io"
	"math"
	"os"

	"github.com/attune/attune/internal/algo/dist"
	"github.com/attune/attune/internal/algo/dist/product"
	"github.com/attune/attune/internal/algo/dist/sorting"
	"github.com/attune/attune/internal/algo/sort/numbers/pattern"
	"github.com/attune/attune/internal/run/call"
	"github.com/attune/attune/internal/run/comm"
	"github.com/attune/attune/internal/run/dispatch"
)

// The inputs: so many random 8-byte keys on each rank, and float64 matrices of
// which each rank holds a square of this side.
const (
	keysEach = 1 << 18
	sideEach = 256
	block    = 64
	element  = 8
)

// The projection is for so many ranks, with shares of a cluster's size.
const (
	projectedRanks = 1024
	projectedKeys  = 1 << 24
	projectedSide  = 4096
)

// traffic is what a rank sends, on average.
type traffic struct{ bytes, messages float64 }

func main() {
	if err := report(os.Stdout, 4, 16, 64); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

// An algorithm is one that can be counted, with its formula.
type algorithm struct {
	name            string
	run             func(w *dist.World, name string)
	formula         func(name string, ranks, share float64) traffic
	share, farShare float64
}

func algorithms() (all []algorithm) {
	for _, name := range sorting.Algorithms {
		all = append(all, algorithm{name, sortKeys, sortFormula, keysEach, projectedKeys})
	}
	for _, name := range product.Algorithms {
		all = append(all, algorithm{name, multiply, productFormula, sideEach, projectedSide})
	}
	return all
}

// report prints the counts on each of the numbers of ranks, which are powers of
// four, and then the projection.
func report(out io.Writer, counts ...int) error {
	fmt.Fprint(out, "| algorithm | ranks | bytes counted | by formula | messages counted | by formula |\n|---|--:|--:|--:|--:|--:|\n")
	for _, a := range algorithms() {
		for _, ranks := range counts {
			got, err := a.count(ranks)
			if err != nil {
				return err
			}
			want := a.formula(a.name, float64(ranks), a.share)
			fmt.Fprintf(out, "| `%s` | %d | %.0f | %.0f | %.0f | %.0f |\n", a.name, ranks, got.bytes, want.bytes, got.messages, want.messages)
		}
	}
	fmt.Fprintf(out, "\n| algorithm | MiB, projected for %d ranks | messages, projected |\n|---|--:|--:|\n", projectedRanks)
	for _, a := range algorithms() {
		far := a.formula(a.name, projectedRanks, a.farShare)
		fmt.Fprintf(out, "| `%s` | %.0f | %.0f |\n", a.name, far.bytes/(1<<20), far.messages)
	}
	return nil
}

func (a algorithm) count(ranks int) (mean traffic, err error) {
	sent := make([]comm.Traffic, ranks)
	err = dist.Run(ranks, func(w *dist.World) error {
		meter := &comm.Meter{Transport: w.Transport}
		a.run(&dist.World{Transport: meter, Processors: 1}, a.name)
		sent[w.Rank()] = meter.Traffic
		return nil
	})
	for _, t := range sent {
		mean.bytes += float64(t.Bytes) / float64(ranks)
		mean.messages += float64(t.Messages) / float64(ranks)
	}
	return mean, err
}

func sortKeys(w *dist.World, name string) {
	x, o := make([]int64, keysEach), call.Defaults()
	pattern.Fill(x, pattern.Pattern{Distribution: pattern.Full, Order: pattern.Random}, uint64(w.Rank()))
	sorting.Sort(w, x, &o, sorting.Problem.Plan(dispatch.Use(name)))
}

func multiply(w *dist.World, name string) {
	p, o := int(math.Sqrt(float64(w.Size()))), call.Defaults()
	matrix := func() *product.Matrix[float64] {
		return product.New[float64](w, p*sideEach, p*sideEach, product.Layout{P: p, Q: p, Block: block})
	}
	product.MulAdd(w, matrix(), matrix(), matrix(), &o, product.Problem.Plan(dispatch.Use(name)))
}
