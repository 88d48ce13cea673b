package aslib

import (
	"fmt"
	"math"

	"github.com/attune/attune/db"
	"github.com/attune/attune/internal/run/finite"
	"github.com/attune/attune/internal/source/arff"
	"github.com/attune/attune/model"
	"github.com/attune/attune/problem"
)

// readCosts reads the seconds that each step took. They can only be added to a run time.
func (r *reader) readCosts() error {
	s, err := readOptional(r.dir, costsFile)
	if s == nil {
		return err
	}
	if !r.isRuntime || len(r.steps) == 0 {
		r.notef(costsFile, "left out: costs count only for declared feature steps, and against a run time")
		return nil
	}
	rows, err := r.rowsByInstance(s)
	if err != nil {
		return err
	}
	r.hasCosts = true
	unknown := 0
	for _, step := range r.steps {
		column, err := s.numericColumn(step.name)
		if err != nil {
			return err
		}
		for i := range r.Records {
			switch cost := s.mean(rows[i], column); {
			case cost < 0:
				return s.errorf(rows[i][0], "step %q has the negative cost %v", step.name, cost)
			case math.IsNaN(cost):
				unknown++
			default:
				r.Records[i].StepCosts = append(r.Records[i].StepCosts, db.StepCost{Step: step.name, Cost: cost})
			}
		}
	}
	if unknown > 0 {
		r.notef(costsFile, "unknown costs count as 0 (%d in all)", unknown)
	}
	return nil
}

func (r *reader) readFeatures() error {
	s, err := readSheet(r.dir, featuresFile)
	if err != nil {
		return err
	}
	rows, err := r.rowsByInstance(s)
	if err != nil {
		return err
	}
	providers := r.providers(s)
	for _, step := range r.steps {
		r.Steps = append(r.Steps, db.Step{Name: step.name, Optional: !step.isDefault})
	}
	for c, column := range s.Columns {
		switch {
		case c == s.id || c == s.repetition:
			continue
		case len(r.steps) > 0 && providers[c] == nil:
			r.notef(featuresFile, "feature %q is left out: no step provides it", column.Name)
			continue
		case column.Kind != arff.Numeric && len(column.Values) == 0:
			r.notef(featuresFile, "feature %q is left out: it has no values", column.Name)
			continue
		case len(r.Spec.Attributes) == model.MaxAttributes:
			return fmt.Errorf("%s: more than the limit of %d features", s.path, model.MaxAttributes)
		}
		for i, needed := range r.closure(providers[c]...) {
			if needed {
				r.Steps[i].NeededBy = append(r.Steps[i].NeededBy, column.Name)
			}
		}
		r.addAttribute(s, rows, c)
	}
	return nil
}

// providers returns for each column the steps that provide it.
func (r *reader) providers(s *sheet) [][]int {
	providers := make([][]int, len(s.Columns))
	for i, step := range r.steps {
		for _, name := range step.provides {
			if c := s.Index(name); c >= 0 {
				providers[c] = append(providers[c], i)
			} else {
				r.notef(featuresFile, "there is no feature %q, which step %q provides", name, step.name)
			}
		}
	}
	return providers
}

// addAttribute adds a feature with its values. Over repetitions a number is
// averaged, and any other value is the first one's.
func (r *reader) addAttribute(s *sheet, rows [][]int, c int) {
	a := problem.Attribute{Field: problem.Field{Name: s.Columns[c].Name, Kind: problem.Float}}
	if s.Columns[c].Kind != arff.Numeric {
		a.Kind, a.Values = problem.Enum, s.Columns[c].Values
	}
	if r.hasCosts {
		a.Levels = 1
	}
	r.Spec.Attributes = append(r.Spec.Attributes, a)
	for i := range r.Records {
		x := s.Rows[rows[i][0]][c]
		if a.Kind == problem.Float {
			x = s.mean(rows[i], c)
		}
		if finite.Is(x) {
			r.Records[i].Readings = append(r.Records[i].Readings, db.Reading{Attribute: a.Name, Level: a.Levels, Value: a.Value(x)})
		}
	}
}
