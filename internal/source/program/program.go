// Package program makes a problem of a user's program, as a spec describes it.
package program

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"path/filepath"
	"slices"
	"time"

	"github.com/attune/attune/internal/source/program/spec"
	"github.com/attune/attune/internal/source/textfile"
	"github.com/attune/attune/problem"
)

// mostBaselines bounds the combinations of listed values that are tried where the
// search is switched off.
const mostBaselines = 16

// A Program is a spec with its place.
type Program struct {
	*spec.Spec
	// Path is absolute, and commands run in its folder. Of an outline it is only the name.
	Path string
	Text string
}

// Read reads a spec's file.
func Read(path string) (*Program, error) {
	text, err := textfile.Read(path, spec.MaxSize)
	if err != nil {
		return nil, err
	}
	p, err := Parse(path, text)
	if err != nil {
		return nil, err
	}
	p.Path, err = filepath.Abs(path)
	return p, err
}

// Parse reads the text that a spec's file has or had.
func Parse(path, text string) (*Program, error) {
	s, err := spec.Parse(text)
	var mistake *spec.Error
	switch {
	case errors.As(err, &mistake) && mistake.Line > 0:
		return nil, fmt.Errorf("%s, %w", path, err)
	case err != nil:
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return &Program{Spec: s, Path: path, Text: text}, nil
}

func (p *Program) dir() string { return filepath.Dir(p.Path) }

// Problem returns the problem of tuning p within a budget, in the given version.
// It can be learned from wherever its files are gone. To be measured, they must
// still be as in that version.
func (p *Program) Problem(v Version, budget time.Duration) (*problem.Problem, error) {
	declared := p.Spec.Problem()
	r := newRunner(p, budget)
	d := problem.Definition[*input]{
		Name: p.Name, Fitness: p.Fitness, Accuracy: declared.Accuracy, Parameters: withPrimaries(declared.Parameters),
		Generate: r.load, Execute: r.execute,
		Resolve: func(in *input, c problem.Configuration) (problem.Values, bool) { return c, p.Allows(in.attributes, c) },
	}
	for _, a := range declared.Attributes {
		of := func(in *input, _ int) float64 {
			if slices.Contains(in.unknown, a.Name) {
				return math.NaN()
			}
			return a.Number(in.attributes.Get(a.Name))
		}
		d.Attributes = append(d.Attributes, problem.AttributeOf[*input]{Attribute: a, Of: of})
	}
	d.Allowed = func(c problem.Configuration) bool { return p.Allows(problem.Values{}, c) }
	d.Constraints = p.ConstraintsOf
	d.Revision = func(problem.Configuration) int { return v.Revision }
	d.Sizes, d.Draw = p.sizes, p.draw
	var unlisted error
	d.Inputs, unlisted = p.files()
	d.Start = func(ctx context.Context, env problem.Env) (func(), error) {
		if err := cmp.Or(p.OnDisk(), errors.Join(unlisted, p.unchanged(v), p.findPrograms())); err != nil {
			return nil, err
		}
		return r.start(ctx, env.Jobs)
	}
	return problem.Define(d)
}

// Runnable returns an error if an input or a program that p names is missing.
func (p *Program) Runnable() error {
	_, err := p.files()
	return errors.Join(err, p.findPrograms())
}

// withPrimaries makes the first lists of values primary, while their
// combinations stay few.
func withPrimaries(parameters []problem.Parameter) []problem.Parameter {
	parameters, combinations := slices.Clone(parameters), 1
	for i, q := range parameters {
		if n := combinations * len(q.Values); q.Kind == problem.Enum && n <= mostBaselines {
			parameters[i].Primary, combinations = true, n
		}
	}
	return parameters
}
