package cluster

import (
	"math"

	"github.com/attune/attune/internal/run/call"
	"github.com/attune/attune/internal/run/parallel"
	"github.com/attune/attune/internal/run/registry"
)

// The attributes, as indices into [Attributes].
const (
	attrSize = iota
	attrDimensions
	attrK
	attrPerCluster
	attrWork
	attrProcessors
	attrAtMost
	attrTarget
	attrRadius
	attrCentres
	attrDensity
	attrRange
)

// Attributes lists what a predictor may ask about a task. None depends on the
// unit or the origin of the coordinates.
var Attributes = []registry.Attribute{
	attrSize:       {Name: "size"},
	attrDimensions: {Name: "dimensions"},
	attrK:          {Name: "k"},
	attrPerCluster: {Name: "per_cluster"},
	attrWork:       {Name: "work"},
	attrProcessors: {Name: "processors"},
	attrAtMost:     {Name: "at_most"},
	attrTarget:     {Name: "target"},
	// The mean distance from the middle of the points, over the greatest.
	attrRadius: {Name: "radius", Levels: 3},
	// The share of the points that start a group, being over half that mean
	// distance from all that did before.
	attrCentres: {Name: "centres", Levels: 3},
	// That mean distance, over the mean distance to a nearest neighbour.
	attrDensity: {Name: "density", Levels: 3},
	// The widest range of a coordinate, over that mean distance.
	attrRange: {Name: "range", Levels: 3},
}

// samples holds the number of points that each level looks at.
var samples = [...]int{1: 12, 2: 32, 3: mostSamples}

const (
	mostSamples = 96
	probes      = 12 // points whose nearest neighbour is looked for
	mostDensity = 1000
)

// Attribute returns one of [Attributes].
func (t *Task) Attribute(o *call.Options, index, level int) float64 {
	p := &t.Points
	switch index {
	case attrSize:
		return float64(p.Rows)
	case attrDimensions:
		return float64(p.Cols)
	case attrK:
		return float64(t.K)
	case attrPerCluster:
		return float64(p.Rows / t.K)
	case attrWork:
		return t.work()
	case attrProcessors:
		return float64(allotted(o))
	case attrTarget:
		return target(o)
	case attrAtMost:
		if t.AtMost {
			return 1
		}
		return 0
	}

	var room [mostSamples][]float64
	rows := room[:min(samples[level], p.Rows)]
	for i := range rows {
		// An irregular place in each stretch, so that no period is mistaken for the whole.
		lo, hi := parallel.Span(p.Rows, len(rows), i)
		rows[i] = p.row(lo + int(uint64(uint32(i)*0x9e3779b9)*uint64(hi-lo)>>32))
	}
	mean, greatest, widest := extent(rows)
	switch {
	case mean == 0:
		return 0
	case index == attrRadius:
		return mean / greatest
	case index == attrRange:
		return widest / mean
	case index == attrCentres:
		return float64(leaders(rows, mean/2)) / float64(len(rows))
	}
	return min(mean/neighbourDistance(rows), mostDensity)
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

// work measures one pass over all points, in coordinates compared. Reading a
// coordinate counts as eight, and labelling a point as sixteen.
func (t *Task) work() float64 {
	return float64(t.Points.Rows) * (float64(t.Points.Cols)*float64(t.K+8) + 16)
}

func allotted(o *call.Options) int {
	if o.Workers > 0 {
		return min(o.Workers, parallel.Procs())
	}
	return parallel.Procs()
}

// wanted returns the workers for a task, if each needs a grain of work. A grain
// of 0 asks for one.
func (t *Task) wanted(grain int, o *call.Options) int {
	if grain == 0 {
		return 1
	}
	return int(max(1, min(t.work()/float64(grain), float64(allotted(o)))))
}
