// Package probe describes a slice of numbers, whatever their type, and measures
// the attributes from which its sort is predicted.
package probe

import (
	"cmp"
	"math"
	"math/bits"
	"unsafe"

	"github.com/attune/attune/internal/algo/sort/numbers/kernel"
)

// A Type is a width and a kind of number. Signed and unsigned integers share one.
type Type uint8

// The types.
const (
	Int8 Type = iota
	Int16
	Int32
	Int64
	Float32
	Float64
	Types // their number
)

// TypeNames holds the names of the types.
var TypeNames = []string{"int8", "int16", "int32", "int64", "float32", "float64"}

// An Input is a slice of numbers and the order wanted.
type Input struct {
	data unsafe.Pointer
	Len  int
	Type Type
	// Size is the bytes in an element.
	Size                 uint8
	unsigned, descending bool
}

// A Kind says how the bits of a number are read.
type Kind uint8

// The kinds.
const (
	Signed Kind = iota
	Unsigned
	Float
)

// KindOf returns that of E, which must not be a string type. It goes by what the
// number with all bits set is, which the compiler knows.
func KindOf[E cmp.Ordered]() Kind {
	var zero E
	allSet := [2]int64{-1, -1}
	switch e := *(*E)(unsafe.Pointer(&allSet)); {
	case e < zero:
		return Signed
	case e > zero:
		return Unsigned
	}
	return Float
}

// Recodings32 and Recodings64 hold the [Recoding] of each kind for ascending order,
// or nil if it changes nothing.
var (
	// Flipping negative floats puts all in order, with NaNs at both ends.
	// The addition carries those at the top round to the bottom.
	Recodings32 = [...]*kernel.Recoding[int32]{Unsigned: {Flip: math.MinInt32}, Float: {FlipNegative: math.MaxInt32, AddAfter: 1<<23 - 1}}
	Recodings64 = [...]*kernel.Recoding[int64]{Unsigned: {Flip: math.MinInt64}, Float: {FlipNegative: math.MaxInt64, AddAfter: 1<<52 - 1}}
)

// Describe makes in describe x. E must not be a string type.
func Describe[E cmp.Ordered](in *Input, x []E, descending bool) {
	in.data, in.Len, in.Size = unsafe.Pointer(unsafe.SliceData(x)), len(x), uint8(unsafe.Sizeof(x[0]))
	kind := KindOf[E]()
	in.Type = Type(bits.TrailingZeros(uint(unsafe.Sizeof(x[0]))))
	if kind == Float {
		in.Type += Float32 - Int32
	}
	in.unsigned, in.descending = kind == Unsigned, descending
}

// Bits returns the elements as a slice of E, which must have their size.
func Bits[E any](in *Input) []E { return unsafe.Slice((*E)(in.data), in.Len) }

// Key returns a key for element i that ascends in the order wanted.
func (in *Input) Key(i int) int64 {
	switch in.Size {
	case 8:
		return keyAt[int64](in, i)
	case 4:
		return keyAt[int32](in, i)
	case 2:
		return keyAt[int16](in, i)
	}
	return keyAt[int8](in, i)
}

func keyAt[E Element](in *Input, i int) int64 {
	var k Keys[E]
	k.Read(in)
	return int64(k.At(i))
}

// Float reports whether the elements are floats.
func (in *Input) Float() bool { return in.Type >= Float32 }

// Unsigned reports whether the elements are unsigned integers.
func (in *Input) Unsigned() bool { return in.unsigned }

// Descending reports whether that is the order wanted.
func (in *Input) Descending() bool { return in.descending }

// Recoding returns the map from 32- or 64-bit elements to keys that ascend in
// the order wanted.
func Recoding[K kernel.Key](in *Input) (r kernel.Recoding[K]) {
	if in.unsigned {
		r.Flip = kernel.Min[K]()
	}
	if in.Float() {
		r.FlipNegative, r.AddAfter = kernel.Max[K](), fraction[K]()
	}
	if in.descending {
		return r.Reversed()
	}
	return r
}

// fraction returns the bits of a float below its exponent.
func fraction[K kernel.Key]() K {
	width := 52
	if kernel.Size[K]() == 4 {
		width = 23
	}
	return 1<<width - 1
}

// Flip returns the bits whose flipping puts 8- or 16-bit elements in unsigned
// ascending order.
func (in *Input) Flip() (flip uint16) {
	if !in.unsigned {
		flip = 1 << (8*in.Size - 1)
	}
	if in.descending {
		flip ^= 1<<(8*in.Size) - 1
	}
	return flip
}

// gather fills keys with stretches of neighbouring elements, a power of two each.
// One stretch comes from each of as many equal parts of the input, at a place
// that depends only on the lengths.
func (in *Input) gather(keys []int64, stretch int) {
	switch in.Size {
	case 8:
		gather(keys, Bits[int64](in), stretch, Recoding[int64](in))
	case 4:
		gather(keys, Bits[int32](in), stretch, Recoding[int32](in))
	case 2:
		gather(keys, Bits[uint16](in), stretch, kernel.Recoding[int32]{Flip: int32(in.Flip())})
	default:
		gather(keys, Bits[uint8](in), stretch, kernel.Recoding[int32]{Flip: int32(in.Flip())})
	}
}

func gather[E uint8 | uint16 | kernel.Key, K kernel.Key](keys []int64, x []E, stretch int, r kernel.Recoding[K]) {
	stride, random := len(x)/(len(keys)/stretch), uint64(len(x))
	at, part := 0, 0
	for i := range keys {
		if i&(stretch-1) == 0 {
			random = random*0xd1342543de82ef95 + 1
			offset, _ := bits.Mul64(random, uint64(stride-stretch+1))
			at, part = part+int(offset), part+stride
		}
		keys[i] = int64(x[at])
		at++
	}
	if r != (kernel.Recoding[K]{}) {
		for i, k := range keys {
			keys[i] = int64(r.Of(K(k)))
		}
	}
}
