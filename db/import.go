package db

import (
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"hash"
	"iter"
	"math"

	"github.com/jmoiron/sqlx"

	"github.com/attune/attune/hostinfo"
	"github.com/attune/attune/internal/run/finite"
	"github.com/attune/attune/problem"
)

// An Import is a whole problem that was measured elsewhere.
type Import struct {
	Spec problem.Spec
	// TimeLimit is the time at which its runs were ended, or 0.
	TimeLimit float64
	Steps     []Step
	// Settings are stored with its one run.
	Settings Settings
	// Replace allows it to take the place of an earlier import of its name.
	Replace bool
	// Records yields the records of each input one after the other. A record
	// need only last until the next, so an import may be larger than memory.
	Records iter.Seq[Record]
}

// A Step is a piece of work on an input that several attributes need, and that
// is paid for once.
type Step struct {
	Name     string   `json:"name"`
	Optional bool     `json:"optional,omitempty"`  // by default, its attributes are not used
	NeededBy []string `json:"needed_by,omitempty"` // attributes
}

// Import stores a problem under [ImportedHost]. It refuses the name of a problem
// that is measured here, and that of an earlier import unless im.Replace is set.
func (d *DB) Import(im Import) error {
	name := im.Spec.Name
	records := func(yield func(Record) bool) {
		if im.Records != nil {
			im.Records(func(r Record) bool { return d.ctx.Err() == nil && yield(r) })
		}
	}
	return d.bulk(func(tx *sqlx.Tx) error {
		_, defined, err := claim(tx, name, true)
		if err != nil {
			return err
		}
		if defined != never && !im.Replace {
			return fmt.Errorf("problem %q is imported already, and replacing it was not asked for", name)
		}
		if err := remove(tx, share{name, []string{ImportedHost}, true}); err != nil {
			return err
		}
		if err := defineNow(tx, im.Spec, true); err != nil {
			return err
		}
		c, err := defineImport(tx, name, im.TimeLimit, im.Steps)
		if err != nil {
			return err
		}
		run, err := startRun(tx, c, "importing", hostinfo.Host{Fingerprint: ImportedHost}, im.Settings)
		if err != nil {
			return err
		}
		w, sum := newWriter(tx, c), sha256.New()
		if err := json.NewEncoder(sum).Encode([]any{im.Spec, im.TimeLimit, im.Steps, im.Settings}); err != nil {
			return err
		}
		if err := w.load(func() error {
			return w.writeRun(run, func(w *runWriter) error { return w.add(digested(records, sum)) })
		}); err != nil {
			return err
		}
		// Named by its content, the run is the same wherever the same data is imported.
		_, err = tx.Exec("UPDATE run SET uid = ? WHERE id = ?", hex.EncodeToString(sum.Sum(nil)[:16]), run.id)
		return err
	})
}

// defineImport stores what an imported problem has beyond its spec.
func defineImport(tx *sqlx.Tx, name string, timeLimit float64, steps []Step) (*catalog, error) {
	if !finite.Is(timeLimit) || timeLimit < 0 {
		return nil, fmt.Errorf("problem %q: its time limit is %v, not a finite number from 0", name, timeLimit)
	}
	c, err := readCatalog(tx, name)
	if err != nil {
		return nil, err
	}
	if _, err := tx.Exec("UPDATE problem SET time_limit = ? WHERE id = ?", timeLimit, c.id); err != nil {
		return nil, err
	}
	for _, step := range steps {
		if err := defineStep(tx, c, step); err != nil {
			return nil, fmt.Errorf("problem %q, step %q: %w", name, step.Name, err)
		}
	}
	return readCatalog(tx, name)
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
		if _, err := tx.Exec("INSERT OR IGNORE INTO step_need VALUES (?, ?)", id, f.ID); err != nil {
			return err
		}
	}
	return nil
}

// digested yields the records, and writes each to the hash on its way.
func digested(records iter.Seq[Record], h hash.Hash) iter.Seq[Record] {
	var b []byte
	numbers := func(xs ...float64) {
		for _, x := range xs {
			b = binary.LittleEndian.AppendUint64(b, math.Float64bits(x))
		}
	}
	text := func(s string) { b = append(append(b, s...), 0) }
	return func(yield func(Record) bool) {
		for r := range records {
			text(r.label())
			text(r.Source)
			numbers(float64(r.Role), float64(r.Fold))
			for _, reading := range r.Readings {
				text(reading.Attribute)
				text(reading.Value.Enum())
				numbers(float64(reading.Level), reading.Value.Float(), reading.Cost)
			}
			for _, c := range r.StepCosts {
				text(c.Step)
				numbers(c.Cost)
			}
			for _, result := range r.Results {
				for name, v := range result.Configuration.All() {
					text(name)
					text(v.Enum())
					numbers(v.Float())
				}
				numbers(float64(result.Status), float64(result.Revision), result.Fitness)
				if result.Accuracy != nil {
					numbers(*result.Accuracy)
				}
			}
			h.Write(b)
			b = b[:0]
			if !yield(r) {
				return
			}
		}
	}
}
