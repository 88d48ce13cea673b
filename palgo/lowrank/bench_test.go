package lowrank_test

import (
	"context"
	"math"
	"slices"
	"testing"
	"time"

	"github.com/attune/attune/palgo/lowrank"
	"gonum.org/v1/gonum/mat"
)

const side, rank = 2000, 20

// truncate returns the median time of five calls, and the error ÷ the least possible.
func truncate(b *testing.B, a matrix, values []float64) (time.Duration, float64) {
	var times []time.Duration
	var r lowrank.Result
	for range 5 {
		start := time.Now()
		var err error
		if r, err = lowrank.Truncate(context.Background(), a, rank); err != nil {
			b.Fatal(err)
		}
		times = append(times, time.Since(start))
	}
	slices.Sort(times)
	return times[2], distance(a, r) / tail(values, rank)
}

// BenchmarkRank20 takes matrices whose singular values are known.
func BenchmarkRank20(b *testing.B) {
	for _, name := range []string{"geometric", "harmonic", "slow", "spiked"} {
		b.Run(name, func(b *testing.B) {
			a, values := withSpectrum(side, side, spectra[name])
			for b.Loop() {
				took, ratio := truncate(b, a, values)
				b.ReportMetric(float64(took), "ns/op")
				b.ReportMetric(ratio, "x-best-error")
			}
		})
	}
}

// BenchmarkAgainstGonum takes about a minute, nearly all of it in gonum.
func BenchmarkAgainstGonum(b *testing.B) {
	a, values := withSpectrum(side, side, spectra["harmonic"])
	for b.Loop() {
		ours, ratio := truncate(b, a, values)
		var svd mat.SVD
		start := time.Now()
		if !svd.Factorize(dense(a), mat.SVDThin) {
			b.Fatal("gonum did not converge")
		}
		b.ReportMetric(float64(time.Since(start))/float64(ours), "x-gonum")
		b.ReportMetric(float64(ours), "ns/op")
		b.ReportMetric(ratio, "x-best-error")
		if best := tail(svd.Values(nil), rank); math.Abs(best/tail(values, rank)-1) > 1e-9 {
			b.Fatalf("gonum's least error is %g", best)
		}
	}
}
