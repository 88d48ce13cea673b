package main

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"fmt"
	"slices"
	"time"
	"unsafe"

	"github.com/attune/attune/bench/internal/harness"
	"github.com/attune/attune/bench/internal/keys"
	"github.com/attune/attune/palgo"
)

// A blob is a record whose key is bytes that lie elsewhere. It is comparable, as the
// elements of a cell must be.
type blob struct {
	text     string
	position int64
}

func (b blob) bytes() []byte { return unsafe.Slice(unsafe.StringData(b.text), len(b.text)) }

func byBytes(a, b blob) int { return bytes.Compare(a.bytes(), b.bytes()) }

// An entity is a record that holds a UUID.
type entity struct {
	id       [16]byte
	position int64
}

func byID(a, b entity) int { return bytes.Compare(a.id[:], b.id[:]) }

// A keyKind makes records of the type E that are in the order of given numbers.
type keyKind[E comparable] struct {
	cell, name string
	record     func(number, position int64) E
	key        palgo.Key[E]
	compare    func(a, b E) int
}

// idOf returns 16 bytes that are in the order of the number.
func idOf(number int64) (id [16]byte) {
	binary.BigEndian.PutUint64(id[:], uint64(number)^1<<63)
	binary.BigEndian.PutUint64(id[8:], uint64(number)*0x9e3779b97f4a7c15)
	return id
}

func (b *bench) byteKeys() {
	t := &harness.Table{
		Title:  "A million records by bytes and by times",
		Note:   "Times are ns per element. The UUID's key function returns `e.id[:]`, which makes Go allocate a copy of the record.",
		Header: []string{"input", "ran", "palgo", "`slices.SortFunc`", "vs slices"},
	}
	keyKind[blob]{"bytes", "`AscBytes`", func(number, position int64) blob {
		id := idOf(number)
		return blob{string(id[:8+id[15]%9]), position}
	}, palgo.AscBytes(blob.bytes), byBytes}.race(b, t)
	keyKind[entity]{"uuids", "`AscBytes` on UUIDs", func(number, position int64) entity {
		return entity{idOf(number), position}
	}, palgo.AscBytes(func(e entity) []byte { return e.id[:] }), byID}.race(b, t)
	keyKind[stamp]{"times", "`AscTime`", func(number, position int64) stamp {
		if number != int64(int32(number)) {
			number /= 1 << 9 // the whole range becomes about a year
		}
		return stamp{time.Unix(0, yearStart+number), position}
	}, palgo.AscTime(func(s stamp) time.Time { return s.at }), byTime}.race(b, t)
	b.Print(t)
}

func (k keyKind[E]) race(b *bench, t *harness.Table) {
	order := []palgo.Key[E]{k.key}
	pair := func(input []int64, count int) []harness.Contestant {
		x := make([]E, len(input))
		for i, number := range input {
			x[i] = k.record(number, int64(i))
		}
		c := newCell(x, count, func(x []E) bool { return slices.IsSortedFunc(x, k.compare) })
		return []harness.Contestant{
			c.palgo(ours, func(x []E, opts ...palgo.Option) { palgo.SortByKeys(x, order, opts...) }, b.options()),
			c.goPeer(standard, func(x []E) { slices.SortFunc(x, k.compare) }),
		}
	}
	var unsorted harness.Series
	for _, p := range keys.Grid {
		name := k.cell + "/" + string(p)
		if !b.Wants("keys/million/" + name) {
			continue
		}
		field := pair(keys.Make[int64](p, million, 1), 1)
		r := b.Race(name, ordinary, field...)
		t.Add(name, field[0].Ran(), perKey(r[ours], million), perKey(r[standard], million), r.Speedup(ours, standard).String())
		if p != keys.Sorted && p != keys.Reversed {
			unsorted.Add(name, r.Speedup(ours, standard))
		}
	}
	b.MeanAtLeast("10⁶ records, "+k.name+", the grid's patterns without sorted and reversed", 5, "`slices.SortFunc`", &unsorted)
	b.byLength("keys/short/"+k.cell, k.name, "`slices.SortFunc`", pair)
}

// underCaps shows how sorts by several keys slow as their scratch shrinks.
func (b *bench) underCaps() {
	t := &harness.Table{
		Title:  "A million records by two keys, under `MaxScratch`",
		Note:   "Times over that without a cap, by the share of the scratch that the sort would like: its keys, 8 bytes for each record, and a copy.",
		Header: []string{"keys", "no cap, ms"},
	}
	for _, share := range capShares {
		t.Header = append(t.Header, fmt.Sprint("1/", share))
	}
	if name := "caps/string-and-number"; b.Wants(name) {
		underCaps(b, t, name, eventCell(), 8+16+8+32,
			palgo.Asc(func(e event) string { return e.name }), palgo.Asc(func(e event) int64 { return e.time }))
	}
	if name := "caps/two-numbers"; b.Wants(name) {
		c := recordCell(false)
		c.ordered = func(x []record) bool {
			return slices.IsSortedFunc(x, func(a, b record) int { return cmp.Or(cmp.Compare(a.payload[0]%1000, b.payload[0]%1000), byKey(a, b)) })
		}
		underCaps(b, t, name, c, 8+8+8+32,
			palgo.Asc(func(r record) int64 { return r.payload[0] % 1000 }), palgo.Asc(func(r record) int64 { return r.key }))
	}
	b.Print(t)
}

var capShares = []int{2, 4, 16, 64}

func underCaps[E comparable](b *bench, t *harness.Table, name string, c *cell[E], bytesEach int, order ...palgo.Key[E]) {
	sort := func(x []E, opts ...palgo.Option) { palgo.SortByKeys(x, order, opts...) }
	field := []harness.Contestant{c.palgo(ours, sort, b.options())}
	for _, share := range capShares {
		field = append(field, c.palgo(fmt.Sprint(share), sort, b.options(palgo.MaxScratch(c.n*bytesEach/share))))
	}
	r := b.Race(name, ordinary, field...)
	row := []string{name, harness.Number(r[ours].Median() * 1e3)}
	for _, share := range capShares {
		row = append(row, r.Speedup(ours, fmt.Sprint(share)).String())
	}
	t.Add(row...)
	b.AtMost(name+", with a quarter of the scratch", 2.5, "the time without a cap", r.Speedup(ours, "4"))
}
