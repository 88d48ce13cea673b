package db

import "github.com/jmoiron/sqlx"

// Runs lists the runs of all problems on all hosts, oldest first.
func (d *DB) Runs() ([]Run, error) {
	return transact(d, func(tx *sqlx.Tx) ([]Run, error) {
		stored, err := readRuns(tx, "true")
		runs := make([]Run, len(stored))
		for i, r := range stored {
			runs[i] = r.Run
		}
		return runs, err
	})
}
