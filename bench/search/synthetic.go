package main

import (
	"hash/fnv"
	"math"
	"math/rand/v2"
	"strconv"

	"github.com/attune/attune/internal/measure/bayes"
	"github.com/attune/attune/internal/measure/feasible"
	"github.com/attune/attune/internal/source/written"
	"github.com/attune/attune/problem"
)

// A family gives a space for each seed.
type family struct {
	name string
	make func(rng *rand.Rand) *space
}

// madeUp holds kinds of spaces that the measured ones lack.
var madeUp = []family{
	{"ranges", func(rng *rand.Rand) *space { return bowl(rng, 6, 0) }},
	{"reals", wells},
	{"rugged", rugged},
	{"flags", flags},
	{"conditional", conditional},
	{"edge", edge},
}

func parameter(i int, f problem.Field) problem.Parameter {
	f.Name = "p" + strconv.Itoa(i)
	return problem.Parameter{Field: f}
}

func list(count int, value func(i int) string) problem.Field {
	f := problem.Field{Kind: problem.Enum}
	for i := range count {
		f.Values = append(f.Values, value(i))
	}
	return f
}

func names(count int) problem.Field {
	return list(count, func(i int) string { return string(rune('a' + i)) })
}

func powers(count int) problem.Field {
	return list(count, func(i int) string { return strconv.Itoa(1 << i) })
}

// anyField returns the fields of five kinds in turn.
func anyField(i int) problem.Field {
	return []problem.Field{
		{Kind: problem.Int, Min: 1, Max: 32},
		names(4),
		{Kind: problem.Int, Min: 1, Max: 4096, Log: true},
		powers(8),
		{Kind: problem.Float, Min: 0, Max: 1},
	}[i%5]
}

// position returns where a value lies in its field, from 0 to 1.
func position(f problem.Field, x float64) float64 {
	if feasible.IsRange(f) {
		return feasible.Position(f, x)
	}
	return x / (feasible.Count(f) - 1)
}

// formula returns the space of a cost of points. If least is 0, it tries them all.
func formula(parameters []problem.Parameter, least float64, cost func(feasible.Point) float64) *space {
	points := feasible.NewSpace(parameters)
	if least == 0 {
		least = math.Inf(1)
		finder := feasible.Finder{Space: points, Allowed: func(problem.Configuration) bool { return true }, Limit: feasible.Checks}
		all, _ := finder.All(feasible.Checks)
		for _, p := range all {
			if c := cost(p); c < least {
				least = c
			}
		}
	}
	return &space{
		spec: problem.Spec{Parameters: parameters}, least: []float64{least},
		cost: func(_ int, c problem.Configuration) float64 { return cost(points.Point(c)) },
	}
}

// penalty returns a cost that is 1 at one point, and rises from there with each
// of the parameters and with the gap between each and the next.
func penalty(rng *rand.Rand, parameters []problem.Parameter, used []int) func(feasible.Point) float64 {
	best, weights := make([]float64, len(used)), make([]float64, len(used))
	for k, i := range used {
		best[k], weights[k] = feasible.At(parameters[i].Field, rng.Float64()), 0.5+3*rng.Float64()
	}
	return func(p feasible.Point) float64 {
		cost, before := 1.0, 0.0
		for k, i := range used {
			f := parameters[i].Field
			off := position(f, p[i]) - position(f, best[k])
			if f.Kind == problem.Enum && written.Numbers(f.Values) == nil && off != 0 {
				off = 0.2 + 0.1*math.Mod(7*p[i], 4)
			}
			cost *= 1 + weights[k]*math.Pow(math.Abs(off), 1.5) + (off-before)*(off-before)
			before = off
		}
		return cost
	}
}

// bowl has parameters of all kinds, of which some matter and the others do not.
func bowl(rng *rand.Rand, matter, idle int) *space {
	parameters := make([]problem.Parameter, matter+idle)
	places := rng.Perm(len(parameters))
	for k, i := range places {
		parameters[i] = parameter(i, anyField(k))
	}
	return formula(parameters, 1, penalty(rng, parameters, places[:matter]))
}

// wells has five reals and four minima of different depths.
func wells(rng *rand.Rand) *space {
	var parameters []problem.Parameter
	for i := range 5 {
		parameters = append(parameters, parameter(i, problem.Field{Kind: problem.Float, Min: -2, Max: 3}))
	}
	var minima []func(feasible.Point) float64
	for range 4 {
		minima = append(minima, penalty(rng, parameters, rng.Perm(5)))
	}
	return formula(parameters, 1, func(p feasible.Point) float64 {
		cost := math.Inf(1)
		for i, minimum := range minima {
			cost = min(cost, minimum(p)*(1+0.12*float64(i)))
		}
		return cost
	})
}

// scatter returns a number from −1 to 1 that depends only on its arguments.
func scatter(seed uint64, xs ...float64) float64 {
	h := fnv.New64a()
	_, _ = h.Write([]byte(feasible.Point(xs).Key()))
	return 2*rand.New(rand.NewPCG(seed, h.Sum64())).Float64() - 1
}

// rugged has lists, on whose smooth trend lie effects of single values, of pairs
// of them and of whole configurations.
func rugged(rng *rand.Rand) *space {
	var parameters []problem.Parameter
	for i, f := range []problem.Field{powers(7), names(3), list(10, func(i int) string { return strconv.Itoa(10 * (i + 1)) }), {Kind: problem.Bool}, powers(5), names(4)} {
		parameters = append(parameters, parameter(i, f))
	}
	trend, seed := penalty(rng, parameters, []int{0, 2, 4}), rng.Uint64()
	return formula(parameters, 0, func(p feasible.Point) float64 {
		sum := 0.04 * scatter(seed, p...)
		for i, x := range p {
			sum += 0.15*scatter(seed+uint64(i), x) + 0.15*scatter(seed+uint64(i), x, p[(i+1)%len(p)])
		}
		return trend(p) * math.Exp(sum)
	})
}

// flags has 24 bools, in threes that act together, and ever more weakly.
func flags(rng *rand.Rand) *space {
	var parameters []problem.Parameter
	for i := range 24 {
		parameters = append(parameters, parameter(i, problem.Field{Kind: problem.Bool}))
	}
	var effects [8][8]float64
	for group := range effects {
		for i := 1; i < 8; i++ {
			effects[group][i] = 0.5 * rng.Float64() * math.Pow(0.7, float64(group))
		}
		rng.Shuffle(8, func(i, j int) { effects[group][i], effects[group][j] = effects[group][j], effects[group][i] })
	}
	return formula(parameters, 1, func(p feasible.Point) float64 {
		sum := 0.0
		for group := range effects {
			sum += effects[group][int(p[3*group]+2*p[3*group+1]+4*p[3*group+2])]
		}
		return math.Exp(sum)
	})
}

// conditional has four algorithms, with a shared parameter and two of their own.
func conditional(rng *rand.Rand) *space {
	parameters := []problem.Parameter{parameter(0, names(4)), parameter(1, anyField(0))}
	var costs []func(feasible.Point) float64
	for _, name := range parameters[0].Values {
		for range 2 {
			p := parameter(len(parameters), anyField(rng.IntN(5)))
			p.When = problem.Is("p0", name)
			parameters = append(parameters, p)
		}
		costs = append(costs, penalty(rng, parameters, []int{1, len(parameters) - 2, len(parameters) - 1}))
	}
	places := rng.Perm(4)
	return formula(parameters, 1, func(p feasible.Point) float64 {
		return costs[int(p[0])](p) * (1 + 0.15*float64(places[int(p[0])]))
	})
}

// edge gains from larger values, until their product is too large and it fails.
func edge(rng *rand.Rand) *space {
	size := problem.Field{Kind: problem.Int, Min: 1, Max: 24}
	parameters := []problem.Parameter{parameter(0, size), parameter(1, size), parameter(2, powers(6)), parameter(3, names(3))}
	a, b, memory := 2+8*rng.Float64(), 2+8*rng.Float64(), 200+600*rng.Float64()
	rest := penalty(rng, parameters, []int{2, 3})
	return formula(parameters, 0, func(p feasible.Point) float64 {
		if p[0]*p[1]*math.Exp2(p[2]) > memory {
			return math.NaN()
		}
		return (1 + a/p[0] + b/p[1]) * rest(p)
	})
}

// drifting has 96 inputs with two attributes, with which the best values move.
func drifting(rng *rand.Rand) *space {
	size := problem.Field{Name: "size", Kind: problem.Int, Min: 100, Max: 1e6, Log: true}
	density := problem.Field{Name: "density", Kind: problem.Float, Max: 1}
	s := &space{spec: problem.Spec{
		Attributes: []problem.Attribute{{Field: size}, {Field: density}},
		Parameters: []problem.Parameter{parameter(0, names(3)), parameter(1, anyField(2)), parameter(2, anyField(0))},
	}}
	var at [][2]float64
	methods := func(input int) []float64 { return []float64{1 + 1.5*at[input][0], 1.5, 2.2 - 1.3*at[input][1]} }
	work := func(input int) float64 { return math.Pow(feasible.At(size, at[input][0]), 1.2) }
	for i := range 96 {
		at = append(at, [2]float64{rng.Float64(), rng.Float64()})
		attributes := problem.Values{}.With(size.Name, size.Value(feasible.At(size, at[i][0]))).WithFloat(density.Name, at[i][1])
		s.inputs = append(s.inputs, bayes.Input{Attributes: attributes})
		s.least = append(s.least, work(i)*min(methods(i)[0], methods(i)[1], methods(i)[2]))
	}
	points := feasible.NewSpace(s.spec.Parameters)
	s.cost = func(input int, c problem.Configuration) float64 {
		p := points.Point(c)
		block := math.Log(p[1] / math.Round(math.Exp(2+4*at[input][0])))
		workers := math.Log(p[2] / math.Round(4+20*at[input][0]*at[input][1]))
		return work(input) * methods(input)[int(p[0])] * (1 + 0.1*block*block) * (1 + 0.3*workers*workers)
	}
	return s
}
