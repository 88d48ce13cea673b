package db

import (
	"cmp"
	"context"

	"github.com/jmoiron/sqlx"
)

// write runs f in a transaction, and commits it unless f fails or the context is done.
func (d *DB) write(f func(tx *sqlx.Tx) error) error {
	tx, err := d.sql.Beginx()
	if err != nil {
		return d.wrap(err)
	}
	defer d.log.keepShort(d.sql)
	return d.commit(tx, f)
}

func (d *DB) commit(tx *sqlx.Tx, f func(tx *sqlx.Tx) error) error {
	defer func() { _ = tx.Rollback() }() // does nothing after a commit
	err := f(tx)
	err = cmp.Or(d.ctx.Err(), err)
	if err == nil {
		err = tx.Commit()
	}
	if d.log != nil && isDiskError(err) {
		d.log.full.Store(true)
	}
	return d.wrap(err)
}

// transact is write for a function with a result. Reading goes through it too,
// so that all queries see one state of the database.
func transact[T any](d *DB, f func(tx *sqlx.Tx) (T, error)) (T, error) {
	var result, zero T
	err := d.write(func(tx *sqlx.Tx) (err error) {
		result, err = f(tx)
		return err
	})
	if err != nil {
		return zero, err
	}
	return result, nil
}

// each runs a query, and for each row fills dest and calls f.
func each(tx *sqlx.Tx, query string, args, dest []any, f func() error) error {
	rows, err := tx.Query(query, args...)
	if err != nil {
		return err
	}
	defer rows.Close()
	for rows.Next() {
		if err := rows.Scan(dest...); err != nil {
			return err
		}
		if err := f(); err != nil {
			return err
		}
	}
	return rows.Err()
}

// bulk is write for very many rows: the cache is larger and foreign keys are
// off, so f must refer only to rows that it has seen, and no deletion cascades.
func (d *DB) bulk(f func(tx *sqlx.Tx) error) (err error) {
	ctx := context.Background()
	conn, err := d.sql.Connx(ctx)
	if err != nil {
		return d.wrap(err)
	}
	defer conn.Close()
	if _, err := conn.ExecContext(ctx, "PRAGMA foreign_keys = OFF; PRAGMA cache_size = -64000"); err != nil {
		return d.wrap(err)
	}
	defer func() {
		if _, failure := conn.ExecContext(ctx, "PRAGMA foreign_keys = ON; PRAGMA cache_size = -"+cacheKiB); err == nil {
			err = d.wrap(failure)
		}
	}()
	tx, err := conn.BeginTxx(ctx, nil)
	if err != nil {
		return d.wrap(err)
	}
	return d.commit(tx, f)
}
