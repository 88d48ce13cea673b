package model

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"math"
	"reflect"
	"slices"
	"strings"
	"testing"
)

var nan = math.NaN()

func vocabulary() *Model {
	return &Model{
		Problem:    "sort",
		Provenance: Provenance{Learner: "test", Inputs: 9, CrossValidation: CrossValidation{Folds: 10, Accuracy: 0.9}},
		Attributes: []Attribute{
			{Name: "size", Kind: Int, Log: true},
			{Name: "type", Kind: Enum, Values: []string{"int", "float", "text"}},
			{Name: "order", Level: 1, Kind: Float},
		},
		Parameters: []Parameter{{Name: "algorithm", Kind: Enum}, {Name: "bits", Kind: Int, Default: "8"}},
		Configurations: []Configuration{
			{"algorithm=quick", []Setting{{"algorithm", "quick"}}},
			{"algorithm=radix bits=11", []Setting{{"algorithm", "radix"}, {"bits", "11"}}},
		},
		Rankings: [][]int{{0, 1}, {1, 0}},
	}
}

func tree() *Model {
	m := vocabulary()
	m.Tree = Tree{
		{Column: 0, Threshold: 100, Yes: 1, No: 2},
		{Ranking: 0, Inputs: 1},
		{Column: 1, Values: []int{0, 1}, Yes: 3, No: 4},
		{Column: 2, Threshold: 0.25, Missing: true, Yes: 5, No: 6},
		{Ranking: 0},
		{Column: 0, Threshold: 1e6, Yes: 7, No: 8},
		{Ranking: 1, Inputs: 4},
		{Ranking: 0},
		{Ranking: 1},
	}
	return m
}

// forest chooses 1 only if size > 100 and order > 0.5.
func forest() *Model {
	m := vocabulary()
	m.Forest = []Tree{
		{{Column: 0, Threshold: 100, Yes: 1, No: 2}, {Scores: []uint16{0, 65535}}, {Scores: []uint16{40000, 0}}},
		{{Column: 2, Threshold: 0.5, Yes: 1, No: 2}, {Scores: []uint16{0, 65535}}, {Scores: []uint16{40000, 0}}},
	}
	return m
}

// dense compares max(0, size·log₂ size - 20) with 1 + 10·[type is float].
func dense() *Model {
	m := vocabulary()
	m.Dense = &Dense{
		Inputs: []Input{{Term: Term{{Column: 0}, {Column: 0, Of: Log2}}, Scale: 1}, {Term: Term{{Column: 1, Of: Equals, Value: 1}}, Scale: 10}},
		Layers: []Layer{
			{Weights: [][]float64{{1, 0}, {0, 1}}, Biases: []float64{-20, 1}},
			{Weights: [][]float64{{1, 0}, {0, 1}}, Biases: []float64{-5, -5}},
		},
	}
	return m
}

// tables is sure of 0 up to size 10, and otherwise goes by order.
func tables() *Model {
	m := vocabulary()
	m.Tables = &Tables{Prior: []float64{0, 0.1}, Steps: []Step{
		{Column: 0, Cuts: []float64{10}, Scores: [][]float64{{0, 3}, {0, 0}}},
		{Stop: 0.9, Column: 2, Cuts: []float64{0.5}, Scores: [][]float64{{0, 9}, {9, 0}}},
	}}
	return m
}

func TestChoose(t *testing.T) {
	for i, c := range []struct {
		m      *Model
		values []float64
		want   int
		asked  []int
	}{
		{tree(), []float64{100, 0, 1}, 0, []int{0}},
		{tree(), []float64{101, 2, 1}, 0, []int{0, 1}},
		{tree(), []float64{101, nan, 1}, 0, []int{0, 1}},
		{tree(), []float64{101, 1, 1}, 1, []int{0, 1, 2}},
		{tree(), []float64{101, 1, nan}, 0, []int{0, 1, 2}},
		{tree(), []float64{2e6, 0, 0.25}, 1, []int{0, 1, 2}},
		{forest(), []float64{101, 0, 0.5}, 0, []int{0, 2}},
		{forest(), []float64{101, 0, 0.6}, 1, []int{0, 2}},
		{dense(), []float64{4, 0, 0}, 0, []int{0, 1}},
		{dense(), []float64{8, 0, 0}, 1, []int{0, 1}},
		{dense(), []float64{8, 1, 0}, 0, []int{0, 1}},
		{dense(), []float64{nan, nan, 0}, 0, []int{0, 1}},
		{tables(), []float64{10, 0, 1}, 0, []int{0}},
		{tables(), []float64{11, 0, 1}, 1, []int{0, 2}},
		{tables(), []float64{nan, 0, nan}, 0, []int{0, 2}},
	} {
		var asked []int
		got := c.m.Choose(func(column int) float64 { asked = append(asked, column); return c.values[column] })
		if got != c.want || !slices.Equal(asked, c.asked) {
			t.Errorf("case %d: chose %d after asking for %v, want %d after %v", i, got, asked, c.want, c.asked)
		}
		if n := testing.AllocsPerRun(5, func() { c.m.Choose(func(column int) float64 { return c.values[column] }) }); n > 0 {
			t.Errorf("case %d: %v allocations", i, n)
		}
	}
}

func TestWideModel(t *testing.T) {
	m := tree()
	for len(m.Attributes) < MaxAttributes {
		m.Attributes = append(m.Attributes, Attribute{Name: fmt.Sprint(len(m.Attributes)), Kind: Float})
	}
	m.Tree[0].Column, m.Tree[5].Column = MaxAttributes-1, MaxAttributes-1
	asked := 0
	got, steps := m.Trace(func(column int) float64 { asked++; return 2e6 * indicator(column == MaxAttributes-1) })
	if err := m.Validate(); err != nil || got != 1 || steps != 4 || asked != 3 {
		t.Errorf("error %v, choice %d, %d steps, %d questions", err, got, steps, asked)
	}
}

func TestText(t *testing.T) {
	const want = `if size <= 100:
  algorithm=quick (1 input)
else if type is int or float:
  if order@1 <= 0.25 or missing:
    if size <= 1000000:
      algorithm=quick
    else:
      algorithm=radix bits=11
  else:
    algorithm=radix bits=11 (4 inputs)
else:
  algorithm=quick
`
	if got := tree().Text(); got != want {
		t.Errorf("got\n%s", got)
	}
	if got := printable("a\nb"); got != `"a\nb"` {
		t.Errorf("got %s", got)
	}
}

func TestValidate(t *testing.T) {
	for want, c := range map[string]struct {
		m     *Model
		spoil func(*Model)
	}{
		"exactly one":                {tree(), func(m *Model) { m.Dense = dense().Dense }},
		"node 0 cannot be its child": {tree(), func(m *Model) { m.Tree[2].No = 0 }},
		"node 7 cannot be its child": {tree(), func(m *Model) { m.Tree[5].No = 7 }},
		"node 9 has no parent":       {tree(), func(m *Model) { m.Tree = append(m.Tree, Node{}) }},
		"no ranking 2":               {tree(), func(m *Model) { m.Tree[1].Ranking = 2 }},
		"no column 3":                {tree(), func(m *Model) { m.Tree[0].Column = 3 }},
		"does not suit the enum":     {tree(), func(m *Model) { m.Tree[2].Values = nil }},
		"value 3 of attribute":       {tree(), func(m *Model) { m.Tree[2].Values[1] = 3 }},
		"threshold is not finite":    {tree(), func(m *Model) { m.Tree[0].Threshold = nan }},
		"ranking 1: configuration 1": {tree(), func(m *Model) { m.Rankings[1][1] = 1 }},
		"orders 1 of 2":              {tree(), func(m *Model) { m.Rankings[0] = []int{0} }},
		`"x" is not a valid int`:     {tree(), func(m *Model) { m.Configurations[1].Settings[1].Value = "x" }},
		`"other" is unknown`:         {tree(), func(m *Model) { m.Configurations[0].Settings[0].Name = "other" }},
		"both free and sampled":      {tree(), func(m *Model) { m.Attributes[2].Name = "size" }},
		`unknown kind "text"`:        {tree(), func(m *Model) { m.Attributes[0].Kind = "text" }},
		"tree 1: node 2 has 1":       {forest(), func(m *Model) { m.Forest[1][2].Scores = []uint16{1} }},
		"layer 1":                    {dense(), func(m *Model) { m.Dense.Layers[1].Weights[0] = nil }},
		"scores 1 rankings":          {dense(), func(m *Model) { m.Rankings = m.Rankings[:1] }},
		`unknown function "sin"`:     {dense(), func(m *Model) { m.Dense.Inputs[0].Term[0].Of = "sin" }},
		"step 1: want 3 × 2":         {tables(), func(m *Model) { m.Tables.Steps[1].Cuts = []float64{1, 2} }},
		"want a prior":               {tables(), func(m *Model) { m.Tables.Prior[0] = math.Inf(1) }},
	} {
		c.spoil(c.m)
		if err := c.m.Validate(); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
		var file bytes.Buffer
		if err := Save(&file, c.m); err == nil || file.Len() > 0 {
			t.Errorf("%s: saved", want)
		}
	}
}

func saved(t testing.TB, models ...*Model) string {
	t.Helper()
	var file strings.Builder
	if err := Save(&file, models...); err != nil {
		t.Fatal(err)
	}
	return file.String()
}

func TestSaveAndLoad(t *testing.T) {
	models := []*Model{tree(), forest(), dense(), tables()}
	text := saved(t, models...)
	for _, variant := range []string{text, "\ufeff" + strings.ReplaceAll(text, "\n", "\r\n")} {
		if got, err := Load(strings.NewReader(variant)); err != nil || !reflect.DeepEqual(got, models) {
			t.Errorf("error %v, or other models, from\n%s", err, variant)
		}
	}
}

type blanks struct{}

func (blanks) Read(p []byte) (int, error) { return copy(p, bytes.Repeat([]byte{' '}, len(p))), nil }

func TestLoadRefuses(t *testing.T) {
	text := strings.TrimSpace(saved(t, tree()))
	for n := range len(text) {
		if _, err := Load(strings.NewReader(text[:n])); !errors.Is(err, ErrTruncated) {
			t.Fatalf("cut to %d bytes: %v", n, err)
		}
	}
	for i, c := range []struct {
		file io.Reader
		want error
	}{
		{strings.NewReader("SQLite format 3\x00"), ErrForeign},
		{strings.NewReader(`{"name":"package.json","version":"1.0"}`), ErrForeign},
		{strings.NewReader(`[1]`), ErrForeign},
		{strings.NewReader(`{"format":"attune-model","version":3,"hosts":{}}`), ErrNewer},
		{blanks{}, ErrTooLarge},
	} {
		if _, err := Load(c.file); !errors.Is(err, c.want) {
			t.Errorf("case %d: got %v, want %v", i, err, c.want)
		}
	}
	for _, damaged := range []string{strings.Replace(text, `"yes":1`, `"yes":99`, 1), `{"format":"attune-model","version":1,"models":[null]}`} {
		if models, err := Load(strings.NewReader(damaged)); models != nil || err == nil || !strings.Contains(err.Error(), "damaged") {
			t.Errorf("got %v", err)
		}
	}
}

// FuzzLoad checks that whatever loads can be evaluated, shown and saved again.
func FuzzLoad(f *testing.F) {
	for _, m := range []*Model{tree(), forest(), dense(), tables(), constrained()} {
		f.Add(saved(f, m), 101.0)
	}
	f.Fuzz(func(t *testing.T, text string, x float64) {
		models, _ := Load(strings.NewReader(text))
		for _, m := range models {
			attribute := func(column int) float64 { return x / float64(len(m.Attributes[column].Name)) }
			choice := m.Choose(attribute)
			again, err := Load(strings.NewReader(saved(t, m)))
			if err != nil || choice >= len(m.Rankings) || again[0].Choose(attribute) != choice || again[0].Text() != m.Text() {
				t.Errorf("choice %d, error %v", choice, err)
			}
		}
	})
}

func BenchmarkChooseTree(b *testing.B) {
	m, values := tree(), []float64{2e6, 0, 0.25}
	for b.Loop() {
		m.Choose(func(column int) float64 { return values[column] })
	}
}
