package pde

import (
	"slices"

	"github.com/attune/attune/internal/algo/pde/solver"
	"github.com/attune/attune/internal/run/call"
	"github.com/attune/attune/internal/run/dispatch"
	"github.com/attune/attune/internal/shipped"
)

// A Problem declares one of the equations, and chooses its plans.
type Problem = dispatch.Problem[Call, solver.Plan]

// The two problems.
var (
	Poisson   = Problem{Name: "poisson", Declare: declarePoisson, Shipped: &shipped.Poisson}
	Helmholtz = Problem{Name: "helmholtz", Declare: declareHelmholtz, Shipped: &shipped.Helmholtz}
)

func init() {
	call.Offer("poisson", solver.Algorithms)
	call.Offer("helmholtz", solver.Algorithms)
}

func declarePoisson(p *solver.Plan) dispatch.Declaration[Call] {
	d := declareShared(p, 8, 115, 1)
	d.Parameters = append(d.Parameters, dispatch.Parameter{
		Name: "strip", Default: 24, Least: 4, Most: 128, Log: true, When: dispatch.For("direct"), Set: dispatch.Into(&p.Strip),
	})
	d.Fallback = []dispatch.Configuration{dispatch.Use("direct"), dispatch.Use("multigrid")}
	return d
}

func declareHelmholtz(p *solver.Plan) dispatch.Declaration[Call] {
	d := declareShared(p, 48, 125, 2)
	d.Attributes = slices.Concat(d.Attributes, coefficientAttributes)
	d.Parameters = append(d.Parameters, dispatch.Parameter{
		Name: "diagonal", Switch: true, Default: 1, Primary: true, When: dispatch.For("cg"), Set: dispatch.Is(1, &p.Diagonal),
	})
	d.Fallback = []dispatch.Configuration{dispatch.Use("multigrid").With("accelerate", 1)}
	return d
}

// declareShared declares what both equations have, with the given defaults.
func declareShared(p *solver.Plan, patience, omega, sweeps int) dispatch.Declaration[Call] {
	multigrid, iterative := dispatch.For("multigrid"), dispatch.For("cg", "sor", "jacobi")
	return dispatch.Declaration[Call]{
		Attributes: attributes,
		Algorithms: solver.Algorithms,
		Parameters: []dispatch.Parameter{
			{Name: "workers", Values: []string{"many", "one"}, Primary: true},
			{Name: "grain", Default: 2048, Least: 512, Most: 1 << 17, Log: true, When: dispatch.When("workers", "many"), Set: dispatch.Into(&p.Grain)},
			{Name: "patience", Default: patience, Least: 4, Most: 256, Log: true, When: iterative, Set: dispatch.Into(&p.Patience)},
			{Name: "accelerate", Switch: true, Primary: true, When: multigrid, Set: dispatch.Is(1, &p.Accelerate)},
			{Name: "omega", Default: omega, Least: 100, Most: 150, When: multigrid, Set: func(percent int) { p.Omega = float64(percent) / 100 }},
			{Name: "coarsest", Default: 32, Least: 1, Most: 256, Log: true, When: multigrid, Set: dispatch.Into(&p.Coarsest)},
			{Name: "sweeps1", Default: sweeps, Least: 1, Most: 4, When: multigrid, Set: dispatch.Into(&p.Sweeps[0])},
			{Name: "sweeps2", Default: sweeps, Least: 1, Most: 4, When: multigrid, Set: dispatch.Into(&p.Sweeps[1])},
			{Name: "cycles2", Default: 1, Least: 1, Most: 2, When: multigrid, Shared: true, Set: dispatch.Into(&p.Cycles[1])},
			{Name: "sweeps3", Default: sweeps, Least: 1, Most: 4, When: multigrid, Set: dispatch.Into(&p.Sweeps[2])},
			{Name: "cycles3", Default: 1, Least: 1, Most: 2, When: multigrid, Shared: true, Set: dispatch.Into(&p.Cycles[2])},
		},
		Finish: func(algorithm int) { p.Algorithm, p.Cycles[0] = algorithm, 1 },
	}
}
