package runs

import (
	"cmp"
	"maps"
	"math"
	"slices"

	"github.com/attune/attune/internal/lists"
	"github.com/attune/attune/internal/run/finite"
)

const (
	rounds       = 150
	depth        = 5
	learningRate = 0.15
	bins         = 128 // of a feature; the first is for missing values
	// ridge is the weight, in observations, that draws a leaf towards 0.
	ridge = 4
)

// An observation is a point to fit. Those of one input stand together.
type observation struct {
	input int
	x     []float64
	y     float64
}

// A regression is a sum of boosted trees. It allows each input a level of its
// own, so that it spends its splits on what tells configurations apart.
type regression struct {
	base  float64
	axes  []axis
	trees []tree
	point []uint8 // scratch of predict
}

// A tree is complete: node i has the children 2i and 2i+1, and the root is 1.
type tree struct {
	splits [1 << depth]split
	leaves [1 << depth]float64
}

// A split sends to the right what lies in a bin above limit.
type split struct {
	feature int
	limit   uint8
}

func (s split) child(node int, point []uint8) int {
	if point[s.feature] > s.limit {
		return 2*node + 1
	}
	return 2 * node
}

// An axis sorts the values of a feature into bins.
type axis struct {
	edges []float64
	// order stands in for each category: its mean, so that like ones are neighbours.
	order map[float64]float64
}

func newAxis(all []observation, feature int, categorical bool) axis {
	var a axis
	if categorical {
		means := map[float64]Mean{}
		for _, o := range all {
			if x := o.x[feature]; finite.Is(x) {
				m := means[x]
				m.Add(o.y)
				means[x] = m
			}
		}
		a.order = map[float64]float64{}
		for i, x := range slices.SortedFunc(maps.Keys(means), func(x, y float64) int {
			return cmp.Or(cmp.Compare(means[x].Value(), means[y].Value()), cmp.Compare(x, y))
		}) {
			a.order[x] = float64(i)
		}
	}
	var values []float64
	for _, o := range all {
		if x := a.place(o.x[feature]); finite.Is(x) {
			values = append(values, x)
		}
	}
	slices.Sort(values)
	a.edges = slices.Compact(slices.Clone(values))
	if len(a.edges) > bins-2 {
		a.edges = lists.At(values, spread(len(values), bins-2, 0))
	}
	return a
}

func (a *axis) place(x float64) float64 {
	if a.order == nil {
		return x
	}
	if place, ok := a.order[x]; ok {
		return place
	}
	return math.NaN()
}

func (r *regression) bin(point []uint8, x []float64) []uint8 {
	for i := range r.axes {
		bin := 0
		if place := r.axes[i].place(x[i]); finite.Is(place) {
			bin, _ = slices.BinarySearch(r.axes[i].edges, place)
			bin++
		}
		point = append(point, uint8(bin))
	}
	return point
}

// regress fits a regression. Without observations it predicts NaN.
func regress(all []observation, categorical []bool) *regression {
	var level Mean
	for _, o := range all {
		level.Add(o.y)
	}
	r := &regression{base: level.Value()}
	if !slices.ContainsFunc(all, func(o observation) bool { return o.y != all[0].y }) {
		return r
	}
	for feature, is := range categorical {
		r.axes = append(r.axes, newAxis(all, feature, is))
	}
	g := grower{width: len(categorical), gradients: make([]float64, len(all)), nodes: make([]int, len(all))}
	residuals := make([]float64, len(all))
	for i, o := range all {
		g.points, residuals[i] = r.bin(g.points, o.x), o.y-r.base
	}
	for range rounds {
		// An input's own level takes up most of what its residuals share.
		for from, to := 0, 0; from < len(all); from = to {
			sum := 0.0
			for ; to < len(all) && all[to].input == all[from].input; to++ {
				sum += residuals[to]
			}
			for i := from; i < to; i++ {
				g.gradients[i] = residuals[i] - sum/float64(to-from+1)
			}
		}
		t := g.grow()
		for i, node := range g.nodes {
			residuals[i] -= t.leaves[node-len(t.leaves)]
		}
		r.trees = append(r.trees, t)
	}
	return r
}

func (r *regression) predict(x []float64) float64 {
	r.point = r.bin(r.point[:0], x)
	y := r.base
	for i := range r.trees {
		t, node := &r.trees[i], 1
		for range depth {
			node = t.splits[node].child(node, r.point)
		}
		y += t.leaves[node-len(t.leaves)]
	}
	return y
}

// A grower fits one tree after another to its gradients, level by level.
type grower struct {
	width      int
	points     []uint8 // width bins for each observation
	gradients  []float64
	nodes      []int        // where each observation is
	histograms [][bins]Mean // by node of the level, and feature
}

func (g *grower) grow() (t tree) {
	if g.histograms == nil {
		g.histograms = make([][bins]Mean, g.width<<(depth-1))
	}
	for i := range g.nodes {
		g.nodes[i] = 1
	}
	for first := 1; first < len(t.splits); first *= 2 {
		clear(g.histograms[:first*g.width])
		for i, node := range g.nodes {
			for feature, bin := range g.points[i*g.width:][:g.width] {
				m := &g.histograms[(node-first)*g.width+feature][bin]
				m.sum, m.n = m.sum+g.gradients[i], m.n+1
			}
		}
		for n := range first {
			t.splits[first+n] = bestSplit(g.histograms[n*g.width:][:g.width])
		}
		for i, node := range g.nodes {
			g.nodes[i] = t.splits[node].child(node, g.points[i*g.width:])
		}
	}
	var leaves [len(t.leaves)]Mean
	for i, node := range g.nodes {
		leaves[node-len(leaves)].Add(g.gradients[i])
	}
	for i, leaf := range leaves {
		t.leaves[i] = learningRate * leaf.sum / (leaf.n + ridge)
	}
	return t
}

// bestSplit returns the split that lowers the squared error most, or one that
// sends everything left.
func bestSplit(histograms [][bins]Mean) split {
	var total Mean
	for _, m := range &histograms[0] {
		total.sum, total.n = total.sum+m.sum, total.n+m.n
	}
	score := func(sum, n float64) float64 { return sum * sum / (n + ridge) }
	best, bestScore := split{limit: bins}, score(total.sum, total.n)
	for feature := range histograms {
		var left Mean
		for bin, m := range &histograms[feature] {
			left.sum, left.n = left.sum+m.sum, left.n+m.n
			if m.n == 0 || left.n == total.n {
				continue
			}
			if s := score(left.sum, left.n) + score(total.sum-left.sum, total.n-left.n); s > bestScore {
				best, bestScore = split{feature, uint8(bin)}, s
			}
		}
	}
	return best
}
