package db

import (
	"crypto/rand"
	"database/sql"
	"encoding/json"
	"errors"
	"fmt"
	"time"

	"github.com/jmoiron/sqlx"

	"github.com/attune/attune/hostinfo"
	"github.com/attune/attune/internal/lists"
)

// A Run is one stretch of work on one problem and host.
type Run struct {
	ID          string // the same in every copy of the database
	Problem     string
	Host        string // the fingerprint
	Started     time.Time
	Environment hostinfo.Environment
	Settings    Settings
}

// A storedRun is a run with the ids of its rows.
type storedRun struct {
	Run
	id, hostID, fitnessID int64
	accuracyID            sql.NullInt64
	environment, settings []byte // as stored, with what a newer version may have added
}

// StartRun records the start of a run on a defined problem, and saves the
// host. It refuses an imported problem.
func (d *DB) StartRun(problemName string, host hostinfo.Host, settings Settings) (Run, error) {
	return transact(d, func(tx *sqlx.Tx) (Run, error) {
		c, err := readCatalog(tx, problemName)
		if err != nil {
			return Run{}, err
		}
		if c.Imported || host.Fingerprint == ImportedHost {
			return Run{}, fmt.Errorf("problem %q: what is imported has just the one run of its import", problemName)
		}
		run, err := startRun(tx, c, rand.Text(), host, settings)
		return run.Run, err
	})
}

func startRun(tx *sqlx.Tx, c *catalog, uid string, host hostinfo.Host, settings Settings) (storedRun, error) {
	environmentJSON, err := json.Marshal(host.Environment)
	if err != nil {
		return storedRun{}, fmt.Errorf("the host's environment: %w", err)
	}
	settingsJSON, err := json.Marshal(settings)
	if err != nil {
		return storedRun{}, fmt.Errorf("the run's settings: %w", err)
	}
	hostID, err := saveHost(tx, host)
	if err != nil {
		return storedRun{}, err
	}
	// A clock that was set back must not reorder the runs.
	if _, err := tx.Exec(`INSERT INTO run (uid, problem_id, host_id, fitness_id, accuracy_id, started, environment, settings)
		SELECT ?1, ?2, ?3, ?4, ?5, max(?6, coalesce(max(started) + 1, 0)), ?7, ?8 FROM run WHERE problem_id = ?2 AND host_id = ?3`,
		uid, c.id, hostID, c.fitnessID, c.accuracyID, time.Now().UnixNano(), string(environmentJSON), string(settingsJSON)); err != nil {
		return storedRun{}, err
	}
	return findRun(tx, uid)
}

// LastRun returns the latest run of a problem on a host, or an error that
// wraps [ErrNotFound].
func (d *DB) LastRun(problemName, fingerprint string) (Run, error) {
	return transact(d, func(tx *sqlx.Tx) (Run, error) {
		runs, err := runsOn(tx, problemName, fingerprint)
		if err != nil {
			return Run{}, err
		}
		if len(runs) == 0 {
			return Run{}, fmt.Errorf("a run of problem %q on host %s: %w", problemName, fingerprint, ErrNotFound)
		}
		return runs[len(runs)-1].Run, nil
	})
}

func findRun(tx *sqlx.Tx, uid string) (storedRun, error) {
	runs, err := readRuns(tx, "r.uid = ?", uid)
	if err != nil {
		return storedRun{}, err
	}
	if len(runs) == 0 {
		return storedRun{}, fmt.Errorf("run %q: %w", uid, ErrNotFound)
	}
	return runs[0], nil
}

func runsOn(tx *sqlx.Tx, problemName, fingerprint string) ([]storedRun, error) {
	return readRuns(tx, "p.name = ? AND h.fingerprint = ?", problemName, fingerprint)
}

func readRuns(tx *sqlx.Tx, condition string, args ...any) ([]storedRun, error) {
	var (
		runs    []storedRun
		r       storedRun
		started int64
	)
	err := each(tx, `SELECT r.id, r.uid, p.name, h.fingerprint, h.id, r.fitness_id, r.accuracy_id, r.started, r.environment, r.settings
		FROM run r JOIN problem p ON p.id = r.problem_id JOIN host h ON h.id = r.host_id
		WHERE `+condition+` ORDER BY r.started, r.uid`, args,
		[]any{&r.id, &r.ID, &r.Problem, &r.Host, &r.hostID, &r.fitnessID, &r.accuracyID, &started, &r.environment, &r.settings},
		func() error {
			run := r
			run.Started = time.Unix(0, started).UTC()
			err := errors.Join(json.Unmarshal(r.environment, &run.Environment), json.Unmarshal(r.settings, &run.Settings))
			runs = append(runs, run)
			return err
		})
	return runs, err
}

// Runs lists the runs of all problems on all hosts, oldest first.
func (d *DB) Runs() ([]Run, error) {
	stored, err := transact(d, func(tx *sqlx.Tx) ([]storedRun, error) { return readRuns(tx, "true") })
	return lists.Map(stored, func(r storedRun) Run { return r.Run }), err
}
