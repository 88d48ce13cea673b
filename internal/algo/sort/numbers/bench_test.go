package numbers

import (
	"fmt"
	"math/rand/v2"
	"testing"
	"time"

	"github.com/attune/attune/internal/algo/sort/numbers/algo"
	"github.com/attune/attune/internal/algo/sort/numbers/probe"
	"github.com/attune/attune/internal/run/call"
)

var chosen *algo.Plan

// BenchmarkPredictionShare reports the shipped predictor's attributes and
// prediction as a percentage of the sort of random keys that follows. They run
// once on each fresh input, as in a real call. The target is 2% from 10⁵ keys.
func BenchmarkPredictionShare(b *testing.B) {
	for _, n := range []int{1e5, 1e6} {
		b.Run(fmt.Sprint("int32/", n), func(b *testing.B) { predictionShare(b, n, (*rand.Rand).Int32) })
		b.Run(fmt.Sprint("int64/", n), func(b *testing.B) { predictionShare(b, n, (*rand.Rand).Int64) })
		b.Run(fmt.Sprint("float64/", n), func(b *testing.B) { predictionShare(b, n, (*rand.Rand).Float64) })
	}
}

func predictionShare[E int32 | int64 | float64](b *testing.B, n int, draw func(*rand.Rand) E) {
	r, x, o := rand.New(rand.NewPCG(1, 2)), make([]E, n), call.Defaults()
	var predicting, sorting time.Duration
	for b.Loop() {
		for i := range x {
			x[i] = draw(r)
		}
		start := time.Now()
		var in probe.Input
		probe.Describe(&in, x, false)
		chosen = choose(&in, &o)
		predicted := time.Now()
		SortWith(x, &o, chosen)
		predicting, sorting = predicting+predicted.Sub(start), sorting+time.Since(predicted)
	}
	b.ReportMetric(float64(predicting+sorting)/float64(b.N), "ns/op")
	b.ReportMetric(100*float64(predicting)/float64(predicting+sorting), "%predicting")
}

// BenchmarkPredictionShort is all that a call on fewer than 100 elements spends
// on attributes and prediction. The target is 20 ns.
func BenchmarkPredictionShort(b *testing.B) {
	x, o, n := make([]float64, 99), call.Defaults(), tinyKeys
	for b.Loop() {
		n++
		if n > len(x) {
			n = tinyKeys + 1
		}
		var in probe.Input
		probe.Describe(&in, x[:n], false)
		chosen = choose(&in, &o)
	}
}
