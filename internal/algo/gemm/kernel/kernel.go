// Package kernel holds the innermost loops of matrix multiplication in plain
// Go, and the contract of their twins in assembly. Each folder here is a [Set].
//
// Kernels take addresses, and strides in bytes, so that one driver serves all
// four element types. They check nothing. They never touch memory outside the
// elements that their contracts name, and they may prefetch any address.
package kernel

import "unsafe"

// Scalar is an element type.
type Scalar interface {
	float32 | float64 | complex64 | complex128
}

// A Type names an element type at run time.
type Type uint8

// The element types.
const (
	Float32 Type = iota
	Float64
	Complex64
	Complex128
)

// TypeOf returns the Type of T.
func TypeOf[T Scalar]() Type {
	switch unsafe.Sizeof(*new(T)) {
	case 4:
		return Float32
	case 16:
		return Complex128
	}
	if unsafe.Alignof(float64(0)) == 8 { // which lets the compiler tell the other two apart
		return Complex64 - Type(unsafe.Alignof(*new(T))/8)
	}
	if _, ok := any((*T)(nil)).(*float64); ok {
		return Float64
	}
	return Complex64
}

// Shift returns the binary logarithm of an element's size.
func (t Type) Shift() uint { return uint(t+5) / 2 & 7 }

// Size returns the bytes of an element.
func (t Type) Size() int { return 1 << t.Shift() }

// IsComplex reports whether an element has two parts.
func (t Type) IsComplex() bool { return t >= Complex64 }

// A Shape is a way to fill the registers with a tile of C.
type Shape struct {
	Height int // real rows; a complex row takes two
	Bytes  int // in a row
}

// Rows returns the height of a tile.
func (s Shape) Rows(t Type) int { return s.Height >> (t >> 1 & 1) }

// Cols returns the width of a tile in elements.
func (s Shape) Cols(t Type) int { return s.Bytes >> t.Shift() }

// A Factor holds one scalar of any element type.
type Factor [2]uint64

func valueOf[T any](f *Factor) *T { return (*T)(unsafe.Pointer(f)) }

// Flags tell the kernels what they may skip, and what to conjugate.
type Flags uint

// The flags. The generators in internal/asmgen/gemm know their values.
const (
	ConjA Flags = 1 << iota
	ConjB
	alphaOne
	betaZero
	betaOne
	alphaZero // never reaches a kernel
)

// An Update says how a sum of products enters C: C = alpha·sum + beta·C.
// C is not read if beta is 0, and a factor of 1 is not multiplied by.
type Update struct {
	alpha, beta Factor
	flags       Flags
	strips      *Strips
}

// SetUpdate sets the kernels for T, alpha and beta.
func SetUpdate[T Scalar](u *Update, strips *Strips, alpha, beta T) {
	*valueOf[T](&u.alpha), *valueOf[T](&u.beta) = alpha, beta
	var flags Flags
	switch alpha {
	case 0:
		flags = alphaZero
	case 1:
		flags = alphaOne
	}
	switch beta {
	case 0:
		flags |= betaZero
	case 1:
		flags |= betaOne
	}
	u.flags, u.strips = flags, strips
}

// Conjugate adds any of ConjA and ConjB.
func (u *Update) Conjugate(conj Flags) { u.flags |= conj }

// IsPlain reports whether alpha is 1 and beta 0.
func (u *Update) IsPlain() bool { return u.flags&(alphaOne|betaZero) == alphaOne|betaZero }

// ReadsOperands reports whether alpha is other than 0.
func (u *Update) ReadsOperands() bool { return u.flags&alphaZero == 0 }

// Accumulate sets beta to 1, for the slices of k that follow the first.
func (u *Update) Accumulate() { u.flags = u.flags&^betaZero | betaOne }

// Overwrite sets beta to 0.
func (u *Update) Overwrite() { u.flags = u.flags&^betaOne | betaZero }

// Unscale sets alpha to 1.
func (u *Update) Unscale() { u.flags |= alphaOne }

// ReadsC reports whether beta is other than 0.
func (u *Update) ReadsC() bool { return u.flags&betaZero == 0 }

// SwapOperands makes what was conjugated in A conjugated in B, and the reverse.
func (u *Update) SwapOperands() {
	u.flags = u.flags&^(ConjA|ConjB) | u.flags&ConjA<<1 | u.flags&ConjB>>1
}

// A Strip is the work of one call of the micro-kernel: a few rows of C, updated
// tile by tile from left to right.
//
// B comes in panels as wide as a tile, and only the last may be narrower. The
// elements of a row of a panel, and of a row of C, are adjacent. Everything else
// has a stride, so the same kernel reads packed and unpacked operands.
//
// Every element of C is one chain of multiply-adds in rising order of k. Its
// bits therefore depend neither on the shape nor on its place in a tile, and
// are the same with AVX2 and AVX-512.
type Strip struct {
	A, B, C    unsafe.Pointer
	ARow, ACol int // from one row of A to the next, and one column
	BRow       int // from one row of a panel to the next
	BPanel     int // from one panel to the next
	CRow       int // from one row of C to the next
	Rows       int // from 1 to the shape's Rows
	K          int // at least 1
	Width      int // bytes in a row of C; at least one element
	Panel      int // the shape's Bytes, or a lesser multiple of the set's Vector
	NextA      int // from A to the A of the next strip, to prefetch
	NextB      int // from an element of B to one that is needed soon, to prefetch
	// Later leads from C to rows as wide as the strip, LaterStep apart. If B is
	// packed, the kernel may prefetch one of them for every four steps of k.
	// Both are 0 if there are none.
	Later, LaterStep int
	*Update
}

// FarAhead is the least [Strip.NextB] that every set prefetches in a packed B. Some
// leave a nearer one to the processor.
const FarAhead = 2048

// A Copy describes the source and destination of a packing kernel. The source
// is a number of lines of adjacent elements.
type Copy struct {
	Dst, Src  unsafe.Pointer
	DstStride int // see each kernel
	SrcStride int // from one line to the next
	Lines     int // at least 1
	Bytes     int // in a line; at least one element
}

// MaxDots is the most lines of Y that one Dots may have.
const MaxDots = 4

// A Dots is the dot products of many lines of X with a few lines of Y.
// Row j of Out gets those of line j of Y, and may be overrun by three elements.
type Dots struct {
	X, Y, Out        unsafe.Pointer
	XStride, YStride int // from one line to the next
	OutStride        int
	XLines, YLines   int // at least 1
	Bytes            int // in a line; at least one element
}

func at[T any](p unsafe.Pointer, offset int) *T { return (*T)(unsafe.Add(p, offset)) }
