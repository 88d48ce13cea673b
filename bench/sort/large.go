package main

import (
	"errors"
	"fmt"
	"runtime/debug"
	"slices"
	"strings"

	"github.com/attune/attune/bench/internal/harness"
	"github.com/attune/attune/palgo"
)

const (
	largeKeys  = 10_000_000
	scratchCap = 1 << 20
)

// The jobs that need a process of their own.
const (
	firstCall = "first-call"
	capped    = "capped"
	pureGo    = "purego"
)

// A call is what a new process reports about one sort.
type call struct {
	Seconds   float64
	Allocated uint64 // by the process's first sort, so that no pool hides any
	Algorithm string
}

// serve does a job in a new process, on the keys that large uses.
func (b *bench) serve(job string) error {
	opts, calls := b.options(), 1
	switch job {
	case firstCall:
	case capped:
		opts = b.options(palgo.MaxScratch(scratchCap))
	case pureGo:
		if !builtWith("purego") {
			return errors.New("this program was not built with -tags purego")
		}
		calls = 3 // the last is warm
	default:
		return fmt.Errorf("unknown job %q", job)
	}

	c := randomInt64(largeKeys, 1)
	entry := c.palgo(ours, palgo.Sort[[]int64], opts)
	var reply call
	for i := range calls {
		entry.Reset()
		bytes := harness.Allocated(func() { reply.Seconds = entry.Run() })
		if i == 0 {
			reply.Allocated, reply.Algorithm = bytes, c.algorithm(ours)
		}
		if err := entry.Check(); err != nil {
			return err
		}
	}
	return b.Reply(reply)
}

func builtWith(tag string) bool {
	info, ok := debug.ReadBuildInfo()
	return ok && slices.ContainsFunc(info.Settings, func(s debug.BuildSetting) bool {
		return s.Key == "-tags" && slices.Contains(strings.Split(s.Value, ","), tag)
	})
}

// child enters a job that each turn runs in a new process, which also checks it.
func (b *bench) child(program, job string, reply *call) harness.Contestant {
	var err error
	return harness.Contestant{
		Name: job,
		Run: func() float64 {
			err = b.Child(program, job, reply)
			return reply.Seconds
		},
		Check: func() error { return err },
	}
}

// large races the ways of sorting ten million random int64, all in one field.
func (b *bench) large() {
	wantWarm, wantFirst, wantCapped := b.Wants("large/warm"), b.Wants("large/"+firstCall), b.Wants("large/"+capped)
	wantPure := b.Wants("large/"+pureGo) && b.purego != ""

	var r harness.Results
	var fresh, pure, cold call
	t := &harness.Table{
		Title:  "Ten million random int64",
		Header: []string{"call", "ran", "ns per key", "vs slices", "vs vqsort"},
	}
	if wantWarm || wantFirst || wantCapped || wantPure {
		c := randomInt64(largeKeys, 1)
		var field []harness.Contestant
		for _, entry := range everybody(b, c) {
			entry.Slow = entry.Name == twotwotwo // four targets hang on slices here
			if wantWarm || entry.Name == standard {
				field = append(field, entry)
			}
		}
		if wantFirst {
			field = append(field, b.child(harness.Self(), firstCall, &fresh))
		}
		if wantCapped {
			field = append(field, c.palgo(capped, palgo.Sort[[]int64], b.options(palgo.MaxScratch(scratchCap))))
		}
		if wantPure {
			field = append(field, b.child(b.purego, pureGo, &pure))
		}
		r = b.Race("large", headline, field...)

		for _, row := range [][3]string{
			{ours, "`palgo.Sort`", c.algorithm(ours)},
			{oursOne, "with `Workers(1)`", c.algorithm(oursOne)},
			{firstCall, "first call in a new process", fresh.Algorithm},
			{capped, "with `MaxScratch(1<<20)`", c.algorithm(capped)},
			{pureGo, "built with `-tags purego`", pure.Algorithm},
			{vqsort, "vqsort"}, {twotwotwo, "twotwotwo/sorts"}, {standard, "`slices.Sort`"},
		} {
			if name := row[0]; len(r[name]) > 0 {
				t.Add(row[1], row[2], perKey(r[name], c.n), r.Speedup(name, standard).String(), r.Speedup(name, vqsort).String())
			}
		}
	}
	b.Print(t)

	const work, sort = "10⁷ random int64", "`slices.Sort`"
	b.AtLeast(work, 13, sort, r.Speedup(ours, standard))
	b.AtLeast(work, 2, vqsort, r.Speedup(ours, vqsort))
	b.AtLeast("The same, first call in a new process", 8, sort, r.Speedup(firstCall, standard))
	b.AtLeast("The same, `-tags purego`", 8, sort, r.Speedup(pureGo, standard))
	b.AtLeast("The same, `MaxScratch(1<<20)`", 9, sort, r.Speedup(capped, standard))
	if wantCapped {
		if err := b.Child(harness.Self(), capped, &cold); err != nil {
			b.Fail("large/"+capped, err)
			return
		}
		b.Target("The same, `MaxScratch(1<<20)`", "the cap is kept",
			harness.Bytes(cold.Allocated)+" allocated in a new process", cold.Allocated <= scratchCap)
	}
}

// huge compares the time per key of 10⁸ keys with that of 10⁷.
func (b *bench) huge() {
	if !b.Wants("huge") {
		return
	}
	small, big := randomInt64(largeKeys, 1), randomInt64(10*largeKeys, 1)
	r := b.Race("huge", ordinary,
		small.palgo("1e7", palgo.Sort[[]int64], b.options()), big.palgo("1e8", palgo.Sort[[]int64], b.options()))
	t := &harness.Table{Title: "A hundred million random int64", Header: []string{"keys", "ran", "ns per key"}}
	t.Add("10⁷", small.algorithm("1e7"), perKey(r["1e7"], small.n))
	t.Add("10⁸", big.algorithm("1e8"), perKey(r["1e8"], big.n))
	b.Print(t)
	growth := r.Speedup("1e7", "1e8")
	growth.Value /= 10
	b.AtMost("10⁸ keys", 1.4, "the time per key of 10⁷", growth)
}
