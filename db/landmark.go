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
	return d.writeRun(run, func(w *writer) error {
		if _, _, err := w.exec(`UPDATE landmark SET kept = 0, position = position + ?
			WHERE host_id = ? AND configuration_id IN (SELECT id FROM configuration WHERE problem_id = ?)`,
			len(landmarks), w.run.hostID, w.catalog.id); err != nil {
			return err
		}
		for i, l := range landmarks {
			id, err := w.configuration(l.Configuration)
			if err != nil {
				return fmt.Errorf("landmark {%v}: %w", l.Configuration, err)
			}
			if _, _, err := w.exec("INSERT OR REPLACE INTO landmark VALUES (?, ?, ?, ?, ?)", id, w.run.hostID, w.run.id, i, l.Kept); err != nil {
				return err
			}
		}
		return nil
	})
}

// Landmarks returns the landmarks of a problem on a host: those last set, in
// their order, and then the older ones. They are read as [DB.Load] reads
// configurations.
func (d *DB) Landmarks(problemName, fingerprint string) ([]Landmark, error) {
	return transact(d, func(tx *sqlx.Tx) ([]Landmark, error) {
		c, err := readCatalog(tx, problemName)
		if err != nil {
			return nil, err
		}
		configurations, err := c.configurations(tx)
		if err != nil {
			return nil, err
		}
		return readLandmarks(tx, fingerprint, configurations)
	})
}

// readLandmarks returns a host's landmarks among the given configurations.
func readLandmarks(tx *sqlx.Tx, fingerprint string, configurations map[int64]problem.Configuration) ([]Landmark, error) {
	var (
		landmarks []Landmark
		id        int64
		kept      bool
	)
	err := each(tx, `SELECT configuration_id, kept FROM landmark
		WHERE host_id = (SELECT id FROM host WHERE fingerprint = ?) ORDER BY position`,
		[]any{fingerprint}, []any{&id, &kept}, func() error {
			config, ok := configurations[id]
			if ok && !slices.ContainsFunc(landmarks, func(l Landmark) bool { return l.Configuration.Equal(config) }) {
				landmarks = append(landmarks, Landmark{config, kept})
			}
			return nil
		})
	return landmarks, err
}
