package cluster_test

import (
	"fmt"
	"math/rand/v2"
	"testing"

	"github.com/attune/attune/palgo"
	"github.com/attune/attune/palgo/cluster"
)

// BenchmarkKMeans clusters overlapping blobs to several targets, and reports the
// accuracy reached and its lower bound.
func BenchmarkKMeans(b *testing.B) {
	for _, c := range []struct{ n, d, k int }{{1000, 2, 8}, {1_000_000, 2, 16}, {100_000, 32, 64}} {
		points := blobs(rand.New(rand.NewPCG(1, 1)), c.n, c.d, c.k, 0.1)
		reference, err := cluster.KMeans(b.Context(), points, c.k, palgo.Accuracy(1))
		if err != nil {
			b.Fatal(err)
		}
		for _, target := range []float64{0.8, 0.9, 1} {
			b.Run(fmt.Sprintf("n=%d/d=%d/k=%d/target=%v", c.n, c.d, c.k, target), func(b *testing.B) {
				var r cluster.Result
				for b.Loop() {
					if r, err = cluster.KMeans(b.Context(), points, c.k, palgo.Accuracy(target)); err != nil {
						b.Fatal(err)
					}
				}
				b.ReportMetric(reference.Distance/r.Distance, "accuracy")
				b.ReportMetric(r.Accuracy, "bound")
			})
		}
	}
}
