package learners

import (
	"fmt"
	"slices"
	"strings"

	"github.com/attune/attune/internal/lists"
	"github.com/attune/attune/model"
)

// A Learner fits one of the model forms to a training set. The zero value of
// each learner type is ready to use.
type Learner interface {
	// Name returns the name under which the learner is selected and reported.
	Name() string
	// work estimates the least work that a fit needs for each training row,
	// in units of about a nanosecond of one core.
	work(t *Table) float64
	// learn fits a model. It may use d.budget to do better than its least,
	// and draws all randomness from d.random.
	learn(d *dataset) *model.Model
}

// A refuser learner cannot learn from every table.
type refuser interface {
	// refuse returns the reason why the learner cannot learn from t, or nil.
	refuse(t *Table) error
}

// An entry registers a learner.
type entry struct {
	Learner
	share  float64 // of the effort, relative to the others'
	always bool    // runs however small the effort is
}

// registered lists the candidates in the order in which they are reported.
var registered = []entry{
	{ID3{}, 6, true},
	{Neural{}, 12, true},
	{bayes{}, 1, true},
	{apriori{}, 0.2, true},
	{Single{}, 0.2, true},
	{subsets{}, 8, false},
	{incremental{}, 4, false},
	{CostTree{}, 40, true},
	{forest{}, 28, false},
	{analytical{}, 1, false},
	{nearest{}, 3, true},
}

// Names returns the names of the candidates that [Select] tries by default.
func Names() []string { return lists.Map(registered, entry.Name) }

// ByName returns the named candidates, each once, in the order of [Names].
func ByName(names ...string) ([]Learner, error) {
	known := Names()
	for _, name := range names {
		if !slices.Contains(known, name) {
			return nil, fmt.Errorf("unknown learner %q; the learners are %s", name, strings.Join(known, ", "))
		}
	}
	var learners []Learner
	for _, e := range registered {
		if slices.Contains(names, e.Name()) {
			learners = append(learners, e.Learner)
		}
	}
	return learners, nil
}

// entryFor returns l with the registered standing of its kind.
func entryFor(l Learner) entry {
	for _, e := range registered {
		if e.Name() == l.Name() {
			return entry{l, e.share, e.always}
		}
	}
	return entry{l, 1, true}
}

func refusal(l Learner, t *Table) error {
	if p, ok := l.(refuser); ok {
		if err := p.refuse(t); err != nil {
			return fmt.Errorf("learner %s: %w", l.Name(), err)
		}
	}
	return nil
}
