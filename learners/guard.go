package learners

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/attune/attune/internal/lists"
	"github.com/attune/attune/model"
)

// Code that declines an input cannot travel with a model, and nor can the cause
// of a crash. What can is a guard: the boxes of free attributes in which the
// configuration ran every time. A box ends at its outermost run, and not midway
// to the first refusal, since the true border may lie anywhere between the two.

const (
	maxGuardSplits = 64
	maxGuardDepth  = 10
	// Where these limits are reached, the attributes do not explain the
	// refusals. A box then counts only if its chance of being luck is below this.
	luckyBox = 0.01
)

// constrain gives a model the constraints of the table and the guards.
func (d *dataset) constrain(m *model.Model) {
	m.Constraints = d.constraints()
	if m.Constraints != nil {
		for k := range d.Configurations {
			d.rankingOf(m, k)
		}
	}
}

// rankingOf returns a ranking of m that starts with k, which it adds if need be.
// Forests and tables have them all.
func (d *dataset) rankingOf(m *model.Model, k int) int {
	if r := m.RankingOf(k); r >= 0 {
		return r
	}
	m.Rankings = append(m.Rankings, d.rankings[k])
	if m.Dense != nil {
		last := &m.Dense.Layers[len(m.Dense.Layers)-1]
		last.Weights = append(last.Weights, make([]float64, len(last.Weights[0])))
		last.Biases = append(last.Biases, math.MaxFloat64)
	}
	return len(m.Rankings) - 1
}

// findConstraints returns each configuration's constraints, or nil if none has any.
func (d *dataset) findConstraints() [][]model.Constraint {
	all := make([][]model.Constraint, len(d.Configurations))
	copy(all, d.Constraints)
	for k := 0; d.FirstOnly && k < len(all); k++ {
		guard, explained := d.guard(k, true)
		if !explained {
			// Failures that strike anywhere are left to their penalty.
			guard, _ = d.guard(k, false)
		}
		all[k] = slices.Concat(all[k], guard)
	}
	if len(slices.Concat(all...)) == 0 {
		return nil
	}
	return all
}

// A boxFinder divides rows until a configuration ran on all of a part or on none.
type boxFinder struct {
	*splitter
	splits int
	// mixed says that some part has both, and exhausted that a limit left it so.
	mixed, exhausted bool
	boxes            []box
}

// A box is some rows, and the tests on the way to them.
type box struct {
	rows []int32
	path []turn
}

type turn struct {
	column int
	yes    bool
}

// guard returns the guard of configuration k if it needs one, and whether that
// holds all its runs.
func (d *dataset) guard(k int, failures bool) ([]model.Constraint, bool) {
	var rows []int32
	outcomes := make([]float64, 2*len(d.examples)) // for each row: ran, refused
	runs := 0
	for _, i := range d.rows {
		switch e := &d.examples[i]; {
		case e.measured(k) && !e.failed(k) && (e.Estimated == nil || !e.Estimated[k]):
			outcomes[2*i] = 1
			runs++
		case !e.applicable(k) && !d.Forbids(k, e.Values), failures && e.failed(k) && !e.failed(e.label):
			outcomes[2*i+1] = 1
		default:
			continue
		}
		rows = append(rows, i)
	}
	if runs == len(rows) {
		return nil, true
	}
	impurity := func(counts []float64, _ float64) float64 { return entropy(counts, counts[0]+counts[1]) }
	f := &boxFinder{splitter: d.newSplitter(2, outcomes, impurity, 3)}
	f.find(d.newRegion(rows, d.freeColumns()), nil)
	var boxes []condition
	for _, b := range f.boxes {
		if !f.exhausted || math.Pow(float64(runs)/float64(len(rows)), float64(len(b.rows))) < luckyBox {
			boxes = append(boxes, d.bounds(b))
		}
	}
	known := anyOf(boxes...)
	return []model.Constraint{{Text: known.text, Holds: known.Expression, Learned: true}}, !f.mixed
}

func (f *boxFinder) find(r region, path []turn) {
	f.enter(r)
	switch ran, refused := f.total.sums[0], f.total.sums[1]; {
	case ran == 0:
		return
	case refused == 0:
		f.boxes = append(f.boxes, box{r.rows, path})
		return
	}
	best := noSplit
	for column := range r.sorted {
		if s := f.best(r, column, true); s.impurity < best.impurity {
			best = s
		}
	}
	if math.IsInf(best.impurity, 1) {
		f.mixed = true
		return
	}
	if f.splits == maxGuardSplits || len(path) == maxGuardDepth {
		f.mixed, f.exhausted = true, true
		return
	}
	f.splits++
	yes, no := f.divide(r, &best.test)
	f.find(yes, append(slices.Clip(path), turn{best.test.Column, true}))
	f.find(no, append(slices.Clip(path), turn{best.test.Column, false}))
}

// bounds draws each test on the way to a box tight around its rows.
func (c *preparedTable) bounds(b box) condition {
	var sides []condition
	for _, t := range b.path {
		values := lists.At(c.columns[t.column], b.rows)
		var within []condition
		if slices.ContainsFunc(values, math.IsNaN) {
			within = append(within, c.is(t.column, math.NaN()))
		}
		values = lists.Distinct(slices.DeleteFunc(values, math.IsNaN))
		switch {
		case len(values) == 0:
		case c.Attributes[t.column].Categories() > 0:
			for _, x := range values {
				within = append(within, c.is(t.column, x))
			}
		case t.yes:
			within = append(within, c.comparison(t.column, "<=", values[len(values)-1]))
		default:
			within = append(within, c.comparison(t.column, ">=", values[0]))
		}
		sides = append(sides, anyOf(within...))
	}
	return allOf(lists.Unique(sides, func(side condition) string { return side.text })...)
}

func (t *Table) freeColumns() []int {
	return slices.DeleteFunc(lists.UpTo(len(t.Attributes)), func(j int) bool { return t.Attributes[j].Level > 0 })
}

// A condition is an expression with its text.
type condition struct {
	model.Expression
	text string
}

// is returns that a column has the value x, or is missing as x is.
func (t *Table) is(column int, x float64) condition {
	if math.IsNaN(x) {
		return condition{model.Expression{Op: model.Missing, Column: column}, t.Attributes[column].Name + " is missing"}
	}
	return t.comparison(column, "==", x)
}

func (t *Table) comparison(column int, op model.Operator, x float64) condition {
	a, value := t.Attributes[column], strconv.FormatFloat(x, 'g', 15, 64)
	switch a.Kind {
	case model.Enum:
		value = a.Values[int(x)]
	case model.Bool:
		value = strconv.FormatBool(x == 1)
	}
	operands := []model.Expression{{Op: model.Column, Column: column}, {Op: model.Number, Number: x}}
	return condition{model.Expression{Op: op, Of: operands}, fmt.Sprintf("%s %s %s", a.Name, op, value)}
}

func allOf(conditions ...condition) condition { return join(model.All, "true", conditions) }
func anyOf(conditions ...condition) condition { return join(model.Any, "false", conditions) }

func join(op model.Operator, ofNone string, conditions []condition) condition {
	joined := condition{model.Expression{Op: op}, ofNone}
	switch len(conditions) {
	case 0:
		return joined
	case 1:
		return conditions[0]
	}
	var texts []string
	for _, c := range conditions {
		if c.Op == model.Any && op == model.All {
			c.text = "(" + c.text + ")"
		}
		joined.Of, texts = append(joined.Of, c.Expression), append(texts, c.text)
	}
	joined.text = strings.Join(texts, " "+string(op)+" ")
	return joined
}
