package program

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/attune/attune/problem"
)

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
		d.stop, err = d.start(ctx, 1)
		if err != nil {
			return given, err
		}
	}
	w := d.take(in)
	defer w.release()
	err = w.describe(ctx, in)
	return in.attributes, cause(ctx, err)
}

// describeTimeout is the time limit outside of tuning, unless the spec has one.
const describeTimeout = 3 * time.Minute
