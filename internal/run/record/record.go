// Package record notes the kinds of call that a program makes, for tuning to
// them. docs/tuning/workload.md has the format.
//
// A public function joins in with
//
//	if record.On() {
//		defer record.Slice[E]("SortByKey", keyed.Problem.Name, len(x), 0, &o).End()
//	}
//
// Every call is counted. Quick ones are timed only now and then, since reading
// the clock would take longer than they do.
package record

import (
	"math"
	"math/bits"
	"reflect"
	"sync/atomic"
	"time"
	"unsafe"

	"github.com/attune/attune/internal/run/call"
)

var current atomic.Pointer[Recorder]

// On reports whether calls are being recorded.
func On() bool { return current.Load() != nil }

// Switch is [On] for assembly: the address of a pointer that is nil unless calls are being recorded.
func Switch() unsafe.Pointer { return unsafe.Pointer(&current) }

// A Kind is what the calls that are counted together have in common, beside their options.
type Kind struct {
	// Fields names the Values, with spaces between.
	Function, Problem, Fields string
	Type                      reflect.Kind
	Values                    []int
}

// A Call is one that has begun. It is zero unless it is timed.
type Call struct {
	tally  *tally
	start  time.Duration
	weight int64 // the calls that it stands for
	sample *call.Sample
}

// LeastSampled is the length from which a call's attributes are worth noting.
const LeastSampled = 64

// Slice begins a call on n elements of type E. k is a second size, such as that of
// a partial sort, or 0. Now and then it sets o.Sample, so o must be the call's own,
// or nil for the defaults.
func Slice[E any](function, problem string, n, k int, o *call.Options) Call {
	return slice(function, problem, reflect.TypeFor[E]().Kind(), int(unsafe.Sizeof(*(*E)(nil))), n, k, o)
}

func slice(function, problem string, element reflect.Kind, bytes, n, k int, o *call.Options) Call {
	options := o
	if o == nil {
		options = call.SharedDefaults()
	}
	id := Identify(function, uint64(Class(n)), uint64(Class(k)), uint64(bytes)<<8+uint64(element), options)
	c, known := Begin(id)
	if !known {
		c = BeginNew(id, &Kind{function, problem, "size k element_bytes", element, []int{Class(n), Class(k), bytes}}, options)
	}
	if c.tally != nil && n >= LeastSampled && o != nil && c.tally.wantsSample() {
		c.sample = &call.Sample{Problem: problem}
		o.Sample = c.sample
	}
	return c
}

// Class rounds a size down to a power of two, so that calls of many sizes make few kinds.
func Class(n int) int { return int(uint(1) << bits.Len(uint(max(n, 0))) >> 1) }

// Identify returns a hash that stands for a kind, from its function, which must be a
// constant, and three numbers that hold all its values. If two kinds ever had the
// same, one would be counted as the other.
func Identify(function string, x, y, z uint64, o *call.Options) uint64 {
	id := uint64(uintptr(unsafe.Pointer(unsafe.StringData(function))))*0xbf58476d1ce4e5b9 +
		x*0xd1342543de82ef95 + y*0xff51afd7ed558ccd + z*0xc4ceb9fe1a85ec53 +
		uint64(o.Workers)*0x85ebca77c2b2ae63 + uint64(o.MaxScratch)*0x27d4eb2f165667c5
	if o.Descending || o.Concurrent || o.Reproducible || o.HasAccuracy || o.Algorithm != "" {
		id = withRareOptions(id, o)
	}
	return id
}

// Begin begins a call. It reports false for a kind that needs [BeginNew].
func Begin(id uint64) (c Call, known bool) {
	r := current.Load()
	if r == nil {
		return Call{}, true
	}
	_, t := r.table.Load().slot(id)
	if t == nil {
		return Call{}, false
	}
	// Goroutines have their stacks apart, so they seldom share a counter.
	own := &t.counters[uint64(uintptr(unsafe.Pointer(&id))>>11)*0x9e3779b97f4a7c15>>(64-counterBits)]
	n := own.calls.Add(1)
	if n < own.due.Load() {
		return Call{}, true
	}
	return t.beginTimed(own, n), true
}

// BeginNew begins the first call of a kind.
func BeginNew(id uint64, k *Kind, o *call.Options) (c Call) {
	if r := current.Load(); r != nil {
		c, _ = Begin(r.admit(id, k, o)) // a call is lost if the table was emptied just now
	}
	return c
}

func withRareOptions(id uint64, o *call.Options) uint64 {
	for _, set := range [...]bool{o.Descending, o.Concurrent, o.Reproducible, o.HasAccuracy} {
		id *= 0xd1342543de82ef95
		if set {
			id++
		}
	}
	for i := range len(o.Algorithm) {
		id = id*0xd1342543de82ef95 + uint64(o.Algorithm[i])
	}
	return mix(id ^ math.Float64bits(o.Accuracy))
}

func mix(x uint64) uint64 {
	high, low := bits.Mul64(x^0xa0761d6478bd642f, 0x9e3779b97f4a7c15)
	return high ^ low
}

// Timed reports whether this is one of the calls that are looked at closely.
func (c Call) Timed() bool { return c.tally != nil }

// Reads notes the operand of a timed call, by its address and some of its bytes, to
// count how often one comes again. Neither is ever written out.
func (c Call) Reads(first, last []byte) {
	digest := uint64(uintptr(unsafe.Pointer(unsafe.SliceData(first))))
	for _, part := range [...][]byte{first, last} {
		for _, b := range part {
			digest = digest*0xd1342543de82ef95 + uint64(b)
		}
	}
	c.tally.noteOperand(digest, c.weight)
}

// End ends the call.
func (c Call) End() {
	if c.tally != nil {
		c.tally.endTimed(c)
	}
}
