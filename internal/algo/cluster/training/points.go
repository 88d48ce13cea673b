package training

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/attune/attune/internal/algo/chance"
	"github.com/attune/attune/internal/algo/cluster"
	"github.com/attune/attune/problem"
)

// A shape moves a point, which holds the middle of its group, to its place. The
// spread is beside a distance of about 1 between groups.
type shape func(r *rand.Rand, point []float64, spread float64)

func scatter(r *rand.Rand, point []float64, spread float64) {
	for c := range point {
		point[c] += spread * r.NormFloat64()
	}
}

var shapes = map[string]shape{
	"blobs": scatter,
	"uniform": func(r *rand.Rand, point []float64, _ float64) {
		for c := range point {
			point[c] = r.Float64()
		}
	},
	"lattice": func(r *rand.Rand, point []float64, _ float64) {
		for c := range point {
			point[c] = float64(r.IntN(4 + 9*(c%2)))
		}
	},
	"streaks": func(r *rand.Rand, point []float64, spread float64) {
		along := 5 * spread * r.NormFloat64()
		for c, x := range point {
			point[c] += along * math.Sin(100*x)
		}
		scatter(r, point, spread/3)
	},
	"outliers": func(r *rand.Rand, point []float64, spread float64) {
		if r.IntN(100) == 0 {
			spread = 3
		}
		scatter(r, point, spread)
	},
	"heavy-tails": func(r *rand.Rand, point []float64, spread float64) {
		scatter(r, point, spread*math.Exp(r.NormFloat64()))
	},
	"rings": func(r *rand.Rand, point []float64, spread float64) {
		sin, cos := math.Sincos(2 * math.Pi * r.Float64())
		point[0] += 4 * spread * sin
		point[len(point)-1] += 4 * spread * cos
		scatter(r, point, spread/4)
	},
}

// The shapes of training, and those that only validation sees.
var (
	trained = []string{"blobs", "blobs", "uniform", "lattice", "streaks", "outliers"}
	unseen  = []string{"heavy-tails", "rings"}
)

// drawCall returns the part of a recipe that a caller decides. The work of a
// pass is bounded, since the reference makes up to hundreds.
func drawCall(d problem.Draw, dimensions int) problem.Values {
	const mostWork = 4 << 20
	most := min(256, float64(d.Size)/16, mostWork/float64(d.Size)/float64(dimensions))
	target := cluster.DefaultAccuracy
	if d.Rand.IntN(2) == 0 {
		target = chance.Pick(d.Rand, 0.5, 0.6, 0.7, 0.85, cluster.MostPredicted)
	}
	return problem.Values{}.
		WithInt("k", int(chance.LogUniform(d.Rand, 2, max(3, most)))).
		WithBool("at_most", d.Rand.IntN(2) == 0).
		WithFloat("target", target)
}

func draw(d problem.Draw) problem.Values {
	names := trained
	if d.Role == problem.Validation {
		names = slices.Concat(trained, unseen)
	}
	const mostValues = 1 << 19
	dimensions := chance.Pick(d.Rand, 1, 2, 2, 2, 3, 3, 5, 8, 10, 16, 32, 64)
	dimensions = max(1, min(dimensions, int(mostValues/d.Size)))
	recipe := drawCall(d, dimensions)
	groups := recipe.Int("k")
	if d.Rand.IntN(3) > 0 {
		groups = max(1, int(float64(groups)*chance.LogUniform(d.Rand, 0.3, 3)))
	}
	return recipe.
		WithEnum("shape", chance.Pick(d.Rand, names...)).
		WithInt("dimensions", dimensions).
		WithInt("groups", groups).
		WithFloat("spread", chance.LogUniform(d.Rand, 0.02, 0.5)).
		WithFloat("skew", chance.Pick(d.Rand, 1.0, 1, 2, 3)).
		WithBool("grouped", d.Rand.IntN(3) == 0)
}

func fromColumn(c *problem.Column, d problem.Draw) (problem.Values, bool) {
	return drawCall(d, max(c.Width, 1)), c.Width > 0
}

// points returns the points of an input: a stretch of the user's rows, or groups
// of one shape. The groups differ in size by the skew, and come mixed or in turn.
func points(in problem.Input, column *problem.Column) (cluster.Points, error) {
	r, n := in.Rand(), int(in.Size)
	if column != nil {
		n = min(n, column.Len())
		first := r.IntN(column.Len() - n + 1)
		return cluster.Points{Rows: n, Cols: column.Width, Data: column.Floats[first*column.Width:], Stride: column.Width}, nil
	}
	place, d, groups := shapes[in.Recipe.Enum("shape")], in.Recipe.Int("dimensions"), in.Recipe.Int("groups")
	if place == nil || d < 1 || groups < 1 {
		return cluster.Points{}, fmt.Errorf("%q is not a recipe for points to cluster", in.Recipe)
	}
	middles, side := make([]float64, groups*d), math.Pow(float64(groups), 1/float64(d))
	for i := range middles {
		middles[i] = side * r.Float64()
	}
	p := cluster.Points{Rows: n, Cols: d, Data: make([]float64, 0, n*d), Stride: d}
	spread, skew, grouped := in.Recipe.Float("spread"), in.Recipe.Float("skew"), in.Recipe.Bool("grouped")
	for i := range n {
		u := float64(i) / float64(n)
		if !grouped {
			u = r.Float64()
		}
		group := int(math.Pow(u, skew) * float64(groups))
		p.Data = append(p.Data, middles[group*d:][:d]...)
		place(r, p.Data[i*d:], spread)
	}
	return p, nil
}
