package db

import (
	"fmt"

	"github.com/jmoiron/sqlx"

	"github.com/attune/attune/problem"
)

// Define creates a problem, or makes spec the present definition of a stored
// one. Nothing is deleted: what spec leaves out comes back, with its data,
// when it is defined again. [DB.Load] says how older rows are then read.
func (d *DB) Define(spec problem.Spec) error {
	return d.write(func(tx *sqlx.Tx) error { return define(tx, spec, false) })
}

func define(tx *sqlx.Tx, spec problem.Spec, imported bool) error {
	if err := spec.Validate(); err != nil {
		return err
	}
	var id int64
	var wasImported bool
	if err := tx.QueryRow(`INSERT INTO problem (name, imported, time_limit) VALUES (?, ?, 0)
		ON CONFLICT DO UPDATE SET name = name RETURNING id, imported`, spec.Name, imported).Scan(&id, &wasImported); err != nil {
		return err
	}
	switch {
	case wasImported && !imported:
		return fmt.Errorf("the name %q belongs to an imported problem: choose another", spec.Name)
	case imported && !wasImported:
		return fmt.Errorf("the name %q belongs to a problem that is measured here: import under another", spec.Name)
	}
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
	return nil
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
	f := &field{Field: def, valueIDs: map[string]int64{}}
	if err := tx.Get(&f.id, `INSERT INTO field (problem_id, role, name, kind, position, least, greatest, logarithmic, levels)
		VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?) ON CONFLICT DO UPDATE
		SET position = excluded.position, least = excluded.least, greatest = excluded.greatest,
			logarithmic = excluded.logarithmic, levels = excluded.levels
		RETURNING id`, problemID, role, f.Name, f.Kind.String(), position, f.Min, f.Max, f.Log, levels); err != nil {
		return nil, err
	}
	for i, name := range f.Values {
		var id int64
		if err := tx.Get(&id, `INSERT INTO enum_value (field_id, name, position) VALUES (?, ?, ?)
			ON CONFLICT DO UPDATE SET position = excluded.position RETURNING id`, f.id, name, i); err != nil {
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
		WHERE id = ?4`, p.Primary, p.Default.Kind() != 0, f.encode(p.Start()), f.id); err != nil {
		return err
	}
	for clause, condition := range p.When {
		subject, values := fields[condition.Parameter], condition.In
		if len(values) == 0 {
			values = []problem.Value{{}}
		}
		for i, v := range values {
			if _, err := tx.Exec("INSERT INTO condition VALUES (?, ?, ?, ?, ?)", f.id, clause, i, subject.id, subject.encode(v)); err != nil {
				return err
			}
		}
	}
	return nil
}

// A Renaming gives a new name to an attribute, to a parameter, or to one of
// their enum values.
type Renaming struct {
	Attribute, Parameter string // exactly one is set
	Value                string // if set, this value is renamed and not its field
	To                   string
}

// Rename renames a part of a problem in every stored row. Call it before
// [DB.Define] meets the new name, which it would take for an addition.
func (d *DB) Rename(problemName string, r Renaming) error {
	return d.write(func(tx *sqlx.Tx) error {
		c, err := readCatalog(tx, problemName)
		if err != nil {
			return err
		}
		if (r.Attribute == "") == (r.Parameter == "") || r.To == "" {
			return fmt.Errorf("problem %q: a renaming needs an attribute or a parameter, and a new name", problemName)
		}
		role, name, f := roleParameter, r.Parameter, c.parameters[r.Parameter]
		if r.Attribute != "" {
			role, name, f = roleAttribute, r.Attribute, c.attributes[r.Attribute]
		}
		if f == nil {
			return fmt.Errorf("problem %q has no %s %q", problemName, role, name)
		}
		update, id := `UPDATE field SET name = ?1 WHERE id = ?2 AND NOT EXISTS
			(SELECT 1 FROM field o WHERE (o.problem_id, o.role, o.name) = (field.problem_id, field.role, ?1))`, f.id
		if r.Value != "" {
			if err := f.Check(problem.EnumValue(r.Value)); err != nil {
				return fmt.Errorf("problem %q: %s %w", problemName, role, err)
			}
			update, id = "UPDATE OR IGNORE enum_value SET name = ? WHERE id = ?", f.valueIDs[r.Value]
		}
		result, err := tx.Exec(update, r.To, id)
		if err != nil {
			return err
		}
		if n, err := result.RowsAffected(); err != nil || n == 1 {
			return err
		}
		return fmt.Errorf("problem %q, %s %q: the name %q is taken, or was once", problemName, role, name, r.To)
	})
}
