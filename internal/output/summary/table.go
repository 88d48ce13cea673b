package summary

import (
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"text/tabwriter"

	"github.com/attune/attune/internal/lists"
	"github.com/attune/attune/internal/output/phrase"
)

// A Table prints aligned columns, indented by two, once it is flushed.
type Table struct{ *tabwriter.Writer }

// NewTable starts a table with its header.
func NewTable(w io.Writer, header ...string) Table {
	t := Table{tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)}
	t.Row(header...)
	return t
}

// Row adds a row.
func (t Table) Row(cells ...string) {
	fmt.Fprintln(t, "  "+strings.Join(lists.Map(cells, phrase.Printable), "\t"))
}

// Path returns a path relative to the current folder, if it lies below that.
func Path(path string) string {
	if here, err := os.Getwd(); err == nil {
		if rel, err := filepath.Rel(here, path); err == nil && filepath.IsLocal(rel) {
			return rel
		}
	}
	return path
}
