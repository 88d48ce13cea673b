package db

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/jmoiron/sqlx"

	"github.com/attune/attune/internal/run/finite"
	"github.com/attune/attune/problem"
)

// A definition is all that a problem is or has been, in the form in which it
// travels between databases.
type definition struct {
	Name      string        `json:"name"`
	Defined   int64         `json:"defined"`
	Imported  bool          `json:"imported,omitempty"`
	TimeLimit float64       `json:"time_limit,omitempty"`
	Metrics   []metricEntry `json:"metrics"`
	Fields    []fieldEntry  `json:"fields"` // those in use first, in their order
	Steps     []Step        `json:"steps,omitempty"`
}

type metricEntry struct {
	id           int64
	Role         string  `json:"role"`
	Name         string  `json:"name"`
	Unit         string  `json:"unit,omitempty"`
	Dropped      bool    `json:"dropped,omitempty"`
	Maximise     bool    `json:"maximise,omitempty"`
	Threshold    float64 `json:"threshold,omitempty"`
	Satisfaction float64 `json:"satisfaction,omitempty"`
}

type fieldEntry struct {
	stored     *field
	Role       string           `json:"role"`
	Name       string           `json:"name"`
	Kind       string           `json:"kind"`
	Added      int64            `json:"added"`
	Defined    int64            `json:"defined"`
	Dropped    bool             `json:"dropped,omitempty"`
	Values     []exactText      `json:"values,omitempty"`
	OldValues  []exactText      `json:"dropped_values,omitempty"`
	Min        float64          `json:"min,omitempty"`
	Max        float64          `json:"max,omitempty"`
	Log        bool             `json:"log,omitempty"`
	Levels     int              `json:"levels,omitempty"`
	Primary    bool             `json:"primary,omitempty"`
	HasDefault bool             `json:"has_default,omitempty"`
	FirstStart valueText        `json:"first_default,omitzero"`
	LastStart  valueText        `json:"last_default,omitzero"`
	When       []conditionEntry `json:"when,omitempty"`
}

type conditionEntry struct {
	Parameter string      `json:"parameter"`
	In        []valueText `json:"in"`
}

func (f fieldEntry) compare(g fieldEntry) int {
	return cmp.Or(cmp.Compare(f.Role, g.Role), cmp.Compare(f.Name, g.Name), cmp.Compare(f.Kind, g.Kind))
}

func readDefinition(tx *sqlx.Tx, c *catalog) (*definition, error) {
	d := &definition{Name: c.spec.Name, Defined: c.defined, Imported: c.imported, TimeLimit: c.timeLimit, Steps: c.steps}
	var m metricEntry
	err := each(tx, `SELECT id, role, name, unit, NOT in_use, maximise AND in_use, threshold * in_use, satisfaction * in_use
		FROM metric WHERE problem_id = ? ORDER BY role, name, unit`, []any{c.id},
		[]any{&m.id, &m.Role, &m.Name, &m.Unit, &m.Dropped, &m.Maximise, &m.Threshold, &m.Satisfaction}, func() error {
			d.Metrics = append(d.Metrics, m)
			return nil
		})
	for _, a := range c.spec.Attributes {
		d.Fields = append(d.Fields, c.attributes[a.Name].entry())
	}
	for _, p := range c.spec.Parameters {
		f := c.parameters[p.Name].entry()
		f.Primary, f.HasDefault = p.Primary, p.Default.Kind() != 0
		for _, condition := range p.When {
			f.When = append(f.When, conditionEntry{condition.Parameter, convert(condition.In, func(v problem.Value) valueText { return valueText{v} })})
		}
		d.Fields = append(d.Fields, f)
	}
	inUse := len(d.Fields)
	for _, f := range c.fields {
		if f.dropped {
			d.Fields = append(d.Fields, f.entry())
		}
	}
	slices.SortFunc(d.Fields[inUse:], fieldEntry.compare)
	return d, err
}

func convert[A, B any](from []A, f func(A) B) (to []B) {
	for _, a := range from {
		to = append(to, f(a))
	}
	return to
}

// entry leaves out what a dropped field no longer needs: Define brings it back.
func (f *field) entry() fieldEntry {
	e := fieldEntry{
		stored: f, Role: f.role, Name: f.Name, Kind: f.Kind.String(), Added: f.added, Defined: f.defined, Dropped: f.dropped,
		FirstStart: valueText{f.firstStart}, LastStart: valueText{f.lastStart},
	}
	if !f.dropped {
		e.Min, e.Max, e.Log, e.Levels = f.Min, f.Max, f.Log, f.levels
	}
	old := maps.Clone(f.valueIDs)
	for _, name := range f.Values {
		e.Values = append(e.Values, exactText(name))
		delete(old, name)
	}
	for _, name := range slices.Sorted(maps.Keys(old)) {
		e.OldValues = append(e.OldValues, exactText(name))
	}
	return e
}

func (f *fieldEntry) field(values []exactText) problem.Field {
	return problem.Field{
		Name: f.Name, Kind: kinds[f.Kind], Min: f.Min, Max: f.Max, Log: f.Log,
		Values: convert(values, func(t exactText) string { return string(t) }),
	}
}

// spec returns the part of d that is in use.
func (d *definition) spec() problem.Spec {
	spec := problem.Spec{Name: d.Name}
	for _, m := range d.Metrics {
		switch {
		case m.Dropped:
		case m.Role == roleAccuracy:
			spec.Accuracy = &problem.Accuracy{Name: m.Name, Threshold: m.Threshold, Satisfaction: m.Satisfaction}
		case m.Maximise:
			spec.Fitness = problem.Fitness{Name: m.Name, Unit: m.Unit, Goal: problem.Maximise}
		default:
			spec.Fitness = problem.Fitness{Name: m.Name, Unit: m.Unit}
		}
	}
	for _, f := range d.Fields {
		switch {
		case f.Dropped:
		case f.Role == roleAttribute:
			spec.Attributes = append(spec.Attributes, problem.Attribute{Field: f.field(f.Values), Levels: f.Levels})
		default:
			p := problem.Parameter{Field: f.field(f.Values), Primary: f.Primary}
			if f.HasDefault {
				p.Default = f.LastStart.Value
			}
			for _, c := range f.When {
				p.When = append(p.When, problem.Condition{Parameter: c.Parameter, In: convert(c.In, func(v valueText) problem.Value { return v.Value })})
			}
			spec.Parameters = append(spec.Parameters, p)
		}
	}
	return spec
}

// mergeDefinition adds what d has or had to the stored problem, of which it
// becomes the present definition if it is the later. It returns the catalog,
// and fills in the stored metrics and fields of d.
func mergeDefinition(tx *sqlx.Tx, d *definition) (*catalog, error) {
	for _, f := range d.Fields {
		if kinds[f.Kind] == 0 || f.Role != roleAttribute && f.Role != roleParameter {
			return nil, fmt.Errorf("field %q has the role %q and the kind %q, of which one is unknown", f.Name, f.Role, f.Kind)
		}
	}
	spec := d.spec()
	if err := spec.Validate(); err != nil {
		return nil, err
	}
	id, defined, err := claim(tx, d.Name, d.Imported)
	if err != nil {
		return nil, err
	}
	for i := range d.Metrics {
		m := &d.Metrics[i]
		if err := tx.Get(&m.id, `INSERT INTO metric (problem_id, role, name, unit, in_use, maximise, threshold, satisfaction)
			VALUES (?, ?, ?, ?, 0, 0, 0, 0) ON CONFLICT DO UPDATE SET name = name RETURNING id`, id, m.Role, m.Name, m.Unit); err != nil {
			return nil, fmt.Errorf("metric %q: %w", m.Name, err)
		}
	}
	for i := range d.Fields {
		if err := mergeField(tx, id, &d.Fields[i]); err != nil {
			return nil, fmt.Errorf("%s %q: %w", d.Fields[i].Role, d.Fields[i].Name, err)
		}
	}
	if d.Defined > defined {
		if err := define(tx, spec, id, d.Defined); err != nil {
			return nil, err
		}
	}
	if defined == never && d.Imported {
		return defineImport(tx, d.Name, d.TimeLimit, d.Steps)
	}
	return readCatalog(tx, d.Name)
}

// mergeField stores a field and its values as dropped, unless they are stored.
// Of two first defaults the earlier stays, and of two last ones the later.
func mergeField(tx *sqlx.Tx, problemID int64, e *fieldEntry) error {
	f := &field{Field: e.field(slices.Concat(e.Values, e.OldValues)), valueIDs: map[string]int64{}}
	if err := tx.Get(&f.id, `INSERT INTO field (problem_id, role, name, kind, least, greatest, logarithmic, added, defined)
		VALUES (?, ?, ?, ?, 0, 0, 0, ?, ?) ON CONFLICT DO UPDATE SET name = name RETURNING id`,
		problemID, e.Role, e.Name, e.Kind, e.Added, e.Defined); err != nil {
		return err
	}
	for _, name := range f.Values {
		var id int64
		if err := tx.Get(&id, "INSERT INTO enum_value (field_id, name) VALUES (?, ?) ON CONFLICT DO UPDATE SET name = name RETURNING id", f.id, name); err != nil {
			return err
		}
		f.valueIDs[name] = id
	}
	first, errFirst := f.encodeChecked(e.FirstStart.Value)
	last, errLast := f.encodeChecked(e.LastStart.Value)
	if err := cmp.Or(errFirst, errLast); err != nil {
		return err
	}
	e.stored = f
	_, err := tx.Exec(`UPDATE field SET
		first_start = iif(?1 < added OR first_start IS NULL, ?2, first_start), added = min(added, ?1),
		last_start = iif(?3 > defined OR last_start IS NULL, ?4, last_start), defined = max(defined, ?3) WHERE id = ?5`,
		e.Added, first, e.Defined, last, f.id)
	return err
}

// encodeChecked is encode for a value from outside, which may be one that the
// field has dropped, or not set.
func (f *field) encodeChecked(v problem.Value) (any, error) {
	_, known := f.valueIDs[v.Enum()]
	if v.Kind() != 0 && (v.Kind() != f.Kind || f.Kind == problem.Enum && !known || !finite.Is(v.Float())) {
		return nil, fmt.Errorf("%q never had the value %v", f.Name, v)
	}
	return f.encode(v), nil
}
