package cluster_test

import (
	"flag"
	"math"
	"math/rand/v2"
	"testing"

	"github.com/attune/attune/palgo"
	"github.com/attune/attune/palgo/cluster"
)

var sweep = flag.Int("sweep", 60, "the number of inputs in TestMetIsTrue")

// A family gives a coordinate of a point whose group has this middle, from 0 to 1.
// The spread is from 0.003 to 0.3, and the point's luck is from 0 to 1.
type family struct {
	name       string
	coordinate func(r *rand.Rand, middle, spread, luck float64) float64
}

var families = []family{
	{"blobs", func(r *rand.Rand, middle, spread, _ float64) float64 { return middle + spread*r.NormFloat64() }},
	{"unequal blobs", func(r *rand.Rand, middle, spread, _ float64) float64 {
		return middle + spread*middle*middle*r.NormFloat64()
	}},
	{"uniform", func(r *rand.Rand, _, _, _ float64) float64 { return r.Float64() }},
	{"lattice", func(r *rand.Rand, _, spread, _ float64) float64 { return float64(r.IntN(3 + int(40*spread))) }},
	{"counts", func(r *rand.Rand, middle, _, _ float64) float64 { return math.Floor(r.ExpFloat64() * (0.5 + 3*middle)) }},
	{"counts with a tail", func(r *rand.Rand, _, spread, _ float64) float64 {
		return math.Floor(math.Pow(1-r.Float64(), -0.4-2*spread))
	}},
	{"sparse", func(r *rand.Rand, middle, _, _ float64) float64 { return max(0, r.NormFloat64()-2*middle) }},
	{"log-normal", func(r *rand.Rand, _, spread, _ float64) float64 { return math.Exp((0.5 + 5*spread) * r.NormFloat64()) }},
	{"Cauchy", func(r *rand.Rand, middle, spread, _ float64) float64 {
		return middle + spread*r.NormFloat64()/r.NormFloat64()
	}},
	{"heavy tails", func(r *rand.Rand, middle, spread, luck float64) float64 {
		return middle + spread*r.NormFloat64()/math.Cbrt(1-luck)
	}},
	{"streaks", func(r *rand.Rand, middle, spread, luck float64) float64 {
		return middle + spread*(8*luck*math.Sin(100*middle)+r.NormFloat64()/3)
	}},
	{"a rare far group", func(r *rand.Rand, middle, spread, luck float64) float64 {
		return middle + spread*(r.NormFloat64()+1000*math.Floor(luck+0.0005))
	}},
}

// draw returns points in groups, which differ in size and come mixed or in turn.
func (f family) draw(r *rand.Rand, n, d, groups int) matrix {
	middles := blobs(r, groups, d, groups, 0)
	spread, skew, inTurn := 0.003*math.Pow(100, r.Float64()), float64(1+r.IntN(3)), r.IntN(3) == 0
	points := rows(d, make([]float64, n*d)...)
	for i := range n {
		place, luck := r.Float64(), r.Float64()
		if inTurn {
			place = float64(i) / float64(n)
		}
		for c, middle := range row(middles, int(math.Pow(place, skew)*float64(groups))) {
			row(points, i)[c] = f.coordinate(r, middle, spread, luck)
		}
	}
	return points
}

// Most inputs are large enough for a sample to be tried, as only those can go wrong.
func TestMetIsTrue(t *testing.T) {
	sampled, worst := 0, math.Inf(-1)
	for seed := range *sweep {
		r, f := rand.New(rand.NewPCG(uint64(seed), 8)), families[seed%len(families)]
		k, d := []int{2, 2, 3, 3, 4, 5, 8, 12, 20}[r.IntN(9)], []int{1, 1, 2, 2, 3, 5, 12}[r.IntN(7)]
		target := []float64{0.5, 0.7, 0.8, 0.8, 0.8, 0.8, 0.85, 0.9}[r.IntN(8)]
		n := int((0.9 + 0.4*r.Float64()) * (200/(1-target) + 40*float64(k)) / (1 - target))
		points, kMeans := f.draw(r, n, d, max(1, k+r.IntN(3)-1)), cluster.KMeans
		if r.IntN(4) == 0 {
			kMeans = cluster.KMeansAtMost
		}
		got := checked(t, points)(kMeans(t.Context(), points, k, palgo.Accuracy(target)))
		reference, err := cluster.KMeans(t.Context(), points, k, palgo.Accuracy(1))
		if err != nil || !got.Met {
			t.Fatalf("seed %d: met: %v, error %v", seed, got.Met, err)
		}
		if got.Distance == reference.Distance {
			continue
		}
		truth := reference.Distance / got.Distance
		sampled, worst = sampled+1, max(worst, got.Accuracy-truth)
		if !(truth >= got.Accuracy) {
			t.Errorf("seed %d, %s, %d×%d, k = %d, target %v: an accuracy of %.3f is given as %.3f", seed, f.name, n, d, k, target, truth, got.Accuracy)
		}
	}
	t.Logf("%d of %d results came from a sample; the bound less the truth is at most %.3f", sampled, *sweep, worst)
	if sampled < *sweep/5 {
		t.Errorf("only %d results came from a sample", sampled)
	}
}

func TestAtMostUsesFewerClusters(t *testing.T) {
	points := blobs(rand.New(rand.NewPCG(1, 1)), 20_000, 12, 3, 0.02)
	if r := checked(t, points)(cluster.KMeansAtMost(t.Context(), points, 20, palgo.Accuracy(0.6))); r.Centres.Rows >= 20 || !r.Met {
		t.Errorf("%d clusters; met: %v", r.Centres.Rows, r.Met)
	}
}
