package db

import (
	"fmt"
	"path/filepath"
	"sync"
	"sync/atomic"
	"time"

	"github.com/jmoiron/sqlx"
)

// A writeAheadLog is the file beside a database in which SQLite keeps new rows.
// People copy the database without it, so its rows are moved over early.
type writeAheadLog struct {
	patience time.Duration // with a reader that is in the way at the end

	mu    sync.Mutex
	moved time.Time
	ended bool
	// full says that a caller was told of a failure of the disk, and need not be again.
	full atomic.Bool
}

// keepShort moves the rows over once a second, so that even the file of a run that
// is under way, or was killed, lacks little.
func (l *writeAheadLog) keepShort(conn *sqlx.DB) {
	if l == nil {
		return
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	if time.Since(l.moved) >= time.Second {
		_, _ = conn.Exec("PRAGMA wal_checkpoint(PASSIVE)") // end reports what stays behind
		l.moved = time.Now()
	}
}

// end moves all rows over, and removes the log unless the database is open elsewhere.
func (l *writeAheadLog) end(conn *sqlx.DB, path string) error {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.ended {
		return nil
	}
	l.ended = true
	for start := time.Now(); ; time.Sleep(20 * time.Millisecond) {
		var busy, pages, moved int
		if err := conn.QueryRow("PRAGMA wal_checkpoint(PASSIVE)").Scan(&busy, &pages, &moved); err != nil {
			if l.full.Load() {
				return nil
			}
			return err
		}
		if busy == 0 && moved == pages {
			break
		}
		if time.Since(start) > l.patience {
			return fmt.Errorf("everything is stored, but another program is in the middle of reading it, so the newest rows stay in %s-wal: "+
				"a copy needs that file too, or else use attune export", filepath.Base(path))
		}
	}
	_, _ = conn.Exec("PRAGMA busy_timeout = 0; PRAGMA journal_mode = DELETE") // fails while it is open elsewhere
	return nil
}
