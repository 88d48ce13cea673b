package gemm

import (
	"math"
	"unsafe"

	"github.com/attune/attune/internal/algo/gemm/block"
	"github.com/attune/attune/internal/algo/gemm/kernel"
	"github.com/attune/attune/internal/algo/gemm/kernel/sets"
	"github.com/attune/attune/internal/algo/gemm/tiled"
	"github.com/attune/attune/internal/run/call"
	"github.com/attune/attune/internal/run/record"
)

// A prepared product is what a [tiled.Plan] hands on to.
type prepared struct {
	t       kernel.Type
	c, a, b operand // without data
	plan    *Plan   // nil if no prediction is needed
	o       call.Options
}

// Prepare fills in p, under the contract of palgo.Prepare.
func Prepare[T Scalar](p *tiled.Plan, c, a, b *Matrix[T], o *call.Options) {
	t := kernel.TypeOf[T]()
	r := &prepared{t: t, c: operandOf(c).endless(t), a: operandOf(a).endless(t), b: operandOf(b).endless(t), o: *o}
	if why := fault(NoTrans, NoTrans, &r.a, &r.b, &r.c); why != "" {
		refuse(why, NoTrans, NoTrans, &r.a, &r.b, &r.c)
	}
	r.plan = decide(p, t, &r.c, &r.a, &r.b, o)
	r.c.data, r.a.data, r.b.data, r.o.Explain = nil, nil, nil, nil
	p.Unless, p.Otherwise = record.Switch(), r.multiply
}

// endless returns the shape with as much data as there could be, none of it readable.
func (m *operand) endless(t kernel.Type) operand {
	header := struct {
		start    unsafe.Pointer
		len, cap int
	}{len: math.MaxInt >> t.Shift()}
	return operand{m.rows, m.cols, *(*[]byte)(unsafe.Pointer(&header)), m.stride}
}

// decide makes and explains the choice that Gemm would make for C = A·B, and reads
// no data. It returns the predicted plan, or nil for a short cut, and fills in
// tiles if that is the one.
func decide(tiles *tiled.Plan, t kernel.Type, c, a, b *operand, o *call.Options) *Plan {
	p := block.Product{Type: t, M: c.rows, N: c.cols, K: a.cols}
	switch {
	case p.M == 0 || p.N == 0 || p.K == 0:
		explainEarly(o, "scale")
		return nil
	case allowsTiles(o) && tiles.Prepare(c.tiled(), a.tiled(), b.tiled(), t), o.Algorithm == "" && IsTiny(p.M, p.N, p.K, false):
		explainUnpredicted(o, Algorithms[directIndex], sets.Preferred(), 1)
		return nil
	}
	p.A, p.B, p.C = a.view(NoTrans, t.Size()), b.view(NoTrans, t.Size()), c.view(NoTrans, t.Size())
	kernel.SetFactors(&p.Update, 1.0, 0, 0)
	plan := Problem.Choose(&Call{&p, o.Workers}, o, func(plan *Plan) bool {
		_, applies := plan.Resolve(&p, o)
		return applies
	})
	if o.Explain != nil {
		plan.nameKernels(o.Explain)
		o.Explain.Workers = plan.workers(&p, o)
	}
	return plan
}

func (r *prepared) multiply(dataC, dataA, dataB []byte) {
	c, a, b := r.c, r.a, r.b
	c.data, a.data, b.data = dataC, dataA, dataB
	var recorded record.Call
	if record.On() {
		recorded = recordProduct("Product.MatMul", r.t, Form{}, &c, &a, &b, &r.o)
	}
	if !allowsTiles(&r.o) || !tiled.Try(c.tiled(), a.tiled(), b.tiled(), int(r.t)) {
		multiply(r.plan, r.t, &c, &a, &b, &r.o)
	}
	recorded.End()
}

// multiply is [GemmWith] for C = A·B, of a type that is known only at run time.
func multiply(plan *Plan, t kernel.Type, c, a, b *operand, o *call.Options) {
	switch t {
	case kernel.Float32:
		multiplyAs[float32](plan, c, a, b, o)
	case kernel.Float64:
		multiplyAs[float64](plan, c, a, b, o)
	case kernel.Complex64:
		multiplyAs[complex64](plan, c, a, b, o)
	default:
		multiplyAs[complex128](plan, c, a, b, o)
	}
}

func multiplyAs[T Scalar](plan *Plan, c, a, b *operand, o *call.Options) {
	mc, ma, mb := (*Matrix[T])(unsafe.Pointer(c)), (*Matrix[T])(unsafe.Pointer(a)), (*Matrix[T])(unsafe.Pointer(b))
	if plan == nil && allowsTiles(o) && TryTiny(NoTrans, NoTrans, 1, ma, mb, 0, mc) {
		return
	}
	GemmWith(plan, NoTrans, NoTrans, 1, ma, mb, 0, mc, o)
}
