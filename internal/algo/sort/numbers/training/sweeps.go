package training

import (
	"github.com/attune/attune/internal/algo/define"
	"github.com/attune/attune/internal/algo/sort/numbers/kernel"
	"github.com/attune/attune/problem"
)

// sweeps says where each parameter that acts in one step is tuned. The inputs of
// a cut-off lie on both sides of it.
func sweeps() []problem.Sweep {
	kernels := " kernels=plain"
	if kernel.Vector() {
		kernels = " kernels=vector"
	}
	sweep := func(algorithm string, parameters []string, inputs ...problem.Input) problem.Sweep {
		return define.Sweep("workers=one algorithm="+algorithm+kernels, parameters, inputs...)
	}
	random := func(n int64, recipe string) problem.Input {
		return define.Input(n, "order=random processors=1 "+recipe)
	}
	wide := func(n int64, recipe string) problem.Input {
		return define.Input(n, "type=int64 distribution=full processors=1 "+recipe)
	}
	shared := func(n int64) problem.Input {
		return define.Input(n, "type=int64 distribution=full order=random processors=0")
	}
	grain := define.Sweep("workers=many algorithm=quick"+kernels, []string{"grain"}, shared(9000), shared(20_000), shared(45_000), shared(120_000))
	grain.Varies = true
	return []problem.Sweep{
		sweep("quick", []string{"passes", "bits", "part1_upto", "compared"},
			wide(700, "order=random"), wide(7000, "order=random"), wide(70_000, "order=random"),
			random(40_000, "type=int32 distribution=full"), random(40_000, "type=int64 distribution=uniform spread=30.0")),
		grain,
		sweep("quick", []string{"crowding"},
			random(60_000, "type=float64 distribution=lognormal spread=1.0"), random(60_000, "type=int64 distribution=loguniform skew=0.1"),
			random(60_000, "type=int64 distribution=lognormal spread=1e9"), random(60_000, "type=float64 distribution=normal spread=1.0")),
		sweep("quick", []string{"mended"},
			wide(160, "order=sorted disorder=0.01"), wide(240, "order=jitter parts=2"), wide(400, "order=tail disorder=0.02"),
			define.Input(300, "type=int32 distribution=full processors=1 order=sorted disorder=0.02")),
		sweep("counting", []string{"counters"},
			random(30_000, "type=int32 distribution=uniform spread=1.2"), random(30_000, "type=int64 distribution=normal spread=0.1"),
			random(30_000, "type=int64 distribution=zipf spread=1.0")),
		sweep("extract", []string{"most_strays"},
			wide(30_000, "order=sorted disorder=0.25"), wide(30_000, "order=sorted disorder=0.45"), wide(30_000, "order=sorted disorder=0.9"),
			wide(30_000, "order=runs parts=5")),
		sweep("runs", []string{"least_run"},
			wide(3000, "order=runs parts=6"), wide(3000, "order=runs parts=40"), wide(20_000, "order=runs parts=20"), wide(20_000, "order=runs parts=150")),
		sweep("local", []string{"local_block"}, wide(30_000, "order=jitter parts=8"), wide(30_000, "order=jitter parts=40"), wide(30_000, "order=jitter parts=150")),
		sweep("insertion", []string{"moves"}, wide(30_000, "order=jitter parts=3"), wide(30_000, "order=jitter parts=8"), wide(30_000, "order=jitter parts=30")),
	}
}
