// Ship writes the predictors that palgo comes with, into internal/shipped.
//
//	go run ./internal/cmd/ship [DATABASE]
//
// Given a database, it first replaces the shipped measurements of each problem
// that this host measured there. The predictors are always learned from the
// shipped measurements, so they can be made again without the database.
package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log"
	"os"
	"path/filepath"

	"github.com/attune/attune/codegen"
	"github.com/attune/attune/db"
	"github.com/attune/attune/hostinfo"
	"github.com/attune/attune/internal/builtin"
	"github.com/attune/attune/internal/home"
	"github.com/attune/attune/internal/shipped/measurements"
	"github.com/attune/attune/internal/train"
	"github.com/attune/attune/learners"
	"github.com/attune/attune/problem"
)

// A problem of weight 1 ships up to this many inputs, and is learned with this
// effort. The first keeps all the measurements under 1 MiB.
const (
	inputs = 5800
	effort = 15
)

func main() {
	log.SetFlags(0)
	log.SetPrefix("ship: ")
	if err := ship(os.Args[1:]); err != nil {
		log.Fatal(err)
	}
}

func ship(args []string) error {
	place, err := home.Find()
	if err != nil {
		return err
	}
	if place.Module != home.Module || len(args) > 1 {
		return errors.New("usage, in a clone of Attune: go run ./internal/cmd/ship [DATABASE]")
	}
	dir := filepath.Join(place.Root, "internal", "shipped")
	var files []codegen.File
	for _, p := range builtin.Problems() {
		space, err := train.NewSpace(p, nil, problem.Values{})
		if err != nil {
			return err
		}
		if len(args) == 1 {
			if err := export(args[0], space, filepath.Join(dir, "measurements", measurements.FileName(p.Name))); err != nil {
				return err
			}
		}
		file, err := learn(space)
		if err != nil {
			return err
		}
		files = append(files, file)
	}
	return codegen.Write(context.Background(), dir, files...)
}

// export replaces a problem's shipped measurements, if the database has any.
func export(database string, space *train.Space, path string) error {
	d, err := db.OpenReadOnly(database)
	if err != nil {
		return err
	}
	defer d.Close()
	p, host := space.Problem, hostinfo.Probe()
	data, err := d.Load(p.Name, host.Fingerprint)
	if errors.Is(err, db.ErrNotFound) {
		return nil
	}
	if err != nil {
		return err
	}
	history, _ := train.FromDataset(space, data, host)
	if len(history.Training) == 0 {
		return nil
	}
	if p.Shipped, err = history.Snapshot(host.CPU, int(inputs*max(0.2, cmp.Or(p.Weight, 1)))); err != nil {
		return err
	}
	return home.WriteFile(path, p.Shipped)
}

func learn(space *train.Space) (codegen.File, error) {
	p := space.Problem
	snapshot, err := train.ReadSnapshot(p, p.Shipped)
	if err != nil {
		return codegen.File{}, err
	}
	table := snapshot.History(space).Table()
	selection, err := learners.Select(context.Background(), table, learners.Options{Effort: effort * cmp.Or(p.Weight, 1)})
	if err != nil {
		return codegen.File{}, fmt.Errorf("learning %s: %w", p.Name, err)
	}
	m := selection.Model
	m.Provenance.Fingerprint, m.Provenance.Host = snapshot.Host, snapshot.CPU
	fmt.Printf("%s: %d inputs, %d configurations; %s loses %.1f%%\n",
		p.Name, len(table.Rows), len(table.Configurations), m.Provenance.Learner, 100*m.Provenance.CrossValidation.Loss)
	return codegen.Generate(m, codegen.Options{
		Package:  "shipped",
		Register: &codegen.Registration{Import: home.Module + "/internal/registry", Func: "Ship", Type: "Predictor"},
	})
}
