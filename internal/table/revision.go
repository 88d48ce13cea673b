package table

import (
	"bytes"
	"compress/gzip"
	"encoding/json"
	"fmt"
	"hash/fnv"
	"slices"

	"github.com/attune/attune/internal/source/library"
	"github.com/attune/attune/model"
	"github.com/attune/attune/problem"
)

// Revision returns a digest of what a predictor relies on in a problem's code:
// the attributes, and the revision of each configuration that it ranks. The
// digest changes when one of those configurations is no longer what it was.
func Revision(p *problem.Problem, configurations []string) string {
	h := fnv.New32a()
	for _, a := range p.Attributes {
		fmt.Fprintf(h, "%q %d %d %q\n", a.Name, a.Kind, a.Levels, a.Values)
	}
	for _, text := range configurations {
		if c, err := problem.ParseValues(text); err == nil && p.Check(c) == nil {
			fmt.Fprintln(h, revisionOf(p, p.Complete(c)))
		} else {
			fmt.Fprintln(h, "gone")
		}
	}
	return fmt.Sprintf("%08x", h.Sum32())
}

// ModelRevision is Revision for a model's configurations.
func ModelRevision(p *problem.Problem, m *model.Model) string {
	texts := make([]string, len(m.Configurations))
	for i, c := range m.Configurations {
		texts[i] = c.Text
	}
	return Revision(p, texts)
}

// ShippedOrigin returns the host on which a problem's shipped measurements were
// made, and whether all of them are of today's code.
func ShippedOrigin(p *problem.Problem) (host string, upToDate bool) {
	var head struct {
		Host           string
		Configurations []snapshotConfiguration
	}
	unpacker, err := gzip.NewReader(bytes.NewReader(library.Measurements(p)))
	if err != nil || json.NewDecoder(unpacker).Decode(&head) != nil {
		return "", false
	}
	return head.Host, !slices.ContainsFunc(head.Configurations, func(stored snapshotConfiguration) bool {
		c, err := problem.ParseValues(stored.Text)
		return err != nil || p.Check(c) != nil || stored.Revision != revisionOf(p, p.Complete(c))
	})
}

func revisionOf(p *problem.Problem, c problem.Configuration) int {
	if p.Revision == nil {
		return 0
	}
	return p.Revision(c)
}
