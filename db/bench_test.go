//go:build cgo

package db

import (
	"os"
	"path/filepath"
	"testing"
	"time"
)

// BenchmarkMillion stores a million measurements, with their inputs and
// readings, in batches of about a thousand; then opens the file and loads them.
// The targets: 100 bytes each, 50,000 inserted a second, and 3 s to load.
func BenchmarkMillion(b *testing.B) {
	const batch, batches = 34, 981
	const total = batch * batches * gridWidth
	for b.Loop() {
		path := filepath.Join(b.TempDir(), "a.db")
		d, run := started(b, path)
		var inserting time.Duration
		for i := range batches {
			records := grid(i*batch, (i+1)*batch)
			start := time.Now()
			check(b, d.Add(run, records...))
			inserting += time.Since(start)
		}
		check(b, d.Close())

		start := time.Now()
		d = must(OpenReadOnly(path))(b)
		opening := time.Since(start)
		if got := len(load(b, d).Measurements); got != total {
			b.Fatalf("loaded %d of %d", got, total)
		}
		b.ReportMetric((time.Since(start) - opening).Seconds(), "s/load")
		b.ReportMetric(opening.Seconds(), "s/open")
		b.ReportMetric(total/inserting.Seconds(), "inserts/s")
		b.ReportMetric(float64(must(os.Stat(path))(b).Size())/total, "B/measurement")
		check(b, d.Close())
	}
}
