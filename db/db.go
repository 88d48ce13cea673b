// Package db is the performance database: a typed API over one SQLite file,
// and the only package that contains SQL.
//
// A tuner calls [DB.Define] and [DB.StartRun], then [DB.Add] as it measures,
// and [DB.Load] to learn. Each method is one transaction: it checks its
// arguments, and on any error writes nothing. A DB is safe for concurrent use.
package db

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/jmoiron/sqlx"
	"github.com/pressly/goose/v3"

	"github.com/attune/attune/migrations"
)

// ErrNotFound is wrapped by errors about a database, a problem or a run that
// does not exist.
var ErrNotFound = errors.New("not found")

// The reasons for which a file is refused, and left unchanged.
var (
	ErrForeign = errors.New("this is not an Attune database")
	ErrCorrupt = errors.New("the database is corrupt")
	ErrNewer   = errors.New("the database is from a newer version of Attune")
)

const (
	applicationID = 0x4154554e // "ATUN", in the file's header
	cacheKiB      = "16000"
	busyTimeout   = 30 * time.Second
)

// DB is an open database.
type DB struct {
	sql  *sqlx.DB
	path string
	log  *writeAheadLog // nil unless it is open for writing, on a local file system
	ctx  context.Context
	// scratch is the folder of the copy that a reader uses in place of the file, if any.
	scratch string
}

// Open opens the database at path for writing. It creates the file and its
// folder if need be, and brings an older schema up to date.
func Open(path string) (*DB, error) { return open(path, onNetwork) }

func open(path string, onNetwork func(dir string) bool) (*DB, error) {
	if errNoDriver != nil {
		return nil, errNoDriver
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		return nil, fmt.Errorf("cannot make a folder for the database: %w", err)
	}
	// A write-ahead log needs shared memory, which a network file system lacks.
	wal := !onNetwork(filepath.Dir(resolve(path)))
	options := "mode=rwc&_txlock=immediate&_foreign_keys=on&_synchronous=FULL&_cache_size=-" + cacheKiB
	d, version, err := connect(path, options)
	if err != nil {
		return nil, err
	}
	// Another process may be taking the same steps, some of which fail rather than wait.
	for attempt, start := 0, time.Now(); attempt < 8 && time.Since(start) < busyTimeout; attempt++ {
		err = d.prepare(version, wal)
		if err == nil {
			if wal {
				d.log = &writeAheadLog{patience: busyTimeout}
			}
			return d, nil
		}
		time.Sleep(5 * time.Millisecond << attempt)
	}
	d.sql.Close()
	return nil, d.wrap(err)
}

// WithContext returns a view of d whose calls fail with ctx's error, and write
// nothing, once ctx is done. Imports, merges and exports then stop part way.
// Closing either closes both.
func (d *DB) WithContext(ctx context.Context) *DB {
	view := *d
	view.ctx = ctx
	return &view
}

// Close closes the database. Once its last writer has closed it without an error,
// the file alone holds everything: it can be copied, or read from a read-only folder.
func (d *DB) Close() error {
	var err error
	if d.log != nil {
		err = d.log.end(d.sql, d.path)
	}
	err = errors.Join(err, d.sql.Close())
	if d.scratch != "" {
		err = errors.Join(err, os.RemoveAll(d.scratch))
	}
	return d.wrap(err)
}

// resolve returns the one name of the file at path, as far as it exists.
func resolve(path string) string {
	if target, err := filepath.EvalSymlinks(path); err == nil {
		path = target
	}
	if abs, err := filepath.Abs(path); err == nil {
		path = abs
	}
	return path
}

func dial(path, options string) (*sqlx.DB, error) {
	uri := url.URL{
		Scheme:   "file",
		Path:     "/" + strings.TrimPrefix(filepath.ToSlash(resolve(path)), "/"),
		RawQuery: fmt.Sprintf("%s&_busy_timeout=%d", options, busyTimeout.Milliseconds()),
	}
	conn, err := sqlx.Open("sqlite3", uri.String())
	if err == nil {
		conn.SetMaxOpenConns(1)
	}
	return conn, err
}

// connect opens a file that is sound and ours, or empty, and returns the version of its schema.
func connect(path, options string) (d *DB, version int64, err error) {
	d = &DB{path: path, ctx: context.Background()}
	if info, err := os.Stat(path); err == nil && !info.Mode().IsRegular() {
		return nil, 0, d.wrap(errors.New("it must be a file, not a folder or a device"))
	} else if err == nil && info.Size() > 0 && isForeign(path, info.Size()) {
		return nil, 0, d.wrap(ErrForeign)
	}
	d.sql, err = dial(path, options)
	if err != nil {
		return nil, 0, d.wrap(err)
	}
	version, err = inspect(d.sql)
	if err != nil {
		d.sql.Close()
		return nil, 0, d.wrap(err)
	}
	return d, version, nil
}

// isForeign looks at a file without replaying its journal or making one. It
// leaves doubtful cases to inspect.
func isForeign(path string, size int64) bool {
	const smallestPage = 512 // SQLite would take a shorter file for an empty one
	if size < smallestPage {
		return true
	}
	conn, err := dial(path, "mode=ro&immutable=1")
	if err != nil {
		return false
	}
	defer conn.Close()
	var id int32
	return conn.Get(&id, "PRAGMA application_id") == nil && id != applicationID
}

func inspect(conn *sqlx.DB) (version int64, err error) {
	var id, tables, versioned int
	err = conn.QueryRow(`SELECT application_id, (SELECT count(*) FROM sqlite_schema),
		(SELECT count(*) FROM sqlite_schema WHERE name = 'goose_db_version') FROM pragma_application_id`).Scan(&id, &tables, &versioned)
	switch {
	case err != nil:
		return 0, err
	case id != applicationID && (id != 0 || tables > 0):
		return 0, ErrForeign
	case versioned == 0:
		return 0, nil
	}
	if err := conn.Get(&version, "SELECT coalesce(max(version_id), 0) FROM goose_db_version"); err != nil {
		return 0, err
	}
	if version > latestVersion() {
		return 0, fmt.Errorf("%w (schema %d; this one knows %d): upgrade, or use another file", ErrNewer, version, latestVersion())
	}
	var verdict string
	if err := conn.Get(&verdict, "PRAGMA quick_check(1)"); err != nil {
		return 0, err
	}
	if verdict != "ok" {
		return 0, corrupt(errors.New(strings.Join(strings.Fields(verdict), " ")))
	}
	return version, nil
}

func corrupt(cause error) error {
	return fmt.Errorf("%w (%w): restore a copy, or move it away to start afresh", ErrCorrupt, cause)
}

// latestVersion returns the number of the last migration.
func latestVersion() int64 {
	files, _ := migrations.FS.ReadDir(".") // an embedded folder is always there
	version, _ := goose.NumericComponent(files[len(files)-1].Name())
	return version
}

// prepare migrates the schema and sets the journal. The file is marked as ours
// first, so that it is recognised wherever a crash leaves it.
func (d *DB) prepare(version int64, wal bool) error {
	if version < latestVersion() {
		if _, err := d.sql.Exec(fmt.Sprintf("PRAGMA application_id = %d", applicationID)); err != nil {
			return err
		}
		provider, err := goose.NewProvider(goose.DialectSQLite3, d.sql.DB, migrations.FS, goose.WithDisableGlobalRegistry(true))
		if err != nil {
			return err
		}
		if _, err := provider.Up(context.Background()); err != nil {
			return err
		}
	}
	pragma := "PRAGMA journal_mode = DELETE"
	if wal {
		pragma = "PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL"
	}
	// An insert of many rows keeps a journal of its own, by default in a temporary file.
	_, err := d.sql.Exec(pragma + "; PRAGMA temp_store = MEMORY")
	return err
}

func (d *DB) wrap(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("database %s: %w", d.path, explain(err, d.path))
}
