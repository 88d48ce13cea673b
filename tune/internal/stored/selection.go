package stored

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/attune/attune/db"
	"github.com/attune/attune/hostinfo"
	"github.com/attune/attune/internal/output/deploy"
	"github.com/attune/attune/internal/output/home"
	"github.com/attune/attune/internal/output/outfile"
	"github.com/attune/attune/internal/source/runs"
	"github.com/attune/attune/tune/internal/usage"
)

// ThisHost stands for the fingerprint of the machine that the program runs on.
const ThisHost = "this"

// A Selection is a part of a database. An empty list selects everything.
type Selection struct {
	DB       string
	Problems []string
	// Hosts holds fingerprints, the starts of those, or ThisHost.
	Hosts []string
	// Private keeps in an export what would otherwise stay in the database.
	Private bool
}

// filter completes the fingerprints.
func (s Selection) filter(d *db.DB) (db.Filter, error) {
	f := db.Filter{Problems: s.Problems}
	if len(s.Hosts) == 0 {
		return f, nil
	}
	stored, err := d.Hosts()
	if err != nil {
		return f, err
	}
	for _, given := range s.Hosts {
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
			return f, usage.Errorf("the host %q may be any of %s", given, strings.Join(found, ", "))
		}
		f.Hosts = append(f.Hosts, given)
	}
	return f, nil
}

// Export writes the selection in the form that [Merge] takes. It works while an
// install runs.
func (s Selection) Export(ctx context.Context, w io.Writer) error {
	_, err := consult(ctx, s.DB, func(d *db.DB) error {
		f, err := s.filter(d)
		if err != nil {
			return err
		}
		if s.Private {
			return d.ExportPrivate(w, f)
		}
		return d.Export(w, f)
	})
	return err
}

// ExportTable writes the measurements of one problem on one host as CSV, and
// returns the layout that reads them back. By default these are the only stored
// problem, and the only host that has any, or else this one.
func (s Selection) ExportTable(ctx context.Context, w io.Writer) (layout runs.Layout, err error) {
	if len(s.Problems) == 0 {
		contents, err := List(ctx, s.DB)
		if err != nil {
			return layout, err
		}
		for _, p := range contents.Problems {
			s.Problems = slices.Compact(append(s.Problems, p.Problem))
		}
	}
	if len(s.Problems) != 1 || len(s.Hosts) > 1 {
		return layout, usage.Errorf("a CSV file holds one --problem on one host; --format merge holds any number")
	}
	_, err = consult(ctx, s.DB, func(d *db.DB) error {
		fingerprint, err := s.tableHost(d)
		if err != nil {
			return err
		}
		data, err := d.Load(s.Problems[0], fingerprint)
		if err != nil {
			return err
		}
		if len(data.Measurements) == 0 {
			return fmt.Errorf("problem %q has no measurements on the host %s", s.Problems[0], fingerprint)
		}
		if !s.Private {
			data.DropSecrets()
		}
		layout, err = runs.Write(w, data)
		return err
	})
	return layout, err
}

func (s Selection) tableHost(d *db.DB) (string, error) {
	given := cmp.Or(s.Hosts...)
	f, err := Selection{Hosts: []string{cmp.Or(given, ThisHost)}}.filter(d)
	if err != nil {
		return "", err
	}
	stored, err := d.Problems()
	var hosts []string
	for _, p := range stored {
		if p.Problem == s.Problems[0] && p.Measurements > 0 {
			hosts = append(hosts, p.Host)
		}
	}
	switch {
	case err != nil || len(hosts) == 0 || slices.Contains(hosts, f.Hosts[0]):
		return f.Hosts[0], err
	case given == "" && len(hosts) == 1:
		return hosts[0], nil
	}
	return "", usage.Errorf("problem %q has measurements on the hosts %s: name one of them", s.Problems[0], strings.Join(hosts, ", "))
}

// Remove deletes the selection, which must name a problem or a host. The export in
// the module's generated package belongs to the module's own database, and loses it
// too, since the next install would bring it back. Generated predictors stay.
func (s Selection) Remove(ctx context.Context) (*Change, error) {
	if len(s.Problems)+len(s.Hosts) == 0 {
		return nil, usage.Errorf("name the problems or the hosts whose data is to be removed")
	}
	place, err := home.Find()
	if err != nil {
		return nil, err
	}
	c, err := s.removeFrom(ctx, s.DB)
	if err != nil {
		return nil, err
	}
	export := deploy.ExportIn(place, "")
	if path, _ := filepath.Abs(c.Database); export == "" || path != place.Database() {
		return c, nil
	}
	switch err := s.removeFromExport(ctx, export); {
	case err == nil:
		c.Notes = []string{"it was removed from " + export + " too"}
	case !errors.Is(err, db.ErrNotFound):
		return nil, fmt.Errorf("it is removed from the database, but not from %s: %w", export, err)
	}
	return c, nil
}

func (s Selection) removeFrom(ctx context.Context, database string) (*Change, error) {
	return recount(ctx, database, "remove", func(d *db.DB) (db.Counts, error) {
		f, err := s.filter(d)
		if err != nil {
			return db.Counts{}, err
		}
		return d.Remove(f)
	})
}

func (s Selection) removeFromExport(ctx context.Context, export string) error {
	path, discard, err := Gather(ctx, export)
	if err != nil {
		return err
	}
	defer discard()
	left, err := s.removeFrom(ctx, path)
	if err != nil {
		return err
	}
	if len(left.Problems) == 0 {
		return os.Remove(export)
	}
	var rest bytes.Buffer
	if err := (Selection{DB: path}).Export(ctx, &rest); err != nil {
		return err
	}
	return outfile.Write(export, rest.Bytes())
}
