package gemm

import (
	"math"
	"math/bits"

	"github.com/attune/attune/internal/algo/gemm/block"
	"github.com/attune/attune/internal/run/cache"
	"github.com/attune/attune/internal/run/parallel"
	"github.com/attune/attune/internal/run/registry"
)

// The attributes, as indices into [Attributes]. All are free.
const (
	attrM = iota
	attrN
	attrK
	attrWork
	attrType
	attrProcessors
	attrTransA
	attrTransB
	attrThin
	attrLong
	attrAlongK
	attrAlignment
	attrRowBytes
	attrBInL1
)

// TypeNames names the values of kernel.Type.
var TypeNames = []string{"float32", "float64", "complex64", "complex128"}

// Attributes lists what a predictor may ask about a product.
var Attributes = []registry.Attribute{
	attrM:          {Name: "m"},
	attrN:          {Name: "n"},
	attrK:          {Name: "k"},
	attrWork:       {Name: "work"},
	attrType:       {Name: "type", Values: TypeNames},
	attrProcessors: {Name: "processors"},
	attrTransA:     {Name: "trans_a"},
	attrTransB:     {Name: "trans_b"},
	attrThin:       {Name: "thin"},      // the shorter side of C
	attrLong:       {Name: "long"},      // the longer side of C
	attrAlongK:     {Name: "along_k"},   // the larger of A and B has adjacent elements along k
	attrAlignment:  {Name: "alignment"}, // the greatest power of two that divides its stride, in bytes
	attrRowBytes:   {Name: "row_bytes"}, // of C
	attrBInL1:      {Name: "b_in_l1"},   // B as a percentage of the first-level cache
}

// Attribute returns one of [Attributes]. workers is the call's option.
func Attribute(p *block.Product, workers, index int) float64 {
	switch index {
	case attrM:
		return float64(p.M)
	case attrN:
		return float64(p.N)
	case attrK:
		return float64(p.K)
	case attrWork:
		return work(p)
	case attrType:
		return float64(p.Type)
	case attrProcessors:
		return float64(parallel.Allot(workers, parallel.Procs()))
	case attrTransA:
		return number(!p.Adjacent(p.A))
	case attrTransB:
		return number(!p.Adjacent(p.B))
	case attrThin:
		return float64(min(p.M, p.N))
	case attrLong:
		return float64(max(p.M, p.N))
	case attrRowBytes:
		return float64(p.N << p.Type.Shift())
	case attrBInL1:
		return math.Ceil(100 * float64(p.K) * float64(p.N<<p.Type.Shift()) / float64(cache.L1()))
	case attrAlongK:
		return number(p.Adjacent(larger(p)))
	}
	v := larger(p)
	return float64(int(1) << min(bits.TrailingZeros(uint(max(v.Row, v.Col))), 16))
}

// larger returns A or Bᵀ, whichever has more rows.
func larger(p *block.Product) block.View {
	if p.M >= p.N {
		return p.A
	}
	return p.B.Transposed()
}

func number(b bool) float64 {
	if b {
		return 1
	}
	return 0
}

// work measures a product in float64 multiply-adds. Eight bytes of a matrix count
// as four more, or a product with a thin side would seem much quicker than it is.
func work(p *block.Product) float64 {
	m, n, k := float64(p.M), float64(p.N), float64(p.K)
	arithmetic := m * n * k
	if p.Type.IsComplex() {
		arithmetic *= 2
	}
	return (arithmetic + 4*(m*n+(m+n)*k)) * float64(p.Type.Size()) / 8
}

// IsBool reports whether an attribute is a truth value.
func IsBool(index int) bool { return index == attrTransA || index == attrTransB || index == attrAlongK }
