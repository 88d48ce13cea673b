package record

import (
	"errors"
	"io"
	"math"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/attune/attune/internal/run/call"
)

// promptWrites is how often a kind is written at once, when it has a new sample or
// half as many calls again. After that, all wait for the next write.
const promptWrites = 512

// A Recorder counts calls. It has no goroutine: now and then a call that ends
// writes what is new, so nothing is left to do when the process exits.
type Recorder struct {
	table     atomic.Pointer[table]
	clockCost time.Duration
	_         [64]byte

	// total is the time of all calls, and due that at which to write next.
	total, due atomic.Int64
	prompt     atomic.Int64
	admitting  sync.Mutex

	writing sync.Mutex
	out     io.Writer // nil once it has stopped
	// compacts says that out adds up its lines, so that it can take any number.
	compacts bool
	renewed  time.Duration // the total when the table was last emptied
	unsent   []byte
	err      error
}

var (
	starting sync.Mutex
	started  []*Recorder
)

// Start records to w. Earlier recorders pause until this one stops.
func Start(w io.Writer) *Recorder {
	r := &Recorder{clockCost: time.Hour, out: w}
	r.table.Store(new(table))
	for range 16 {
		start := now()
		r.clockCost = min(r.clockCost, now()-start)
	}
	_, r.compacts = w.(*file)
	if !r.compacts {
		r.unsent = []byte(Header)
		r.write()
	}
	starting.Lock()
	defer starting.Unlock()
	started = append(started, r)
	current.Store(r)
	return r
}

// Stop writes the rest, and returns the first error in writing. It may be called again.
func (r *Recorder) Stop() error {
	starting.Lock()
	started = slices.DeleteFunc(started, func(other *Recorder) bool { return other == r })
	var latest *Recorder
	if len(started) > 0 {
		latest = started[len(started)-1]
	}
	current.Store(latest)
	starting.Unlock()

	r.writing.Lock()
	defer r.writing.Unlock()
	r.write()
	r.out = nil
	return r.err
}

// A Time in a Recorder would link its formatting.
var epoch = time.Now()

func now() time.Duration { return time.Since(epoch) }

// admit adds a kind to the table, and returns its id. Once there are too many, that is
// the id of all other kinds of its function.
func (r *Recorder) admit(id uint64, k *Kind, o *call.Options) uint64 {
	t := r.table.Load()
	if t.full.Load() {
		k = &Kind{Function: k.Function, Problem: k.Problem}
		id = Identify(k.Function, math.MaxUint64, uint64(len(k.Problem)), 0, &call.Options{})
		if _, found := t.slot(id); found != nil {
			return id
		}
	}
	r.admitting.Lock()
	defer r.admitting.Unlock()
	// The table must keep free slots, however many goroutines got here before it was full.
	if slot, found := t.slot(id); found == nil && len(t.all) < 2*MostKinds {
		found = &tally{id: id, recorder: r, text: k.text(o)}
		t.all = append(t.all, found)
		t.full.Store(len(t.all) >= MostKinds)
		slot.Store(found)
	}
	return id
}

// advance adds the time of calls, and writes if that is due. It waits for no other goroutine.
func (r *Recorder) advance(added time.Duration, isNews bool) {
	if isNews && r.prompt.Add(1) <= promptWrites {
		r.due.Store(0)
	}
	if r.total.Add(int64(added)) < r.due.Load() || !r.writing.TryLock() {
		return
	}
	defer r.writing.Unlock()
	// Writes grow rarer without end, so a stream stays small too.
	start, total := now(), time.Duration(r.total.Load())
	usual := int64(total + total/4)
	r.due.Store(usual)
	r.write()
	if r.compacts {
		const costRatio = 400
		step := max(min(total/64, time.Second), 4*time.Millisecond, costRatio*(now()-start))
		r.due.CompareAndSwap(usual, min(usual, int64(total+step)))
	}
	// Kinds that come late get their chance.
	if r.table.Load().full.Load() && total > r.renewed+time.Second {
		r.table.Store(new(table))
		r.renewed = total
	}
}

// write sends out all that is new. The caller holds r.writing.
func (r *Recorder) write() {
	r.admitting.Lock()
	all := r.table.Load().all
	r.admitting.Unlock()
	for _, t := range all {
		r.unsent = t.appendNews(r.unsent)
	}
	if r.out != nil && len(r.unsent) > 0 {
		_, err := r.out.Write(r.unsent)
		if errors.Is(err, errBusy) && len(r.unsent) < 1<<20 {
			return
		}
		if err != nil && !r.compacts {
			r.out, r.err = nil, err
		}
	}
	r.unsent = r.unsent[:0]
}
