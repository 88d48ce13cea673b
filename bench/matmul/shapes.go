package main

import (
	"fmt"
	"path/filepath"
	"unsafe"

	"github.com/attune/attune/bench/internal/harness"
	"github.com/attune/attune/bench/internal/shapes"
)

// A family is a set of shapes that weighs a third of the mean.
type family struct {
	name, title string
	shapes      []shapes.Shape
}

// fixedBytes is the most that a warm call may allocate and still count as
// allocating nothing that grows with the matrices, which reach gigabytes.
const fixedBytes = 16 << 10

// totals holds what the shapes of all families showed, for both types.
type totals struct {
	means            *harness.Table
	overGonum        harness.Series
	cells, smallOnes int
	most, mostSmall  allocation // of all warm calls, and of those up to 64³
}

type allocation struct {
	bytes float64
	cell  string
}

func (a *allocation) raise(bytes float64, cell string) {
	if bytes > a.bytes {
		*a = allocation{bytes, cell}
	}
}

func (a allocation) over(cells int) string {
	if a.bytes == 0 {
		return fmt.Sprintf("nothing, in %d cells", cells)
	}
	return fmt.Sprintf("at most %s B a call in %d cells, at %s", harness.Number(a.bytes), cells, a.cell)
}

func (b *bench) shapes() {
	families := []family{{"square", "Squares", shapes.Squares()}, {"skinny", "Tall, wide, deep and shallow shapes", shapes.Skinny()}}
	if b.Data != "" {
		read, err := shapes.Read(filepath.Join(b.Data, "gemm", "deepbench_gemm.csv"))
		if err != nil {
			b.Fail("real", err)
		}
		families = append(families, family{"real", "Real shapes", read})
	}
	families = append(families, family{"extra", "Shapes from the command line", b.extra})

	all := &totals{means: &harness.Table{
		Title:  "Means by family",
		Header: []string{"shapes", "type", "cells", "vs OpenBLAS", "vs BLIS", "vs the better", "vs gonum"},
	}}
	shapesOf[float64](b, all, families)
	shapesOf[float32](b, all, families)
	b.Print(all.means)

	b.NoneUnder("Any shape under 2 GFLOP", 1, gonum, &all.overGonum)
	if all.cells > 0 {
		b.Target("A warm call", "allocates nothing that grows (here: "+harness.Bytes(fixedBytes)+" at most)",
			all.most.over(all.cells), all.most.bytes <= fixedBytes)
	}
	if all.smallOnes > 0 {
		b.Target("A warm call up to 64³", "allocates nothing", all.mostSmall.over(all.smallOnes), all.mostSmall.bytes == 0)
	}
}

func shapesOf[F float](b *bench, all *totals, families []family) {
	element := fmt.Sprintf("%T", F(0))
	cellOf := func(f family, s shapes.Shape) string { return fmt.Sprintf("%s/%s/%v", f.name, element, s) }
	var wanted []family
	for _, f := range families {
		chosen := family{name: f.name, title: f.title}
		for _, s := range f.shapes {
			if b.Wants(cellOf(f, s)) {
				chosen.shapes = append(chosen.shapes, s)
				b.pool.reserve((s.M*s.K+s.K*s.N)*int(unsafe.Sizeof(F(0))) + batchBytes) // once, for the largest
			}
		}
		wanted = append(wanted, chosen)
	}

	var groups []*harness.Series
	var overBetter harness.Series
	for _, f := range wanted {
		t := &harness.Table{
			Title:  f.title + ", " + element,
			Note:   "Row-major m×n×k; -tn transposes A, -nt B. Speeds are GFLOP/s; a ratio over 1 means that palgo is faster.",
			Header: []string{"shape", "ran", "palgo", "OpenBLAS", "BLIS", "gonum", "vs OpenBLAS", "vs BLIS", "vs gonum"},
		}
		var open, other, better, plain harness.Series
		for _, s := range f.shapes {
			cell := cellOf(f, s)
			o := race[F, F](b, cell, s, b.cores, ordinary)
			t.Add(s.String(), o.algorithm(), o.gflops(ours), o.gflops(openBLAS), o.gflops(blis), o.gflops(gonum),
				o.Speedup(ours, openBLAS).String(), o.Speedup(ours, blis).String(), o.Speedup(ours, gonum).String())
			open.Add(cell, o.Speedup(ours, openBLAS))
			other.Add(cell, o.Speedup(ours, blis))
			better.Add(cell, o.overBetterPeer())
			plain.Add(cell, o.Speedup(ours, gonum))
			overBetter.Add(cell, o.overBetterPeer())
			all.add(cell, s, o)
		}
		b.Print(t)
		if len(f.shapes) > 0 {
			all.means.Add(f.name, element, fmt.Sprint(len(f.shapes)), harness.Number(open.Mean()),
				harness.Number(other.Mean()), harness.Number(better.Mean()), harness.Number(plain.Mean()))
		}
		groups = append(groups, &open)
	}
	b.MeanAtLeast("All shapes, "+element, 1.1, openBLAS, groups...)
	b.NoneUnder("All shapes, "+element, 0.8, "the better of OpenBLAS and BLIS", &overBetter)
}

func (all *totals) add(cell string, s shapes.Shape, o *outcome) {
	all.overGonum.Add(cell, o.Speedup(ours, gonum))
	if len(o.Results[ours]) == 0 {
		return
	}
	all.cells++
	all.most.raise(o.bytes, cell)
	if max(s.M, s.N, s.K) <= 64 {
		all.smallOnes++
		all.mostSmall.raise(o.bytes, cell)
	}
}
