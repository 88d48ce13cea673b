package training

import (
	"math/rand/v2"
	"runtime"
	"slices"
	"testing"

	"github.com/attune/attune/internal/algo/chance"
	"github.com/attune/attune/internal/algo/define"
	"github.com/attune/attune/internal/algo/sort/numbers"
	"github.com/attune/attune/internal/algo/sort/numbers/kernel"
	"github.com/attune/attune/internal/algo/sort/numbers/pattern"
	"github.com/attune/attune/internal/run/dispatch"
	"github.com/attune/attune/internal/testing/fuzzing"
	"github.com/attune/attune/problem"
)

var testEnv = problem.Env{Processors: 7, Memory: 1 << 30, L1: 32 << 10, L2: 512 << 10, L3: 8 << 20}

// Every point of the search space must sort every kind of input.
func TestRandomConfigurations(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(testEnv.Processors))
	p, r := Problem(), rand.New(rand.NewPCG(1, 2))
	for range 160 {
		size := int64(chance.LogUniform(r, leastKeys, 200_000))
		recipe := p.Draw(problem.Draw{Env: testEnv, Rand: r, Size: size, Role: chance.Pick(r, problem.Training, problem.Validation)})
		input := problem.Input{Recipe: recipe, Size: size, Seed: r.Uint64()}
		batch, err := p.Load(input, nil)
		if err != nil {
			t.Fatal(err)
		}
		for range 5 {
			c := fuzzing.Configuration(p, r, chance.Pick(r, numbers.Algorithms...))
			if !kernel.Vector() {
				c = c.WithEnum("kernels", "plain") // no rule sees to that for "hybrid"
			}
			if _, ok := batch.Resolve(c); !ok {
				t.Fatalf("%v does not apply to %+v", c, input)
			}
			batch.Reset()
			batch.Configured(c)(false)
			if _, _, err := batch.Check(); err != nil {
				t.Fatalf("%v on %+v: %v", c, input, err)
			}
		}
	}
}

func TestCheckNoticesWrongResults(t *testing.T) {
	x := []float64{3, 1, 2}
	for _, wrong := range [][]float64{{1, 3, 2}, {1, 2, 2}} {
		if (&typed[float64]{x, wrong, multisetHash(x)}).check() == nil {
			t.Errorf("%v passes as %v sorted", wrong, x)
		}
	}
}

func TestPaperSuiteKeepsToTableOne(t *testing.T) {
	env, r := testEnv, rand.New(rand.NewPCG(3, 4))
	env.Suite = paperSuite
	for range 200 {
		recipe := draw(problem.Draw{Env: env, Rand: r, Size: 1 << 20})
		p := patternOf(recipe)
		if !slices.Contains([]string{"int32", "float64"}, recipe.Enum("type")) || recipe.Int("processors") < 2 || p.Disorder > 0.2 ||
			!slices.Contains([]string{pattern.Uniform, pattern.Full}, p.Distribution) ||
			!slices.Contains([]string{pattern.Sorted, pattern.Reversed, pattern.Random}, p.Order) {
			t.Fatalf("%v is not in the table", recipe)
		}
	}
}

func TestColumns(t *testing.T) {
	d := problem.Draw{Env: testEnv, Rand: rand.New(rand.NewPCG(5, 6)), Size: 3}
	if _, ok := fromColumn(&problem.Column{Strings: []string{"a"}}, d); ok {
		t.Error("a column of text is taken")
	}
	column := &problem.Column{Ints: []int64{1 << 40, -5, 7}}
	recipe, _ := fromColumn(column, d)
	in, err := generate(problem.Input{Recipe: recipe, Size: 10}, column)
	if err != nil {
		t.Fatal(err)
	}
	if got := in.keys.(*typed[int64]).original; !slices.Equal(got, column.Ints) {
		t.Errorf("the input is %v, want the whole column %v", got, column.Ints)
	}
}

func TestColdInputsStayCold(t *testing.T) {
	all := numbers.Problem.Declaration().Attributes
	warm := all[slices.IndexFunc(all, func(a dispatch.Attribute[numbers.Call]) bool { return a.Name == "warm" })]
	for cold, want := range map[bool]float64{true: 0, false: 1} {
		recipe := withPattern(problem.Values{}, pattern.Pattern{Distribution: pattern.Full, Order: pattern.Random})
		in, err := generate(problem.Input{Recipe: recipe.WithEnum("type", "int32").WithBool("cold", cold), Size: leastColdKeys}, nil)
		if err != nil {
			t.Fatal(err)
		}
		in.reset()
		if first, second := warm.Of(in.freshCall(), 0), warm.Of(in.freshCall(), 0); first != want || second != want {
			t.Errorf("cold %v: warm is %v and then %v, want %v", cold, first, second, want)
		}
	}
}

// An install races the kernel sets that run here, each once, and no other.
func TestKernelSetsAreRaced(t *testing.T) {
	p := Problem()
	var raced, want []string
	for _, c := range p.Baselines() {
		if p.Allowed(c) && c.Enum(problem.AlgorithmParameter) == "quick" && c.Enum("workers") == "one" {
			raced = append(raced, define.Plan(&numbers.Problem, c).Kernels.Machine().String())
		}
	}
	for _, s := range kernel.Sets() {
		want = append(want, s.Machine().String())
	}
	if !slices.Equal(raced, want) {
		t.Errorf("%v are raced, want %v", raced, want)
	}
}
