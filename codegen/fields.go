package codegen

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/attune/attune/internal/run/registry"
	"github.com/attune/attune/model"
)

// A field is an attribute or a parameter as generated code declares it.
type field struct {
	Name string // in Python, a string literal
	Type string
	// Of a parameter: its own name, and how that of its Go function ends.
	Text, Suffix string
	// Of an attribute: what it may be, and whether the model refers to it.
	About string
	Used  bool
}

// nameFields declares an input for each column, but in Go one for all levels of an
// attribute, and an output for each parameter.
func (g *generator) nameFields() {
	taken := map[string]bool{}
	for column, a := range g.Attributes {
		first := slices.IndexFunc(g.Attributes, func(b model.Attribute) bool { return b.Name == a.Name })
		if g.Language == Go && first < column {
			g.inputOf = append(g.inputOf, g.inputOf[first])
			continue
		}
		g.inputOf, g.Inputs = append(g.inputOf, len(g.Inputs)), append(g.Inputs, g.input(a, taken))
	}
	for _, column := range g.Used {
		g.Inputs[g.inputOf[column]].Used = true
	}
	taken, suffixes := map[string]bool{}, map[string]bool{}
	for _, p := range g.Parameters {
		f := field{Name: g.identifier(p.Name, taken), Type: g.types[p.Kind], Text: p.Name, Suffix: distinct(upperName(p.Name), suffixes)}
		if g.Language == Go && p.Kind == model.Int && slices.ContainsFunc(g.Configurations, func(c model.Configuration) bool {
			n, _ := strconv.ParseInt(setting(c, p), 10, 64)
			return n < math.MinInt32 || n > math.MaxInt32
		}) {
			f.Type = "int64"
		}
		g.Outputs = append(g.Outputs, f)
	}
}

func (g *generator) input(a model.Attribute, taken map[string]bool) field {
	name, f := a.Name, field{Type: g.types[a.Kind], About: string(a.Kind)}
	switch {
	case a.Level > 0 && g.Language == Go:
		f.Type = "func(level int) " + f.Type
	case a.Level > 0:
		name += "@" + strconv.Itoa(a.Level)
	}
	if g.Language == C && a.Kind != model.Enum {
		f.Type = g.types[model.Float] // so that it can be missing
	}
	if a.Kind == model.Enum {
		const mostListed = 8
		f.About = strings.Join(each(a.Values[:min(len(a.Values), mostListed)], g.remark), ", ")
		if len(a.Values) > mostListed {
			f.About += " and others"
		}
	}
	f.Name = g.identifier(name, taken)
	return f
}

func (g *generator) identifier(name string, taken map[string]bool) string {
	switch g.Language {
	case C:
		return avoidReservedInC(distinct(snakeName(name), taken))
	case Python:
		return g.quote(distinct(name, taken))
	}
	return avoidReserved(distinct(lowerName(name), taken))
}

// setting returns a parameter's value in c, which is its default if it is not in effect.
func setting(c model.Configuration, p model.Parameter) string {
	if i := slices.IndexFunc(c.Settings, func(s model.Setting) bool { return s.Name == p.Name }); i >= 0 {
		return c.Settings[i].Value
	}
	return p.Default
}

// Settings returns the value of every parameter in c, for a struct or a dictionary.
func (g *generator) Settings(c model.Configuration) string {
	var sources []string
	for i, p := range g.Parameters {
		source := g.literal(p.Kind, setting(c, p))
		if g.Language != C {
			source = g.Outputs[i].Name + ": " + source
		}
		sources = append(sources, source)
	}
	return g.elements(sources)
}

// Signature declares the attributes one by one, and Arguments passes them on.
func (g *generator) Signature() string {
	return g.elements(each(g.Inputs, func(f field) string { return f.Name + " " + f.Type }))
}

func (g *generator) Arguments() string {
	return g.elements(each(g.Inputs, func(f field) string { return f.Name }))
}

// Values lists those of an enum's column.
func (g *generator) Values(column int) string {
	return g.elements(each(g.Attributes[column].Values, g.quote))
}

// Registered names a column as the registry does.
func (g *generator) Registered(column int) string { return registry.ColumnText(g.Attributes[column]) }

// Qualifier returns the name under which the package to register with is imported.
func (g *generator) Qualifier() string { return importName(g.Register.Import) }

// value returns the source of a column as the caller gives it.
func (g *generator) value(column int) string {
	name, level := g.Inputs[g.inputOf[column]].Name, g.Attributes[column].Level
	switch {
	case slices.Contains(g.fetched, column):
		return g.variable(column)
	case g.Register != nil:
		return fmt.Sprintf("attribute(%d)", g.numberOf(column))
	case g.Language == Python:
		return "a[" + name + "]"
	case g.Language == Go && level > 0:
		return fmt.Sprintf("in.%s(%d)", name, level)
	}
	return "in." + name
}

// variable returns the name under which Go keeps a column that takes a call to get.
func (g *generator) variable(column int) string {
	name := g.Inputs[g.inputOf[column]].Name
	if level := g.Attributes[column].Level; level > 0 {
		return fmt.Sprintf("%s_%d", strings.TrimSuffix(name, "_"), level)
	}
	return name
}

// numberOf returns a used column's number in generated code.
func (g *generator) numberOf(column int) int {
	n, _ := slices.BinarySearch(g.Used, column)
	return n
}

// typed reports whether ints and bools come as such, and so are never missing.
func (g *generator) typed() bool { return g.Language == Go && g.Register == nil }

// Number returns the source of a column as a model reads it.
func (g *generator) Number(column int) string {
	x := g.value(column)
	switch kind := g.Attributes[column].Kind; {
	case kind == model.Enum && g.Register == nil:
		return g.call("index", x, g.global(g.need(fmt.Sprint("values", column))))
	case kind == model.Int && g.typed():
		return "float64(" + x + ")"
	case kind == model.Bool && g.typed():
		return g.call("indicator", x)
	}
	return x
}

// global returns the name of something that the file declares for its own use.
func (g *generator) global(name string) string {
	if g.Language == Python {
		return "_" + name
	}
	return g.Name + "_" + name
}

func (g *generator) call(helper string, arguments ...string) string {
	return g.global(g.need(helper)) + "(" + strings.Join(arguments, ", ") + ")"
}
