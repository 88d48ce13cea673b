package numbers

import (
	"github.com/attune/attune/internal/algo/sort/numbers/probe"
	"github.com/attune/attune/internal/run/dispatch"
	"github.com/attune/attune/internal/run/machine"
	"github.com/attune/attune/internal/run/parallel"
	"github.com/attune/attune/internal/run/scratch"
)

// A Call is numbers to sort, and the option Workers that came with them.
type Call struct {
	*probe.Input
	Workers int
	// warm is remembered, since asking twice would change the answer.
	warm, askedWarm bool
}

// attributes returns what a predictor may ask about a call.
func attributes() []dispatch.Attribute[Call] {
	return []dispatch.Attribute[Call]{
		{Name: "size", Kind: dispatch.Count, Of: func(c *Call, _ int) float64 { return float64(c.Len) }},
		{Name: "type", Kind: dispatch.Enum, Values: probe.TypeNames, Of: func(c *Call, _ int) float64 { return float64(c.Type) }},
		{Name: "processors", Kind: dispatch.Count, Of: func(c *Call, _ int) float64 { return float64(allotted(c.Len, c.Workers)) }},
		{Name: "cache", Kind: dispatch.Count, Of: func(*Call, int) float64 { return float64(machine.L2()) }},
		{Name: "warm", Kind: dispatch.Flag, Of: warm},
		sampled("range", probe.Range),
		sampled("duplication", probe.Duplication),
		sampled("presortedness", probe.Presortedness),
		sampled("sortedness", probe.Sortedness),
		sampled("runs", probe.Runs),
		sampled("deviation", probe.Deviation),
		sampled("testsort", probe.TestSort),
		sampled("turns", probe.Turns),
	}
}

//go:noinline
func sampled(name string, s probe.Statistic) dispatch.Attribute[Call] {
	return dispatch.Attribute[Call]{Name: name, Levels: probe.Levels, Of: func(c *Call, level int) float64 { return c.Measure(s, level) }}
}

// warm tells whether scratch for a copy of the numbers is at hand.
func warm(c *Call, _ int) float64 {
	if !c.askedWarm {
		c.warm, c.askedWarm = scratch.Warm[byte](c.Len*int(c.Size)), true
	}
	return dispatch.Bit(c.warm)
}

// allotted returns the workers that a call may use: one, if no grain would give
// it two.
func allotted(n, workers int) int {
	if n < 2*leastGrain || workers == 1 {
		return 1
	}
	return parallel.Allot(workers, parallel.ExactProcs())
}
