package codegen

import (
	"fmt"
	"strings"

	"github.com/attune/attune/model"
)

// The code written here follows package model operation for operation. Each
// product is wrapped in float64(), or some processors would fuse it with a sum
// and round differently. Local names end in an underscore, to stay apart from
// those of attributes.

// writeForm writes the function that asks for attributes by column.
func (g *generator) writeForm() {
	g.line("// %[1]s_choose is %[1]s for a caller that gives attributes by number.", g.name)
	g.line("func %s_choose(ask_ func(column int) float64) int {", g.name)
	switch {
	case len(g.Tree) > 0:
		g.writeNode(columnReader{g}, 0, nil)
		g.line("}")
	case len(g.Forest) > 0:
		g.writeForest()
	case g.Dense != nil:
		g.writeDense()
	default:
		g.writeTables()
	}
}

// writeLeast writes the helper that finds the winning score.
func (g *generator) writeLeast(scoreType string) {
	g.line(`
func %s_least(scores []%s) int {
	best := 0
	for i, s := range scores {
		if s < scores[best] {
			best = i
		}
	}
	return best
}`, g.name, scoreType)
}

func (g *generator) writeMatrix(name string, rows [][]float64) {
	g.line("\nvar %s_%s = [%d][%d]float64{", g.name, name, len(rows), len(rows[0]))
	for _, row := range rows {
		g.line("{%s},", list(row, number))
	}
	g.line("}")
}

func (g *generator) writeForest() {
	var roots, nodes, values []string
	var scores []byte
	leaves := 0
	for _, tree := range g.Forest {
		// A test goes by its index among all tests, and a leaf by the complement of its own.
		index := make([]int, len(tree))
		tests := len(nodes)
		for at := range tree {
			if !tree[at].IsLeaf() {
				index[at], tests = tests, tests+1
				continue
			}
			index[at], leaves = ^leaves, leaves+1
			for _, s := range tree[at].Scores {
				scores = fmt.Appendf(scores, `\x%02x\x%02x`, s&0xff, s>>8)
			}
		}
		roots = append(roots, fmt.Sprint(index[0]))
		for _, n := range tree {
			if n.IsLeaf() {
				continue
			}
			nodes = append(nodes, fmt.Sprintf("{%s, %d, %d, %d, %d, %d, %t},",
				number(n.Threshold), index[n.Yes], index[n.No], len(values), len(values)+len(n.Values), g.number(n.Column), n.Missing))
			values = append(values, each(n.Values, func(v int) string { return fmt.Sprint(v) })...)
		}
	}
	g.line(`var (
		values [%[2]d]float64
		known [%[2]d]bool
		sums [%[3]d]uint32
	)
	for _, at := range &%[1]s_roots {
		for at >= 0 {
			test := &%[1]s_tests[at]
			if !known[test.column] {
				known[test.column], values[test.column] = true, ask_(int(test.column))
			}
			x := values[test.column]
			passes := test.from == test.to && x <= test.threshold || test.missing && %[4]s(x)
			for _, v := range %[1]s_values[test.from:test.to] {
				passes = passes || x == v
			}
			if at = test.no; passes {
				at = test.yes
			}
		}
		leaf := %[1]s_scores[int(^at)*2*len(sums):]
		for r := range sums {
			sums[r] += uint32(leaf[2*r]) | uint32(leaf[2*r+1])<<8
		}
	}
	return %[1]s_least(sums[:])
}`, g.name, len(g.used), len(g.Rankings), g.math("IsNaN"))
	g.writeLeast("uint32")
	g.line("\n// %s_roots holds each tree's first test. A negative index is the complement of a leaf's.", g.name)
	g.line("var %s_roots = [...]int32{%s}\n", g.name, strings.Join(roots, ", "))
	g.line("var %s_tests = [...]struct {\nthreshold float64\nyes, no int32", g.name)
	g.line("from, to int32 // in %s_values, those that pass\ncolumn uint16\nmissing bool\n}{", g.name)
	g.line("%s\n}\n", strings.Join(nodes, "\n"))
	g.line("var %s_values = [...]float64{%s}\n", g.name, strings.Join(values, ", "))
	g.line("// %s_scores holds each leaf's 16-bit scores, low byte first.", g.name)
	g.line(`const %s_scores = "%s"`, g.name, scores)
}

func (g *generator) writeDense() {
	d := g.Dense
	var fetched []int
	g.line("var layer0_ [%d]float64", len(d.Inputs))
	for i, in := range d.Inputs {
		product := "1"
		for n, f := range in.Term {
			fetched = fetchOnce(columnReader{g}, f.Column, fetched)
			if n == 0 {
				product = g.factor(f)
			} else {
				product = fmt.Sprintf("float64(%s * %s)", product, g.factor(f))
			}
		}
		g.line("layer0_[%d] = %s_scaled(%s, %s, %s)", i, g.name, product, number(in.Center), number(in.Scale))
	}
	for l := range d.Layers {
		g.line(`layer%[3]d_ := %[1]s_biases%[2]d
		for o, sum := range layer%[3]d_ {
			for i, w := range &%[1]s_weights%[2]d[o] {
				sum += float64(w * layer%[2]d_[i])
			}`, g.name, l, l+1)
		if l < len(d.Layers)-1 {
			g.line("if sum < 0 {\nsum = 0\n}")
		}
		g.line("layer%d_[o] = sum\n}", l+1)
	}
	g.line("return %s_least(layer%d_[:])\n}", g.name, len(d.Layers))
	g.writeLeast("float64")
	g.line(`
func %[1]s_scaled(x, center, scale float64) float64 {
	x = float64((x - center) * scale)
	if %[2]s(x) || math.IsInf(x, 0) {
		return 0
	}
	return x
}

func %[1]s_equals(x, value float64) float64 {
	if math.IsNaN(x) {
		return x
	}
	return %[1]s_indicator(x == value)
}

func %[1]s_indicator(b bool) float64 {
	if b {
		return 1
	}
	return 0
}`, g.name, g.math("IsNaN"))
	for l, layer := range d.Layers {
		g.writeMatrix(fmt.Sprint("weights", l), layer.Weights)
		g.line("\nvar %s_biases%d = [...]float64{%s}", g.name, l, list(layer.Biases, number))
	}
}

// factor returns the source of [model.Factor.Apply].
func (g *generator) factor(f model.Factor) string {
	x := g.variable(f.Column)
	switch f.Of {
	case model.Log2:
		x = fmt.Sprintf("%s(max(%s, 1))", g.math("Log2"), x)
	case model.SignedLog:
		x = fmt.Sprintf("%s(math.Log1p(math.Abs(%[2]s)), %[2]s)", g.math("Copysign"), x)
	case model.Equals:
		x = fmt.Sprintf("%s_equals(%s, %d)", g.name, x, f.Value)
	case model.IsMissing:
		x = fmt.Sprintf("%s_indicator(%s(%s))", g.name, g.math("IsNaN"), x)
	}
	if f.Power != 0 && f.Power != 1 {
		x = fmt.Sprintf("%s(%s, %s)", g.math("Pow"), x, number(f.Power))
	}
	return x
}

func (g *generator) writeTables() {
	t := g.Tables
	var fetched []int
	stops := false
	g.line("sums_ := [...]float64{%s}", list(t.Prior, number))
	for s, step := range t.Steps {
		if step.Stop > 0 {
			stops = true
			g.line("if %[1]s_posterior(sums_[:]) >= %[2]s {\nreturn %[1]s_least(sums_[:])\n}", g.name, number(step.Stop))
		}
		fetched = fetchOnce(columnReader{g}, step.Column, fetched)
		g.line("%[1]s_examine(&sums_, %[2]s, %[1]s_cuts%[3]d[:], %[1]s_scores%[3]d[:])", g.name, g.variable(step.Column), s)
	}
	g.line("return %s_least(sums_[:])\n}", g.name)
	g.writeLeast("float64")
	g.line(`
// %[1]s_examine adds the scores of the region in which x lies.
func %[1]s_examine(sums *[%[2]d]float64, x float64, cuts []float64, scores [][%[2]d]float64) {
	if %[3]s(x) {
		return
	}
	region := 0
	for region < len(cuts) && cuts[region] < x {
		region++
	}
	for r, s := range &scores[region] {
		sums[r] += s
	}
}`, g.name, len(g.Rankings), g.math("IsNaN"))
	if stops {
		g.line(`
func %[1]s_posterior(scores []float64) float64 {
	best, total := scores[%[1]s_least(scores)], 0.0
	for _, s := range scores {
		total += math.Exp(best - s)
	}
	return 1 / total
}`, g.name)
	}
	for s, step := range t.Steps {
		g.line("\nvar %s_cuts%d = [...]float64{%s}", g.name, s, list(step.Cuts, number))
		g.writeMatrix(fmt.Sprint("scores", s), step.Scores)
	}
}
