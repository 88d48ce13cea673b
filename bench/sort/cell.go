package main

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/twotwotwo/sorts/sortutil"

	"github.com/attune/attune/bench/internal/harness"
	"github.com/attune/attune/bench/internal/keys"
	"github.com/attune/attune/bench/internal/peer"
	"github.com/attune/attune/palgo"
)

// A cell is a batch of different inputs of one length, which every contestant
// sorts in the same memory.
type cell[E comparable] struct {
	n, count    int
	input, work []E
	fingerprint uint64
	ordered     func([]E) bool
	ran         map[string]*palgo.Decision // by contestant
}

// newCell cuts input into count inputs. ordered judges the result for one.
func newCell[E comparable](input []E, count int, ordered func([]E) bool) *cell[E] {
	return &cell[E]{
		n: len(input) / count, count: count,
		input: input, work: make([]E, len(input)),
		fingerprint: keys.Fingerprint(input),
		ordered:     ordered,
		ran:         map[string]*palgo.Decision{},
	}
}

func orderedCell[E cmp.Ordered](input []E, count int) *cell[E] {
	return newCell(input, count, slices.IsSorted[[]E])
}

func randomInt64(n, count int) *cell[int64] {
	return orderedCell(keys.Make[int64](keys.Random, n, count), count)
}

func (c *cell[E]) piece(i int) []E { return c.work[i*c.n : (i+1)*c.n : (i+1)*c.n] }

func (c *cell[E]) reset() { copy(c.work, c.input) }

func (c *cell[E]) check() error {
	for i := range c.count {
		if !c.ordered(c.piece(i)) {
			return fmt.Errorf("input %d of the batch is out of order", i)
		}
	}
	if keys.Fingerprint(c.work) != c.fingerprint {
		return errors.New("the result is no permutation of the input")
	}
	return nil
}

// entry makes a contestant of run, which sorts the batch and returns its time.
func (c *cell[E]) entry(name string, run func() float64) harness.Contestant {
	return harness.Contestant{
		Name: name, Reset: c.reset, Check: c.check,
		Run: func() float64 { return run() / float64(c.count) },
	}
}

// each enters a sort that takes no options.
func (c *cell[E]) each(name string, sort func([]E)) harness.Contestant {
	return harness.Timed(name, c.count, c.reset, func() {
		for i := range c.count {
			sort(c.piece(i))
		}
	}, c.check)
}

// goPeer enters a sort that is far slower than the others on large inputs.
func (c *cell[E]) goPeer(name string, sort func([]E)) harness.Contestant {
	entry := c.each(name, sort)
	entry.Slow = true
	return entry
}

// palgo enters one of palgo's sorts. Its first turn, which is kept only where
// the input is large, also asks what ran.
func (c *cell[E]) palgo(name string, sort func([]E, ...palgo.Option), opts []palgo.Option) harness.Contestant {
	c.ran[name] = new(palgo.Decision)
	next := append(slices.Clip(opts), palgo.Explain(c.ran[name]))
	entry := harness.Timed(name, c.count, c.reset, func() {
		now := next
		next = opts
		for i := range c.count {
			sort(c.piece(i), now...)
		}
	}, c.check)
	entry.Ran = func() string { return c.algorithm(name) }
	return entry
}

// algorithm tells what the named palgo contestant ran, and on how many workers.
func (c *cell[E]) algorithm(name string) string {
	d := c.ran[name]
	if d == nil {
		return ""
	}
	return harness.Algorithm(d.Algorithm, d.Workers)
}

// perKey formats a contestant's median in nanoseconds per key.
func perKey(t harness.Times, n int) string {
	return harness.Number(t.Median() * 1e9 / float64(n))
}

// everybody returns the contestants that can sort the cell's type.
func everybody[E cmp.Ordered](b *bench, c *cell[E]) []harness.Contestant {
	field := []harness.Contestant{
		c.palgo(ours, palgo.Sort[[]E], b.options()),
		c.palgo(oursOne, palgo.Sort[[]E], b.options(palgo.Workers(1))),
		c.goPeer(standard, slices.Sort[[]E]),
		c.goPeer(twotwotwo, radixPeer[E]),
	}
	if _, text := any(c.input).([]string); !text && b.vqsort != nil {
		field = append(field, c.entry(vqsort, func() float64 { return peer.Sort(b.vqsort, c.work, c.n) }))
	}
	return field
}

func radixPeer[E cmp.Ordered](x []E) {
	switch x := any(x).(type) {
	case []int32:
		sortutil.Int32s(x)
	case []int64:
		sortutil.Int64s(x)
	case []float64:
		sortutil.Float64s(x)
	case []string:
		sortutil.Strings(x)
	}
}

// power formats a power of ten, as in 1e7.
func power(n int) string { return fmt.Sprintf("1e%.0f", math.Log10(float64(n))) }
