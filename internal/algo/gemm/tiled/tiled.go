// Package tiled computes C = A·B for small real matrices in one call of assembly,
// which also makes the checks. It needs AVX2 or AVX-512, and elsewhere takes no product.
//
// A product is small if it has at most 64³ multiply-adds, and no matrix more than
// 128² elements. Its bits depend on its sides, its strides and the kernel set.
package tiled

import (
	"unsafe"

	"github.com/attune/attune/internal/algo/gemm/kernel"
)

// The limits of a small product.
const (
	side     = 64 // a power of two
	elements = 128 * 128
)

// A Matrix is a gemm.Matrix of any element type: the length of Data counts elements.
type Matrix struct {
	Rows, Cols int
	Data       []byte
	Stride     int
}

// A Plan holds what [Run] needs for one shape.
type Plan struct {
	// Unless points to a pointer. While that is not nil, Run only calls Otherwise.
	Unless unsafe.Pointer
	// Otherwise is called for operands that Run does not take. Their lengths count elements.
	Otherwise func(c, a, b []byte)

	lenC, lenA, lenB int
	lessC            uintptr // the bytes of C, negated
	// An input is apart from C if it starts less than its room after the end of C,
	// counting round the address space. There is no room unless the product is small.
	roomA, roomB uintptr
	start        [11]uint64 //nolint:unused // the assembly keeps the first kernel and its registers here
}

// Prepare readies the plan for sound matrices with these sides and strides, and
// reports whether their product is small. It does not look at their data.
func (p *Plan) Prepare(c, a, b *Matrix, t kernel.Type) bool {
	if !plan(c, a, b, int(t), p) {
		return false
	}
	p.lenC, p.lenA, p.lenB = c.extent(), a.extent(), b.extent()
	p.lessC = -uintptr(p.lenC) << t.Shift()
	p.roomA = 1 + p.lessC - uintptr(p.lenA)<<t.Shift()
	p.roomB = 1 + p.lessC - uintptr(p.lenB)<<t.Shift()
	return true
}

func (m *Matrix) extent() int { return (m.Rows-1)*m.Stride + m.Cols }

func otherwise(c, a, b unsafe.Pointer, p *Plan, lenC, lenA, lenB int) {
	if p == nil || p.Otherwise == nil {
		panic("palgo: Product.MatMul: the Product was not made by Prepare")
	}
	p.Otherwise(unsafe.Slice((*byte)(c), lenC), unsafe.Slice((*byte)(a), lenA), unsafe.Slice((*byte)(b), lenB))
}
