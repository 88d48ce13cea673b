// Package training defines the problem "sortstrings".
package training

import (
	"cmp"
	"slices"

	shared "github.com/attune/attune/internal/algo/sort/sortplan/training"
	"github.com/attune/attune/internal/algo/sort/strings"
	"github.com/attune/attune/internal/run/call"
	"github.com/attune/attune/problem"
)

// Problem returns the problem of sorting strings.
func Problem() *problem.Problem {
	return shared.Sort{
		Declared: &strings.Problem, InPlace: "quick", Peer: "slices.Sort", Revision: 3,
		Least: 64, Greatest: 1 << 17, Bytes: 300,
		Draw: shared.DrawText, Generate: generate, Sweeps: shared.TextSweeps(""),
	}.Problem()
}

func generate(from problem.Input, column *problem.Column, o call.Options) *shared.Input {
	text := shared.Text(from, column)
	x, in := shared.NewInput(text, len(text), shared.Order[string]{Compare: cmp.Compare[string], Identity: shared.StringIdentity})
	in.Call = strings.NewJob(x, &o).Describe()
	in.Sort = func(o *call.Options) { strings.Sort(x, o) }
	in.Peer = func() { slices.Sort(x) }
	return in
}
