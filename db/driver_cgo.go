//go:build cgo

package db

import (
	"errors"
	"fmt"
	"slices"

	"github.com/mattn/go-sqlite3"
)

var errNoDriver error

// isDiskError reports whether err is SQLite's complaint about a disk.
func isDiskError(err error) bool { return hasCode(err, sqlite3.ErrFull, sqlite3.ErrIoErr) }

// isLockError reports whether err says that another connection is in the way.
func isLockError(err error) bool { return hasCode(err, sqlite3.ErrBusy, sqlite3.ErrLocked) }

// needsRecovery reports whether a reader met the journal or the log of a writer
// that was killed, and may not write what it takes to get past them.
func needsRecovery(err error) bool { return hasCode(err, sqlite3.ErrReadonly, sqlite3.ErrCantOpen) }

func hasCode(err error, codes ...sqlite3.ErrNo) bool {
	e, ok := errors.AsType[sqlite3.Error](err)
	return ok && slices.Contains(codes, e.Code)
}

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
	case sqlite3.ErrIoErr:
		return fmt.Errorf("%w: is the disk full, or a quota reached? What was stored before is safe", e)
	case sqlite3.ErrReadonly, sqlite3.ErrCantOpen, sqlite3.ErrPerm:
		return fmt.Errorf("%w: check the permissions of the file and of its folder", e)
	}
	return err
}
