package campaign

import (
	"cmp"
	"context"
	"math"
	"slices"
	"time"

	"github.com/attune/attune/internal/measure/worker"
	"github.com/attune/attune/internal/source/workload"
	"github.com/attune/attune/internal/table/verdict"
	"github.com/attune/attune/problem"
)

const (
	// Recipes are tried at up to fittingSize: first drawnRecipes at random, then
	// mixtures of the nearest with new ones.
	fittingSize                = 1 << 17
	drawnRecipes, mixedRecipes = 200, 600
	leastRecipes               = 16 // of each, however short the time
	fittingSeeds               = 5
	// A call is tuned on up to hotInputs, so that what is found does not hang on one
	// recipe. Its rules cover the attributes of up to hotPoints.
	hotInputs, hotPoints = 3, 24
	// bytesForElement is more than any problem needs for a unit of size, with all copies.
	bytesForElement = 1024
)

// A Hot is a recorded call that is being tuned.
type Hot struct {
	*workload.Call
	// Inputs stand for it, under any seeds. It cannot be tuned without.
	Inputs []problem.Input
	// Rules holds what was found, if anything.
	Rules []verdict.Rule
	// made holds the attributes of the inputs under some seeds.
	made []worker.Attributes
	// confirmed holds the race that the rules' configuration won.
	confirmed []verdict.Pair
}

// CallSeconds returns the mean time of one call.
func (h *Hot) CallSeconds() float64 { return h.Seconds / float64(h.Count) }

// points returns the readings of the inputs that were made, and of the recorded ones.
func (h *Hot) points() (all [][]float64) {
	for _, a := range h.made {
		all = append(all, a.Values)
	}
	return append(all, h.Points...)
}

// Imitate finds the inputs that stand for a hot call: the very same if its problem
// can tell, else parts of the user's column that it sorted, else inputs with its
// attributes. Where there are none, it sets WhyNot.
func (c *Campaign) Imitate(ctx context.Context, h *Hot, inUse *verdict.Tree, until time.Time) error {
	return c.step(ctx, func() error {
		p, points := c.Space.Problem, hotPoints
		switch _, greatest := p.Sizes(c.Env); {
		case p.FromCall != nil:
			in, err := p.FromCall(h.Kind.Fields, c.Env)
			if err != nil {
				h.WhyNot = err.Error()
				return nil
			}
			h.Inputs, points = []problem.Input{in}, 1
		case h.Size > max(greatest+greatest/2, c.Env.Memory/bytesForElement):
			h.WhyNot = "it is too large to make in the memory here"
			return nil
		default:
			f := &fitting{Campaign: c, ctx: ctx, hot: h, inUse: inUse, centre: workload.Centre(h.Points)}
			h.Inputs = f.nearest(until)
		}
		for i := 0; len(h.Inputs) > 0 && i < points && (i < len(h.Inputs) || time.Now().Before(until)); i++ {
			if a, ok := c.attributesOf(ctx, c.fresh(h.Inputs, i)); ok {
				h.made = append(h.made, a)
			}
		}
		if len(h.made) == 0 {
			h.Inputs, h.WhyNot = nil, "no input like it could be made; give its column with --data"
		}
		return ctx.Err()
	})
}

// fresh returns one of some inputs, in turn, under a new seed.
func (c *Campaign) fresh(inputs []problem.Input, turn int) problem.Input {
	in := inputs[turn%len(inputs)]
	in.Seed = c.rng.Uint64()
	return in
}

// attributesOf reports false for an input that cannot be made.
func (c *Campaign) attributesOf(ctx context.Context, in problem.Input) (worker.Attributes, bool) {
	made, err := c.Worker.Make(ctx, c.Space.Problem, in)
	if err == nil {
		err = made.Describe(ctx)
	}
	return made.Attributes, err == nil
}

// like returns a new input with a hot call's size and options: a part of a column,
// unless that is nil, and otherwise of any pattern.
func (c *Campaign) like(h *Hot, size int64, column *Column) (in problem.Input, ok bool) {
	d := problem.Draw{Env: c.Env, Rand: c.rng, Size: size, Role: problem.Validation}
	if column == nil {
		in, ok = problem.Input{Recipe: c.Space.Problem.Draw(d), Size: size, Seed: c.rng.Uint64()}, true
	} else {
		in, ok = c.cut(*column, d)
	}
	// A setting that has the name of a free attribute gives that attribute.
	centre := workload.Centre(h.Points)
	for i, r := range c.Space.Problem.Readings() {
		a := c.Space.Problem.Attributes[r.Attribute]
		if a.Name == "processors" {
			centre[i] = min(centre[i], float64(c.Env.Processors))
		}
		if v := a.Value(centre[i]); r.Level == 0 && v.Kind() == in.Recipe.Get(a.Name).Kind() {
			in.Recipe = in.Recipe.With(a.Name, v)
		}
	}
	return in, ok
}

// A fitting looks for inputs with the attributes of a hot call.
type fitting struct {
	*Campaign
	ctx    context.Context
	hot    *Hot
	inUse  *verdict.Tree
	centre []float64
}

// A fit is an input, with the centre of its readings under some seeds.
type fit struct {
	input  problem.Input
	centre []float64
	// distance is that from the call, of which penalty is for what [workload.Distance] leaves out.
	distance, penalty float64
}

// try makes an input under some seeds. One for which the predictor chooses otherwise
// than for the call would be tuned against the wrong rival, and counts as farther.
func (f *fitting) try(in problem.Input, seeds int) fit {
	spec, tried := &f.Space.Problem.Spec, fit{input: in}
	var points [][]float64
	for range seeds {
		a, ok := f.attributesOf(f.ctx, f.fresh([]problem.Input{in}, 0))
		if !ok {
			return fit{input: in, distance: math.Inf(1)}
		}
		if column := workload.SizeColumn(spec); column >= 0 {
			a.Values[column] = float64(f.hot.Size)
		}
		choice := f.inUse.Choice(a.Values)
		if !slices.ContainsFunc(f.hot.Points, func(point []float64) bool { return f.inUse.Choice(point) == choice }) {
			tried.penalty += workload.Alike / 2 / float64(seeds)
		}
		if !f.sameOptions(a.Values) {
			tried.penalty += 2 * workload.Alike / float64(seeds)
		}
		points = append(points, a.Values)
	}
	tried.centre = workload.Centre(points)
	tried.distance = workload.Distance(spec, f.centre, tried.centre) + tried.penalty
	return tried
}

// sameOptions reports whether an input's flags are as in some recorded call.
func (f *fitting) sameOptions(values []float64) bool {
	p := f.Space.Problem
	for column, r := range p.Readings() {
		same := func(point []float64) bool { return point[column] == values[column] || math.IsNaN(point[column]) }
		if p.Attributes[r.Attribute].Kind == problem.Bool && !slices.ContainsFunc(f.hot.Points, same) {
			return false
		}
	}
	return true
}

func byDistance(a, b fit) int { return cmp.Compare(a.distance, b.distance) }

// nearest returns the inputs that are near enough, at the call's size.
func (f *fitting) nearest(until time.Time) (inputs []problem.Input) {
	size := min(f.hot.Size, fittingSize)
	if inputs := f.fromColumns(size); inputs != nil {
		return inputs
	}
	var best []fit
	consider := func(in problem.Input) {
		best = append(best, f.try(in, 1))
		slices.SortStableFunc(best, byDistance)
		best = best[:min(len(best), 3*hotInputs)]
	}
	start := time.Now()
	within := func(share float64) bool {
		return f.ctx.Err() == nil && time.Since(start).Seconds() < share*until.Sub(start).Seconds()
	}
	for i := 0; i < leastRecipes || i < drawnRecipes && within(0.3); i++ {
		in, _ := f.like(f.hot, size, nil)
		consider(in)
	}
	for i := 0; i < leastRecipes || i < mixedRecipes && within(0.75); i++ {
		in, _ := f.like(f.hot, size, nil)
		in.Recipe = f.mix(best[f.rng.IntN(len(best))].input.Recipe, in.Recipe)
		if !slices.ContainsFunc(best, func(known fit) bool { return known.input.Recipe.Equal(in.Recipe) }) {
			consider(in)
		}
	}
	// The nearest of many tries were partly lucky.
	for i := range best {
		best[i] = f.try(best[i].input, fittingSeeds)
	}
	slices.SortStableFunc(best, byDistance)
	for _, near := range best[:hotInputs] {
		if near.distance < workload.Alike {
			near.input.Size = f.hot.Size
			inputs = append(inputs, near.input)
		}
	}
	return inputs
}

// fromColumns returns inputs from the user's columns that the call was on, in about the
// shares that it was on each, or nil if none is like it.
func (f *fitting) fromColumns(size int64) (inputs []problem.Input) {
	var near []fit
	for i := range f.Columns {
		length, best := int64(f.Columns[i].Data.Len()), fit{distance: workload.Alike}
		var recipes []problem.Values
		// Its recipe may have settings that only some draws get right.
		for tries := 0; tries < 12 && length >= f.hot.Size*3/4; tries++ {
			in, ok := f.like(f.hot, size, &f.Columns[i])
			if !ok || slices.ContainsFunc(recipes, in.Recipe.Equal) {
				continue
			}
			recipes = append(recipes, in.Recipe)
			best = slices.MinFunc([]fit{best, f.try(in, fittingSeeds)}, byDistance)
		}
		if best.centre != nil {
			best.input.Size = min(f.hot.Size, length)
			near = append(near, best)
		}
	}
	if len(near) == 0 {
		return nil
	}
	var nearest []problem.Input // for each recorded call
	for _, point := range f.hot.Points {
		for i := range near {
			near[i].distance = workload.Distance(&f.Space.Problem.Spec, point, near[i].centre) + near[i].penalty
		}
		nearest = append(nearest, slices.MinFunc(near, byDistance).input)
	}
	slices.SortFunc(nearest, func(a, b problem.Input) int { return cmp.Compare(a.Column, b.Column) })
	for i := range hotInputs {
		inputs = append(inputs, nearest[(2*i+1)*len(nearest)/(2*hotInputs)])
	}
	return inputs
}

// mix returns a recipe with some settings of another. Those that are zero had no part
// in the first, and may be needed now.
func (f *fitting) mix(recipe, other problem.Values) problem.Values {
	for name, v := range other.All() {
		own := recipe.Get(name)
		unused := own.Kind() != problem.Enum && own.Kind() != problem.Bool && own.Float() == 0
		if unused || f.rng.IntN(4) == 0 && (v.Float() != 0 || v.Kind() == problem.Enum || v.Kind() == problem.Bool) {
			recipe = recipe.With(name, v)
		}
	}
	return recipe
}
