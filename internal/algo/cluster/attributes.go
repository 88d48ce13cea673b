package cluster

import (
	"math"

	"github.com/attune/attune/internal/run/dispatch"
	"github.com/attune/attune/internal/run/parallel"
)

// attributes lists what a predictor may ask. None depends on the unit or the origin
// of the coordinates.
var attributes = []dispatch.Attribute[Call]{
	{Name: "size", Kind: dispatch.Count, Of: func(c *Call, _ int) float64 { return float64(c.Points.Rows) }},
	{Name: "dimensions", Kind: dispatch.Count, Of: func(c *Call, _ int) float64 { return float64(c.Points.Cols) }},
	{Name: "k", Kind: dispatch.Count, Of: func(c *Call, _ int) float64 { return float64(c.K) }},
	{Name: "per_cluster", Kind: dispatch.Count, Of: func(c *Call, _ int) float64 { return float64(c.Points.Rows / c.K) }},
	{Name: "work", Kind: dispatch.Count, Of: func(c *Call, _ int) float64 { return c.work() }},
	{Name: "processors", Kind: dispatch.Count, Of: func(c *Call, _ int) float64 { return float64(c.processors()) }},
	{Name: "at_most", Kind: dispatch.Flag, Of: func(c *Call, _ int) float64 { return dispatch.Bit(c.AtMost) }},
	{Name: "target", Of: func(c *Call, _ int) float64 { return c.Target() }},
	// The mean distance from the middle of the points, over the greatest.
	{Name: "radius", Levels: 3, Of: func(c *Call, level int) float64 {
		var room [mostSamples][]float64
		mean, greatest, _ := extent(c.rows(&room, level))
		return quotient(mean, greatest)
	}},
	// The share of the points that start a group, being over half that mean
	// distance from all that did before.
	{Name: "centres", Levels: 3, Of: func(c *Call, level int) float64 {
		var room [mostSamples][]float64
		rows := c.rows(&room, level)
		mean, _, _ := extent(rows)
		return float64(leaders(rows, mean/2)) / float64(len(rows))
	}},
	// That mean distance, over the mean distance to a nearest neighbour.
	{Name: "density", Levels: 3, Of: func(c *Call, level int) float64 {
		var room [mostSamples][]float64
		rows := c.rows(&room, level)
		mean, _, _ := extent(rows)
		return min(quotient(mean, neighbourDistance(rows)), mostDensity)
	}},
	// The widest range of a coordinate, over that mean distance.
	{Name: "range", Levels: 3, Of: func(c *Call, level int) float64 {
		var room [mostSamples][]float64
		mean, _, widest := extent(c.rows(&room, level))
		if mean == 0 {
			return 0
		}
		return quotient(widest, mean)
	}},
}

// samples holds the number of points that each level looks at.
var samples = [...]int{1: 12, 2: 32, 3: mostSamples}

const (
	mostSamples = 96
	probes      = 12 // points whose nearest neighbour is looked for
	mostDensity = 1000
)

// rows returns the points that a level looks at: one from an irregular place in each
// stretch, so that no period is mistaken for the whole.
func (c *Call) rows(room *[mostSamples][]float64, level int) [][]float64 {
	p := &c.Points
	rows := room[:min(samples[level], p.Rows)]
	for i := range rows {
		lo, hi := parallel.Span(p.Rows, len(rows), i)
		rows[i] = p.row(lo + int(uint64(uint32(i)*0x9e3779b9)*uint64(hi-lo)>>32))
	}
	return rows
}

// quotient returns a ÷ b, or 0 where squares out of range leave no number.
func quotient(a, b float64) float64 {
	if q := a / b; !math.IsNaN(q) {
		return q
	}
	return 0
}

// extent returns the mean and the greatest distance of the points from their
// middle, and the widest range of a coordinate.
func extent(rows [][]float64) (mean, greatest, widest float64) {
	var squares [mostSamples]float64
	for c, origin := range rows[0] {
		var least, most, middle float64
		for _, row := range rows {
			x := row[c] - origin
			least, most, middle = min(least, x), max(most, x), middle+x
		}
		widest, middle = max(widest, most-least), origin+middle/float64(len(rows))
		for i, row := range rows {
			squares[i] += (row[c] - middle) * (row[c] - middle)
		}
	}
	for _, q := range squares[:len(rows)] {
		mean, greatest = mean+math.Sqrt(q), max(greatest, q)
	}
	return mean / float64(len(rows)), math.Sqrt(greatest), widest
}

// leaders counts the points that are out of reach of all such before them. It
// overwrites rows.
func leaders(rows [][]float64, reach float64) int {
	n := 0
next:
	for _, row := range rows {
		for _, leader := range rows[:n] {
			if squaredDistance(row, leader) <= reach*reach {
				continue next
			}
		}
		rows[n] = row
		n++
	}
	return n
}

func neighbourDistance(rows [][]float64) (mean float64) {
	n := min(probes, len(rows))
	for probe := range n {
		i, nearest := probe*len(rows)/n, math.Inf(1)
		for j, other := range rows {
			if j != i {
				nearest = min(nearest, squaredDistance(rows[i], other))
			}
		}
		mean += math.Sqrt(nearest)
	}
	return mean / float64(n)
}
