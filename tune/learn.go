package tune

import (
	"context"
	"fmt"
	"maps"
	"math"
	"slices"

	"github.com/attune/attune/internal/source/written"
	"github.com/attune/attune/internal/table"
	"github.com/attune/attune/learners"
	"github.com/attune/attune/model"
)

// A learned is a subject with its model, which is nil if it has no measurements.
type learned struct {
	*subject
	table *learners.Table
	learners.Selection
	// overall is the best single configuration, where the inputs are few enough to list.
	overall string
	curve   []learners.Score
}

// learnAll learns a model for each subject. It fails with ErrNoMeasurements if
// none has any measurements, and then too returns an entry for each.
func learnAll(ctx context.Context, req *request, subjects []*subject, log *log) (all []*learned, err error) {
	var empty []string
	for _, s := range subjects {
		l, err := learn(ctx, req, s, log)
		if err != nil {
			return nil, fmt.Errorf("learning %s: %w", s.name, err)
		}
		all = append(all, l)
		if l.Model == nil {
			empty = append(empty, s.name)
		}
	}
	if len(empty) == len(subjects) {
		return all, fmt.Errorf("%w: %s has none of %q from this host (%s) and this code; run the install first, or for longer",
			ErrNoMeasurements, req.DB, empty, req.host.Fingerprint)
	}
	for _, name := range empty {
		log.noteOn(name, "there are no measurements from this host and this code, so the predictor stays as it is")
	}
	return all, nil
}

func learn(ctx context.Context, req *request, s *subject, log *log) (*learned, error) {
	l := &learned{subject: s}
	if s.imported != nil {
		l.table = s.imported.table
	} else {
		l.table = s.history.Table()
	}
	if len(l.table.Rows) == shippedRows(l.table) || len(l.table.Configurations) == 0 {
		return l, nil
	}
	inputs, _ := s.counts()
	log.progress("learning", s.name, inputs)
	options, err := l.options()
	if err != nil {
		return nil, err
	}
	selection, err := learners.Select(ctx, l.table, options)
	if err != nil {
		return nil, err
	}
	l.Selection = *selection
	markVersions(l.Model, l.table)
	if hasFewInputs(l.table) {
		single, err := learners.Train(ctx, l.table, learners.Single{}, options)
		if err != nil {
			return nil, err
		}
		l.overall = single.Configurations[single.Rankings[0][0]].Text
	}
	if s.problem != nil {
		l.Model = s.stamp(l.Model)
	}
	if l.Unsatisfied {
		log.noteOn(s.name, "no learner meets the accuracy threshold often enough; the most accurate one was chosen")
	}
	if req.Curve {
		l.curve, err = learnCurve(ctx, l.table, l.learner(), options)
	}
	return l, err
}

// markVersions marks the numbers of a table or a list that may be versions.
func markVersions(m *model.Model, t *learners.Table) {
	m.Attributes = slices.Clone(m.Attributes)
	for column, a := range m.Attributes {
		if a.Kind != model.Float || !t.Recurring {
			continue
		}
		texts := map[string]bool{}
		for _, row := range t.Rows {
			switch x := row.Values[column]; {
			case x == math.Trunc(x):
				texts[fmt.Sprintf("%.1f", x)] = true
			case !math.IsNaN(x):
				texts[fmt.Sprint(x)] = true
			}
		}
		m.Attributes[column].MayBeVersion = written.MayBeVersions(slices.Collect(maps.Keys(texts)))
	}
}

// learner names the chosen one.
func (l *learned) learner() string { return l.Scores[l.Chosen].Learner }

func (l *learned) options() (o learners.Options, err error) {
	o = learners.Options{Seed: l.settings.Seed, Effort: l.settings.Effort}
	if l.settings.SelectBy == string(ByAccuracy) {
		o.By = learners.ByAccuracy
	}
	// A verdict keeps parts of trees, and of nothing else.
	o.Tree = l.problem != nil && isLibrary(l.problem) && len(l.settings.Learners) == 0
	if len(l.settings.Learners) > 0 {
		o.Learners, err = learners.ByName(l.settings.Learners...)
	}
	return o, err
}

func shippedRows(t *learners.Table) (n int) {
	for _, row := range t.Rows {
		if row.TrainOnly {
			n++
		}
	}
	return n
}

// hasFewInputs reports whether a table has few inputs, or none that can be told apart.
func hasFewInputs(t *learners.Table) bool {
	groups, inputs := map[string]bool{}, 0
	for _, row := range t.Rows {
		if row.Group == "" || !groups[row.Group] {
			groups[row.Group] = true
			inputs++
		}
	}
	return len(t.Attributes) == 0 || inputs < table.LeastToLearn
}

// learnCurve scores a learner on the inputs, half of them, a quarter and so on.
func learnCurve(ctx context.Context, t *learners.Table, learner string, options learners.Options) ([]learners.Score, error) {
	const leastInputs = 20
	chosen, err := learners.ByName(learner)
	if err != nil {
		return nil, err
	}
	var sizes []int
	for n := len(t.Rows) - shippedRows(t); n >= leastInputs || len(sizes) == 0; n /= 2 {
		sizes = slices.Insert(sizes, 0, n)
	}
	return learners.LearningCurve(ctx, t, chosen[0], sizes, options)
}
