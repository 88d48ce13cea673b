package db

import (
	"database/sql"
	"errors"
	"fmt"

	"github.com/jmoiron/sqlx"

	"github.com/attune/attune/problem"
)

// The roles of fields and metrics, as the schema spells them.
const (
	roleAttribute = "attribute"
	roleParameter = "parameter"
	roleFitness   = "fitness"
	roleAccuracy  = "accuracy"
)

// A field is an attribute or a parameter that a problem has or once had.
type field struct {
	problem.Field // Values holds only those that are not dropped

	id                    int64
	role                  string
	added, defined        int64 // stamps
	dropped               bool
	levels                int
	firstStart, lastStart problem.Value
	valueIDs              map[string]int64
	valueNames            map[int64]string
}

// encode returns v, which has f's kind or is not set, as a column holds it.
func (f *field) encode(v problem.Value) any {
	switch v.Kind() {
	case problem.Int, problem.Bool:
		return v.Int()
	case problem.Float:
		return v.Float() + 0 // makes -0 into 0
	case problem.Enum:
		return f.valueIDs[v.Enum()]
	}
	return nil
}

// decode is the inverse of encode.
func (f *field) decode(stored any) problem.Value {
	switch x := stored.(type) {
	case float64:
		return problem.FloatValue(x)
	case int64:
		switch f.Kind {
		case problem.Bool:
			return problem.BoolValue(x != 0)
		case problem.Enum:
			return problem.EnumValue(f.valueNames[x])
		}
		return problem.IntValue(x)
	}
	return problem.Value{}
}

// A catalog is a problem's definition, with the ids of its rows.
type catalog struct {
	id         int64
	spec       problem.Spec
	defined    int64
	imported   bool
	timeLimit  float64
	fitnessID  int64
	accuracyID sql.NullInt64
	fields     map[int64]*field  // dropped ones too
	attributes map[string]*field // in use
	parameters map[string]*field // in use
	steps      []Step
	stepIDs    map[string]int64
}

func readCatalog(tx *sqlx.Tx, name string) (*catalog, error) {
	c := &catalog{
		spec:   problem.Spec{Name: name},
		fields: map[int64]*field{}, attributes: map[string]*field{}, parameters: map[string]*field{},
	}
	err := tx.QueryRow("SELECT id, defined, imported, time_limit FROM problem WHERE name = ?", name).Scan(&c.id, &c.defined, &c.imported, &c.timeLimit)
	if errors.Is(err, sql.ErrNoRows) {
		var names []string
		if err := tx.Select(&names, "SELECT name FROM problem ORDER BY name"); err != nil {
			return nil, err
		}
		return nil, fmt.Errorf("problem %q %w; it holds %q", name, ErrNotFound, names)
	}
	if err != nil {
		return nil, err
	}
	for _, read := range []func(*sqlx.Tx) error{c.readMetrics, c.readFields, c.readConditions, c.readSteps} {
		if err := read(tx); err != nil {
			return nil, err
		}
	}
	return c, nil
}

func (c *catalog) readMetrics(tx *sqlx.Tx) error {
	var (
		id                      int64
		role, name, unit        string
		goal                    problem.Goal
		threshold, satisfaction float64
	)
	return each(tx, "SELECT id, role, name, unit, maximise, threshold, satisfaction FROM metric WHERE problem_id = ? AND in_use",
		[]any{c.id}, []any{&id, &role, &name, &unit, &goal, &threshold, &satisfaction}, func() error {
			if role == roleFitness {
				c.fitnessID, c.spec.Fitness = id, problem.Fitness{Name: name, Unit: unit, Goal: goal}
			} else {
				c.accuracyID = sql.NullInt64{Int64: id, Valid: true}
				c.spec.Accuracy = &problem.Accuracy{Name: name, Threshold: threshold, Satisfaction: satisfaction}
			}
			return nil
		})
}

var kinds = map[string]problem.Kind{"int": problem.Int, "float": problem.Float, "bool": problem.Bool, "enum": problem.Enum}

type enumRow struct {
	ID      int64  `db:"id"`
	FieldID int64  `db:"field_id"`
	Name    string `db:"name"`
	Dropped bool   `db:"dropped"`
}

func (c *catalog) readFields(tx *sqlx.Tx) error {
	var rows []enumRow
	if err := tx.Select(&rows, `SELECT v.id, v.field_id, v.name, v.position IS NULL AS dropped
		FROM enum_value v JOIN field f ON f.id = v.field_id WHERE f.problem_id = ? ORDER BY v.position`, c.id); err != nil {
		return err
	}
	values := map[int64][]enumRow{}
	for _, v := range rows {
		values[v.FieldID] = append(values[v.FieldID], v)
	}
	var (
		row                 field
		kind                string
		primary, hasDefault bool
		first, last         any
	)
	return each(tx, `SELECT id, role, name, kind, position IS NULL, least, greatest, logarithmic, levels,
		is_primary, has_default, first_start, last_start, added, defined FROM field WHERE problem_id = ? ORDER BY position`, []any{c.id},
		[]any{&row.id, &row.role, &row.Name, &kind, &row.dropped, &row.Min, &row.Max, &row.Log, &row.levels, &primary, &hasDefault, &first, &last, &row.added, &row.defined},
		func() error {
			f := row
			f.Kind, f.valueIDs, f.valueNames = kinds[kind], map[string]int64{}, map[int64]string{}
			for _, v := range values[f.id] {
				f.valueIDs[v.Name], f.valueNames[v.ID] = v.ID, v.Name
				if !v.Dropped {
					f.Values = append(f.Values, v.Name)
				}
			}
			f.firstStart, f.lastStart = f.decode(first), f.decode(last)
			c.fields[f.id] = &f
			switch {
			case f.dropped:
			case f.role == roleAttribute:
				c.attributes[f.Name] = &f
				c.spec.Attributes = append(c.spec.Attributes, problem.Attribute{Field: f.Field, Levels: f.levels})
			default:
				p := problem.Parameter{Field: f.Field, Primary: primary}
				if hasDefault {
					p.Default = f.lastStart
				}
				c.parameters[f.Name], c.spec.Parameters = &f, append(c.spec.Parameters, p)
			}
			return nil
		})
}

func (c *catalog) readConditions(tx *sqlx.Tx) error {
	var (
		parameter, clause int
		subjectID         int64
		value             any
	)
	return each(tx, `SELECT f.position, c.clause, c.subject_id, c.value FROM condition c JOIN field f ON f.id = c.field_id
		WHERE f.problem_id = ? ORDER BY f.position, c.clause, c.position`,
		[]any{c.id}, []any{&parameter, &clause, &subjectID, &value}, func() error {
			subject := c.fields[subjectID]
			if subject == nil || parameter < 0 || parameter >= len(c.spec.Parameters) {
				return errDangling
			}
			p := &c.spec.Parameters[parameter]
			if clause >= len(p.When) {
				p.When = append(p.When, problem.Condition{Parameter: subject.Name})
			}
			if last := &p.When[len(p.When)-1]; value != nil {
				last.In = append(last.In, subject.decode(value))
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
				c.stepIDs[step.Name], c.steps = id, append(c.steps, step)
			}
			if last := &c.steps[len(c.steps)-1]; attribute != nil {
				last.NeededBy = append(last.NeededBy, *attribute)
			}
			return nil
		})
}

// errDangling can only come of edits by hand, with foreign keys off.
var errDangling = corrupt(errors.New("a row refers to one that is missing"))
