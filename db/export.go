package db

import (
	"cmp"
	"database/sql"
	"io"
	"maps"
	"slices"

	"github.com/jmoiron/sqlx"

	"github.com/attune/attune/internal/run/finite"
	"github.com/attune/attune/problem"
)

// Export writes what the filter selects in the form that [DB.Merge] takes:
// gzipped lines of JSON. No measurement is rounded or left out, retired ones included.
// The same content gives the same bytes, in whatever order it was merged.
//
// The export can be handed on. It lacks the messages of failed runs,
// the folders in absolute paths, and a program's commands and variables.
func (d *DB) Export(w io.Writer, f Filter) error {
	return writeExport(w, func(emit func(*entry) error) error { return d.entries(f, withoutSecrets(emit)) })
}

// ExportPrivate is [DB.Export] with nothing left out.
func (d *DB) ExportPrivate(w io.Writer, f Filter) error {
	return writeExport(w, func(emit func(*entry) error) error { return d.entries(f, emit) })
}

// entries emits one state of the database. An error of emit is returned as it is.
func (d *DB) entries(f Filter, emit func(*entry) error) error {
	var failure error
	checked := func(e *entry) error {
		failure = d.ctx.Err()
		if failure == nil {
			failure = emit(e)
		}
		return failure
	}
	err := d.write(func(tx *sqlx.Tx) error {
		shares, err := f.shares(tx)
		for i := 0; i < len(shares) && err == nil; i++ {
			e := exporter{tx: tx, emit: checked}
			err = e.problem(shares[i])
		}
		return err
	})
	return cmp.Or(failure, err)
}

// An exporter emits one problem. Its maps give the index of each row id.
type exporter struct {
	tx      *sqlx.Tx
	emit    func(*entry) error
	catalog *catalog
	hostID  int64

	metrics, fields, configurations, runs, inputs map[int64]int
}

func (e *exporter) problem(s share) (err error) {
	e.catalog, err = readCatalog(e.tx, s.problem)
	if err != nil {
		return err
	}
	e.metrics, e.fields = map[int64]int{}, map[int64]int{}
	for i, m := range e.catalog.Metrics {
		e.metrics[m.ID] = i
	}
	for i, f := range e.catalog.Fields {
		e.fields[f.ID] = i
	}
	if err := e.emit(&entry{Problem: &e.catalog.definition}); err != nil {
		return err
	}
	if err := e.emitConfigurations(s.hosts); err != nil {
		return err
	}
	for _, fingerprint := range s.hosts {
		if err := e.host(fingerprint); err != nil {
			return err
		}
	}
	return nil
}

// emitConfigurations emits those that the hosts have used, in the order of their texts.
func (e *exporter) emitConfigurations(hosts []string) error {
	stored := map[int64]problem.Configuration{}
	var id int64
	for _, fingerprint := range hosts {
		if err := each(e.tx, `WITH runs AS (SELECT id FROM run WHERE problem_id = ? AND host_id = (SELECT id FROM host WHERE fingerprint = ?))
			SELECT configuration_id FROM measurement WHERE run_id IN runs UNION SELECT configuration_id FROM landmark WHERE run_id IN runs`,
			[]any{e.catalog.id, fingerprint}, []any{&id}, func() error {
				stored[id] = problem.Configuration{}
				return nil
			}); err != nil {
			return err
		}
	}
	if err := e.catalog.eachSetting(e.tx, func(id int64, f *field, v problem.Value) {
		if c, used := stored[id]; used && f != nil {
			stored[id] = c.With(f.Name, v)
		}
	}); err != nil {
		return err
	}
	ids := map[string]int64{}
	for id, c := range stored {
		ids[c.String()] = id
	}
	e.configurations = map[int64]int{}
	for i, text := range slices.Sorted(maps.Keys(ids)) {
		e.configurations[ids[text]] = i
		if err := e.emit(&entry{Configuration: new(stored[ids[text]])}); err != nil {
			return err
		}
	}
	return nil
}

func (e *exporter) host(fingerprint string) error {
	hosts, err := readHosts(e.tx, "fingerprint = ?", fingerprint)
	if err != nil {
		return err
	}
	if err := e.emit(&entry{Host: &hostEntry{fingerprint, hosts[0].Hardware}}); err != nil {
		return err
	}
	runs, err := runsOn(e.tx, e.catalog.spec.Name, fingerprint)
	if err != nil {
		return err
	}
	e.hostID, e.runs, e.inputs = runs[0].hostID, map[int64]int{}, map[int64]int{}
	for i, r := range runs {
		e.runs[r.id] = i
		run := &runEntry{UID: r.ID, Started: r.Started.UnixNano(), Fitness: e.metrics[r.fitnessID], Environment: r.environment, Settings: r.settings}
		if r.accuracyID.Valid {
			run.Accuracy = new(e.metrics[r.accuracyID.Int64])
		}
		if err := e.emit(&entry{Run: run}); err != nil {
			return err
		}
	}
	for _, emit := range []func(runID int64) error{e.emitInputs, e.emitResults, e.emitLandmarks} {
		for _, r := range runs {
			if err := emit(r.id); err != nil {
				return err
			}
		}
	}
	return nil
}

// emitInputs emits the inputs that a run brought. It meets a row for each reading.
func (e *exporter) emitInputs(runID int64) error {
	var (
		row             inputEntry
		current         *inputEntry
		id, seed        int64
		recipe          string
		fieldID, takeID sql.NullInt64
		reading         readingEntry
		value           any
	)
	finish := func() error {
		if current == nil {
			return nil
		}
		slices.SortFunc(current.Readings, func(a, b readingEntry) int { return cmp.Or(a.Field-b.Field, a.Level-b.Level) })
		return e.emit(&entry{Input: current})
	}
	if err := each(e.tx, `SELECT i.id, h.seq, i.recipe, i.size, i.seed, i.column_id, i.source, i.name, h.role, h.fold,
			r.field_id, r.run_id, coalesce(r.level, 0), coalesce(r.retaken, 0), r.value, coalesce(r.cost, 0)
		FROM host_input h JOIN input i ON i.id = h.input_id LEFT JOIN reading r USING (input_id, host_id)
		WHERE h.run_id = ? ORDER BY h.seq`, []any{runID},
		[]any{&id, &row.Seq, &recipe, &row.Size, &seed, &row.Column, (*string)(&row.Source), (*string)(&row.Name), &row.Role, &row.Fold,
			&fieldID, &takeID, &reading.Level, &reading.Retaken, &value, &reading.Cost}, func() (err error) {
			if _, seen := e.inputs[id]; !seen {
				if err := finish(); err != nil {
					return err
				}
				e.inputs[id], current = len(e.inputs), new(row)
				current.Run, current.Seed = e.runs[runID], uint64(seed)
				current.StepCosts, err = e.stepCosts(id)
				if err != nil {
					return err
				}
				current.Recipe, err = problem.ParseValues(recipe)
			}
			if f := e.catalog.fields[fieldID.Int64]; f != nil {
				reading.Field, reading.Run, reading.Value = e.fields[f.ID], e.runs[takeID.Int64], valueText{f.decode(value)}
				current.Readings = append(current.Readings, reading)
			}
			return err
		}); err != nil {
		return err
	}
	return finish()
}

func (e *exporter) stepCosts(inputID int64) (map[string]float64, error) {
	if len(e.catalog.Steps) == 0 {
		return nil, nil
	}
	var (
		name string
		cost float64
	)
	costs := map[string]float64{}
	return costs, each(e.tx, "SELECT name, cost FROM step_cost JOIN step ON id = step_id WHERE input_id = ? AND host_id = ?",
		[]any{inputID, e.hostID}, []any{&name, &cost}, func() error {
			costs[name] = cost
			return nil
		})
}

// An entry of results ends at this many of them, or of bytes in their messages.
const (
	resultsPerEntry  = 8192
	messagesPerEntry = 1 << 20
)

func (e *exporter) emitResults(runID int64) error {
	r, messages := &resultsEntry{Run: e.runs[runID]}, 0
	finish := func() error {
		full := r
		if len(full.Inputs) == 0 {
			return nil
		}
		r, messages = &resultsEntry{Run: full.Run, First: full.First + int64(len(full.Inputs))}, 0
		return e.emit(&entry{Results: full})
	}
	if err := eachMeasurement(e.tx, runID, func(m *measurementRow) error {
		input, okInput := e.inputs[m.inputID]
		configuration, okConfiguration := e.configurations[m.configurationID]
		if !okInput || !okConfiguration {
			return errDangling
		}
		if m.message != "" {
			if r.Messages == nil {
				r.Messages = map[int]exactText{}
			}
			r.Messages[len(r.Inputs)], messages = exactText(m.message), messages+len(m.message)
		}
		r.Inputs, r.Configurations = append(r.Inputs, input), append(r.Configurations, configuration)
		r.Revisions, r.Statuses = append(r.Revisions, m.revision), append(r.Statuses, m.status)
		r.Fitnesses, r.Accuracies = append(r.Fitnesses, nilIfNaN(m.fitness)), append(r.Accuracies, nilIfNaN(m.accuracy))
		if len(r.Inputs) < resultsPerEntry && messages < messagesPerEntry {
			return nil
		}
		return finish()
	}); err != nil {
		return err
	}
	return finish()
}

func nilIfNaN(x float64) *float64 {
	if finite.Is(x) {
		return &x
	}
	return nil
}

func (e *exporter) emitLandmarks(runID int64) error {
	var id int64
	l := landmarkEntry{Run: e.runs[runID]}
	return each(e.tx, "SELECT configuration_id, position, kept, changed FROM landmark WHERE run_id = ? ORDER BY changed, position",
		[]any{runID}, []any{&id, &l.Position, &l.Kept, &l.Changed}, func() error {
			l.Configuration = e.configurations[id]
			return e.emit(&entry{Landmark: new(l)})
		})
}
