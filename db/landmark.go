package db

import (
	"fmt"
	"slices"

	"github.com/jmoiron/sqlx"

	"github.com/attune/attune/problem"
)

// A Landmark is a configuration that was picked to be measured on the inputs.
type Landmark struct {
	Configuration problem.Configuration
	Kept          bool // false once it is dropped
}

// SetLandmarks stores the landmarks of the run's problem and host. Earlier
// ones that it does not list stay, as dropped.
func (d *DB) SetLandmarks(run Run, landmarks []Landmark) error {
	return d.writeRun(run, func(w *runWriter) error {
		const own = "host_id = ? AND configuration_id IN (SELECT id FROM configuration WHERE problem_id = ?)"
		var last int64
		if err := w.tx.Get(&last, "SELECT coalesce(max(changed), 0) FROM landmark WHERE "+own, w.run.hostID, w.catalog.id); err != nil {
			return err
		}
		now := after(last)
		if err := w.exec("UPDATE landmark SET kept = 0, changed = ?, position = position + ? WHERE kept AND "+own,
			now, len(landmarks), w.run.hostID, w.catalog.id); err != nil {
			return err
		}
		for i, l := range landmarks {
			id, err := w.complete(l.Configuration)
			if err != nil {
				return fmt.Errorf("landmark {%v}: %w", l.Configuration, err)
			}
			if err := w.exec("INSERT OR REPLACE INTO landmark VALUES (?, ?, ?, ?, ?, ?)", id, w.run.hostID, w.run.id, i, l.Kept, now); err != nil {
				return err
			}
		}
		return nil
	})
}

// readLandmarks returns a host's landmarks among the given configurations:
// those last set, in their order, and then the older ones.
func readLandmarks(tx *sqlx.Tx, fingerprint string, configurations map[int64]problem.Configuration) ([]Landmark, error) {
	var (
		landmarks []Landmark
		id        int64
		kept      bool
	)
	err := each(tx, `SELECT configuration_id, kept FROM landmark l JOIN run r ON r.id = run_id
		WHERE l.host_id = (SELECT id FROM host WHERE fingerprint = ?) ORDER BY changed DESC, position, r.uid`,
		[]any{fingerprint}, []any{&id, &kept}, func() error {
			config, ok := configurations[id]
			if ok && !slices.ContainsFunc(landmarks, func(l Landmark) bool { return l.Configuration.Equal(config) }) {
				landmarks = append(landmarks, Landmark{config, kept})
			}
			return nil
		})
	return landmarks, err
}
