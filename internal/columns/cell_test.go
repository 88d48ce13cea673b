package columns

import (
	"encoding/csv"
	"math"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"github.com/attune/attune/internal/textfile"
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
		table, err := parseTable("a.csv", textfile.Text{Content: b.String()}, []Request{{Name: "name", Use: AsChoice}, {Name: "n", Use: AsNumber}})
		if err != nil || len(table.Lines) != 2 || table.Fields[0].At(1) != problem.EnumValue(text) {
			t.Errorf("%q as %q gives %+v, %v", text, cell, table, err)
		}
	})
}

func TestRowsAreStoredWithTheirWidth(t *testing.T) {
	rows, ok := Rows("dir/points.csv", []problem.Column{
		{Ints: []int64{1, 2, 3}}, {Strings: []string{"a", "b", "c"}}, {Floats: []float64{0.5, math.NaN(), 2.5}}, {Ints: []int64{7, 8}},
	})
	dir := t.TempDir()
	id, err := Save(dir, &rows)
	if err != nil || !ok {
		t.Fatal(ok, err)
	}
	want := &problem.Column{Name: "points.csv", Width: 2, Floats: []float64{1, 0.5, 3, 2.5}}
	if got, err := Load(dir, id); err != nil || !reflect.DeepEqual(got, want) {
		t.Errorf("got %v, %v", got, err)
	}
	if _, ok := Rows("words.txt", []problem.Column{{Strings: []string{"a"}}}); ok {
		t.Error("text has made rows")
	}
}

func TestATooLargeFileIsRefusedUnread(t *testing.T) {
	path := filepath.Join(t.TempDir(), "a.csv")
	if err := os.WriteFile(path, nil, 0o666); err != nil {
		t.Fatal(err)
	}
	if err := os.Truncate(path, maxBytes+1); err != nil {
		t.Fatal(err)
	}
	_, errTable := ReadTable(path, nil)
	_, _, errKeys := Read(path)
	for _, err := range []error{errTable, errKeys} {
		if err == nil || !strings.Contains(err.Error(), "the limit of 256 MiB") {
			t.Errorf("got %v", err)
		}
	}
}
