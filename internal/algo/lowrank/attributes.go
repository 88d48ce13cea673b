package lowrank

import (
	"math"

	"github.com/attune/attune/internal/algo/sample"
	"github.com/attune/attune/internal/algo/vec"
	"github.com/attune/attune/internal/run/dispatch"
	"github.com/attune/attune/internal/run/parallel"
	"github.com/attune/attune/internal/run/scratch"
)

// attributes lists what a predictor may ask. The rank and the target are 0 where
// the caller gave none.
var attributes = []dispatch.Attribute[Call]{
	{Name: "size", Kind: dispatch.Count, Of: func(c *Call, _ int) float64 { return float64(c.A.Rows * c.A.Cols) }},
	{Name: "short", Kind: dispatch.Count, Of: func(c *Call, _ int) float64 { return float64(c.short()) }},
	{Name: "processors", Kind: dispatch.Count, Of: func(c *Call, _ int) float64 { return float64(parallel.Allot(c.Options.Workers, parallel.Procs())) }},
	{Name: "rank", Kind: dispatch.Whole, Of: func(c *Call, _ int) float64 { return float64(c.Rank) }},
	{Name: "rank_share", Of: func(c *Call, _ int) float64 { return float64(c.Rank) / float64(c.short()) }},
	{Name: "target", Of: func(c *Call, _ int) float64 {
		target, _ := c.Target()
		return min(target, maxAccuracy)
	}},
	{Name: "range", Levels: sample.Levels, Of: func(c *Call, level int) float64 { return c.sample(level).Range() }},
	{Name: "deviation", Levels: sample.Levels, Of: func(c *Call, level int) float64 { return c.sample(level).Deviation() }},
	{Name: "zeros", Levels: sample.Levels, Of: func(c *Call, level int) float64 { return c.sample(level).Zeros() }},
	{Name: "spread", Levels: sample.Levels, Of: spread},
}

// sample takes 32, 256 or 2,048 elements, or as many as there are.
func (c *Call) sample(level int) *sample.Summary {
	var s sample.Summary
	r := sample.Generator()
	for range min(4<<(3*level), c.A.Rows*c.A.Cols) {
		s.Add(row(c.A, sample.Below(&r, c.A.Rows))[sample.Below(&r, c.A.Cols)])
	}
	return &s
}

// spread hints at the rank that the target needs. It is the share of a sample of 6,
// 12 or 24 rows that Gram-Schmidt must take out before the rest meets the target.
func spread(c *Call, level int) float64 {
	n, width := min(3<<level, c.A.Rows), min(8<<level, c.A.Cols)
	room := scratch.Get[float64](n * width)
	defer room.Release()
	all := room.S
	m := Matrix{Rows: n, Cols: width, Stride: width, Data: all}
	for i := range n {
		from := row(c.A, (2*i+1)*c.A.Rows/(2*n))
		for k, step := 0, c.A.Cols/width; k < width; k++ {
			all[i*width+k] = from[k*step]
		}
	}
	allowed := vec.Dot(all, all) * math.Pow(10, -2*min(c.Options.Target(DefaultAccuracy), maxAccuracy))
	for rank := range n {
		pivot, most, rest := 0, 0.0, 0.0
		for i := range n {
			norm := vec.Dot(row(m, i), row(m, i))
			rest += norm
			if norm > most {
				pivot, most = i, norm
			}
		}
		if !(rest > allowed) {
			return float64(rank) / float64(n)
		}
		for i := range n {
			if x := row(m, i); i != pivot {
				vec.Add2(x, x, row(m, pivot), 1, -vec.Dot(x, row(m, pivot))/most)
			}
		}
		clear(row(m, pivot))
	}
	return 1
}
