package main

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/attune/attune/bench/internal/harness"
	"github.com/attune/attune/bench/internal/keys"
	"github.com/attune/attune/palgo"
)

// An allowance tracks the promise that a call takes at most a factor times as long as
// its baseline, plus 20 ns.
type allowance struct {
	baseline string
	factor   float64

	cells  int
	worst  float64 // the greatest share of the allowance used
	where  string
	misses [][]string
}

// overSort returns what palgo.Sort is allowed.
func overSort() allowance { return allowance{baseline: "`slices.Sort`", factor: 1 / 0.9} }

// overOther returns what the other calls are allowed.
func overOther(baseline string) allowance { return allowance{baseline: baseline, factor: 1.1} }

func (a *allowance) String() string {
	return fmt.Sprintf("%.3g times the time of %s, plus 20 ns", a.factor, a.baseline)
}

// add records a cell of palgo and the named baseline, and reports whether it kept the promise.
func (a *allowance) add(name, algorithm string, r harness.Results, baseline string) bool {
	ratio := r.Speedup(ours, baseline)
	if !ratio.Measured() {
		return true
	}
	theirs := r[baseline].Median()
	used := theirs / ratio.Value / (a.factor*theirs + 20e-9)
	a.cells++
	if used > a.worst {
		a.worst, a.where = used, name
	}
	if used > 1 {
		a.misses = append(a.misses, []string{name, algorithm, perKey(r[ours], 1), perKey(r[baseline], 1), ratio.String()})
	}
	return used <= 1
}

// judge lists the cells that broke the promise, and records the target.
func (a *allowance) judge(b *bench, work string) {
	target := "at most " + a.String()
	if a.cells == 0 {
		b.Unmeasured(work, target)
		return
	}
	t := &harness.Table{
		Title:  "Losses to " + a.baseline,
		Note:   work + ". Times are ns per call.",
		Header: []string{"input", "ran", "palgo", "baseline", "speed"},
	}
	for _, row := range a.misses {
		t.Add(row...)
	}
	b.Print(t)
	b.Target(work, target, fmt.Sprintf("%d of %d over; highest %.0f%% of that, at %s",
		len(a.misses), a.cells, 100*a.worst, a.where), len(a.misses) == 0)
}

// A lengthTable shows a call's speed over its baseline's, by input and length.
type lengthTable struct {
	harness.Table
	allowance
	prefix   string // of the cells' names
	lengths  []int
	schedule harness.Schedule
}

func newLengthTable(prefix, title string, a allowance, schedule harness.Schedule, lengths ...int) *lengthTable {
	t := &lengthTable{harness.Table{Title: title, Header: []string{"input"}}, a, prefix, lengths, schedule}
	t.Note = fmt.Sprintf("Speed over %s, by length. Bold cells took more than %v.", a.baseline, &a)
	for _, n := range lengths {
		t.Header = append(t.Header, fmt.Sprint(n))
	}
	return t
}

// race adds the row of an input. pair returns palgo and the baseline for a length.
func (t *lengthTable) race(b *bench, input string, pair func(n int) []harness.Contestant) {
	figures := make([]string, len(t.lengths))
	for i, n := range t.lengths {
		cell := fmt.Sprint(t.prefix, "/", input, "/", n)
		if !b.Wants(cell) {
			continue
		}
		field := pair(n)
		r := b.Race(cell, t.schedule, field...)
		figures[i] = harness.Number(r.Speedup(ours, field[1].Name).Value)
		algorithm := ""
		if field[0].Ran != nil {
			algorithm = field[0].Ran()
		}
		if !t.add(cell, algorithm, r, field[1].Name) {
			figures[i] = "**" + figures[i] + "**"
		}
	}
	if cmp.Or(figures...) != "" {
		t.Add(append([]string{input}, figures...)...)
	}
}

// finish prints the table, and judges its cells.
func (t *lengthTable) finish(b *bench, work string) {
	b.Print(&t.Table)
	t.judge(b, work)
}

func (b *bench) lengths() {
	t := newLengthTable("lengths", "Every pattern, from length 0", overSort(), quick, 0, 1, 2, 3, 5, 8, 12, 17, 33, 64, 100, 300, 3000, 30000)
	lengthsOf(b, t, keys.Make[uint8])
	lengthsOf(b, t, keys.Make[int32])
	lengthsOf(b, t, keys.Make[int64])
	lengthsOf(b, t, keys.Make[float64])
	lengthsOf(b, t, func(p keys.Pattern, n, count int) []string {
		return keys.Spell(keys.Make[int32](p, n, count))
	})
	t.finish(b, "Any pattern and length")
}

func lengthsOf[E cmp.Ordered](b *bench, t *lengthTable, generate func(p keys.Pattern, n, count int) []E) {
	for _, p := range keys.All {
		t.race(b, fmt.Sprintf("%T/%s", *new(E), p), func(n int) []harness.Contestant {
			count := max(1, min(batchKeys/4/max(n, 1), 8192))
			c := orderedCell(generate(p, n, count), count)
			return []harness.Contestant{c.palgo(ours, palgo.Sort[[]E], b.options()), c.goPeer(standard, slices.Sort[[]E])}
		})
	}
}
