package gemm

import (
	"math"
	"math/bits"

	"github.com/attune/attune/internal/algo/gemm/block"
	"github.com/attune/attune/internal/run/dispatch"
	"github.com/attune/attune/internal/run/machine"
	"github.com/attune/attune/internal/run/parallel"
)

// TypeNames names the values of kernel.Type.
var TypeNames = []string{"float32", "float64", "complex64", "complex128"}

// A Call is a product, and the option Workers that came with it.
type Call struct {
	*block.Product
	Workers int
}

// attributes lists what a predictor may ask about a product. All are free.
var attributes = []dispatch.Attribute[Call]{
	{Name: "m", Kind: dispatch.Count, Of: func(c *Call, _ int) float64 { return float64(c.M) }},
	{Name: "n", Kind: dispatch.Count, Of: func(c *Call, _ int) float64 { return float64(c.N) }},
	{Name: "k", Kind: dispatch.Count, Of: func(c *Call, _ int) float64 { return float64(c.K) }},
	{Name: "work", Kind: dispatch.Count, Of: func(c *Call, _ int) float64 { return work(c.Product) }},
	{Name: "type", Kind: dispatch.Enum, Values: TypeNames, Of: func(c *Call, _ int) float64 { return float64(c.Type) }},
	{Name: "processors", Kind: dispatch.Count, Of: func(c *Call, _ int) float64 { return float64(parallel.Allot(c.Workers, parallel.Procs())) }},
	{Name: "trans_a", Kind: dispatch.Flag, Of: func(c *Call, _ int) float64 { return dispatch.Bit(!c.Adjacent(c.A)) }},
	{Name: "trans_b", Kind: dispatch.Flag, Of: func(c *Call, _ int) float64 { return dispatch.Bit(!c.Adjacent(c.B)) }},
	// The shorter and the longer side of C.
	{Name: "thin", Kind: dispatch.Count, Of: func(c *Call, _ int) float64 { return float64(min(c.M, c.N)) }},
	{Name: "long", Kind: dispatch.Count, Of: func(c *Call, _ int) float64 { return float64(max(c.M, c.N)) }},
	// The larger of A and B has adjacent elements along k.
	{Name: "along_k", Kind: dispatch.Flag, Of: func(c *Call, _ int) float64 { return dispatch.Bit(c.Adjacent(larger(c.Product))) }},
	{Name: "alignment", Kind: dispatch.Count, Of: alignment},
	{Name: "row_bytes", Kind: dispatch.Count, Of: func(c *Call, _ int) float64 { return float64(c.N << c.Type.Shift()) }}, // of C
	{Name: "b_in_l1", Kind: dispatch.Count, Of: percentOfL1},
	{Name: "larger_in_l2", Kind: dispatch.Count, Of: percentOfL2},
	{Name: "k_by_long", Kind: dispatch.Ratio, Of: func(c *Call, _ int) float64 { return float64(c.K) / float64(max(c.M, c.N)) }},
}

// alignment returns the greatest power of two that divides the stride, in bytes,
// of the larger of A and B.
func alignment(c *Call, _ int) float64 {
	v := larger(c.Product)
	return float64(int(1) << min(bits.TrailingZeros(uint(max(v.Row, v.Col))), 16))
}

// percentOfL1 returns the size of B as a percentage of the first-level cache.
func percentOfL1(c *Call, _ int) float64 {
	return math.Ceil(100 * float64(c.K) * float64(c.N<<c.Type.Shift()) / float64(machine.L1()))
}

// percentOfL2 returns the size of the larger of A and B as a percentage of the
// second-level cache.
func percentOfL2(c *Call, _ int) float64 {
	return math.Ceil(100 * float64(c.K) * float64(max(c.M, c.N)<<c.Type.Shift()) / float64(machine.L2()))
}

// larger returns A or Bᵀ, whichever has more rows.
func larger(p *block.Product) block.View {
	if p.M >= p.N {
		return p.A
	}
	return p.B.Transposed()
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
