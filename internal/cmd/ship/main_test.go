package main

import (
	"bytes"
	"math/rand/v2"
	"os"
	"path"
	"path/filepath"
	"testing"

	"github.com/attune/attune/internal/measure/worker"
	"github.com/attune/attune/internal/run/machine"
	"github.com/attune/attune/internal/shipped/measurements"
	"github.com/attune/attune/internal/shipped/models"
	"github.com/attune/attune/internal/source/builtin"
	"github.com/attune/attune/internal/source/library"
	"github.com/attune/attune/internal/table"
	"github.com/attune/attune/internal/testing/testenv/synthetic"
	"github.com/attune/attune/model"
	"github.com/attune/attune/problem"
)

func TestFitThinsOnlyTheLargest(t *testing.T) {
	p := synthetic.Faulty("p", "a", "b")
	space, err := table.NewSpace(p, nil, problem.Values{})
	if err != nil {
		t.Fatal(err)
	}
	algorithm := func(name string) *table.Configuration {
		return space.Configuration(problem.Values{}.WithEnum("algorithm", name))
	}
	h, random := &table.History{Space: space}, rand.New(rand.NewPCG(1, 1))
	for seed := range uint64(500) {
		size := 100 + random.Int64N(9000)
		h.Add(&table.Observation{
			Input:      problem.Input{Size: size, Seed: seed},
			Attributes: worker.Attributes{Values: []float64{float64(size), random.Float64()}, Costs: []float64{0, 0}},
			Results:    map[*table.Configuration]*worker.Result{algorithm("a"): {Fitness: []float64{1}}, algorithm("b"): {Fitness: []float64{0.5 + random.Float64()}}},
		})
	}
	snapshot, err := h.Snapshot("", "", 500)
	if err != nil {
		t.Fatal(err)
	}
	library.Add(p, snapshot)
	all, before := []*shipment{{Space: space}}, len(library.Measurements(p))
	for total, size := before, before/2; total < measurements.Limit; total += size {
		other := &problem.Problem{}
		library.Add(other, make([]byte, min(size, measurements.Limit-total)))
		all = append(all, &shipment{Space: &table.Space{Problem: other}})
	}
	if err := fit(all); err != nil {
		t.Fatal(err)
	}
	if after := len(library.Measurements(p)); !all[0].changed || all[1].changed || after >= before || after < before/2 {
		t.Errorf("%d bytes became %d", before, after)
	}
}

// An install races against the model files, so they must be what runs.
func TestModelFilesAreTheShippedCode(t *testing.T) {
	sets := []string{""}
	for set := range machine.KernelSets {
		sets = append(sets, set.String())
	}
	for _, p := range builtin.Problems() {
		for _, set := range sets {
			if set == "" || models.Of(set, p.Name) != nil {
				t.Run(path.Join(set, p.Name), func(t *testing.T) { compareWithCode(t, set, p.Name) })
			}
		}
	}
}

func compareWithCode(t *testing.T, set, name string) {
	shipped, err := model.Load(bytes.NewReader(models.Of(set, name)))
	if err != nil {
		t.Fatal(err)
	}
	file, err := generate(shipped[0], set)
	if err != nil {
		t.Fatal(err)
	}
	source, err := os.ReadFile(filepath.Join("..", "..", "shipped", set, file.Name))
	if err != nil || !bytes.Equal(bytes.ReplaceAll(source, []byte("\r\n"), []byte("\n")), file.Source) {
		t.Errorf("%s is not the code of the shipped model file (%v); run ship", file.Name, err)
	}
}
