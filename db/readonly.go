package db

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
)

// OpenReadOnly opens an existing database for reading. It changes nothing, and
// works while another process writes. A file with an older schema, or one whose
// writer was killed in mid-change, is read from a temporary copy.
func OpenReadOnly(path string) (*DB, error) {
	if errNoDriver != nil {
		return nil, errNoDriver
	}
	if _, err := os.Stat(path); errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("database %s: %w", path, ErrNotFound)
	}
	d, version, err := connect(path, "mode=ro")
	switch {
	case needsRecovery(err):
		return openCopy(path)
	case err != nil || version == latestVersion():
		return d, err
	}
	d.sql.Close()
	if version == 0 {
		return nil, fmt.Errorf("database %s is empty: data %w", path, ErrNotFound)
	}
	return openCopy(path)
}

// openCopy opens for reading a copy of a database that a writer has brought up to date.
func openCopy(path string) (d *DB, err error) {
	dir, err := os.MkdirTemp("", "attune-")
	defer func() {
		if err != nil {
			os.RemoveAll(dir)
			err = fmt.Errorf("reading database %s through a copy: %w", path, err)
		}
	}()
	if err != nil {
		return nil, err
	}
	name := filepath.Join(dir, "copy.db")
	for _, suffix := range []string{"", "-journal", "-wal"} {
		if err := copyFile(resolve(path)+suffix, name+suffix); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return nil, err
		}
	}
	d, err = Open(name)
	if err != nil {
		return nil, err
	}
	if err := d.Close(); err != nil {
		return nil, err
	}
	d, _, err = connect(name, "mode=ro")
	if err != nil {
		return nil, err
	}
	d.path, d.scratch = path, dir
	return d, nil
}

func copyFile(from, to string) error {
	in, err := os.Open(from)
	if err != nil {
		return err
	}
	defer in.Close()
	out, err := os.Create(to)
	if err != nil {
		return err
	}
	_, err = io.Copy(out, in)
	return cmp.Or(err, out.Close())
}
