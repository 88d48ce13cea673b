package verdict

import (
	"math"
	"slices"

	"github.com/attune/attune/internal/table/tabular"
	"github.com/attune/attune/model"
	"github.com/attune/attune/problem"
)

// Workload is the learner that is named in a predictor with rules.
const Workload = "workload"

// A Rule puts a configuration first for the inputs that meet its conditions, in the
// one leaf of a tree that its point reaches. Inputs in other leaves pay nothing for it.
type Rule struct {
	Configuration problem.Configuration `json:"configuration"`
	// Revision is that of the code which it was found for.
	Revision   string      `json:"revision"`
	Point      []float64   `json:"point"`
	Conditions []Condition `json:"conditions"`
}

// A Condition is a test, and the outcome that it must have.
type Condition struct {
	Test   model.Node `json:"test"`
	Passes bool       `json:"passes"`
}

func (c Condition) holds(point []float64) bool {
	return c.Test.Passes(point[c.Test.Column]) == c.Passes
}

// Covers reports whether an input meets the conditions.
func (r *Rule) Covers(point []float64) bool {
	return !slices.ContainsFunc(r.Conditions, func(c Condition) bool { return !c.holds(point) })
}

// A Tree is a predictor that rules can be added to. Its points have a value for each
// reading of the problem. It is never changed.
type Tree struct {
	base    *model.Model
	spec    *problem.Spec
	columns []model.Attribute
	root    *node
	changed bool
}

// TreeOf returns nil if the model is not a tree over the problem's attributes.
func TreeOf(m *model.Model, spec *problem.Spec) *Tree {
	columns := tabular.Columns(spec)
	if root := treeOf(m, columns); root != nil {
		return &Tree{base: m, spec: spec, columns: columns, root: root}
	}
	return nil
}

// follow returns the leaf that a point reaches, and the conditions on the way.
func (t *Tree) follow(point []float64) (leaf *node, way []Condition) {
	for leaf = t.root; leaf.test != nil; {
		passed := leaf.test.Passes(point[leaf.test.Column])
		way, leaf = append(way, Condition{*leaf.test, passed}), leaf.after(passed)
	}
	return leaf, way
}

// Choice returns the text of the configuration that comes first for an input.
func (t *Tree) Choice(point []float64) string {
	n, _ := t.follow(point)
	return n.of.Configurations[n.of.Rankings[n.leaf.Ranking][0]].Text
}

// Obeys reports whether a rule, which may be a stored one, is in force.
func (t *Tree) Obeys(r *Rule) bool {
	foreign := func(c Condition) bool { return c.Test.Column < 0 || c.Test.Column >= len(t.columns) }
	return len(r.Point) == len(t.columns) && !slices.ContainsFunc(r.Conditions, foreign) && t.Choice(r.Point) == r.Configuration.String()
}

// With returns the tree with more rules, of which later ones overrule earlier ones.
func (t *Tree) With(rules []Rule) *Tree {
	next := *t
	for i := range rules {
		if !next.Obeys(&rules[i]) {
			next.root, next.changed = next.root.with(&rules[i], nil), true
		}
	}
	return &next
}

func (n *node) with(r *Rule, way path) *node {
	if n.test != nil {
		copied, passed := *n, n.test.Passes(r.Point[n.test.Column])
		copied.next[slices.Index(outcomes[:], passed)] = n.after(passed).with(r, way.with(n.test, passed))
		return &copied
	}
	ruled := n.ledBy(tabular.Configuration(r.Configuration))
	for _, c := range slices.Backward(r.Conditions) {
		test := &node{test: &c.Test, next: [2]*node{n, n}}
		test.next[slices.Index(outcomes[:], c.Passes)] = ruled
		ruled = test
	}
	return ruled.within(way)
}

// ledBy returns a leaf whose ranking is n's after one more configuration.
func (n *node) ledBy(first model.Configuration) *node {
	own := &model.Model{Configurations: []model.Configuration{first}, Rankings: [][]int{{0}}}
	for _, i := range n.of.Rankings[n.leaf.Ranking] {
		if c := n.of.Configurations[i]; c.Text != first.Text {
			own.Rankings[0] = append(own.Rankings[0], len(own.Configurations))
			own.Configurations = append(own.Configurations, c)
		}
	}
	return &node{leaf: new(model.Node), of: own}
}

// configurations adds those of the tree's leaves to a list.
func (n *node) configurations(all []model.Configuration) []model.Configuration {
	if n.test != nil {
		return n.next[1].configurations(n.next[0].configurations(all))
	}
	return union(all, n.of.Configurations, func(c model.Configuration) string { return c.Text })
}

// Model returns the tree as a model. That is the one that it was made from if no rule
// changed it, or if the rules would pass a model's limits.
func (t *Tree) Model() *model.Model {
	if !t.changed {
		return t.base
	}
	m := &model.Model{
		Problem: t.base.Problem, Provenance: t.base.Provenance, Attributes: t.columns,
		Parameters:     union(tabular.Parameters(t.spec), t.base.Parameters, func(p model.Parameter) string { return p.Name }),
		Configurations: t.root.configurations(slices.Clone(t.base.Configurations)),
	}
	m.Provenance.Learner, m.Provenance.CrossValidation = Workload, model.CrossValidation{}
	addNode(m, t.root)
	if m.Validate() != nil {
		return t.base
	}
	return m
}

const (
	// sizeMargin is the factor by which a rule reaches beyond the sizes that were seen.
	sizeMargin = 4.0 / 3
	// A rule has up to mostDividers tests of its own choosing, each of which takes
	// at most dividerShare of a call.
	mostDividers = 3
	dividerShare = 0.02
)

// A Claim says where a configuration should come first.
type Claim struct {
	// Wanted holds points that it should cover, and Barred those that it must not.
	Wanted, Barred [][]float64
	// Shape names attributes that are to match exactly. Without any, sizes match roughly.
	Shape []string
	// Costs holds the share of a call that each reading takes.
	Costs []float64
}

// RulesFor returns rules that cover no barred point, and as many wanted ones as they can.
func (t *Tree) RulesFor(c problem.Configuration, claim Claim) (rules []Rule) {
	wanted := slices.DeleteFunc(slices.Clone(claim.Wanted), func(point []float64) bool {
		return slices.ContainsFunc(point, func(x float64) bool { return math.IsNaN(x - x) })
	})
	if len(wanted) == 0 {
		return nil
	}
	bounds := t.bounds(wanted, claim.Shape)
	for len(wanted) > 0 {
		_, way := t.follow(wanted[0])
		rule := Rule{Configuration: c, Conditions: slices.Concat(bounds, way)}
		own := covered(&rule, wanted)
		wanted = slices.DeleteFunc(wanted[1:], rule.Covers)
		if t.divide(&rule, own, claim) {
			rules = append(rules, rule)
		}
	}
	return rules
}

func covered(r *Rule, points [][]float64) [][]float64 {
	return slices.DeleteFunc(slices.Clone(points), func(point []float64) bool { return !r.Covers(point) })
}

// bounds returns the conditions on free attributes that hold points together.
func (t *Tree) bounds(points [][]float64, shape []string) (conditions []Condition) {
	for column, a := range t.columns {
		if a.Level > 0 || shape != nil && !slices.Contains(shape, a.Name) {
			continue
		}
		values := valuesIn(points, column)
		least, greatest := values[0], values[len(values)-1]
		switch {
		case a.Categories() > 0:
			among := model.Node{Column: column}
			for _, v := range values {
				among.Values = append(among.Values, int(v))
			}
			if len(values) < a.Categories() {
				conditions = append(conditions, Condition{among, true})
			}
			continue
		case a.Log && shape == nil && least > 0:
			least, greatest = least/sizeMargin, greatest*sizeMargin
		case a.Kind == model.Int:
			least--
		default:
			continue
		}
		conditions = append(conditions,
			Condition{model.Node{Column: column, Threshold: greatest}, true}, Condition{model.Node{Column: column, Threshold: least}, false})
	}
	return conditions
}

// valuesIn returns the distinct values of a column, in rising order.
func valuesIn(points [][]float64, column int) []float64 {
	values := make([]float64, len(points))
	for i, point := range points {
		values[i] = point[column]
	}
	slices.Sort(values)
	return slices.Compact(values)
}

// divide adds conditions to a rule until it covers no barred point. It reports
// whether that left at least half of its own.
func (t *Tree) divide(r *Rule, own [][]float64, claim Claim) bool {
	kept, barred := own, covered(r, claim.Barred)
	for n := 0; n < mostDividers && len(barred) > 0 && len(kept) > 0; n++ {
		divider, found := t.divider(r, kept, barred, claim.Costs)
		if !found {
			return false
		}
		r.Conditions = append(r.Conditions, divider)
		kept, barred = covered(r, kept), covered(r, barred)
	}
	if len(barred) > 0 || len(kept) == 0 || 2*len(kept) < len(own) {
		return false
	}
	r.Point = kept[0]
	return true
}

// divider returns the condition that shuts out the most barred points, for the fewest
// of its own and the least cost.
func (t *Tree) divider(r *Rule, own, barred [][]float64, costs []float64) (best Condition, found bool) {
	failing := func(c Condition, points [][]float64) float64 {
		return 1 - float64(len(covered(&Rule{Conditions: []Condition{c}}, points)))/float64(len(points))
	}
	highest := 0.0
	for column, a := range t.columns {
		cost := costs[column]
		if slices.ContainsFunc(r.Conditions, func(c Condition) bool { return c.Test.Column == column }) {
			cost = 0
		}
		if a.Categories() > 0 || cost > dividerShare {
			continue
		}
		values := valuesIn(slices.Concat(own, barred), column)
		for i, above := range values[1:] {
			// A wide gap is the likeliest to divide other points too.
			gap := (above - values[i]) / (values[len(values)-1] - values[0])
			for _, passes := range outcomes {
				c := Condition{model.Node{Column: column, Threshold: (values[i] + above) / 2}, passes}
				score := failing(c, barred)*(1+gap/4) - 2*failing(c, own) - 10*cost
				if score > highest {
					best, highest = c, score
				}
			}
		}
	}
	return best, highest > 0
}
