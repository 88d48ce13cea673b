package verdict

import (
	"bytes"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/attune/attune/internal/table/tabular"
	"github.com/attune/attune/internal/testing/testenv/synthetic"
	"github.com/attune/attune/model"
	"github.com/attune/attune/problem"
)

func blocked(block int) problem.Configuration {
	return problem.Values{}.WithEnum("algorithm", "blocked").WithInt("block", block)
}

// twoLeaves chooses the block 1 up to the size 1,000, and 2 above.
func twoLeaves() *Tree {
	spec := &synthetic.Crossover().Spec
	return TreeOf(&model.Model{
		Problem: spec.Name, Attributes: tabular.Columns(spec), Parameters: tabular.Parameters(spec), Rankings: [][]int{{0, 1}, {1, 0}},
		Configurations: []model.Configuration{tabular.Configuration(blocked(1)), tabular.Configuration(blocked(2))},
		Tree:           model.Tree{{Threshold: 1000, Yes: 1, No: 2}, {}, {Ranking: 1}},
	}, spec)
}

// firstChoices returns what a tree's model file chooses.
func firstChoices(t *testing.T, tree *Tree) func(point ...float64) string {
	var file bytes.Buffer
	if err := model.Save(&file, tree.Model()); err != nil {
		t.Fatal(err)
	}
	models, err := model.Load(&file)
	if err != nil {
		t.Fatal(err)
	}
	m := models[0]
	return func(point ...float64) string {
		return m.Configurations[m.Rankings[m.Choose(func(i int) float64 { return point[i] })][0]].Text
	}
}

func TestShapesMatchExactly(t *testing.T) {
	old := twoLeaves()
	tree, sizes := old, rand.New(rand.NewPCG(1, 1)).Perm(2000)[:48]
	for _, size := range sizes {
		tree = tree.With(tree.RulesFor(blocked(10+size), Claim{Wanted: [][]float64{{float64(size), 0}}, Shape: []string{"size"}}))
	}
	choice := firstChoices(t, tree)
	for size := range 2100 {
		want := old.Choice([]float64{float64(size), 0.5})
		if slices.Contains(sizes, size) {
			want = blocked(10 + size).String()
		}
		if got := choice(float64(size), 0.5); got != want {
			t.Errorf("the size %d gets %s, want %s", size, got, want)
		}
	}
}

func TestRulesKeepClearOfBarredPoints(t *testing.T) {
	old, found := twoLeaves(), blocked(9)
	claim := Claim{Wanted: [][]float64{{900, 0.8}, {1100, 0.9}}, Barred: [][]float64{{1100, 0.2}}, Costs: []float64{0, 0.001}}
	rules := old.RulesFor(found, claim)
	tree := old.With(rules)
	choice := firstChoices(t, tree)
	for point, ruled := range map[[2]float64]bool{
		{900, 0.8}: true, {1100, 0.9}: true, {1200, 0.7}: true, {1100, 0.2}: false, {1100, 0.4}: false, {500, 0.8}: false, {2000, 0.9}: false,
	} {
		if got := choice(point[:]...); (got == found.String()) != ruled || !ruled && got != old.Choice(point[:]) {
			t.Errorf("%v gets %s", point, got)
		}
	}
	if again := tree.With(rules); again.root != tree.root {
		t.Error("rules that are in force changed the tree")
	}
	claim.Costs[1] = 0.5
	if rules := old.RulesFor(found, claim); len(rules) != 1 || rules[0].Point[0] != 900 {
		t.Errorf("where telling inputs apart is dear, the rules are %+v", rules)
	}
}
