package learners_test

import (
	"path/filepath"
	"slices"
	"testing"

	"github.com/attune/attune/db"
	"github.com/attune/attune/internal/source/aslib"
	"github.com/attune/attune/internal/testing/testenv"
	"github.com/attune/attune/learners"
)

var scenarios = []string{"CPMP-2015", "CSP-2010", "MAXSAT12-PMS", "MIP-2016", "QBF-2016", "SAT11-HAND", "SAT11-RAND"}

func scenario(t testing.TB, name string) *aslib.Scenario {
	t.Helper()
	dir := testenv.Shared(t, "data/aslib/"+name)
	d, err := db.Open(filepath.Join(t.TempDir(), "a.db"))
	if err != nil {
		t.Fatal(err)
	}
	defer d.Close()
	scenario, _, err := aslib.Read(name, dir)
	if err != nil {
		t.Fatal(err)
	}
	if err := d.Import(scenario); err != nil {
		t.Fatal(err)
	}
	data, err := d.Load(name, db.ImportedHost)
	if err != nil {
		t.Fatal(err)
	}
	s, err := aslib.FromDataset(data)
	if err != nil {
		t.Fatal(err)
	}
	return s
}

// gapClosed returns the share of the way from the best single solver to the oracle that outcomes go.
func gapClosed(s *aslib.Scenario, outcomes []learners.Outcome) float64 {
	var mean, oracle float64
	for row, o := range outcomes {
		oracle += slices.Min(s.Table.Rows[row].Fitness) / float64(len(outcomes))
		mean += s.Score(row, o) / float64(len(outcomes))
	}
	_, single := s.BestSingle()
	return (single - mean) / (single - oracle)
}

func TestNestedOnAScenario(t *testing.T) {
	s := scenario(t, "MAXSAT12-PMS")
	candidates, err := learners.ByName("single", "forest")
	if err != nil {
		t.Fatal(err)
	}
	o := learners.Options{Learners: candidates, Folds: 2, Effort: 0.05}
	result, err := learners.Nested(t.Context(), s.Table.WithoutCosts(), s.Folds, o)
	if err != nil {
		t.Fatal(err)
	}
	if gap := gapClosed(s, result.Outcomes); gap < 0.7 {
		t.Errorf("closed %.2f of the gap with %v", gap, result.Chosen)
	}
}

// BenchmarkASlib reports the share of the gap closed, with and without attribute costs.
func BenchmarkASlib(b *testing.B) {
	for _, name := range scenarios {
		for _, costs := range []string{"free", "paid"} {
			b.Run(name+"/"+costs, func(b *testing.B) {
				s := scenario(b, name)
				table := s.Table
				if costs == "free" {
					table = table.WithoutCosts()
				}
				for b.Loop() {
					result, err := learners.Nested(b.Context(), table, s.Folds, learners.Options{Effort: 2})
					if err != nil {
						b.Fatal(err)
					}
					b.ReportMetric(100*gapClosed(s, result.Outcomes), "%gap")
					b.Log(result.Chosen)
				}
			})
		}
	}
}
