package harness

import (
	"fmt"
	"io"
	"math"
	"strconv"
	"strings"
)

// absent stands in a table for what was not measured.
const absent = "–"

// A Table is a section of the report.
type Table struct {
	Title, Note string
	Header      []string
	rows        [][]string
}

// Add appends a row.
func (t *Table) Add(cells ...string) { t.rows = append(t.rows, cells) }

// Print writes the table as Markdown, or nothing if it has no rows.
func (t *Table) Print(w io.Writer) {
	if len(t.rows) == 0 {
		return
	}
	fmt.Fprintf(w, "### %s\n\n", t.Title)
	if t.Note != "" {
		fmt.Fprintf(w, "%s\n\n", t.Note)
	}
	fmt.Fprintf(w, "%s\n%s|\n", line(t.Header), strings.Repeat("|---", len(t.Header)))
	for _, row := range t.rows {
		fmt.Fprintln(w, line(row))
	}
	fmt.Fprintln(w)
}

func line(cells []string) string {
	var b strings.Builder
	for _, cell := range cells {
		b.WriteString("| " + strings.ReplaceAll(cell, "|", `\|`) + " ")
	}
	return b.String() + "|"
}

// Number formats x with about three digits, and NaN as a dash.
func Number(x float64) string {
	decimals := 0
	switch size := math.Abs(x); {
	case math.IsNaN(x):
		return absent
	case size < 10:
		decimals = 2
	case size < 100:
		decimals = 1
	}
	return strconv.FormatFloat(x, 'f', decimals, 64)
}

// Bytes formats an amount of memory.
func Bytes(n uint64) string {
	switch {
	case n >= 1<<20:
		return Number(float64(n)/(1<<20)) + " MiB"
	case n >= 1<<10:
		return Number(float64(n)/(1<<10)) + " KiB"
	}
	return fmt.Sprintf("%d B", n)
}

// Algorithm formats what ran, and on how many workers.
func Algorithm(name string, workers int) string {
	if workers > 1 {
		return fmt.Sprintf("%s ×%d", name, workers)
	}
	return name
}
