package binpack_test

import (
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/attune/attune/palgo"
	"github.com/attune/attune/palgo/binpack"
)

// BenchmarkMillion packs 10⁶ items by each heuristic, taking turns with
// slices.Sort on the same items. The metric x-sort is the ratio of their times.
func BenchmarkMillion(b *testing.B) {
	for _, input := range []struct {
		name string
		draw func(*rand.Rand) float64
	}{
		{"uniform", func(r *rand.Rand) float64 { return 150 * r.Float64() }},
		{"small", func(r *rand.Rand) float64 { return 30 * r.Float64() }},
		{"falkenauer", func(r *rand.Rand) float64 { return float64(20 + r.IntN(81)) }},
	} {
		r := rand.New(rand.NewPCG(1, 1))
		items, work := make([]float64, 1_000_000), make([]float64, 1_000_000)
		for i := range items {
			items[i] = input.draw(r)
		}
		run := func(name string, opts ...palgo.Option) {
			b.Run(input.name+"/"+name, func(b *testing.B) {
				var sorting time.Duration
				var result binpack.Result
				for b.Loop() {
					b.StopTimer()
					copy(work, items)
					start := time.Now()
					slices.Sort(work)
					sorting += time.Since(start)
					b.StartTimer()
					var err error
					if result, err = binpack.Pack(b.Context(), items, 150, opts...); err != nil {
						b.Fatal(err)
					}
				}
				b.ReportMetric(b.Elapsed().Seconds()/sorting.Seconds(), "x-sort")
				b.ReportMetric(result.Accuracy, "fill")
			})
		}
		for _, name := range heuristics {
			run(name, palgo.Algorithm(name))
		}
		run("adaptive")
		run("best-of-all", palgo.Accuracy(1))
	}
}
