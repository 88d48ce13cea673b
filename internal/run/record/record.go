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
	// Function and Fields must be constants. Fields names the Values, with spaces between.
	Function, Problem, Fields string
	Type                      reflect.Kind
	Values                    [10]int
}

// A Call is one that has begun. It is zero unless it is timed.
type Call struct {
	tally  *tally
	start  time.Duration
	weight int64 // the calls that it stands for
	sample *call.Sample
}

// leastSampled is the length from which a call's attributes are worth noting.
const leastSampled = 64

// Slice begins a call on n elements of type E. k is a second size, such as that of
// a partial sort, or 0. Now and then it sets o.Sample, so o must be the call's own.
func Slice[E any](function, problem string, n, k int, o *call.Options) Call {
	return slice(function, problem, reflect.TypeFor[E]().Kind(), int(unsafe.Sizeof(*(*E)(nil))), n, k, o)
}

func slice(function, problem string, element reflect.Kind, bytes, n, k int, o *call.Options) Call {
	var kind Kind
	kind.Function, kind.Problem, kind.Fields, kind.Type = function, problem, "size k element_bytes", element
	kind.Values[0], kind.Values[1], kind.Values[2] = Class(n), Class(k), bytes
	c := Begin(&kind, o)
	if c.tally != nil && n >= leastSampled && c.tally.wantsSample() {
		c.sample = &call.Sample{Problem: problem}
		o.Sample = c.sample
	}
	return c
}

// Class rounds a size down to a power of two, so that calls of many sizes make few kinds.
func Class(n int) int { return int(uint(1) << bits.Len(uint(max(n, 0))) >> 1) }

// Begin begins a call whose kind says all about it.
func Begin(k *Kind, o *call.Options) Call {
	r := current.Load()
	if r == nil {
		return Call{}
	}
	id := k.identify(o)
	t := r.table.Load().find(id)
	if t == nil {
		t = r.admit(id, k, o)
	}
	// Goroutines have their stacks apart, so they seldom share a counter.
	c := &t.counters[uint64(uintptr(unsafe.Pointer(&id))>>11)*0x9e3779b97f4a7c15>>(64-counterBits)]
	n := c.calls.Add(1)
	if n < c.due.Load() {
		return Call{}
	}
	return t.beginTimed(c, n)
}

// identify returns a hash that stands for the kind. If two kinds ever had the
// same, one would be counted as the other.
func (k *Kind) identify(o *call.Options) uint64 {
	v := &k.Values
	id := uint64(uintptr(unsafe.Pointer(unsafe.StringData(k.Function))))*0xbf58476d1ce4e5b9 + uint64(k.Type)*0x94d049bb133111eb +
		uint64(v[0])*0xd1342543de82ef95 + uint64(v[1])*0xff51afd7ed558ccd + uint64(v[2])*0xc4ceb9fe1a85ec53 +
		uint64(v[3])*0xa0761d6478bd642f + uint64(v[4])*0xe7037ed1a0b428db + uint64(v[5])*0x8ebc6af09c88c6e3 +
		uint64(v[6])*0x589965cc75374cc3 + uint64(v[7])*0x1d8e4e27c47d124f + uint64(v[8])*0xc2b2ae3d27d4eb4f +
		uint64(v[9])*0x165667b19e3779f9 + uint64(o.Workers)*0x85ebca77c2b2ae63 + uint64(o.MaxScratch)*0x27d4eb2f165667c5
	if o.Descending || o.Concurrent || o.Reproducible || o.HasAccuracy || o.Algorithm != "" {
		id = withRareOptions(id, o)
	}
	return id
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
