package runs

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/attune/attune/internal/lists"
	"github.com/attune/attune/internal/source/program/spec"
	"github.com/attune/attune/problem"
)

// setDefault gives the parameters the default's values. Some row must have run it.
func (r *reader) setDefault() error {
	if len(r.Default) == 0 {
		return nil
	}
	if unknown := lists.Without(slices.Sorted(maps.Keys(r.Default)), r.Parameters...); len(unknown) > 0 {
		return fmt.Errorf("the default names %q, which is no parameter%s", unknown[0], spec.Suggest(unknown[0], r.Parameters))
	}
	var c problem.Configuration
	for i := range r.spec.Parameters {
		p := &r.spec.Parameters[i]
		text, given := r.Default[p.Name]
		switch {
		case !given && p.InEffect(c):
			return fmt.Errorf("the default configuration needs a value for %q too", p.Name)
		case !given:
			continue
		}
		v, err := spec.ParseValue(p.Field, text)
		if err := cmp.Or(err, p.Check(v)); err != nil {
			return fmt.Errorf("the default: %w", err)
		}
		p.Default, c = v, c.With(p.Name, v)
	}
	c = r.spec.Complete(c)
	for row := range r.rows {
		if r.configuration(int(row)).Equal(c) {
			return nil
		}
	}
	return fmt.Errorf("no row has run the default configuration {%v}", c)
}
