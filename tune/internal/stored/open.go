// Package stored works on a database without measuring or learning: it opens,
// lists, exports, merges and removes, and knows the programs that were tuned.
package stored

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/attune/attune/db"
	"github.com/attune/attune/internal/output/home"
)

// Path returns the given path of a database, or the default one if it is empty.
func Path(given string) (string, error) {
	if given != "" {
		return given, nil
	}
	place, err := home.Find()
	return place.Database(), err
}

// Lock opens a database for writing, under the run lock, and creates it if need
// be. Command is what another run is told of the holder.
func Lock(database, command string) (d *db.DB, release func() error, err error) {
	if err := home.Prepare(database); err != nil {
		return nil, nil, fmt.Errorf("making the database's folder: %w", err)
	}
	unlock, err := db.Lock(database, "attune "+command)
	if err != nil {
		return nil, nil, err
	}
	d, err = db.Open(database)
	if err != nil {
		return nil, nil, errors.Join(err, unlock())
	}
	return d, func() error { return errors.Join(d.Close(), unlock()) }, nil
}

// consult calls f with a database opened for reading, and returns its [Path].
func consult(ctx context.Context, database string, f func(*db.DB) error) (string, error) {
	path, err := Path(database)
	if err != nil {
		return "", err
	}
	d, err := db.OpenReadOnly(path)
	if err != nil {
		return path, err
	}
	defer d.Close()
	return path, f(d.WithContext(ctx))
}

// Update calls f with a database under [Lock], and returns its [Path]. If f
// fails, a database that was made for it is not left behind.
func Update(ctx context.Context, database, command string, f func(*db.DB) error) (string, error) {
	path, err := Path(database)
	if err != nil {
		return "", err
	}
	_, errStat := os.Lstat(path)
	d, release, err := Lock(path, command)
	if err != nil {
		return "", err
	}
	err = f(d.WithContext(ctx))
	if err != nil && errors.Is(errStat, fs.ErrNotExist) {
		if problems, errList := d.Problems(); errList == nil && len(problems) == 0 && d.Close() == nil {
			_ = os.Remove(path) // an empty database does no harm
		}
	}
	return path, cmp.Or(err, release())
}

// Gather makes a temporary database of exports and other databases.
func Gather(ctx context.Context, sources ...string) (path string, discard func(), err error) {
	dir, err := os.MkdirTemp("", "attune-")
	if err != nil {
		return "", nil, err
	}
	path, discard = filepath.Join(dir, "attune.db"), func() { _ = os.RemoveAll(dir) }
	if _, err := Merge(ctx, path, sources...); err != nil {
		discard()
		return "", nil, err
	}
	return path, discard, nil
}
