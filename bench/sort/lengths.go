package main

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"

	"github.com/attune/attune/bench/internal/harness"
	"github.com/attune/attune/bench/internal/keys"
	"github.com/attune/attune/palgo"
)

var shortLengths = []int{0, 1, 2, 3, 5, 8, 12, 17, 33, 64, 100, 300, 3000, 30000}

// An allowance tracks the promise that palgo takes at most the time of
// slices.Sort ÷ 0.9, plus 20 ns.
type allowance struct {
	cells  int
	worst  float64 // the greatest share of the allowance used
	where  string
	misses [][]string
}

// add records a cell and reports whether it kept the promise.
func (a *allowance) add(name, algorithm string, r harness.Results) bool {
	ratio := r.Speedup(ours, standard)
	if !ratio.Measured() {
		return true
	}
	theirs := r[standard].Median()
	used := theirs / ratio.Value / (theirs/0.9 + 20e-9)
	a.cells++
	if used > a.worst {
		a.worst, a.where = used, name
	}
	if used > 1 {
		a.misses = append(a.misses,
			[]string{name, algorithm, perKey(r[ours], 1), perKey(r[standard], 1), ratio.String()})
	}
	return used <= 1
}

// judge lists the cells that broke the promise, and records the target.
func (a *allowance) judge(b *bench, work string) {
	const target = "at most `slices.Sort`'s time ÷ 0.9, plus 20 ns"
	if a.cells == 0 {
		b.Unmeasured(work, target)
		return
	}
	t := &harness.Table{
		Title:  "Losses to slices.Sort",
		Note:   work + ". Times are ns per call.",
		Header: []string{"input", "ran", "palgo", "slices", "vs slices"},
	}
	for _, row := range a.misses {
		t.Add(row...)
	}
	b.Print(t)
	b.Target(work, target, fmt.Sprintf("%d of %d over; highest %.0f%% of that, at %s",
		len(a.misses), a.cells, 100*a.worst, a.where), len(a.misses) == 0)
}

func (b *bench) lengths() {
	t := &harness.Table{
		Title: "Every pattern, from length 0",
		Note: "Speed over `slices.Sort`, by length. Bold cells took more than its time ÷ 0.9, plus 20 ns, " +
			"and are listed below with their spread.",
		Header: []string{"input"},
	}
	for _, n := range shortLengths {
		t.Header = append(t.Header, strconv.Itoa(n))
	}
	var a allowance
	lengthsOf(b, t, &a, keys.Make[uint8])
	lengthsOf(b, t, &a, keys.Make[int32])
	lengthsOf(b, t, &a, keys.Make[int64])
	lengthsOf(b, t, &a, keys.Make[float64])
	lengthsOf(b, t, &a, func(p keys.Pattern, n, count int) []string {
		return keys.Spell(keys.Make[int32](p, n, count))
	})
	b.Print(t)
	a.judge(b, "Any pattern and length")
}

func lengthsOf[E cmp.Ordered](b *bench, t *harness.Table, a *allowance, generate func(p keys.Pattern, n, count int) []E) {
	for _, p := range keys.All {
		row, ran := []string{fmt.Sprintf("%T/%s", *new(E), p)}, false
		for _, n := range shortLengths {
			name := fmt.Sprintf("%s/%d", row[0], n)
			if !b.Wants("lengths/" + name) {
				row = append(row, "")
				continue
			}
			count := max(1, min(batchKeys/4/max(n, 1), 8192))
			c := orderedCell(generate(p, n, count), count)
			r := b.Race(name, glance, c.palgo(ours, palgo.Sort[[]E], b.options()), c.goPeer(standard, slices.Sort[[]E]))
			figure := harness.Number(r.Speedup(ours, standard).Value)
			if !a.add(name, c.algorithm(ours), r) {
				figure = "**" + figure + "**"
			}
			row, ran = append(row, figure), true
		}
		if ran {
			t.Add(row...)
		}
	}
}
