package codegen

import (
	"fmt"
	"math"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"strings"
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

// learned returns a model from every learner.
func learned(t *testing.T) []*model.Model {
	v, random := vocabulary(""), rand.New(rand.NewPCG(1, 1))
	table := &learners.Table{Attributes: v.Attributes, Parameters: v.Parameters, Configurations: v.Configurations, Relative: true}
	table.Terms = [][]model.Term{{{{}, {Of: model.Log2}}}, {{{}}}, {{{}, {Column: 3}}, {{Power: 0.5}}}}
	for range 300 {
		x := randomValues(random)
		n, spread := x[0]+2, x[3]
		if math.IsNaN(spread) {
			spread = 2
		}
		row := learners.Row{Values: x, Costs: []float64{0, 0, 0, 5, 50}, Fitness: []float64{n * math.Log2(n), 500 + n*(5+4*x[2]), 200 + 20*n*spread}}
		if x[1] == 2 {
			row.Fitness[1] *= 3
		}
		table.Rows = append(table.Rows, row)
	}
	all, err := learners.ByName(learners.Names()...)
	if err != nil {
		t.Fatal(err)
	}
	var models []*model.Model
	for _, l := range append(all, learners.OneLevel{Clusters: 9}) {
		table.Problem = "by " + l.Name()
		m, err := learners.Train(t.Context(), table, l, learners.Options{Effort: 0.02})
		if err != nil {
			t.Fatal(err)
		}
		models = append(models, m)
	}
	return models
}

// The driver reads attributes from its input, and prints for each predictor what
// its typed and its registered function choose and ask for, and the parameters.
const driver = `package main

import (
	"bufio"
	"fmt"
	"os"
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

var (
	out     = bufio.NewWriter(os.Stdout)
	inputs  [][5]float64
	columns = map[string]int{"size": 0, "type:int32,int64,float64": 1, "descending": 2, "range@1": 3, "range@2": 4}
)

func run(problem string, choose typed[int], algorithm typed[string], bits typed[int]) {
	p := registered[problem]
	var x [5]float64
	asked := make([]int, 0, 100)
	level := func(level int) float64 { asked = append(asked, 2+level); return x[2+level] }
	column := func(n int) float64 { asked = append(asked, columns[p.Attributes[n]]); return x[columns[p.Attributes[n]]] }
	for _, x = range inputs {
		kind := map[float64]string{0: "int32", 1: "int64", 2: "float64"}[x[1]]
		fmt.Fprint(out, problem, " ", algorithm(int(x[0]), kind, x[2] == 1, level), " ", bits(int(x[0]), kind, x[2] == 1, level), " ")
		asked = asked[:0]
		choice := choose(int(x[0]), kind, x[2] == 1, level)
		fmt.Fprint(out, choice, asked)
		asked = asked[:0]
		choice = p.Choose(column)
		fmt.Fprintln(out, p.Rankings[choice], asked)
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
	runAll()
}
`

// answer returns the driver's line for one input, worked out from the model.
func answer(m *model.Model, x []float64) string {
	var asked []int
	choice := m.Choose(func(column int) float64 { asked = append(asked, column); return x[column] })
	sampled := slices.DeleteFunc(slices.Clone(asked), func(column int) bool { return column < 3 })
	parameters := []string{"quick 8", "radix 11", "merge 8"}[m.Rankings[choice][0]]
	return fmt.Sprintf("%s %s %d %v%v %v", m.Problem, parameters, choice, sampled, m.Rankings[choice], asked)
}

func TestGeneratedCodeAgreesWithTheModel(t *testing.T) {
	testenv.Program(t, "go")
	dir, random := t.TempDir(), rand.New(rand.NewPCG(2, 2))
	inputs := [][]float64{{-5, 0, 0, math.Inf(1), math.Inf(-1)}, {math.MaxInt32, 1, 0, 1e308, 5e-324}}
	var stdin, calls strings.Builder
	for range 1000 {
		inputs = append(inputs, randomValues(random))
	}
	for _, x := range inputs {
		fmt.Fprintln(&stdin, x[0], x[1], x[2], x[3], x[4])
	}
	var files []File
	var want []string
	models := append(handMade(), learned(t)...)
	for _, m := range models {
		files = append(files, generate(t, m, Options{Package: "main", Register: &Registration{Func: "Register"}}))
		fmt.Fprintf(&calls, "run(%q, %s, %[2]s_Algorithm, %[2]s_DigitBits)\n", m.Problem, funcName(m.Problem))
		for _, x := range inputs {
			want = append(want, answer(m, x))
		}
	}
	// A tree that is not registered is written over the typed arguments.
	for _, m := range slices.DeleteFunc(models, func(m *model.Model) bool { return m.Tree == nil }) {
		plain := *m
		plain.Problem = "plain " + m.Problem
		files = append(files, generate(t, &plain, Options{Package: "main"}), generate(t, m, Options{Package: "main", PerHost: true}))
		fmt.Fprintf(&calls, "run(%q, %s, %[2]s_Algorithm, %[2]s_DigitBits)\n", m.Problem, funcName(plain.Problem))
		for _, x := range inputs {
			want = append(want, answer(m, x))
		}
	}
	// Odd names and empty forms only have to compile.
	for i, name := range hostileNames {
		for _, m := range []*model.Model{handMade()[0], handMade()[1+i%3]} {
			rename(m, name, "other")
			m.Problem = fmt.Sprint(len(files), name)
			files = append(files, generate(t, m, Options{Package: "main"}))
		}
	}
	for _, m := range withoutAttributes() {
		files = append(files, generate(t, m, Options{Package: "main"}))
	}
	put(t, filepath.Join(dir, "go.mod"), goMod)
	put(t, filepath.Join(dir, "main.go"), driver+"\nfunc runAll() {\n"+calls.String()+"}\n")
	if err := Write(t.Context(), dir, files...); err != nil {
		t.Fatal(err)
	}
	if out, err := goCommand(t.Context(), dir, "vet", ".").CombinedOutput(); err != nil {
		t.Errorf("go vet: %v\n%s", err, out)
	}
	cmd := goCommand(t.Context(), dir, "run", ".")
	cmd.Stdin = strings.NewReader(stdin.String())
	out, err := cmd.CombinedOutput()
	if err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	got := strings.Split(strings.TrimSpace(string(out)), "\n")
	for i := range min(len(got), len(want)) {
		if got[i] != want[i] {
			t.Fatalf("for %v, got\n%s, want\n%s", inputs[i%len(inputs)], got[i], want[i])
		}
	}
	if len(got) != len(want) {
		t.Errorf("%d answers, want %d; the last is %q", len(got), len(want), got[len(got)-1])
	}
}

func withoutAttributes() []*model.Model {
	var models []*model.Model
	for i := range 4 {
		models = append(models, &model.Model{Problem: fmt.Sprint("empty", i), Configurations: make([]model.Configuration, 1), Rankings: [][]int{{0}}})
	}
	models[0].Tree = model.Tree{{}}
	models[1].Forest = []model.Tree{{{Scores: []uint16{0}}}}
	models[2].Dense = &model.Dense{Layers: []model.Layer{{Weights: [][]float64{{}}, Biases: []float64{0}}}}
	models[3].Tables = &model.Tables{Prior: []float64{0}}
	return models
}
