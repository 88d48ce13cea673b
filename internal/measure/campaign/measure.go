package campaign

import (
	"context"
	"slices"

	"github.com/attune/attune/internal/measure/race"
	"github.com/attune/attune/internal/measure/worker"
	"github.com/attune/attune/internal/table"
	"github.com/attune/attune/problem"
)

// A racePlan says who races on an input, and how.
type racePlan struct {
	// Those of the candidates that are not in the field only get a result if
	// they do not apply, or amount to one that is.
	candidates, field []*table.Configuration
	// more returns configurations to add, once the attributes are known. They
	// stay in the race to its end, so that each is timed as often as the others.
	more   func(o *table.Observation, applies func(*table.Configuration) bool) []*table.Configuration
	extras []worker.Contestant
	rules  race.Rules
	// long says that one call is known to need neither a batch nor a warm-up.
	long bool
	// unrecorded says that its results are not to be kept.
	unrecorded bool
}

// measure runs a race on an input. It returns the results of the extras apart.
func (c *Campaign) measure(ctx context.Context, in problem.Input, role problem.Role, plan racePlan) (*table.Observation, []*worker.Result, error) {
	var pilots []problem.Configuration
	if !plan.long {
		pilots = table.ValuesOf(plan.candidates)
	}
	opened, err := c.Worker.Open(ctx, c.Space.Problem, in, pilots)
	if err != nil {
		return nil, nil, err
	}
	if c.Space.Default != nil && (role == problem.Validation || !c.Space.Draws) {
		opened.Spared = &c.Space.Default.Values
	}
	field, rules, err := plan.enter(ctx, opened, &table.Observation{Input: in, Attributes: opened.Attributes})
	if err != nil {
		return nil, nil, err
	}
	var o *table.Observation
	var first *worker.Result
	observation := func(results []*worker.Result) *table.Observation {
		if results[0] != first { // the race has started anew
			o, first = &table.Observation{Input: in, Role: role, Attributes: opened.Attributes}, results[0]
		}
		o.Results = map[*table.Configuration]*worker.Result{}
		for i, configuration := range field {
			if r := results[i]; r.Status != problem.OK || len(r.Fitness) > 0 {
				o.Results[configuration] = r
			}
		}
		return o
	}
	results, err := c.race(ctx, opened, append(configured(field), plan.extras...), rules, func(results []*worker.Result) error {
		if plan.unrecorded {
			return nil
		}
		return c.Recorder.Racing(func() *table.Observation { return observation(results) })
	})
	if err != nil {
		return nil, nil, err
	}
	return observation(results), results[len(field):], nil
}

// enter returns all configurations that get a result on an input, and the rules.
func (plan racePlan) enter(ctx context.Context, in *worker.Input, o *table.Observation) ([]*table.Configuration, race.Rules, error) {
	keys, err := in.Resolve(ctx, table.ValuesOf(plan.candidates))
	if err != nil {
		return nil, race.Rules{}, err
	}
	resolved := map[*table.Configuration]string{}
	for i, c := range plan.candidates {
		resolved[c] = keys[i]
	}
	field, rules := slices.Clone(plan.field), plan.rules
	if plan.more != nil {
		field = append(field, plan.more(o, func(c *table.Configuration) bool { return resolved[c] != "" })...)
		entered := len(field)
		rules.Kept = func(i int) bool { return i >= len(plan.field) && i < entered }
	}
	wanted := map[string]bool{"": true}
	for _, c := range field {
		wanted[resolved[c]] = true
	}
	for _, c := range plan.candidates {
		// Where nothing that was entered applies, everything runs.
		if len(wanted) == 1 || wanted[resolved[c]] {
			field = append(field, c)
		}
	}
	return field, rules, nil
}

func configured(configurations []*table.Configuration) []worker.Contestant {
	field := make([]worker.Contestant, len(configurations))
	for i, c := range configurations {
		field[i].Configuration = c.Values
	}
	return field
}
