package db

import (
	"cmp"
	"crypto/rand"
	"crypto/sha256"
	"fmt"
	"slices"

	"github.com/jmoiron/sqlx"

	"github.com/attune/attune/internal/lists"
	"github.com/attune/attune/internal/source/written"
	"github.com/attune/attune/problem"
)

// An importMerger is a merger that can meet another import under a stored one's name.
// It moves the stored one aside, takes the other, and keeps the one that holds both.
type importMerger struct {
	merger
	// held is an import's entries up to its run, which tells whether it is the stored one.
	held []*entry
	// aside is the name that the stored import has meanwhile, or "".
	aside string
}

func (m *importMerger) take(e *entry) error {
	if e.Problem != nil {
		if err := m.finish(); err != nil {
			return err
		}
	}
	if m.held == nil && (e.Problem == nil || !e.Problem.Imported) {
		return m.merger.take(e)
	}
	m.held = append(m.held, e)
	if e.Run == nil {
		return nil
	}
	aside := rand.Text()
	result, err := m.tx.Exec(`UPDATE problem SET name = ? WHERE name = ? AND imported
		AND EXISTS (SELECT 1 FROM run WHERE problem_id = problem.id AND uid != ?)`, aside, m.held[0].Problem.Name, e.Run.UID)
	if err != nil {
		return err
	}
	moved, err := result.RowsAffected()
	if moved > 0 {
		m.aside = aside
	}
	return cmp.Or(err, m.release())
}

func (m *importMerger) release() error {
	held := m.held
	m.held = nil
	for _, e := range held {
		if err := m.merger.take(e); err != nil {
			return err
		}
	}
	return nil
}

// finish completes the present problem.
func (m *importMerger) finish() error {
	if err := m.release(); err != nil {
		return err
	}
	if err := m.flush(); err != nil || m.aside == "" {
		return err
	}
	aside := m.aside
	m.aside = ""
	return keepFullerImport(m.tx, m.definition.Name, aside)
}

// keepFullerImport leaves under the name the import that holds all runs of the
// other, or of two with the same runs the later.
func keepFullerImport(tx *sqlx.Tx, name, aside string) error {
	incoming, errIncoming := loadDataset(tx, name, ImportedHost)
	stored, errStored := loadDataset(tx, aside, ImportedHost)
	if err := cmp.Or(errIncoming, errStored); err != nil {
		return err
	}
	if len(incoming.Runs) == 0 || len(stored.Runs) == 0 {
		return errOutOfPlace
	}
	fuller, lesser := incoming, stored
	a, b := incoming.Runs[0], stored.Runs[0]
	if cmp.Or(len(incoming.Measurements)-len(stored.Measurements), a.Started.Compare(b.Started), cmp.Compare(a.ID, b.ID)) < 0 {
		fuller, lesser = stored, incoming
	}
	counts := fuller.countRuns()
	for run, count := range lesser.countRuns() {
		if counts[run] < count {
			return fmt.Errorf("other data is imported under the name %q, and neither holds all of the other: "+
				"to have both, export one as CSV and import that, which adds it", name)
		}
	}
	if err := remove(tx, share{lesser.Spec.Name, []string{ImportedHost}, true}); err != nil {
		return err
	}
	_, err := tx.Exec("UPDATE problem SET name = ? WHERE name = ?", name, aside)
	return err
}

// countRuns counts the measurements by what they say. Values count as they are
// written, since more rows can change a column's kind. It drops d's secrets, as
// an export may have.
func (d *Dataset) countRuns() map[[sha256.Size]byte]int {
	d.DropSecrets()
	describe := func(values problem.Values) (pairs []string) {
		for name, v := range values.All() {
			pairs = append(pairs, fmt.Sprintf("%q=%q", name, written.Text(v)))
		}
		slices.Sort(pairs)
		return pairs
	}
	readings := d.Spec.Readings()
	inputs := lists.Map(d.Inputs, func(in Input) [sha256.Size]byte {
		values := in.Recipe
		for k, r := range readings {
			a := &d.Spec.Attributes[r.Attribute]
			values = values.With(a.Name, cmp.Or(in.Recipe.Get(a.Name), a.Value(in.Values[k])))
		}
		return sha256.Sum256(fmt.Append(nil, d.Spec.Fitness, in.Name, in.Size, describe(values)))
	})
	configurations := lists.Map(d.Configurations, describe)
	counts := map[[sha256.Size]byte]int{}
	for _, m := range d.Measurements {
		counts[sha256.Sum256(fmt.Append(nil, inputs[m.Input], configurations[m.Configuration], m.Status, m.Revision, m.Fitness, m.Accuracy))]++
	}
	return counts
}
