package learners

import (
	"gonum.org/v1/gonum/floats"

	"github.com/attune/attune/model"
)

// apriori always chooses the configuration that is the best on the most rows.
type apriori struct{}

func (apriori) Name() string { return "apriori" }

func (apriori) work(*Table) float64 { return 2 }

func (apriori) learn(d *dataset) *model.Model {
	return d.constant(floats.MaxIdx(d.labelCounts(d.rows)))
}
