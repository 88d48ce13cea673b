//go:build cgo

package db

import (
	"errors"
	"fmt"

	"github.com/mattn/go-sqlite3"
)

var errNoDriver error

// explain turns SQLite's terse errors into ones that say what to do.
func explain(err error, path string) error {
	var e sqlite3.Error
	if !errors.As(err, &e) {
		return err
	}
	switch e.Code {
	case sqlite3.ErrNotADB:
		return fmt.Errorf("%w, or its header is damaged", ErrForeign)
	case sqlite3.ErrCorrupt:
		return corrupt(e)
	case sqlite3.ErrBusy, sqlite3.ErrLocked:
		return fmt.Errorf("it is kept busy by %s: try again when that has finished", holder(path))
	case sqlite3.ErrFull:
		return fmt.Errorf("the disk is full; what was stored before is safe (%w)", e)
	case sqlite3.ErrReadonly, sqlite3.ErrCantOpen, sqlite3.ErrPerm:
		return fmt.Errorf("%w: check the permissions of the file and of its folder", e)
	}
	return err
}
