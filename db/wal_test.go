//go:build cgo

package db

import (
	"os"
	"testing"
	"time"
)

func TestCopyOfTheFileIsWhole(t *testing.T) {
	measurementsInCopy := func(d *DB) int {
		return must(empty(t).Merge(saved(t, must(os.ReadFile(d.path))(t))))(t).Measurements
	}
	t.Run("with a reader open at the end", func(t *testing.T) {
		d, run := fresh(t)
		reader := must(OpenReadOnly(d.path))(t)
		defer reader.Close()
		check(t, d.Add(run, grid(0, 3)...))
		load(t, reader)
		check(t, d.Close())
		same(t, 3*gridWidth, measurementsInCopy(d))
	})
	t.Run("in the middle of a run", func(t *testing.T) {
		d, run := fresh(t)
		d.log.moved = time.Now().Add(-time.Minute)
		check(t, d.Add(run, grid(0, 3)...))
		same(t, 3*gridWidth, measurementsInCopy(d))
	})
	t.Run("or else the run says so", func(t *testing.T) {
		d, run := fresh(t)
		reader := must(OpenReadOnly(d.path))(t)
		defer reader.Close()
		tx := must(reader.sql.Beginx())(t)
		check(t, tx.Get(new(int), "SELECT count(*) FROM run"))
		check(t, d.Add(run, grid(0, 3)...))
		d.log.patience = 0
		wantError(t, d.Close(), "-wal: a copy needs that file too")
		check(t, tx.Rollback())
		same(t, 3*gridWidth, len(load(t, reader).Measurements))
	})
}
