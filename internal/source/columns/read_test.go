package columns

import (
	"encoding/csv"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"github.com/attune/attune/internal/testing/testenv"
	"github.com/attune/attune/problem"
)

// show writes columns so that their types can be told.
func show(columns []problem.Column) string {
	var parts []string
	for _, c := range columns {
		switch {
		case c.Ints != nil:
			parts = append(parts, fmt.Sprint(c.Name, "=int", c.Ints))
		case c.Floats != nil:
			parts = append(parts, fmt.Sprint(c.Name, "=float", c.Floats))
		default:
			parts = append(parts, fmt.Sprintf("%s=%q", c.Name, c.Strings))
		}
	}
	return strings.Join(parts, " ")
}

const clean = `id=int[1 2 3] city=["Oslo" "Washington, DC" "Rome"] price=float[1234.5 -2 0.25]`

const cleanRows = "1,Oslo,1234.5\n2,\"Washington, DC\",-2\n3,Rome,0.25\n"

var readCases = []struct{ name, content, want, note string }{
	{"f.csv", "id,city,price\n" + cleanRows, clean, ""},
	{"f.txt", "id\tcity\tprice\n1\tOslo\t1,234.50\n\n2\tWashington, DC\t−2\n3\tRome\t2.5e-1", clean, ""},
	{"f.csv", "sep=;\nid;city;price;\n1;Oslo;1.234,5;\n2;Washington, DC;(2);\n3;Rome;,25;\n;;;\n", clean, ""},
	{"f.csv", "id|city|price\n1|Oslo|1\u00a0234,5|\n2|Washington, DC|2-|\n３|Rome|0,25|\n", clean, ""},
	{"f.csv", "```csv\n\"id\", \"city\", price \n" + cleanRows + "```\n", clean, ""},
	{"f.csv", "Sales, 2024\n\nid,city,price\n" + cleanRows, clean, "line 1 is skipped"},
	{"f.csv", "Sales,,\nYear,2024,\n,,\nid,city,price\n,,EUR\n" + cleanRows, clean, "line 5 is skipped"},
	{"f.csv", "id,city,price\n" + cleanRows + "Total,,1232.75\nSource: us\n", clean, "line 5 is skipped, as a row of totals"},
	{"f.csv", "Report\nof 2024\n\nprice\n1\n2\n3\n", "price=int[1 2 3]", "line 2 is skipped"},
	{"f.csv", "Title,\np50,p99\n1,2\n3,4\n", "p50=int[1 3] p99=int[2 4]", "line 1 is skipped"},
	{"f.csv", "1,2.5\n3,4\n", "column 1=int[1 3] column 2=float[2.5 4]", "no header"},
	{"f.csv", "a,a,\n1,2,3\n", "a=int[1] a (2)=int[2] column 3=int[3]", ""},
	{"f.csv", "a, b\n1,2\n3,4\n", "a=int[1 3] b=int[2 4]", ""},
	{"f.csv", "a,b,c\n1,,x\n2,,y\n", `a=int[1 2] c=["x" "y"]`, `"b" is skipped`},
	{"f.csv", "a,b\nx,\"two\nlines \"\"q\"\"\"\n5\" disk,he said \"Hi\"\n", `a=["x" "5\" disk"] b=["two\nlines \"q\"" "he said \"Hi\""]`, "line 1 is taken for the header"},
	{"f.csv", "a,b\n1,5\n,NA\n3,#DIV/0!\nn/a,-Infinity\n", "a=float[1 NaN 3 NaN] b=float[5 NaN NaN -Inf]", "line 4"},
	{"f.csv", "a,b\n1,5 kg\n2,6 kg\n", `a=int[1 2] b=["5 kg" "6 kg"]`, "more than a number"},
	{"f.csv", "a;b\n1,234;0,5\n", "a=float[1.234] b=float[0.5]", "like the other columns"},
	{"f.csv", "a,b\n\"1,234\",0.5\n", "a=int[1234] b=float[0.5]", "a comma for thousands"},
	{"f.csv", "name\n\"a, b\"\nc\n", `name=["a, b" "c"]`, "taken for the header"},
	{"f.txt", "9223372036854775807\n-9223372036854775808\n", "f=int[9223372036854775807 -9223372036854775808]", ""},
	{"f.txt", "9007199254740993\nNaN\n", "f=int[9007199254740993]", "left out"},
	{"f.txt", "18446744073709551615\n1\n", "f=float[1.8446744073709552e+19 1]", "rounded"},
	{"f.txt", "NaN\n1\n", "f=float[NaN 1]", ""},
	{"f.txt", "1,\n2,\n", "f=int[1 2]", ""},
	{"f.txt", "price\n12,5\n13,25\n", "price=float[12.5 13.25]", ""},
	{"f.txt", "12\n13,5\n14,5\n", "f=float[12 13.5 14.5]", ""},
	{"f.txt", "1,234,567\n12,34,567\n1,000\n5\n", "f=int[1234567 1234567 1000 5]", ""},
	{"f.txt", "1.234\n2.500\n", "f=float[1.234 2.5]", "read as a fraction"},
	{"f.txt", "Oslo\nMisato, Saitama\nNan\n\"quoted\n0x10\n", `f=["Oslo" "Misato, Saitama" "Nan" "\"quoted" "0x10"]`, ""},
	{"f.txt", "Smith, John\nDoe, Jane\n", `f=["Smith, John" "Doe, Jane"]`, ""},
	{"f.txt", "a\nb\nc\nd\n7\n", `f=["a" "b" "c" "d" "7"]`, ""},
	{"f.txt", "1 2\n3 4\n", `f=["1 2" "3 4"]`, "more than a number"},
}

func TestRead(t *testing.T) {
	for _, c := range readCases {
		columns, notes, err := parse(c.name, c.content)
		if got := show(columns); got != c.want || err != nil {
			t.Errorf("%q:\n got %s, %v\nwant %s", c.content, got, err, c.want)
		}
		if all := strings.Join(notes, "\n"); !strings.Contains(all, c.note) || c.note == "" && all != "" {
			t.Errorf("%q: notes %q, want %q", c.content, notes, c.note)
		}
	}
}

func TestErrorsNameTheCause(t *testing.T) {
	for content, want := range map[string]string{
		" \n\n":                           "no values",
		"a,b\n":                           "a header, but no values",
		"12,5\n13,25\n":                   `line 1: "12,5" may be one number or several columns`,
		"n\n1,234\n5\n":                   `line 2, column "n": "1,234" may be a fraction or thousands`,
		"a;b\n1.234;5\n":                  `line 2, column "a": "1.234" may be a fraction or thousands`,
		"a;b\n1,5;1\n2.5;1\n":             "line 3 has a decimal point",
		"a,b\nabout 5,1\n2,2\n3,3\n":      `line 2, column "a": "about 5" is not a number`,
		"1\n2\noops\n4\n":                 `line 3, column "f": "oops" is not a number`,
		"a,b\n1,x\n2,y,z\n3,x\n":          "line 3 has 3 fields where the table has 2",
		"a,b\n1,x\n2,y\n3\n":              "line 4 has 1 fields",
		"a,b\n1,x\nstray\n2,y\n":          "line 3 has 1 fields",
		"a,b\n1,5,2,5\n3,5,4,5\n":         "line 1 has 2 fields, but line 2 has 4",
		"1,2\n1,2,3\n4,5,6,7\n":           "line 2 has 3",
		"a,b\n1,\"x\n2,y\n3,\"z\"\n":      "line 2 opens a quote",
		"a,b\n1,x\n2,\"Hi\" he said\n3,y": "line 3 opens a quote",
		"a,b\n1,x\n\n\n2,\"y":             "line 5 opens a quote",
		"1e999\n":                         "too large",
		strings.Repeat("1,", 10_001):      "limit of 10000 columns",
	} {
		if columns, _, err := parse("f.csv", content); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.60q: got %.80s, %v; want %q", content, show(columns), err, want)
		}
	}
}

// Whatever encoding/csv writes reads back exactly.
func TestAgainstEncodingCSV(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		var file strings.Builder
		w := csv.NewWriter(&file)
		w.Comma = rapid.SampledFrom([]rune(",;\t|")).Draw(t, "separator")
		want := []problem.Column{{Name: "i"}, {Name: "s"}, {Name: "x"}}
		records := [][]string{{"i", "s", "x"}}
		for range rapid.IntRange(1, 20).Draw(t, "rows") {
			i, x := rapid.Int64().Draw(t, "i"), rapid.Float64().Draw(t, "x")
			s := rapid.StringMatching("w[a-c,;|\t\n\" é]{0,6}w").Draw(t, "s")
			want[0].Ints, want[1].Strings, want[2].Floats = append(want[0].Ints, i), append(want[1].Strings, s), append(want[2].Floats, x)
			records = append(records, []string{fmt.Sprint(i), s, strconv.FormatFloat(x, 'e', 17, 64)})
		}
		if err := w.WriteAll(records); err != nil {
			t.Fatal(err)
		}
		got, _, err := parse("f.csv", file.String())
		if diff := cmp.Diff(want, got); diff != "" || err != nil {
			t.Fatalf("%q: %v\n%s", file.String(), err, diff)
		}
	})
}

func TestPublicColumns(t *testing.T) {
	dir := testenv.Shared(t, "data/sort")
	for name, kind := range map[string]string{
		"city_names": "text", "cmudict_words": "text", "diamond_price": "int", "flight_delay": "int", "nab_temperature": "float",
		"nab_timestamp": "int", "runway_id": "int", "runway_length_ft": "float", "zip_latitude": "float",
	} {
		path := filepath.Join(dir, name+".txt")
		raw, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		want := problem.Column{Name: name}
		for line := range strings.Lines(string(raw)) {
			line = strings.TrimSpace(line)
			switch x, _ := strconv.ParseFloat(line, 64); kind {
			case "int":
				want.Ints = append(want.Ints, int64(x))
			case "float":
				want.Floats = append(want.Floats, x)
			default:
				want.Strings = append(want.Strings, line)
			}
		}
		got, notes, err := Read(path)
		if err != nil || len(notes) > 0 || len(got) != 1 {
			t.Fatalf("%s: %d columns, %q, %v", name, len(got), notes, err)
		}
		sameFloat := func(a, b float64) bool { return a == b || math.IsNaN(a) && math.IsNaN(b) }
		if c := got[0]; c.Name != name || !slices.Equal(c.Ints, want.Ints) || !slices.Equal(c.Strings, want.Strings) || !slices.EqualFunc(c.Floats, want.Floats, sameFloat) {
			t.Errorf("%s: got %.200s", name, show(got))
		}
	}
}

func FuzzParse(f *testing.F) {
	for _, c := range readCases {
		f.Add(c.content, c.name == "f.csv")
	}
	f.Fuzz(func(t *testing.T, content string, csv bool) {
		columns, _, err := parse(map[bool]string{true: "f.csv", false: "f.txt"}[csv], content)
		if (err == nil) != (len(columns) > 0) {
			t.Fatalf("%d columns, and error %v", len(columns), err)
		}
		for _, c := range columns {
			if _, err := encode(&c); err != nil || c.Len() > strings.Count(content, "\n")+1 {
				t.Fatalf("%s: %v", show(columns), err)
			}
		}
	})
}

func TestATooLargeFileIsRefusedUnread(t *testing.T) {
	path := filepath.Join(t.TempDir(), "a.csv")
	if err := os.WriteFile(path, nil, 0o666); err != nil {
		t.Fatal(err)
	}
	if err := os.Truncate(path, MaxBytes+1); err != nil {
		t.Fatal(err)
	}
	if _, _, err := Read(path); err == nil || !strings.Contains(err.Error(), "the limit of 256 MiB") {
		t.Errorf("got %v", err)
	}
}
