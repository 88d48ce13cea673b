package columns

import (
	"encoding/csv"
	"strings"
	"testing"

	"github.com/attune/attune/problem"
)

// FuzzCell holds that any text comes back from a file, and that none is a formula there.
func FuzzCell(f *testing.F) {
	for _, text := range []string{"", "plain", "=1+1", "-O2", " a", "a\r\nb", "'", "''=", `'"\r"`, "1 234,5", "TRUE", "Total", "\xff", "a\n\nb", "NA"} {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		cell := Cell(text)
		if strings.ContainsAny(cell[:1], "=+-@\t\r") {
			t.Errorf("%q is a formula", cell)
		}
		var b strings.Builder
		if err := csv.NewWriter(&b).WriteAll([][]string{{"name", "n"}, {"word", "1"}, {cell, "2"}}); err != nil {
			t.Fatal(err)
		}
		table, err := ParseTable("a.csv", b.String(), []Request{{Name: "name", Use: AsChoice}, {Name: "n", Use: AsNumber}})
		if err != nil || len(table.Lines) != 2 {
			t.Fatalf("%q as %q gives %+v, %v", text, cell, table, err)
		}
		if f, _ := NewField("name", AsChoice, table.Columns[0].Texts); f.At(1) != problem.EnumValue(text) {
			t.Errorf("%q as %q gives %v", text, cell, f.At(1))
		}
	})
}
