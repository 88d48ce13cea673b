package cyclic

import (
	"unsafe"

	"github.com/attune/attune/internal/algo/gemm/block"
	"github.com/attune/attune/internal/run/comm"
)

// Multiply is one rank's part in a product that lies in shared memory. Every rank
// of the grid must call it, with s.Scratch() bytes of scratch aligned to 64. The
// scratch is in use until all ranks have returned.
func Multiply(algorithm Algorithm, row, col comm.Comm[byte], s *Share, scratch []byte) {
	aPieces, aBytes, bPieces, bBytes := s.pools()
	Run(algorithm,
		Ring[byte]{row, comm.NewPool(row, scratch[:aBytes], aPieces)},
		Ring[byte]{col, comm.NewPool(col, scratch[aBytes:][:bBytes], bPieces)},
		&packed{*s, Owned(s.M, s.Block, col.Rank(), s.P), Owned(s.N, s.Block, row.Rank(), s.Q), Steps(s.P, s.Q)},
		false)
}

// packed makes pieces in the form that the kernels read, so that each is packed
// once, by its owner.
type packed struct {
	Share
	rows, cols int // of C, that the rank owns
	steps      int // in a round
}

func (r *packed) Depth(round, piece int) int {
	return min(r.Block, r.K-(round*r.steps+piece)*r.Block)
}

func (r *packed) Length(s Side, depth int) int {
	if s == A {
		return r.aBytes(r.rows, depth)
	}
	return r.bBytes(r.cols, depth)
}

func (r *packed) Pack(s Side, dst []byte, round, piece int) {
	if k := round*r.steps + piece; s == A {
		r.packA(address(dst), k/r.Q, r.Depth(round, piece))
	} else {
		r.packB(address(dst), k/r.P, r.Depth(round, piece))
	}
}

// product returns one without dimensions and operands.
func (r *packed) product() *block.Product {
	return &block.Product{Type: r.Type, Kernels: r.Kernels, Update: r.Update}
}

func (r *packed) packA(dst unsafe.Pointer, localBlock, depth int) {
	for i := 0; i < r.rows; i += r.Block {
		to := unsafe.Add(dst, i*block.RowStride(r.Type, depth))
		r.product().PackRows(to, r.A.block(i/r.Block, localBlock), min(r.Block, r.rows-i), depth)
	}
}

func (r *packed) packB(dst unsafe.Pointer, localBlock, depth int) {
	for j := 0; j < r.cols; j += r.Block {
		to := unsafe.Add(dst, j/r.Block*r.bBlockBytes(depth))
		r.product().PackPanels(r.Shape, to, r.B.block(localBlock, j/r.Block), depth, min(r.Block, r.cols-j))
	}
}

func (r *packed) Multiply(a, b []byte, depth int) {
	p := r.product()
	p.K = depth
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
}

func address(x []byte) unsafe.Pointer { return unsafe.Pointer(unsafe.SliceData(x)) }
