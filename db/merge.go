package db

import (
	"bufio"
	"cmp"
	"fmt"
	"os"

	"github.com/jmoiron/sqlx"
)

// Counts says how much was added to a database, or removed from it. An input
// counts once for each host that has met it.
type Counts struct {
	Runs         int `json:"runs"`
	Inputs       int `json:"inputs"`
	Measurements int `json:"measurements"`
}

// counted runs f in a bulk transaction, and returns by how much the database
// has grown, times sign.
func (d *DB) counted(sign int, f func(tx *sqlx.Tx) error) (Counts, error) {
	var before, after Counts
	const count = `SELECT (SELECT count(*) FROM run) AS runs, (SELECT count(*) FROM host_input) AS inputs,
		(SELECT count(*) FROM measurement) AS measurements`
	if err := d.bulk(func(tx *sqlx.Tx) error {
		if err := tx.Get(&before, count); err != nil {
			return err
		}
		if err := f(tx); err != nil {
			return err
		}
		return tx.Get(&after, count)
	}); err != nil {
		return Counts{}, err
	}
	return Counts{sign * (after.Runs - before.Runs), sign * (after.Inputs - before.Inputs), sign * (after.Measurements - before.Measurements)}, nil
}

// Merge adds what the files hold and the database lacks: all of it, or on any
// error nothing. Each file is an export or a database, and is only read.
//
// Merging a file twice adds nothing, and merging one that has grown adds the
// rest. The order of files and of calls makes no difference to what is loaded.
// A problem takes the latest of its definitions. Of two imports under one name,
// the one stays that holds all runs of the other. If neither does, they are refused.
func (d *DB) Merge(paths ...string) (Counts, error) {
	var refusal error
	counts, err := d.counted(1, func(tx *sqlx.Tx) error {
		for _, path := range paths {
			m := importMerger{merger: merger{tx: tx}}
			err := d.readSource(path, func(e *entry) error { return cmp.Or(d.ctx.Err(), m.take(e)) })
			if err == nil {
				err = inFile(path, m.finish())
			}
			if err != nil {
				if !isDiskError(err) && !isLockError(err) && d.ctx.Err() == nil {
					refusal = fmt.Errorf("nothing was merged: %w", err)
				}
				return err
			}
		}
		return nil
	})
	return counts, cmp.Or(refusal, err)
}

// readSource hands the entries of a file to take. Errors name the file.
func (d *DB) readSource(path string, take func(*entry) error) error {
	info, err := os.Stat(path)
	if err != nil {
		return err
	}
	if info.IsDir() {
		return fmt.Errorf("%s is a folder, not an export or a database", path)
	}
	if own, err := os.Stat(d.path); err == nil && os.SameFile(info, own) {
		return nil
	}
	f, err := os.Open(path)
	if err != nil {
		return err
	}
	defer f.Close()
	const sqlite = "SQLite format 3\x00"
	in := bufio.NewReader(f)
	if magic, _ := in.Peek(len(sqlite)); string(magic) != sqlite {
		return inFile(path, readExport(in, take))
	}
	source, err := OpenReadOnly(path)
	if err != nil {
		return err
	}
	defer source.Close()
	return source.entries(Filter{}, func(e *entry) error { return inFile(path, take(e)) })
}

// inFile makes an error, if there is one, name its file.
func inFile(path string, err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("%s: %w", path, err)
}
