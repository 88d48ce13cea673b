// Package harness times contestants side by side and reports their ratios.
package harness

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"runtime"
	"slices"
	"time"
)

// A Contestant is one way of doing the work of a cell.
type Contestant struct {
	Name string
	// Reset restores the input before each turn. It may be nil.
	Reset func()
	// Run does the work and returns the seconds that one call took. The
	// contestant holds the clock, so that a peer can be timed inside C.
	Run func() float64
	// Check verifies the result of each turn.
	Check func() error
	// Slow marks a contestant that is timed only once where a turn is dear.
	Slow bool
	// Ran, unless nil, tells which algorithm it used.
	Ran func() string
}

// Timed returns a contestant whose run makes so many calls.
func Timed(name string, calls int, reset, run func(), check func() error) Contestant {
	return Contestant{Name: name, Reset: reset, Check: check, Run: func() float64 { return Seconds(run) / float64(calls) }}
}

// Expect returns a check that fails with a message unless ok says otherwise.
func Expect(message string, ok func() bool) func() error {
	return func() error {
		if !ok() {
			return errors.New(message)
		}
		return nil
	}
}

// A Schedule says how many rounds a cell gets: at least Min, then more until
// Budget is spent, and at most Max.
type Schedule struct {
	Min, Max int
	Budget   time.Duration
}

// dear is the length, in seconds, from which a turn is too costly to throw
// away as a warm-up, and long enough to need none.
const dear = 0.04

// Results holds each contestant's seconds per call, by name.
type Results map[string]Times

// Race lets the contestants take turns, in a new order each round. The first
// round only warms up, unless it is dear. A wrong result ends the race.
func (s Schedule) Race(contestants []Contestant) (Results, error) {
	runtime.GC() // of the garbage from making the input, before it can run beside a turn
	field := slices.Clone(contestants)
	results := Results{}

	lengths, err := round(field, results)
	if err != nil {
		return nil, err
	}
	field = slices.DeleteFunc(field, func(c Contestant) bool { return c.Slow && lengths[c.Name] >= dear })
	rounds, spent := 1, 0.0
	for _, c := range field {
		spent += lengths[c.Name]
	}
	if spent < dear*float64(len(field)) {
		rounds = 0
		for _, c := range field {
			delete(results, c.Name)
		}
	}

	deadline := time.Now().Add(s.Budget - time.Duration(spent*float64(time.Second)))
	for ; rounds < s.Min || rounds < s.Max && time.Now().Before(deadline); rounds++ {
		if _, err := round(field, results); err != nil {
			return nil, err
		}
	}
	return results, nil
}

// round gives everybody one turn, and returns how long each Run lasted.
func round(field []Contestant, results Results) (map[string]float64, error) {
	rand.Shuffle(len(field), func(i, j int) { field[i], field[j] = field[j], field[i] })
	lengths := make(map[string]float64, len(field))
	for _, c := range field {
		if c.Reset != nil {
			c.Reset()
		}
		var perCall float64
		lengths[c.Name] = Seconds(func() { perCall = c.Run() })
		if err := c.Check(); err != nil {
			return nil, fmt.Errorf("%s: %w", c.Name, err)
		}
		results[c.Name] = append(results[c.Name], perCall)
	}
	return lengths, nil
}

// Seconds returns how long f takes.
func Seconds(f func()) float64 {
	start := time.Now()
	f()
	return time.Since(start).Seconds()
}

// Allocated returns the bytes that all goroutines allocate while f runs.
func Allocated(f func()) uint64 {
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	f()
	runtime.ReadMemStats(&after)
	return after.TotalAlloc - before.TotalAlloc
}
