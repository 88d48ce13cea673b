package gemm

import (
	"reflect"
	"unsafe"

	"github.com/attune/attune/internal/run/call"
	"github.com/attune/attune/internal/run/record"
)

// Record begins the record of a product, whose operands need not have been checked.
// A batch is recorded by its first product and its length, which is otherwise 0.
// A few elements of B are read if it has Data, to tell whether it comes again.
func Record[T Scalar](function string, ta, tb Transpose, a, b, c *Matrix[T], batch int, o *call.Options) record.Call {
	return recordProduct(function, reflect.TypeFor[T]().Kind(), int(unsafe.Sizeof(T(0))), ta, tb, operandOf(a), operandOf(b), operandOf(c), batch, o)
}

func recordProduct(function string, element reflect.Kind, size int, ta, tb Transpose, a, b, c *operand, batch int, o *call.Options) record.Call {
	var kind record.Kind
	kind.Function, kind.Problem, kind.Type = function, Name, element
	kind.Fields = "m n k trans_a trans_b stride_a stride_b stride_c batch"
	v := &kind.Values
	v[0], v[2] = a.dims(ta)
	v[1], v[3], v[4] = c.cols, int(ta), int(tb)
	v[5], v[6], v[7], v[8] = a.stride, b.stride, c.stride, record.Class(batch)
	begun := record.Begin(&kind, o)
	if begun.Timed() && b.sound() {
		data := unsafe.Slice(unsafe.SliceData(b.data), b.extent()*size)
		ends := min(b.cols*size, 16)
		begun.Reads(data[:ends], data[len(data)-ends:])
	}
	return begun
}
