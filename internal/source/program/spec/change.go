package spec

import (
	"cmp"
	"slices"
	"strings"

	"github.com/attune/attune/internal/lists"
	"github.com/attune/attune/problem"
)

// Change names the key of s whose change since old keeps old's measurements from
// holding for it, or returns "". They hold where attributes and parameters were
// added or removed, together with the arguments that pass them, or in place of
// arguments that were their defaults.
func (s *Spec) Change(old *Spec) string {
	switch {
	case s.Revision != old.Revision:
		return "revision"
	case s.Fitness.Name != old.Fitness.Name:
		return "fitness"
	case s.Accuracy != nil && (old.Accuracy == nil || s.Accuracy.Metric != old.Accuracy.Metric || s.Accuracy.Sign != old.Accuracy.Sign):
		return "accuracy"
	case s.NotApplicable != old.NotApplicable:
		return "not_applicable"
	}
	theirs := old.parts()
	for i, ours := range s.parts() {
		// What prints a new attribute has to change.
		excused := ours.key == "describe" && !slices.Equal(s.Printed(), old.Printed())
		if !excused && !alike(s.words(ours.templates, old), old.words(theirs[i].templates, s)) {
			return ours.key
		}
	}
	return cmp.Or(s.changedValue(old), old.changedValue(s))
}

// Extends reports whether s has an attribute, a parameter or a value that old
// lacks.
func (s *Spec) Extends(old *Spec) bool {
	return slices.ContainsFunc(s.fields(), func(f domain) bool {
		was, ok := old.field(f.Name)
		return !ok || len(lists.Without(f.Values, was.Values...)) > 0
	})
}

// Printed returns the names of the attributes that Describe prints, in order.
func (s *Spec) Printed() []string {
	printed := lists.Filter(s.Attributes, func(a Attribute) bool { return a.Origin == Printed })
	return lists.Distinct(lists.Map(printed, func(a Attribute) string { return a.Name }))
}

// changedValue names a field that both have, and that means something else now.
func (s *Spec) changedValue(other *Spec) string {
	for _, ours := range s.fields() {
		theirs, shared := other.field(ours.Name)
		if !shared {
			continue
		}
		if theirs.Kind != ours.Kind || (s.Parameter(ours.Name) == nil) != (other.Parameter(ours.Name) == nil) {
			return ours.Name
		}
		for v, arguments := range ours.arguments {
			was, listed := theirs.arguments[v]
			if listed && !slices.Equal(arguments, was) || !listed && v.Kind() == problem.Bool {
				return ours.Name
			}
		}
	}
	return ""
}

// A part is the text under one key that decides what runs.
type part struct {
	key       string
	templates []Template
}

func (s *Spec) parts() []part {
	var env []Template
	for _, v := range s.Env {
		env = append(env, append(Template{{text: v.Name + "="}}, v.Value...))
	}
	return []part{
		{"command", s.Command.Templates()}, {"build", s.Build.Templates()}, {"check", s.Check.Templates()},
		{"generate", s.Generate.Templates()}, {"describe", s.Describe.Templates()},
		{"stdin", []Template{s.Stdin}}, {"stdout", []Template{s.Stdout}}, {"env", env},
	}
}

// A word is an argument, or a word of a script, as another spec sees it.
type word struct {
	// text has the parameters that the other spec lacks at their defaults.
	text string
	// optional says that it only passes what the other spec lacks, and wild
	// that it is an attribute, in whose place the other may have any value.
	optional, wild bool
}

// words splits templates into words, to be compared with those of other.
func (s *Spec) words(templates []Template, other *Spec) []word {
	var starts problem.Values
	for _, p := range s.Parameters {
		starts = starts.With(p.Name, p.Start())
	}
	defaults, shared := s.Bind(problem.Values{}, starts), append(other.names(), Input, Tmp, Build, Seed)
	var all []word
	for _, t := range templates {
		for _, w := range t.fields() {
			b, own := Bindings{}, 0
			for _, name := range w.names() {
				b[name] = []string{"\x00" + name + "\x00"}
				if !slices.Contains(shared, name) {
					own++
					if arguments, ok := defaults[name]; ok {
						b[name] = arguments
					}
				}
			}
			optional := own > 0 && own == len(w.names())
			text, _ := w.Expand(b)
			if n := len(all); optional && n > 0 && isOption(all[n-1].text) && !isOption(text) && text != "" {
				all[n-1].optional = true
			}
			for field := range strings.FieldsSeq(text) {
				all = append(all, word{field, optional, optional && strings.Contains(field, "\x00")})
			}
		}
	}
	return all
}

// fields splits t at the white space in its text.
func (t Template) fields() []Template {
	all := []Template{nil}
	for _, p := range t {
		texts := []string{p.text}
		if !p.placeholder {
			texts = strings.Split(strings.NewReplacer("\t", " ", "\n", " ").Replace(p.text), " ")
		}
		for i, text := range texts {
			if i > 0 {
				all = append(all, nil)
			}
			all[len(all)-1] = append(all[len(all)-1], piece{text, p.placeholder})
		}
	}
	return all
}

// matches reports whether w can stand where the other spec has text.
func (w word) matches(text string) bool {
	if !w.wild {
		return w.text == text
	}
	prefix, _, _ := strings.Cut(w.text, "\x00")
	return strings.HasPrefix(text, prefix) && !strings.Contains(text, "\x00") && isOption(text) == isOption(w.text)
}

// alike reports whether leaving out optional words can make a and b match.
func alike(a, b []word) bool {
	failed := map[[2]int]bool{}
	var from func(i, j int) bool
	from = func(i, j int) bool {
		if failed[[2]int{i, j}] {
			return false
		}
		failed[[2]int{i, j}] = true // or else the search is over
		return i == len(a) && j == len(b) ||
			i < len(a) && j < len(b) && (a[i].matches(b[j].text) || b[j].matches(a[i].text)) && from(i+1, j+1) ||
			i < len(a) && a[i].optional && from(i+1, j) ||
			j < len(b) && b[j].optional && from(i, j+1)
	}
	return from(0, 0)
}
