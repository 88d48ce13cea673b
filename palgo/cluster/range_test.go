package cluster_test

import (
	"errors"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/attune/attune/palgo"
	"github.com/attune/attune/palgo/cluster"
)

func near(a, b float64) bool { return a == b || math.Abs(a/b-1) < 1e-9 }

func TestMixedMagnitudes(t *testing.T) {
	const most = math.MaxFloat64
	for _, c := range []struct {
		points, centres []float64
		distance        float64
	}{
		{[]float64{2, 3, 50, 51, -1.7e308, -1.7e308}, []float64{-1.7e308, 2.5, 50.5}, 2},
		{[]float64{1e300, 2, 3, 1e300, 50, 51}, []float64{2.5, 50.5, 1e300}, 2},
		{[]float64{2, 3, 50, 51, -3.4e38, 1e130}, []float64{-3.4e38, 2.5, 50.5, 1e130}, 2},
		{[]float64{-most, most, 2, 3, most, 50, 51}, []float64{-most, 2.5, 50.5, most}, 2},
		{[]float64{2e-300, 3e-300, 50e-300, 51e-300, 1}, []float64{2.5e-300, 50.5e-300, 1}, 2e-300},
		{[]float64{2e-300, 3e-300, 5e-299, 7, 1e160, most}, []float64{2.5e-300, 5e-299, 7, 1e160, most}, 1e-300},
		{[]float64{0, 5e-324, 1e-200, 1, 1e300}, []float64{0, 5e-324, 1e-200, 1, 1e300}, 0},
		{[]float64{2, 4, 1e300, 1.2e300}, []float64{3, 1.1e300}, 2e299},
		{[]float64{-most, 0, most}, []float64{0}, math.Inf(1)},
		{[]float64{most, most, most}, []float64{most}, 0},
	} {
		for _, target := range []float64{0, 0.8, 1} {
			points := rows(1, c.points...)
			r, err := cluster.KMeans(t.Context(), points, len(c.centres), palgo.Accuracy(target))
			if err != nil || !r.Met || !near(r.Distance, c.distance) || !slices.EqualFunc(slices.Sorted(slices.Values(r.Centres.Data)), c.centres, near) {
				t.Fatalf("%v: %+v, %v", c.points, r, err)
			}
			if labels, err := cluster.Assign(t.Context(), points, r.Centres); err != nil || !slices.Equal(labels, r.Labels) {
				t.Errorf("%v: Assign gives %v for %v; error %v", c.points, labels, r.Labels, err)
			}
		}
	}
}

// The same points with a mild no-data value, which needs no care, are the reference.
func TestNoDataInOneColumn(t *testing.T) {
	const n, k = 9000, 5
	for _, every := range []int{10, 4000} {
		with := func(noData float64) matrix {
			points := blobs(rand.New(rand.NewPCG(9, 9)), n, 3, k-1, 0.01)
			for i := 7; i < n; i += every {
				row(points, i)[1] = noData
			}
			return points
		}
		want := checked(t, with(-1e9))(cluster.KMeans(t.Context(), with(-1e9), k, palgo.Accuracy(1)))
		for _, noData := range []float64{-1.7e308, 1e300, 1e160, 1e140} {
			for _, opts := range [][]palgo.Option{nil, {palgo.Accuracy(0)}, {palgo.Algorithm("prefix")}} {
				points := with(noData)
				got := checked(t, points)(cluster.KMeans(t.Context(), points, k, opts...))
				if got.Centres.Rows != k || !got.Met || got.Accuracy*got.Distance > 1.001*want.Distance {
					t.Errorf("%v in one of %d: a distance of %v and accuracy %v, beside %v", noData, every, got.Distance, got.Accuracy, want.Distance)
				}
			}
		}
	}
}

func TestAssignAtMixedMagnitudes(t *testing.T) {
	centres := rows(1, 5, 1e-300, 9e-300, -1.7e308, 1e300, 3e300)
	labels, err := cluster.Assign(t.Context(), rows(1, 4, 2e-300, 8e-300, -1e308, 1.9e300, 2.1e300, 1.7e308, 9e-300), centres)
	if want := []int{0, 1, 2, 3, 4, 5, 5, 2}; err != nil || !slices.Equal(labels, want) {
		t.Errorf("labels %v, want %v; error %v", labels, want, err)
	}
	for _, x := range []float64{math.NaN(), math.Inf(-1)} {
		if _, err := cluster.Assign(t.Context(), rows(1, 4, x), centres); !errors.Is(err, cluster.ErrNotFinite) {
			t.Errorf("%v: error %v", x, err)
		}
	}
}
