package gp

import "math"

// MostFeatures is the most numbers by which an axis describes a value.
const MostFeatures = 3

// An Axis is one coordinate of the points. Two of its values are the less alike
// the further apart their features are, and a little less alike just for being
// different. How much each of these counts is learned.
type Axis struct {
	// Describe returns the features of a value, which span about 0 to 1. It is
	// nil for values that have no order. NaN is a value like any other.
	Describe func(x float64) [MostFeatures]float64
	// Weights are the likeliest weights before any data: first of being
	// different, and then of each feature that is used.
	Weights []float64
}

// A level is a value of an axis, with its features.
type level struct {
	bits     uint64
	features [MostFeatures]float64
}

// A column is an axis with the values that the observations have on it.
type column struct {
	Axis
	first   int // the index of its weights among the hyperparameters
	weights [1 + MostFeatures]float64

	described map[uint64]level // a cache

	levels  []level
	levelOf []int32 // by observation
	// rows holds, for the values met so far, their likeness to each observation.
	rows  map[uint64][]float64
	spare [][]float64
	table []float64 // scratch, by level
}

func (c *column) level(x float64) level {
	l := level{bits: math.Float64bits(x)}
	if c.Describe == nil {
		return l
	}
	if known, ok := c.described[l.bits]; ok {
		return known
	}
	if len(c.described) > 1<<12 {
		clear(c.described)
	}
	l.features = c.Describe(x)
	c.described[l.bits] = l
	return l
}

// load takes the values of the observations.
func (c *column) load(n int, value func(observation int) float64) {
	c.levels, c.levelOf = c.levels[:0], c.levelOf[:0]
	index := map[uint64]int32{}
	for i := range n {
		x := value(i)
		at, known := index[math.Float64bits(x)]
		if !known {
			at = int32(len(c.levels))
			index[math.Float64bits(x)] = at
			c.levels = append(c.levels, c.level(x))
		}
		c.levelOf = append(c.levelOf, at)
	}
}

// weigh takes new weights from the logarithms of the hyperparameters.
func (c *column) weigh(logs []float64) {
	for i := range c.Weights {
		c.weights[i] = math.Exp(logs[c.first+i])
	}
	c.forget()
}

func (c *column) forget() {
	for _, row := range c.rows {
		c.spare = append(c.spare, row)
	}
	clear(c.rows)
}

// distance returns the argument of the Matérn function for two different levels.
func (c *column) distance(a, b *level) float64 {
	sum := c.weights[0]
	for i := range MostFeatures {
		d := a.features[i] - b.features[i]
		sum += c.weights[1+i] * d * d
	}
	return math.Sqrt(6 * sum)
}

// likeness is the Matérn 5/2 correlation of two levels. It is never 0, so that
// a product of them can be divided by one.
func (c *column) likeness(a, b *level) float64 {
	if a.bits == b.bits {
		return 1
	}
	r := min(c.distance(a, b), 16)
	return (1 + r + r*r/3) * math.Exp(-r)
}

func (c *column) between(x, y float64) float64 {
	a, b := c.level(x), c.level(y)
	return c.likeness(&a, &b)
}

// row returns the likeness of a value to that of each observation.
func (c *column) row(x float64) []float64 {
	if row, known := c.rows[math.Float64bits(x)]; known {
		return row
	}
	if len(c.rows) > 2*len(c.levels)+256 {
		clear(c.rows)
	}
	l := c.level(x)
	c.table = resize(c.table, len(c.levels))
	for i := range c.levels {
		c.table[i] = c.likeness(&l, &c.levels[i])
	}
	var row []float64
	if last := len(c.spare) - 1; last >= 0 {
		row, c.spare = c.spare[last], c.spare[:last]
	}
	row = resize(row, len(c.levelOf))
	for i, at := range c.levelOf {
		row[i] = c.table[at]
	}
	c.rows[l.bits] = row
	return row
}

// addGradient turns the derivatives by the logarithm of the likeness of each
// pair of levels into derivatives by the logarithms of the weights.
func (c *column) addGradient(gradient, byPair []float64) {
	n := len(c.levels)
	for i := range c.levels {
		for j := range i {
			a, b := &c.levels[i], &c.levels[j]
			r := c.distance(a, b)
			g := -(byPair[i*n+j] + byPair[j*n+i]) * (1 + r) / (1 + r + r*r/3)
			gradient[c.first] += g * c.weights[0]
			for f := range len(c.Weights) - 1 {
				d := a.features[f] - b.features[f]
				gradient[c.first+1+f] += g * c.weights[1+f] * d * d
			}
		}
	}
}

// resize returns n numbers with any values, in the memory of s if it has room.
func resize(s []float64, n int) []float64 {
	if cap(s) < n {
		return make([]float64, n, n+n/4)
	}
	return s[:n]
}
