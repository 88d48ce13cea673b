package stored

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/attune/attune/db"
	"github.com/attune/attune/hostinfo"
	"github.com/attune/attune/internal/source/program"
)

// NextVersion returns the version under which p is to be measured, and a note on
// what becomes of the measurements so far.
func NextVersion(p *program.Program, database string, host hostinfo.Host) (v program.Version, note string, err error) {
	v, err = p.Version()
	if err != nil {
		return v, "", err
	}
	err = WithLastRun(database, p.Name, host, func(d *db.DB, last db.Run) error {
		stored := last.Settings.Program
		if stored == nil {
			return fmt.Errorf("%s: in %s, the name %q belongs to a problem that is no program; choose another", p.Path, database, p.Name)
		}
		if stored.Original != "" {
			// It came through an export, which does not say how the specs differ.
			if now := (db.Program{Text: p.Text, Sources: v.Sources}); now.Checksum() == stored.Original {
				v.Revision = stored.Revision
			} else if v.Revision != stored.Revision {
				note = "the merged measurements are of another spec or other files, and are set aside"
			}
			return nil
		}
		old, err := program.Parse(stored.Path, stored.Text)
		if err != nil {
			return err
		}
		var unread error
		blamed := func(key string) bool {
			data, err := d.Load(p.Name, last.Host)
			unread = errors.Join(unread, err)
			return err == nil && slices.ContainsFunc(data.Measurements, func(m db.Measurement) bool {
				return m.Revision == stored.Revision && strings.Contains(m.Message, strconv.Quote(key))
			})
		}
		var holds bool
		holds, note = p.Continues(v, old, VersionOf(stored), blamed)
		if holds {
			v.Revision = stored.Revision
		}
		return unread
	})
	return v, note, err
}

// VersionOf returns the version under which a program was measured.
func VersionOf(stored *db.Program) program.Version {
	return program.Version{Revision: stored.Revision, Sources: stored.Sources}
}

// WithLastRun calls use with a problem's last run on this host, or else with the
// last on any, unless it has none or there is no database.
func WithLastRun(database, name string, host hostinfo.Host, use func(*db.DB, db.Run) error) error {
	d, err := db.OpenReadOnly(database)
	if errors.Is(err, db.ErrNotFound) {
		return nil
	} else if err != nil {
		return err
	}
	defer d.Close()
	hosts, err := d.Hosts()
	if err != nil {
		return err
	}
	var last db.Run
	for _, h := range hosts {
		run, err := d.LastRun(name, h.Fingerprint)
		switch {
		case errors.Is(err, db.ErrNotFound):
		case err != nil:
			return err
		case run.Host == host.Fingerprint:
			return use(d, run)
		case run.Started.After(last.Started):
			last = run
		}
	}
	if last.ID == "" {
		return nil
	}
	return use(d, last)
}

// ProgramOf returns the program of a stored problem's last run, or nil if the
// problem is no program.
func ProgramOf(d *db.DB, p db.Summary) (*db.Program, error) {
	if p.Runs == 0 {
		return nil, nil
	}
	last, err := d.LastRun(p.Problem, p.Host)
	return last.Settings.Program, err
}
