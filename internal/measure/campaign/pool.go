package campaign

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/attune/attune/internal/measure/bayes"
	"github.com/attune/attune/internal/table"
	"github.com/attune/attune/problem"
)

const (
	// The model chooses among up to mostDrawn drawn inputs, or mostListed listed ones.
	mostDrawn, mostListed = 128, 384
	// Drawn inputs that differ only in their seeds are kept up to seedsPerInput.
	// Drawing ends after so many in a row that were not.
	seedsPerInput, mostSurplus = 4, 8
	// Finding their attributes takes at most one part in poolShare of the budget.
	poolShare = 8
	// An input is run on once affordableRuns on it seem to fit in the time left.
	affordableRuns = 8
)

// A poolInput is an input that the model can choose, under one or more seeds.
type poolInput struct {
	bayes.Input
	seeds []*table.Observation
	// started counts each configuration's runs. Its repeats take the seeds in turn,
	// so that first runs are all compared under the same.
	started map[*table.Configuration]int
	// quickest is the least time that a good run took, or 0.
	quickest time.Duration
}

func (p *poolInput) size() int64 { return p.seeds[0].Input.Size }

// A pool holds the inputs of a search, the smallest first.
type pool struct {
	inputs []*poolInput
	byKey  map[table.ModelKey]*poolInput
}

// add reports whether there was room for o's input.
func (p *pool) add(space *table.Space, o *table.Observation) bool {
	in := space.ModelInput(o)
	alike := p.byKey[table.ModelKeyOf(in)]
	if alike == nil {
		alike = &poolInput{Input: in, started: map[*table.Configuration]int{}}
		p.inputs, p.byKey[table.ModelKeyOf(in)] = append(p.inputs, alike), alike
	}
	if len(alike.seeds) == seedsPerInput {
		return false
	}
	alike.seeds = append(alike.seeds, o)
	return true
}

// remove takes an input out.
func (p *pool) remove(in problem.Input) {
	for _, alike := range p.inputs {
		alike.seeds = slices.DeleteFunc(alike.seeds, func(o *table.Observation) bool { return table.KeyOf(o.Input) == table.KeyOf(in) })
	}
	p.inputs = slices.DeleteFunc(p.inputs, func(alike *poolInput) bool { return len(alike.seeds) == 0 })
}

// upTo returns the inputs up to a size, and in any case those of the least size class.
func (p *pool) upTo(size float64) []bayes.Input {
	var inputs []bayes.Input
	for _, in := range p.inputs {
		if float64(in.size()) <= size || table.ClassOf(in.size()) == table.ClassOf(p.inputs[0].size()) {
			inputs = append(inputs, in.Input)
		}
	}
	return inputs
}

// fillPool finds the attributes of the listed training inputs or of new drawn ones,
// of up to most unless that is 0, and of at least one whatever the time.
func (c *Campaign) fillPool(ctx context.Context, most int, until time.Time) (*pool, error) {
	p := &pool{byKey: map[table.ModelKey]*poolInput{}}
	listed, _ := c.Listed()
	wanted := min(len(listed), cmp.Or(most, mostListed))
	if c.Space.Draws {
		wanted = cmp.Or(most, mostDrawn)
	}
	for i, surplus := 0, 0; surplus < mostSurplus && len(p.inputs) < wanted && (c.Space.Draws || i < len(listed)); i++ {
		var in problem.Input
		if c.Space.Draws {
			in = c.draw(c.schedule, c.schedule.anyClass(c.rng), problem.Training, c.rng)
		} else {
			in = listed[i]
		}
		o := &table.Observation{Input: in}
		if known := c.Observed(in); known != nil {
			o.Attributes = known.Attributes
		} else if i > 0 && time.Now().After(until) {
			surplus++
			continue
		} else if opened, err := c.Worker.Open(ctx, c.Space.Problem, in, nil); err == nil {
			o.Attributes = opened.Attributes
		} else {
			return nil, err
		}
		surplus++
		if p.add(c.Space, o) {
			surplus = 0
		}
	}
	slices.SortStableFunc(p.inputs, func(a, b *poolInput) int { return cmp.Compare(a.size(), b.size()) })
	return p, nil
}
