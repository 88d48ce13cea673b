package program

import (
	"context"
	"errors"
	"fmt"
	"math"
	"os"
	"path/filepath"

	"github.com/attune/attune/internal/source/program/process"
	"github.com/attune/attune/internal/source/program/spec"
	"github.com/attune/attune/problem"
)

// An input is what the program runs on.
type input struct {
	attributes problem.Values
	// unknown names the attributes that say nothing of the input as it was
	// measured before: those that were drawn again, and then those printed.
	unknown []string
	seed    uint64
	// file is absolute, or "" if the spec has no files.
	file  string
	bytes int64
}

// load makes an input, and finds its attributes.
func (r *runner) load(stored problem.Input, _ *problem.Column) (*input, error) {
	in := &input{seed: stored.Seed}
	if in.attributes, in.unknown = r.drawn(stored); in.unknown != nil {
		in.unknown = append(in.unknown, r.Printed()...)
	}
	switch {
	case r.Generate != nil:
		in.file = filepath.Join(r.processes.Dir, "input")
	case r.Inputs != nil:
		in.file = process.Resolve(r.dir(), stored.Name)
	}
	key := fmt.Sprint(stored.Name, in.seed, in.attributes)
	known, ok := r.described[key]
	if ok {
		in.attributes = known
	}
	if err := errors.Join(r.size(in), r.generate(r.ctx, in)); err != nil || ok || r.Describe == nil {
		return in, cause(r.ctx, err)
	}
	if err := r.describe(r.ctx, in); err != nil {
		return nil, cause(r.ctx, err)
	}
	r.described[key] = in.attributes
	return in, nil
}

// cause returns the context's error in place of one that it brought about.
func cause(ctx context.Context, err error) error {
	if err != nil && ctx.Err() != nil {
		return ctx.Err()
	}
	return err
}

// size notes the size of one of the user's files.
func (r *runner) size(in *input) error {
	if r.Inputs == nil {
		return nil
	}
	info, err := os.Stat(in.file)
	if err != nil {
		return err
	}
	if a := r.Attribute(spec.Size); a != nil && a.Origin == spec.FileSize {
		in.attributes = in.attributes.With(a.Name, problem.IntValue(info.Size()))
	}
	in.bytes = info.Size()
	return nil
}

// generate writes the input's file, unless it is there. A command without the
// placeholder {input} writes it to its standard output.
func (r *runner) generate(ctx context.Context, in *input) error {
	if r.Generate == nil || r.generated == in {
		return nil
	}
	r.generated = nil
	b, err := r.bindings(in, problem.Configuration{})
	if err := errors.Join(err, os.RemoveAll(in.file)); err != nil {
		return err
	}
	job := r.job(r.Generate, b, in)
	if !r.Generate.Mentions(spec.Input) {
		job.Stdout, job.MaxOutput = in.file, math.MaxInt64
	}
	if _, err := r.run(ctx, "generate", job); err != nil {
		return err
	}
	info, err := os.Stat(in.file)
	if err != nil {
		return errors.New(`"generate" did not write {input}`)
	}
	r.generated, in.bytes = in, info.Size()
	return nil
}

// describe adds the printed attributes to an input's.
func (r *runner) describe(ctx context.Context, in *input) error {
	b, err := r.bindings(in, problem.Configuration{})
	if err != nil {
		return err
	}
	result, err := r.run(ctx, "describe", r.job(r.Describe, b, in))
	if err != nil {
		return err
	}
	printed, err := printedBy(result, r.Printed())
	if err != nil {
		return err
	}
	for _, name := range r.Printed() {
		text, ok := printed[name]
		if !ok {
			return failed(problem.Wrong, result, `"describe" printed no line %s=VALUE`, name)
		}
		v, err := spec.ParseValue(r.Attribute(name).Field, text)
		if err != nil {
			return fmt.Errorf(`in what "describe" printed, %w`, err)
		}
		in.attributes = in.attributes.With(name, v)
	}
	return nil
}
