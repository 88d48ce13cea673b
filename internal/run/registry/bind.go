package registry

import (
	"math"
	"slices"
	"strconv"
	"strings"
)

// A column says where a dispatcher finds what a predictor asks for.
type column struct {
	attribute, level int
	// codes turns the dispatcher's index of an enum value into the
	// predictor's, or into NaN for a value that the predictor never saw.
	codes []float64
}

// findColumn looks up one of Predictor.Attributes.
func findColumn(attributes []Attribute, text string) (column, bool) {
	text, values, isEnum := strings.Cut(text, ":")
	name, levelText, sampled := strings.Cut(text, "@")
	i := slices.IndexFunc(attributes, func(a Attribute) bool { return a.Name == name })
	if i < 0 || isEnum != (len(attributes[i].Values) > 0) {
		return column{}, false
	}
	c := column{attribute: i, level: min(1, attributes[i].Levels)}
	if sampled {
		level, err := strconv.Atoi(levelText)
		if err != nil {
			return column{}, false
		}
		c.level = min(max(level, 1), attributes[i].Levels)
	}
	known := strings.Split(values, ",")
	for _, v := range attributes[i].Values {
		code := math.NaN()
		if j := slices.Index(known, v); j >= 0 {
			code = float64(j)
		}
		c.codes = append(c.codes, code)
	}
	return c, true
}

// refresh binds the predictor to use. The caller holds the registry's lock.
func (s *Slot[P]) refresh() {
	candidates := entriesOf(s.Problem)
	if old := s.bound.Load(); old != nil && slices.Equal(old.among, candidates) {
		return
	}
	b := &Bound[P]{among: candidates}
	for _, text := range s.Fallback {
		c := s.Choice(text)
		if c == nil {
			panic("palgo: the fallback " + strconv.Quote(text) + " of " + s.Problem + " does not exist")
		}
		b.fallback = append(b.fallback, c)
	}
	for _, name := range s.Algorithms {
		b.defaults = append(b.defaults, s.Choice("algorithm="+name))
	}
	b.from = First(candidates, func(p *Predictor) bool { return s.bind(b, p) })
	s.bound.Store(b)
}

// bind fills b from p, unless p asks for an attribute that no longer exists or
// none of its configurations does.
func (s *Slot[P]) bind(b *Bound[P], p *Predictor) bool {
	columns := make([]column, len(p.Attributes))
	for i, text := range p.Attributes {
		var ok bool
		if columns[i], ok = findColumn(s.Attributes, text); !ok && text != "" {
			return false
		}
	}
	choices := make([]*Choice[P], len(p.Configurations))
	some, outdated := false, false
	for i, text := range p.Configurations {
		choices[i] = s.Choice(text)
		some = some || choices[i] != nil
		outdated = outdated || choices[i] == nil || choices[i].outdated
	}
	if !some || p.Choose == nil {
		return false
	}
	b.columns, b.choose, b.outdated = columns, p.Choose, outdated
	for _, order := range p.Rankings {
		ranking := make([]*Choice[P], 0, len(order)+len(b.fallback))
		for _, i := range order {
			if int(i) < len(choices) && choices[i] != nil {
				ranking = append(ranking, choices[i])
			}
		}
		b.rankings = append(b.rankings, append(ranking, b.fallback...))
	}
	return true
}
