package aslib

import (
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"

	"github.com/attune/attune/db"
	"github.com/attune/attune/internal/lists"
	"github.com/attune/attune/problem"
)

// Add returns a scenario together with an earlier import of one, and a note on
// what it adds. It may bring instances, algorithms and repeats; a run that both
// have counts once.
func Add(im db.Import, earlier *db.Dataset) (_ db.Import, note string, err error) {
	if err := checkAlike(im, earlier); err != nil {
		return db.Import{}, "", err
	}
	im.Spec.Attributes, im.Spec.Parameters = slices.Clone(im.Spec.Attributes), slices.Clone(im.Spec.Parameters)
	for i := range im.Spec.Attributes {
		a := &im.Spec.Attributes[i]
		a.Values = lists.Unique(slices.Concat(earlier.Spec.Attributes[i].Values, a.Values), func(text string) string { return text })
	}
	algorithms := &im.Spec.Parameters[0]
	algorithms.Values = lists.Distinct(slices.Concat(earlier.Spec.Parameters[0].Values, algorithms.Values))
	byName := storedRecords(earlier)
	var added, repeated int
	for record := range im.Records {
		old, ok := byName[record.Name]
		if ok && (!slices.Equal(old.Readings, record.Readings) || !slices.Equal(old.StepCosts, record.StepCosts) || old.Fold != record.Fold) {
			return db.Import{}, "", fmt.Errorf("the stored instance %q has other features, costs or folds", record.Name)
		}
		fresh := unmatched(record.Results, old.Results)
		added += len(fresh)
		repeated += len(record.Results) - len(fresh)
		record.Results = slices.Concat(old.Results, fresh)
		byName[record.Name] = record
	}
	records := slices.Collect(maps.Values(byName))
	im.Records = slices.Values(records)
	note = fmt.Sprintf("%d runs are added to the earlier import of %q, and %d were in it already", added, im.Spec.Name, repeated)
	return im, note, sortRuns(records, algorithms.Values)
}

func checkAlike(im db.Import, earlier *db.Dataset) error {
	sameFeature := func(a, b problem.Attribute) bool { return a.Name == b.Name && a.Kind == b.Kind && a.Levels == b.Levels }
	switch old := &earlier.Spec; {
	case earlier.Runs[0].Settings.Table, len(old.Parameters) != 1, old.Parameters[0].Name != problem.AlgorithmParameter, old.Accuracy != nil:
		return errors.New("that is no ASlib scenario")
	case old.Fitness != im.Spec.Fitness || earlier.TimeLimit != im.TimeLimit:
		return errors.New("the stored runs have another measure or time limit")
	case !slices.EqualFunc(old.Attributes, im.Spec.Attributes, sameFeature) || !slices.EqualFunc(earlier.Steps, im.Steps, sameStep):
		return errors.New("the stored instances have other features or feature steps")
	}
	return nil
}

func sameStep(a, b db.Step) bool {
	return a.Name == b.Name && a.Optional == b.Optional && slices.Equal(lists.Distinct(a.NeededBy), lists.Distinct(b.NeededBy))
}

// unmatched returns the results that are left when each stored one stands for one that equals it.
func unmatched(results, stored []db.Result) (left []db.Result) {
	stored = slices.Clone(stored)
	for _, result := range results {
		i := slices.IndexFunc(stored, func(old db.Result) bool {
			return old.Status == result.Status && old.Fitness == result.Fitness && old.Configuration.Equal(result.Configuration)
		})
		if i >= 0 {
			stored = slices.Delete(stored, i, i+1)
		} else {
			left = append(left, result)
		}
	}
	return left
}

// storedRecords returns the instances of an import by name, as Read gave them.
func storedRecords(data *db.Dataset) map[string]db.Record {
	records, readings := map[string]db.Record{}, data.Spec.Readings()
	for _, in := range data.Inputs {
		record := db.Record{Input: in.Input, Fold: in.Fold}
		for k, reading := range readings {
			a := data.Spec.Attributes[reading.Attribute]
			if v := a.Value(in.Values[k]); v.Kind() != 0 {
				record.Readings = append(record.Readings, db.Reading{Attribute: a.Name, Level: reading.Level, Value: v})
			}
		}
		for k, cost := range in.StepCosts {
			if !math.IsNaN(cost) {
				record.StepCosts = append(record.StepCosts, db.StepCost{Step: data.Steps[k].Name, Cost: cost})
			}
		}
		records[in.Name] = record
	}
	for _, m := range data.Measurements {
		result := db.Result{Configuration: data.Configurations[m.Configuration], Status: m.Status, Message: m.Message}
		if !math.IsNaN(m.Fitness) {
			result.Fitness = m.Fitness
		}
		record := records[data.Inputs[m.Input].Name]
		record.Results = append(record.Results, result)
		records[record.Name] = record
	}
	return records
}
