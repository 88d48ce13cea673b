//go:build cgo

package db_test

import (
	"fmt"
	"log"
	"os"
	"path/filepath"

	"github.com/attune/attune/db"
	"github.com/attune/attune/hostinfo"
	"github.com/attune/attune/problem"
)

// One machine stores a measurement, and another merges its database, twice.
func Example() {
	must := func(err error) {
		if err != nil {
			log.Fatal(err)
		}
	}
	dir, err := os.MkdirTemp("", "example")
	must(err)
	defer os.RemoveAll(dir)

	node, err := db.Open(filepath.Join(dir, "node.db"))
	must(err)
	must(node.Define(problem.Spec{Name: "sum", Fitness: problem.Time}))
	run, err := node.StartRun("sum", hostinfo.Probe(), db.Settings{})
	must(err)
	must(node.Add(run, db.Record{Input: problem.Input{Size: 1000}, Results: []db.Result{{Fitness: 12e-6}}}))
	must(node.Close())

	fleet, err := db.Open(filepath.Join(dir, "fleet.db"))
	must(err)
	defer fleet.Close()
	for range 2 {
		added, err := fleet.Merge(filepath.Join(dir, "node.db"))
		must(err)
		fmt.Println("added", added.Measurements)
	}
	data, err := fleet.Load("sum", run.Host)
	must(err)
	fmt.Println(data.Inputs[0].Size, data.Measurements[0].Fitness)
	// Output:
	// added 1
	// added 0
	// 1000 1.2e-05
}
