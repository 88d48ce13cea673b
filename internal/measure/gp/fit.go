package gp

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
)

// A prior is a normal distribution of a hyperparameter's logarithm.
type prior struct{ likeliest, spread float64 }

// partPriors are for values with a variance of 1.
var partPriors = [parts]prior{
	sharedProduct: {0.4, 1},
	sharedMean:    {0.2, 1.5},
	localProduct:  {0.4, 1},
	localMean:     {0.2, 1.5},
	levelSmooth:   {0.3, 2.5},
	levelTrend:    {1, 3},
	levelOwn:      {0.03, 2.5},
	rough:         {0.002, 1.5},
}

// Fit moves the hyperparameters some steps towards the likeliest for the
// observations. Condition must follow it.
//
// Each hyperparameter has a step of its own, which grows while its derivative
// keeps its sign (Rprop). That needs no line search, and no scaling.
func (m *Model) Fit(observations []Observation, steps int) {
	m.load(observations)
	sizes := slices.Repeat([]float64{0.25}, len(m.logs))
	before := make([]float64, len(m.logs))
	for range steps {
		m.solve()
		for i, g := range m.gradient() {
			if g*before[i] < 0 {
				sizes[i] /= 2
				before[i] = 0
				continue
			}
			if g*before[i] > 0 {
				sizes[i] = min(1.3*sizes[i], 1)
			}
			if math.Abs(g) > 1e-3 {
				m.logs[i] = min(max(m.logs[i]+math.Copysign(sizes[i], g), leastLog), mostLog)
			}
			before[i] = g
		}
	}
}

// The bounds of a hyperparameter's logarithm keep the covariances well
// conditioned, and different points less alike than samePoint.
const leastLog, mostLog = -14, 8

// gradient returns the derivatives of the logarithm of the posterior density by
// the logarithms of the hyperparameters.
func (m *Model) gradient() []float64 {
	n := len(m.observations)
	gradient := make([]float64, len(m.logs))
	columns := slices.Concat(m.parameters, m.contexts)
	byPair := make([][]float64, len(columns))
	for d, c := range columns {
		byPair[d] = make([]float64, len(c.levels)*len(c.levels))
	}
	inverse := m.inverseColumns()
	s, each := m.variance, m.perParameter()
	// By observation: the derivative by the covariance, and what follows from
	// it for the parameters' product and sum and the contexts' likeness.
	slope, byProduct, bySum, byContext := make([]float64, n), make([]float64, n), make([]float64, n), make([]float64, n)
	for i, o := range m.observations {
		for j := range i + 1 {
			slope[j] = m.weights[i]*m.weights[j] - floats.Dot(inverse[i], inverse[j][i-j:])
		}
		slope[i] /= 2
		m.compare(o.X, i+1)
		v := m.view(o.Context)
		var byPart [parts]float64
		for j, w := range slope[:i+1] {
			product, mean, likeness := w*m.product[j], w*m.sum[j]*each, v.likeness[j]
			byPart[sharedProduct] += product
			byPart[sharedMean] += mean
			byPart[localProduct] += product * likeness
			byPart[localMean] += mean * likeness
			byPart[levelSmooth] += w * likeness
			byPart[levelTrend] += w * v.trend[j]
			byProduct[j] = product * (s[sharedProduct] + s[localProduct]*likeness)
			bySum[j] = w * each * (s[sharedMean] + s[localMean]*likeness)
			byContext[j] = likeness * (s[localProduct]*product + s[localMean]*mean + s[levelSmooth]*w)
		}
		for _, j := range v.own {
			if j <= i {
				byPart[levelOwn] += slope[j]
			}
		}
		byPart[rough] = slope[i]
		for part, g := range byPart {
			gradient[part] += g * s[part]
		}
		for d, c := range columns {
			pairs := byPair[d][int(c.levelOf[i])*len(c.levels):]
			if d < len(m.parameters) {
				for j, like := range c.row(o.X[d])[:i] {
					pairs[c.levelOf[j]] += byProduct[j] + bySum[j]*like
				}
			} else if len(c.levels) > 1 {
				for j, g := range byContext[:i] {
					pairs[c.levelOf[j]] += g
				}
			}
		}
	}
	for d, c := range columns {
		c.addGradient(gradient, byPair[d])
	}
	for i, p := range m.priors {
		gradient[i] -= (m.logs[i] - math.Log(p.likeliest)) / (p.spread * p.spread)
	}
	return gradient
}

// inverseColumns returns the columns of the factor's inverse, from the diagonal down.
func (m *Model) inverseColumns() [][]float64 {
	n := len(m.observations)
	m.scratch = resize(m.scratch, n*(n+1)/2)
	free, columns := m.scratch, make([][]float64, n)
	for j := range n {
		column := free[:n-j]
		column[0] = 1 / m.factor[j][j]
		for i := j + 1; i < n; i++ {
			column[i-j] = -floats.Dot(m.factor[i][j:i], column[:i-j]) / m.factor[i][i]
		}
		columns[j], free = column, free[n-j:]
	}
	return columns
}
