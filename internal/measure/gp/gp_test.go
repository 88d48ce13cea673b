package gp

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/mat"
)

func number(weight float64) Axis {
	return Axis{Weights: []float64{0.05, weight}, Describe: func(x float64) [MostFeatures]float64 { return [MostFeatures]float64{x} }}
}

// example returns a fitted model of two numbers and a name in three contexts. The
// second number does nothing.
func example(n int) (*Model, [][]float64) {
	rng := rand.New(rand.NewPCG(1, 2))
	contexts := [][]float64{{0, 0}, {0.3, 1}, {1, 2}}
	m := New([]Axis{number(1), number(1), {Weights: []float64{0.5}}}, []Axis{number(1), {Weights: []float64{0.1}}})
	var observations []Observation
	for i := range n {
		in, x := contexts[i%3], []float64{rng.Float64(), float64(rng.IntN(5)) / 4, float64(rng.IntN(3))}
		y := 10*in[0] + math.Sin(4*x[0]+in[0]) + x[2]*x[0]
		observations = append(observations, Observation{Context: in, X: x, Y: y + 0.01*rng.NormFloat64(), Noise: 1e-4 * float64(i%2)})
	}
	m.Fit(observations, 20)
	m.Condition(observations)
	return m, contexts
}

// plainCovariance follows the package's description, term by term.
func plainCovariance(m *Model, a, b Observation) float64 {
	like := func(c *column, x, y float64) float64 {
		if x == y {
			return 1
		}
		sum := math.Exp(m.logs[c.first])
		if c.Describe != nil {
			sum += math.Exp(m.logs[c.first+1]) * (x - y) * (x - y)
		}
		r := math.Sqrt(6 * sum)
		return (1 + r + r*r/3) * math.Exp(-r)
	}
	product, mean, context := 1.0, 0.0, 1.0
	for d, c := range m.parameters {
		product *= like(c, a.X[d], b.X[d])
		mean += like(c, a.X[d], b.X[d]) / 3
	}
	for d, c := range m.contexts {
		context *= like(c, a.Context[d], b.Context[d])
	}
	s := func(part int) float64 { return math.Exp(m.logs[part]) }
	k := 1 + s(sharedProduct)*product + s(sharedMean)*mean + context*(s(localProduct)*product+s(localMean)*mean+s(levelSmooth))
	k += s(levelTrend) * (a.Context[0] - 0.5) * (b.Context[0] - 0.5)
	if slices.Equal(a.Context, b.Context) {
		k += s(levelOwn)
		if slices.Equal(a.X, b.X) {
			k += s(rough)
		}
	}
	return k
}

func plainFactor(t *testing.T, m *Model) (*mat.Cholesky, *mat.VecDense) {
	n := len(m.observations)
	k, y := mat.NewSymDense(n, nil), mat.NewVecDense(n, nil)
	for i, a := range m.observations {
		for j, b := range m.observations {
			k.SetSym(i, j, plainCovariance(m, a, b))
		}
		k.SetSym(i, i, k.At(i, i)+a.Noise/(m.scale*m.scale))
		y.SetVec(i, (a.Y-m.centre)/m.scale)
	}
	var factor mat.Cholesky
	if !factor.Factorize(k) {
		t.Fatal("the covariances are not positive definite")
	}
	return &factor, y
}

func inverseForm(t *testing.T, factor *mat.Cholesky, a, b *mat.VecDense) float64 {
	var solved mat.VecDense
	if err := factor.SolveVecTo(&solved, b); err != nil {
		t.Fatal(err)
	}
	return mat.Dot(a, &solved)
}

func TestPredictionsMatchTheTextbook(t *testing.T) {
	m, contexts := example(40)
	factor, y := plainFactor(t, m)
	covariances := func(p Observation) *mat.VecDense {
		k := mat.NewVecDense(len(m.observations), nil)
		for i, o := range m.observations {
			k.SetVec(i, plainCovariance(m, p, o))
		}
		return k
	}
	check := func(what string, got, want float64) {
		t.Helper()
		if !(math.Abs(got-want) < 1e-5) {
			t.Errorf("%s is %g, want %g", what, got, want)
		}
	}
	// Some of the points differ in one place, and one was observed.
	points := [][]float64{{0.2, 0.5, 1}, {0.7, 0.5, 1}, {0.7, 0.5, 2}, m.observations[3].X}
	for _, in := range [][]float64{contexts[0], {0.6, 7}} {
		for _, reference := range [][]float64{m.observations[1].X, {0.9, 0, 0}} {
			view, r := m.In(in), Observation{Context: in, X: reference}
			contrast := view.Against(reference)
			for _, x := range points {
				p := Observation{Context: in, X: x}
				k := covariances(p)
				check("the mean", view.Mean(x), m.centre+m.scale*inverseForm(t, factor, k, y))
				check("the variance", math.Pow(view.Deviation(x)/m.scale, 2), plainCovariance(m, p, p)-inverseForm(t, factor, k, k))
				k.SubVec(k, covariances(r))
				prior := plainCovariance(m, p, p) + plainCovariance(m, r, r) - 2*plainCovariance(m, p, r)
				deviation := m.scale * math.Sqrt(prior-inverseForm(t, factor, k, k))
				check("the difference", contrast.Mean(x), m.scale*inverseForm(t, factor, k, y))
				check("its deviation", contrast.Deviation(x, 0.99*deviation), deviation)
				check("a deviation under the least", contrast.Deviation(x, 1.01*deviation), 0)
			}
		}
	}
}

func TestGradientMatchesDifferences(t *testing.T) {
	m, _ := example(24)
	for i := range m.logs {
		m.logs[i] += 0.5 * math.Sin(float64(i))
	}
	density := func() float64 {
		factor, y := plainFactor(t, m)
		sum := inverseForm(t, factor, y, y) + factor.LogDet()
		for i, p := range m.priors {
			sum += math.Pow((m.logs[i]-math.Log(p.likeliest))/p.spread, 2)
		}
		return -sum / 2
	}
	m.solve()
	for i, got := range m.gradient() {
		const h = 1e-4
		m.logs[i] += h
		up := density()
		m.logs[i] -= 2 * h
		want := (up - density()) / (2 * h)
		m.logs[i] += h
		if !(math.Abs(got-want) < 1e-3) {
			t.Errorf("derivative %d is %g, want %g", i, got, want)
		}
	}
}

func TestFitFindsWhatMatters(t *testing.T) {
	m, _ := example(60)
	if used, idle := m.parameters[0].weights[1], m.parameters[1].weights[1]; used < 20*idle {
		t.Errorf("the weights are %g and %g", used, idle)
	}
}
