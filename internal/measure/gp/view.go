package gp

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
)

// samePoint is the least product of likenesses that only equal points reach.
const samePoint = 1 - 1e-9

// A View is a model in one context.
type View struct {
	m *Model
	// By observation: the likeness of the contexts, and the product of their
	// features, which makes the trend.
	likeness, trend []float64
	own             []int // the observations in this context
	ownTrend        float64

	// The mean is level + product·byProduct + sum·bySum, and the rough part.
	level            float64
	byProduct, bySum []float64
}

// In returns the model in a context. Contexts are told apart by their memory:
// equal ones must be the same slice.
func (m *Model) In(context []float64) *View {
	v := m.view(context)
	if v.byProduct != nil {
		return v
	}
	n := len(m.observations)
	v.byProduct, v.bySum = make([]float64, n), make([]float64, n)
	for i, weight := range m.weights {
		product, sum, level := m.coefficients(v.likeness[i], v.trend[i])
		v.byProduct[i], v.bySum[i] = weight*product, weight*sum
		v.level += weight * level
	}
	for _, i := range v.own {
		v.level += m.weights[i] * m.variance[levelOwn]
	}
	return v
}

func (m *Model) view(context []float64) *View {
	if v := m.views[&context[0]]; v != nil {
		return v
	}
	n := len(m.observations)
	v := &View{m: m, likeness: make([]float64, n), trend: make([]float64, n)}
	for i, o := range m.observations {
		v.likeness[i] = 1
		if &o.Context[0] == &context[0] {
			v.own = append(v.own, i)
		}
	}
	for d, c := range m.contexts {
		floats.Mul(v.likeness, c.row(context[d]))
		here := c.level(context[d])
		for f := range len(c.Weights) - 1 {
			slope := here.features[f] - 0.5
			v.ownTrend += slope * slope
			for i, at := range c.levelOf {
				v.trend[i] += slope * (c.levels[at].features[f] - 0.5)
			}
		}
	}
	m.views[&context[0]] = v
	return v
}

// coefficients returns what the product and the sum of the parameters'
// likenesses count in a covariance, and what is added to them.
func (m *Model) coefficients(likeness, trend float64) (product, sum, level float64) {
	s := &m.variance
	product = s[sharedProduct] + s[localProduct]*likeness
	sum = (s[sharedMean] + s[localMean]*likeness) * m.perParameter()
	return product, sum, 1 + s[levelSmooth]*likeness + s[levelTrend]*trend
}

func (m *Model) perParameter() float64 { return 1 / float64(max(len(m.parameters), 1)) }

// covariances fills k with those of the point last compared and the first observations.
func (v *View) covariances(k []float64) {
	m, s := v.m, v.m.variance
	shared, local := s[sharedMean]*m.perParameter(), s[localMean]*m.perParameter()
	product, sum, likeness, trend := m.product[:len(k)], m.sum[:len(k)], v.likeness[:len(k)], v.trend[:len(k)]
	for i := range k {
		k[i] = 1 + s[sharedProduct]*product[i] + shared*sum[i] + s[levelTrend]*trend[i] +
			likeness[i]*(s[localProduct]*product[i]+local*sum[i]+s[levelSmooth])
	}
	for _, i := range v.own {
		if i >= len(k) {
			break
		}
		k[i] += s[levelOwn]
		if product[i] > samePoint {
			k[i] += s[rough]
		}
	}
}

// Mean returns the value to expect at x.
func (v *View) Mean(x []float64) float64 {
	m := v.m
	m.moveTo(x)
	mean := v.level + floats.Dot(m.product, v.byProduct) + floats.Dot(m.sum, v.bySum)
	for _, i := range v.own {
		if m.product[i] > samePoint {
			mean += m.variance[rough] * m.weights[i]
		}
	}
	return m.centre + m.scale*mean
}

// Deviation returns the standard deviation of the value at x, without noise.
func (v *View) Deviation(x []float64) float64 {
	m := v.m
	m.moveTo(x)
	m.scratch = resize(m.scratch, len(m.observations))
	v.covariances(m.scratch)
	product, sum, level := m.coefficients(1, v.ownTrend)
	prior := product + sum*float64(len(x)) + level + m.variance[levelOwn] + m.variance[rough]
	return m.explain(prior, 0)
}

// explain returns the deviation that the observations leave of a prior variance,
// given its covariances with them in scratch. It returns 0 as soon as that is
// known to be less than least.
func (m *Model) explain(variance, least float64) float64 {
	const stride = 12
	k := m.scratch
	least *= least / (m.scale * m.scale)
	for from := 0; from < len(k) && variance >= least; from += stride {
		to := min(from+stride, len(k))
		m.forward(k, from, to)
		variance -= floats.Dot(k[from:to], k[from:to])
	}
	if variance < least {
		return 0
	}
	return m.scale * math.Sqrt(variance)
}

// A Contrast compares points with a reference in one context. The level of the
// context cancels out, however little is known of it.
type Contrast struct {
	view        *View
	mean        float64
	x           []float64
	covariances []float64
	// twin is an observation of the reference, in any context, or −1.
	twin int
}

// Against returns the contrast with a reference.
func (v *View) Against(reference []float64) *Contrast {
	c := &Contrast{view: v, x: reference, mean: v.Mean(reference), covariances: make([]float64, len(v.m.observations))}
	v.covariances(c.covariances)
	c.twin = slices.IndexFunc(v.m.product, func(product float64) bool { return product > samePoint })
	return c
}

// compare returns the product and the sum of the likenesses of x to the reference.
func (c *Contrast) compare(x []float64) (product, sum float64) {
	m := c.view.m
	m.moveTo(x)
	if c.twin >= 0 {
		return m.product[c.twin], m.sum[c.twin]
	}
	product = 1
	for d, column := range m.parameters {
		like := column.between(x[d], c.x[d])
		product *= like
		sum += like
	}
	return product, sum
}

// Mean returns by how much the value at x is expected to exceed the reference's.
func (c *Contrast) Mean(x []float64) float64 { return c.view.Mean(x) - c.mean }

// Deviation returns the standard deviation of that difference, or 0 if it is less
// than least. The higher least is, the quicker.
func (c *Contrast) Deviation(x []float64, least float64) float64 {
	m := c.view.m
	product, sum := c.compare(x)
	byProduct, bySum, _ := m.coefficients(1, 0)
	prior := 2 * (byProduct*(1-product) + bySum*(float64(len(x))-sum) + m.variance[rough])
	if product > samePoint || m.scale*math.Sqrt(prior) < least {
		return 0
	}
	m.scratch = resize(m.scratch, len(m.observations))
	c.view.covariances(m.scratch)
	floats.Sub(m.scratch, c.covariances)
	return m.explain(prior, least)
}
