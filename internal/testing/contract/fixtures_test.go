package contract

import (
	"bytes"
	"errors"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/attune/attune/internal/algo/sort/numbers"
	"github.com/attune/attune/internal/algo/sort/numbers/algo"
	"github.com/attune/attune/internal/run/call"
	"github.com/attune/attune/internal/run/dispatch"
	"github.com/attune/attune/internal/run/registry"
	"github.com/attune/attune/internal/source/builtin"
	_ "github.com/attune/attune/internal/testing/contract/testdata/attuned"
	"github.com/attune/attune/internal/testing/testenv"
	"github.com/attune/attune/model"
	"github.com/attune/attune/palgo"
)

// One install wrote this model file and the package testdata/attuned, so they
// hold the same tree.
const modelFile = "testdata/v1.model.json"

// given is the problem "sort" for calls that are their own attributes.
var given = dispatch.Problem[[]float64, algo.Plan]{Name: numbers.Name, Declare: func(p *algo.Plan) dispatch.Declaration[[]float64] {
	sort := numbers.Problem.Declare(p)
	d := dispatch.Declaration[[]float64]{Algorithms: sort.Algorithms, Parameters: sort.Parameters, Finish: sort.Finish, Fallback: sort.Fallback}
	for i, a := range sort.Attributes {
		of := func(x *[]float64, _ int) float64 { return (*x)[i] }
		d.Attributes = append(d.Attributes, dispatch.Attribute[[]float64]{Name: a.Name, Values: a.Values, Levels: a.Levels, Of: of})
	}
	return d
}}

// underEachTree calls f with the fixture's tree in use: compiled, and then loaded.
func underEachTree(t testing.TB, f func(which int)) {
	t.Helper()
	numbers.Problem.Current()                 // files the shipped predictor,
	registry.Remove(registry.Shipped, "sort") // whose host may be nearer to this one
	defer registry.Remove(registry.Loaded, "sort")
	for which, source := range []string{"generated", "loaded"} {
		if source == "loaded" {
			if err := palgo.LoadModel(modelFile); err != nil {
				t.Fatal(err)
			}
		}
		var d palgo.Decision
		x := rand.Perm(10_000)
		palgo.Sort(x, palgo.Explain(&d))
		if !slices.IsSorted(x) || d.Model.Source != source {
			t.Fatalf("sorted: %v, under %+v; want a %s predictor", slices.IsSorted(x), d.Model, source)
		}
		f(which)
	}
}

// inputs draws the attributes of many inputs: shares, or numbers of any size.
func inputs(n int) [][]float64 {
	random, all := rand.New(rand.NewPCG(1, 1)), make([][]float64, n)
	for i := range all {
		for _, a := range given.Declaration().Attributes {
			x := random.Float64()
			if a.Values != nil {
				x = float64(random.IntN(len(a.Values)))
			} else if a.Levels == 0 || random.IntN(4) == 0 {
				x = math.Floor(math.Exp2(24 * x))
			}
			all[i] = append(all[i], x)
		}
	}
	return all
}

func TestGeneratedPackageAndModelFileChooseAlike(t *testing.T) {
	all := inputs(5000)
	var rankings [2][][]algo.Plan
	underEachTree(t, func(which int) {
		for _, x := range all {
			var ranking []algo.Plan
			given.Choose(&x, &call.Options{}, func(p *algo.Plan) bool {
				ranking = append(ranking, *p)
				return false
			})
			rankings[which] = append(rankings[which], ranking)
		}
	})
	firsts := map[algo.Plan]bool{}
	for i, x := range all {
		compiled, loaded := rankings[0][i], rankings[1][i]
		if !slices.Equal(compiled, loaded) {
			t.Fatalf("for %v, the compiled tree ranks %v and the loaded one %v", x, compiled, loaded)
		}
		firsts[compiled[0]] = true
	}
	if len(firsts) < 3 {
		t.Errorf("only %d configurations were ever chosen", len(firsts))
	}
}

// palgo names its subpackages' problems itself, as it cannot import them.
func TestLoadModelTakesEveryBuiltInProblem(t *testing.T) {
	defer registry.Fill(registry.Loaded, "", nil)
	path := filepath.Join(t.TempDir(), "model.json")
	for _, p := range builtin.Problems() {
		var file bytes.Buffer
		m := &model.Model{Problem: p.Name, Configurations: make([]model.Configuration, 1), Rankings: [][]int{{0}}, Tree: model.Tree{{}}}
		if err := errors.Join(model.Save(&file, m), os.WriteFile(path, file.Bytes(), 0o666), palgo.LoadModel(path)); err != nil {
			t.Error(err)
		}
	}
}

func TestDocumentedModelFileLoads(t *testing.T) {
	page, err := os.ReadFile(filepath.Join(testenv.Root(t), "docs", "tuning", "model-file.md"))
	if err != nil {
		t.Fatal(err)
	}
	_, text, _ := strings.Cut(string(page), "```json")
	text, _, _ = strings.Cut(text, "```")
	models, err := model.Load(strings.NewReader(text))
	if want := "if size <= 4000:\n  algorithm=quick\nelse:\n  algorithm=radix\n"; err != nil || models[0].Text() != want {
		t.Errorf("error %v, or another tree than\n%s", err, want)
	}
}

// BenchmarkTree times a prediction by the same tree, compiled and from a model
// file. They take turns on the same inputs.
func BenchmarkTree(b *testing.B) {
	all := inputs(4096)
	var spent [2]time.Duration
	for b.Loop() {
		underEachTree(b, func(which int) {
			start := time.Now()
			for _, x := range all {
				given.Choose(&x, &call.Options{}, nil)
			}
			spent[which] += time.Since(start)
		})
	}
	calls := float64(b.N * len(all))
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(float64(spent[0])/calls, "ns-compiled")
	b.ReportMetric(float64(spent[1]-spent[0])/calls, "ns-more-loaded")
}

func BenchmarkLoadModel(b *testing.B) {
	defer registry.Remove(registry.Loaded, "sort")
	for b.Loop() {
		if err := palgo.LoadModel(modelFile); err != nil {
			b.Fatal(err)
		}
	}
}
