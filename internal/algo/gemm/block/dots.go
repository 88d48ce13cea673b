package block

import (
	"unsafe"

	"github.com/attune/attune/internal/algo/gemm/kernel"
	"github.com/attune/attune/internal/run/parallel"
)

// Dots computes a real product as dot products, with vectors that run along k,
// so that no lane is idle however few columns C has. The rows of A must hold
// adjacent elements. C may have any strides.
type Dots struct {
	KC int // steps of k at a time
}

// dotRows is how many rows of C are summed before they are stored. The kernels
// take three or four at a time.
const dotRows = 48

// Of rows longer than longRow bytes a kernel gets fewer, since it cannot be preempted.
const longRow = 64 << 10

// Scratch returns the bytes that Run needs: none if the columns of B hold
// adjacent elements.
func (d Dots) Scratch(p *Product) int {
	if p.Adjacent(p.B.Transposed()) {
		return 0
	}
	return RowsBytes(p.Type, min(p.N, kernel.MaxDots), d.KC)
}

// Run computes p.
func (d Dots) Run(p *Product, scratch unsafe.Pointer) {
	var sums [kernel.MaxDots][dotRows + 4]float64 // with room for the overrun
	t := p.Type
	work := kernel.Dots{XStride: p.A.Row, Out: unsafe.Pointer(&sums), OutStride: int(unsafe.Sizeof(sums[0]))}
	rows := dotRows
	if d.KC<<t.Shift() > longRow {
		rows /= 4
	}
	var pacer parallel.Pacer
	for k := 0; k < p.K; k += d.KC {
		slice := p.Slice(k, d.KC)
		for j := 0; j < p.N; j += kernel.MaxDots {
			part := slice.Part(0, j, p.M, kernel.MaxDots)
			y := part.B.Transposed()
			if !p.Adjacent(y) {
				y = p.PackRows(scratch, y, part.N, part.K)
			}
			work.Y, work.YStride, work.YLines, work.Bytes = y.P, y.Row, part.N, part.K<<t.Shift()
			for i := 0; i < p.M; i += rows {
				work.X, work.XLines = part.A.From(i, 0).P, min(rows, p.M-i)
				p.Kernels.Dot(t, &work)
				pacer.After(work.XLines * work.Bytes)
				for col := range part.N {
					part.Enter(part.C.From(i, col).P, p.C.Row, unsafe.Pointer(&sums[col]), work.XLines)
				}
			}
		}
	}
}
