// Package example is the problem that docs/extending.md shows: finding a value
// among sorted ones.
package example

import (
	"slices"

	"github.com/attune/attune/internal/run/call"
	"github.com/attune/attune/internal/run/dispatch"
)

// A Call asks whether Sorted holds Value.
type Call struct {
	Sorted []int
	Value  int
}

// A Plan halves the range while it is longer than scanUpTo, unless that is 0, and
// scans the rest.
type Plan struct{ scanUpTo int }

// Problem declares the search, and chooses its plans.
var Problem = dispatch.Problem[Call, Plan]{Name: "find", Declare: declare}

func declare(p *Plan) dispatch.Declaration[Call] {
	return dispatch.Declaration[Call]{
		Attributes: []dispatch.Attribute[Call]{
			{Name: "size", Kind: dispatch.Count, Of: func(c *Call, _ int) float64 { return float64(len(c.Sorted)) }},
		},
		Algorithms: []string{"scan", "halve"},
		Parameters: []dispatch.Parameter{
			{Name: "scan_upto", Default: 8, Least: 1, Most: 256, Log: true, When: dispatch.For("halve"), Set: dispatch.Into(&p.scanUpTo)},
		},
		Fallback: []dispatch.Configuration{dispatch.Use("halve")},
	}
}

// Find answers a call by the given plan or, if that is nil, by the predictor's.
func Find(c *Call, o *call.Options, plan *Plan) bool {
	if plan == nil {
		plan = Problem.Choose(c, o, nil)
	}
	x := c.Sorted
	for plan.scanUpTo > 0 && len(x) > plan.scanUpTo {
		if middle := len(x) / 2; x[middle] <= c.Value {
			x = x[middle:]
		} else {
			x = x[:middle]
		}
	}
	return slices.Contains(x, c.Value)
}
