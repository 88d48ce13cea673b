package deploy

import (
	"cmp"
	"maps"
	"slices"

	"github.com/attune/attune/db"
	"github.com/attune/attune/hostinfo"
	"github.com/attune/attune/internal/lists"
	"github.com/attune/attune/internal/run/machine"
	"github.com/attune/attune/internal/table"
	"github.com/attune/attune/model"
)

// A Kind is a kind of host that gets predictors of its own: one fingerprint, with
// the same vector instructions switched off.
type Kind struct {
	hostinfo.Host
	Key      string   // as in a model's provenance
	Problems []string // those that it has runs of
}

// Kinds lists the kinds of host that have runs in a database, by key.
func Kinds(d *db.DB) ([]*Kind, error) {
	hosts, err := d.Hosts()
	if err != nil {
		return nil, err
	}
	runs, err := d.Runs()
	if err != nil {
		return nil, err
	}
	byKey := map[string]*Kind{}
	for _, run := range runs {
		i := slices.IndexFunc(hosts, func(h hostinfo.Host) bool { return h.Fingerprint == run.Host })
		if i < 0 { // imported
			continue
		}
		host := hosts[i]
		host.Environment = run.Environment
		key := table.HostKey(host)
		if byKey[key] == nil {
			byKey[key] = &Kind{Key: key}
		}
		k := byKey[key]
		k.Host = host
		if !slices.Contains(k.Problems, run.Problem) {
			k.Problems = append(k.Problems, run.Problem)
		}
	}
	return slices.SortedFunc(maps.Values(byKey), func(a, b *Kind) int { return cmp.Compare(a.Key, b.Key) }), nil
}

// Hardware returns a host as a model's provenance describes it. That stands for
// the fingerprint at run time, so it is "" where the two do not agree.
func Hardware(h hostinfo.Host) string {
	if h.Digest() != h.Fingerprint {
		return ""
	}
	usable := machine.Hardware(h.Hardware)
	usable.Vector = lists.Without(h.Vector, h.VectorOff...)
	return usable.String()
}

// Nearest returns, of a problem's models, the one of this kind of host or else of
// the nearest. It returns nil if there is none.
func Nearest(models []*model.Model, problem string) (nearest *model.Model) {
	least := 0.0
	for _, m := range models {
		d := machine.Here().Distance(m.Provenance.Host, m.Provenance.Hardware)
		if m.Problem == problem && (nearest == nil || d < least) {
			nearest, least = m, d
		}
	}
	return nearest
}
