package main

import (
	"math"

	"github.com/attune/attune/internal/algo/dist"
	"github.com/attune/attune/internal/algo/dist/product"
	"github.com/attune/attune/internal/algo/dist/sorting"
	"github.com/attune/attune/internal/algo/gemm/kernel"
	"github.com/attune/attune/internal/run/dispatch"
)

// The formulas are for default parameters, and a number of ranks that is a power of
// four. docs/library/mpi.md states their main terms.

func (t traffic) plus(u traffic) traffic { return traffic{t.bytes + u.bytes, t.messages + u.messages} }

func (t traffic) times(n float64) traffic { return traffic{n * t.bytes, n * t.messages} }

// part is one transfer, cut into messages.
func part(bytes float64) traffic {
	return traffic{bytes, math.Ceil(bytes / dist.DefaultMessage)}
}

// opening is the agreement at the start of every call, and the plan's broadcast.
func opening(ranks float64) traffic {
	const greeting, plan = 48, 32
	return traffic{(greeting + plan/ranks) * (ranks - 1), math.Log2(ranks) + 1}
}

// reduction combines a vector across the ranks. One of 2 KiB or more is halved.
func reduction(ranks, bytes float64) (t traffic) {
	for ; ranks > 1; ranks /= 2 {
		t = t.plus(traffic{bytes, 1})
		if bytes >= 2<<10 {
			t.messages, bytes = t.messages+1, bytes/2
		}
	}
	return t
}

// sortFormula is for so many random keys on each rank.
func sortFormula(name string, ranks, keys float64) traffic {
	t, exchange := opening(ranks), part(element*keys/ranks).times(ranks-1)
	if name == "column" {
		return t.plus(exchange.times(2)).plus(traffic{element * ranks * ranks, 1}.times(2 * (ranks - 1) / ranks))
	}
	// The rounds of the search for splitters, and the keys sampled in an average
	// one, are estimates.
	rounds, sampled := 2*math.Log2(ranks), max(24, ranks)
	search := reduction(ranks, 16*sampled).plus(reduction(ranks, 8*sampled)).times(rounds)
	t = t.plus(search).plus(part(8).times(ranks - 1)).plus(exchange)
	if name == "radix" {
		digits := min(ranks*(1<<sorting.DefaultBits), 1<<16)
		t = t.plus(reduction(ranks, 32)).plus(reduction(ranks, 8*digits))
	}
	return t
}

// productFormula is for a square stencil on which each rank holds a square of each
// matrix, of the side given.
func productFormula(name string, ranks, side float64) traffic {
	p := math.Sqrt(ranks)
	n := int(p * side)
	shape := product.Shape{Layout: product.Layout{P: int(p), Q: int(p), Block: block}, Type: kernel.Float64, M: n, N: n, K: n}
	depth := float64(product.Problem.Plan(dispatch.Use(name)).Resolve(&shape).PieceDepth())
	hops := p - 1 // for each piece that a rank owns, it sends so many
	if name == "cannon" {
		hops += (p - 1) / p // the skew
	}
	return opening(ranks).plus(part(element * side * depth).times(2 * hops * side / depth))
}
