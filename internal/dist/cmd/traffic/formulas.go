package main

import (
	"math"

	"github.com/attune/attune/internal/dist"
	"github.com/attune/attune/internal/dist/product"
	"github.com/attune/attune/internal/dist/sorting"
)

// The formulas are for default parameters, and a number of ranks that is a power of
// four. docs/clusters.md states them.

func (t traffic) plus(u traffic) traffic { return traffic{t.bytes + u.bytes, t.messages + u.messages} }

func (t traffic) times(n float64) traffic { return traffic{n * t.bytes, n * t.messages} }

// part is one transfer, cut into messages.
func part(bytes float64) traffic {
	return traffic{bytes, math.Ceil(bytes / float64(dist.Message.Default))}
}

// opening is the agreement at the start of every call, and the plan's broadcast.
func opening(ranks float64) traffic { return traffic{24*ranks + 8, math.Log2(ranks) + 1} }

// reduction combines a vector across the ranks. One of 2 KiB or more is halved.
func reduction(ranks, bytes float64) (t traffic) {
	for ; ranks > 1; ranks /= 2 {
		if t = t.plus(traffic{bytes, 1}); bytes >= 2<<10 {
			t.messages, bytes = t.messages+1, bytes/2
		}
	}
	return t
}

func defaultOf(knobs []dist.Knob, name string) float64 {
	for _, k := range knobs {
		if k.Name == name {
			return float64(k.Default)
		}
	}
	panic("there is no parameter " + name)
}

// sortFormula is for so many random keys on each rank.
func sortFormula(name string, ranks, keys float64) traffic {
	t, exchange := opening(ranks), part(element*keys/ranks).times(ranks-1)
	if name == "column" {
		return t.plus(exchange.times(2)).plus(traffic{element * ranks * ranks, 1}.times(2 * (ranks - 1) / ranks))
	}
	// The rounds of the search for splitters are an estimate, for half of the
	// borders still being open.
	rounds := 4 + 3*math.Log2(ranks)
	search := reduction(ranks, 16*ranks/2).plus(reduction(ranks, 8*ranks/2)).times(rounds)
	if t = t.plus(search).plus(part(8).times(ranks - 1)).plus(exchange); name == "radix" {
		digits := min(ranks*math.Exp2(defaultOf(sorting.Knobs, "bits")), 1<<16)
		t = t.plus(reduction(ranks, 32)).plus(reduction(ranks, 8*digits))
	}
	return t
}

// productFormula is for a square stencil on which each rank holds a square of each
// matrix, of the side given.
func productFormula(name string, ranks, side float64) traffic {
	p, depth := math.Sqrt(ranks), min(defaultOf(product.Knobs, "depth"), side)
	hops := p - 1 // that a rank's own pieces make, or that it forwards as many for
	if name == "cannon" {
		hops += (p - 1) / p // the skew
	}
	return opening(ranks).plus(part(element * side * depth).times(2 * hops * side / depth))
}
