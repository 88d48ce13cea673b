package db

import (
	"database/sql"
	"errors"

	"github.com/jmoiron/sqlx"

	"github.com/attune/attune/problem"
)

// A catalog is a stored definition, with its rows by id and by name.
type catalog struct {
	definition
	id         int64
	spec       problem.Spec
	fitnessID  int64
	accuracyID sql.NullInt64
	fields     map[int64]*field  // dropped ones too
	attributes map[string]*field // in use
	parameters map[string]*field // in use
	stepIDs    map[string]int64
}

func readCatalog(tx *sqlx.Tx, name string) (*catalog, error) {
	c := &catalog{fields: map[int64]*field{}, attributes: map[string]*field{}, parameters: map[string]*field{}}
	err := tx.QueryRow("SELECT id, name, defined, imported, time_limit FROM problem WHERE name = ?", name).Scan(&c.id, &c.Name, &c.Defined, &c.Imported, &c.TimeLimit)
	if errors.Is(err, sql.ErrNoRows) {
		_, err = Filter{Problems: []string{name}}.shares(tx) // says which there are
	}
	if err != nil {
		return nil, err
	}
	for _, read := range []func(*sqlx.Tx) error{c.readMetrics, c.readFields, c.readValues, c.readStarts, c.readConditions, c.readSteps} {
		if err := read(tx); err != nil {
			return nil, err
		}
	}
	c.spec = c.present()
	return c, nil
}

func (c *catalog) readMetrics(tx *sqlx.Tx) error {
	err := tx.Select(&c.Metrics, `SELECT id, role, name, unit, NOT in_use AS dropped, maximise AND in_use AS maximise,
		threshold * in_use AS threshold, satisfaction * in_use AS satisfaction FROM metric WHERE problem_id = ? ORDER BY role, name, unit`, c.id)
	for _, m := range c.Metrics {
		switch {
		case m.Dropped:
		case m.Role == roleFitness:
			c.fitnessID = m.ID
		default:
			c.accuracyID = sql.NullInt64{Int64: m.ID, Valid: true}
		}
	}
	return err
}

// readFields leaves out what a dropped field no longer needs: Define brings it back.
func (c *catalog) readFields(tx *sqlx.Tx) error {
	err := tx.Select(&c.Fields, `SELECT id, role, name, kind, added, defined, position IS NULL AS dropped,
			least AS min, greatest AS max, logarithmic AS log, levels, is_primary AS "primary", has_default AS hasdefault
		FROM field WHERE problem_id = ? ORDER BY dropped, role, position, name, kind`, c.id)
	for i := range c.Fields {
		f := &c.Fields[i]
		switch {
		case f.Dropped:
			*f = field{ID: f.ID, Role: f.Role, Name: f.Name, Kind: f.Kind, Added: f.Added, Defined: f.Defined, Dropped: true}
		case f.Role == roleAttribute:
			c.attributes[f.Name] = f
		default:
			c.parameters[f.Name] = f
		}
		c.fields[f.ID], f.valueIDs, f.valueNames = f, map[string]int64{}, map[int64]string{}
	}
	return err
}

func (c *catalog) readValues(tx *sqlx.Tx) error {
	var (
		fieldID, id int64
		name        string
		dropped     bool
	)
	return each(tx, `SELECT f.id, v.id, v.name, v.position IS NULL FROM enum_value v JOIN field f ON f.id = v.field_id
		WHERE f.problem_id = ? ORDER BY v.position, v.name`, []any{c.id}, []any{&fieldID, &id, &name, &dropped}, func() error {
		f := c.fields[fieldID]
		f.valueIDs[name], f.valueNames[id] = id, name
		if dropped {
			f.OldValues = append(f.OldValues, exactText(name))
		} else {
			f.Values = append(f.Values, exactText(name))
		}
		return nil
	})
}

func (c *catalog) readStarts(tx *sqlx.Tx) error {
	var id int64
	var first, last any
	return each(tx, "SELECT id, first_start, last_start FROM field WHERE problem_id = ?", []any{c.id}, []any{&id, &first, &last}, func() error {
		f := c.fields[id]
		f.FirstStart.Value, f.LastStart.Value = f.decode(first), f.decode(last)
		return nil
	})
}

func (c *catalog) readConditions(tx *sqlx.Tx) error {
	var (
		fieldID, subjectID int64
		clause             int
		value              any
	)
	return each(tx, `SELECT f.id, c.clause, c.subject_id, c.value FROM condition c JOIN field f ON f.id = c.field_id
		WHERE f.problem_id = ? ORDER BY c.clause, c.position`, []any{c.id}, []any{&fieldID, &clause, &subjectID, &value}, func() error {
		f, subject := c.fields[fieldID], c.fields[subjectID]
		if subject == nil {
			return errDangling
		}
		if len(f.When) == 0 || clause >= len(f.When) {
			f.When = append(f.When, condition{Parameter: subject.Name})
		}
		if last := &f.When[len(f.When)-1]; value != nil {
			last.In = append(last.In, valueText{subject.decode(value)})
		}
		return nil
	})
}

func (c *catalog) readSteps(tx *sqlx.Tx) error {
	var (
		id        int64
		step      Step
		attribute *string
	)
	c.stepIDs = map[string]int64{}
	return each(tx, `SELECT s.id, s.name, s.optional, f.name
		FROM step s LEFT JOIN step_need n ON n.step_id = s.id LEFT JOIN field f ON f.id = n.field_id
		WHERE s.problem_id = ? ORDER BY s.id, f.position`,
		[]any{c.id}, []any{&id, &step.Name, &step.Optional, &attribute}, func() error {
			if _, ok := c.stepIDs[step.Name]; !ok {
				c.stepIDs[step.Name], c.Steps = id, append(c.Steps, step)
			}
			if last := &c.Steps[len(c.Steps)-1]; attribute != nil {
				last.NeededBy = append(last.NeededBy, *attribute)
			}
			return nil
		})
}

// errDangling can only come of edits by hand, with foreign keys off.
var errDangling = corrupt(errors.New("a row refers to one that is missing"))
