package spec

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/attune/attune/internal/lists"
	"github.com/attune/attune/internal/run/finite"
	"github.com/attune/attune/internal/source/written"
	"github.com/attune/attune/problem"
)

// maxWhole is the greatest whole number that a float64 holds with all below it.
const maxWhole = 1 << 53

var kinds = map[string]problem.Kind{"int": problem.Int, "float": problem.Float, "bool": problem.Bool}

// A domain is what attributes and parameters declare alike.
type domain struct {
	problem.Field
	listed    []problem.Value
	arguments map[problem.Value][]string
}

// fields returns the entries of [attributes] or [parameters]. An array is short
// for a table with those values.
func (r *reader) fields(table *node) []*node {
	entries := r.table(table)
	if len(entries) > maxFields {
		r.fail(table, "a spec may have at most %d %s", maxFields, table.key)
		return nil
	}
	for i, n := range entries {
		switch {
		case n.key == "" || strings.ContainsAny(n.key, "{}=\x00"):
			r.fail(n, "the name %q is empty or holds one of { } =", n.key)
		case slices.Contains([]string{Input, Tmp, Build, Seed}, n.key):
			r.fail(n, "the name %q is taken by the placeholder {%[1]s}; choose another", n.key)
		case r.Attribute(n.key) != nil:
			r.fail(n, "%q is an attribute already", n.key)
		case n.isArray():
			values := *n
			values.key = "values"
			entries[i] = &node{lexeme: n.lexeme, key: n.key, value: map[string]any{}, items: []*node{&values}}
		case !n.isTable():
			r.fail(n, `%q must be a table, such as { min = 1, max = 9 } or { values = ["a", "b"] }`, n.key)
		}
	}
	return entries
}

func (r *reader) domain(n *node) domain {
	d := domain{Field: problem.Field{Name: n.key, Log: r.flag(n.get("log"))}, arguments: map[problem.Value][]string{}}
	d.Kind = kinds[r.word(n.get("type"), "int", "float", "bool")]
	least, most, values, flag := n.get("min"), n.get("max"), n.get("values"), n.get("flag")
	ranged := least != nil || most != nil
	switch {
	case ranged && (values != nil || flag != nil || d.Kind == problem.Bool), values != nil && (flag != nil || d.Kind != 0):
		r.fail(n, "%q mixes keys that do not go together; give it a range, or values, or a flag", n.key)
	case ranged && (least == nil || most == nil):
		r.fail(n, "%q needs both min and max", n.key)
	case ranged:
		r.bounds(&d, least, most)
	case values != nil:
		r.values(&d, values)
	case flag != nil:
		d.Kind = problem.Bool
		d.arguments[problem.BoolValue(false)], d.arguments[problem.BoolValue(true)] = nil, r.literals(flag)
	}
	if d.Kind == problem.Bool && d.listed == nil {
		d.listed = []problem.Value{problem.BoolValue(false), problem.BoolValue(true)}
	}
	return d
}

func (r *reader) bounds(d *domain, least, most *node) {
	d.Min, d.Max = r.number(least), r.number(most)
	if d.Kind == 0 {
		d.Kind = problem.Float
		if is[int64](least) && is[int64](most) {
			d.Kind = problem.Int
		}
	}
	switch {
	case d.Min > d.Max:
		r.fail(least, "%q has its min above its max", d.Name)
	case !d.Bounded():
		r.fail(least, "%q has only the value 0; write values = [0]", d.Name)
	case d.Log && d.Min <= 0:
		r.fail(least, "%q is logarithmic, so its min must be above 0", d.Name)
	case math.IsInf(d.Max-d.Min, 0):
		r.fail(least, "the range of %q is too wide", d.Name)
	case d.Kind == problem.Int && (d.Min != math.Trunc(d.Min) || d.Max != math.Trunc(d.Max) || max(-d.Min, d.Max) > maxWhole):
		r.fail(least, "the range of %q must have whole numbers, at most 2^53 from 0", d.Name)
	}
}

// values reads an array of values, or a table of names with the arguments that
// each stands for.
func (r *reader) values(d *domain, n *node) {
	if len(n.items) == 0 || len(n.items) > maxValues {
		r.fail(n, `the values of %q must be 1 to %d, such as ["a", "b"] or { none = [], both = ["-a", "-b"] }`, d.Name, maxValues)
		return
	}
	d.Kind = problem.Enum
	for _, item := range n.items {
		name, arguments := item.key, r.literals(item)
		if n.isArray() {
			name = strings.Join(arguments, " ")
		}
		if slices.Contains(d.Values, name) {
			r.fail(item, "%q lists the value %q twice", d.Name, name)
		}
		v := problem.EnumValue(name)
		d.Values, d.listed, d.arguments[v] = append(d.Values, name), append(d.listed, v), arguments
	}
	if n.isArray() && len(n.items) == 2 && is[bool](n.items[0]) && is[bool](n.items[1]) {
		d.Kind, d.Values, d.listed, d.arguments = problem.Bool, nil, nil, nil
	}
}

// literals returns the arguments that a value stands for. Empty text is none.
func (r *reader) literals(n *node) []string {
	var arguments []string
	for _, item := range n.list() {
		if text := r.literal(item); text != "" || n.isArray() {
			arguments = append(arguments, text)
		}
	}
	return arguments
}

// literal returns text, or any other single value as it is written.
func (r *reader) literal(n *node) string {
	if is[string](n) || n.isTable() || n.isArray() {
		return r.text(n)
	}
	return strings.ReplaceAll(n.text, "_", "") // which only groups digits
}

// value reads a value in the domain of a field.
func (r *reader) value(f problem.Field, n *node) problem.Value {
	text := strings.Join(r.literals(n), " ")
	if whole, ok := n.value.(int64); ok && f.Kind != problem.Enum {
		text = fmt.Sprint(whole) // in a range, 0x10 is 16
	}
	v, err := ParseValue(f, text)
	if err == nil && v.Kind() == 0 {
		err = fmt.Errorf("%q needs a value here", f.Name)
	}
	if err == nil {
		err = f.Check(v)
	}
	if err != nil {
		r.fail(n, "%v", err)
	}
	return v
}

func (r *reader) attributes(root *node) {
	for _, n := range r.fields(root.get("attributes")) {
		r.table(n, attributeKeys...)
		d := r.domain(n)
		a := Attribute{Field: d.Field, Listed: d.listed, Arguments: d.arguments}
		if values := n.get("values"); values.isArray() && a.Kind == problem.Enum {
			r.numbers(&a, values)
		}
		if r.flag(n.get("printed")) || n.get("min") == nil && n.get("values") == nil {
			// What is printed need not keep to a range.
			a.Origin, a.Min, a.Max = Printed, 0, 0
			if a.Kind == 0 {
				a.Kind = problem.Float
			}
			if root.get("describe") == nil {
				r.fail(n, `%q needs a range or values to draw from, or else a command "describe" that prints it`, n.key)
			}
		}
		r.Attributes = append(r.Attributes, a)
	}
	if len(r.Inputs) > 0 && r.Attribute(Size) == nil && root.get("parameters").get(Size) == nil {
		r.Attributes = slices.Insert(r.Attributes, 0, Attribute{Field: problem.Field{Name: Size, Kind: problem.Int, Log: true}, Origin: FileSize})
	}
}

// numbers makes a number of an attribute that lists only numbers, so that a
// predictor answers for those between them too. The program still gets each as
// it is written. Versions such as 1.20 stay names.
func (r *reader) numbers(a *Attribute, values *node) {
	if written.AreNames(a.Values) || slices.ContainsFunc(a.Values, written.MayBeName) {
		return
	}
	numeric := Attribute{Field: problem.Field{Name: a.Name, Kind: problem.Int, Log: a.Log}, Arguments: map[problem.Value][]string{}}
	for _, item := range values.items {
		if x, ok := item.value.(float64); ok && finite.Is(x) {
			numeric.Kind = problem.Float
		} else if i, ok := item.value.(int64); !ok || i > maxWhole || i < -maxWhole {
			return
		}
	}
	for i, item := range values.items {
		v := numeric.Value(r.number(item))
		if slices.Contains(numeric.Listed, v) { // as with 16 and 0x10
			return
		}
		numeric.Listed = append(numeric.Listed, v)
		if written.Text(v) != a.Values[i] {
			numeric.Arguments[v] = []string{a.Values[i]}
		}
	}
	*a = numeric
}

func (r *reader) parameters(root *node) {
	for _, n := range r.fields(root.get("parameters")) {
		r.table(n, parameterKeys...)
		d := r.domain(n)
		if d.listed == nil && !d.Bounded() {
			r.fail(n, "%q needs min and max, or values, or a flag", n.key)
		}
		if r.err != nil {
			return
		}
		p := Parameter{Parameter: problem.Parameter{Field: d.Field, When: r.conditions(n.get("when"), root)}, Arguments: d.arguments}
		if given := n.get("default"); given != nil {
			p.Default = r.value(p.Field, given)
		}
		r.Parameters = append(r.Parameters, p)
	}
	if len(r.Parameters) == 0 {
		r.fail(root.get("parameters"), "[parameters] is empty, so there is nothing to choose")
	}
	whole := r.Problem()
	if err := whole.Validate(); err != nil {
		r.fail(root.get("parameters"), "%v", err)
	}
}

func (r *reader) conditions(when, root *node) []problem.Condition {
	if when != nil && !when.isTable() {
		r.fail(when, `"when" must be a table of parameters and their values, such as { codec = ["xz", "zstd"] }`)
	}
	var conditions []problem.Condition
	for _, n := range r.table(when) {
		subject := r.Parameter(n.key)
		switch {
		case subject != nil && len(n.list()) > 0:
			c := problem.Condition{Parameter: n.key}
			for _, item := range n.list() {
				c.In = append(c.In, r.value(subject.Field, item))
			}
			conditions = append(conditions, c)
		case subject != nil:
			r.fail(n, "the condition on %q lists no value", n.key)
		case root.get("parameters").get(n.key) != nil:
			r.fail(n, "a condition names only parameters that are declared above it, and %q is not", n.key)
		case r.Attribute(n.key) != nil:
			r.fail(n, `%q is an attribute, and a condition names parameters; use "constraints"`, n.key)
		default:
			r.fail(n, "there is no parameter %q%s", n.key, Suggest(n.key, r.names()[len(r.Attributes):]))
		}
	}
	return conditions
}

// fields lists the attributes, and then the parameters.
func (s *Spec) fields() (all []domain) {
	for _, a := range s.Attributes {
		all = append(all, domain{Field: a.Field, arguments: a.Arguments})
	}
	for _, p := range s.Parameters {
		all = append(all, domain{Field: p.Field, arguments: p.Arguments})
	}
	return all
}

func (s *Spec) field(name string) (domain, bool) {
	if i := slices.Index(s.names(), name); i >= 0 {
		return s.fields()[i], true
	}
	return domain{}, false
}

func (s *Spec) names() []string {
	return lists.Map(s.fields(), func(f domain) string { return f.Name })
}
