package columns

import (
	"path/filepath"
	"slices"

	"github.com/attune/attune/internal/lists"
	"github.com/attune/attune/internal/run/finite"
	"github.com/attune/attune/problem"
)

// Rows joins the numeric columns that Read gave for a file into one column of
// rows, without those that have a gap or an infinity. It reports whether any is left.
func Rows(path string, read []problem.Column) (problem.Column, bool) {
	length := 0
	for i := range read {
		length = max(length, read[i].Len())
	}
	// A shorter column has lost its gaps, and so its place in the rows.
	numeric := lists.Filter(read, func(c problem.Column) bool { return c.Strings == nil && c.Len() == length })
	rows := problem.Column{Name: filepath.Base(path), Width: len(numeric)}
	row := make([]float64, len(numeric))
	for i := range length {
		for k := range numeric {
			if c := &numeric[k]; c.Ints != nil {
				row[k] = float64(c.Ints[i])
			} else {
				row[k] = c.Floats[i]
			}
		}
		if !slices.ContainsFunc(row, func(x float64) bool { return !finite.Is(x) }) {
			rows.Floats = append(rows.Floats, row...)
		}
	}
	return rows, len(rows.Floats) > 0
}
