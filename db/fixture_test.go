//go:build cgo

package db

import (
	"bytes"
	"flag"
	"os"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/attune/attune/problem"
)

// TestFixtures opens a file of each format that was ever released. They hold the same data.
func TestFixtures(t *testing.T) {
	const export = "testdata/export1.jsonl.gz"
	old := saved(t, []byte(unpacked(t, must(os.ReadFile("testdata/schema1.db.gz"))(t))))
	before := snapshot(t, old)
	reader := must(OpenReadOnly(old))(t)
	defer reader.Close()
	if _, err := os.Stat(export); *update && err != nil {
		check(t, os.WriteFile(export, exported(t, reader, Filter{}), 0o666))
	}
	fromFile, fromExport := empty(t), empty(t)
	must(fromFile.Merge(old))(t)
	must(fromExport.Merge(export))(t)
	if !cmp.Equal(before, snapshot(t, old), cmp.Comparer(bytes.Equal)) {
		t.Error("reading an old database has changed it")
	}
	second := saved(t, []byte(unpacked(t, must(os.ReadFile("testdata/schema2.db.gz"))(t))))

	reference, run := fresh(t)
	records := grid(0, 4)
	records[3].Role, records[1].Results[0].Accuracy = problem.Validation, new(0.95)
	records[2].Results = append(records[2].Results, Result{Configuration: config("algorithm=quick"), Status: problem.Crashed, Message: "boom"})
	check(t, reference.Add(run, records...))
	check(t, reference.SetLandmarks(run, []Landmark{{config("algorithm=radix bits=11"), true}, {config("algorithm=radix bits=9"), false}}))
	want := load(t, reference)
	for _, d := range []*DB{reader, fromFile, fromExport, opened(t, old), opened(t, second)} {
		got := load(t, d)
		want.Runs[0].ID, want.Runs[0].Started = got.Runs[0].ID, got.Runs[0].Started
		same(t, want, got)
		outside := must(d.Load("outside", ImportedHost))(t)
		same(t, []Step{{"scan", true, []string{"n", "sorted"}}, {Name: "idle"}}, outside.Steps)
		same(t, []any{60.0, []float64{nan, 2}, 2, 2 * gridWidth},
			[]any{outside.TimeLimit, outside.Inputs[0].StepCosts, outside.Inputs[1].Fold, len(outside.Measurements)})
		same(t, unpacked(t, must(os.ReadFile(export))(t)), unpacked(t, exported(t, d, Filter{})))
	}
}

var update = flag.Bool("update", false, "write the fixture of the present export format, if it is new")
