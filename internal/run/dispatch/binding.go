package dispatch

import (
	"math"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/attune/attune/internal/run/call"
	"github.com/attune/attune/internal/run/noescape"
	"github.com/attune/attune/internal/run/registry"
)

// A binding is a [Bound] without its plans. It is never changed once in use.
type binding struct {
	space    *space
	from     *registry.Entry // nil if no predictor is usable
	outdated bool
	columns  []column
	choices  []choice
	// These hold indices into choices. Every ranking ends with the fallback.
	// defaults holds each algorithm at its defaults, for when one is forced that
	// the predictor does not rank.
	rankings           [][]int32
	fallback, defaults []int32
}

// A column says where to find what a predictor asks for.
type column struct {
	attribute, level int
	// codes turns the declaration's index of an enum value into the
	// predictor's, or into NaN for a value that the predictor never saw.
	codes []float64
}

// bind looks up the names of the first usable one of a problem's predictors.
func (s *space) bind(candidates []*registry.Entry) binding {
	b := binding{space: s, choices: make([]choice, 0, len(s.fallback)+len(s.algorithms))}
	for _, c := range s.fallback {
		b.fallback = append(b.fallback, b.add(s.mustComplete(c)))
	}
	for _, algorithm := range s.algorithms {
		b.defaults = append(b.defaults, b.add(s.mustComplete(Use(algorithm))))
	}
	b.from = registry.First(candidates, b.adopt)
	return b
}

func (b *binding) add(c choice) int32 {
	b.choices = append(b.choices, c)
	return int32(len(b.choices) - 1)
}

// adopt fills b from p, unless p asks for an attribute that no longer exists or
// none of its configurations does.
func (b *binding) adopt(p *registry.Predictor) bool {
	if p.Choose == nil {
		return false
	}
	columns := make([]column, len(p.Attributes))
	for i, text := range p.Attributes {
		c, found := b.space.findColumn(text)
		if !found && text != "" {
			return false
		}
		columns[i] = c
	}
	const gone = -1
	places, before, outdated := make([]int32, len(p.Configurations)), len(b.choices), false
	b.choices = slices.Grow(b.choices, len(places))
	for i, text := range p.Configurations {
		c, old, ok := b.space.parse(text)
		places[i], outdated = gone, outdated || old
		if ok {
			places[i] = b.add(c)
		}
	}
	if len(b.choices) == before {
		return false
	}
	b.columns, b.outdated = columns, outdated
	b.rankings = make([][]int32, 0, len(p.Rankings))
	for _, order := range p.Rankings {
		ranking := make([]int32, 0, len(order)+len(b.fallback))
		for _, i := range order {
			if int(i) < len(places) && places[i] != gone {
				ranking = append(ranking, places[i])
			}
		}
		b.rankings = append(b.rankings, append(ranking, b.fallback...))
	}
	return true
}

// findColumn looks up one of [registry.Predictor.Attributes].
func (s *space) findColumn(text string) (column, bool) {
	text, values, isEnum := strings.Cut(text, ":")
	name, levelText, sampled := strings.Cut(text, "@")
	i := slices.IndexFunc(s.attributes, func(a attribute) bool { return a.name == name })
	if i < 0 || isEnum != (len(s.attributes[i].values) > 0) {
		return column{}, false
	}
	level := 1
	if sampled {
		var err error
		if level, err = strconv.Atoi(levelText); err != nil {
			return column{}, false
		}
	}
	c := column{attribute: i, level: min(max(level, 1), s.attributes[i].levels)}
	known := strings.Split(values, ",")
	for _, v := range s.attributes[i].values {
		code := math.NaN()
		if j := slices.Index(known, v); j >= 0 {
			code = float64(j)
		}
		c.codes = append(c.codes, code)
	}
	return c, true
}

// choose is [Problem.Choose] in terms of indices, into the attributes and into
// b.choices.
func (b *binding) choose(o *call.Options, attribute func(index, level int) float64, applies func(int) bool) int {
	if o.Sample != nil {
		b.space.sample(o.Sample, attribute)
	}
	if o.Explain != nil {
		return b.explain(o, attribute, applies)
	}
	return b.first(b.rank(attribute), o.Algorithm, applies)
}

// sample computes every attribute at every level, if that is wanted of this problem.
func (s *space) sample(into *call.Sample, attribute func(index, level int) float64) {
	if into.Problem != s.name || into.Taken.Swap(true) {
		return
	}
	start := time.Now()
	for i, a := range s.attributes {
		for level := min(1, a.levels); level <= a.levels; level++ {
			into.Attributes = append(into.Attributes, a.withValue(level, attribute(i, level)))
		}
	}
	into.Took = time.Since(start)
}

func (a *attribute) withValue(level int, value float64) call.Attribute {
	known := call.Attribute{Name: a.name, Level: level, Value: value}
	if value >= 0 && value < float64(len(a.values)) {
		known.Enum = a.values[int(value)]
	}
	return known
}

func (b *binding) explain(o *call.Options, attribute func(index, level int) float64, applies func(int) bool) int {
	var asked []call.Attribute
	ranking := b.rank(func(index, level int) float64 {
		a := b.space.attributes[index].withValue(level, attribute(index, level))
		asked = append(asked, a)
		return a.Value
	})
	chosen := b.first(ranking, o.Algorithm, applies)
	c := &b.choices[chosen]
	*o.Explain = call.Decision{
		Problem: b.space.name, Algorithm: b.space.algorithms[c.algorithm], Workers: 1,
		Parameters: b.space.explain(c), Attributes: asked, Model: b.from.Describe(b.outdated),
	}
	return chosen
}

// rank returns the choices for a call, best first.
func (b *binding) rank(attribute func(index, level int) float64) []int32 {
	if b.from == nil {
		return b.fallback
	}
	ask := func(i int) float64 {
		c := &b.columns[i]
		v := attribute(c.attribute, c.level)
		if c.codes != nil && v >= 0 {
			return c.codes[int(v)]
		}
		return v
	}
	i := b.from.Choose(*noescape.Pointer(&ask))
	runtime.KeepAlive(ask)
	if uint(i) >= uint(len(b.rankings)) {
		return b.fallback
	}
	return b.rankings[i]
}

func (b *binding) first(ranking []int32, forced string, applies func(int) bool) int {
	if forced != "" {
		algorithm := slices.Index(b.space.algorithms, forced)
		for _, list := range [...][]int32{ranking, b.defaults} {
			for _, i := range list {
				if b.choices[i].algorithm == algorithm && applies(int(i)) {
					return int(i)
				}
			}
		}
	}
	for _, i := range ranking {
		if applies(int(i)) {
			return int(i)
		}
	}
	return int(ranking[len(ranking)-1])
}
