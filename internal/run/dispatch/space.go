package dispatch

import (
	"slices"
	"strconv"
	"strings"

	"github.com/attune/attune/internal/run/call"
)

// A space is a declaration without its type of call, so that the code that
// works on it is compiled once for all problems.
type space struct {
	name       string
	attributes []attribute
	algorithms []string
	parameters []Parameter
	finish     func(algorithm int)
	fallback   []Configuration
}

type attribute struct {
	name   string
	levels int
	values []string
}

// A choice is a complete configuration.
type choice struct {
	algorithm int
	values    []value // one for each parameter
}

// A value is a parameter's default unless it is in effect.
type value struct {
	n        int32 // every bound predictor holds hundreds
	inEffect bool
}

func (s *space) indexOf(parameter string) int {
	for i := range s.parameters {
		if s.parameters[i].Name == parameter {
			return i
		}
	}
	return -1
}

// complete gives defaults to the parameters that c lacks, and ignores settings
// that are unknown or not in effect, so that predictors survive added and renamed
// parameters. It fails on an unknown algorithm, or a value outside its domain.
func (s *space) complete(c Configuration) (choice, bool) {
	chosen := choice{slices.Index(s.algorithms, c.Algorithm), make([]value, len(s.parameters))}
	if chosen.algorithm < 0 {
		return chosen, false
	}
	for i := range s.parameters {
		p, v := &s.parameters[i], &chosen.values[i]
		n := p.Default
		v.inEffect = s.holds(p.When, &chosen)
		for _, given := range c.Settings {
			if v.inEffect && given.Name == p.Name {
				n = given.Value
			}
		}
		v.n = int32(n)
		if !p.allows(n) || int(v.n) != n {
			return chosen, false
		}
	}
	return chosen, true
}

func (s *space) mustComplete(c Configuration) choice {
	chosen, ok := s.complete(c)
	if !ok {
		panic("palgo: " + s.name + " has no such configuration of " + strconv.Quote(c.Algorithm))
	}
	return chosen
}

func (s *space) holds(conditions []Condition, c *choice) bool {
	for _, condition := range conditions {
		current := s.algorithms[c.algorithm]
		if condition.Parameter != algorithmParameter {
			i := s.indexOf(condition.Parameter)
			if !c.values[i].inEffect {
				return false
			}
			current = s.parameters[i].Values[c.values[i].n]
		}
		if !slices.Contains(condition.Values, current) {
			return false
		}
	}
	return true
}

// set puts a choice into the plan that the declaration was made for.
func (s *space) set(c *choice) {
	for i, v := range c.values {
		if p := &s.parameters[i]; p.Set != nil && (v.inEffect || p.Shared) {
			p.Set(int(v.n))
		}
	}
	if s.finish != nil {
		s.finish(c.algorithm)
	}
}

// parse reads a configuration as a predictor states it, such as
// "algorithm=radix bits=11". It is outdated unless all that it sets is in effect.
func (s *space) parse(text string) (chosen choice, outdated, ok bool) {
	c := Configuration{Settings: make([]Setting, 0, strings.Count(text, "="))}
	for field := range strings.FieldsSeq(text) {
		name, word, _ := strings.Cut(field, "=")
		word = strings.Trim(word, `"`)
		switch i := s.indexOf(name); {
		case name == algorithmParameter:
			c.Algorithm = word
		case i < 0:
			outdated = true
		default:
			c.Settings = append(c.Settings, Setting{name, s.parameters[i].parse(word)})
		}
	}
	chosen, ok = s.complete(c)
	for _, given := range c.Settings {
		outdated = outdated || !chosen.values[s.indexOf(given.Name)].inEffect
	}
	return chosen, outdated || !ok, ok
}

// words returns the names of the parameter's values, or nil for a number.
func (p *Parameter) words() []string {
	if p.Switch {
		return switchWords
	}
	return p.Values
}

var switchWords = []string{"false", "true"}

// parse returns the value that a word stands for, or else one outside the domain.
func (p *Parameter) parse(word string) int {
	if words := p.words(); words != nil {
		return slices.Index(words, word)
	}
	n, err := strconv.Atoi(word)
	if err != nil {
		return p.Least - 1
	}
	return n
}

// explain lists the parameters that are in effect.
func (s *space) explain(c *choice) []call.Parameter {
	all := []call.Parameter{{Name: algorithmParameter, Value: s.algorithms[c.algorithm]}}
	for i, v := range c.values {
		if !v.inEffect {
			continue
		}
		word := strconv.Itoa(int(v.n))
		if words := s.parameters[i].words(); words != nil {
			word = words[v.n]
		}
		all = append(all, call.Parameter{Name: s.parameters[i].Name, Value: word})
	}
	return all
}
