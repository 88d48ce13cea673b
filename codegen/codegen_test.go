package codegen

import (
	"bytes"
	"flag"
	"go/ast"
	"go/parser"
	"go/token"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/attune/attune/model"
)

var update = flag.Bool("update", false, "rewrite the golden files")

// vocabulary returns a model without a form.
func vocabulary(problem string) *model.Model {
	return &model.Model{
		Problem: problem,
		Provenance: model.Provenance{
			Learner: "costtree", Fingerprint: "0123abcd", Host: "Some CPU, 2 cores", Hardware: "arch=amd64 logical_cores=2", Inputs: 40,
			CrossValidation: model.CrossValidation{Folds: 10, Accuracy: 0.9, CI95: 0.02, NearAccuracy: 0.95, Loss: 0.0123, LossCI95: 0.004, Relative: true, Satisfaction: 1},
		},
		Attributes: []model.Attribute{
			{Name: "size", Kind: model.Int, Log: true},
			{Name: "type", Kind: model.Enum, Values: []string{"int32", "int64", "float64"}},
			{Name: "descending", Kind: model.Bool},
			{Name: "range", Level: 1, Kind: model.Float},
			{Name: "range", Level: 2, Kind: model.Float},
		},
		Parameters: []model.Parameter{
			{Name: "algorithm", Kind: model.Enum}, {Name: "digit_bits", Kind: model.Int, Default: "8"},
			{Name: "slack", Kind: model.Float, Default: "0.5"}, {Name: "stable", Kind: model.Bool},
		},
		Configurations: []model.Configuration{
			{Text: "algorithm=quick", Settings: []model.Setting{{Name: "algorithm", Value: "quick"}}},
			{Text: "algorithm=radix digit_bits=11", Settings: []model.Setting{{Name: "algorithm", Value: "radix"}, {Name: "digit_bits", Value: "11"}}},
			{Text: "algorithm=merge stable=true", Settings: []model.Setting{{Name: "algorithm", Value: "merge"}, {Name: "stable", Value: "true"}}},
		},
		Rankings: [][]int{{0, 1, 2}, {1, 0, 2}, {2, 0, 1}},
	}
}

// handMade returns a model of each form, with every kind of test and factor.
func handMade() []*model.Model {
	tree, forest, dense, tables := vocabulary("tree"), vocabulary("forest"), vocabulary("dense"), vocabulary("tables")
	tree.Tree = model.Tree{
		{Column: 0, Threshold: 47.5, Yes: 1, No: 2},
		{Ranking: 0, Inputs: 12},
		{Column: 1, Values: []int{0}, Missing: true, Yes: 3, No: 4},
		{Column: 3, Threshold: 0.25, Missing: true, Yes: 5, No: 6},
		{Column: 2, Values: []int{0}, Yes: 7, No: 8},
		{Ranking: 1, Inputs: 9},
		{Column: 3, Threshold: 0.75, Yes: 9, No: 10},
		{Column: 0, Threshold: 1 << 32, Yes: 11, No: 12},
		{Column: 1, Values: []int{0, 2}, Yes: 13, No: 14},
		{Ranking: 2}, {Ranking: 0}, {Ranking: 1}, {Ranking: 2}, {Ranking: 0}, {Ranking: 2},
	}
	forest.Forest = []model.Tree{
		{{Column: 0, Threshold: 100, Yes: 1, No: 2}, {Scores: []uint16{0, 300, 65535}}, {Scores: []uint16{500, 0, 200}}},
		{{Column: 1, Values: []int{1}, Missing: true, Yes: 1, No: 2}, {Scores: []uint16{0, 900, 0}}, {Scores: []uint16{256, 0, 0}}},
		{{Scores: []uint16{1, 0, 2}}},
	}
	dense.Dense = &model.Dense{
		Inputs: []model.Input{
			{Term: model.Term{{Column: 0, Power: -0.5}, {Column: 0, Of: model.Log2}}, Scale: 1},
			{Term: model.Term{{Column: 1, Of: model.Equals, Value: 2}}, Center: 0.5, Scale: 2},
			{Term: model.Term{{Column: 4, Of: model.SignedLog}, {Column: 3, Of: model.IsMissing}}, Scale: 3},
			{Scale: 0.25},
		},
		Layers: []model.Layer{
			{Weights: [][]float64{{1, 0.5, -1, 0}, {-2, 0, 1, 4}}, Biases: []float64{0, 0.1}},
			{Weights: [][]float64{{1, 0}, {0, 1}, {-1, -1}}, Biases: []float64{0, 0, 1}},
		},
	}
	tables.Tables = &model.Tables{Prior: []float64{0, 0.1, 0.2}, Steps: []model.Step{
		{Column: 0, Cuts: []float64{100}, Scores: [][]float64{{0, 3, 3}, {1, 0, 0}}},
		{Stop: 0.8, Column: 3, Cuts: []float64{0.25, 0.5}, Scores: [][]float64{{0, 9, 9}, {9, 0, 9}, {9, 9, 0}}},
	}}
	return []*model.Model{tree, forest, dense, tables}
}

// constrained gives a model an exception, and constraints with every operator.
func constrained(m *model.Model) *model.Model {
	type e = model.Expression
	op := func(op model.Operator, of ...e) e { return e{Op: op, Of: of} }
	num := func(x float64) e { return e{Op: model.Number, Number: x} }
	size, kind, down := e{Op: model.Column}, e{Op: model.Column, Column: 1}, e{Op: model.Column, Column: 2}
	bytes := e{Op: model.Column, Column: 1, Numbers: []float64{4, 8, 8}}
	m.Problem += " constrained"
	m.Exceptions = []model.Exception{{Text: "size == 100 && type == int64", Ranking: 2, If: op(model.All, op("==", size, num(100)), op("==", kind, num(1)))}}
	m.Constraints = [][]model.Constraint{
		{{Text: "size * bytes < 4096 || size % 3 != 0", Holds: op(model.Any, op("<", op("*", size, bytes), num(4096)), op("!=", op("%", size, num(3)), num(0)))}},
		{
			{Text: "size >= 256 && type != 'float64'", Holds: op(model.All, op(">=", size, num(256)), op("!=", kind, num(2)))},
			{Text: "descending || type is missing", Learned: true, Holds: op(model.Any, op("!=", down, num(0)), e{Op: model.Missing, Column: 1})},
		},
		{
			{Text: "(size + 1) / (bytes - 4) > 20.5", Holds: op(">", op("/", op("+", size, num(1)), op("-", bytes, num(4))), num(20.5))},
			{Text: "size / 0 <= size || size % descending == 0", Holds: op(model.Any, op("<=", op("/", size, num(0)), size), op("==", op("%", size, down), num(1)))},
		},
	}
	return m
}

func generate(t *testing.T, m *model.Model, o Options) File {
	t.Helper()
	f, err := Generate(m, o)
	if err != nil {
		t.Fatal(err)
	}
	return f
}

func TestGolden(t *testing.T) {
	registered := Options{Package: "attuned", Register: &Registration{Import: "github.com/attune/attune/palgo", Func: "Register"}}
	files := []File{generate(t, handMade()[0], registered)}
	for _, m := range handMade()[1:] {
		files = append(files, generate(t, m, Options{Package: "attuned"}))
	}
	for _, l := range []Language{Go, C, Python} {
		files = append(files, generate(t, constrained(handMade()[0]), Options{Language: l, Package: "attuned"}))
	}
	for _, f := range files {
		path := filepath.Join("testdata", f.Name+".golden")
		if *update {
			put(t, path, string(f.Source))
		}
		if diff := cmp.Diff(read(t, path), string(f.Source)); diff != "" {
			t.Errorf("%s differs (rewrite it with -update):\n%s", path, diff)
		}
	}
	if parsed, err := parser.ParseFile(token.NewFileSet(), "", files[0].Source, parser.ParseComments); err != nil || !ast.IsGenerated(parsed) {
		t.Errorf("%s is not marked as generated: %v", files[0].Name, err)
	}
}

func TestFileNames(t *testing.T) {
	for problem, want := range map[string]string{
		"sort": "predict_sort.go", "sort by_key": "predict_sortbykey.go", "../../x": "predict_x.go",
		"test": "predict_test_gen.go", "ARM": "predict_arm_gen.go", "linux": "predict_linux_gen.go",
	} {
		if got := FileName(problem); got != want {
			t.Errorf("%q: got %s, want %s", problem, got, want)
		}
	}
	if FileName("排序") == FileName("乘法") || len(FileName(strings.Repeat("a", 999))) > 255 {
		t.Error("file names clash, or are too long")
	}
}

func TestGenerateRefuses(t *testing.T) {
	comma := handMade()[0]
	comma.Attributes[1].Values[0] = "a,b"
	for want, c := range map[string]struct {
		m *model.Model
		o Options
	}{
		"exactly one":                 {vocabulary("sort"), Options{Package: "p"}},
		`no language "rust"`:          {handMade()[0], Options{Language: "rust"}},
		`"my-package" is not a Go`:    {handMade()[0], Options{Package: "my-package"}},
		`"type" cannot be registered`: {comma, Options{Package: "p", Register: &Registration{Func: "Register"}}},
	} {
		if _, err := Generate(c.m, c.o); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

// FuzzNames checks that any text in a model gives code that type-checks, and stays text.
func FuzzNames(f *testing.F) {
	for _, name := range hostileNames {
		f.Add(name, "other")
	}
	dir := f.TempDir()
	f.Fuzz(func(t *testing.T, a, b string) {
		for _, m := range handMade() {
			rename(constrained(m), a, b)
			if m.Validate() != nil {
				return
			}
			file := generate(t, m, Options{Package: "p"})
			if err := typeCheck(dir, []File{file}); err != nil || bytes.Contains(file.Source, []byte("\n//go:")) {
				t.Fatalf("%v in\n%s", err, file.Source)
			}
		}
	})
}

var hostileNames = []string{
	"func", "math", "len", "float64", "column", "in", "attribute", "for", "first", "linux", "ends\\", "what??/", `"""`, "{{.}}", "sums", "layer0", "choose", "rankings", "Other", "other_1", "9", "_", "%d", "*/",
	"a\"b`c\\", "x\n//go:generate false\nvar y = 1", "排序", "ǅ", "ß", "\ufeff", "\x00", "predict_X",
	"two words", "range", "string", "true", "nil", "init", "main", "it's", "размер", "a\r\nb", "\u2028",
}

// rename puts a wherever a model has text, and b beside it.
func rename(m *model.Model, a, b string) {
	m.Problem += a
	m.Provenance.Learner, m.Provenance.Host, m.Provenance.Fingerprint = a, a, a
	m.Attributes[0].Name, m.Attributes[3].Name, m.Attributes[4].Name, m.Attributes[1].Values[0] = a, b, b, a+"?"
	m.Parameters[2].Name = a
	m.Parameters = append(m.Parameters, model.Parameter{Name: b, Kind: model.Enum, Default: a})
	m.Configurations[0].Text, m.Constraints[0][0].Text = a, a
}

func put(t *testing.T, path, text string) {
	t.Helper()
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(path, []byte(text), 0o666); err != nil {
		t.Fatal(err)
	}
}

func read(t *testing.T, path string) string {
	t.Helper()
	text, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}
