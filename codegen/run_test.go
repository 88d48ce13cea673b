package codegen

import (
	"context"
	"fmt"
	"math"
	"math/rand/v2"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/attune/attune/internal/testing/testenv"
	"github.com/attune/attune/learners"
	"github.com/attune/attune/model"
)

// randomValues draws attributes that the typed functions can take, thresholds among them.
func randomValues(random *rand.Rand) []float64 {
	pick := func(values ...float64) float64 { return values[random.IntN(len(values))] }
	size, x := math.Floor(math.Exp2(20*random.Float64())), random.Float64()
	return []float64{
		pick(size, size, size, 47, 48, 100, 0), pick(0, 1, 2, 0, 1, 2, math.NaN()), pick(0, 1),
		pick(x, x, x, 0.25, math.NaN()), pick(x, x, x, x, -x, math.NaN()),
	}
}

// queries returns inputs to ask about. Only in Go can an int or a bool not be missing.
func queries(l Language) [][]float64 {
	random := rand.New(rand.NewPCG(2, 2))
	inputs := [][]float64{{-5, 0, 0, math.Inf(1), math.Inf(-1)}, {math.MaxInt32, 1, 0, 1e308, 5e-324}}
	for i := range 600 {
		x := randomValues(random)
		if l != Go && i%4 == 0 {
			x[2*random.IntN(2)] = math.NaN()
		}
		inputs = append(inputs, x)
	}
	return inputs
}

// learned returns a model from every learner. Radix declines some inputs, so each has a guard.
var learned = sync.OnceValues(func() ([]*model.Model, error) {
	v, random := vocabulary(""), rand.New(rand.NewPCG(1, 1))
	table := &learners.Table{Attributes: v.Attributes, Parameters: v.Parameters, Configurations: v.Configurations, Relative: true, FirstOnly: true}
	table.Terms = [][]model.Term{{{{}, {Of: model.Log2}}}, {{{}}}, {{{}, {Column: 3}}, {{Power: 0.5}}}}
	for range 200 {
		x := randomValues(random)
		n, spread := x[0]+2, x[3]
		if math.IsNaN(spread) {
			spread = 2
		}
		row := learners.Row{Values: x, Costs: []float64{0, 0, 0, 5, 50}, Fitness: []float64{n * math.Log2(n), 500 + n*(5+4*x[2]), 200 + 20*n*spread}}
		if x[1] == 2 && n > 5000 {
			row.Fitness[1] = math.Inf(1)
		}
		table.Rows = append(table.Rows, row)
	}
	all, err := learners.ByName(learners.Names()...)
	if err != nil {
		return nil, err
	}
	var models []*model.Model
	for _, l := range append(all, learners.OneLevel{Clusters: 9}) {
		table.Problem = "by " + l.Name()
		m, err := learners.Train(context.Background(), table, l, learners.Options{Effort: 0.01})
		if err != nil {
			return nil, err
		}
		models = append(models, m)
	}
	return models, nil
})

// deep returns a tree whose Yes branches nest further than Python allows.
func deep() *model.Model {
	m := vocabulary("deep")
	for level := range 150 {
		m.Tree = append(m.Tree, model.Node{Threshold: float64(1500 - 10*level), Yes: 2*level + 2, No: 2*level + 1}, model.Node{Ranking: level % 3})
	}
	m.Tree = append(m.Tree, model.Node{})
	return m
}

// runnable returns models of all forms over the vocabulary, with and without constraints.
func runnable(t *testing.T) []*model.Model {
	models, err := learned()
	if err != nil {
		t.Fatal(err)
	}
	models = slices.Concat(models, handMade(), []*model.Model{deep()})
	for _, m := range handMade() {
		models = append(models, constrained(m))
	}
	return models
}

// odd returns models with odd names or empty forms, which only have to compile.
func odd() []*model.Model {
	var models []*model.Model
	for i, name := range hostileNames {
		m := constrained(handMade()[i%4])
		rename(m, name, "other")
		m.Problem = fmt.Sprint(i, name)
		models = append(models, m)
	}
	empty := func(name string) *model.Model {
		models = append(models, &model.Model{Problem: "empty " + name, Configurations: make([]model.Configuration, 1), Rankings: [][]int{{0}}})
		return models[len(models)-1]
	}
	empty("tree").Tree = model.Tree{{}}
	empty("forest").Forest = []model.Tree{{{Scores: []uint16{0}}}}
	empty("dense").Dense = &model.Dense{Layers: []model.Layer{{Weights: [][]float64{{}}, Biases: []float64{0}}}}
	empty("tables").Tables = &model.Tables{Prior: []float64{0}}
	return models
}

// parametersOf returns what every driver prints of a model's answer.
func parametersOf(m *model.Model, x []float64) string {
	choice := m.Choose(func(column int) float64 { return x[column] })
	if choice < 0 {
		return m.Problem + " none"
	}
	return m.Problem + " " + []string{"quick 8 0.5 0", "radix 11 0.5 0", "merge 8 0.5 1"}[m.Rankings[choice][0]]
}

// agree runs a driver on some inputs, and compares its lines with those wanted for each model and input.
func agree(t *testing.T, driver *exec.Cmd, models []*model.Model, inputs [][]float64, want func(*model.Model, []float64) string) {
	t.Helper()
	var stdin strings.Builder
	for _, x := range inputs {
		fmt.Fprintln(&stdin, x[0], x[1], x[2], x[3], x[4])
	}
	driver.Stdin = strings.NewReader(stdin.String())
	out, err := driver.CombinedOutput()
	got := strings.Split(strings.TrimSpace(string(out)), "\n")
	if err != nil || len(got) != len(models)*len(inputs) {
		t.Fatalf("%v, and %d lines that end with\n%s", err, len(got), out[max(0, len(out)-2000):])
	}
	for i, line := range got {
		x := inputs[i%len(inputs)]
		if wanted := want(models[i/len(inputs)], x); line != wanted {
			t.Fatalf("for %v, got\n%s, want\n%s", x, line, wanted)
		}
	}
	if !strings.Contains(string(out), " none") {
		t.Error("no input was ever without an allowed configuration")
	}
}

// The driver prints the parameters, then what the typed and the registered
// predictor choose, and which sampled attributes they ask for.
const goDriver = `package main

import (
	"bufio"
	"fmt"
	"os"
	"slices"
	"testing"
)

type Predictor struct {
	Problem, Learner, Host, CPU string
	Hardware                    string
	Attributes, Configurations  []string
	Rankings                    [][]uint16
	Choose                      func(func(int) float64) int
}

var registered = map[string]Predictor{}

func Register(p Predictor) { registered[p.Problem] = p }

type typed[T any] func(int, string, bool, func(int) float64) T

type attributes = struct {
	size       int
	type_      string
	descending bool
	range_     func(level int) float64
}

type parameters = struct {
	algorithm string
	digitBits int
	slack     float64
	stable    bool
}

var (
	out     = bufio.NewWriter(os.Stdout)
	inputs  [][5]float64
	columns = map[string]int{"size": 0, "type:int32,int64,float64": 1, "descending": 2, "range@1": 3, "range@2": 4}
)

func panics(f func()) (yes bool) {
	defer func() { yes = recover() != nil }()
	f()
	return false
}

func run[A ~attributes, P ~parameters](problem string, all func(A) (P, bool), choose typed[int], bits typed[int]) {
	p := registered[problem]
	var x [5]float64
	asked := make([]int, 0, 100)
	get := func(column int) float64 {
		if column > 2 {
			asked = append(asked, column)
		}
		return x[column]
	}
	level := func(level int) float64 { return get(2 + level) }
	column := func(n int) float64 { return get(columns[p.Attributes[n]]) }
	for _, x = range inputs {
		size, kind, down := int(x[0]), map[float64]string{0: "int32", 1: "int64", 2: "float64"}[x[1]], x[2] == 1
		found, ok := all(A(attributes{size, kind, down, level}))
		switch c := parameters(found); {
		case ok:
			fmt.Fprint(out, problem, " ", c.algorithm, " ", bits(size, kind, down, level), c.slack, map[bool]int{true: 1}[c.stable])
		case panics(func() { bits(size, kind, down, level) }):
			fmt.Fprint(out, problem, " none")
		}
		for _, way := range []func() int{func() int { return choose(size, kind, down, level) }, func() int { return p.Choose(column) }} {
			asked = asked[:0]
			choice := way()
			slices.Sort(asked)
			fmt.Fprint(out, " ", choice, asked)
		}
		fmt.Fprintln(out)
	}
	if testing.AllocsPerRun(10, func() { asked = asked[:0]; choose(5000, "int32", true, level); p.Choose(column) }) > 0 {
		fmt.Fprintln(out, problem, "allocates")
	}
}

func main() {
	defer out.Flush()
	for in, x := bufio.NewReader(os.Stdin), [5]float64{}; ; inputs = append(inputs, x) {
		if _, err := fmt.Fscan(in, &x[0], &x[1], &x[2], &x[3], &x[4]); err != nil {
			break
		}
	}
`

func TestGoAgreesWithTheModel(t *testing.T) {
	t.Parallel()
	testenv.Program(t, "go")
	dir, models, driver := t.TempDir(), runnable(t), goDriver
	var files []File
	for _, m := range models {
		files = append(files, generate(t, m, Options{Package: "main"}),
			generate(t, m, Options{Package: "main", PerHost: true, Register: &Registration{Func: "Register"}}))
		driver += fmt.Sprintf("run(%q, %s_for, %[2]s, %[2]s_DigitBits)\n", m.Problem, funcName(m.Problem))
	}
	for _, m := range odd() {
		files = append(files, generate(t, m, Options{Package: "main"}))
	}
	put(t, filepath.Join(dir, "go.mod"), goMod)
	put(t, filepath.Join(dir, "main.go"), driver+"}\n")
	if err := Write(t.Context(), dir, files...); err != nil {
		t.Fatal(err)
	}
	if out, err := goCommand(t.Context(), dir, "vet", ".").CombinedOutput(); err != nil {
		t.Errorf("go vet: %v\n%s", err, out)
	}
	agree(t, goCommand(t.Context(), dir, "run", "."), models, queries(Go), func(m *model.Model, x []float64) string {
		var asked []int
		choice := m.Choose(func(column int) float64 { asked = append(asked, column); return x[column] })
		sampled := slices.DeleteFunc(slices.Sorted(slices.Values(asked)), func(column int) bool { return column < 3 })
		return parametersOf(m, x) + strings.Repeat(fmt.Sprint(" ", choice, sampled), 2)
	})
}

const cDriver = `
#include <stdio.h>

static double inputs[1000][5];
static const char *types[] = {"int32", "int64", "float64"};

#define RUN(problem, predict) \
    for (int i = 0; i < count; i++) { \
        const double *x = inputs[i]; \
        const char *type = !isnan(x[1]) ? types[(int)x[1]] : i % 2 ? NULL : "other"; \
        predict##_attributes in = {.size = x[0], .type = type, .descending = x[2], .range_1 = x[3], .range_2 = x[4]}; \
        const predict##_parameters *p = predict(in); \
        if (p == NULL) printf("%s none\n", problem); \
        else printf("%s %s %lld %g %d\n", problem, p->algorithm, p->digit_bits, p->slack, p->stable); \
    }

int main(void) {
    int count = 0;
    for (double *x = inputs[0]; scanf("%lf %lf %lf %lf %lf", x, x + 1, x + 2, x + 3, x + 4) == 5; x = inputs[++count]) {
    }
`

// written puts the predictors of some models in a new folder, and returns that and their names.
func written(t *testing.T, l Language, models []*model.Model) (dir string, names []string) {
	dir = t.TempDir()
	var files []File
	for _, m := range models {
		f := generate(t, m, Options{Language: l})
		files, names = append(files, f), append(names, strings.TrimSuffix(f.Name, filepath.Ext(f.Name)))
	}
	for range 2 { // the second time, each replaces its own file
		if err := Write(t.Context(), dir, files...); err != nil {
			t.Fatal(err)
		}
	}
	return dir, names
}

func TestCAgreesWithTheModel(t *testing.T) {
	t.Parallel()
	cc, models := testenv.Program(t, "cc"), runnable(t)
	dir, names := written(t, C, slices.Concat(models, odd()))
	driver := strings.Join(each(names, func(name string) string { return "#include \"" + name + ".h\"\n" }), "") + cDriver
	for i, m := range models {
		driver += fmt.Sprintf("RUN(%q, %s)\n", m.Problem, names[i])
	}
	put(t, filepath.Join(dir, "main.c"), driver+"}\n")
	compile := exec.Command(cc, "-std=c99", "-pedantic", "-Wall", "-Wextra", "-Werror", "-o", "main.exe", "main.c", "-lm")
	compile.Dir = dir
	if out, err := compile.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%.3000s", err, out)
	}
	agree(t, exec.Command(filepath.Join(dir, "main.exe")), models, queries(C), parametersOf)
}

const pythonDriver = `
import importlib, math, sys

inputs = [[float(word) for word in line.split()] for line in sys.stdin]

def run(problem, name):
    predict = importlib.import_module(name).predict
    for i, x in enumerate(inputs):
        kind = [None, "other"][i % 2] if math.isnan(x[1]) else ["int32", "int64", "float64"][int(x[1])]
        named = {"type": kind, "descending": None if math.isnan(x[2]) else x[2] == 1}
        if not math.isnan(x[0]):
            named["size"] = int(x[0])
        try:
            p = predict({"range@1": x[3], "range@2": x[4]}, **named)
            print(problem, p["algorithm"], p["digit_bits"], p["slack"], int(p["stable"]))
        except ValueError as error:
            print(problem, "none" if "allow no configuration" in str(error) else error)
    try:
        print(predict(sise=1))
    except TypeError:
        pass

def load(name, text):
    module = importlib.import_module(name)
    assert all(c.get("other", text).encode().hex() == text for c in module.CONFIGURATIONS if "other" in c), name

`

func TestPythonAgreesWithTheModel(t *testing.T) {
	t.Parallel()
	python, models, driver := testenv.Program(t, "python3"), runnable(t), pythonDriver
	all := slices.Concat(models, odd())
	dir, names := written(t, Python, all)
	for i, m := range all {
		if i < len(models) {
			driver += fmt.Sprintf("run(%q, %q)\n", m.Problem, names[i])
		} else {
			driver += fmt.Sprintf("load(%q, '%x')\n", names[i], append(hostileNames, "", "", "", "")[i-len(models)])
		}
	}
	put(t, filepath.Join(dir, "main.py"), driver)
	agree(t, exec.Command(python, "-B", "-W", "error", filepath.Join(dir, "main.py")), models, queries(Python), parametersOf)
}

func TestTextStaysTextInC(t *testing.T) {
	cc, dir := testenv.Program(t, "cc"), t.TempDir()
	m := vocabulary("text")
	text := strings.ReplaceAll(strings.Join(hostileNames, "1"), "\x00", "")
	m.Tree, m.Configurations[0].Text, m.Configurations[0].Settings[0].Value = model.Tree{{}}, text, text
	put(t, filepath.Join(dir, "main.c"), string(generate(t, m, Options{Language: C}).Source)+
		"#include <stdio.h>\nint main(void) { fputs(predict_text((predict_text_attributes){0})->algorithm, stdout); }\n")
	if out, err := exec.Command(cc, "-std=c99", "-o", filepath.Join(dir, "main.exe"), filepath.Join(dir, "main.c")).CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	if out, err := exec.Command(filepath.Join(dir, "main.exe")).Output(); err != nil || string(out) != text {
		t.Errorf("error %v, and %q", err, out)
	}
}
