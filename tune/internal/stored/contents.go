package stored

import (
	"cmp"
	"context"
	"errors"

	"github.com/attune/attune/db"
	"github.com/attune/attune/hostinfo"
)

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
func List(ctx context.Context, database string) (c *Contents, err error) {
	c = &Contents{Problems: []db.Summary{}, Hosts: []hostinfo.Host{}}
	c.Database, err = consult(ctx, database, c.read)
	if err != nil && !errors.Is(err, db.ErrNotFound) {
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
func Merge(ctx context.Context, database string, paths ...string) (*Change, error) {
	return recount(ctx, database, "merge", func(d *db.DB) (db.Counts, error) { return d.Merge(paths...) })
}

func recount(ctx context.Context, database, command string, f func(*db.DB) (db.Counts, error)) (c *Change, err error) {
	c = new(Change)
	c.Database, err = Update(ctx, database, command, func(d *db.DB) (err error) {
		c.Counts, err = f(d)
		if err != nil {
			return err
		}
		return c.read(d.WithContext(context.WithoutCancel(ctx))) // the change is made
	})
	if err != nil {
		return nil, err
	}
	return c, nil
}
