package main

import (
	"fmt"

	"github.com/attune/attune/bench/internal/harness"
	"github.com/attune/attune/bench/internal/shapes"
	"github.com/attune/attune/palgo"
)

// A packedStanding holds MatMulPacked's speed-ups.
type packedStanding struct {
	table                            *harness.Table
	overOurs, overOpenBLAS, overBLIS harness.Series
}

// packed times MatMulPacked on few rows. The others get B as it is.
func (b *bench) packed() {
	st := &packedStanding{table: &harness.Table{
		Title:  "A packed B",
		Note:   "Speeds are GFLOP/s. `Pack` is not timed.",
		Header: []string{"type", "shape", "MatMulPacked", "MatMul", "OpenBLAS", "BLIS", "vs MatMul", "vs OpenBLAS", "vs BLIS"},
	}}
	packedOf[float32](b, st)
	packedOf[float64](b, st)
	b.Print(st.table)
	b.MeanAtLeast("`MatMulPacked`", 1, "`MatMul`", &st.overOurs)
	b.NoneUnder("`MatMulPacked`", 1, openBLAS, &st.overOpenBLAS)
	b.NoneUnder("`MatMulPacked`", 1, blis, &st.overBLIS)
}

func packedOf[F float](b *bench, st *packedStanding) {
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
		st.table.Add(element, s.String(), o.gflops(prepacked), o.gflops(ours), o.gflops(openBLAS), o.gflops(blis),
			o.Speedup(prepacked, ours).String(), o.Speedup(prepacked, openBLAS).String(), o.Speedup(prepacked, blis).String())
		st.overOurs.Add(cell, o.Speedup(prepacked, ours))
		st.overOpenBLAS.Add(cell, o.Speedup(prepacked, openBLAS))
		st.overBLIS.Add(cell, o.Speedup(prepacked, blis))
	}
}
