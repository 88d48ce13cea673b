package main

import (
	"cmp"
	"math"
	"math/rand/v2"
	"runtime"
	"runtime/debug"
	"slices"
	"sync"
	"time"

	"github.com/attune/attune/bench/internal/harness"
	"github.com/attune/attune/palgo"
)

// mostKept is the bound that docs/library/servers.md states.
const mostKept = 128 << 20

type row struct {
	group, id int64
	payload   [2]int64
}

func drawRow(r *rand.Rand) row { return row{r.Int64N(1000), r.Int64(), [2]int64{}} }

func compareRows(a, b row) int { return cmp.Or(cmp.Compare(a.group, b.group), cmp.Compare(a.id, b.id)) }

func sortRows(x []row) {
	palgo.SortByKeys(x, []palgo.Key[row]{palgo.Asc(func(r row) int64 { return r.group }), palgo.Asc(func(r row) int64 { return r.id })})
}

// retained reports the heap that concurrent sorts leave behind.
func retained(s *harness.Session) {
	if !s.Wants("retained") {
		return
	}
	t := &harness.Table{
		Title:  "The heap that 16 concurrent keyed sorts leave behind",
		Note:   "They sort 244 MiB in all.",
		Header: []string{"`GOMEMLIMIT`", "after one collection", "after two"},
	}
	input := random(8e6, drawRow)
	rows := slices.Clone(input)
	for _, room := range []int64{math.MaxInt64 / 2, 600 << 20, 128 << 20} {
		copy(rows, input)
		collect()
		collect()
		before := collect()
		limit, name := int64(math.MaxInt64), "none"
		if room < math.MaxInt64/2 {
			limit, name = before+room, harness.Bytes(uint64(room))+" above the heap"
		}
		old := debug.SetMemoryLimit(limit)
		var wg sync.WaitGroup
		for part := range slices.Chunk(rows, len(rows)/16) {
			wg.Go(func() { sortRows(part) })
		}
		wg.Wait()
		first, second := uint64(max(0, collect()-before)), uint64(max(0, collect()-before))
		debug.SetMemoryLimit(old)
		t.Add(name, harness.Bytes(first), harness.Bytes(second))
		bound := uint64(min(mostKept, room/2))
		s.Target("Kept between calls; limit: "+name, "at most "+harness.Bytes(bound), harness.Bytes(first), first <= bound)
	}
	runtime.KeepAlive(input)
	runtime.KeepAlive(rows)
	s.Print(t)
}

// collect runs the collector, and returns the bytes that are left.
func collect() int64 {
	runtime.GC()
	time.Sleep(10 * time.Millisecond) // for cleanups
	var m runtime.MemStats
	runtime.ReadMemStats(&m)
	return int64(m.HeapAlloc)
}

// firstSort reports what a new process allocates in its first sort, with no scratch.
func firstSort(s *harness.Session) {
	if !s.Wants("first") {
		return
	}
	var bytes [2]uint64
	if err := s.Child(harness.Self(), "first", &bytes); err != nil {
		s.Fail("first", err)
		return
	}
	t := &harness.Table{Title: "Allocated by sorts of 10⁶ int64 with `MaxScratch(0)`", Header: []string{"a process's first", "its second"}}
	t.Add(harness.Bytes(bytes[0]), harness.Bytes(bytes[1]))
	s.Print(t)
}

func firstSortBytes() (bytes [2]uint64) {
	for i := range bytes {
		x := random(1e6, (*rand.Rand).Int64)
		bytes[i] = harness.Allocated(func() { palgo.Sort(x, palgo.MaxScratch(0)) })
	}
	return bytes
}
