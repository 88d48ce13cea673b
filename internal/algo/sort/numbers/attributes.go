package numbers

import (
	"github.com/attune/attune/internal/algo/sort/numbers/algo"
	"github.com/attune/attune/internal/algo/sort/numbers/kernel"
	"github.com/attune/attune/internal/algo/sort/numbers/probe"
	"github.com/attune/attune/internal/run/cache"
	"github.com/attune/attune/internal/run/call"
	"github.com/attune/attune/internal/run/parallel"
	"github.com/attune/attune/internal/run/registry"
	"github.com/attune/attune/internal/run/scratch"
)

// The free attributes, as indices into Slot.Attributes. The statistics of
// package probe follow them, in their order.
const (
	attrSize = iota
	attrType
	attrProcessors
	attrCache
	attrWarm
	attrStatistics
)

// Slot connects the dispatcher to the predictor of the problem "sort".
var Slot = registry.Slot[algo.Plan]{
	Problem: "sort",
	Attributes: []registry.Attribute{
		{Name: "size"},
		{Name: "type", Values: probe.TypeNames},
		{Name: "processors"},
		{Name: "cache"},
		{Name: "warm"},
		{Name: "range", Levels: probe.Levels},
		{Name: "duplication", Levels: probe.Levels},
		{Name: "presortedness", Levels: probe.Levels},
		{Name: "sortedness", Levels: probe.Levels},
		{Name: "runs", Levels: probe.Levels},
		{Name: "deviation", Levels: probe.Levels},
		{Name: "testsort", Levels: probe.Levels},
		{Name: "turns", Levels: probe.Levels},
	},
	Algorithms: algo.Names,
	Parse:      parse,
	Fallback: []string{
		"algorithm=hybrid kernels=vector",
		"algorithm=quick kernels=vector",
		"algorithm=radix kernels=plain",
		"algorithm=inplace kernels=plain",
		"algorithm=quick kernels=plain",
		"algorithm=quick kernels=plain workers=one",
	},
}

// Attribute computes the attribute with an index in Slot.Attributes.
func Attribute(in *probe.Input, o *call.Options, index, level int) float64 {
	switch index {
	case attrSize:
		return float64(in.Len)
	case attrType:
		return float64(in.Type)
	case attrProcessors:
		return float64(allotted(in.Len, o))
	case attrCache:
		return float64(cache.L2())
	case attrWarm:
		return float64(kernel.Bit(scratch.Warm[byte](in.Len * int(in.Size))))
	}
	return in.Measure(probe.Statistic(index-attrStatistics), level)
}

// allotted returns the workers that a call may use: one, if no grain would give
// it two.
func allotted(n int, o *call.Options) int {
	if n < 2*Grain.Least || o.Workers == 1 {
		return 1
	}
	return parallel.Allot(o.Workers, parallel.ExactProcs())
}
