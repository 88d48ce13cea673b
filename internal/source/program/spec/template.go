package spec

import (
	"regexp"
	"slices"
	"strings"

	"github.com/attune/attune/internal/lists"
)

// Bindings holds the arguments that each placeholder stands for. A parameter
// that is not in effect has no entry.
type Bindings map[string][]string

// A Template is text with placeholders. One that was not set is nil.
type Template []piece

// A piece is literal text, or the name in a placeholder.
type piece struct {
	text        string
	placeholder bool
}

// A Command is a program and its arguments.
type Command []argument

// An argument is one template, or a group that is passed whole or not at all.
type argument struct {
	templates []Template
	group     bool
}

var (
	braces = regexp.MustCompile(`\{\{[^{}]+\}\}|\$?\{[^{}]+\}`)
	// Braces around anything else belong to the program, as in awk or JSON.
	nameLike = regexp.MustCompile(`^[\pL_][\pL\pM\pN_.-]*$`)
)

// parseTemplate finds the placeholders in text: known names in braces, and
// whatever looks like a name. "{{name}}" stands for "{name}", and "${name}" is
// left to the program.
func parseTemplate(text string, known []string) Template {
	t, done := Template{}, 0
	add := func(p piece) {
		if p.text != "" {
			t = append(t, p)
		}
	}
	for _, at := range braces.FindAllStringIndex(text, -1) {
		match := text[at[0]:at[1]]
		if name := strings.Trim(match, "{}"); match[0] != '$' && (slices.Contains(known, name) || nameLike.MatchString(name)) {
			add(piece{text: text[done:at[0]]})
			done = at[1]
			if match[1] == '{' {
				add(piece{text: "{" + name + "}"})
			} else {
				add(piece{text: name, placeholder: true})
			}
		}
	}
	add(piece{text: text[done:]})
	return t
}

func (t Template) names() []string {
	var names []string
	for _, p := range t {
		if p.placeholder {
			names = append(names, p.text)
		}
	}
	return names
}

// lone reports whether t is one placeholder and nothing else.
func (t Template) lone() bool { return len(t) == 1 && t[0].placeholder }

// Literal returns the text of a template that has no placeholder.
func (t Template) Literal() (string, bool) {
	text, _ := t.Expand(nil)
	return text, len(t.names()) == 0
}

// Expand returns the text, in which several arguments are joined by spaces. It
// returns false if t is one word whose placeholders are all not in effect.
func (t Template) Expand(b Bindings) (string, bool) {
	var text strings.Builder
	var unbound, kept bool
	for _, p := range t {
		if !p.placeholder {
			text.WriteString(p.text)
			kept = kept || strings.ContainsAny(p.text, " \t\n")
			continue
		}
		arguments, bound := b[p.text]
		text.WriteString(strings.Join(arguments, " "))
		unbound, kept = unbound || !bound, kept || bound
	}
	return text.String(), kept || !unbound
}

// Path returns the file that t names, or "" if it is not set or not in effect.
func (t Template) Path(b Bindings) string {
	if text, ok := t.Expand(b); ok {
		return text
	}
	return ""
}

// Expand returns the program and its arguments.
func (c Command) Expand(b Bindings) []string {
	var all []string
	empty := func(name string) bool { return len(b[name]) == 0 }
	for _, a := range c {
		if a.group && slices.ContainsFunc(Command{a}.names(), empty) {
			continue
		}
		for _, t := range a.templates {
			if t.lone() {
				all = append(all, b[t[0].text]...)
			} else if text, ok := t.Expand(b); ok {
				all = append(all, text)
			}
		}
	}
	return all
}

// Templates returns the arguments, with groups laid flat.
func (c Command) Templates() []Template {
	return slices.Concat(lists.Map(c, func(a argument) []Template { return a.templates })...)
}

func (c Command) names() []string { return slices.Concat(c.Templates()...).names() }

// Mentions reports whether c has the placeholder.
func (c Command) Mentions(name string) bool { return slices.Contains(c.names(), name) }

// Environment returns the spec's variables as NAME=value.
func (s *Spec) Environment(b Bindings) []string {
	var all []string
	for _, v := range s.Env {
		if text, ok := v.Value.Expand(b); ok {
			all = append(all, v.Name+"="+text)
		}
	}
	return all
}

// Mentions reports whether a command, a variable or a redirection has the
// placeholder.
func (s *Spec) Mentions(name string) bool {
	others := argument{templates: []Template{s.Stdin, s.Stdout}}
	for _, v := range s.Env {
		others.templates = append(others.templates, v.Value)
	}
	return slices.Concat(s.Command, s.Build, s.Check, s.Describe, s.Generate, Command{others}).Mentions(name)
}
