package gemm

import (
	"math/bits"
	"reflect"
	"unsafe"

	"github.com/attune/attune/internal/algo/gemm/kernel"
	"github.com/attune/attune/internal/algo/gemm/tiled"
	"github.com/attune/attune/internal/run/call"
	"github.com/attune/attune/internal/run/record"
)

// A Form is how a recorded product differs from one C = A·B.
type Form struct {
	TransA, TransB Transpose
	// Scales says that alpha is not 1, or beta not 0.
	Scales bool
	// Batch is the length of a batch, which is recorded by its first product.
	Batch int
}

// Record begins the record of a product, whose operands need not have been checked.
// A few elements of B are read if it has Data, to tell whether it comes again.
func Record[T Scalar](function string, f Form, c, a, b *Matrix[T], o *call.Options) record.Call {
	return recordProduct(function, kernel.TypeOf[T](), f, operandOf(c), operandOf(a), operandOf(b), o)
}

var kinds = [...]reflect.Kind{reflect.Float32, reflect.Float64, reflect.Complex64, reflect.Complex128}

func recordProduct(function string, t kernel.Type, f Form, c, a, b *operand, o *call.Options) record.Call {
	m, k := a.dims(f.TransA)
	scales := 0
	if f.Scales {
		scales = 1
	}
	form := int(t) | int(f.TransA)<<2 | int(f.TransB)<<4 | scales<<6 | bits.Len(uint(f.Batch))<<7
	id := record.Identify(function, joined(m, c.cols, k), joined(a.stride, b.stride, c.stride), uint64(form), o)
	begun, known := record.Begin(id)
	if !known {
		begun = record.BeginNew(id, &record.Kind{
			Function: function, Problem: Name, Type: kinds[t], Fields: "m n k trans_a trans_b stride_a stride_b stride_c batch scales",
			Values: []int{m, c.cols, k, int(f.TransA), int(f.TransB), a.stride, b.stride, c.stride, record.Class(f.Batch), scales},
		}, o)
	}
	if begun.Timed() && b.sound() {
		data := unsafe.Slice(unsafe.SliceData(b.data), b.extent()*t.Size())
		ends := min(b.cols*t.Size(), 16)
		begun.Reads(data[:ends], data[len(data)-ends:])
	}
	return begun
}

// joined gives each number a third of a word. A greater one spills over, which does
// a hash no harm.
func joined(x, y, z int) uint64 { return uint64(x) + uint64(y)<<21 + uint64(z)<<42 }

// IsPredicted reports whether a product with these sides asks the predictor.
func IsPredicted(t kernel.Type, f Form, m, n, k int, o *call.Options) bool {
	tight := func(rows, cols int) *tiled.Matrix { return &tiled.Matrix{Rows: rows, Cols: cols, Stride: cols} }
	plain := f.TransA == NoTrans && f.TransB == NoTrans && !f.Scales
	if plain && allowsTiles(o) && new(tiled.Plan).Prepare(tight(m, n), tight(m, k), tight(k, n), t) {
		return false
	}
	return !IsTiny(m, n, k, f.TransB != NoTrans)
}
