package main

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"

	"github.com/attune/attune/bench/internal/harness"
	"github.com/attune/attune/bench/internal/keys"
	"github.com/attune/attune/palgo"
)

const million = 1_000_000

// A duel is one of palgo's calls against its counterpart in the standard
// library, with the speed-ups to reach. A floorOne of 0 sets no target.
type duel struct {
	cell, work, peer string
	floor, floorOne  float64 // on all workers, and with Workers(1)
}

func duelTable(title string) *harness.Table {
	return &harness.Table{
		Title:  title,
		Note:   "Times are ns per element.",
		Header: []string{"work", "peer", "its time", "ran", "palgo", "vs peer", "`Workers(1)` ran", "palgo", "vs peer"},
	}
}

// fight runs a duel on c. The peer is repeated, since a target hangs on it.
func fight[E comparable](b *bench, t *harness.Table, d duel, c *cell[E], sort func([]E, ...palgo.Option), peer func([]E)) {
	r := b.Race(d.cell, ordinary,
		c.palgo(ours, sort, b.options()),
		c.palgo(oursOne, sort, b.options(palgo.Workers(1))),
		c.entry(standard, func() float64 { return c.timeEach(peer) }))
	t.Add(d.work, d.peer, perKey(r[standard], c.n),
		c.algorithm(ours), perKey(r[ours], c.n), r.Speedup(ours, standard).String(),
		c.algorithm(oursOne), perKey(r[oursOne], c.n), r.Speedup(oursOne, standard).String())
	b.AtLeast(d.work, d.floor, d.peer, r.Speedup(ours, standard))
	if d.floorOne > 0 {
		b.AtLeast("The same with `Workers(1)`", d.floorOne, d.peer, r.Speedup(oursOne, standard))
	}
}

func (b *bench) strings() {
	t := duelTable("A million strings")
	t.Note += " Words and URLs are made up; dictionary words are drawn from a real column."
	sort := func(cell, work string, x []string) {
		d := duel{cell, "10⁶ strings, " + work, "`slices.Sort`", 4, 0}
		fight(b, t, d, orderedCell(x, 1), palgo.Sort[[]string], slices.Sort[[]string])
	}
	if cell := "strings/words"; b.Wants(cell) {
		sort(cell, "words", keys.Words(million))
	}
	if cell := "strings/dictionary"; b.Data != "" && b.Wants(cell) {
		path := filepath.Join(b.Data, "sort", "cmudict_words.txt")
		if column, err := keys.ReadColumn(path); len(column.Text) == 0 {
			b.Fail(cell, cmp.Or(err, fmt.Errorf("%s holds no text", path)))
		} else {
			sort(cell, "dictionary words", keys.Draw(column.Text, million))
		}
	}
	if cell := "strings/urls"; b.Wants(cell) {
		sort(cell, "URLs", keys.URLs(million))
	}
	b.Print(t)
}

// A record is 32 bytes. Its position in the input shows whether a sort was stable.
type record struct {
	key, position int64
	payload       [2]int64
}

func byKey(a, b record) int { return cmp.Compare(a.key, b.key) }

// recordCell returns a million records with random keys. One in a hundred
// repeats an earlier key, so that the check can see an unstable sort.
func recordCell(stable bool) *cell[record] {
	r := keys.Rand(million)
	x := make([]record, million)
	for i := range x {
		x[i] = record{int64(r.Uint64()), int64(i), [2]int64{r.Int64(), r.Int64()}}
		if i%100 == 99 {
			x[i].key = x[r.IntN(i)].key
		}
	}
	order := byKey
	if stable {
		order = func(a, b record) int { return cmp.Or(byKey(a, b), cmp.Compare(a.position, b.position)) }
	}
	return newCell(x, 1, func(x []record) bool { return slices.IsSortedFunc(x, order) })
}

// An event is a 32-byte record with two keys.
type event struct {
	name           string
	time, position int64
}

func byNameAndTime(a, b event) int {
	if order := cmp.Compare(a.name, b.name); order != 0 {
		return order
	}
	return cmp.Compare(a.time, b.time)
}

// eventCell returns a million events of 1,000 names, at random times of one year.
func eventCell() *cell[event] {
	const start, year = 1_700_000_000e9, 365 * 86400e9
	names := slices.Compact(slices.Sorted(slices.Values(keys.Words(1200))))[:1000]
	r := keys.Rand(million)
	x := make([]event, million)
	for i := range x {
		x[i] = event{names[r.IntN(len(names))], start + r.Int64N(year), int64(i)}
	}
	return newCell(x, 1, func(x []event) bool { return slices.IsSortedFunc(x, byNameAndTime) })
}

func (b *bench) records() {
	const sortFunc = "`slices.SortFunc`"
	t := duelTable("A million 32-byte records")
	unstable := func(x []record) { slices.SortFunc(x, byKey) }

	if d := (duel{"records/by-key", "10⁶ records, `SortByKey` on an int64", sortFunc, 6, 0}); b.Wants(d.cell) {
		c := recordCell(false) // the peer is not stable
		fight(b, t, d, c, func(x []record, opts ...palgo.Option) {
			palgo.SortByKey(x, func(r record) int64 { return r.key }, opts...)
		}, unstable)
	}
	if d := (duel{"records/func", "10⁶ records, `SortFunc`", sortFunc, 1.8, 0}); b.Wants(d.cell) {
		fight(b, t, d, recordCell(false), func(x []record, opts ...palgo.Option) { palgo.SortFunc(x, byKey, opts...) }, unstable)
	}
	if d := (duel{"records/stable", "10⁶ records, `SortStableFunc`", "`slices.SortStableFunc`", 4, 0}); b.Wants(d.cell) {
		fight(b, t, d, recordCell(true),
			func(x []record, opts ...palgo.Option) { palgo.SortStableFunc(x, byKey, opts...) },
			func(x []record) { slices.SortStableFunc(x, byKey) })
	}
	if d := (duel{"records/two-keys", "10⁶ records, `SortByKeys` on a string and a time", sortFunc, 4, 2}); b.Wants(d.cell) {
		order := []palgo.Key[event]{
			palgo.Asc(func(e event) string { return e.name }),
			palgo.Asc(func(e event) int64 { return e.time }),
		}
		fight(b, t, d, eventCell(),
			func(x []event, opts ...palgo.Option) { palgo.SortByKeys(x, order, opts...) },
			func(x []event) { slices.SortFunc(x, byNameAndTime) })
	}
	b.Print(t)
}
