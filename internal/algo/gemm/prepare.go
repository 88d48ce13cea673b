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
	update  kernel.Update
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
	kernel.SetUpdate[T](&r.update, sets.Strips[T](), 1, 0)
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
		o.Exit(Name, "scale")
		return nil
	case allowsTiles(o) && tiles.Prepare(c.tiled(), a.tiled(), b.tiled(), t), o.Algorithm == "" && IsTiny(p.M, p.N, p.K, false):
		explainUnpredicted(o, Algorithms[directIndex], sets.Preferred(), 1)
		return nil
	}
	p.A, p.B, p.C = a.view(NoTrans, t.Size()), b.view(NoTrans, t.Size()), c.view(NoTrans, t.Size())
	kernel.SetUpdate(&p.Update, nil, 1.0, 0)
	plan := Problem.Choose(&Call{&p, o.Workers}, o, func(plan *Plan) bool {
		_, applies := plan.Resolve(&p, o)
		return applies
	})
	if o.Explain != nil {
		o.Explain.Replace(kernelsParameter, plan.kernels.Name.String())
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
		multiply(r.plan, r.t, &r.update, &c, &a, &b, &r.o)
	}
	recorded.End()
}

// multiply is [GemmWith] for a C = A·B that package tiled does not take.
func multiply(plan *Plan, t kernel.Type, u *kernel.Update, c, a, b *operand, o *call.Options) {
	if plan == nil && allowsTiles(o) && tryTiny(t, u, NoTrans, a, b, c) {
		return
	}
	compute(&block.Product{Type: t, Update: *u}, plan, NoTrans, NoTrans, a, b, c, o)
}
