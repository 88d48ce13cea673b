// Package cluster is parallel k-means, in any number of dimensions, that works
// only as hard as the accuracy you ask for needs.
//
// The accuracy of a clustering is the summed distance from the points to their
// centres in a reference, divided by its own. The reference is k-means++ run to
// convergence on all the points, and is what [palgo.Accuracy](1) returns.
//
// For less, centres are fitted to a sample, and a predictor picks the start
// ("kmeans++", "random" or "prefix"), the sample's size and the iterations. That
// result stands only if it meets the target against a lower bound on the distance
// of any clustering, which comes from the sample's medians. Otherwise, and for few
// points or a target above 0.9, the reference itself runs.
package cluster

import (
	"context"

	impl "github.com/attune/attune/internal/algo/cluster"
	"github.com/attune/attune/internal/run/call"
	"github.com/attune/attune/internal/run/record"
	"github.com/attune/attune/palgo"
)

// DefaultAccuracy is what a call without [palgo.Accuracy] asks for.
const DefaultAccuracy = impl.DefaultAccuracy

// The errors of this package wrap one of these, or come from the context.
var (
	// ErrShape is for a matrix whose sizes do not fit its data or each other.
	ErrShape = impl.ErrShape
	// ErrNotFinite is for a coordinate that is NaN or infinite.
	ErrNotFinite = impl.ErrNotFinite
	// ErrK is for fewer than one cluster, or more than there are points.
	ErrK = impl.ErrK
	// ErrAccuracy is for an accuracy outside 0 to 1.
	ErrAccuracy = impl.ErrAccuracy
)

// A Result is a clustering.
type Result struct {
	// Centres has a row for each cluster. No cluster is without points.
	Centres palgo.Matrix[float64]
	// Labels holds each point's cluster: that of a nearest centre.
	Labels []int
	// Distance is the sum of the Euclidean distances from the points to their
	// centres. That of the reference, divided by this, is the accuracy.
	Distance float64
	// Accuracy is a lower bound on the accuracy, at most 1. Where the reference ran,
	// as it does for any Target above 0.9, it is exact.
	Accuracy float64
	// Target is the accuracy asked for, and Met says whether Accuracy reaches it.
	// A start named by [palgo.Algorithm] can fall short, which is not an error.
	Target float64
	Met    bool
	// Iterations counts the times that the centres were moved, over all samples.
	Iterations int
}

var (
	clustering = &call.Family{
		Takes:      call.Workers | call.Algorithm | call.Explain | call.Accuracy,
		Algorithms: [][]string{impl.Algorithms},
	}
	assigning = &call.Family{Takes: call.Workers}
)

// KMeans puts the rows of points into k clusters, or into one for each distinct
// point if there are fewer. It does not change points.
//
// It takes [palgo.Accuracy], [palgo.Workers], [palgo.Algorithm] for the start,
// and [palgo.Explain]. The same points and configuration give the same result,
// whatever the number of workers.
func KMeans(ctx context.Context, points palgo.Matrix[float64], k int, opts ...palgo.Option) (Result, error) {
	o := call.Resolve("cluster.KMeans", clustering, opts)
	if record.On() {
		defer record.Slice[float64]("cluster.KMeans", impl.Name, points.Rows, k, &o).End()
	}
	return run(ctx, impl.Call{Points: impl.Points(points), K: k, Options: o})
}

// KMeansAtMost is [KMeans], but may use fewer than k clusters where that is
// quicker and still reaches the accuracy. The reference has all k.
func KMeansAtMost(ctx context.Context, points palgo.Matrix[float64], k int, opts ...palgo.Option) (Result, error) {
	o := call.Resolve("cluster.KMeansAtMost", clustering, opts)
	if record.On() {
		defer record.Slice[float64]("cluster.KMeansAtMost", impl.Name, points.Rows, k, &o).End()
	}
	return run(ctx, impl.Call{Points: impl.Points(points), K: k, AtMost: true, Options: o})
}

func run(ctx context.Context, c impl.Call) (Result, error) {
	r, err := c.Run(ctx, nil)
	if err != nil {
		return Result{}, err
	}
	return Result{
		Centres: palgo.Matrix[float64](r.Centres), Labels: r.Labels, Distance: r.Distance,
		Accuracy: r.Accuracy, Target: c.Target(), Met: r.Accuracy >= c.Target(), Iterations: r.Iterations,
	}, nil
}

// Assign returns, for each row of points, the index of the nearest row of
// centres, the least among equals. It takes [palgo.Workers].
func Assign(ctx context.Context, points, centres palgo.Matrix[float64], opts ...palgo.Option) ([]int, error) {
	o := call.Resolve("cluster.Assign", assigning, opts)
	return impl.Assign(ctx, impl.Points(points), impl.Points(centres), &o)
}
