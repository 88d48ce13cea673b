package db

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/jmoiron/sqlx"

	"github.com/attune/attune/internal/lists"
)

// A Filter selects the data of some problems on some hosts. An empty list
// selects all. A name that is not stored is an error that wraps [ErrNotFound].
type Filter struct {
	Problems []string
	Hosts    []string // fingerprints
}

// A share is a problem with the hosts on which a filter selects it.
type share struct {
	problem string
	hosts   []string
	whole   bool // it has no other hosts
}

// shares returns what the filter selects, by name and fingerprint.
func (f Filter) shares(tx *sqlx.Tx) ([]share, error) {
	var problems, hosts []string
	if err := cmp.Or(tx.Select(&problems, "SELECT name FROM problem ORDER BY name"),
		tx.Select(&hosts, "SELECT fingerprint FROM host ORDER BY fingerprint")); err != nil {
		return nil, err
	}
	if err := cmp.Or(among("problem", f.Problems, problems), among("host", f.Hosts, hosts)); err != nil {
		return nil, err
	}
	admits := func(list []string, name string) bool { return len(list) == 0 || slices.Contains(list, name) }
	var shares []share
	for _, name := range problems {
		var all []string
		if err := tx.Select(&all, `SELECT DISTINCT fingerprint FROM run JOIN host h ON h.id = host_id
			WHERE problem_id = (SELECT id FROM problem WHERE name = ?) ORDER BY fingerprint`, name); err != nil {
			return nil, err
		}
		selected := lists.Filter(all, func(host string) bool { return admits(f.Hosts, host) })
		if admits(f.Problems, name) && (len(f.Hosts) == 0 || len(selected) > 0) {
			shares = append(shares, share{name, selected, len(selected) == len(all)})
		}
	}
	return shares, nil
}

func among(what string, names, stored []string) error {
	for _, name := range names {
		if !slices.Contains(stored, name) {
			return fmt.Errorf("%s %q %w; it holds %q", what, name, ErrNotFound, stored)
		}
	}
	return nil
}
