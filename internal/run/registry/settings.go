package registry

import (
	"slices"
	"strconv"
	"strings"

	"github.com/attune/attune/internal/run/call"
)

// Settings is a configuration on its way from text to a dispatcher's plan.
//
// A parameter that the text lacks takes its default, and one that nobody asks
// for is ignored, so that predictors survive added and renamed parameters. A
// value outside its domain makes the whole configuration unusable.
type Settings struct {
	given []call.Parameter
	used  []call.Parameter
	bad   bool
}

func parseSettings(text string) *Settings {
	s := new(Settings)
	for _, field := range strings.Fields(text) {
		name, value, ok := strings.Cut(field, "=")
		s.bad = s.bad || !ok
		s.given = append(s.given, call.Parameter{Name: name, Value: strings.Trim(value, `"`)})
	}
	return s
}

// take returns the text of a parameter, and notes it for Explain.
func (s *Settings) take(name, otherwise string) string {
	p := call.Parameter{Name: name, Value: otherwise}
	for _, given := range s.given {
		if given.Name == name {
			p = given
		}
	}
	if !slices.Contains(s.used, p) {
		s.used = append(s.used, p)
	}
	return p.Value
}

// unused reports whether the text sets a parameter that nobody asked for.
func (s *Settings) unused() bool {
	return slices.ContainsFunc(s.given, func(p call.Parameter) bool { return !slices.Contains(s.used, p) })
}

// Int returns an int parameter between least and most, by default def.
func (s *Settings) Int(name string, def, least, most int) int {
	n, err := strconv.Atoi(s.take(name, strconv.Itoa(def)))
	if err != nil || n < least || n > most {
		s.bad = true
		return def
	}
	return n
}

// Bool returns a bool parameter, by default def.
func (s *Settings) Bool(name string, def bool) bool {
	b, err := strconv.ParseBool(s.take(name, strconv.FormatBool(def)))
	s.bad = s.bad || err != nil
	return b
}

// Enum returns the index of an enum parameter among values, by default def.
func (s *Settings) Enum(name string, def int, values ...string) int {
	i := slices.Index(values, s.take(name, values[def]))
	if i < 0 {
		s.bad = true
		return def
	}
	return i
}
