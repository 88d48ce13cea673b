// Package training defines matrix multiplication as a problem for the tuner.
//
// It draws squares and thin, shallow and deep shapes, from 8³ to beyond L3, also
// transposed and with odd and power-of-two strides. Validation adds two families of
// its own. The suite "paper" has only squares of float64 and complex128.
package training

import (
	"github.com/attune/attune/internal/algo/define"
	"github.com/attune/attune/internal/algo/gemm"
	"github.com/attune/attune/problem"
)

// Problem returns the problem "matmul". The size of an input is m·n·k.
func Problem() *problem.Problem {
	d := problem.Definition[input]{
		Traits: problem.Traits{
			Suites:   []string{paperSuite},
			Sizes:    sizes,
			SizeUnit: "multiply-adds",
			Scored:   32 * 32 * 32,
			Draw:     draw,
			Shape:    shape,
			FromCall: fromCall,
			Terms:    terms,
			Sweeps:   sweeps(),
			Revision: define.Revision(2, nil),
		},
		Generate:   generate,
		Reset:      input.spoil,
		Repeatable: true,
		Check:      input.check,
		Peers: []problem.Peer[input]{{
			Name: "gonum",
			// gonum takes seconds for larger ones, and cannot be held to one processor.
			Applies: func(in input) bool {
				p, o := in.describe()
				flop := 2 * float64(p.M) * float64(p.N) * float64(p.K)
				if p.Type.IsComplex() {
					flop *= 4
				}
				return flop <= 3e8 && o.Workers == 0
			},
			Run: input.gonum,
		}},
	}
	return define.Problem(&gemm.Problem, define.Training[input, gemm.Call, gemm.Plan]{
		Definition: d,
		Call: func(in input) *gemm.Call {
			c, _ := in.describe()
			return c
		},
		Run: input.run,
		Resolve: func(in input, plan *gemm.Plan) (string, bool) {
			c, o := in.describe()
			return plan.Resolve(c.Product, o)
		},
	})
}

// terms models the time as arithmetic, which workers share, and traffic.
func terms(c problem.Configuration) []problem.Term {
	m, n, k := problem.Factor{Attribute: "m", Power: 1}, problem.Factor{Attribute: "n", Power: 1}, problem.Factor{Attribute: "k", Power: 1}
	work := problem.Term{{Attribute: "work", Power: 1}}
	if c.Enum("workers") == "many" {
		work = append(work, problem.Factor{Attribute: "processors", Power: -1})
	}
	return []problem.Term{work, {m, k}, {k, n}, {m, n}}
}
