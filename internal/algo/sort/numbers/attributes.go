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
	// AskedWarm says that warm is known. Asking twice would change the answer.
	AskedWarm, warm bool
	looks           probe.Looks
}

// attributes returns what a predictor may ask about a call.
func attributes() []dispatch.Attribute[Call] {
	return []dispatch.Attribute[Call]{
		{Name: "size", Kind: dispatch.Count, Of: func(c *Call, _ int) float64 { return float64(c.Len) }},
		{Name: "type", Kind: dispatch.Enum, Values: probe.TypeNames, Of: func(c *Call, _ int) float64 { return float64(c.Type) }},
		{Name: "processors", Kind: dispatch.Count, Of: func(c *Call, _ int) float64 { return float64(allotted(c.Len, c.Workers)) }},
		{Name: "cache", Kind: dispatch.Count, Of: func(*Call, int) float64 { return float64(machine.L2()) }},
		{Name: "warm", Kind: dispatch.Flag, Of: warm},
		{Name: "bends", Of: func(c *Call, _ int) float64 { return c.Bends() }},
		{Name: "disorder", Of: func(c *Call, _ int) float64 { return c.Disorder() }},
		look("order", func(c *Call, _ int) float64 { return c.looks.Order(c.Input).Strength }),
		look("monotone", func(c *Call, _ int) float64 { return c.looks.Order(c.Input).Monotone }),
		look("ties", func(c *Call, _ int) float64 { return c.looks.Order(c.Input).Ties }),
		look("strays", func(c *Call, _ int) float64 { return c.looks.Trend(c.Input).Strays }),
		look("inversions", func(c *Call, _ int) float64 { return c.looks.Trend(c.Input).Inversions }),
		look("pieces", func(c *Call, _ int) float64 { return c.looks.Trend(c.Input).Pieces }),
		look("descents", func(c *Call, _ int) float64 { return c.looks.Descents(c.Input).Share }),
		look("reach", func(c *Call, _ int) float64 { return c.looks.Descents(c.Input).Reach }),
		look("window", func(c *Call, _ int) float64 { return c.looks.Values(c.Input).Window }),
		look("sparsity", func(c *Call, _ int) float64 { return c.looks.Values(c.Input).Sparsity }),
		look("skew", func(c *Call, _ int) float64 { return c.looks.Values(c.Input).Skew }),
		look("outliers", func(c *Call, _ int) float64 { return c.looks.Values(c.Input).Outliers }),
		look("distinct", func(c *Call, _ int) float64 { return c.looks.Values(c.Input).Distinct }),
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

// look returns an attribute of [probe.Looks], whose one level grows with the input.
//
//go:noinline
func look(name string, of func(c *Call, level int) float64) dispatch.Attribute[Call] {
	return dispatch.Attribute[Call]{Name: name, Levels: 1, Of: of}
}

//go:noinline
func sampled(name string, s probe.Statistic) dispatch.Attribute[Call] {
	return dispatch.Attribute[Call]{Name: name, Levels: probe.Levels, Of: func(c *Call, level int) float64 { return c.Measure(s, level) }}
}

// warm tells whether scratch for a copy of the numbers is at hand.
func warm(c *Call, _ int) float64 {
	if !c.AskedWarm {
		c.warm, c.AskedWarm = scratch.Warm[byte](c.Len*int(c.Size)), true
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
