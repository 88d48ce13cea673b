package pde

import (
	"math"

	"github.com/attune/attune/internal/run/space"
)

type attribute = space.Attribute[*Call]

// attributes lists what a predictor may ask about either equation. Those that
// come from the coefficients are free, since every call checks them all.
var attributes = []attribute{
	{Name: "size", Whole: true, Log: true, Of: func(c *Call, _ int) float64 { return float64(c.Unknowns()) }},
	{Name: "section", Whole: true, Log: true, Of: func(c *Call, _ int) float64 { return float64(c.Section()) }},
	{Name: "row", Whole: true, Log: true, Of: func(c *Call, _ int) float64 { return float64(c.Interior()[0]) }},
	{Name: "processors", Whole: true, Log: true, Of: func(c *Call, _ int) float64 { return float64(space.Processors(c.Options.Workers)) }},
	{Name: "target", Of: func(c *Call, _ int) float64 { return min(c.Target(), 16) }},
	{Name: "stiffness", Log: true, Of: func(c *Call, _ int) float64 { return c.Stiffness() }},
	// About as many sweeps as over-relaxation takes, where b is smooth.
	{Name: "sweeps", Log: true, Of: func(c *Call, _ int) float64 { return (min(c.Target(), 16) + 1) * math.Sqrt(c.Stiffness()) }},
	{Name: "anisotropy", Log: true, Of: func(c *Call, _ int) float64 { return c.Anisotropy() }},
	{Name: "residual", Sampled: true, Of: residual},
	{Name: "deviation", Sampled: true, Of: func(c *Call, level int) float64 { return c.sampleF(level).Deviation() }},
	{Name: "zeros", Sampled: true, Of: func(c *Call, level int) float64 { return c.sampleF(level).Zeros() }},
}

// coefficientAttributes lists what a predictor may also ask about Helmholtz's.
var coefficientAttributes = []attribute{
	{Name: "contrast", Log: true, Of: func(c *Call, _ int) float64 { return c.Contrast() }},
	{Name: "condition", Log: true, Of: func(c *Call, _ int) float64 { return c.Condition() }},
	{Name: "jump", Log: true, Sampled: true, Of: jump},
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
	r, m := space.Sampler(), c.Interior()
	for range min(4<<(3*level), c.Unknowns()) {
		visit(c.Row(1+space.Below(&r, m[1]), 1+space.Below(&r, m[2])) + 1 + space.Below(&r, m[0]))
	}
}

func (c *Call) sampleF(level int) *space.Sample {
	var s space.Sample
	c.sample(level, func(p int) { s.Add(c.F[p]) })
	return &s
}

// residual is near 0 for a good guess, and near 1 for one that tells nothing.
func residual(c *Call, level int) float64 {
	var left, right, difference space.Sample
	c.sample(level, func(p int) {
		f, au := c.Terms(p)
		left.Add(au)
		right.Add(f)
		difference.Add(f - au)
	})
	return space.Ratio(difference.RMS(), left.RMS()+right.RMS())
}
