package gemm

import (
	"fmt"

	"github.com/attune/attune/internal/algo/gemm/block"
	"github.com/attune/attune/internal/run/call"
	"github.com/attune/attune/internal/run/parallel"
)

// small is the side up to which a call promises to allocate nothing, and so must
// start no goroutine.
const small = 64

// run computes p by the fixed plan if there is one that applies, and otherwise
// by the predictor's first choice that does.
func run(p *block.Product, o *call.Options, fixed *Plan) {
	var j *job // stays nil for a product of one block, which needs no arranging
	applies := func(plan *Plan) bool {
		workers := plan.workers(p, o)
		if workers == 1 && plan.isOneBlock(p, o) {
			return true
		}
		j = arrange(plan, p, o, workers)
		return j != nil
	}
	plan := fixed
	if plan == nil || !applies(plan) {
		plan = Problem.Choose(&Call{p, o.Workers}, o, applies)
	}
	if o.Explain != nil {
		o.Explain.Replace(kernelsParameter, plan.kernels.Name.String())
	}
	if j == nil {
		p.Kernels = plan.kernels
		runOneBlock(p, plan.shape(p), plan.nextPanelBytes())
		return
	}
	workers := j.run()
	if o.Explain != nil {
		o.Explain.Workers = workers
	}
}

// workers returns how many workers the plan wants for p.
func (plan *Plan) workers(p *block.Product, o *call.Options) int {
	if plan.grain == 0 || o.Workers == 1 || max(p.M, p.N, p.K) <= small {
		return 1
	}
	total, grain := work(p), float64(plan.grain)
	if total < 2*grain {
		return 1
	}
	return int(min(total/grain, float64(parallel.Allot(o.Workers, parallel.ExactProcs()))))
}

// Resolve reports whether the plan applies to p, and returns a text that is the
// same for all plans of its algorithm that would do the same.
func (plan *Plan) Resolve(p *block.Product, o *call.Options) (string, bool) {
	workers := plan.workers(p, o)
	if workers == 1 && plan.isOneBlock(p, o) {
		return fmt.Sprint(plan.algorithm, plan.kernels.Name, block.ShapeFor(plan.kernels, plan.shape(p), p.Type, p.M)), true
	}
	j := arrange(plan, p, o, workers)
	if j == nil {
		return "", false
	}
	defer j.free()
	return fmt.Sprint(plan.algorithm, plan.kernels.Name, j.schedule), true
}
