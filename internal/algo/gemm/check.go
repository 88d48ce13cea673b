package gemm

import (
	"cmp"
	"math/bits"
	"strconv"
	"unsafe"

	"github.com/attune/attune/internal/algo/gemm/block"
)

// An operand is a Matrix of any element type: the lengths of its data count
// elements, not bytes. Checks take half the time of a tiny product, so they read
// the caller's matrices in place.
type operand struct {
	rows, cols int
	data       []byte
	stride     int
}

func operandOf[T Scalar](m *Matrix[T]) *operand { return (*operand)(unsafe.Pointer(m)) }

// describe fills in the dimensions and views of p, whose type is set. It panics
// unless the operands make a product.
func describe(p *block.Product, ta, tb Transpose, a, b, c *operand) {
	m, k := a.dims(ta)
	inner, n := b.dims(tb)
	p.M, p.N, p.K = m, n, k
	if k != inner || m != c.rows || n != c.cols || max(ta, tb) > ConjTrans || !a.sound() || !b.sound() || !c.sound() {
		if why := fault(ta, tb, a, b, c); why != "" {
			refuse(why, ta, tb, a, b, c)
		}
		return // the product is empty
	}
	size := p.Type.Size()
	p.A, p.B, p.C = a.view(ta, size), b.view(tb, size), c.view(NoTrans, size)
	if n == 1 {
		p.B.Col = size
	}
	start, end := c.start(), c.end(size)
	if start < a.end(size) && a.start() < end && overlap(c, a, size) {
		refuse("C overlaps A", ta, tb, a, b, c)
	}
	if start < b.end(size) && b.start() < end && overlap(c, b, size) {
		refuse("C overlaps B", ta, tb, a, b, c)
	}
}

// dims returns the dimensions after transposition.
func (m *operand) dims(op Transpose) (rows, cols int) {
	if op != NoTrans {
		return m.cols, m.rows
	}
	return m.rows, m.cols
}

// rowBytes returns the stride in bytes. That of a single row may be any number,
// so it is replaced by one that cannot overflow.
func (m *operand) rowBytes(size int) int {
	if m.rows == 1 {
		return m.cols * size
	}
	return m.stride * size
}

func (m *operand) view(op Transpose, size int) block.View {
	v := block.View{P: unsafe.Pointer(unsafe.SliceData(m.data)), Row: m.rowBytes(size), Col: size}
	if op != NoTrans {
		v.Row, v.Col = v.Col, v.Row
	}
	return v
}

// sound reports whether the matrix has elements, all within its data.
func (m *operand) sound() bool {
	high, before := bits.Mul(uint(m.rows-1), uint(m.stride))
	return m.rows > 0 && m.cols > 0 && m.stride >= m.cols && len(m.data) >= m.cols &&
		high == 0 && before <= uint(len(m.data)-m.cols)
}

// fault says what is wrong with the operands, if anything is.
func fault(ta, tb Transpose, a, b, c *operand) string {
	if why := cmp.Or(a.fault("A", ta), b.fault("B", tb), c.fault("C", NoTrans)); why != "" {
		return why
	}
	m, k := a.dims(ta)
	if inner, n := b.dims(tb); k != inner || m != c.rows || n != c.cols {
		return "the dimensions do not match"
	}
	return ""
}

// fault says what is wrong with one operand, if anything is.
func (m *operand) fault(name string, op Transpose) string {
	switch {
	case op > ConjTrans:
		return "a transposition is none of NoTrans, Trans and ConjTrans"
	case m.rows < 0 || m.cols < 0:
		return name + " has a negative dimension"
	case m.rows == 0 || m.cols == 0 || m.sound():
		return ""
	case m.stride < m.cols:
		return name + " has a stride of " + strconv.Itoa(m.stride) + ", shorter than its rows"
	}
	return name + " has too little data: " + strconv.Itoa(len(m.data)) + " elements at a stride of " + strconv.Itoa(m.stride)
}

func refuse(why string, ta, tb Transpose, a, b, c *operand) {
	panic("palgo: matrix product: " + why + " (A is " + a.shape(ta) + ", B is " + b.shape(tb) + ", C is " + c.shape(NoTrans) + ")")
}

func (m *operand) shape(op Transpose) string {
	shape := strconv.Itoa(m.rows) + "×" + strconv.Itoa(m.cols)
	if op == Trans || op == ConjTrans {
		shape += " transposed"
	}
	return shape
}

func (m *operand) start() uintptr { return uintptr(unsafe.Pointer(unsafe.SliceData(m.data))) }

// end returns the address after the last element of a sound matrix.
func (m *operand) end(size int) uintptr {
	return m.start() + uintptr(m.extent()*size)
}

// extent returns the elements from the first to the last.
func (m *operand) extent() int { return (m.rows-1)*m.stride + m.cols }

// overlap reports whether two sound matrices share a byte.
func overlap(x, y *operand, size int) bool {
	if x.start() < y.start() {
		x, y = y, x
	}
	xWidth, xStride := uintptr(x.cols*size), uintptr(x.rowBytes(size))
	yWidth, yStride := uintptr(y.cols*size), uintptr(y.rowBytes(size))
	for row, end := x.start(), min(x.end(size), y.end(size)); row < end; row += xStride {
		within := (row - y.start()) % yStride
		if within < yWidth || within+xWidth > yStride {
			return true
		}
		if xStride == yStride {
			break // every other row falls into a gap in the same way
		}
	}
	return false
}
