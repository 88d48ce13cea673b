package cyclic

import "github.com/attune/attune/internal/run/comm"

// An Algorithm is a way to move the pieces.
type Algorithm uint8

// The algorithms.
const (
	Cannon Algorithm = iota
	BMR
	SUMMA
)

// A Side is one of the two operands.
type Side uint8

// The sides.
const (
	A Side = iota
	B
)

// Pieces is a rank's own work: it makes pieces, and multiplies them.
type Pieces[T any] interface {
	// Depth returns the values of k in a piece, which all ranks agree on. It is 0
	// or less beyond the end, and never rises with the round or the piece.
	Depth(round, piece int) int
	// Length returns the elements in a piece that this rank uses.
	Length(s Side, depth int) int
	// Pack fills dst with a piece that this rank owns.
	Pack(s Side, dst []T, round, piece int)
	// Multiply adds the product of two pieces to C.
	Multiply(a, b []T, depth int)
}

// A Ring is the ranks among which an operand travels: a row for A, a column for
// B. Its pool has room for this rank's pieces of two rounds.
type Ring[T any] struct {
	comm.Comm[T]
	Pool comm.Pool[T]
}

// Run is one rank's part in a product. Every rank of the grid must call it. With
// ahead set, the pieces of the next round travel while those of this one are
// multiplied, which pays where they are copied.
func Run[T any](algorithm Algorithm, row, col Ring[T], pieces Pieces[T], ahead bool) {
	steps := Steps(col.Size(), row.Size())
	var rounds [2]round[T]
	for i := range rounds {
		r := &rounds[i]
		r.Pieces, r.steps = pieces, steps
		r.a, r.b = r.operand(A, row), r.operand(B, col)
	}
	start, finish := (*round[T]).startSUMMA, (*round[T]).finishSUMMA
	switch algorithm {
	case Cannon:
		start, finish = (*round[T]).startCannon, (*round[T]).finishCannon
	case BMR:
		start, finish = (*round[T]).startBMR, (*round[T]).finishBMR
	}
	for number, started := 0, 0; pieces.Depth(number, 0) > 0; number++ {
		for ; started == number || ahead && started == number+1; started++ {
			rounds[started%2].number = started
			start(&rounds[started%2])
		}
		finish(&rounds[number%2])
	}
}

// A round is a rank's state while one piece of each class passes by.
type round[T any] struct {
	Pieces[T]
	number, steps int
	a, b          operand[T]
}

// An operand is A or B as a rank sees it. Its pieces are numbered within the
// round, and whatever is done with one that lies beyond the end of k has no effect.
type operand[T any] struct {
	*round[T]
	side       Side
	ring       Ring[T]
	self, size int            // in the ring
	requests   []comm.Request // by piece
}

func (r *round[T]) operand(s Side, ring Ring[T]) operand[T] {
	return operand[T]{r, s, ring, ring.Rank(), ring.Size(), make([]comm.Request, r.steps)}
}

func (r *round[T]) depth(piece int) int { return r.Depth(r.number, piece) }

// tag keeps the messages of a round apart from those of the next.
func (r *round[T]) tag(piece int) int { return 2*piece + r.number%2 }

// multiply adds the product of two pieces to C, and releases them.
func (r *round[T]) multiply(piece int, a, b *comm.Block[T]) {
	if depth := r.depth(piece); depth > 0 {
		r.Multiply(a.Data, b.Data, depth)
		a.Release()
		b.Release()
	}
}

// owner returns the rank of the ring that owns a piece.
func (o *operand[T]) owner(piece int) int { return piece % o.size }

// share returns how many pieces of a round each rank of the ring owns.
func (o *operand[T]) share() int { return o.steps / o.size }

func (o *operand[T]) length(piece int) int { return o.Length(o.side, o.depth(piece)) }

// deal packs this rank's pieces, and sends each to the ranks from lo up to hi
// that to gives for it.
func (o *operand[T]) deal(to func(piece int) (lo, hi int)) {
	for piece := o.self; piece < o.steps && o.depth(piece) > 0; piece += o.size {
		b := o.ring.Pool.Get(o.length(piece))
		o.Pack(o.side, b.Data, o.number, piece)
		for lo, hi := to(piece); lo < hi; lo++ {
			o.ring.Send(lo, o.tag(piece), b)
		}
		b.Release()
	}
}

// expect starts to receive a piece.
func (o *operand[T]) expect(piece, from int) {
	if o.depth(piece) > 0 {
		o.requests[piece] = o.ring.Recv(from, o.tag(piece), o.length(piece))
	}
}

// take waits for a piece that is expected.
func (o *operand[T]) take(piece int) *comm.Block[T] {
	if o.depth(piece) <= 0 {
		return nil
	}
	return o.ring.Wait(o.requests[piece])
}

// broadcast starts to send every piece of the round to the whole ring.
func (o *operand[T]) broadcast() {
	for piece := range o.steps {
		o.expect(piece, o.owner(piece))
	}
	o.deal(func(int) (lo, hi int) { return 0, o.size })
}

// roll takes the piece for a step, and passes it to the rank before this one,
// which needs it share() steps later. The rank after this one does the same.
// order gives the piece for each step.
func (o *operand[T]) roll(step int, order func(step int) int) *comm.Block[T] {
	b := o.take(order(step))
	if later := step + o.share(); later < o.steps {
		if b != nil {
			o.ring.Send((o.self+o.size-1)%o.size, o.tag(order(step)), b)
		}
		o.expect(order(later), (o.self+1)%o.size)
	}
	return b
}
