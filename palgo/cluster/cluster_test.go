package cluster_test

import (
	"context"
	"errors"
	"math"
	"math/rand/v2"
	"os"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/attune/attune/internal/testing/testenv"
	"github.com/attune/attune/palgo"
	"github.com/attune/attune/palgo/cluster"
)

type matrix = palgo.Matrix[float64]

func rows(d int, data ...float64) matrix {
	return matrix{Rows: len(data) / d, Cols: d, Data: data, Stride: d}
}

func row(m matrix, i int) []float64 { return m.Data[i*m.Stride:][:m.Cols] }

// blobs returns points around k middles, to which they belong in turn. NaNs lie
// between the rows.
func blobs(r *rand.Rand, n, d, k int, spread float64) matrix {
	middles := make([]float64, k*d)
	for i := range middles {
		middles[i] = r.Float64()
	}
	m := matrix{Rows: n, Cols: d, Stride: d + 1, Data: slices.Repeat([]float64{math.NaN()}, n*(d+1)-1)}
	for i := range n {
		for c := range d {
			row(m, i)[c] = middles[i%k*d+c] + spread*r.NormFloat64()
		}
	}
	return m
}

func distance(a, b []float64) (sum float64) {
	for c := range a {
		sum += (a[c] - b[c]) * (a[c] - b[c])
	}
	return math.Sqrt(sum)
}

func nearest(point []float64, centres matrix) (label int, least float64) {
	least = math.Inf(1)
	for j := range centres.Rows {
		if d := distance(point, row(centres, j)); d < least {
			label, least = j, d
		}
	}
	return label, least
}

// textbook runs Lloyd's algorithm from the centres until no label changes, and
// returns the summed distance.
func textbook(points, start matrix) (total float64) {
	centres, labels := rows(start.Cols, slices.Clone(start.Data)...), slices.Repeat([]int{-1}, points.Rows)
	for changed := true; changed; {
		changed, total = false, 0
		sums, counts := make([]float64, len(centres.Data)), make([]float64, centres.Rows)
		for i := range labels {
			label, d := nearest(row(points, i), centres)
			changed, labels[i], total = changed || label != labels[i], label, total+d
			counts[label]++
			for c, x := range row(points, i) {
				sums[label*points.Cols+c] += x
			}
		}
		for i, sum := range sums {
			if n := counts[i/points.Cols]; n > 0 {
				centres.Data[i] = sum / n
			}
		}
	}
	return total
}

// checked returns a function that checks all that a result claims about the points.
func checked(t *testing.T, points matrix) func(cluster.Result, error) cluster.Result {
	return func(r cluster.Result, err error) cluster.Result {
		t.Helper()
		if err != nil || len(r.Labels) != points.Rows {
			t.Fatalf("%d labels for %d points; error %v", len(r.Labels), points.Rows, err)
		}
		total, used := 0.0, make([]bool, r.Centres.Rows)
		for i, label := range r.Labels {
			own := distance(row(points, i), row(r.Centres, label))
			if _, least := nearest(row(points, i), r.Centres); !(own <= least*(1+1e-12)) {
				t.Fatalf("point %d is %v from its centre, and %v from the nearest", i, own, least)
			}
			total, used[label] = total+own, true
		}
		if slices.Contains(used, false) || !(math.Abs(total-r.Distance) <= 1e-9*total) {
			t.Fatalf("clusters in use %v; the distance is %v, and given as %v", used, total, r.Distance)
		}
		if !(r.Accuracy >= 0 && r.Accuracy <= 1) || r.Met != (r.Accuracy >= r.Target) {
			t.Fatalf("accuracy %v for a target of %v; met: %v", r.Accuracy, r.Target, r.Met)
		}
		return r
	}
}

func TestEveryStartOnEveryShape(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 1))
	for range 60 {
		n, d := 1+r.IntN([]int{20, 1500}[r.IntN(2)]), []int{1, 2, 3, 7, 40}[r.IntN(5)]
		k := 1 + r.IntN(min(n, 20))
		points := blobs(r, n, d, 1+r.IntN(20), 0.1)
		for _, start := range palgo.Algorithms("cluster") {
			var decision palgo.Decision
			opts := []palgo.Option{palgo.Algorithm(start), palgo.Explain(&decision), palgo.Accuracy([]float64{0, 0.8, 0.95, 1}[r.IntN(4)])}
			got := checked(t, points)(cluster.KMeans(t.Context(), points, k, opts...))
			fewer := checked(t, points)(cluster.KMeansAtMost(t.Context(), points, k, opts...))
			if got.Centres.Rows != k || fewer.Centres.Rows > k || decision.Algorithm != start {
				t.Fatalf("%s (ran %s): %d and %d clusters for k = %d", start, decision.Algorithm, got.Centres.Rows, fewer.Centres.Rows, k)
			}
			if labels, err := cluster.Assign(t.Context(), points, got.Centres); err != nil || !slices.Equal(labels, got.Labels) {
				t.Fatalf("Assign gives other labels; error %v", err)
			}
		}
	}
}

func TestConvergesAsTheTextbookDoes(t *testing.T) {
	points := blobs(rand.New(rand.NewPCG(2, 2)), 2000, 3, 5, 0.2)
	var prefix []float64
	for i := range 8 {
		prefix = append(prefix, row(points, i)...)
	}
	got := checked(t, points)(cluster.KMeans(t.Context(), points, 8, palgo.Accuracy(1), palgo.Algorithm("prefix")))
	if want := textbook(points, rows(3, prefix...)); math.Abs(got.Distance-want) > 1e-9*want {
		t.Errorf("the distance is %v, want %v", got.Distance, want)
	}
}

func TestFindsPlantedClustersFarFromTheOrigin(t *testing.T) {
	const k = 12
	points := blobs(rand.New(rand.NewPCG(3, 3)), 6000, 5, k, 1e-3)
	for i := range points.Data {
		points.Data[i] += 1e9
	}
	r := checked(t, points)(cluster.KMeans(t.Context(), points, k, palgo.Accuracy(1)))
	for i, label := range r.Labels {
		if label != r.Labels[i%k] {
			t.Fatalf("point %d is not with point %d", i, i%k)
		}
	}
}

// No small sample holds the few points that make up nearly all of the distance.
func TestCarriesOnWhenTheSampleMissedACluster(t *testing.T) {
	points := blobs(rand.New(rand.NewPCG(4, 4)), 50_000, 2, 1, 1)
	for _, i := range []int{777, 20_001, 41_234} {
		row(points, i)[0] += 1e6
	}
	if r := checked(t, points)(cluster.KMeans(t.Context(), points, 2)); r.Distance > 1e5 {
		t.Errorf("the distance is %v", r.Distance)
	}
}

// The first rows all lie in one group, so a start from them misses others.
func TestSaysWhenANamedStartFallsShort(t *testing.T) {
	const n, k = 4000, 8
	r, points := rand.New(rand.NewPCG(6, 6)), rows(1, make([]float64, n)...)
	for i := range n {
		points.Data[i] = float64(100*(i*k/n)) + r.NormFloat64()
	}
	reference := checked(t, points)(cluster.KMeans(t.Context(), points, k, palgo.Accuracy(1)))
	if reference.Accuracy != 1 {
		t.Errorf("the reference has an accuracy of %v", reference.Accuracy)
	}
	for target, within := range map[float64]float64{0.8: 0.5, 1: 1e-9} {
		got := checked(t, points)(cluster.KMeans(t.Context(), points, k, palgo.Accuracy(target), palgo.Algorithm("prefix")))
		if want := reference.Distance / got.Distance; got.Met || math.Abs(got.Accuracy/want-1) > within {
			t.Errorf("target %v: accuracy %v, want %v; met: %v", target, got.Accuracy, want, got.Met)
		}
	}
}

// Coordinates are scanned only after a sign of trouble, in the sample or outside it.
func TestOneWildCoordinateAnywhere(t *testing.T) {
	r := rand.New(rand.NewPCG(7, 7))
	for range 400 {
		n, d := 4+r.IntN([]int{40, 1000}[r.IntN(2)]), 1+r.IntN(5)
		points, k, at := blobs(r, n, d, 3, 0.1), 1+r.IntN(4), r.IntN(n)
		x := []float64{math.NaN(), math.Inf(1), math.Inf(-1), 1e300}[r.IntN(4)]
		row(points, at)[r.IntN(d)] = x
		start := palgo.Algorithm(palgo.Algorithms("cluster")[r.IntN(3)])
		got, err := cluster.KMeansAtMost(t.Context(), points, k, start)
		if x == 1e300 {
			if err != nil || !(got.Distance <= 1e304) {
				t.Fatalf("with a huge coordinate: a distance of %v, error %v", got.Distance, err)
			}
		} else if !errors.Is(err, cluster.ErrNotFinite) || !strings.Contains(err.Error(), "point "+strconv.Itoa(at)+" ") {
			t.Fatalf("%v in point %d of %d: error %v", x, at, n, err)
		}
	}
}

func TestRealDataReachesTheTarget(t *testing.T) {
	for file, d := range map[string]int{"poker_hand.csv": 11, "zip_latlon.csv": 2} {
		text, err := os.ReadFile(testenv.Shared(t, "data/cluster/"+file))
		if err != nil {
			t.Fatal(err)
		}
		var data []float64
		for _, field := range strings.Fields(strings.ReplaceAll(string(text), ",", " ")) {
			if x, err := strconv.ParseFloat(field, 64); err == nil {
				data = append(data, x)
			}
		}
		points := rows(d, data...)
		points.Cols = min(d, 10) // without the class
		reference := checked(t, points)(cluster.KMeans(t.Context(), points, 10, palgo.Accuracy(1)))
		want := textbook(points, reference.Centres)
		r := checked(t, points)(cluster.KMeans(t.Context(), points, 10))
		if want/reference.Distance < 0.99 || want/r.Distance < cluster.DefaultAccuracy {
			t.Errorf("%s: distances of %v and, for the reference, %v, beside %v", file, r.Distance, reference.Distance, want)
		}
	}
}

func TestWorkersDoNotChangeTheResult(t *testing.T) {
	points := blobs(rand.New(rand.NewPCG(5, 5)), 30_000, 6, 20, 0.05)
	one, errOne := cluster.KMeans(t.Context(), points, 20, palgo.Accuracy(1), palgo.Workers(1))
	many, errMany := cluster.KMeans(t.Context(), points, 20, palgo.Accuracy(1))
	if errOne != nil || errMany != nil || !reflect.DeepEqual(one, many) {
		t.Errorf("distances %v and %v; errors %v and %v", one.Distance, many.Distance, errOne, errMany)
	}
}

func TestFewDistinctPoints(t *testing.T) {
	points := rows(1, append(slices.Repeat([]float64{0.1, 0.1, 0.1, 0.7}, 1000), 0.3)...)
	for _, start := range palgo.Algorithms("cluster") {
		for _, k := range []int{3, 9} {
			if r := checked(t, points)(cluster.KMeans(t.Context(), points, k, palgo.Algorithm(start))); r.Centres.Rows < 3 || r.Distance > 1 {
				t.Errorf("%s, k = %d: centres %v at a distance of %v", start, k, r.Centres.Data, r.Distance)
			}
		}
	}
}

func TestSquaresNeitherOverflowNorVanish(t *testing.T) {
	for _, unit := range []float64{1e-300, 1e300} {
		points := rows(1, unit, 3*unit, 101*unit, 103*unit)
		r, err := cluster.KMeans(t.Context(), points, 2, palgo.Accuracy(1))
		if err != nil || math.Abs(r.Distance/unit-4) > 1e-9 || math.Abs(slices.Min(r.Centres.Data)/unit-2) > 1e-9 {
			t.Errorf("in units of %v: %+v, %v", unit, r, err)
		}
		if labels, err := cluster.Assign(t.Context(), points, r.Centres); err != nil || !slices.Equal(labels, r.Labels) {
			t.Errorf("in units of %v: labels %v, %v", unit, labels, err)
		}
	}
}

func TestErrors(t *testing.T) {
	good := rows(2, 1, 2, 3, 4)
	for _, c := range []struct {
		points   matrix
		k        int
		accuracy float64
		want     error
		text     string
	}{
		{rows(2, 1, 2, 3, math.NaN()), 1, 1, cluster.ErrNotFinite, "point 1 has NaN in column 1"},
		{rows(1, math.Inf(-1)), 1, 1, cluster.ErrNotFinite, "point 0 has -Inf"},
		{good, 3, 1, cluster.ErrK, "k is 3"},
		{good, 0, 1, cluster.ErrK, "k is 0"},
		{matrix{}, 1, 1, cluster.ErrK, "points, 0"},
		{good, 1, 80, cluster.ErrAccuracy, "80"},
		{matrix{Rows: 2}, 1, 1, cluster.ErrShape, "0 coordinates"},
		{matrix{Rows: 2, Cols: 2, Data: good.Data}, 1, 1, cluster.ErrShape, "stride of 0"},
		{matrix{Rows: 3, Cols: 2, Data: good.Data, Stride: 2}, 1, 1, cluster.ErrShape, "too few"},
	} {
		_, err := cluster.KMeans(t.Context(), c.points, c.k, palgo.Accuracy(c.accuracy))
		if !errors.Is(err, c.want) || !strings.Contains(err.Error(), c.text) {
			t.Errorf("%v: got %v", c, err)
		}
	}
	if _, err := cluster.Assign(t.Context(), good, rows(1, 5)); !errors.Is(err, cluster.ErrShape) {
		t.Errorf("centres of another dimension: %v", err)
	}
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if r, err := cluster.KMeans(ctx, good, 1); !errors.Is(err, context.Canceled) || r.Labels != nil {
		t.Errorf("cancelled: %+v, %v", r, err)
	}
}
