package spec

import (
	"encoding/json"
	"slices"
	"strconv"
	"strings"

	"github.com/attune/attune/internal/lists"
	"github.com/attune/attune/internal/source/written"
	"github.com/attune/attune/model"
	"github.com/attune/attune/problem"
)

// Outline returns the text of a spec that declares the same problem and the same
// constraints, and holds nothing else of s: no command, argument, variable, file
// name or comment, since any of those may be a secret. It serves to learn and to
// predict, and cannot be run.
func (s *Spec) Outline() string {
	const withheld = "withheld"
	command := []string{withheld}
	for _, p := range s.Parameters {
		command = append(command, "{"+p.Name+"}")
	}
	lines := []string{pair("name", s.Name), pair("command", command), pair("fitness", s.Fitness.Name)}
	if s.Fitness.Goal == problem.Maximise {
		lines = append(lines, pair("goal", "max"))
	}
	if s.Constraints != nil {
		lines = append(lines, pair("constraints", lists.Map(s.Constraints, func(c model.Constraint) string { return c.Text })))
	}
	if s.Accuracy != nil {
		lines = append(lines, inlineTable("accuracy", s.Accuracy.outline()))
	}
	if slices.ContainsFunc(s.Attributes, func(a Attribute) bool { return !a.Bounded() }) {
		lines = append(lines, pair("describe", []string{withheld}))
	}
	lines = append(lines, "[attributes]")
	for _, a := range s.Attributes {
		pairs := append(outlineOf(a.Field), pair("printed", !a.Bounded()))
		lines = append(lines, inlineTable(a.Name, pairs))
	}
	lines = append(lines, "[parameters]")
	for _, p := range s.Parameters {
		lines = append(lines, inlineTable(p.Name, p.outline()))
	}
	return strings.Join(lines, "\n") + "\n"
}

func (a *Accuracy) outline() []string {
	bound := "min"
	if a.Sign < 0 {
		bound = "max"
	}
	pairs := []string{pair("metric", a.Metric), pair(bound, exact(a.Bound))}
	if a.Satisfaction != 0 {
		pairs = append(pairs, pair("satisfaction", a.Satisfaction))
	}
	return pairs
}

func (p *Parameter) outline() []string {
	pairs := outlineOf(p.Field)
	if p.Default.Kind() != 0 {
		pairs = append(pairs, pair("default", written.Text(p.Default)))
	}
	conditions := lists.Map(p.When, func(c problem.Condition) string { return pair(c.Parameter, lists.Map(c.In, written.Text)) })
	return append(pairs, inlineTable("when", conditions))
}

func outlineOf(f problem.Field) []string {
	pairs := []string{pair("log", f.Log)}
	if f.Kind == problem.Enum {
		return append(pairs, pair("values", f.Values))
	}
	pairs = append(pairs, pair("type", f.Kind.String()))
	if f.Bounded() {
		pairs = append(pairs, pair("min", exact(f.Min)), pair("max", exact(f.Max)))
	}
	return pairs
}

// exact writes a number with an exponent, as TOML's integers end at 2⁶³.
func exact(x float64) json.Number { return json.Number(strconv.FormatFloat(x, 'e', -1, 64)) }

func inlineTable(key string, pairs []string) string {
	return literal(key) + " = { " + strings.Join(pairs, ", ") + " }"
}

// A simpleValue is written in TOML as it is in JSON.
type simpleValue interface {
	string | []string | bool | float64 | json.Number
}

func pair[T simpleValue](key string, value T) string { return literal(key) + " = " + literal(value) }

func literal[T simpleValue](value T) string {
	text, _ := json.Marshal(value) // the numbers of a spec are finite
	return strings.ReplaceAll(string(text), "\x7f", `\u007f`)
}
