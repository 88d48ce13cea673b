package gemm

import (
	"math/bits"
	"strconv"
	"unsafe"

	"github.com/attune/attune/internal/gemm/block"
)

// An operand is a matrix of any element type, as the caller gave it.
type operand struct {
	rows, cols, stride, length int
	data                       unsafe.Pointer
	op                         Transpose
}

type operands struct{ a, b, c operand }

func (m *operand) set(rows, cols, stride, length int, data unsafe.Pointer, op Transpose) {
	m.rows, m.cols, m.stride, m.length, m.data, m.op = rows, cols, stride, length, data, op
}

// dims returns the dimensions after transposition.
func (m *operand) dims() (rows, cols int) {
	if m.op != NoTrans {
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

func (m *operand) view(size int) block.View {
	if m.op != NoTrans {
		return block.View{P: m.data, Row: size, Col: m.rowBytes(size)}
	}
	return block.View{P: m.data, Row: m.rowBytes(size), Col: size}
}

// sound reports whether the matrix has elements, all within its data.
func (m *operand) sound() bool {
	high, before := bits.Mul(uint(m.rows-1), uint(m.stride))
	return m.rows > 0 && m.cols > 0 && m.stride >= m.cols && m.length >= m.cols &&
		high == 0 && before <= uint(m.length-m.cols)
}

// fault says what is wrong with a matrix that is not sound, unless it is empty.
func (m *operand) fault() string {
	switch {
	case m.rows < 0 || m.cols < 0:
		return "has a negative dimension"
	case m.rows == 0 || m.cols == 0 || m.sound():
		return ""
	case m.stride < m.cols:
		return "has a stride of " + strconv.Itoa(m.stride) + ", shorter than its rows"
	}
	return "has too little data: " + strconv.Itoa(m.length) + " elements at a stride of " + strconv.Itoa(m.stride)
}

// check panics unless the operands make a product, whose dimensions it returns.
func (x *operands) check(size int) (m, n, k int) {
	if x.a.op > ConjTrans || x.b.op > ConjTrans {
		x.refuse("a transposition is none of NoTrans, Trans and ConjTrans")
	}
	sound := x.a.sound() && x.b.sound() && x.c.sound()
	if !sound {
		for i, each := range [...]*operand{&x.a, &x.b, &x.c} {
			if fault := each.fault(); fault != "" {
				x.refuse("ABC"[i:i+1] + " " + fault)
			}
		}
	}
	m, k = x.a.dims()
	inner, n := x.b.dims()
	if k != inner || m != x.c.rows || n != x.c.cols {
		x.refuse("the dimensions do not match")
	}
	if sound {
		c := x.c.extent(size)
		if a := x.a.extent(size); c.near(a) && c.overlaps(a) {
			x.refuse("C overlaps A")
		}
		if b := x.b.extent(size); c.near(b) && c.overlaps(b) {
			x.refuse("C overlaps B")
		}
	}
	return m, n, k
}

func (x *operands) refuse(why string) {
	panic("palgo: matrix product: " + why + " (A is " + x.a.shape() + ", B is " + x.b.shape() + ", C is " + x.c.shape() + ")")
}

func (m *operand) shape() string {
	shape := strconv.Itoa(m.rows) + "×" + strconv.Itoa(m.cols)
	if m.op == Trans || m.op == ConjTrans {
		shape += " transposed"
	}
	return shape
}

// An extent is the addresses that a sound matrix occupies.
type extent struct{ start, end, width, stride uintptr }

func (m *operand) extent(size int) extent {
	start, width, stride := uintptr(m.data), uintptr(m.cols*size), uintptr(m.rowBytes(size))
	return extent{start, start + uintptr(m.rows-1)*stride + width, width, stride}
}

// near reports whether neither extent lies wholly before the other.
func (e extent) near(f extent) bool { return e.start < f.end && f.start < e.end }

// overlaps reports whether two extents that are near share a byte.
func (e extent) overlaps(f extent) bool {
	if e.start < f.start {
		e, f = f, e
	}
	for row := e.start; row < min(e.end, f.end); row += e.stride {
		within := (row - f.start) % f.stride
		if within < f.width || within+e.width > f.stride {
			return true
		}
		if e.stride == f.stride {
			break // every other row falls into a gap in the same way
		}
	}
	return false
}
