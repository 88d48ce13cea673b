package runs

import (
	"fmt"
	"strconv"

	"github.com/attune/attune/problem"
)

// setDefault gives the parameters the default's values. Some row must have run it.
func (r *reader) setDefault() error {
	if len(r.Default) == 0 {
		return nil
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
		var err error
		if p.Default, err = parseValue(p.Kind, text); err != nil {
			return fmt.Errorf("the default of %q is %q, which is not of the column's kind, %v", p.Name, text, p.Kind)
		}
		if err := p.Check(p.Default); err != nil {
			return fmt.Errorf("the default: %w", err)
		}
		c = c.With(p.Name, p.Default)
	}
	c = r.spec.Complete(c)
	for row := range r.rows {
		if r.configuration(int(row)).Equal(c) {
			return nil
		}
	}
	return fmt.Errorf("no row has run the default configuration {%v}", c)
}

func parseValue(kind problem.Kind, text string) (problem.Value, error) {
	switch kind {
	case problem.Int:
		n, err := strconv.ParseInt(text, 10, 64)
		return problem.IntValue(n), err
	case problem.Float:
		x, err := strconv.ParseFloat(text, 64)
		return problem.FloatValue(x), err
	case problem.Bool:
		b, err := strconv.ParseBool(text)
		return problem.BoolValue(b), err
	}
	return problem.EnumValue(text), nil
}
