package db

import (
	"errors"
	"fmt"

	"github.com/jmoiron/sqlx"
)

// Remove deletes what the filter selects, and returns how much that was. A
// problem or a host that is left without data goes too. The filter must not be
// empty.
func (d *DB) Remove(f Filter) (Counts, error) {
	if len(f.Problems)+len(f.Hosts) == 0 {
		return Counts{}, errors.New("name the problems or the hosts to remove")
	}
	counts, err := d.counted(-1, func(tx *sqlx.Tx) error {
		shares, err := f.shares(tx)
		if err != nil {
			return err
		}
		if len(shares) == 0 {
			return fmt.Errorf("data of the problems %q on the hosts %q: %w", f.Problems, f.Hosts, ErrNotFound)
		}
		for _, s := range shares {
			if err := remove(tx, s); err != nil {
				return err
			}
		}
		return nil
	})
	if err == nil {
		// Without room for a copy this fails, and the free pages wait for new rows.
		_, _ = d.sql.Exec("PRAGMA temp_store = FILE; VACUUM; PRAGMA temp_store = MEMORY")
	}
	return counts, err
}

// remove deletes a share table by table, which is much quicker than a cascade
// that searches every table for each row.
func remove(tx *sqlx.Tx, s share) error {
	const (
		ofProblem = "problem_id = (SELECT id FROM problem WHERE name = ?1)"
		ofHost    = "host_id = (SELECT id FROM host WHERE fingerprint = ?2)"
		ofRuns    = "run_id IN (SELECT id FROM run WHERE " + ofProblem + " AND " + ofHost + ")"
		ofFields  = "field_id IN (SELECT id FROM field WHERE " + ofProblem + ")"
		unused    = "SELECT id FROM configuration c WHERE " + ofProblem + ` AND NOT EXISTS (SELECT 1 FROM measurement WHERE configuration_id = c.id)
			AND NOT EXISTS (SELECT 1 FROM landmark WHERE configuration_id = c.id)`
	)
	deleteFrom := func(targets []string, args ...any) error {
		for _, target := range targets {
			if _, err := tx.Exec("DELETE FROM "+target, args...); err != nil {
				return err
			}
		}
		return nil
	}
	for _, host := range s.hosts {
		if err := deleteFrom([]string{
			"measurement WHERE " + ofRuns, "reading WHERE " + ofRuns, "landmark WHERE " + ofRuns, "host_input WHERE " + ofRuns,
			"step_cost WHERE step_id IN (SELECT id FROM step WHERE " + ofProblem + ") AND " + ofHost,
			"run WHERE " + ofProblem + " AND " + ofHost,
		}, s.problem, host); err != nil {
			return err
		}
		if err := deleteFrom([]string{"host WHERE fingerprint = ? AND id NOT IN (SELECT host_id FROM run)"}, host); err != nil {
			return err
		}
	}
	targets := []string{
		"input WHERE " + ofProblem + " AND NOT EXISTS (SELECT 1 FROM host_input WHERE input_id = input.id)",
		"setting WHERE configuration_id IN (" + unused + ")", "configuration WHERE id IN (" + unused + ")",
	}
	if s.whole {
		targets = append(targets, "step_need WHERE "+ofFields, "condition WHERE "+ofFields, "enum_value WHERE "+ofFields,
			"step WHERE "+ofProblem, "field WHERE "+ofProblem, "metric WHERE "+ofProblem, "problem WHERE name = ?1")
	}
	return deleteFrom(targets, s.problem)
}
