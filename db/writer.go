package db

import (
	"cmp"
	"database/sql"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/jmoiron/sqlx"

	"github.com/attune/attune/internal/lists"
	"github.com/attune/attune/problem"
)

// A writer inserts the rows of one problem within one transaction.
type writer struct {
	tx      *sqlx.Tx
	catalog *catalog
	// fresh says that the problem had no rows and that foreign keys are off,
	// so that nothing is looked up and every row can wait for its batch.
	fresh      bool
	statements map[string]*sql.Stmt // closed with the transaction
	batches    []*batch
	insert     func(statement string, args ...any) error // runs a batch
	lastIDs    map[string]int64                          // by table

	configurationIDs                 map[string]int64 // by signature
	inputs, configurations, settings *batch
}

func newWriter(tx *sqlx.Tx, c *catalog) *writer {
	w := &writer{tx: tx, catalog: c, statements: map[string]*sql.Stmt{}, lastIDs: map[string]int64{}, configurationIDs: map[string]int64{}}
	w.insert = w.exec
	w.inputs = w.batch("input (id, problem_id, name, seed, size, recipe, column_id, source)", fmt.Sprintf("(?, %d, ?, ?, ?, ?, ?, ?)", c.id), "")
	w.configurations = w.batch("configuration", fmt.Sprintf("(?, %d, ?)", c.id), "")
	w.settings = w.batch("setting", "(?, ?, ?)", "")
	return w
}

func (w *writer) prepared(query string) (stmt *sql.Stmt, err error) {
	stmt = w.statements[query]
	if stmt == nil {
		stmt, err = w.tx.Prepare(query)
		w.statements[query] = stmt
	}
	return stmt, err
}

func (w *writer) exec(query string, args ...any) error {
	stmt, err := w.prepared(query)
	if err == nil {
		_, err = stmt.Exec(args...)
	}
	return err
}

// find fills dest from a query's only row, if it has one.
func (w *writer) find(query string, args []any, dest ...any) (found bool, err error) {
	if w.fresh {
		return false, nil
	}
	stmt, err := w.prepared(query)
	if err != nil {
		return false, err
	}
	err = stmt.QueryRow(args...).Scan(dest...)
	if errors.Is(err, sql.ErrNoRows) {
		return false, nil
	}
	return err == nil, err
}

// A batch inserts many rows to a statement, which opens the table, its indexes
// and those that it refers to just once.
type batch struct {
	w                    *writer
	table, row, conflict string
	full                 string // the statement for rowsPerInsert rows
	rows                 int
	args                 []any
}

const rowsPerInsert = 64

func (w *writer) batch(table, row, conflict string) *batch {
	b := &batch{w: w, table: table, row: row, conflict: conflict}
	b.full, w.batches = b.statement(rowsPerInsert), append(w.batches, b)
	return b
}

// statement says OR FAIL to spare SQLite a journal for undoing the statement
// alone: any error ends the whole transaction.
func (b *batch) statement(rows int) string {
	return "INSERT OR FAIL INTO " + b.table + " VALUES " + b.row + strings.Repeat(", "+b.row, rows-1) + " " + b.conflict
}

func (b *batch) add(args ...any) error {
	b.args = append(b.args, args...)
	b.rows++
	if b.rows < rowsPerInsert {
		return nil
	}
	return b.flush()
}

// addParent adds a row that others are about to refer to, or to look up.
func (b *batch) addParent(args ...any) error {
	if err := b.add(args...); err != nil || b.w.fresh {
		return err
	}
	return b.flush()
}

func (b *batch) flush() error {
	if b.rows == 0 {
		return nil
	}
	statement := b.full
	if b.rows < rowsPerInsert {
		statement = b.statement(b.rows)
	}
	args := b.args
	b.rows, b.args = 0, make([]any, 0, len(args))
	return b.w.insert(statement, args...)
}

// load makes the writer fresh for the time of f. Since f then reads nothing
// that it has written, SQLite can insert on one core while f works on another.
func (w *writer) load(f func() error) error {
	type insertion struct {
		statement string
		args      []any
	}
	var failure error
	queue, stopped := make(chan insertion, 64), make(chan struct{})
	go func() {
		defer close(stopped)
		for i := range queue {
			failure = w.exec(i.statement, i.args...)
			if failure != nil {
				return
			}
		}
	}()
	w.fresh, w.insert = true, func(statement string, args ...any) error {
		select {
		case queue <- insertion{statement, args}:
			return nil
		case <-stopped:
			return failure
		}
	}
	err := f()
	close(queue)
	<-stopped
	return cmp.Or(failure, err)
}

func (w *writer) flush() error {
	for _, b := range w.batches {
		if err := b.flush(); err != nil {
			return err
		}
	}
	return nil
}

// nextID returns an id for a new row, which need not be inserted at once.
func (w *writer) nextID(table string) (int64, error) {
	id, ok := w.lastIDs[table]
	if !ok {
		if err := w.tx.Get(&id, "SELECT coalesce(max(id), 0) FROM "+table); err != nil {
			return 0, err
		}
	}
	w.lastIDs[table] = id + 1
	return id + 1, nil
}

// input finds or stores an input.
func (w *writer) input(in *problem.Input) (id int64, err error) {
	key := []any{w.catalog.id, in.Name, int64(in.Seed), in.Size, in.Recipe.String(), in.Column, in.Source}
	found, err := w.find("SELECT id FROM input WHERE (problem_id, name, seed, size, recipe, column_id, source) = (?, ?, ?, ?, ?, ?, ?)", key, &id)
	if found || err != nil {
		return id, err
	}
	id, err = w.nextID("input")
	if err != nil {
		return 0, err
	}
	key[0] = id
	return id, w.inputs.addParent(key...)
}

// A setting is a parameter with its value, as a column holds it.
type setting struct {
	field *field
	value any
}

// configuration finds or stores the configuration that has just these settings.
func (w *writer) configuration(settings []setting) (int64, error) {
	parts := lists.Map(settings, func(s setting) string { return fmt.Sprintf("%d=%v", s.field.ID, s.value) })
	slices.Sort(parts)
	signature := strings.Join(parts, " ")
	id, ok := w.configurationIDs[signature]
	if ok {
		return id, nil
	}
	found, err := w.find("SELECT id FROM configuration WHERE problem_id = ? AND signature = ?", []any{w.catalog.id, signature}, &id)
	if err == nil && !found {
		id, err = w.nextID("configuration")
		if err == nil {
			err = w.configurations.addParent(id, signature)
		}
		for i := 0; i < len(settings) && err == nil; i++ {
			err = w.settings.add(id, settings[i].field.ID, settings[i].value)
		}
	}
	w.configurationIDs[signature] = id
	return id, err
}
