package tune

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"slices"
	"strings"

	"github.com/attune/attune/db"
	"github.com/attune/attune/hostinfo"
	"github.com/attune/attune/internal/home"
	"github.com/attune/attune/internal/runs"
)

// The functions in this file work on the database alone. They heed the options
// DB and Problems, and take a host as its fingerprint, the start of that, or ThisHost.

// ThisHost stands for the fingerprint of the machine that the program runs on.
const ThisHost = "this"

func (o *Options) database() (string, error) {
	if o.DB != "" {
		return o.DB, nil
	}
	place, err := home.Find()
	return place.Database(), err
}

// consult calls f with the database opened for reading, and returns its path.
func (o *Options) consult(f func(*db.DB) error) (string, error) {
	path, err := o.database()
	if err != nil {
		return "", err
	}
	d, err := db.OpenReadOnly(path)
	if err != nil {
		return path, err
	}
	defer d.Close()
	return path, f(d)
}

// change is consult for writing, under the run lock. If f fails, a database
// that was made for it is not left behind.
func (o *Options) change(command string, f func(*db.DB) error) (string, error) {
	path, err := o.database()
	if err != nil {
		return "", err
	}
	_, errStat := os.Lstat(path)
	d, release, err := openLocked(path, command)
	if err != nil {
		return "", err
	}
	if err = f(d); err != nil && errors.Is(errStat, fs.ErrNotExist) {
		if stored, errList := d.Problems(); errList == nil && len(stored) == 0 && d.Close() == nil {
			_ = os.Remove(path) // an empty database does no harm
		}
	}
	return path, cmp.Or(err, release())
}

// filter returns what the options and the hosts select.
func (o *Options) filter(d *db.DB, hosts []string) (db.Filter, error) {
	f := db.Filter{Problems: o.Problems}
	if len(hosts) == 0 {
		return f, nil
	}
	stored, err := d.Hosts()
	if err != nil {
		return f, err
	}
	for _, given := range hosts {
		if given == ThisHost {
			given = hostinfo.Probe().Fingerprint
		}
		var found []string
		for _, h := range stored {
			if given != "" && strings.HasPrefix(h.Fingerprint, given) {
				found = append(found, h.Fingerprint)
			}
		}
		switch {
		case len(found) == 1:
			given = found[0]
		case len(found) > 1 && !slices.Contains(found, given):
			return f, &OptionError{fmt.Errorf("the host %q may be any of %s", given, strings.Join(found, ", "))}
		}
		f.Hosts = append(f.Hosts, given)
	}
	return f, nil
}

// Export writes the database in the form that [Merge] takes: all of it, or only
// the given problems and hosts. It works while an install runs.
func Export(w io.Writer, hosts []string, o Options) error {
	_, err := o.consult(func(d *db.DB) error {
		f, err := o.filter(d, hosts)
		if err != nil {
			return err
		}
		return d.Export(w, f)
	})
	return err
}

// ExportTable writes the measurements of the one problem in o.Problems as CSV,
// and returns the layout with which [ImportTable] reads them back. If host is
// empty, they are those of the only host that has any, or else of this one.
func ExportTable(w io.Writer, host string, o Options) (TableLayout, error) {
	if len(o.Problems) != 1 {
		return TableLayout{}, &OptionError{errors.New("a table holds one problem: name it")}
	}
	var layout runs.Layout
	_, err := o.consult(func(d *db.DB) error {
		fingerprint, err := o.tableHost(d, host)
		if err != nil {
			return err
		}
		data, err := d.Load(o.Problems[0], fingerprint)
		if err != nil {
			return err
		}
		if len(data.Measurements) == 0 {
			return fmt.Errorf("problem %q has no measurements on the host %s", o.Problems[0], fingerprint)
		}
		layout, err = runs.Write(w, data)
		return err
	})
	return TableLayout(layout), err
}

func (o *Options) tableHost(d *db.DB, given string) (string, error) {
	f, err := o.filter(d, []string{cmp.Or(given, ThisHost)})
	if err != nil {
		return "", err
	}
	stored, err := d.Problems()
	var hosts []string
	for _, s := range stored {
		if s.Problem == o.Problems[0] && s.Measurements > 0 {
			hosts = append(hosts, s.Host)
		}
	}
	switch {
	case err != nil || len(hosts) == 0 || slices.Contains(hosts, f.Hosts[0]):
		return f.Hosts[0], err
	case given == "" && len(hosts) == 1:
		return hosts[0], nil
	}
	return "", &OptionError{fmt.Errorf("problem %q has measurements on the hosts %s: name one of them", o.Problems[0], strings.Join(hosts, ", "))}
}

// Contents is what a database holds.
type Contents struct {
	Database string `json:"database"`
	// Problems has an entry for each problem on each host.
	Problems []db.Summary    `json:"problems"`
	Hosts    []hostinfo.Host `json:"hosts"`
}

func (c *Contents) read(d *db.DB) error {
	problems, errProblems := d.Problems()
	hosts, errHosts := d.Hosts()
	c.Problems, c.Hosts = append([]db.Summary{}, problems...), append([]hostinfo.Host{}, hosts...)
	return cmp.Or(errProblems, errHosts)
}

// List returns what is stored, which is nothing if there is no database.
func List(o Options) (c *Contents, err error) {
	c = &Contents{Problems: []db.Summary{}, Hosts: []hostinfo.Host{}}
	if c.Database, err = o.consult(c.read); err != nil && !errors.Is(err, db.ErrNotFound) {
		return nil, err
	}
	return c, nil
}

// A Change is how much a step added or removed, and what is stored after it.
type Change struct {
	db.Counts
	Contents
	Notes []string `json:"notes,omitempty"`
}

// Merge adds to the database what exports and other databases hold, as
// [db.DB.Merge] does: once each, in any order, all or nothing.
func Merge(paths []string, o Options) (*Change, error) {
	return o.recount("merge", func(d *db.DB) (db.Counts, error) { return d.Merge(paths...) })
}

// Remove deletes all data of the problems in o.Problems, or of the hosts, or,
// given both, of those problems on those hosts. Generated predictors stay, and
// so does the export in their package; a note says if that still has the data.
func Remove(hosts []string, o Options) (*Change, error) {
	if len(o.Problems)+len(hosts) == 0 {
		return nil, &OptionError{errors.New("name the problems or the hosts whose data is to be removed")}
	}
	c, err := o.recount("remove", func(d *db.DB) (db.Counts, error) {
		f, err := o.filter(d, hosts)
		if err != nil {
			return db.Counts{}, err
		}
		return d.Remove(f)
	})
	if err != nil {
		return nil, err
	}
	c.Notes = o.stillExported(hosts)
	return c, nil
}

func (o *Options) recount(command string, f func(*db.DB) (db.Counts, error)) (c *Change, err error) {
	c = new(Change)
	c.Database, err = o.change(command, func(d *db.DB) (err error) {
		if c.Counts, err = f(d); err != nil {
			return err
		}
		return c.read(d)
	})
	if err != nil {
		return nil, err
	}
	return c, nil
}
