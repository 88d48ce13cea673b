// Package aslib imports scenarios of the Algorithm Selection Library, and
// turns a stored problem that has no code into a table to learn from.
//
// An instance becomes an input, a feature an attribute, and an algorithm a
// value of the one parameter.
package aslib

import (
	"cmp"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"

	"github.com/attune/attune/db"
)

// penalty is the multiple of the cut-off that an unfinished run counts as: PAR10.
const penalty = 10

const (
	descriptionFile = "description.txt"
	runsFile        = "algorithm_runs.arff"
	featuresFile    = "feature_values.arff"
	costsFile       = "feature_costs.arff"
	foldsFile       = "cv.arff"
)

// Read reads the scenario in dir as the named problem. The notes, which the
// user should be shown, say what was left out or assumed. Errors name the file
// and the line.
func Read(name, dir string) (im db.Import, notes []string, err error) {
	if info, err := os.Stat(dir); err == nil && !info.IsDir() {
		return db.Import{}, nil, fmt.Errorf("%s is a file: an ASlib scenario is a folder that holds %s", dir, descriptionFile)
	}
	r := reader{dir: dir, instances: map[string]int{}}
	r.Spec.Name = name
	r.description, err = readDescription(filepath.Join(dir, descriptionFile))
	if err != nil {
		return db.Import{}, nil, err
	}
	for _, read := range []func() error{r.readRuns, r.readCosts, r.readFeatures, r.readFolds} {
		if err := read(); err != nil {
			return db.Import{}, nil, err
		}
	}
	r.Import.Records = slices.Values(r.Records)
	return r.Import, r.notes, nil
}

type reader struct {
	db.Import
	*description
	Records   []db.Record
	dir       string
	instances map[string]int // indexes of Records
	hasCosts  bool
	notes     []string
}

func (r *reader) notef(file, format string, args ...any) {
	r.notes = append(r.notes, filepath.Join(r.dir, file)+": "+fmt.Sprintf(format, args...))
}

// rowsByInstance returns the rows of each instance, in the order of Records.
// The sheet must know the same instances as the runs.
func (r *reader) rowsByInstance(s *sheet) ([][]int, error) {
	rows := make([][]int, len(r.Records))
	for row := range s.Rows {
		i, ok := r.instances[s.instance(row)]
		if !ok {
			return nil, s.errorf(row, "instance %q has no runs in %s", s.instance(row), runsFile)
		}
		rows[i] = append(rows[i], row)
	}
	for i := range rows {
		if len(rows[i]) == 0 {
			return nil, fmt.Errorf("%s: there is no row for instance %q, which has runs", s.path, r.Records[i].Name)
		}
	}
	return rows, nil
}

// readFolds reads the first repetition of the cross-validation.
func (r *reader) readFolds() error {
	s, err := readOptional(r.dir, foldsFile)
	if err != nil {
		return err
	}
	if s == nil {
		r.notef(foldsFile, "missing, so the folds will be drawn at random")
		return nil
	}
	column, err := s.numericColumn("fold")
	if err != nil {
		return err
	}
	rows, err := r.rowsByInstance(s)
	if err != nil {
		return err
	}
	for i := range r.Records {
		row := rows[i][0]
		if s.repetition >= 0 {
			row = slices.MinFunc(rows[i], func(a, b int) int { return cmp.Compare(s.Rows[a][s.repetition], s.Rows[b][s.repetition]) })
		}
		fold := s.Rows[row][column]
		if !(fold >= 1 && fold <= math.MaxInt32) || fold != math.Trunc(fold) {
			return s.errorf(row, "the fold is %v, not a whole number from 1", fold)
		}
		r.Records[i].Fold = int(fold)
	}
	return nil
}
