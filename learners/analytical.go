package learners

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/attune/attune/internal/lists"
	"github.com/attune/attune/internal/run/finite"
	"github.com/attune/attune/model"
)

// analytical fits each configuration's fitness, by least squares, as a constant
// plus a weighted sum of its terms (see [Table].Terms), and chooses the least.
// Where loss is relative, so are the errors that it minimises. It never chooses
// a configuration that is accurate less often than the goal demands, if another is.
type analytical struct{}

func (analytical) Name() string { return "analytical" }

func (analytical) refuse(t *Table) error {
	terms, _ := t.distinctTerms()
	switch {
	case len(terms) == 0:
		return errors.New("the problem gives no terms")
	case len(terms) > model.MaxWidth:
		return fmt.Errorf("%d distinct terms, and the limit is %d", len(terms), model.MaxWidth)
	}
	return nil
}

func (analytical) work(t *Table) float64 { return 200 * float64(len(t.Configurations)) }

// distinctTerms returns each term once, and each configuration's indexes into them.
func (t *Table) distinctTerms() (terms []model.Term, used [][]int) {
	used = make([][]int, len(t.Terms))
	for k, own := range t.Terms {
		for _, term := range own {
			at := slices.IndexFunc(terms, func(other model.Term) bool { return slices.Equal(term, other) })
			if at < 0 {
				at, terms = len(terms), append(terms, term)
			}
			used[k] = append(used[k], at)
		}
	}
	return terms, used
}

func (analytical) learn(d *dataset) *model.Model {
	terms, used := d.distinctTerms()
	inputs := lists.Map(terms, func(term model.Term) model.Input { return model.Input{Term: term, Scale: 1} })
	points := encode(inputs, d.values())
	layer := model.Layer{Weights: newMatrix(len(used), len(inputs)), Biases: make([]float64, len(used))}
	for k, eligible := range d.accurateEnough() {
		layer.Biases[k] = math.MaxFloat64
		if !eligible {
			continue
		}
		if weights := d.fitTerms(k, points, used[k]); weights != nil {
			layer.Biases[k] = weights[0]
			for n, term := range used[k] {
				layer.Weights[k][term] += weights[n+1]
			}
		}
	}
	m := d.scoring()
	m.Dense = &model.Dense{Inputs: inputs, Layers: []model.Layer{layer}}
	return m
}

// accurateEnough reports which configurations meet the goal on their own, or come closest.
func (d *dataset) accurateEnough() []bool {
	rates := make([]float64, len(d.Configurations))
	for _, i := range d.rows {
		e := &d.examples[i]
		for k, ranking := range d.rankings {
			if d.acceptable(e, e.firstApplicable(ranking)) {
				rates[k] += e.weight
			}
		}
	}
	total, highest := d.weightOf(d.rows), floats.Max(rates)
	return lists.Map(rates, func(rate float64) bool { return rate == highest || d.satisfies(rate/total) })
}

// fitTerms returns the constant and the terms' weights for configuration k, or
// nil if it has no finished run. A censored run joins the fit, at its bound,
// only once the fit falls below that bound.
func (d *dataset) fitTerms(k int, points [][]float64, terms []int) []float64 {
	type equation struct {
		x []float64
		y float64
	}
	var exact, bounds []equation
	for n, i := range d.rows {
		e := &d.examples[i]
		if !e.measured(k) {
			continue
		}
		scale := math.Sqrt(e.weight)
		if d.Relative && e.Fitness[k] > 0 {
			scale /= e.Fitness[k]
		}
		q := equation{append(make([]float64, 0, len(terms)+1), scale), scale * e.Fitness[k]}
		for _, term := range terms {
			q.x = append(q.x, scale*points[n][term])
		}
		if e.censored(k) {
			bounds = append(bounds, q)
		} else {
			exact = append(exact, q)
		}
	}
	if len(exact) == 0 {
		return nil
	}
	const maxRounds = 4
	system := newLeastSquares(len(terms) + 1)
	var weights []float64
	for round := 0; round < maxRounds && len(exact) > 0; round++ {
		for _, q := range exact {
			system.add(q.x, q.y)
		}
		weights = system.solve()
		if weights == nil {
			return nil
		}
		exact = nil
		bounds = slices.DeleteFunc(bounds, func(q equation) bool {
			broken := floats.Dot(weights, q.x) < q.y
			if broken {
				exact = append(exact, q)
			}
			return broken
		})
	}
	return weights
}

// leastSquares gathers the normal equations of x·w = y.
type leastSquares struct {
	gram  [][]float64
	right []float64
}

func newLeastSquares(unknowns int) leastSquares {
	return leastSquares{newMatrix(unknowns, unknowns), make([]float64, unknowns)}
}

func (s leastSquares) add(x []float64, y float64) {
	for i, row := range s.gram {
		floats.AddScaled(row, x[i], x)
	}
	floats.AddScaled(s.right, y, x)
}

// solve returns w, or nil if there is no finite one. Unknowns are scaled alike,
// and a slight ridge settles terms that depend on each other.
func (s leastSquares) solve() []float64 {
	n := len(s.right)
	scales := make([]float64, n)
	for i := range scales {
		if s.gram[i][i] > 0 {
			scales[i] = 1 / math.Sqrt(s.gram[i][i])
		}
	}
	gram := mat.NewSymDense(n, nil)
	for i := range n {
		for j := range i {
			gram.SetSym(i, j, s.gram[i][j]*scales[i]*scales[j])
		}
		gram.SetSym(i, i, 1+1e-10)
	}
	var factors mat.Cholesky
	weights := floats.MulTo(make([]float64, n), s.right, scales)
	vector := mat.NewVecDense(n, weights)
	if !factors.Factorize(gram) || factors.SolveVecTo(vector, vector) != nil {
		return nil
	}
	floats.Mul(weights, scales)
	if !finite.Is(floats.Sum(weights)) {
		return nil
	}
	return weights
}
