package db

import (
	"database/sql"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/jmoiron/sqlx"

	"github.com/attune/attune/problem"
)

// Add stores records as part of a run: all of them, or on any error none.
// An error names the input and the field at fault.
func (d *DB) Add(run Run, records ...Record) error {
	return d.writeRun(run, func(w *writer) error { return w.add(records) })
}

// A writer adds to one run within one transaction.
type writer struct {
	tx             *sqlx.Tx
	catalog        *catalog
	run            storedRun
	statements     map[string]*sql.Stmt // closed with the transaction
	configurations map[string]int64     // by their text, as given
	pending        []any                // the columns of measurements not yet inserted
	inputs, rows   int64                // the next seq of host_input and of measurement
}

func (d *DB) writeRun(run Run, f func(*writer) error) error {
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
		return f(newWriter(tx, c, stored))
	})
}

func newWriter(tx *sqlx.Tx, c *catalog, run storedRun) *writer {
	return &writer{tx: tx, catalog: c, run: run, statements: map[string]*sql.Stmt{}, configurations: map[string]int64{}}
}

func (w *writer) prepared(query string) (stmt *sql.Stmt, err error) {
	if stmt = w.statements[query]; stmt == nil {
		stmt, err = w.tx.Prepare(query)
		w.statements[query] = stmt
	}
	return stmt, err
}

// exec runs a statement, and returns the last id inserted and the number of rows changed.
func (w *writer) exec(query string, args ...any) (id, changed int64, err error) {
	stmt, err := w.prepared(query)
	if err != nil {
		return 0, 0, err
	}
	result, err := stmt.Exec(args...)
	if err != nil {
		return 0, 0, err
	}
	if id, err = result.LastInsertId(); err == nil {
		changed, err = result.RowsAffected()
	}
	return id, changed, err
}

// find fills dest from a query's only row, if it has one.
func (w *writer) find(query string, args []any, dest ...any) (found bool, err error) {
	stmt, err := w.prepared(query)
	if err != nil {
		return false, err
	}
	if err = stmt.QueryRow(args...).Scan(dest...); errors.Is(err, sql.ErrNoRows) {
		return false, nil
	}
	return err == nil, err
}

func (w *writer) add(records []Record) error {
	if err := w.tx.QueryRow(`SELECT coalesce((SELECT max(seq) + 1 FROM host_input WHERE run_id = ?1), 0),
		coalesce((SELECT max(seq) + 1 FROM measurement WHERE run_id = ?1), 0)`, w.run.id).Scan(&w.inputs, &w.rows); err != nil {
		return err
	}
	for i := range records {
		if err := w.record(&records[i]); err != nil {
			return fmt.Errorf("problem %q, input %s: %w", w.run.Problem, records[i].label(), err)
		}
	}
	return w.flush()
}

func (w *writer) record(r *Record) error {
	inputID, err := w.input(r)
	if err != nil {
		return err
	}
	for _, reading := range r.Readings {
		f, err := w.catalog.checkReading(reading)
		if err != nil {
			return err
		}
		if _, _, err := w.exec("INSERT OR REPLACE INTO reading VALUES (?, ?, ?, ?, ?, ?, ?)",
			inputID, w.run.hostID, f.id, reading.Level, w.run.id, f.encode(reading.Value), reading.Cost); err != nil {
			return err
		}
	}
	for _, cost := range r.StepCosts {
		if err := w.stepCost(inputID, cost); err != nil {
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

// input finds or stores the record's input, and notes that the host has met it.
func (w *writer) input(r *Record) (id int64, err error) {
	if err := r.check(); err != nil {
		return 0, err
	}
	key := []any{w.catalog.id, r.Name, int64(r.Seed), r.Size, r.Recipe.String(), r.Column, r.Source}
	role, fold := r.Role, r.Fold
	found, err := w.find(`SELECT id, role, fold FROM input
		WHERE (problem_id, name, seed, size, recipe, column_id, source) = (?, ?, ?, ?, ?, ?, ?)`, key, &id, &role, &fold)
	if err == nil && !found {
		id, _, err = w.exec(`INSERT INTO input (problem_id, name, seed, size, recipe, column_id, source, role, fold)
			VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)`, append(key, role, fold)...)
	}
	switch {
	case err != nil:
		return 0, err
	case role != r.Role:
		return 0, errors.New("it is stored with the other role: no input serves both training and validation")
	case fold != r.Fold:
		return 0, fmt.Errorf("it is stored with fold %d, not %d", fold, r.Fold)
	}
	_, added, err := w.exec("INSERT OR IGNORE INTO host_input VALUES (?, ?, ?, ?)", id, w.run.hostID, w.run.id, w.inputs)
	w.inputs += added
	return id, err
}

func (w *writer) stepCost(inputID int64, c StepCost) error {
	if err := checkCost("step", c.Step, c.Cost); err != nil {
		return err
	}
	_, added, err := w.exec("INSERT OR REPLACE INTO step_cost SELECT ?, ?, id, ? FROM step WHERE problem_id = ? AND name = ?",
		inputID, w.run.hostID, c.Cost, w.catalog.id, c.Step)
	if err == nil && added == 0 {
		return fmt.Errorf("there is no step %q", c.Step)
	}
	return err
}

func (w *writer) result(inputID int64, r *Result) error {
	if err := w.catalog.checkResult(r); err != nil {
		return err
	}
	configurationID, err := w.configuration(r.Configuration)
	if err != nil {
		return err
	}
	var fitness, accuracy, message any
	if r.hasFitness() {
		fitness = r.Fitness
	}
	if r.Accuracy != nil {
		accuracy = *r.Accuracy
	}
	if r.Message != "" {
		message = r.Message
	}
	w.pending = append(w.pending, w.run.id, w.rows, inputID, configurationID, int64(r.Revision), int64(r.Status), fitness, accuracy, message)
	if w.rows++; len(w.pending) < rowsPerInsert*measurementColumns {
		return nil
	}
	return w.flush()
}

// Measurements are inserted many to a statement, which opens the table, its
// indexes and those that it refers to just once.
const (
	rowsPerInsert      = 32
	measurementColumns = 9
	measurementRow     = ", (?, ?, ?, ?, ?, ?, ?, ?, ?)"
)

func (w *writer) flush() error {
	if len(w.pending) == 0 {
		return nil
	}
	rows := strings.Repeat(measurementRow, len(w.pending)/measurementColumns)
	_, _, err := w.exec("INSERT INTO measurement VALUES"+rows[1:], w.pending...)
	w.pending = w.pending[:0]
	return err
}

// configuration checks a configuration, and finds or stores it.
func (w *writer) configuration(given problem.Configuration) (int64, error) {
	text := given.String()
	if id, ok := w.configurations[text]; ok {
		return id, nil
	}
	if err := w.catalog.spec.Check(given); err != nil {
		return 0, err
	}
	var settings [][]any
	var parts []string
	for name, v := range w.catalog.spec.Complete(given).All() {
		f := w.catalog.parameters[name]
		settings, parts = append(settings, []any{f.id, f.encode(v)}), append(parts, fmt.Sprintf("%d=%v", f.id, f.encode(v)))
	}
	slices.Sort(parts)
	key := []any{w.catalog.id, strings.Join(parts, " ")}
	var id int64
	found, err := w.find("SELECT id FROM configuration WHERE problem_id = ? AND signature = ?", key, &id)
	if err == nil && !found {
		id, _, err = w.exec("INSERT INTO configuration (problem_id, signature) VALUES (?, ?)", key...)
		for i := 0; i < len(settings) && err == nil; i++ {
			_, _, err = w.exec("INSERT INTO setting (field_id, value, configuration_id) VALUES (?, ?, ?)", append(settings[i], id)...)
		}
	}
	w.configurations[text] = id
	return id, err
}
