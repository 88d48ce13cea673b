package dist

import (
	"github.com/attune/attune/internal/algo/dist"
	"github.com/attune/attune/internal/algo/dist/sorting"
	"github.com/attune/attune/internal/run/call"
	"github.com/attune/attune/internal/run/record"
	"github.com/attune/attune/palgo"
)

// Number is the element type of a [Slice].
type Number interface {
	~int | ~int8 | ~int16 | ~int32 | ~int64 |
		~uint | ~uint8 | ~uint16 | ~uint32 | ~uint64 | ~uintptr |
		~float32 | ~float64
}

// A Slice is one rank's view of a distributed slice: the Local of all ranks, joined
// in their order. Make one with [NewSlice] or [Scatter].
type Slice[E Number] struct {
	// Local is this rank's share. It may have any length, and be changed or
	// replaced between calls.
	Local []E
	comm  *Comm
}

// NewSlice returns the slice of which this rank's share is local. It copies nothing.
func NewSlice[E Number](c *Comm, local []E) *Slice[E] { return &Slice[E]{local, c} }

// Scatter copies the root's slice to the ranks in even shares: their lengths differ
// by at most one, and the longer ones come first. The others' all is ignored.
// It is collective.
func Scatter[E Number](c *Comm, root int, all []E) *Slice[E] {
	return NewSlice(c, dist.Scatter(c.world, root, all))
}

// world names the fault of a composite literal, which the field Local invites.
func (s *Slice[E]) world() *dist.World {
	if s.comm == nil {
		dist.Refuse("the Slice was not made by NewSlice or Scatter")
	}
	return s.comm.world
}

// Gather returns a copy of the whole slice on the root, and nil on the other ranks.
// It is collective.
func (s *Slice[E]) Gather(root int) []E { return dist.Gather(s.world(), root, s.Local) }

// Extent returns the index in the whole slice at which this rank's share begins,
// and the length of the whole. It is collective.
func (s *Slice[E]) Extent() (offset, length int) {
	c := s.world().Begin("Extent", len(s.Local), nil)
	return c.Starts[c.Rank()], c.Total()
}

// Sort sorts the whole of s into the order that [palgo.Sort] gives. It is collective.
//
// Afterwards the shares are even, as after [Scatter], whatever they were before and
// however many keys are equal. The old s.Local is overwritten: the new one is a
// prefix of it, or a new slice if it was too short.
//
// It takes the options Workers, Descending, Explain and Algorithm: "sample", "radix"
// or "column".
func Sort[E Number](s *Slice[E], opts ...palgo.Option) {
	o := call.Resolve("dist.Sort", forSort, opts)
	if record.On() {
		unsampled := o // attributes take all ranks, and only this one would ask
		defer record.Slice[E]("dist.Sort", sorting.Name, len(s.Local), 0, &unsampled).End()
	}
	s.Local = sorting.Sort(s.world(), s.Local, &o, nil)
}
