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
	// key tells it from other inputs.
	key string
	// file is absolute, or "" if it is none of the user's files.
	file  string
	bytes int64
}

// load makes an input, and finds its attributes.
func (r *runner) load(stored problem.Input, _ *problem.Column) (*input, error) {
	in := &input{seed: stored.Seed}
	in.attributes, in.unknown = r.drawn(stored)
	if in.unknown != nil {
		in.unknown = append(in.unknown, r.Printed()...)
	}
	if r.Inputs != nil {
		in.file = process.Resolve(r.dir(), stored.Name)
	}
	in.key = fmt.Sprint(stored.Name, in.seed, in.attributes)
	known, ok := r.described.Load(in.key)
	if ok {
		in.attributes = known.(problem.Values)
	}
	w := r.take(in)
	defer w.release()
	if err := errors.Join(r.size(in), w.generate(r.ctx, in)); err != nil || ok || r.Describe == nil {
		return in, cause(r.ctx, err)
	}
	if err := w.describe(r.ctx, in); err != nil {
		return nil, cause(r.ctx, err)
	}
	r.described.Store(in.key, in.attributes)
	return in, nil
}

// fileOf returns an input's file, or "" if the spec has no files.
func (w *workspace) fileOf(in *input) string {
	if in.file == "" && w.Generate != nil {
		return filepath.Join(w.processes.Dir, "input")
	}
	return in.file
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
func (w *workspace) generate(ctx context.Context, in *input) error {
	if w.Generate == nil {
		return nil
	}
	if w.generated == in.key {
		in.bytes = w.generatedBytes
		return nil
	}
	file := w.fileOf(in)
	w.generated = ""
	b, err := w.bindings(in, problem.Configuration{})
	if err := errors.Join(err, os.RemoveAll(file)); err != nil {
		return err
	}
	job := w.job(w.Generate, b, in)
	if !w.Generate.Mentions(spec.Input) {
		job.Stdout, job.MaxOutput = file, math.MaxInt64
	}
	if _, err := w.run(ctx, limitKey{command: "generate"}, job); err != nil {
		return err
	}
	info, err := os.Stat(file)
	if err != nil {
		return errors.New(`"generate" did not write {input}`)
	}
	w.generated, w.generatedBytes, in.bytes = in.key, info.Size(), info.Size()
	return nil
}

// describe adds the printed attributes to an input's.
func (w *workspace) describe(ctx context.Context, in *input) error {
	b, err := w.bindings(in, problem.Configuration{})
	if err != nil {
		return err
	}
	result, err := w.run(ctx, limitKey{command: "describe"}, w.job(w.Describe, b, in))
	if err != nil {
		return err
	}
	printed, err := printedBy(result, w.Printed())
	if err != nil {
		return err
	}
	for _, name := range w.Printed() {
		text, ok := printed[name]
		if !ok {
			return failed(problem.Wrong, result, `"describe" printed no line %s=VALUE`, name)
		}
		v, err := spec.ParseValue(w.Attribute(name).Field, text)
		if err != nil {
			return fmt.Errorf(`in what "describe" printed, %w`, err)
		}
		in.attributes = in.attributes.With(name, v)
	}
	return nil
}
