//go:build cgo

package db

import (
	"bytes"
	"compress/gzip"
	"errors"
	"flag"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/attune/attune/hostinfo"
	"github.com/attune/attune/problem"
)

var update = flag.Bool("update", false, "write the fixtures of a new format; those that exist never change")

// everything fills a database so that each column, and each key of the export, holds something.
func everything(t *testing.T) *DB {
	host := testHost
	host.Environment = hostinfo.Environment{
		UsableCores: 2, CPUQuota: 1.5, Memory: 8 << 30, MemoryLimit: 4 << 30, AvailableMemory: 3 << 30,
		VectorOff: []string{"avx2"}, OS: "linux", OSVersion: "6.1", GoVersion: "go1",
	}
	settings := Settings{
		Seed: 1 << 63, Learners: []string{"id3"}, Algorithms: []string{"radix"}, Fixed: config("bits=9"), SelectBy: "accuracy",
		Suite: "paper", InputLimit: 7, Effort: 1.5, Budget: time.Minute, NoSearch: true, NoActive: true, NoShipped: true, Table: true,
		Program: &Program{Path: "/p.toml", Text: "name = 'p'\n", Revision: 5, Sources: map[string]string{"./p": "00ff"}},
	}
	d := empty(t)
	measure := func(spec problem.Spec, records ...Record) Run {
		check(t, d.Define(spec))
		run := must(d.StartRun(spec.Name, host, settings))(t)
		check(t, d.Add(run, records...))
		return run
	}
	in := problem.Input{Recipe: config("pattern=random"), Size: 9, Seed: 1<<64 - 1, Column: "c0", Source: `"quoted"`, Name: "not \xff UTF-8"}

	earlier := testSpec()
	earlier.Fitness = problem.Fitness{Name: "rate", Unit: "1/s", Goal: problem.Maximise}
	earlier.Parameters[0].Values = []string{"quick", "radix", "gone"}
	earlier.Parameters[1].Default = problem.IntValue(4)
	earlier.Parameters = append(earlier.Parameters, problem.Parameter{Field: problem.Field{Name: "load", Kind: problem.Float, Min: 0.5, Max: 2}})
	measure(earlier, Record{
		Input: in, Role: problem.Validation, Fold: 3, Readings: []Reading{{"sorted", 1, problem.FloatValue(0.25), 1e-7}},
		Results: []Result{{Configuration: config("algorithm=gone"), Fitness: 5}},
	})

	later := Record{Input: in, Role: problem.Validation, Fold: 3, Readings: []Reading{{"sorted", 1, problem.FloatValue(0.5), 2e-7}, {"sorted", 2, problem.Value{}, 3e-7}}}
	for status := range problem.OutOfMemory + 1 {
		later.Results = append(later.Results, Result{config("algorithm=radix"), 2, status, 0.1, new(0.95), "\xff" + status.String()})
	}
	run := measure(testSpec(), append(grid(1, 3), later)...)
	check(t, d.SetLandmarks(run, []Landmark{{config("algorithm=radix bits=11"), true}, {config("algorithm=quick"), false}}))

	outside := testSpec()
	outside.Name = "outside"
	records := grid(0, 1)
	records[0].StepCosts = []StepCost{{"scan", 2}}
	check(t, d.Import(Import{Spec: outside, TimeLimit: 60, Steps: []Step{{"scan", true, []string{"n"}}}, Records: slices.Values(records)}))
	return d
}

// TestFixturesOfEverything holds that nothing in a released format is lost on the way in or out.
func TestFixturesOfEverything(t *testing.T) {
	const database, export = "testdata/everything2.db.gz", "testdata/everything1.jsonl"
	reference := everything(t)
	if _, err := os.Stat(database); *update && err != nil {
		check(t, os.WriteFile(export, []byte(unpacked(t, exported(t, reference, Filter{}))), 0o666))
		check(t, reference.Close())
		var packed bytes.Buffer
		packer := gzip.NewWriter(&packed)
		must(packer.Write(must(os.ReadFile(reference.path))(t)))(t)
		check(t, errors.Join(packer.Close(), os.WriteFile(database, packed.Bytes(), 0o666)))
		reference = opened(t, reference.path)
	}
	merged := empty(t)
	must(merged.Merge(export))(t)
	for _, d := range []*DB{merged, opened(t, saved(t, []byte(unpacked(t, must(os.ReadFile(database))(t)))))} {
		for name, host := range map[string]string{"sort": testHost.Fingerprint, "outside": ImportedHost} {
			want, got := must(reference.Load(name, host))(t), must(d.Load(name, host))(t)
			for i, run := range got.Runs {
				want.Runs[i].ID, want.Runs[i].Started = run.ID, run.Started
			}
			same(t, want, got)
		}
		same(t, columnsOf(t, reference), columnsOf(t, d))
		same(t, must(reference.Hosts())(t), must(d.Hosts())(t))
		same(t, strings.ReplaceAll(string(must(os.ReadFile(export))(t)), "\r", ""), unpacked(t, exported(t, d, Filter{})))
	}
}

// columnsOf lists the columns of all tables, in their order.
func columnsOf(t *testing.T, d *DB) (columns []string) {
	check(t, d.sql.Select(&columns, `SELECT concat_ws(' ', s.name, c.name, c.type, c."notnull", c.dflt_value, c.pk)
		FROM sqlite_schema s, pragma_table_info(s.name) c WHERE s.type = 'table' ORDER BY s.name, c.cid`))
	return columns
}
