// Package probe describes a slice of numbers, whatever their type, and measures
// the attributes from which its sort is predicted.
package probe

import (
	"cmp"
	"math/bits"
	"reflect"
	"unsafe"

	"github.com/attune/attune/internal/numsort/kernel"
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

// Of describes x. E must not be a string type.
func Of[E cmp.Ordered](x []E, descending bool) Input {
	var e E
	kind := reflect.TypeFor[E]().Kind()
	t := Type(bits.TrailingZeros(uint(unsafe.Sizeof(e))))
	if kind >= reflect.Float32 {
		t += Float32 - Int32
	}
	unsigned := reflect.Uint <= kind && kind <= reflect.Uintptr
	return Input{unsafe.Pointer(unsafe.SliceData(x)), len(x), t, uint8(unsafe.Sizeof(e)), unsigned, descending}
}

// Bits returns the elements as a slice of E, which must have their size.
func Bits[E any](in *Input) []E { return unsafe.Slice((*E)(in.data), in.Len) }

// Float reports whether the elements are floats.
func (in *Input) Float() bool { return in.Type >= Float32 }

// Recoding returns the map from 32- or 64-bit elements to keys that ascend in
// the order wanted.
func Recoding[K kernel.Key](in *Input) (r kernel.Recoding[K]) {
	if in.unsigned {
		r.FlipAfter = kernel.Min[K]()
	}
	if in.Float() {
		// Flipping negative floats puts all in order, with NaNs at both ends.
		// The addition carries those at the top round to the bottom.
		r.FlipNegative, r.AddAfter = kernel.Max[K](), fraction[K]()
	}
	if in.descending {
		r.FlipAfter = ^r.FlipAfter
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

// Tied reports whether two floats' bits are both zeros or both NaNs, which are
// equal although their keys differ.
func Tied[K kernel.Key](a, b K) bool {
	a, b = a&kernel.Max[K](), b&kernel.Max[K]()
	return a|b == 0 || min(a, b) > kernel.Max[K]()-fraction[K]()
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

// gather fills keys with stretches of so many neighbouring elements, as keys.
// One stretch comes from each of as many equal parts of the input, at a place
// that depends only on the lengths.
func (in *Input) gather(keys []int64, stretch int) {
	switch in.Size {
	case 1:
		gather(keys, Bits[uint8](in), stretch)
	case 2:
		gather(keys, Bits[uint16](in), stretch)
	case 4:
		gather(keys, Bits[int32](in), stretch)
		r := Recoding[int32](in)
		for i, k := range keys {
			keys[i] = int64(r.Of(int32(k)))
		}
		return
	default:
		gather(keys, Bits[int64](in), stretch)
		kernel.Recode(keys, Recoding[int64](in))
		return
	}
	kernel.Recode(keys, kernel.Recoding[int64]{FlipAfter: int64(in.Flip())})
}

func gather[E uint8 | uint16 | int32 | int64](keys []int64, x []E, stretch int) {
	stride, random := len(x)/(len(keys)/stretch), uint64(len(x))
	for part := 0; len(keys) > 0; part, keys = part+stride, keys[stretch:] {
		random = random*0xd1342543de82ef95 + 1
		offset, _ := bits.Mul64(random, uint64(stride-stretch+1))
		for i, e := range x[part+int(offset):][:stretch] {
			keys[i] = int64(e)
		}
	}
}
