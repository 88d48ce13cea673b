package main

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"time"

	"github.com/attune/attune/bench/internal/harness"
	"github.com/attune/attune/bench/internal/keys"
	"github.com/attune/attune/palgo"
)

const million = 1_000_000

// The times of records, in nanoseconds since 1970.
const yearStart, year = 1_700_000_000e9, 365 * 86400e9

// A comparison is one of palgo's calls against its counterpart in the standard
// library, with the speed-ups to reach. A floor of 0 sets no target.
type comparison struct {
	cell, work, peer    string
	floor, floorVariant float64 // by default, and with the table's variant
}

// A variant is an option with which every call of a table is timed as well.
type variant struct {
	name   string
	option palgo.Option
}

var (
	oneWorker  = variant{"`Workers(1)`", palgo.Workers(1)}
	concurrent = variant{"`Concurrent()`", palgo.Concurrent()}
)

type comparisonTable struct {
	*harness.Table
	variant
}

func newComparisonTable(title string, v variant) comparisonTable {
	return comparisonTable{&harness.Table{
		Title:  title,
		Note:   "Times are ns per element.",
		Header: []string{"work", "peer", "its time", "ran", "palgo", "vs peer", v.name + " ran", "palgo", "vs peer"},
	}, v}
}

// compare runs a comparison on c. The peer is repeated, since a target hangs on it.
func compare[E comparable](b *bench, t comparisonTable, d comparison, c *cell[E], sort func([]E, ...palgo.Option), peer func([]E)) {
	varied := ours + " " + t.name
	r := b.Race(d.cell, ordinary,
		c.palgo(ours, sort, b.options()),
		c.palgo(varied, sort, b.options(t.option)),
		c.each(standard, peer))
	t.Add(d.work, d.peer, perKey(r[standard], c.n),
		c.algorithm(ours), perKey(r[ours], c.n), r.Speedup(ours, standard).String(),
		c.algorithm(varied), perKey(r[varied], c.n), r.Speedup(varied, standard).String())
	if d.floor > 0 {
		b.AtLeast(d.work, d.floor, d.peer, r.Speedup(ours, standard))
	}
	if d.floorVariant > 0 {
		b.AtLeast("The same with "+t.name, d.floorVariant, d.peer, r.Speedup(varied, standard))
	}
}

func (b *bench) strings() {
	t := newComparisonTable("A million strings", oneWorker)
	t.Note += " Words and URLs are made up; dictionary words are drawn from a real column."
	sort := func(cell, work string, x []string) {
		d := comparison{cell, "10⁶ strings, " + work, "`slices.Sort`", 4, 0}
		compare(b, t, d, orderedCell(x, 1), palgo.Sort[[]string], slices.Sort[[]string])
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
	b.Print(t.Table)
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
	names := slices.Compact(slices.Sorted(slices.Values(keys.Words(1200))))[:1000]
	r := keys.Rand(million)
	x := make([]event, million)
	for i := range x {
		x[i] = event{names[r.IntN(len(names))], yearStart + r.Int64N(year), int64(i)}
	}
	return newCell(x, 1, func(x []event) bool { return slices.IsSortedFunc(x, byNameAndTime) })
}

// A stamp is a 32-byte record with a time.
type stamp struct {
	at       time.Time
	position int64
}

func byTime(a, b stamp) int { return a.at.Compare(b.at) }

// stampCell returns a million random times of one year, of which one in a
// hundred is the zero time.
func stampCell() *cell[stamp] {
	r := keys.Rand(million)
	x := make([]stamp, million)
	for i := range x {
		x[i].position = int64(i)
		if i%100 != 99 {
			x[i].at = time.Unix(0, yearStart+r.Int64N(year))
		}
	}
	return newCell(x, 1, func(x []stamp) bool { return slices.IsSortedFunc(x, byTime) })
}

func (b *bench) records() {
	const sortFunc = "`slices.SortFunc`"
	t := newComparisonTable("A million 32-byte records", concurrent)
	unstable := func(x []record) { slices.SortFunc(x, byKey) }

	if d := (comparison{"records/by-key", "10⁶ records, `SortByKey` on an int64", sortFunc, 9, 9}); b.Wants(d.cell) {
		c := recordCell(false) // the peer is not stable
		compare(b, t, d, c, func(x []record, opts ...palgo.Option) {
			palgo.SortByKey(x, func(r record) int64 { return r.key }, opts...)
		}, unstable)
	}
	if d := (comparison{"records/func", "10⁶ records, `SortFunc`", sortFunc, 1, 1.8}); b.Wants(d.cell) {
		compare(b, t, d, recordCell(false), func(x []record, opts ...palgo.Option) { palgo.SortFunc(x, byKey, opts...) }, unstable)
	}
	if d := (comparison{"records/stable", "10⁶ records, `SortStableFunc`", "`slices.SortStableFunc`", 2, 4}); b.Wants(d.cell) {
		compare(b, t, d, recordCell(true),
			func(x []record, opts ...palgo.Option) { palgo.SortStableFunc(x, byKey, opts...) },
			func(x []record) { slices.SortStableFunc(x, byKey) })
	}
	if d := (comparison{"records/two-keys", "10⁶ records, `SortByKeys` on a string and a time", sortFunc, 4, 4}); b.Wants(d.cell) {
		order := []palgo.Key[event]{
			palgo.Asc(func(e event) string { return e.name }),
			palgo.Asc(func(e event) int64 { return e.time }),
		}
		compare(b, t, d, eventCell(),
			func(x []event, opts ...palgo.Option) { palgo.SortByKeys(x, order, opts...) },
			func(x []event) { slices.SortFunc(x, byNameAndTime) })
	}
	if d := (comparison{"records/by-time", "10⁶ records, `AscTime`", sortFunc, 0, 0}); b.Wants(d.cell) {
		order := []palgo.Key[stamp]{palgo.AscTime(func(s stamp) time.Time { return s.at })}
		compare(b, t, d, stampCell(),
			func(x []stamp, opts ...palgo.Option) { palgo.SortByKeys(x, order, opts...) },
			func(x []stamp) { slices.SortFunc(x, byTime) })
	}
	if d := (comparison{"records/no-copy", "10⁶ records, `SortByKey` under `MaxScratch(20 << 20)`", sortFunc, 0, 0}); b.Wants(d.cell) {
		compare(b, t, d, recordCell(false), func(x []record, opts ...palgo.Option) {
			palgo.SortByKey(x, func(r record) int64 { return r.key }, append(slices.Clip(opts), palgo.MaxScratch(20<<20))...)
		}, unstable)
	}
	b.Print(t.Table)
	b.sortFuncByPattern()
}

// sortFuncByPattern sets SortFunc, without options, against slices.SortFunc.
func (b *bench) sortFuncByPattern() {
	t := newLengthTable("records/func-patterns", "`SortFunc` on 32-byte records, by pattern and length",
		overOther("`slices.SortFunc`"), ordinary, 10, 100, 1000, 10_000, million)
	for _, p := range []keys.Pattern{
		keys.Random, keys.Narrow, keys.Zipf, keys.Displaced, keys.Runs, keys.Sorted, keys.Reversed, keys.Equal, keys.OrganPipe, keys.Appended,
	} {
		t.race(b, string(p), func(n int) []harness.Contestant {
			count := max(1, 50_000/n)
			c := newCell(patternRecords(p, n, count), count, func(x []record) bool { return slices.IsSortedFunc(x, byKey) })
			return []harness.Contestant{
				c.palgo(ours, func(x []record, opts ...palgo.Option) { palgo.SortFunc(x, byKey, opts...) }, b.options()),
				c.each(standard, func(x []record) { slices.SortFunc(x, byKey) }),
			}
		})
	}
	b.Print(&t.Table)
}
