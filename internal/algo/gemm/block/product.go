// Package block is the one driver of the micro-kernels: the loops that cut a
// product into cache-sized blocks and pack them, on one goroutine. It serves all
// element types, since it deals only in addresses and strides in bytes.
package block

import (
	"unsafe"

	"github.com/attune/attune/internal/algo/gemm/kernel"
)

// A View is a matrix in memory. One of its strides is the size of an element.
type View struct {
	P        unsafe.Pointer
	Row, Col int // bytes from one row to the next, and one column
}

// From returns the view that starts at an element of v.
func (v View) From(i, j int) View {
	v.P = unsafe.Add(v.P, i*v.Row+j*v.Col)
	return v
}

// Transposed returns the transpose of v.
func (v View) Transposed() View { return View{v.P, v.Col, v.Row} }

// A Product is C = alpha·A·B + beta·C, where C is M×N and A is M×K. No
// dimension is 0.
type Product struct {
	Type    kernel.Type
	Kernels *kernel.Set
	M, N, K int
	A, B, C View
	kernel.Update
}

// Transpose turns p into Cᵀ = alpha·Bᵀ·Aᵀ + beta·Cᵀ, which gives the same bits.
func (p *Product) Transpose() {
	p.M, p.N = p.N, p.M
	p.A, p.B, p.C = p.B.Transposed(), p.A.Transposed(), p.C.Transposed()
	p.SwapOperands()
	if p.N == 1 {
		p.B.Col, p.C.Col = p.Type.Size(), p.Type.Size()
	}
}

// Adjacent reports whether the elements of a row of v are adjacent.
func (p *Product) Adjacent(v View) bool { return v.Col == p.Type.Size() }

// Part returns the product for at most m×n elements of C from (i, j).
func (p *Product) Part(i, j, m, n int) Product {
	part := *p
	part.M, part.N = min(m, p.M-i), min(n, p.N-j)
	part.A, part.B, part.C = p.A.From(i, 0), p.B.From(0, j), p.C.From(i, j)
	return part
}

// Slice returns the product for at most k columns of A and rows of B. It adds to
// C unless it is the first.
func (p *Product) Slice(from, k int) Product {
	part := *p
	part.K, part.A, part.B = min(k, p.K-from), p.A.From(0, from), p.B.From(from, 0)
	if from > 0 {
		part.Accumulate()
	}
	return part
}

// Count returns how many pieces of the given length cover n.
func Count(n, length int) int {
	if 0 < n && n <= length {
		return 1 // spares a small product its divisions
	}
	return (n + length - 1) / length
}

// RoundUp returns the least multiple of unit that is at least n.
func RoundUp(n, unit int) int { return Count(n, unit) * unit }

// Even returns a multiple of unit that cuts n into nearly equal pieces, and into
// no more than most would. It is at most most, rounded up to a unit.
func Even(n, most, unit int) int { return RoundUp(Count(n, Count(n, max(most, 1))), unit) }
