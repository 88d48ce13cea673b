package db

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"

	"github.com/jmoiron/sqlx"

	"github.com/attune/attune/hostinfo"
	"github.com/attune/attune/problem"
)

// An Import is a whole problem that was measured elsewhere.
type Import struct {
	Spec problem.Spec
	// TimeLimit is the time at which its runs were ended, or 0.
	TimeLimit float64
	Steps     []Step
	Records   []Record
}

// A Step is a piece of work on an input that several attributes need, and that
// is paid for once.
type Step struct {
	Name     string
	Optional bool     // by default, its attributes are not used
	NeededBy []string // attributes
}

// Import stores a problem under [ImportedHost]. It replaces an earlier import
// of the same name, and refuses the name of a problem that is measured here.
func (d *DB) Import(im Import) error {
	return d.write(func(tx *sqlx.Tx) error {
		if !finite(im.TimeLimit) || im.TimeLimit < 0 {
			return fmt.Errorf("problem %q: its time limit is %v, not a finite number from 0", im.Spec.Name, im.TimeLimit)
		}
		// The inputs go first, and their many rows with them by index.
		for _, remove := range []string{
			"DELETE FROM input WHERE problem_id = (SELECT id FROM problem WHERE name = ? AND imported)",
			"DELETE FROM problem WHERE name = ? AND imported",
		} {
			if _, err := tx.Exec(remove, im.Spec.Name); err != nil {
				return err
			}
		}
		if err := define(tx, im.Spec, true); err != nil {
			return err
		}
		c, err := readCatalog(tx, im.Spec.Name)
		if err != nil {
			return err
		}
		if _, err := tx.Exec("UPDATE problem SET time_limit = ? WHERE id = ?", im.TimeLimit, c.id); err != nil {
			return err
		}
		for _, step := range im.Steps {
			if err := defineStep(tx, c, step); err != nil {
				return fmt.Errorf("problem %q, step %q: %w", im.Spec.Name, step.Name, err)
			}
		}
		run, err := startRun(tx, c, im.digest(), hostinfo.Host{Fingerprint: ImportedHost}, Settings{})
		if err != nil {
			return err
		}
		return newWriter(tx, c, run).add(im.Records)
	})
}

func defineStep(tx *sqlx.Tx, c *catalog, step Step) error {
	var id int64
	if err := tx.Get(&id, "INSERT INTO step (problem_id, name, optional) VALUES (?, ?, ?) RETURNING id", c.id, step.Name, step.Optional); err != nil {
		return err
	}
	for _, name := range step.NeededBy {
		f := c.attributes[name]
		if f == nil {
			return fmt.Errorf("there is no attribute %q", name)
		}
		if _, err := tx.Exec("INSERT OR IGNORE INTO step_need VALUES (?, ?)", id, f.id); err != nil {
			return err
		}
	}
	return nil
}

// digest names an import's run by its results, so that two databases which
// imported the same data hold the same run.
func (im *Import) digest() string {
	h := sha256.New()
	fmt.Fprintf(h, "%q", im.Spec.Name)
	for i := range im.Records {
		fmt.Fprintln(h, im.Records[i].label())
		for _, r := range im.Records[i].Results {
			fmt.Fprintln(h, r.Configuration, r.Status, r.Fitness)
		}
	}
	return hex.EncodeToString(h.Sum(nil)[:16])
}
