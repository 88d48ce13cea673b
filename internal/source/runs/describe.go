package runs

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"golang.org/x/text/unicode/norm"

	"github.com/attune/attune/internal/run/finite"
	"github.com/attune/attune/internal/source/columns"
	"github.com/attune/attune/internal/source/written"
	"github.com/attune/attune/problem"
)

const (
	// maxSubject bounds the values of a parameter that may decide whether
	// another is in effect. One with more would explain any gap by chance.
	maxSubject = 64
	// Numbers that span this ratio are taken to matter by their ratios.
	logSpan = 100
)

// span returns the least and the greatest finite number of a column.
func (r *reader) span(f *columns.Field) (least, greatest float64) {
	least, greatest = math.Inf(1), math.Inf(-1)
	for row := range r.rows {
		if v := known(f.At(int(row))); v.Kind() != 0 {
			least, greatest = min(least, v.Float()), max(greatest, v.Float())
		}
	}
	return least, greatest
}

func isNumeric(f problem.Field) bool { return f.Kind == problem.Int || f.Kind == problem.Float }

func (r *reader) checkTexts(f problem.Field) error {
	if len(f.Values) > columns.MaxTexts {
		return fmt.Errorf("column %q has %d different texts, more than the limit of %d: is it the input's name, or numbers with a unit?",
			f.Name, len(f.Values), columns.MaxTexts)
	}
	seen := map[string]string{}
	for _, text := range f.Values {
		likeness := strings.TrimSuffix(strings.ToLower(norm.NFKC.String(text)), ".")
		if other, ok := seen[likeness]; ok {
			r.notef("column %q has both %.40q and %.40q, which are taken for two values", f.Name, other, text)
			break
		}
		seen[likeness] = text
	}
	return nil
}

func (r *reader) describeAttributes() error {
	for _, f := range r.attributes {
		a := problem.Attribute{Field: f.Field}
		if err := r.checkTexts(a.Field); err != nil {
			return err
		}
		if isNumeric(a.Field) {
			least, greatest := r.span(f)
			a.Log = least > 0 && finite.Is(least) && greatest >= logSpan*least
		}
		r.spec.Attributes = append(r.spec.Attributes, a)
	}
	return nil
}

// describeParameters declares each parameter after those on which it depends.
func (r *reader) describeParameters() error {
	for waiting := slices.Clone(r.parameters); len(waiting) > 0; {
		var when []problem.Condition
		i := slices.IndexFunc(waiting, func(f *columns.Field) (ok bool) {
			when, ok = r.explainGaps(f)
			return ok
		})
		var p problem.Parameter
		var setting func(row int) problem.Value
		if i >= 0 {
			p, setting = r.parameter(waiting[i]), waiting[i].At
			p.When = when
		} else {
			i = 0
			p, setting = r.textParameter(waiting[0])
		}
		if err := r.checkTexts(p.Field); err != nil {
			return err
		}
		r.spec.Parameters = append(r.spec.Parameters, p)
		r.settings = append(r.settings, setting)
		waiting = slices.Delete(waiting, i, i+1)
	}
	return nil
}

func (r *reader) parameter(f *columns.Field) problem.Parameter {
	p := problem.Parameter{Field: f.Field}
	if isNumeric(p.Field) {
		p.Min, p.Max = r.span(f)
		if !p.Bounded() {
			p.Max = 1 // a range from 0 to 0 would mean none
		}
	}
	return p
}

// textParameter describes a column in which a gap or an infinity is a choice
// like any other, as in depth=None.
func (r *reader) textParameter(f *columns.Field) (problem.Parameter, func(row int) problem.Value) {
	setting := func(row int) problem.Value {
		if v := f.At(row); v.Kind() != 0 {
			return problem.EnumValue(written.Text(v))
		}
		return problem.EnumValue(f.Gap)
	}
	texts, odd := map[string]bool{}, int32(-1)
	for row := range r.rows {
		texts[setting(int(row)).Enum()] = true
		if odd < 0 && known(f.At(int(row))).Kind() == 0 {
			odd = row
		}
	}
	r.notef("%s, column %q: no other parameter explains %q, so it is taken for a value, and the column for text",
		r.place(int(odd)), f.Name, setting(int(odd)).Enum())
	return problem.Parameter{Field: problem.Field{Name: f.Name, Kind: problem.Enum, Values: slices.Sorted(maps.Keys(texts))}}, setting
}

// explainGaps returns conditions on the parameters declared so far that hold
// in just the rows where the column has a value.
func (r *reader) explainGaps(f *columns.Field) (when []problem.Condition, ok bool) {
	var filled, gaps []int32
	for row := range r.rows {
		switch v := f.At(int(row)); {
		case v.Kind() == 0:
			gaps = append(gaps, row)
		case !finite.Is(v.Float()):
			return nil, false
		default:
			filled = append(filled, row)
		}
	}
	// Each round takes the condition that explains most of the gaps that are left.
	for len(gaps) > 0 && len(filled) > 0 {
		var best problem.Condition
		left := gaps
		for i, setting := range r.settings {
			values := distinct(filled, setting)
			if values == nil {
				continue
			}
			rest := slices.DeleteFunc(slices.Clone(gaps), func(row int32) bool { return !values[setting(int(row))] })
			if len(rest) < len(left) {
				left, best = rest, problem.Condition{Parameter: r.spec.Parameters[i].Name, In: slices.SortedFunc(maps.Keys(values), compareValues)}
			}
		}
		if len(left) == len(gaps) {
			return nil, false
		}
		gaps, when = left, append(when, best)
	}
	return when, len(filled) > 0
}

func compareValues(a, b problem.Value) int {
	return cmp.Or(cmp.Compare(a.Float(), b.Float()), cmp.Compare(a.Enum(), b.Enum()))
}

// distinct returns the values of a setting in the rows, or nil if it cannot be
// the subject of a condition there.
func distinct(rows []int32, setting func(row int) problem.Value) map[problem.Value]bool {
	values := map[problem.Value]bool{}
	for _, row := range rows {
		v := setting(int(row))
		values[v] = true
		if v.Kind() == 0 || v.Kind() == problem.Float || len(values) > maxSubject {
			return nil
		}
	}
	return values
}
