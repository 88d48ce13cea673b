package learners

import (
	"gonum.org/v1/gonum/floats"

	"github.com/attune/attune/model"
)

// Single always chooses the configuration with the least loss over all rows:
// the best single configuration, or static oracle.
type Single struct{}

// Name returns "single".
func (Single) Name() string { return "single" }

func (Single) work(*Table) float64 { return 2 }

func (Single) learn(d *dataset) *model.Model {
	return d.constant(floats.MinIdx(d.sumLosses(d.rows)))
}
