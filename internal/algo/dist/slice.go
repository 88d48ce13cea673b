package dist

import (
	"fmt"
	"reflect"

	"github.com/attune/attune/internal/run/comm"
	"github.com/attune/attune/internal/run/parallel"
)

// Number is the element type of a distributed slice.
type Number interface {
	~int | ~int8 | ~int16 | ~int32 | ~int64 |
		~uint | ~uint8 | ~uint16 | ~uint32 | ~uint64 | ~uintptr |
		~float32 | ~float64
}

// Even returns where each rank's part begins when n elements are shared evenly,
// and then n.
func Even(n, ranks int) []int {
	starts := make([]int, ranks+1)
	for rank := range ranks {
		starts[rank], starts[rank+1] = parallel.Span(n, ranks, rank)
	}
	return starts
}

// Parts returns the function that cuts x at starts, for [comm.Exchange].
func Parts[T any](x []T, starts []int) func(rank int) []T {
	return func(rank int) []T { return x[starts[rank]:starts[rank+1]] }
}

// Only returns the function that gives x for one rank, and nothing for others.
func Only[T any](x []T, one int) func(rank int) []T {
	return func(rank int) []T {
		if rank != one {
			return nil
		}
		return x
	}
}

// Scatter returns a copy of this rank's even part of the root's slice.
func Scatter[E Number](w *World, root int, all []E) []E {
	w.CheckRoot(root)
	if w.Rank() != root {
		all = nil
	}
	c := w.Begin(fmt.Sprintf("Scatter of %v from rank %d", reflect.TypeFor[E]().Kind(), root), len(all), nil)
	starts := Even(c.Total(), w.Size())
	local, out := make([]E, starts[w.Rank()+1]-starts[w.Rank()]), Only[E](nil, root)
	if w.Rank() == root {
		out = Parts(all, starts)
	}
	comm.Exchange(w, comm.MaxMessage, out, Only(local, root))
	return local
}

// Gather returns the slices of all ranks, joined, on the root, and nil elsewhere.
func Gather[E Number](w *World, root int, local []E) (all []E) {
	w.CheckRoot(root)
	c := w.Begin(fmt.Sprintf("Gather of %v on rank %d", reflect.TypeFor[E]().Kind(), root), len(local), nil)
	in := Only[E](nil, root)
	if w.Rank() == root {
		all = make([]E, c.Total())
		in = Parts(all, c.Starts)
	}
	comm.Exchange(w, comm.MaxMessage, Only(local, root), in)
	return all
}
