package product

import (
	"fmt"
	"slices"
	"testing"

	"github.com/attune/attune/internal/algo/dist"
	"github.com/attune/attune/internal/run/call"
	"github.com/attune/attune/internal/run/comm"
	"github.com/attune/attune/internal/run/dispatch"
)

// A recorder notes how many bytes a rank has started to receive whenever it is
// about to multiply.
type recorder struct {
	comm.Transport
	expected, longest int
	beforeMultiplying []int
}

func (r *recorder) Recv(from, tag int, data []byte) comm.Transfer {
	if tag > 0 {
		r.expected, r.longest = r.expected+len(data), max(r.longest, len(data))
	}
	return r.Transport.Recv(from, tag, data)
}

func (r *recorder) Progress() { r.beforeMultiplying = append(r.beforeMultiplying, r.expected) }

func TestBroadcastsRunARoundAheadInShortMessages(t *testing.T) {
	const n, depth, message = 256, 32, 16 << 10
	const piece = n * depth * 8 // of A; one in each round is foreign
	for _, algorithm := range []string{"bmr", "summa"} {
		plan := Problem.Plan(dispatch.Use(algorithm).With("depth", depth).With("message", message))
		err := dist.Run(2, func(w *dist.World) error {
			r, o, l := &recorder{Transport: w.Transport}, call.Defaults(), Layout{P: 1, Q: 2, Block: 5}
			w = &dist.World{Transport: r, Processors: 1}
			a, c := New[float64](w, n, 250, l), New[float64](w, n, n, l)
			MulAdd(w, c, a, New[float64](w, 250, n, l), &o, plan)
			all := r.expected
			if want := []int{2 * piece, 2 * piece, 3 * piece, 3 * piece, all, all, all, all}; !slices.Equal(r.beforeMultiplying, want) || r.longest != message {
				return fmt.Errorf("expected %v bytes in messages of %d, want %v", r.beforeMultiplying, r.longest, want)
			}
			return nil
		})
		if err != nil {
			t.Errorf("%s: %v", algorithm, err)
		}
	}
}
