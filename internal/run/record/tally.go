package record

import (
	"slices"
	"sync"
	"sync/atomic"
	"time"
)

const (
	counterBits = 4
	// Calls of one kind take about this long together between two that are timed.
	betweenTimed = 200 * time.Microsecond
	// The first calls of a kind are all timed, and have their attributes sampled. Later
	// samples come when its time has grown by a quarter, and by betweenSamples.
	firstCalls     = 8
	betweenSamples = 5 * time.Millisecond
)

// A tally is what is known of one kind of call.
type tally struct {
	counters [1 << counterBits]counter
	id       uint64
	recorder *Recorder
	text     string // the kind, as a line of the file has it
	_        [64]byte

	mu       sync.Mutex
	covered  int64         // the calls that timed ones stood for
	time     time.Duration // of those calls
	repeats  int64         // those whose operand was among the operands
	operands [32]uint64

	sampled    int
	nextSample time.Duration
	samples    []byte // lines that are yet to be written
	written    Counts
}

// A counter has a cache line to itself.
type counter struct {
	calls atomic.Int64
	// due is the number of the next call to time, and timed that of the last.
	due   atomic.Int64
	timed int64
	_     [40]byte
}

func (t *tally) mean() time.Duration { return t.time / time.Duration(max(t.covered, 1)) }

func (t *tally) beginTimed(c *counter, n int64) Call {
	t.mu.Lock()
	weight := max(1, n-c.timed)
	// Steps are irregular, so that they follow no pattern in the calls.
	usual := min(n/firstCalls, int64(betweenTimed/max(t.mean(), 10)))
	c.timed = max(c.timed, n)
	c.due.Store(n + 1 + int64(mix(uint64(n))%uint64(2*usual+1)))
	t.mu.Unlock()
	return Call{tally: t, weight: weight, start: now()}
}

func (t *tally) wantsSample() bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.sampled >= firstCalls && t.time < t.nextSample {
		return false
	}
	t.sampled++
	t.nextSample = t.time + t.time/4 + betweenSamples
	return true
}

func (t *tally) noteOperand(digest uint64, weight int64) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if slices.Contains(t.operands[:], digest) {
		t.repeats += weight
	} else {
		t.operands[mix(digest+uint64(t.covered))%uint64(len(t.operands))] = digest
	}
}

func (t *tally) endTimed(c Call) {
	took := now() - c.start - t.recorder.clockCost
	if c.sample != nil {
		took -= c.sample.Took
	}
	took = max(took, 1)
	t.mu.Lock()
	// A call that was held up says little about those that it stands for.
	added := took + time.Duration(c.weight-1)*min(took, 8*t.mean())
	t.covered += c.weight
	t.time += added
	if c.sample != nil {
		t.samples = appendSample(t.samples, t.text, c.sample.Attributes, took)
	}
	isNews := c.sample != nil || t.covered > t.written.Calls+t.written.Calls/2
	t.mu.Unlock()
	t.recorder.advance(added, isNews)
}

// appendNews appends lines with what has not been written yet.
func (t *tally) appendNews(b []byte) []byte {
	t.mu.Lock()
	defer t.mu.Unlock()
	var calls int64
	for i := range t.counters {
		calls += t.counters[i].calls.Load()
	}
	if t.covered == 0 {
		return b // its first call is still running
	}
	// Calls since the last timed one count at the mean, but not those that may still be running.
	estimate := t.time
	if mean := t.mean(); mean < betweenTimed {
		estimate += mean * time.Duration(max(0, calls-t.covered))
	}
	news := Counts{calls - t.written.Calls, max(0, int64(estimate)-t.written.Nanoseconds), t.repeats - t.written.Repeats}
	if news != (Counts{}) {
		b = appendLine(b, news, t.text)
		t.written.Add(news)
	}
	b = append(b, t.samples...)
	t.samples = nil
	return b
}

const (
	// MostKinds bounds the kinds in memory, and those that a file keeps apart.
	MostKinds = 1024
	slotBits  = 12
)

// A table finds tallies without a lock. It is added to under that of its recorder.
type table struct {
	slots [1 << slotBits]atomic.Pointer[tally]
	all   []*tally
	full  atomic.Bool
}

// slot returns the one that has a kind, or else is free for it.
func (t *table) slot(id uint64) (*atomic.Pointer[tally], *tally) {
	for i := id >> (64 - slotBits); ; i++ {
		slot := &t.slots[i%(1<<slotBits)]
		if found := slot.Load(); found == nil || found.id == id {
			return slot, found
		}
	}
}
