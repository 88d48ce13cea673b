package learners

import (
	"gonum.org/v1/gonum/floats"

	"github.com/attune/attune/model"
)

// Apriori always chooses the configuration that is the best on the most rows.
type Apriori struct{}

// Name returns "apriori".
func (Apriori) Name() string { return "apriori" }

func (Apriori) work(*Table) float64 { return 2 }

func (Apriori) learn(d *dataset) *model.Model {
	return d.constant(floats.MaxIdx(d.labelCounts(d.rows)))
}
