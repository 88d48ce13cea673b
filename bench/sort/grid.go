package main

import (
	"cmp"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/attune/attune/bench/internal/harness"
	"github.com/attune/attune/bench/internal/keys"
)

// batchKeys is the size of a batch of short inputs: too many comparisons for a
// branch predictor to learn.
const batchKeys = 1 << 17

// gridFigures holds the grid's and the real columns' figures.
type gridFigures struct {
	table   *harness.Table
	all     harness.Series // over vqsort
	one     harness.Series // the same with Workers(1)
	library allowance
}

func gridTable(title, note string) *harness.Table {
	return &harness.Table{
		Title: title,
		Note:  note + " Times are ns per key; a ratio over 1 means that palgo is faster.",
		Header: []string{"input", "ran", "palgo", "vs slices", "vs twotwotwo", "vs vqsort",
			"`Workers(1)` ran", "palgo", "vs vqsort"},
	}
}

func (b *bench) grid() {
	g := &gridFigures{library: overSort(), table: gridTable("The grid", "Ten million keys are sorted once by slices and twotwotwo.")}
	gridOf[int32](b, g)
	gridOf[int64](b, g)
	gridOf[float64](b, g)
	b.Print(g.table)

	g.table = gridTable("Real columns", "NaNs are left out for everybody, since vqsort cannot order them.")
	b.realColumns(g)
	b.Print(g.table)

	const work = "The grid without sorted and reversed, and the real columns"
	b.MeanAtLeast(work, 1.5, vqsort, &g.all)
	b.NoneUnder(work, 0.8, vqsort, &g.all)
	b.MeanAtLeast("The same with `Workers(1)`", 1.0, vqsort, &g.one)
	g.library.judge(b, "Every cell of the grid, and the real columns")
}

func gridOf[E keys.Number](b *bench, g *gridFigures) {
	for _, n := range []int{1e3, 1e5, 1e7} {
		for _, p := range keys.Grid {
			name := fmt.Sprintf("%T/%s/%s", E(0), power(n), p)
			if b.Wants("grid/" + name) {
				count := max(1, batchKeys/n)
				raceCell(b, g, name, orderedCell(keys.Make[E](p, n, count), count), p != keys.Sorted && p != keys.Reversed)
			}
		}
	}
}

func (b *bench) realColumns(g *gridFigures) {
	if b.Data == "" {
		return
	}
	paths, err := filepath.Glob(filepath.Join(b.Data, "sort", "*.txt"))
	if len(paths) == 0 {
		b.Fail("real", cmp.Or(err, fmt.Errorf("no sort/*.txt in %s", b.Data)))
	}
	for _, path := range paths {
		name := strings.TrimSuffix(filepath.Base(path), ".txt")
		if !b.Wants("real/" + name) {
			continue
		}
		switch column, err := keys.ReadColumn(path); {
		case err != nil:
			b.Fail(name, err)
		case len(column.Ints) > 0:
			raceColumn(b, g, name, column.Ints)
		case len(column.Floats) > 0:
			raceColumn(b, g, name, column.Floats)
		case len(column.Text) > 0:
			raceColumn(b, g, name, column.Text)
		default:
			b.Fail(name, fmt.Errorf("%s holds only NaNs", path))
		}
	}
}

func raceColumn[E cmp.Ordered](b *bench, g *gridFigures, name string, x []E) {
	raceCell(b, g, fmt.Sprintf("%s (%d %T)", name, len(x), x[0]), orderedCell(x, 1), true)
}

// raceCell races everybody on one cell. Only a counted cell enters the means.
func raceCell[E cmp.Ordered](b *bench, g *gridFigures, name string, c *cell[E], counted bool) {
	r := b.Race(name, ordinary, everybody(b, c)...)
	g.table.Add(name, c.algorithm(ours), perKey(r[ours], c.n),
		r.Speedup(ours, standard).String(), r.Speedup(ours, twotwotwo).String(), r.Speedup(ours, vqsort).String(),
		c.algorithm(oursOne), perKey(r[oursOne], c.n), r.Speedup(oursOne, vqsort).String())
	g.library.add(name, c.algorithm(ours), r, standard)
	if counted {
		g.all.Add(name, r.Speedup(ours, vqsort))
		g.one.Add(name, r.Speedup(oursOne, vqsort))
	}
}
