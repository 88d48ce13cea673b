package model

import (
	"math"
	"slices"
)

// Every product that feeds a sum is wrapped in float64(), which forbids the
// compiler to fuse the two. Generated code does the same, so both round alike.

// Choose returns the index in m.Rankings of the model's choice, or -1 if the
// constraints forbid every configuration. It asks for a column only when it needs
// it, and at most once. It allocates nothing. The model must be valid.
func (m *Model) Choose(attribute func(column int) float64) int {
	ranking, _ := m.Trace(attribute)
	return ranking
}

// Trace is Choose that also counts the cost of the prediction, in steps. A step
// is one test in a tree, or arithmetic that takes about as long.
func (m *Model) Trace(attribute func(column int) float64) (ranking, steps int) {
	if len(m.Attributes) > smallSize {
		return m.traceWide(attribute)
	}
	var values [smallSize]float64
	var known [1]uint64
	return m.trace(&columns{attribute, values[:], known[:]})
}

// smallSize bounds the scratch that most models get by with. Clearing the full
// size would cost more than walking a tree.
const smallSize = 64

// Costs in steps.
const (
	sumsPerStep   = 2  // additions or multiply-adds
	stepsPerCall  = 10 // a logarithm, exponential or power
	stepsPerInput = 2  // scaling a dense layer's input
)

//go:noinline
func (m *Model) traceWide(attribute func(column int) float64) (ranking, steps int) {
	var values [MaxAttributes]float64
	var known [MaxAttributes / 64]uint64
	return m.trace(&columns{attribute, values[:], known[:]})
}

// columns remembers the attributes that were asked for.
type columns struct {
	ask    func(column int) float64
	values []float64
	known  []uint64
}

func (c *columns) get(column int) float64 {
	word, bit := uint(column)/64, uint64(1)<<(uint(column)%64)
	if c.known[word]&bit == 0 {
		c.known[word] |= bit
		c.values[column] = c.ask(column)
	}
	return c.values[column]
}

func (m *Model) trace(c *columns) (ranking, steps int) {
	ranking, steps = m.traceExceptions(c)
	if ranking < 0 {
		ranking, steps = m.traceForm(c)
		steps += len(m.Exceptions)
	}
	if len(m.Constraints) > 0 {
		ranking = m.allowed(ranking, c)
	}
	return ranking, steps
}

func (m *Model) traceExceptions(c *columns) (ranking, steps int) {
	for i := range m.Exceptions {
		if e := &m.Exceptions[i]; e.If.Value(c.get) == 1 {
			return e.Ranking, i + 1
		}
	}
	return -1, 0
}

func (m *Model) traceForm(c *columns) (ranking, steps int) {
	switch {
	case len(m.Tree) > 0:
		leaf, steps := m.Tree.walk(c)
		return leaf.Ranking, steps
	case len(m.Forest) > 0:
		return m.traceForest(c)
	case m.Dense != nil:
		return m.Dense.trace(c)
	default:
		return m.Tables.trace(c)
	}
}

// Passes reports whether x takes the Yes branch of the test n.
func (n *Node) Passes(x float64) bool {
	if x != x {
		return n.Missing
	}
	if len(n.Values) == 0 {
		return x <= n.Threshold
	}
	for _, v := range n.Values {
		if x == float64(v) {
			return true
		}
	}
	return false
}

func (t Tree) walk(c *columns) (leaf *Node, steps int) {
	n := &t[0]
	for ; !n.IsLeaf(); steps++ {
		if n.Passes(c.get(n.Column)) {
			n = &t[n.Yes]
		} else {
			n = &t[n.No]
		}
	}
	return n, steps
}

//go:noinline
func (m *Model) traceForest(c *columns) (ranking, steps int) {
	var scratch [MaxWidth]uint32
	sums := scratch[:len(m.Rankings)]
	for _, t := range m.Forest {
		leaf, tests := t.walk(c)
		// A forest's tests miss the cache and the branch predictor.
		steps += 3*tests + len(sums)/sumsPerStep
		for r, s := range leaf.Scores {
			sums[r] += uint32(s)
		}
	}
	return least(sums), steps
}

// least returns the index of the first least score.
func least[T uint32 | float64](scores []T) int {
	best := 0
	for i, s := range scores {
		if s < scores[best] {
			best = i
		}
	}
	return best
}

// Apply returns the factor's value where its column is x.
func (f Factor) Apply(x float64) float64 {
	switch {
	case f.Of == IsMissing:
		x = indicator(x != x)
	case x != x:
	case f.Of == Log2:
		x = math.Log2(max(x, 1))
	case f.Of == SignedLog:
		x = math.Copysign(math.Log1p(math.Abs(x)), x)
	case f.Of == Equals:
		x = indicator(x == float64(f.Value))
	}
	if f.hasPower() {
		x = math.Pow(x, f.Power)
	}
	return x
}

// hasPower reports whether the factor is raised to a power other than 1.
func (f Factor) hasPower() bool { return f.Power != 0 && f.Power != 1 }

func indicator(b bool) float64 {
	if b {
		return 1
	}
	return 0
}

// Value returns the input's value for the given attributes.
func (in *Input) Value(attribute func(column int) float64) float64 {
	product := 1.0
	for _, f := range in.Term {
		product = float64(product * f.Apply(attribute(f.Column)))
	}
	x := float64((product - in.Center) * in.Scale)
	if math.IsNaN(x) || math.IsInf(x, 0) {
		return 0
	}
	return x
}

func (in *Input) steps() int {
	steps := stepsPerInput
	for _, f := range in.Term {
		if f.Of == Log2 || f.Of == SignedLog {
			steps += stepsPerCall
		}
		if f.hasPower() {
			steps += stepsPerCall
		}
	}
	return steps
}

//go:noinline
func (d *Dense) trace(c *columns) (ranking, steps int) {
	var a, b [MaxWidth]float64
	in, out := a[:len(d.Inputs)], b[:]
	for i := range in {
		in[i] = d.Inputs[i].Value(c.get)
		steps += d.Inputs[i].steps()
	}
	for l, layer := range d.Layers {
		out = out[:len(layer.Biases)]
		for o, sum := range layer.Biases {
			for i, w := range layer.Weights[o] {
				sum += float64(w * in[i])
			}
			if sum < 0 && l < len(d.Layers)-1 {
				sum = 0
			}
			out[o] = sum
		}
		steps += len(in) * len(out) / sumsPerStep
		in, out = out, in
	}
	return least(in), steps
}

// Region returns the index in s.Scores for a value that is not missing.
func (s *Step) Region(x float64) int {
	region, _ := slices.BinarySearch(s.Cuts, x)
	return region
}

// posterior returns the probability of the ranking with the least score.
func posterior(scores []float64) float64 {
	best, total := scores[least(scores)], 0.0
	for _, s := range scores {
		total += math.Exp(best - s)
	}
	return 1 / total
}

//go:noinline
func (t *Tables) trace(c *columns) (ranking, steps int) {
	var scratch [MaxWidth]float64
	sums := scratch[:copy(scratch[:], t.Prior)]
	for i := range t.Steps {
		step := &t.Steps[i]
		if step.Stop > 0 {
			steps += stepsPerCall * len(sums)
			if posterior(sums) >= step.Stop {
				break
			}
		}
		if x := c.get(step.Column); x == x {
			for r, s := range step.Scores[step.Region(x)] {
				sums[r] += s
			}
		}
		steps += 1 + (len(step.Cuts)+len(sums))/sumsPerStep
	}
	return least(sums), steps
}

// Columns lists, in rising order, the columns that a valid model may ask for.
func (m *Model) Columns() []int {
	used := make([]bool, len(m.Attributes))
	for _, tree := range append([]Tree{m.Tree}, m.Forest...) {
		for n := range tree {
			if !tree[n].IsLeaf() {
				used[tree[n].Column] = true
			}
		}
	}
	if m.Dense != nil {
		for _, in := range m.Dense.Inputs {
			for _, f := range in.Term {
				used[f.Column] = true
			}
		}
	}
	if m.Tables != nil {
		for i := range m.Tables.Steps {
			used[m.Tables.Steps[i].Column] = true
		}
	}
	for _, c := range slices.Concat(m.Constraints...) {
		c.Holds.markColumns(used)
	}
	for _, e := range m.Exceptions {
		e.If.markColumns(used)
	}
	var columns []int
	for column, is := range used {
		if is {
			columns = append(columns, column)
		}
	}
	return columns
}
