package program

import (
	"context"
	"errors"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"time"

	"github.com/attune/attune/internal/program/process"
	"github.com/attune/attune/internal/program/spec"
	"github.com/attune/attune/problem"
)

// describeTimeout is the timeout outside of tuning, unless the spec has one.
const describeTimeout = time.Minute

// An input is what the program runs on.
type input struct {
	attributes problem.Values
	seed       uint64
	// file is absolute, or "" if the spec has no files.
	file  string
	bytes int64
}

// load makes an input, and finds its attributes.
func (r *runner) load(stored problem.Input, _ *problem.Column) (*input, error) {
	in := &input{attributes: r.drawn(stored), seed: stored.Seed}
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

// A Describer finds the attributes of files outside of tuning.
type Describer struct {
	*runner
	stop func()
}

// Describer returns a describer, which must be closed.
func (p *Program) Describer() *Describer { return &Describer{runner: newRunner(p, describeTimeout)} }

// Close ends the describer.
func (d *Describer) Close() {
	if d.stop != nil {
		d.stop()
	}
}

// Attributes returns the given attributes together with those of a file.
func (d *Describer) Attributes(ctx context.Context, file string, given problem.Values) (problem.Values, error) {
	if d.Inputs == nil && d.Describe == nil {
		return given, fmt.Errorf(`%s has neither "inputs" nor "describe", so a file has no attributes`, d.Path)
	}
	file, err := filepath.Abs(file)
	if err != nil {
		return given, err
	}
	if _, err := os.Stat(file); err != nil {
		return given, err
	}
	in := &input{attributes: given, file: file}
	if err := d.size(in); err != nil || d.Describe == nil {
		return in.attributes, err
	}
	for _, a := range d.Spec.Attributes {
		if d.Describe.Mentions(a.Name) && in.attributes.Get(a.Name).Kind() == 0 {
			return given, fmt.Errorf(`"describe" needs the attribute %q; give it as %[1]s=VALUE`, a.Name)
		}
	}
	if d.stop == nil {
		if err := d.OnDisk(); err != nil {
			return given, err
		}
		if d.stop, err = d.start(ctx); err != nil {
			return given, err
		}
	}
	err = d.describe(ctx, in)
	return in.attributes, cause(ctx, err)
}
