package main

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unsafe"

	"github.com/attune/attune/bench/internal/harness"
	"github.com/attune/attune/bench/internal/shapes"
	"github.com/attune/attune/palgo"
)

// large runs the squares that have targets of their own, in turns with the
// loop that finds the cores' peak.
func (b *bench) large() {
	t := &harness.Table{
		Title: "Large squares",
		Note:  "Speeds are GFLOP/s. The peak is a loop of the widest fused multiply-adds, which takes turns with the others.",
		Header: []string{"product", "cores", "ran", "palgo", "OpenBLAS", "BLIS", "FMA peak",
			"vs OpenBLAS", "vs BLIS", "vs peak"},
	}
	for _, cores := range slices.Compact([]int{1, b.cores}) {
		largeOf[float64, float64](b, t, 2048, cores, 0.95)
		largeOf[float32, float32](b, t, 2048, cores, 0.95)
	}
	largeOf[complex128, float64](b, t, 1024, b.cores, 0.9)
	largeOf[complex64, float32](b, t, 1024, b.cores, 0.9)
	b.Print(t)
}

func largeOf[T palgo.Scalar, F float](b *bench, t *harness.Table, n, cores int, floor float64) {
	var element T
	cell := fmt.Sprintf("large/%T/%d/cores-%d", element, n, cores)
	if !b.Wants(cell) {
		return
	}
	parts := float64(unsafe.Sizeof(element) / unsafe.Sizeof(F(0)))
	o := race[T, F](b, cell, shapes.Cube(n), cores, headline, peakEntry[F](shapes.Cube(n).Flops()*parts*parts, cores)...)
	work := fmt.Sprintf("%T, %d³", element, n)
	t.Add(work, strconv.Itoa(cores), o.algorithm(), o.gflops(ours), o.gflops(openBLAS), o.gflops(blis), o.gflops(peak),
		o.Speedup(ours, openBLAS).String(), o.Speedup(ours, blis).String(), o.Speedup(ours, peak).String())
	b.AtLeast(fmt.Sprintf("%s, cores: %d", work, cores), floor, openBLAS, o.Speedup(ours, openBLAS))
}

// scratch measures what the first product of a new process allocates, so that
// no pool hides any of it.
func (b *bench) scratch() {
	for _, c := range []struct {
		cell, work string
		job        string
		limit      uint64
	}{
		{"scratch/4096", "Scratch at 4096³, float64", "4096", 64 << 20},
		{"scratch/capped", "Scratch at 2048³, float64, with `MaxScratch(1<<20)`", "2048/1048576", 1 << 20},
	} {
		if !b.Wants(c.cell) {
			continue
		}
		var bytes uint64
		if err := b.Child(harness.Self(), c.job, &bytes); err != nil {
			b.Fail(c.cell, err)
			continue
		}
		b.Target(c.work, "≤ "+harness.Bytes(c.limit), harness.Bytes(bytes)+" allocated in a new process", bytes <= c.limit)
	}
}

// serve does the job "N" or "N/CAP": it multiplies squares of that size, and
// replies with the bytes allocated.
func (b *bench) serve(job string) error {
	size, limit, capped := strings.Cut(job, "/")
	s, err := shapes.New(size, size, size, false, false)
	if err != nil {
		return fmt.Errorf("job %q: %w", job, err)
	}
	opts := b.options(b.cores)
	if capped {
		bytes, err := strconv.ParseUint(limit, 10, 31)
		if err != nil {
			return fmt.Errorf("job %q: %w", job, err)
		}
		opts = append(opts, palgo.MaxScratch(int(bytes)))
	}
	x := newBatch[float64, float64](&b.pool, s)
	left, right, product := x.product(0)
	bytes := harness.Allocated(func() { palgo.MatMul(product, left, right, opts...) })
	if err := x.check(); err != nil {
		return err
	}
	return b.Reply(bytes)
}
