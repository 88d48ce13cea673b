package pde

import (
	"math"

	"github.com/attune/attune/internal/algo/sample"
	"github.com/attune/attune/internal/run/dispatch"
	"github.com/attune/attune/internal/run/parallel"
)

type attribute = dispatch.Attribute[Call]

// attributes lists what a predictor may ask about either equation. Those that
// come from the coefficients are free, since every call checks them all.
var attributes = []attribute{
	{Name: "size", Kind: dispatch.Count, Of: func(c *Call, _ int) float64 { return float64(c.Unknowns()) }},
	{Name: "section", Kind: dispatch.Count, Of: func(c *Call, _ int) float64 { return float64(c.Section()) }},
	{Name: "row", Kind: dispatch.Count, Of: func(c *Call, _ int) float64 { return float64(c.Interior()[0]) }},
	{Name: "processors", Kind: dispatch.Count, Of: func(c *Call, _ int) float64 { return float64(parallel.Allot(c.Options.Workers, parallel.Procs())) }},
	{Name: "target", Of: func(c *Call, _ int) float64 { return min(c.Target(), 16) }},
	{Name: "stiffness", Kind: dispatch.Ratio, Of: func(c *Call, _ int) float64 { return c.Stiffness() }},
	// About as many sweeps as over-relaxation takes, where b is smooth.
	{Name: "sweeps", Kind: dispatch.Ratio, Of: func(c *Call, _ int) float64 { return (min(c.Target(), 16) + 1) * math.Sqrt(c.Stiffness()) }},
	{Name: "anisotropy", Kind: dispatch.Ratio, Of: func(c *Call, _ int) float64 { return c.Anisotropy() }},
	{Name: "residual", Levels: sample.Levels, Of: residual},
	{Name: "deviation", Levels: sample.Levels, Of: func(c *Call, level int) float64 { return c.sampleF(level).Deviation() }},
	{Name: "zeros", Levels: sample.Levels, Of: func(c *Call, level int) float64 { return c.sampleF(level).Zeros() }},
}

// coefficientAttributes lists what a predictor may also ask about Helmholtz's.
var coefficientAttributes = []attribute{
	{Name: "contrast", Kind: dispatch.Ratio, Of: func(c *Call, _ int) float64 { return c.Contrast() }},
	{Name: "condition", Kind: dispatch.Ratio, Of: func(c *Call, _ int) float64 { return c.Condition() }},
	{Name: "jump", Kind: dispatch.Ratio, Levels: sample.Levels, Of: jump},
}

// jump is the greatest ratio of b at two neighbours. Multigrid suffers more from
// that than from a contrast that builds up slowly.
func jump(c *Call, level int) float64 {
	most := 1.0
	c.sample(level, func(p int) {
		for _, step := range [3]int{1, c.N[0], c.N[0] * c.N[1]} {
			ratio := c.B[p+step] / c.B[p]
			most = max(most, ratio, 1/ratio)
		}
	})
	return most
}

// sample visits 32, 256 or 2,048 inner points, or as many as there are.
func (c *Call) sample(level int, visit func(p int)) {
	r, m := sample.Generator(), c.Interior()
	for range min(4<<(3*level), c.Unknowns()) {
		visit(c.Row(1+sample.Below(&r, m[1]), 1+sample.Below(&r, m[2])) + 1 + sample.Below(&r, m[0]))
	}
}

func (c *Call) sampleF(level int) *sample.Summary {
	var s sample.Summary
	c.sample(level, func(p int) { s.Add(c.F[p]) })
	return &s
}

// residual is near 0 for a good guess, and near 1 for one that tells nothing.
func residual(c *Call, level int) float64 {
	var left, right, difference sample.Summary
	c.sample(level, func(p int) {
		f, au := c.Terms(p)
		left.Add(au)
		right.Add(f)
		difference.Add(f - au)
	})
	return sample.Ratio(difference.RMS(), left.RMS()+right.RMS())
}
