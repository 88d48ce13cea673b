package builtin

import (
	"os"
	"os/exec"
	"slices"
	"testing"

	"github.com/attune/attune/internal/run/machine"
	"github.com/attune/attune/internal/run/registry"
	"github.com/attune/attune/internal/shipped"
	"github.com/attune/attune/internal/source/library"
	"github.com/attune/attune/internal/table"
)

func TestShippedMeasurementsAreOfThisCode(t *testing.T) {
	for _, p := range Problems() {
		_, predicted := registry.ShippedOf(p.Name)
		measured, listed := library.Measurements(p) != nil, slices.Contains(shipped.Problems, p.Name)
		if predicted != measured || listed != measured {
			t.Errorf("%s has shipped measurements: %v, but is in shipped.Problems: %v, and names a Shipped predictor: %v", p.Name, measured, listed, predicted)
		}
		if _, upToDate := table.ShippedOrigin(p); measured && !upToDate {
			t.Errorf("the shipped measurements of %s are of older code; run make reference-some REFERENCE_PROBLEMS=%[1]s", p.Name)
		}
	}
}

// A processor with AVX-512 has predictors of its own, which hide the general ones.
func TestGeneralMeasurementsAreOfThisCode(t *testing.T) {
	if !machine.AVX512.Runs() {
		t.Skip("they are the ones in use here")
	}
	child := exec.Command(os.Args[0], "-test.run=^TestShippedMeasurementsAreOfThisCode$")
	child.Env = append(os.Environ(), "GODEBUG=cpu.avx512f=off")
	if out, err := child.CombinedOutput(); err != nil {
		t.Errorf("%v\n%s", err, out)
	}
}
