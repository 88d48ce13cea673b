package pde

import (
	"slices"
	"strconv"

	"github.com/attune/attune/internal/algo/pde/solver"
	"github.com/attune/attune/internal/run/space"
	"github.com/attune/attune/problem"
)

// A Space is that of one equation.
type Space = space.Space[*Call, solver.Plan]

// The two problems.
var (
	Poisson = space.New("poisson", solver.Algorithms,
		[]string{"algorithm=direct", "algorithm=multigrid"},
		attributes,
		append(parameters(8, 115, 1), space.Int("strip", 24, 4, 128, problem.Is(problem.AlgorithmParameter, "direct"))), plan)
	Helmholtz = space.New("helmholtz", solver.Algorithms,
		[]string{"algorithm=multigrid accelerate=true"},
		slices.Concat(attributes, coefficientAttributes),
		append(parameters(48, 125, 2), space.Bool("diagonal", true, problem.Is(problem.AlgorithmParameter, "cg"))), plan)
)

// parameters returns those that both equations have, with the given defaults.
func parameters(patience, omega, sweeps int) []problem.Parameter {
	multigrid := problem.Is(problem.AlgorithmParameter, "multigrid")
	return []problem.Parameter{
		space.Int("grain", 2048, 512, 1<<17, problem.Is("workers", "many")),
		space.Int("patience", patience, 4, 256, problem.Is(problem.AlgorithmParameter, "cg", "sor", "jacobi")),
		space.Bool("accelerate", false, multigrid),
		space.Int("omega", omega, 100, 150, multigrid), // in per cent
		space.Int("coarsest", 32, 1, 256, multigrid),
		space.Int("sweeps1", sweeps, 1, 4, multigrid),
		space.Int("sweeps2", sweeps, 1, 4, multigrid),
		space.Int("cycles2", 1, 1, 2, multigrid),
		space.Int("sweeps3", sweeps, 1, 4, multigrid),
		space.Int("cycles3", 1, 1, 2, multigrid),
	}
}

func plan(c problem.Configuration) solver.Plan {
	p := solver.Plan{
		Algorithm: slices.Index(solver.Algorithms, c.Enum(problem.AlgorithmParameter)),
		Grain:     c.Int("grain"), Omega: c.Float("omega") / 100, Coarsest: c.Int("coarsest"),
		Accelerate: c.Bool("accelerate"), Diagonal: c.Bool("diagonal"),
		Strip: c.Int("strip"), Patience: c.Int("patience"),
	}
	for tier := range solver.Tiers {
		level := strconv.Itoa(tier + 1)
		p.Sweeps[tier], p.Cycles[tier] = c.Int("sweeps"+level), max(1, c.Int("cycles"+level))
	}
	return p
}
