package builtin

import (
	"testing"

	"github.com/attune/attune/internal/table"
)

func TestShippedMeasurementsAreOfThisCode(t *testing.T) {
	for _, p := range Problems() {
		if _, upToDate := table.ShippedOrigin(p); !upToDate {
			t.Errorf("the shipped measurements of %s are missing or of older code; run make reference REFERENCE_PROBLEMS=%[1]s", p.Name)
		}
	}
}
