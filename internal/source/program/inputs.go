package program

import (
	"fmt"
	"hash/fnv"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/attune/attune/internal/run/finite"
	"github.com/attune/attune/internal/source/program/process"
	"github.com/attune/attune/internal/source/program/spec"
	"github.com/attune/attune/problem"
)

const (
	// maxFiles bounds the files that a spec's patterns may match.
	maxFiles = 20000
	// Where files are combined with drawn attributes, each is listed several
	// times, to give about drawnInputs inputs.
	drawnInputs = 256
	// stampedBytes is how much of an input file tells it from an earlier one of
	// its name and size.
	stampedBytes = 32 << 10
	// stampKey holds that digest in a recipe. No attribute has this name.
	stampKey = spec.Input
)

// scale returns the drawn attribute that the tuner knows as an input's size, if
// there is one. Small inputs then come first, and large ones are fewer.
func (p *Program) scale() *spec.Attribute {
	a := p.Attribute(spec.Size)
	if p.Inputs != nil || a == nil || a.Origin != spec.Drawn || a.Kind != problem.Int || !a.Log || !a.Bounded() {
		return nil
	}
	return a
}

func (p *Program) sizes(problem.Env) (least, greatest int64) {
	a := p.scale()
	if a == nil {
		return 1, 1
	}
	least, greatest = int64(a.Min), int64(a.Max)
	// A power of ten at the end would be a class of sizes by itself, and get as
	// many inputs as the half decade below it.
	if greatest > least && greatest%100 == 0 {
		greatest--
	}
	return least, greatest
}

// draw returns a value for each drawn attribute but the scale.
func (p *Program) draw(d problem.Draw) problem.Values {
	var recipe problem.Values
	for i := range p.Attributes {
		if a := &p.Attributes[i]; a.Origin == spec.Drawn && a != p.scale() {
			recipe = recipe.With(a.Name, drawValue(a, d.Rand))
		}
	}
	return recipe
}

func drawValue(a *spec.Attribute, rng *rand.Rand) problem.Value {
	if a.Listed != nil {
		return a.Listed[rng.IntN(len(a.Listed))]
	}
	end := a.Max
	if a.Kind == problem.Int {
		end++
	}
	x := a.Min + rng.Float64()*(end-a.Min)
	if a.Log {
		x = math.Exp(math.Log(a.Min) + rng.Float64()*(math.Log(end)-math.Log(a.Min)))
	}
	if a.Kind == problem.Int {
		x = math.Floor(x)
	} else if a.Max-a.Min > math.Abs(x)/100 {
		x = finite.Round(x, 6) // for people to read
	}
	return a.Value(min(max(x, a.Min), a.Max))
}

// drawn returns the drawn attributes of an input. One that was stored under an
// earlier spec may lack some, or have values that the program must not be given
// any more, and those are drawn again.
func (p *Program) drawn(in problem.Input) (values problem.Values, redrawn []string) {
	rng := in.Rand()
	for i := range p.Attributes {
		a := &p.Attributes[i]
		if a.Origin != spec.Drawn {
			continue
		}
		v := in.Recipe.Get(a.Name)
		if a == p.scale() {
			v = problem.IntValue(in.Size)
		}
		if a.Check(v) != nil || a.Listed != nil && !slices.Contains(a.Listed, v) {
			v, redrawn = drawValue(a, rng), append(redrawn, a.Name)
		}
		values = values.With(a.Name, v)
	}
	return values, redrawn
}

// files returns the inputs that the spec's files make.
func (p *Program) files() ([]problem.Input, error) {
	names, err := p.match(p.Inputs)
	if err != nil {
		return nil, err
	}
	copies := 1
	if slices.ContainsFunc(p.Attributes, func(a spec.Attribute) bool { return a.Origin == spec.Drawn }) {
		copies = max(1, drawnInputs/max(1, len(names)))
	}
	var inputs []problem.Input
	for _, name := range names {
		stamp, size, err := digest(process.Resolve(p.dir(), name), stampedBytes)
		if err != nil {
			return nil, err
		}
		seen := map[string]bool{}
		for i := range copies {
			h := fnv.New64a()
			fmt.Fprint(h, name, "\x00", i)
			in := problem.Input{Name: name, Source: name, Size: max(1, size), Seed: h.Sum64()}
			in.Recipe = p.draw(problem.Draw{Rand: in.Rand()}).WithEnum(stampKey, stamp)
			if text := in.Recipe.String(); !seen[text] {
				inputs, seen[text] = append(inputs, in), true
			}
		}
	}
	return inputs, nil
}
