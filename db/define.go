package db

import (
	"fmt"
	"math"
	"time"

	"github.com/jmoiron/sqlx"

	"github.com/attune/attune/problem"
)

// Define creates a problem, or makes spec the present definition of a stored
// one. Nothing is deleted: what spec leaves out comes back, with its data,
// when it is defined again. [DB.Load] says how older rows are then read.
func (d *DB) Define(spec problem.Spec) error {
	return d.write(func(tx *sqlx.Tx) error { return defineNow(tx, spec, false) })
}

func defineNow(tx *sqlx.Tx, spec problem.Spec, imported bool) error {
	if err := spec.Validate(); err != nil {
		return err
	}
	id, defined, err := claim(tx, spec.Name, imported)
	if err != nil {
		return err
	}
	return define(tx, spec, id, after(defined))
}

// never is the stamp of a problem that is claimed and not yet defined.
const never = -1

// after returns the time as a stamp, but one later than last if the clock was set back.
func after(last int64) int64 { return max(time.Now().UnixNano(), last+1) }

// claim finds or creates a problem's row, and returns the stamp of its definition.
func claim(tx *sqlx.Tx, name string, imported bool) (id, defined int64, err error) {
	var wasImported bool
	err = tx.QueryRow(`INSERT INTO problem (name, imported, time_limit, defined) VALUES (?, ?, 0, ?)
		ON CONFLICT DO UPDATE SET name = name RETURNING id, imported, defined`, name, imported, never).Scan(&id, &wasImported, &defined)
	switch {
	case err != nil:
	case wasImported && !imported:
		err = fmt.Errorf("the name %q belongs to an imported problem: choose another, or remove that one", name)
	case imported && !wasImported:
		err = fmt.Errorf("the name %q belongs to a problem that is measured here: import under another", name)
	}
	return id, defined, err
}

// define makes a valid spec the present definition of a problem, with the given stamp.
func define(tx *sqlx.Tx, spec problem.Spec, id, stamp int64) error {
	for _, retire := range []string{
		"UPDATE metric SET in_use = 0 WHERE problem_id = ?",
		"UPDATE field SET position = NULL WHERE problem_id = ?",
		"UPDATE enum_value SET position = NULL WHERE field_id IN (SELECT id FROM field WHERE problem_id = ?)",
		"DELETE FROM condition WHERE field_id IN (SELECT id FROM field WHERE problem_id = ?)",
	} {
		if _, err := tx.Exec(retire, id); err != nil {
			return err
		}
	}
	if err := defineMetrics(tx, id, spec); err != nil {
		return err
	}
	for i, a := range spec.Attributes {
		if _, err := defineField(tx, id, roleAttribute, i, a.Field, a.Levels); err != nil {
			return err
		}
	}
	parameters := map[string]*field{}
	for i, p := range spec.Parameters {
		f, err := defineField(tx, id, roleParameter, i, p.Field, 0)
		if err != nil {
			return err
		}
		parameters[p.Name] = f
		if err := defineParameter(tx, p, parameters); err != nil {
			return err
		}
	}
	if _, err := tx.Exec("UPDATE problem SET defined = ? WHERE id = ?", stamp, id); err != nil {
		return err
	}
	_, err := tx.Exec("UPDATE field SET added = min(added, ?1), defined = ?1 WHERE problem_id = ?2 AND position IS NOT NULL", stamp, id)
	return err
}

func defineMetrics(tx *sqlx.Tx, problemID int64, spec problem.Spec) error {
	const upsert = `INSERT INTO metric (problem_id, role, name, unit, in_use, maximise, threshold, satisfaction)
		VALUES (?, ?, ?, ?, 1, ?, ?, ?) ON CONFLICT DO UPDATE
		SET in_use = 1, maximise = excluded.maximise, threshold = excluded.threshold, satisfaction = excluded.satisfaction`
	f := spec.Fitness
	_, err := tx.Exec(upsert, problemID, roleFitness, f.Name, f.Unit, f.Goal == problem.Maximise, 0, 0)
	if a := spec.Accuracy; a != nil && err == nil {
		_, err = tx.Exec(upsert, problemID, roleAccuracy, a.Name, "", true, a.Threshold, a.Satisfaction)
	}
	return err
}

func defineField(tx *sqlx.Tx, problemID int64, role string, position int, def problem.Field, levels int) (*field, error) {
	f := &field{valueIDs: map[string]int64{}}
	if err := tx.Get(&f.ID, `INSERT INTO field (problem_id, role, name, kind, position, least, greatest, logarithmic, levels, added)
		VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?) ON CONFLICT DO UPDATE
		SET position = excluded.position, least = excluded.least, greatest = excluded.greatest,
			logarithmic = excluded.logarithmic, levels = excluded.levels
		RETURNING id`, problemID, role, def.Name, def.Kind.String(), position, def.Min, def.Max, def.Log, levels, int64(math.MaxInt64)); err != nil {
		return nil, err
	}
	for i, name := range def.Values {
		var id int64
		if err := tx.Get(&id, `INSERT INTO enum_value (field_id, name, position) VALUES (?, ?, ?)
			ON CONFLICT DO UPDATE SET position = excluded.position RETURNING id`, f.ID, name, i); err != nil {
			return nil, err
		}
		f.valueIDs[name] = id
	}
	return f, nil
}

// defineParameter stores what a parameter has beyond its field.
func defineParameter(tx *sqlx.Tx, p problem.Parameter, fields map[string]*field) error {
	f := fields[p.Name]
	if _, err := tx.Exec(`UPDATE field SET is_primary = ?1, has_default = ?2, first_start = coalesce(first_start, ?3), last_start = ?3
		WHERE id = ?4`, p.Primary, p.Default.Kind() != 0, f.encode(p.Start()), f.ID); err != nil {
		return err
	}
	for clause, c := range p.When {
		subject, values := fields[c.Parameter], c.In
		if len(values) == 0 {
			values = []problem.Value{{}}
		}
		for i, v := range values {
			if _, err := tx.Exec("INSERT INTO condition VALUES (?, ?, ?, ?, ?)", f.ID, clause, i, subject.ID, subject.encode(v)); err != nil {
				return err
			}
		}
	}
	return nil
}
