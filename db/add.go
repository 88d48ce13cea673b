package db

import (
	"errors"
	"fmt"
	"iter"
	"slices"

	"github.com/jmoiron/sqlx"

	"github.com/attune/attune/problem"
)

// Add stores records as part of a run: all of them, or on any error none.
// An error names the input and the field at fault.
func (d *DB) Add(run Run, records ...Record) error {
	return d.writeRun(run, func(w *runWriter) error { return w.add(slices.Values(records)) })
}

// A runWriter checks what is added to one run, and writes it.
type runWriter struct {
	*writer
	run                                     storedRun
	checked                                 map[string]int64 // ids of configurations, by their text as given
	meetings, readings, costs, measurements *batch
	met, measured                           int64         // the next seq of host_input and of measurement
	last                                    problem.Input // of the record before
	lastID                                  int64
}

func (d *DB) writeRun(run Run, f func(*runWriter) error) error {
	return d.write(func(tx *sqlx.Tx) error {
		stored, err := findRun(tx, run.ID)
		if err != nil {
			return err
		}
		c, err := readCatalog(tx, stored.Problem)
		if err != nil {
			return err
		}
		if stored.fitnessID != c.fitnessID || stored.accuracyID != c.accuracyID {
			return fmt.Errorf("problem %q has another fitness or accuracy than when this run started", stored.Problem)
		}
		return newWriter(tx, c).writeRun(stored, f)
	})
}

func (w *writer) writeRun(run storedRun, f func(*runWriter) error) error {
	var retake string
	if !w.fresh {
		retake = "ON CONFLICT DO UPDATE SET (run_id, value, cost, retaken) = (excluded.run_id, excluded.value, excluded.cost, retaken + 1)"
	}
	if err := f(&runWriter{
		writer: w, run: run, checked: map[string]int64{},
		meetings:     w.batch("host_input", fmt.Sprintf("(?, %d, %d, ?, ?, ?)", run.hostID, run.id), ""),
		readings:     w.batch("reading", fmt.Sprintf("(?, %d, ?, ?, %d, ?, ?, 0)", run.hostID, run.id), retake),
		costs:        w.batch("step_cost", fmt.Sprintf("(?, %d, ?, ?)", run.hostID), "ON CONFLICT DO UPDATE SET cost = excluded.cost"),
		measurements: w.batch("measurement", fmt.Sprintf("(%d, ?, ?, ?, ?, ?, ?, ?, nullif(?, ''))", run.id), ""),
	}); err != nil {
		return err
	}
	return w.flush()
}

func (w *runWriter) add(records iter.Seq[Record]) error {
	if err := w.tx.QueryRow(`SELECT coalesce((SELECT max(seq) + 1 FROM host_input WHERE run_id = ?1), 0),
		coalesce((SELECT max(seq) + 1 FROM measurement WHERE run_id = ?1), 0)`, w.run.id).Scan(&w.met, &w.measured); err != nil {
		return err
	}
	for r := range records {
		if err := w.record(&r); err != nil {
			return fmt.Errorf("problem %q, input %s: %w", w.run.Problem, r.label(), err)
		}
	}
	return nil
}

func (w *runWriter) record(r *Record) error {
	inputID, err := w.meet(r)
	if err != nil {
		return err
	}
	for _, reading := range r.Readings {
		f, err := w.catalog.checkReading(reading)
		if err != nil {
			return err
		}
		if err := w.readings.add(inputID, f.ID, int64(reading.Level), f.encode(reading.Value), reading.Cost); err != nil {
			return err
		}
	}
	for _, cost := range r.StepCosts {
		stepID, err := w.catalog.checkStepCost(cost)
		if err != nil {
			return err
		}
		if err := w.costs.add(inputID, stepID, cost.Cost); err != nil {
			return err
		}
	}
	for i := range r.Results {
		if err := w.result(inputID, &r.Results[i]); err != nil {
			return fmt.Errorf("configuration {%v}: %w", r.Results[i].Configuration, err)
		}
	}
	return nil
}

// meet finds or stores the record's input, and notes that the host has met it.
func (w *runWriter) meet(r *Record) (id int64, err error) {
	if err := r.check(); err != nil {
		return 0, err
	}
	if w.fresh && w.lastID != 0 && sameInput(w.last, r.Input) {
		return w.lastID, nil
	}
	id, err = w.input(&r.Input)
	if err != nil {
		return 0, err
	}
	w.last, w.lastID = r.Input, id
	role, fold := r.Role, r.Fold
	found, err := w.find("SELECT role, fold FROM host_input WHERE input_id = ? AND host_id = ?", []any{id, w.run.hostID}, &role, &fold)
	switch {
	case err != nil:
		return 0, err
	case role != r.Role:
		return 0, errors.New("it is stored with the other role: no input serves both training and validation")
	case fold != r.Fold:
		return 0, fmt.Errorf("it is stored with fold %d, not %d", fold, r.Fold)
	case found:
		return id, nil
	}
	w.met++
	return id, w.meetings.addParent(id, w.met-1, int64(r.Role), int64(r.Fold))
}

func sameInput(a, b problem.Input) bool {
	return a.Name == b.Name && a.Seed == b.Seed && a.Size == b.Size && a.Column == b.Column && a.Source == b.Source && a.Recipe.Equal(b.Recipe)
}

func (w *runWriter) result(inputID int64, r *Result) error {
	if err := w.catalog.checkResult(r); err != nil {
		return err
	}
	configurationID, err := w.complete(r.Configuration)
	if err != nil {
		return err
	}
	var fitness, accuracy any
	if r.hasFitness() {
		fitness = r.Fitness
	}
	if r.Accuracy != nil {
		accuracy = *r.Accuracy
	}
	w.measured++
	return w.measurements.add(w.measured-1, inputID, configurationID, int64(r.Revision), int64(r.Status), fitness, accuracy, r.Message)
}

// Past mostChecked configurations, so few recur that remembering them is a loss.
const mostChecked = 1 << 14

// complete checks a configuration, completes it, and finds or stores it.
func (w *runWriter) complete(given problem.Configuration) (int64, error) {
	var text string
	remembering := len(w.checked) < mostChecked
	if remembering {
		text = given.String()
		if id, ok := w.checked[text]; ok {
			return id, nil
		}
	}
	if err := w.catalog.spec.Check(given); err != nil {
		return 0, err
	}
	var settings []setting
	for name, v := range w.catalog.spec.Complete(given).All() {
		f := w.catalog.parameters[name]
		settings = append(settings, setting{f, f.encode(v)})
	}
	id, err := w.configuration(settings)
	if remembering {
		w.checked[text] = id
	}
	return id, err
}
