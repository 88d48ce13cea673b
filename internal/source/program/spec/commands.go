package spec

import (
	"slices"
	"strings"

	"github.com/attune/attune/problem"
)

func (r *reader) commands(root *node) {
	r.Generate, r.Describe = r.command(root, "generate"), r.command(root, "describe")
	r.Build, r.Command, r.Check = r.command(root, "build"), r.command(root, "command"), r.command(root, "check")
	if n := root.get("stdin"); n != nil {
		r.Stdin = r.template(root, "stdin", n)
	}
	if n := root.get("stdout"); n != nil {
		r.Stdout = r.template(root, "stdout", n)
		if r.Stdout.lone() && r.Stdout[0].text == Input {
			r.fail(n, `this would overwrite the input; write to a file such as "{tmp}/out"`)
		}
	}
	for _, n := range r.table(root.get("env")) {
		if n.key == "" || strings.ContainsAny(n.key, "=\x00") {
			r.fail(n, "%q cannot be the name of a variable", n.key)
		}
		r.Env = append(r.Env, Variable{n.key, r.template(root, "env", n)})
	}
	slices.SortFunc(r.Env, func(a, b Variable) int { return strings.Compare(a.Name, b.Name) })
}

func (r *reader) command(root *node, key string) Command {
	n := root.get(key)
	if n == nil {
		return nil
	}
	if !n.isArray() || len(n.items) == 0 {
		r.fail(n, `%q must list the program and its arguments one by one, such as ["gzip", "-{level}"]; no shell splits them`, key)
		return nil
	}
	var c Command
	for i, item := range n.items {
		a := argument{group: item.isArray()}
		for _, part := range item.list() {
			a.templates = append(a.templates, r.template(root, key, part))
		}
		if i > 0 && r.err == nil {
			r.danglingOption(c[i-1], a, item)
		}
		c = append(c, a)
	}
	return c
}

// danglingOption refuses an option whose value may vanish, since only the user
// knows whether the option should go too.
func (r *reader) danglingOption(before, a argument, n *node) {
	if before.group || a.group || !a.templates[0].lone() {
		return
	}
	option, literal := before.templates[0].Literal()
	p := r.Parameter(a.templates[0][0].text)
	if literal && isOption(option) && p != nil && len(p.When) > 0 {
		r.fail(n, `{%s} is not always in effect: write [%q, "{%[1]s}"] to leave both out then, or ["{%[1]s}"] to leave only it out`, p.Name, option)
	}
}

func isOption(text string) bool { return strings.HasPrefix(text, "-") && !strings.Contains(text, "=") }

// template reads a part of the value of a top-level key.
func (r *reader) template(root *node, key string, n *node) Template {
	known := append(r.names(), Input, Tmp, Build, Seed)
	t := parseTemplate(r.literal(n), known)
	for _, name := range t.names() {
		if !slices.Contains(known, name) {
			r.fail(n, "there is no placeholder {%s}%s (for the text itself, write {{%[1]s}})", name, Suggest(name, known))
		} else if why := r.unavailable(root, key, name); why != "" {
			r.fail(n, "%q cannot use {%s}: %s", key, name, why)
		}
	}
	return t
}

// unavailable says why a placeholder has no value in a command, if so.
func (r *reader) unavailable(root *node, key, name string) string {
	onInput := key == "generate" || key == "describe"
	a := r.Attribute(name)
	switch {
	case name == Input && root.get("inputs") == nil && root.get("generate") == nil:
		return `the spec has neither "inputs" nor "generate"`
	case name == Build && root.get("build") == nil:
		return `the spec has no "build"`
	case name == Tmp && key == "build":
		return "it is emptied for each run; write to {build}, which is kept"
	case onInput && (name == Build || r.Parameter(name) != nil):
		return "it runs once for an input, before a configuration is chosen"
	case onInput && a != nil && a.Origin == Printed:
		return `it is only known once "describe" has run`
	}
	return ""
}

// usage refuses what is declared and has no effect.
func (r *reader) usage(root *node) {
	for _, n := range root.get("parameters").items {
		conditions := slices.ContainsFunc(r.Parameters, func(p Parameter) bool {
			return slices.ContainsFunc(p.When, func(c problem.Condition) bool { return c.Parameter == n.key })
		})
		if !conditions && !r.Mentions(n.key) {
			r.fail(n, "the parameter %q has no effect: no command has the placeholder {%[1]s}", n.key)
		}
	}
	switch {
	case r.Inputs != nil && r.Generate != nil:
		r.fail(root.get("generate"), `a spec has either "inputs" or "generate"`)
	case r.Inputs != nil && !r.Mentions(Input):
		r.fail(root.get("inputs"), `the files are never used: put {input} into a command or into "stdin"`)
	case r.Describe != nil && len(r.Printed()) == 0:
		r.fail(root.get("describe"), `declare what "describe" prints under [attributes], such as lines = { type = "int" }`)
	}
}
