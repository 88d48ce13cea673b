package db

import (
	"cmp"
	"database/sql"
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"github.com/jmoiron/sqlx"

	"github.com/attune/attune/hostinfo"
	"github.com/attune/attune/internal/output/private"
	"github.com/attune/attune/problem"
)

// A merger takes the entries of one source. Its slices give the row id of each index.
type merger struct {
	tx         *sqlx.Tx
	w          *writer // of the present problem
	definition *definition
	hostID     int64

	fields                                []*field
	metrics, configurations, runs, inputs []int64
	stored                                []int64 // for each run, how many of its measurements are stored

	meetings, readings, costs, measurements, landmarks *batch
}

var errOutOfPlace = errors.New("the entry is out of place, or refers to one that is missing")

// at returns list[i]. If there is none, it sets *err.
func at[T any](list []T, i int, err *error) (x T) {
	if i < 0 || i >= len(list) {
		*err = errOutOfPlace
		return x
	}
	return list[i]
}

func (m *merger) flush() error {
	if m.w == nil {
		return nil
	}
	return m.w.flush()
}

func (m *merger) take(e *entry) error {
	switch {
	case e.Problem != nil:
		return m.problem(e.Problem)
	case m.w == nil:
	case e.Configuration != nil:
		return m.configuration(*e.Configuration)
	case e.Host != nil:
		return m.host(e.Host)
	case m.hostID == 0:
	case e.Run != nil:
		return m.run(e.Run)
	case e.Input != nil:
		return m.input(e.Input)
	case e.Results != nil:
		return m.results(e.Results)
	case e.Landmark != nil:
		return m.landmark(e.Landmark)
	}
	return errOutOfPlace
}

// The place in time of the run of a stored row, and of one that meets it.
const (
	storedRunOrder   = "(SELECT started, uid FROM run WHERE id = run_id)"
	incomingRunOrder = "(SELECT started, uid FROM run WHERE id = excluded.run_id)"
)

func (m *merger) problem(d *definition) error {
	if err := m.flush(); err != nil {
		return err
	}
	*m = merger{tx: m.tx, definition: d}
	c, err := m.define(d)
	if err != nil {
		return err
	}
	m.w = newWriter(m.tx, c)
	// The first run to bring an input decides its place and its role.
	m.meetings = m.w.batch("host_input", "(?, ?, ?, ?, ?, ?)", `ON CONFLICT (input_id, host_id) DO UPDATE
		SET (run_id, seq, role, fold) = (excluded.run_id, excluded.seq, excluded.role, excluded.fold)
		WHERE excluded.run_id != run_id AND `+incomingRunOrder+` < `+storedRunOrder)
	m.readings = m.w.batch("reading", "(?, ?, ?, ?, ?, ?, ?, ?)", `ON CONFLICT DO UPDATE
		SET (run_id, value, cost, retaken) = (excluded.run_id, excluded.value, excluded.cost, excluded.retaken)
		WHERE iif(excluded.run_id = run_id, excluded.retaken > retaken, `+incomingRunOrder+` > `+storedRunOrder+`)`)
	m.costs = m.w.batch("step_cost", "(?, ?, ?, ?)", "ON CONFLICT DO NOTHING")
	m.measurements = m.w.batch("measurement", "(?, ?, ?, ?, ?, ?, ?, ?, nullif(?, ''))", "")
	m.landmarks = m.w.batch("landmark", "(?, ?, ?, ?, ?, ?)", `ON CONFLICT DO UPDATE
		SET (run_id, position, kept, changed) = (excluded.run_id, excluded.position, excluded.kept, excluded.changed)
		WHERE (excluded.changed, excluded.position, excluded.kept) > (changed, position, kept)`)
	return nil
}

// define adds what d has or had to the stored problem, of which it becomes the
// present definition if it is the later.
func (m *merger) define(d *definition) (*catalog, error) {
	for _, f := range d.Fields {
		if kinds[f.Kind] == 0 || f.Role != roleAttribute && f.Role != roleParameter {
			return nil, fmt.Errorf("field %q has the role %q and the kind %q, of which one is unknown", f.Name, f.Role, f.Kind)
		}
	}
	spec := d.present()
	if err := spec.Validate(); err != nil {
		return nil, err
	}
	id, defined, err := claim(m.tx, d.Name, d.Imported)
	if err != nil {
		return nil, err
	}
	m.metrics = make([]int64, len(d.Metrics))
	for i, metric := range d.Metrics {
		if err := m.tx.Get(&m.metrics[i], `INSERT INTO metric (problem_id, role, name, unit, in_use, maximise, threshold, satisfaction)
			VALUES (?, ?, ?, ?, 0, 0, 0, 0) ON CONFLICT DO UPDATE SET name = name RETURNING id`, id, metric.Role, metric.Name, metric.Unit); err != nil {
			return nil, fmt.Errorf("metric %q: %w", metric.Name, err)
		}
	}
	for _, f := range d.Fields {
		if err := m.field(id, f); err != nil {
			return nil, fmt.Errorf("%s %q: %w", f.Role, f.Name, err)
		}
	}
	if d.Defined > defined {
		if err := define(m.tx, spec, id, d.Defined); err != nil {
			return nil, err
		}
	}
	if defined == never && d.Imported {
		return defineImport(m.tx, d.Name, d.TimeLimit, d.Steps)
	}
	return readCatalog(m.tx, d.Name)
}

// field stores a field and its values as dropped, unless they are stored.
// Of two first defaults the earlier stays, and of two last ones the later.
func (m *merger) field(problemID int64, f field) error {
	if err := m.tx.Get(&f.ID, `INSERT INTO field (problem_id, role, name, kind, least, greatest, logarithmic, added, defined)
		VALUES (?, ?, ?, ?, 0, 0, 0, ?, ?) ON CONFLICT DO UPDATE SET name = name RETURNING id`,
		problemID, f.Role, f.Name, f.Kind, f.Added, f.Defined); err != nil {
		return err
	}
	f.valueIDs = map[string]int64{}
	for _, name := range slices.Concat(f.Values, f.OldValues) {
		var id int64
		if err := m.tx.Get(&id, "INSERT INTO enum_value (field_id, name) VALUES (?, ?) ON CONFLICT DO UPDATE SET name = name RETURNING id", f.ID, string(name)); err != nil {
			return err
		}
		f.valueIDs[string(name)] = id
	}
	first, errFirst := f.encodeChecked(f.FirstStart.Value)
	last, errLast := f.encodeChecked(f.LastStart.Value)
	if err := cmp.Or(errFirst, errLast); err != nil {
		return err
	}
	m.fields = append(m.fields, &f)
	_, err := m.tx.Exec(`UPDATE field SET
		first_start = iif(?1 < added OR first_start IS NULL, ?2, first_start), added = min(added, ?1),
		last_start = iif(?3 > defined OR last_start IS NULL, ?4, last_start), defined = max(defined, ?3) WHERE id = ?5`,
		f.Added, first, f.Defined, last, f.ID)
	return err
}

func (m *merger) configuration(c problem.Configuration) error {
	var settings []setting
	for name, v := range c.All() {
		// Parameters of different kinds may have had one name at different times.
		i := slices.IndexFunc(m.fields, func(f *field) bool { return f.Role == roleParameter && f.Name == name && f.domain.Kind == v.Kind() })
		if i < 0 {
			return fmt.Errorf("problem %q never had a parameter %q of kind %v", m.definition.Name, name, v.Kind())
		}
		value, err := m.fields[i].encodeChecked(v)
		if err != nil {
			return err
		}
		settings = append(settings, setting{m.fields[i], value})
	}
	id, err := m.w.configuration(settings)
	m.configurations = append(m.configurations, id)
	return err
}

func (m *merger) host(h *hostEntry) (err error) {
	if err := m.flush(); err != nil {
		return err
	}
	m.runs, m.inputs, m.stored = nil, nil, nil
	m.hostID, err = saveHost(m.tx, hostinfo.Host{Fingerprint: h.Fingerprint, Hardware: h.Hardware})
	return err
}

func (m *merger) run(r *runEntry) (err error) {
	fitnessID, problemID := at(m.metrics, r.Fitness, &err), m.w.catalog.id
	var accuracyID *int64
	if r.Accuracy != nil {
		accuracyID = new(at(m.metrics, *r.Accuracy, &err))
	}
	if err := cmp.Or(err, json.Unmarshal(r.Environment, new(hostinfo.Environment)), json.Unmarshal(r.Settings, new(Settings))); err != nil {
		return err
	}
	// The same import may have been made at two times.
	var id, stored, runs int64
	var same bool
	if err := m.tx.QueryRow(`INSERT INTO run (uid, problem_id, host_id, fitness_id, accuracy_id, started, environment, settings)
		VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8) ON CONFLICT DO UPDATE SET started = min(started, ?6) RETURNING id, problem_id = ?2 AND host_id = ?3`,
		r.UID, problemID, m.hostID, fitnessID, accuracyID, r.Started, string(r.Environment), string(r.Settings)).Scan(&id, &same); err != nil {
		return err
	}
	if !same || slices.Contains(m.runs, id) {
		return fmt.Errorf("run %q occurs twice, or is stored for another problem or host", r.UID)
	}
	if err := m.tx.QueryRow(`SELECT coalesce((SELECT max(seq) + 1 FROM measurement WHERE run_id = ?), 0),
		(SELECT count(*) FROM run WHERE problem_id = ? AND host_id = ?)`, id, problemID, m.hostID).Scan(&stored, &runs); err != nil {
		return err
	}
	if m.definition.Imported && runs > 1 {
		return fmt.Errorf("the import %q has more than one run", m.definition.Name)
	}
	m.runs, m.stored = append(m.runs, id), append(m.stored, stored)
	return nil
}

func (m *merger) input(in *inputEntry) (err error) {
	record := Record{
		Input: problem.Input{Recipe: in.Recipe, Size: in.Size, Seed: in.Seed, Column: in.Column, Source: string(in.Source), Name: string(in.Name)},
		Role:  in.Role, Fold: in.Fold,
	}
	runID := at(m.runs, in.Run, &err)
	if err := cmp.Or(err, record.check()); err != nil {
		return err
	}
	id, err := m.inputID(&record.Input, runID, in.Seq)
	if err != nil {
		return err
	}
	m.inputs = append(m.inputs, id)
	for _, r := range in.Readings {
		if err := m.reading(id, r); err != nil {
			return err
		}
	}
	for step, cost := range in.StepCosts {
		stepID, err := m.w.catalog.checkStepCost(StepCost{step, cost})
		if err != nil {
			return err
		}
		if err := m.costs.add(id, m.hostID, stepID, cost); err != nil {
			return err
		}
	}
	return m.meetings.add(id, m.hostID, runID, in.Seq, int64(in.Role), int64(in.Fold))
}

// inputID returns the row of the input that a run brought as number seq. An export
// shortens absolute paths, so the database may know that input under another name.
func (m *merger) inputID(in *problem.Input, runID, seq int64) (id int64, err error) {
	if private.HasOtherForm(in.Name) || private.HasOtherForm(in.Source) {
		err := m.tx.Get(&id, "SELECT input_id FROM host_input WHERE run_id = ? AND seq = ?", runID, seq)
		if !errors.Is(err, sql.ErrNoRows) {
			return id, err
		}
	}
	return m.w.input(in)
}

func (m *merger) reading(inputID int64, r readingEntry) (err error) {
	f, runID := at(m.fields, r.Field, &err), at(m.runs, r.Run, &err)
	if err != nil {
		return err
	}
	value, err := f.encodeChecked(r.Value.Value)
	if err := cmp.Or(err, checkCost("attribute", f.Name, r.Cost)); err != nil {
		return err
	}
	return m.readings.add(inputID, m.hostID, f.ID, int64(r.Level), runID, value, r.Cost, int64(r.Retaken))
}

// results appends those that the run lacks. Any copy of a run holds the first
// so many of its measurements.
func (m *merger) results(r *resultsEntry) (err error) {
	runID, stored := at(m.runs, r.Run, &err), at(m.stored, r.Run, &err)
	if err != nil || r.First < 0 || r.First > stored {
		return errOutOfPlace
	}
	for i := range r.Inputs {
		seq := r.First + int64(i)
		status, fitness := at(r.Statuses, i, &err), at(r.Fitnesses, i, &err)
		row := []any{
			runID, seq, at(m.inputs, r.Inputs[i], &err), at(m.configurations, at(r.Configurations, i, &err), &err),
			at(r.Revisions, i, &err), status, fitness, at(r.Accuracies, i, &err), string(r.Messages[i]),
		}
		if err != nil {
			return err
		}
		if status < 0 || status > int64(problem.OutOfMemory) || (fitness != nil) != (status <= int64(problem.CutOff)) {
			return fmt.Errorf("measurement %d has the status %d, which is unknown or does not fit its fitness", seq, status)
		}
		if seq < stored {
			continue
		}
		if err := m.measurements.add(row...); err != nil {
			return err
		}
		m.stored[r.Run]++
	}
	return nil
}

func (m *merger) landmark(l *landmarkEntry) (err error) {
	id, runID := at(m.configurations, l.Configuration, &err), at(m.runs, l.Run, &err)
	if err != nil {
		return err
	}
	return m.landmarks.add(id, m.hostID, runID, l.Position, l.Kept, l.Changed)
}
