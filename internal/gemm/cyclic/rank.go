package cyclic

import (
	"unsafe"

	"github.com/attune/attune/internal/comm"
	"github.com/attune/attune/internal/gemm/block"
	"github.com/attune/attune/internal/gemm/kernel"
)

// An Algorithm is a way to move the pieces.
type Algorithm uint8

// The algorithms.
const (
	Cannon Algorithm = iota
	BMR
	SUMMA
)

// Multiply is one rank's part in computing the product. Every rank of the grid
// must call it, with s.Scratch() bytes of scratch aligned to 64. The scratch is
// in use until all ranks have returned.
func Multiply[T kernel.Scalar](algorithm Algorithm, c comm.Comm[T], s *Share, scratch []T) {
	r := newRank(c, s, scratch)
	for ; r.first*s.Block < s.K; r.first += r.steps {
		switch algorithm {
		case Cannon:
			r.cannon()
		case BMR:
			r.bmr()
		case SUMMA:
			r.summa()
		}
	}
}

// A rank is the state of one call of Multiply.
type rank[T kernel.Scalar] struct {
	Share
	rows, cols int // of C, that it owns
	steps      int // in a round
	first      int // the block of k that this round starts with
	a, b       operand[T]
}

// An operand is A or B as a rank sees it. Its pieces travel within a ring of
// ranks: a row for A, a column for B. They are numbered within the round, and
// whatever is done with one that lies beyond the end of k has no effect.
type operand[T kernel.Scalar] struct {
	*rank[T]
	ring       comm.Comm[T]
	self, size int // in the ring
	pool       comm.Pool[T]
	bytes      func(depth int) int
	pack       func(dst unsafe.Pointer, localBlock, depth int)
	requests   []comm.Request // by piece
}

func newRank[T kernel.Scalar](c comm.Comm[T], s *Share, scratch []T) *rank[T] {
	r := &rank[T]{Share: *s, steps: s.steps()}
	side := func(ring comm.Comm[T], memory []T, pieces int) operand[T] {
		return operand[T]{
			rank: r, ring: ring, self: ring.Rank(), size: ring.Size(),
			pool: comm.NewPool(ring, memory, pieces), requests: make([]comm.Request, r.steps),
		}
	}
	aPieces, aBytes, bPieces, bBytes := s.pools()
	shift := s.Type.Shift()
	r.a = side(c.Row(), scratch[:aBytes>>shift], aPieces)
	r.b = side(c.Col(), scratch[aBytes>>shift:][:bBytes>>shift], bPieces)
	r.rows, r.cols = s.owned(s.M, r.b.self, s.P), s.owned(s.N, r.a.self, s.Q)
	r.a.bytes, r.a.pack = func(depth int) int { return r.aBytes(r.rows, depth) }, r.packA
	r.b.bytes, r.b.pack = func(depth int) int { return r.bBytes(r.cols, depth) }, r.packB
	return r
}

// depth returns the steps of k in a piece: 0 or less beyond the end.
func (r *rank[T]) depth(piece int) int { return min(r.Block, r.K-(r.first+piece)*r.Block) }

func (r *rank[T]) packA(dst unsafe.Pointer, localBlock, depth int) {
	for i := 0; i < r.rows; i += r.Block {
		to := unsafe.Add(dst, i*block.RowStride(r.Type, depth))
		block.PackRows(r.Type, to, r.A.block(i/r.Block, localBlock), min(r.Block, r.rows-i), depth)
	}
}

func (r *rank[T]) packB(dst unsafe.Pointer, localBlock, depth int) {
	for j := 0; j < r.cols; j += r.Block {
		to := unsafe.Add(dst, j/r.Block*r.bBlockBytes(depth))
		block.PackPanels(r.Type, r.Shape, to, r.B.block(localBlock, j/r.Block), depth, min(r.Block, r.cols-j))
	}
}

// multiply adds the product of two pieces to C, and releases them.
func (r *rank[T]) multiply(piece int, a, b *comm.Block[T]) {
	if r.depth(piece) <= 0 {
		return
	}
	p := block.Product{Type: r.Type, K: r.depth(piece), Update: r.Update}
	left := block.View{P: address(a), Row: block.RowStride(r.Type, p.K), Col: r.Type.Size()}
	layout := block.Layout{Shape: r.Shape}
	for j := 0; j < r.cols; j += p.N {
		across, within := j/r.Block, j%r.Block
		p.N = min(r.NC, r.Block-within, r.cols-j)
		p.B = layout.Panels(r.Type, unsafe.Add(address(b), across*r.bBlockBytes(p.K)+within*p.K<<r.Type.Shift()), p.K)
		for i := 0; i < r.rows; i += r.Block {
			p.M, p.A, p.C = min(r.Block, r.rows-i), left.From(i, 0), r.C.block(i/r.Block, across).From(0, within)
			p.Strips(&layout)
		}
	}
	r.Accumulate()
	a.Release()
	b.Release()
}

func address[T any](b *comm.Block[T]) unsafe.Pointer { return unsafe.Pointer(unsafe.SliceData(b.Data)) }

// owner returns the rank of the ring that owns a piece.
func (o *operand[T]) owner(piece int) int { return piece % o.size }

// share returns how many pieces of a round each rank of the ring owns.
func (o *operand[T]) share() int { return o.steps / o.size }

func (o *operand[T]) length(piece int) int { return o.bytes(o.depth(piece)) >> o.Type.Shift() }

// deal packs this rank's pieces, and sends each to the ranks from lo up to hi
// that to gives for it.
func (o *operand[T]) deal(to func(piece int) (lo, hi int)) {
	for piece := o.self; piece < o.steps && o.depth(piece) > 0; piece += o.size {
		b := o.pool.Get(o.length(piece))
		o.pack(address(b), (o.first+piece)/o.size, o.depth(piece))
		for lo, hi := to(piece); lo < hi; lo++ {
			o.ring.Send(lo, piece, b)
		}
		b.Release()
	}
}

// expect starts to receive a piece.
func (o *operand[T]) expect(piece, from int) {
	if o.depth(piece) > 0 {
		o.requests[piece] = o.ring.Recv(from, piece, o.length(piece))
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
			o.ring.Send((o.self+o.size-1)%o.size, order(step), b)
		}
		o.expect(order(later), (o.self+1)%o.size)
	}
	return b
}
