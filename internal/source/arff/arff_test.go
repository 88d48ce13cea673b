package arff

import (
	"fmt"
	"math"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/attune/attune/internal/testing/testenv"
)

const quirky = `% a comment
@RELATION 'my table'

@Attribute "instance id" STRING
@attribute a*b+c/-d	REAL % trailing
@ATTRIBUTE status{ok , 'timed out',"?"}
@DATA,
50%.cnf, 1.5 ,ok
'it\'s, here',?,'timed out' % why
plain words,-2e3,"?"
?,NA,?
x	4	ok
{0 x, 2 'timed out'}
%
`

func TestQuirks(t *testing.T) {
	got, err := parse("f", quirky)
	if err != nil {
		t.Fatal(err)
	}
	nan := math.NaN()
	want := &Table{
		Columns: []Column{
			{"instance id", Text, []string{"50%.cnf", "it's, here", "plain words", "x"}},
			{"a*b+c/-d", Numeric, nil},
			{"status", Nominal, []string{"ok", "timed out", "?"}},
		},
		Rows:  [][]float64{{0, 1.5, 0}, {1, nan, 1}, {2, -2000, 2}, {nan, nan, nan}, {3, 4, 0}, {3, 0, 1}},
		Lines: []int{8, 9, 10, 11, 12, 13},
	}
	if diff := cmp.Diff(want, got, cmpopts.EquateNaNs()); diff != "" {
		t.Error(diff)
	}
	if got.Index("STATUS") != 2 || got.Index("none") != -1 || got.Text(1, 2) != "timed out" || got.Text(2, 1) != "-2000" || got.Text(3, 0) != "" {
		t.Error("Index or Text is wrong")
	}
}

func TestErrorsNameTheLine(t *testing.T) {
	const head = "@relation r\n@attribute a numeric\n@attribute b {x,y}\n@data\n"
	for content, want := range map[string]string{
		head + "1,x\n2\n":                      "f:6: 1 values for 2 attributes",
		head + "1,5,x\n":                       "f:5: 3 values for 2",
		head + "one,x\n":                       `f:5: attribute "a": "one" is not a number`,
		head + "1,z\n":                         `f:5: attribute "b": "z" is not one of`,
		head + "1,'x\n":                        "f:5: no closing quote",
		head + "1,'x'y\n":                      "f:5: expected a comma",
		head + "{7 1}\n":                       "f:5: sparse row",
		head + "{0 1\n":                        "f:5: sparse row",
		"a,b\n1,2\n":                           "f:1: expected @relation",
		"@attribute a real\n@attribute a real": "f:2: attribute \"a\" is declared twice",
		"@attribute two words real\n":          "quotes around a name",
		"@attribute a {x,y\n":                  "f:1: attribute \"a\": no }",
		"@attribute a real\n":                  "no @data",
		"@data\n":                              "f:1: @data comes before",
		head + strings.Repeat(",", maxList+1):  "limit of 1000000 values",
		"@attribute a real\n@data 1\n":         "f:2: \"1\" after @data",
	} {
		if _, err := parse("f", content); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.80q: got %v, want %q", content, err, want)
		}
	}
}

// The rows are malformed, so only a refusal before reading them names the limit.
func TestTooManyRowsAreRefusedUnread(t *testing.T) {
	for want, c := range map[string]struct{ columns, rows int }{
		"f:2: more than the limit of 5000000 rows":        {1, maxRows + 1},
		"f:10001: more than the limit of 50000000 values": {maxColumns, maxCells/maxColumns + 1},
	} {
		var text strings.Builder
		for i := range c.columns {
			fmt.Fprintf(&text, "@attribute a%d real\n", i)
		}
		text.WriteString("@data\n" + strings.Repeat("x\n", c.rows))
		if _, err := parse("f", text.String()); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestPublicTables(t *testing.T) {
	dir := testenv.Shared(t, "data/tables")
	for name, want := range map[string][3]int{ // rows, columns, missing cells
		"weather.nominal": {14, 5, 0}, "iris": {150, 5, 0}, "car": {1728, 7, 0}, "vote": {435, 17, 392},
	} {
		table, err := Read(filepath.Join(dir, name+".arff"))
		if err != nil {
			t.Fatal(err)
		}
		got := [3]int{len(table.Rows), len(table.Columns)}
		for _, row := range table.Rows {
			for _, v := range row {
				if math.IsNaN(v) {
					got[2]++
				}
			}
		}
		if got != want {
			t.Errorf("%s: got %v, want %v", name, got, want)
		}
	}
}

func FuzzParse(f *testing.F) {
	f.Add(quirky)
	f.Fuzz(func(t *testing.T, content string) {
		table, err := parse("f", content)
		if err != nil {
			return
		}
		for r, row := range table.Rows {
			if len(row) != len(table.Columns) {
				t.Fatalf("row %d has %d cells for %d columns", r, len(row), len(table.Columns))
			}
			for c := range row {
				table.Text(r, c) // panics on an index outside Values
			}
		}
	})
}
