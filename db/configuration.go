package db

import (
	"database/sql"

	"github.com/jmoiron/sqlx"

	"github.com/attune/attune/problem"
)

// eachSetting calls take for each setting of each stored configuration, and
// with a nil field for a configuration that has none.
func (c *catalog) eachSetting(tx *sqlx.Tx, take func(configurationID int64, f *field, v problem.Value)) error {
	var (
		id      int64
		fieldID sql.NullInt64
		value   any
	)
	return each(tx, `SELECT c.id, s.field_id, s.value FROM configuration c LEFT JOIN setting s ON s.configuration_id = c.id
		WHERE c.problem_id = ?`, []any{c.id}, []any{&id, &fieldID, &value}, func() error {
		if f := c.fields[fieldID.Int64]; f != nil {
			take(id, f, f.decode(value))
		} else {
			take(id, nil, problem.Value{})
		}
		return nil
	})
}

// configurations returns what each stored configuration amounts to under the
// present definition, by id. Those that it can no longer express are left out.
func (c *catalog) configurations(tx *sqlx.Tx) (map[int64]problem.Configuration, error) {
	stored, retired := map[int64]problem.Configuration{}, map[int64]bool{}
	err := c.eachSetting(tx, func(id int64, f *field, v problem.Value) {
		config := stored[id]
		if f != nil && f.Dropped {
			// Only what ran at the default stands for code without the parameter.
			retired[id] = retired[id] || v != f.LastStart.Value
		} else if f != nil {
			config = config.With(f.Name, v)
		}
		stored[id] = config
	})
	present := map[int64]problem.Configuration{}
	for id, config := range stored {
		if config, ok := c.update(config); ok && !retired[id] {
			present[id] = config
		}
	}
	return present, err
}

// update completes a stored configuration. A parameter that was added since
// takes the default that it was added with, whatever its default is now.
func (c *catalog) update(stored problem.Configuration) (config problem.Configuration, ok bool) {
	for _, p := range c.spec.Parameters {
		v := stored.Get(p.Name)
		switch set := v.Kind() != 0; {
		case p.InEffect(config) && set:
			config = config.With(p.Name, v)
		case p.InEffect(config):
			config = config.With(p.Name, c.parameters[p.Name].FirstStart.Value)
		case set && v != p.Start(): // no longer in effect here, which is like being dropped
			return config, false
		}
	}
	return config, c.spec.Check(config) == nil
}
