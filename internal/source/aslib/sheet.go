package aslib

import (
	"errors"
	"fmt"
	"io/fs"
	"math"
	"path/filepath"

	"github.com/attune/attune/internal/run/finite"
	"github.com/attune/attune/internal/source/arff"
)

// A sheet is one of a scenario's ARFF files, whose rows each belong to an instance.
type sheet struct {
	*arff.Table
	path       string
	id         int
	repetition int // -1 if there is no such column
}

func readSheet(dir, name string) (*sheet, error) {
	path := filepath.Join(dir, name)
	table, err := arff.Read(path)
	if err != nil {
		return nil, err
	}
	s := &sheet{Table: table, path: path, repetition: table.Index("repetition")}
	s.id, err = s.column("instance_id")
	if err != nil {
		return nil, err
	}
	for row := range s.Rows {
		if s.instance(row) == "" {
			return nil, s.errorf(row, "the instance_id is missing")
		}
	}
	return s, nil
}

// readOptional returns nil for a file that does not exist.
func readOptional(dir, name string) (*sheet, error) {
	s, err := readSheet(dir, name)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	return s, err
}

func (s *sheet) errorf(row int, format string, args ...any) error {
	return fmt.Errorf("%s:%d: %s", s.path, s.Lines[row], fmt.Sprintf(format, args...))
}

func (s *sheet) instance(row int) string { return s.Text(row, s.id) }

func (s *sheet) column(name string) (int, error) {
	i := s.Index(name)
	if i < 0 {
		return 0, fmt.Errorf("%s: there is no attribute %q", s.path, name)
	}
	return i, nil
}

func (s *sheet) numericColumn(name string) (int, error) {
	i, err := s.column(name)
	if err == nil && s.Columns[i].Kind != arff.Numeric {
		return 0, fmt.Errorf("%s: attribute %q must be numeric", s.path, name)
	}
	return i, err
}

// mean averages a column over repetitions. It is NaN if none has a finite value.
func (s *sheet) mean(rows []int, column int) float64 {
	var mean, n float64
	for _, row := range rows {
		if x := s.Rows[row][column]; finite.Is(x) {
			n++
			mean += x/n - mean/n
		}
	}
	if n == 0 {
		return math.NaN()
	}
	return mean
}
