//go:build cgo

package runs

import (
	"bytes"
	"cmp"
	"encoding/csv"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	gocmp "github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/attune/attune/db"
	"github.com/attune/attune/hostinfo"
	"github.com/attune/attune/internal/source/columns"
	"github.com/attune/attune/internal/source/written"
	"github.com/attune/attune/problem"
)

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func same(t testing.TB, want, got any) {
	t.Helper()
	if diff := gocmp.Diff(want, got, cmpopts.EquateNaNs(), cmpopts.EquateEmpty(), cmpopts.EquateComparable(problem.Value{})); diff != "" {
		t.Error(diff)
	}
}

func file(t testing.TB, text string) string {
	path := filepath.Join(t.TempDir(), "runs.csv")
	check(t, os.WriteFile(path, []byte(text), 0o666))
	return path
}

func open(t testing.TB) *db.DB {
	d, err := db.Open(filepath.Join(t.TempDir(), "a.db"))
	check(t, err)
	t.Cleanup(func() { d.Close() })
	return d
}

func stored(t testing.TB, d *db.DB, im db.Import) *db.Dataset {
	t.Helper()
	im.Replace = true
	check(t, d.Import(im))
	data, err := d.Load("p", db.ImportedHost)
	check(t, err)
	return data
}

func read(path string, l Layout) (db.Import, []string, error) {
	table, err := Read(path, l)
	if err != nil {
		return db.Import{}, nil, err
	}
	return table.Import("p", nil)
}

func imported(t testing.TB, d *db.DB, text string, l Layout) (*db.Dataset, string) {
	t.Helper()
	im, notes, err := read(file(t, text), l)
	check(t, err)
	return stored(t, d, im), strings.Join(notes, "\n")
}

func exported(t testing.TB, data *db.Dataset) (string, Layout) {
	var b bytes.Buffer
	l, err := Write(&b, data)
	check(t, err)
	return b.String(), l
}

const clean = `size,kind,codec,level,seconds
1000,text,gzip,6,0.25
1000,text,none,,0.5
25000,café,gzip,1,1234.5
25000,café,gzip,6,2
`

var cleanLayout = Layout{Attributes: []string{"size", "kind"}, Parameters: []string{"codec", "level"}, Fitness: "seconds"}

func TestFilesAsPeopleSaveThem(t *testing.T) {
	d := open(t)
	replace := func(pairs ...string) string { return strings.NewReplacer(pairs...).Replace(clean) }
	header, body, _ := strings.Cut(clean, "\n")
	for name, c := range map[string]struct{ text, note string }{
		"clean":          {clean, ""},
		"Windows":        {"\ufeff" + replace("\n", "\r\n"), ""},
		"Windows-1252":   {replace("é", "\xe9"), ""},
		"German":         {replace(",", ";", "1234.5", "1.234,5", ".", ","), ""},
		"tabs":           {replace(",", "\t"), ""},
		"other spelling": {replace("size", " Size ", "seconds", `"SECONDS"`), ""},
		"title":          {"Compression, by size\n,,,,\n\n" + clean, "line 1 is skipped"},
		"units":          {header + "\nbytes,,,,s\n" + body, "line 2"},
		"totals":         {clean + "Total,,,,1237.25\nSource: us\n", "row of totals"},
		"more columns":   {replace("\n", ",x\n"), ""},
		"joined":         {replace("25000,café,gzip,1", header+"\n25000,café,gzip,1"), ""},
		"R":              {replace(",,", ",NA,"), ""},
		"pandas":         {replace("gzip,6", "gzip,6.0", "gzip,1", "gzip,1.0"), ""},
		"unfinished":     {clean + "5,text,gzip,1,\n", "line 6"},
	} {
		data, notes := imported(t, d, c.text, cleanLayout)
		if got, _ := exported(t, data); got != clean || !strings.Contains(notes, c.note) || c.note == "" && notes != "" {
			t.Errorf("%s: got\n%s\nwith the notes %q, want %q", name, got, notes, c.note)
		}
		same(t, problem.Is("codec", "gzip"), data.Spec.Parameters[1].When)
		same(t, 2, len(data.Inputs))
	}
}

func TestErrorsNameThePlace(t *testing.T) {
	replace := func(from, to string) string { return strings.Replace(clean, from, to, 1) }
	with := func(change func(*Layout)) Layout {
		l := cleanLayout
		change(&l)
		return l
	}
	ours := func(column, first, second string) string {
		return fmt.Sprintf("size,kind,codec,level,seconds,%s\n1,a,b,1,1,%s\n1,a,b,2,1,%s\n", column, first, second)
	}
	var many strings.Builder
	for i := range columns.MaxTexts {
		fmt.Fprintf(&many, "1,k%d,gzip,1,1\n", i)
	}
	for want, c := range map[string]struct {
		text   string
		layout Layout
	}{
		"holds no values":                                   {text: "\n"},
		"there is a header, but no values":                  {text: clean[:strings.Index(clean, "\n")]},
		`there is no column "seconds": line 1`:              {text: replace("seconds", "secs")},
		`columns 1 and 6 are both called "size"`:            {text: replace("seconds", "seconds,size")},
		`line 2, column "seconds": "0.25 kg" is not a`:      {text: replace("0.25", "0.25 kg")},
		`"0.25 s" has a unit, but "0.5" on line 3 has none`: {text: replace("0.25", "0.25 s")},
		`line 4, column "size": "25k" is not a number`:      {text: replace("25000", "25k")},
		`line 4, column "level": "1x" is not a number`:      {text: replace(",1,", ",1x,")},
		"line 3 has 4 fields":                               {text: replace(",,", ",")},
		"line 4 opens a quote":                              {text: replace("café", `"café`)},
		"may be a fraction or thousands":                    {text: "size;kind;codec;level;seconds\n1;a;b;1;1.234\n"},
		"-Inf is beyond the limit":                          {text: replace("0.25", "-inf")},
		"no row has a finished run":                         {text: "size,kind,codec,level,seconds\n1,a,b,1,\n"},
		"more than the limit of 1024":                       {text: clean + many.String()},
		"more than the limit of 10000 columns":              {text: strings.Repeat("a,", 10_001)},
		`line 2, column "kind": "text" is no status`:        {clean, with(func(l *Layout) { l.Attributes, l.Status = nil, "kind" })},
		`input "text" has 7, but 1000 on line 2`:            {replace("1000,text,none", "7,text,none"), with(func(l *Layout) { l.Attributes, l.Input = []string{"size"}, "kind" })},
		`line 2, column "attune:role": "test" is not`:       {text: ours("attune:role", "test", "training")},
		`line 3, column "attune:fold": "1.5" is not`:        {text: ours("attune:fold", "1", "1.5")},
		`"attune:cost:size": "-1" is not`:                   {text: ours("attune:cost:size", "-1", "1")},
		`line 3, column "attune:fold": the input has 2`:     {text: ours("attune:fold", "1", "2")},
		`needs a value for "level"`:                         {clean, with(func(l *Layout) { l.Default = map[string]string{"codec": "gzip"} })},
		"no row has run the default":                        {clean, with(func(l *Layout) { l.Default = map[string]string{"codec": "gzip", "level": "3"} })},
	} {
		if c.layout.Fitness == "" {
			c.layout = cleanLayout
		}
		path := file(t, c.text)
		if _, _, err := read(path, c.layout); err == nil || !strings.Contains(err.Error(), want) || !strings.Contains(err.Error(), path) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestKindsAndStatuses(t *testing.T) {
	data, notes := imported(t, open(t), `n,depth,threads,fast,rate,state,score
1.5,None,auto,true,0.1,COMPLETE,3
2,4,2,false,1,timeout,
2,None,2,false,0.1,FAIL,9
2,4,auto,true,0.1,,-inf
2,4,2,false,1,running,
`, Layout{Attributes: []string{"n"}, Parameters: []string{"depth", "threads", "fast", "rate"}, Fitness: "score", Maximise: true, Status: "state"})
	var got []string
	for _, m := range data.Measurements {
		got = append(got, fmt.Sprint(data.Inputs[m.Input].Values, " ", data.Configurations[m.Configuration], " ", m.Status))
	}
	same(t, []string{
		`[1.5] depth=None fast=true rate=0.1 threads=auto ok`, `[2] depth="4" fast=false rate=1.0 threads="2" hung`,
		`[2] depth=None fast=false rate=0.1 threads="2" crashed`, `[2] depth="4" fast=true rate=0.1 threads=auto hung`,
	}, got)
	for _, want := range []string{`"auto" is not a number`, `explains "None"`, "the first on line 6"} {
		if !strings.Contains(notes, want) {
			t.Errorf("the notes %q lack %q", notes, want)
		}
	}
}

func TestChoicesThatOnlyLookAlike(t *testing.T) {
	data, notes := imported(t, open(t), `model,depth,python,rate,seconds
linear,,3.9,0.50,1
tree,None,3.10,1.50,2
tree,4,3.1,1.25,3
`, Layout{Parameters: []string{"model", "depth", "python", "rate"}, Fitness: "seconds"})
	same(t, `[model=linear python="3.9" rate="0.50" depth=None model=tree python="3.10" rate="1.50" depth="4" model=tree python="3.1" rate="1.25"]`,
		fmt.Sprint(data.Configurations))
	if !strings.Contains(notes, `"None" is taken for a value`) {
		t.Errorf("the notes are %q", notes)
	}
}

func TestValuesComeBackAsWritten(t *testing.T) {
	d := open(t)
	for values, attribute := range map[string]problem.Kind{
		"3.9 3.10": problem.Enum, "3.1 3.10": problem.Enum, "007 7": problem.Enum, "0755 0644": problem.Enum, "1e3 1000": problem.Enum,
		"+1 1": problem.Enum, "True true": problem.Enum, "9007199254740993 9007199254740992": problem.Enum, "0x10 16 x": problem.Enum,
		"1.20 1.21": problem.Enum, "1.20 1.25": problem.Float, "0.50 1.00": problem.Float, "0.5 1.0": problem.Float, "0.5 1": problem.Float, "1e3 2E3": problem.Float,
		"+1 2": problem.Int, "9007199254740993 1": problem.Int, "True False": problem.Bool, "16,16 16,160": 0, "128,128 256,256": 0, "(5) 5-": 0,
	} {
		want, text := strings.Fields(values), "a,p,seconds\n"
		for i, value := range want {
			if attribute == 0 {
				text += fmt.Sprintf("%d,%q,0.5\n", i, value)
			} else {
				text += fmt.Sprintf("%s,%[1]s,0.5\n", value)
			}
		}
		layout := Layout{Attributes: []string{"a"}, Parameters: []string{"p"}, Fitness: "seconds"}
		data, _ := imported(t, d, text, layout)
		out, _ := exported(t, data)
		rows, err := csv.NewReader(strings.NewReader(strings.ReplaceAll(out, "'", ""))).ReadAll()
		check(t, err)
		same(t, []int{len(want), len(want)}, []int{len(data.Inputs), len(data.Configurations)})
		for i, c := range data.Configurations {
			same(t, []string{want[i], want[i]}, []string{written.Text(c.Get("p")), rows[i+1][1]})
			if attribute != 0 {
				same(t, []any{want[i], attribute}, []any{rows[i+1][0], data.Spec.Attributes[0].Kind})
			}
		}
		back, _ := imported(t, d, out, layout)
		same(t, data.Spec, back.Spec)
	}
}

func TestCellsWithUnitsAreTimes(t *testing.T) {
	d := open(t)
	for _, text := range []string{
		"Method,Mean\na,16.543 ms\nb,\"1,204.5 us\"\nc,NA\nd,7 ns\ne,2 μs\nf,1m2.5s\n",
		"Method;Mean\na;16,543 ms\nb;1.204,5 µs\nd;7ns\ne;0,002 ms\nf;62,5 s\n",
		"| Method | Mean |\n|--- |---:|\n| a | 16.543 ms |\n| b | 1,204.5 us |\n| d | 7 ns |\n| e | 2 us |\n| f | 62.5 s |\n",
	} {
		data, _ := imported(t, d, text, Layout{Parameters: []string{"Method"}, Fitness: "Mean"})
		out, _ := exported(t, data)
		same(t, "Method,Mean\na,0.016543\nb,0.0012045\nd,7e-09\ne,2e-06\nf,62.5\n", out)
		same(t, "s", data.Spec.Fitness.Unit)
	}
}

// The names of our columns, and the marks on text, are a stored format.
func TestAWrittenTableOfTheFirstRelease(t *testing.T) {
	text, err := os.ReadFile("testdata/table1.csv")
	check(t, err)
	data, _ := imported(t, open(t), string(text), Layout{Attributes: []string{"order@1"}, Parameters: []string{"flag"}, Fitness: "time"})
	same(t, []db.Input{
		{Input: problem.Input{Name: "a", Source: "seed 1"}, Fold: 1, Values: []float64{0.5}, Costs: []float64{1e-7}},
		{Input: problem.Input{Name: "b", Source: "=b"}, Role: problem.Validation, Fold: 2, Values: []float64{math.NaN()}, Costs: []float64{0}},
	}, data.Inputs)
	same(t, []db.Measurement{
		{Revision: 3, Fitness: 0.25, Accuracy: math.NaN()},
		{Input: 1, Configuration: 1, Revision: 4, Status: problem.OutOfMemory, Fitness: math.NaN(), Accuracy: math.NaN(), Message: "no\troom"},
	}, data.Measurements)
	same(t, []string{"-O2", "12"}, data.Spec.Parameters[0].Values)
	again, _ := exported(t, data)
	same(t, string(text), again)
}

var oddTexts = []string{
	"", " padded ", "=cmd|' /C calc'!A0", "-O2", "+1", "@sum", "12", "1,5", "true", "NA", "two\nlines", "cr\r\n", "\ttab", "zero\x00", "\xff",
	`"quoted"`, `'"\r"`, "'tis", "'=", "日本語", "func", "a;b|c", "total", "```", "\ufeffmark",
}

// TestAMeasuredProblemReadsBack compares with the problem as it was measured, not with another reading.
func TestAMeasuredProblemReadsBack(t *testing.T) {
	spec := problem.Spec{
		Name: "m", Fitness: problem.Fitness{Name: "=rate", Goal: problem.Maximise}, Accuracy: &problem.Accuracy{Name: "a,b", Threshold: 2},
		Attributes: []problem.Attribute{
			{Field: problem.Field{Name: "kind\n\"of\"", Kind: problem.Enum, Values: oddTexts}},
			{Field: problem.Field{Name: "order", Kind: problem.Float}, Levels: 2},
			{Field: problem.Field{Name: "level", Kind: problem.Int}},
		},
		Parameters: []problem.Parameter{
			{Field: problem.Field{Name: "flag", Kind: problem.Enum, Values: oddTexts}, Default: problem.EnumValue("12")},
			{Field: problem.Field{Name: "level", Kind: problem.Float, Min: -9, Max: 99}, When: problem.Is("flag", "-O2", "NA")},
		},
	}
	d := open(t)
	check(t, d.Define(spec))
	run, err := d.StartRun("m", hostinfo.Host{Fingerprint: "aaaa"}, db.Settings{})
	check(t, err)
	for i, text := range oddTexts {
		c := problem.Configuration{}.WithEnum("flag", text).WithFloat("level", float64(i)/2)
		check(t, d.Add(run, db.Record{
			Input: problem.Input{Seed: uint64(i), Source: text}, Role: problem.Role(i % 2),
			Readings: []db.Reading{
				{Attribute: spec.Attributes[0].Name, Value: problem.EnumValue(text)}, {Attribute: "level", Value: problem.IntValue(-1 << 53)},
				{Attribute: "order", Level: 1 + i%2, Value: problem.FloatValue(1.234), Cost: 1e-7},
			},
			Results: []db.Result{
				{Configuration: c, Fitness: math.Pi * float64(i-3), Accuracy: new(1e21), Revision: 7},
				{Configuration: c, Status: problem.Status(i % 7), Fitness: 1, Message: text},
			},
		}))
	}
	measured, err := d.Load("m", "aaaa")
	check(t, err)
	text, layout := exported(t, measured)
	rows, err := csv.NewReader(strings.NewReader(text)).ReadAll()
	check(t, err)
	for _, cell := range slices.Concat(rows...) {
		if cell != "" && strings.ContainsAny(cell[:1], "=+-@\t\r") && strings.Trim(cell, "-.0123456789") != "" {
			t.Errorf("a spreadsheet would take %q for a formula", cell)
		}
	}
	back, _ := imported(t, d, text, layout)
	same(t, measured.Measurements, back.Measurements)
	for i, c := range measured.Configurations {
		same(t, []problem.Value{c.Get("flag"), c.Get("level")}, []problem.Value{back.Configurations[i].Get("flag"), back.Configurations[i].Get("level (2)")})
	}
	for i, want := range measured.Inputs {
		got := back.Inputs[i]
		same(t, []any{oddTexts[i], want.Values[1:], want.Costs, want.Role, cmp.Or(want.Source, "seed 0")},
			[]any{back.Spec.Attributes[0].Value(got.Values[0]).Enum(), got.Values[1:], got.Costs, got.Role, got.Source})
	}
	same(t, []any{spec.Fitness, spec.Accuracy, spec.Parameters[0].Default}, []any{back.Spec.Fitness, back.Spec.Accuracy, back.Spec.Parameters[0].Default})
	again, _ := exported(t, back)
	same(t, text, again)
}

// FuzzRead holds that whatever is read can be stored, tabulated, and written
// as a table that reads back the same.
func FuzzRead(f *testing.F) {
	f.Add(clean)
	f.Add("size;kind;codec;level;seconds;attune:status;attune:input\n1,5;'=a;;inf;2;;x\n;;b;3;;crashed;y\n")
	d := open(f)
	f.Fuzz(func(t *testing.T, text string) {
		im, _, err := read(file(t, text), cleanLayout)
		if err != nil {
			return
		}
		data := stored(t, d, im)
		if _, err := FromDataset(data); err != nil && !strings.Contains(text, "attune:") {
			t.Fatal(err)
		}
		first, layout := exported(t, data)
		back, _ := imported(t, d, first, layout)
		same(t, data.Measurements, back.Measurements)
		same(t, data.Configurations, back.Configurations)
	})
}
