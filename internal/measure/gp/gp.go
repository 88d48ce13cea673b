// Package gp is a Gaussian process over configurations and the contexts in which
// they run, such as inputs and hosts.
//
// Each axis gives two values a likeness. The covariance of two points adds up
//
//   - the product of the likenesses of their parameters, which lets parameters
//     interact, and their mean, which lets effects simply add;
//   - the same two, times the likeness of the contexts, for what parameters do in
//     some contexts only;
//   - a level for the context: a trend, a smooth part and a part of its own;
//   - a part that belongs to one point alone, for what nothing else explains.
//
// A likeness depends on one axis only, so it is computed once for each value, and
// a covariance costs a few multiplications.
package gp

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
)

// The variances of the parts, which are the first hyperparameters.
const (
	sharedProduct = iota
	sharedMean
	localProduct
	localMean
	levelSmooth
	levelTrend
	levelOwn
	rough
	parts
)

// An Observation is a value at a point. No two may have the same point.
type Observation struct {
	Context, X []float64
	// Y is the value, and Noise the variance of its error.
	Y, Noise float64
}

// A Model is a Gaussian process. Its hyperparameters last from one set of
// observations to the next.
type Model struct {
	parameters, contexts []*column
	priors               []prior
	logs                 []float64 // of the hyperparameters
	variance             [parts]float64

	observations  []Observation
	centre, scale float64
	// factor holds the rows of the Cholesky factor of the covariances, and
	// weights their inverse times the standardised values.
	factor  [][]float64
	weights []float64

	// product and sum are over the parameters' likenesses between last and each
	// observation.
	last, product, sum []float64
	views              map[*float64]*View
	scratch            []float64
}

// New returns a model without observations. It needs at least one axis of contexts.
func New(parameters, contexts []Axis) *Model {
	m := &Model{priors: slices.Clone(partPriors[:]), views: map[*float64]*View{}}
	columns := func(axes []Axis) (all []*column) {
		// The more axes there are, the more their importance differs.
		spread := max(1.3, 0.65*math.Log(float64(len(axes))))
		for _, a := range axes {
			all = append(all, &column{Axis: a, first: len(m.priors), described: map[uint64]level{}, rows: map[uint64][]float64{}})
			for _, weight := range a.Weights {
				m.priors = append(m.priors, prior{weight, spread})
			}
		}
		return all
	}
	m.parameters, m.contexts = columns(parameters), columns(contexts)
	for _, p := range m.priors {
		m.logs = append(m.logs, math.Log(p.likeliest))
	}
	return m
}

// Condition replaces the observations, and so ends all views. Predictions that
// are given up early cost the least if the most telling observations come first.
func (m *Model) Condition(observations []Observation) {
	m.load(observations)
	m.solve()
}

func (m *Model) load(observations []Observation) {
	m.observations = observations
	for d, c := range m.parameters {
		c.load(len(observations), func(i int) float64 { return observations[i].X[d] })
	}
	for d, c := range m.contexts {
		c.load(len(observations), func(i int) float64 { return observations[i].Context[d] })
	}
	m.standardise()
}

// standardise takes the scale from differences within contexts, where there are
// enough, since the levels of contexts can lie far apart.
func (m *Model) standardise() {
	type moments struct{ n, mean float64 }
	var all moments
	var total, within float64
	add := func(to *moments, y float64) (squares float64) {
		d := y - to.mean
		to.n++
		to.mean += d / to.n
		return d * (y - to.mean)
	}
	byContext := map[*float64]moments{}
	for _, o := range m.observations {
		own := byContext[&o.Context[0]]
		total += add(&all, o.Y) + o.Noise
		within += add(&own, o.Y) + o.Noise
		byContext[&o.Context[0]] = own
	}
	m.centre, m.scale = all.mean, math.Sqrt(total/max(all.n-1, 1))
	if freedom := all.n - float64(len(byContext)); freedom >= 3 && within > 0 {
		m.scale = math.Sqrt(within / freedom)
	}
	if m.scale == 0 {
		m.scale = 1
	}
}

// solve factors the covariances under the present hyperparameters.
func (m *Model) solve() {
	for i := range m.variance {
		m.variance[i] = math.Exp(m.logs[i])
	}
	for _, c := range slices.Concat(m.parameters, m.contexts) {
		c.weigh(m.logs)
	}
	n := len(m.observations)
	m.last = m.last[:0]
	m.product, m.sum, m.weights = resize(m.product, n), resize(m.sum, n), resize(m.weights, n)
	clear(m.views)
	for len(m.factor) < n {
		m.factor = append(m.factor, make([]float64, len(m.factor)+1))
	}
	for i, o := range m.observations {
		row := m.factor[i]
		m.compare(o.X, i+1)
		m.view(o.Context).covariances(row)
		m.forward(row, 0, i)
		noise := o.Noise / (m.scale * m.scale)
		row[i] = math.Sqrt(max(row[i]+noise-floats.Dot(row[:i], row[:i]), leastVariance))
		m.weights[i] = (o.Y - m.centre) / m.scale
	}
	m.forward(m.weights, 0, n)
	for i := n - 1; i >= 0; i-- {
		m.weights[i] /= m.factor[i][i]
		floats.AddScaled(m.weights[:i], -m.weights[i], m.factor[i][:i])
	}
}

const leastVariance = 1e-10

// forward carries the solution of factor·v = v from one row on to another.
func (m *Model) forward(v []float64, from, to int) {
	for i := from; i < to; i++ {
		row := m.factor[i]
		v[i] = (v[i] - floats.Dot(row[:i], v[:i])) / row[i]
	}
}

// compare sets product and sum for x and the first n observations.
func (m *Model) compare(x []float64, n int) {
	product, sum := m.product[:n], m.sum[:n]
	for i := range product {
		product[i], sum[i] = 1, 0
	}
	for d, c := range m.parameters {
		for i, like := range c.row(x[d])[:n] {
			product[i] *= like
			sum[i] += like
		}
	}
	m.last = m.last[:0]
}

// moveTo sets product and sum for x and all observations. That is quick if x
// differs from the last point in few places.
func (m *Model) moveTo(x []float64) {
	differs := func(d int) bool { return math.Float64bits(x[d]) != math.Float64bits(m.last[d]) }
	changes := 0
	for d := range m.last {
		if differs(d) {
			changes++
		}
	}
	if len(m.last) == 0 || 2*changes > len(x) {
		m.compare(x, len(m.observations))
		m.last = append(m.last, x...)
		return
	}
	for d, c := range m.parameters {
		if !differs(d) {
			continue
		}
		old, now := c.row(m.last[d]), c.row(x[d])
		product, sum := m.product[:len(now)], m.sum[:len(now)]
		for i, like := range now {
			product[i] *= like / old[i]
			sum[i] += like - old[i]
		}
		m.last[d] = x[d]
	}
}
