// Ship writes the predictors that palgo comes with, into internal/shipped.
//
//	go run ./internal/cmd/ship [DATABASE]
//
// Given a database, it replaces the shipped measurements and the predictor of each
// problem that this host measured there, and keeps the others. Without one, it
// learns every predictor again. They are always learned from the shipped
// measurements, which it thins as far as it must to keep them under 1 MiB.
package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"slices"

	"github.com/attune/attune/codegen"
	"github.com/attune/attune/db"
	"github.com/attune/attune/hostinfo"
	"github.com/attune/attune/internal/output/deploy"
	"github.com/attune/attune/internal/output/home"
	"github.com/attune/attune/internal/output/outfile"
	"github.com/attune/attune/internal/shipped/measurements"
	"github.com/attune/attune/internal/source/builtin"
	"github.com/attune/attune/internal/source/library"
	"github.com/attune/attune/internal/table"
	"github.com/attune/attune/learners"
	"github.com/attune/attune/model"
	"github.com/attune/attune/problem"
)

// A problem of weight 1 ships up to this many inputs, and is learned with this effort.
const (
	inputs = 5800
	effort = 15
)

// A shipment is one problem, with its measurements.
type shipment struct {
	*table.Space
	changed bool
}

func (s *shipment) weight() float64 { return cmp.Or(s.Problem.Weight, 1) }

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
	var all []*shipment
	for _, p := range builtin.Problems() {
		s := &shipment{changed: len(args) == 0}
		s.Space, err = table.NewSpace(p, nil, problem.Values{})
		if err != nil {
			return err
		}
		if len(args) == 1 {
			if err := s.export(args[0]); err != nil {
				return err
			}
		}
		if library.Measurements(p) != nil {
			all = append(all, s)
		}
	}
	if err := fit(all); err != nil {
		return err
	}
	for _, s := range all {
		if s.changed {
			if err := s.write(filepath.Join(place.Root, "internal", "shipped")); err != nil {
				return fmt.Errorf("%s: %w", s.Problem.Name, err)
			}
		}
	}
	return nil
}

// export replaces the shipped measurements, if the database has any.
func (s *shipment) export(database string) error {
	d, err := db.OpenReadOnly(database)
	if err != nil {
		return err
	}
	defer d.Close()
	host := hostinfo.Probe()
	data, err := d.Load(s.Problem.Name, host.Fingerprint)
	if errors.Is(err, db.ErrNotFound) {
		return nil
	}
	if err != nil {
		return err
	}
	history, _ := table.FromDataset(s.Space, data, host)
	if len(history.Training) == 0 {
		return nil
	}
	return s.replace(history.Snapshot(host.CPU, deploy.Hardware(host), int(inputs*max(0.2, s.weight()))))
}

// replace takes a new snapshot of the measurements, unless making it failed.
func (s *shipment) replace(snapshot []byte, err error) error {
	if err == nil {
		library.Add(s.Problem, snapshot)
		s.changed = true
	}
	return err
}

// fit takes inputs from the largest measurements until all together fit the limit.
func fit(all []*shipment) error {
	for {
		total := 0
		for _, s := range all {
			total += len(library.Measurements(s.Problem))
		}
		if total < measurements.Limit {
			return nil
		}
		s := slices.MaxFunc(all, func(a, b *shipment) int {
			return len(library.Measurements(a.Problem)) - len(library.Measurements(b.Problem))
		})
		snapshot, err := table.ReadSnapshot(s.Space, library.Measurements(s.Problem))
		if err != nil {
			return err
		}
		history := snapshot.History(s.Space)
		rows := len(history.Table().Rows)
		if rows == 0 {
			return fmt.Errorf("%s: the shipped measurements are of other code; measure it again", s.Problem.Name)
		}
		if err := s.replace(history.Snapshot(snapshot.CPU, snapshot.Hardware, rows*19/20)); err != nil {
			return err
		}
	}
}

// write learns the predictor, and writes it and the measurements. An optional
// problem's goes into a package of its own, which only its users link.
func (s *shipment) write(shipped string) error {
	m, err := s.learn()
	if err != nil {
		return err
	}
	dir := shipped
	if s.Problem.Optional {
		dir = filepath.Join(shipped, s.Problem.Name)
	}
	file, err := codegen.Generate(m, codegen.Options{
		Package:  filepath.Base(dir),
		Register: &codegen.Registration{Import: home.Module + "/internal/run/registry", Func: "Ship"},
	})
	if err != nil {
		return err
	}
	if err := codegen.Write(context.Background(), dir, file); err != nil {
		return err
	}
	return outfile.Write(filepath.Join(shipped, "measurements", measurements.FileName(s.Problem.Name)), library.Measurements(s.Problem))
}

func (s *shipment) learn() (*model.Model, error) {
	p := s.Problem
	snapshot, err := table.ReadSnapshot(s.Space, library.Measurements(p))
	if err != nil {
		return nil, err
	}
	t := snapshot.History(s.Space).Table()
	selection, err := selectSmall(t, learners.Options{Effort: effort * s.weight()})
	if err != nil {
		return nil, err
	}
	m, from := selection.Model, &selection.Model.Provenance
	var texts []string
	for _, c := range m.Configurations {
		texts = append(texts, c.Text)
	}
	from.Fingerprint, from.Host, from.Hardware, from.Revision = snapshot.Host, snapshot.CPU, snapshot.Hardware, table.Revision(p, texts)
	fmt.Printf("%s: %d inputs, %d configurations, %d KiB; %s loses %.1f%%\n",
		p.Name, len(t.Rows), len(t.Configurations), len(library.Measurements(p))>>10, from.Learner, 100*from.CrossValidation.Loss)
	return m, nil
}

// selectSmall is learners.Select without the forest, whose megabytes of source
// every importer would have to compile.
func selectSmall(table *learners.Table, o learners.Options) (*learners.Selection, error) {
	selection, err := learners.Select(context.Background(), table, o)
	const forest = "forest"
	if err != nil || selection.Model.Provenance.Learner != forest {
		return selection, err
	}
	var others []string
	for _, score := range selection.Scores {
		if score.Learner != forest {
			others = append(others, score.Learner)
		}
	}
	o.Learners, err = learners.ByName(others...)
	if err != nil {
		return nil, err
	}
	return learners.Select(context.Background(), table, o)
}
