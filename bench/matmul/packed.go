package main

import (
	"fmt"

	"github.com/attune/attune/bench/internal/harness"
	"github.com/attune/attune/bench/internal/shapes"
	"github.com/attune/attune/palgo"
)

// packedTotals holds MatMulPacked's speed-ups.
type packedTotals struct {
	table                            *harness.Table
	overOurs, overOpenBLAS, overBLIS harness.Series
}

// packed times MatMulPacked on few rows. The others get B as it is.
func (b *bench) packed() {
	all := &packedTotals{table: &harness.Table{
		Title:  "A packed B",
		Note:   "Speeds are GFLOP/s. `Pack` is not timed.",
		Header: []string{"type", "shape", "MatMulPacked", "MatMul", "OpenBLAS", "BLIS", "vs MatMul", "vs OpenBLAS", "vs BLIS"},
	}}
	packedOf[float32](b, all)
	packedOf[float64](b, all)
	b.Print(all.table)
	b.MeanAtLeast("`MatMulPacked`", 1, "`MatMul`", &all.overOurs)
	b.NoneUnder("`MatMulPacked`", 1, openBLAS, &all.overOpenBLAS)
	b.NoneUnder("`MatMulPacked`", 1, blis, &all.overBLIS)
}

func packedOf[F float](b *bench, all *packedTotals) {
	for _, s := range shapes.FewRows() {
		element := fmt.Sprintf("%T", F(0))
		cell := fmt.Sprintf("packed/%s/%v", element, s)
		if !b.Wants(cell) {
			continue
		}
		x, o, opts := newBatch[F, F](&b.pool, s), &outcome{flops: s.Flops()}, b.options(b.cores)
		_, right, _ := x.product(0) // so large a B makes a batch of one
		packed := palgo.Pack(palgo.NoTrans, right)
		entry := x.entry(prepacked, x.timeEach(func(a, _, c *palgo.Matrix[F]) { palgo.MatMulPacked(*c, *a, packed, opts...) }))
		o.Results = b.Race(cell, ordinary, append(x.peers(b, b.cores), entry, x.palgo(opts, o))...)
		all.table.Add(element, s.String(), o.gflops(prepacked), o.gflops(ours), o.gflops(openBLAS), o.gflops(blis),
			o.Speedup(prepacked, ours).String(), o.Speedup(prepacked, openBLAS).String(), o.Speedup(prepacked, blis).String())
		all.overOurs.Add(cell, o.Speedup(prepacked, ours))
		all.overOpenBLAS.Add(cell, o.Speedup(prepacked, openBLAS))
		all.overBLIS.Add(cell, o.Speedup(prepacked, blis))
	}
}
