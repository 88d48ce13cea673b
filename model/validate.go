package model

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"unicode/utf8"
)

const (
	maxDepth = 200     // tests on a path through a tree
	maxTrees = 1 << 16 // keeps a forest's sums of 16-bit scores within 32 bits
)

// Validate returns an error that names the first fault in m. A model that
// passes can be evaluated on any attributes, saved, and turned into code.
func (m *Model) Validate() error {
	// Each check relies on those before it.
	for _, check := range []func() error{m.validateVocabulary, m.validateRankings, m.validateForm, m.validateConstraints, m.validateExceptions} {
		if err := check(); err != nil {
			return fmt.Errorf("model of %q: %w", m.Problem, err)
		}
	}
	return nil
}

func (m *Model) validateVocabulary() error {
	cv := m.Provenance.CrossValidation
	switch {
	case !isName(m.Problem):
		return errors.New("the problem's name is empty or not UTF-8")
	case len(m.Attributes) > MaxAttributes:
		return fmt.Errorf("%d attributes, and the limit is %d", len(m.Attributes), MaxAttributes)
	case len(m.Configurations) == 0 || len(m.Configurations) > MaxConfigurations:
		return fmt.Errorf("%d configurations, want 1 to %d", len(m.Configurations), MaxConfigurations)
	case !finite(cv.Accuracy, cv.CI95, cv.NearAccuracy, cv.Loss, cv.LossCI95, cv.Satisfaction):
		return errors.New("a cross-validation figure is not finite")
	}
	for i, a := range m.Attributes {
		if err := a.validate(m.Attributes[:i]); err != nil {
			return fmt.Errorf("attribute %q: %w", a.Name, err)
		}
	}
	kinds := make(map[string]Kind, len(m.Parameters))
	for _, p := range m.Parameters {
		if _, seen := kinds[p.Name]; seen || !isName(p.Name) {
			return fmt.Errorf("parameter %q: the name is empty, repeated or not UTF-8", p.Name)
		}
		kinds[p.Name] = p.Kind
		if err := p.Kind.check(p.Default); err != nil {
			return fmt.Errorf("parameter %q: %w", p.Name, err)
		}
	}
	texts := make(map[string]bool, len(m.Configurations))
	for _, c := range m.Configurations {
		if texts[c.Text] || !utf8.ValidString(c.Text) {
			return fmt.Errorf("configuration %q is repeated or not UTF-8", c.Text)
		}
		texts[c.Text] = true
		if err := c.validate(kinds); err != nil {
			return fmt.Errorf("configuration %q: %w", c.Text, err)
		}
	}
	return nil
}

func isName(s string) bool { return s != "" && utf8.ValidString(s) }

func (a Attribute) validate(earlier []Attribute) error {
	if err := a.Kind.check(""); err != nil {
		return err
	}
	switch {
	case !isName(a.Name):
		return errors.New("the name is empty or not UTF-8")
	case a.Level < 0 || a.Level > MaxAttributes:
		return fmt.Errorf("level %d is out of range", a.Level)
	case (a.Kind == Enum) != (len(a.Values) > 0):
		return errors.New("an enum needs values, and only an enum has them")
	}
	seen := make(map[string]bool, len(a.Values))
	for _, v := range a.Values {
		if seen[v] || !utf8.ValidString(v) {
			return fmt.Errorf("value %q is repeated or not UTF-8", v)
		}
		seen[v] = true
	}
	for _, b := range earlier {
		switch {
		case b.Name != a.Name:
		case b.Level == a.Level:
			return fmt.Errorf("level %d is repeated", a.Level)
		case b.Level == 0 || a.Level == 0:
			return errors.New("it is both free and sampled")
		case b.Kind != a.Kind || !slices.Equal(a.Values, b.Values):
			return errors.New("its levels differ in kind or values")
		}
	}
	return nil
}

func (c Configuration) validate(kinds map[string]Kind) error {
	seen := make(map[string]bool, len(c.Settings))
	for _, s := range c.Settings {
		kind, known := kinds[s.Name]
		if !known || seen[s.Name] {
			return fmt.Errorf("parameter %q is unknown or set twice", s.Name)
		}
		seen[s.Name] = true
		if err := kind.check(s.Value); err != nil {
			return fmt.Errorf("parameter %q: %w", s.Name, err)
		}
	}
	return nil
}

// check reports whether k is a kind and text is one of its values or empty.
func (k Kind) check(text string) error {
	var ok bool
	switch k {
	case Int:
		_, err := strconv.ParseInt(text, 10, 64)
		ok = err == nil
	case Float:
		x, err := strconv.ParseFloat(text, 64)
		ok = err == nil && finite(x)
	case Bool:
		_, err := strconv.ParseBool(text)
		ok = err == nil
	case Enum:
		ok = utf8.ValidString(text)
	default:
		return fmt.Errorf("unknown kind %q", k)
	}
	if !ok && text != "" {
		return fmt.Errorf("%q is not a valid %s", text, k)
	}
	return nil
}

func (m *Model) validateRankings() error {
	if len(m.Rankings) == 0 {
		return errors.New("no rankings")
	}
	seenIn := make([]int, len(m.Configurations))
	for r, ranking := range m.Rankings {
		if len(ranking) != len(seenIn) {
			return fmt.Errorf("ranking %d orders %d of %d configurations", r, len(ranking), len(seenIn))
		}
		for _, c := range ranking {
			if c < 0 || c >= len(seenIn) || seenIn[c] == r+1 {
				return fmt.Errorf("ranking %d: configuration %d is unknown or repeated", r, c)
			}
			seenIn[c] = r + 1
		}
	}
	return nil
}

func (m *Model) validateForm() error {
	forms := indicator(len(m.Tree) > 0) + indicator(len(m.Forest) > 0) + indicator(m.Dense != nil) + indicator(m.Tables != nil)
	switch {
	case forms != 1:
		return errors.New("want exactly one of tree, forest, dense and tables")
	case len(m.Tree) > 0:
		return m.validateTree(m.Tree, 0)
	case len(m.Rankings) > MaxWidth:
		return fmt.Errorf("%d rankings to score, and the limit is %d", len(m.Rankings), MaxWidth)
	case m.Dense != nil:
		return m.validateDense()
	case m.Tables != nil:
		return m.validateTables()
	case len(m.Forest) > maxTrees:
		return fmt.Errorf("%d trees, and the limit is %d", len(m.Forest), maxTrees)
	}
	for i, t := range m.Forest {
		if err := m.validateTree(t, len(m.Rankings)); err != nil {
			return fmt.Errorf("tree %d: %w", i, err)
		}
	}
	return nil
}

// validateTree checks a tree whose leaves each hold that many scores.
func (m *Model) validateTree(t Tree, scores int) error {
	if len(t) == 0 {
		return errors.New("no nodes")
	}
	depth := make([]int, len(t))
	for i := range t {
		n := &t[i]
		switch {
		case i > 0 && depth[i] == 0:
			return fmt.Errorf("node %d has no parent", i)
		case depth[i] > maxDepth:
			return fmt.Errorf("node %d lies deeper than the limit of %d", i, maxDepth)
		case n.Ranking < 0 || n.Ranking >= len(m.Rankings):
			return fmt.Errorf("node %d: no ranking %d", i, n.Ranking)
		case !finite(n.Threshold):
			return fmt.Errorf("node %d: the threshold is not finite", i)
		case n.IsLeaf() && len(n.Scores) != scores:
			return fmt.Errorf("node %d has %d scores, want %d", i, len(n.Scores), scores)
		case n.IsLeaf():
			continue
		}
		if err := m.validateTest(n); err != nil {
			return fmt.Errorf("node %d: %w", i, err)
		}
		for _, child := range [...]int{n.Yes, n.No} {
			if child <= i || child >= len(t) || depth[child] != 0 {
				return fmt.Errorf("node %d: node %d cannot be its child", i, child)
			}
			depth[child] = depth[i] + 1
		}
	}
	return nil
}

func (m *Model) validateTest(n *Node) error {
	if !m.hasColumn(n.Column) {
		return fmt.Errorf("no column %d", n.Column)
	}
	a := m.Attributes[n.Column]
	if (a.Categories() > 0) != (len(n.Values) > 0) {
		return fmt.Errorf("the test does not suit the %s attribute %q", a.Kind, a.Name)
	}
	for i, v := range n.Values {
		if v < 0 || v >= a.Categories() || i > 0 && v <= n.Values[i-1] {
			return fmt.Errorf("value %d of attribute %q is unknown or out of order", v, a.Name)
		}
	}
	return nil
}

// Categories returns the number of values of a bool or an enum, and 0 for a number.
func (a Attribute) Categories() int {
	if a.Kind == Bool {
		return 2
	}
	return len(a.Values)
}

func (m *Model) hasColumn(column int) bool { return column >= 0 && column < len(m.Attributes) }

func (m *Model) validateDense() error {
	width := len(m.Dense.Inputs)
	if width > MaxWidth {
		return fmt.Errorf("%d inputs, and the limit is %d", width, MaxWidth)
	}
	for i, in := range m.Dense.Inputs {
		if !finite(in.Center, in.Scale) {
			return fmt.Errorf("input %d: center or scale is not finite", i)
		}
		if err := in.Term.Validate(len(m.Attributes)); err != nil {
			return fmt.Errorf("input %d: %w", i, err)
		}
	}
	for l, layer := range m.Dense.Layers {
		outputs := len(layer.Biases)
		if outputs == 0 || outputs > MaxWidth {
			return fmt.Errorf("layer %d has %d outputs, want 1 to %d", l, outputs, MaxWidth)
		}
		if !finite(layer.Biases...) || !isMatrix(layer.Weights, outputs, width) {
			return fmt.Errorf("layer %d: want finite biases and %d × %d finite weights", l, outputs, width)
		}
		width = outputs
	}
	if len(m.Dense.Layers) == 0 || width != len(m.Rankings) {
		return fmt.Errorf("want a last layer that scores %d rankings", len(m.Rankings))
	}
	return nil
}

// Validate checks a term over the given number of columns.
func (t Term) Validate(columns int) error {
	for _, f := range t {
		switch {
		case f.Column < 0 || f.Column >= columns:
			return fmt.Errorf("no column %d", f.Column)
		case !finite(f.Power):
			return errors.New("a power is not finite")
		case !slices.Contains([]Function{Identity, Log2, SignedLog, Equals, IsMissing}, f.Of):
			return fmt.Errorf("unknown function %q", f.Of)
		}
	}
	return nil
}

func (m *Model) validateTables() error {
	if len(m.Tables.Prior) != len(m.Rankings) || !finite(m.Tables.Prior...) {
		return fmt.Errorf("want a prior of %d finite scores", len(m.Rankings))
	}
	for i, s := range m.Tables.Steps {
		switch {
		case !m.hasColumn(s.Column):
			return fmt.Errorf("step %d: no column %d", i, s.Column)
		case !(s.Stop >= 0 && s.Stop <= 1):
			return fmt.Errorf("step %d: stop is not a probability", i)
		case !finite(s.Cuts...) || !slices.IsSorted(s.Cuts):
			return fmt.Errorf("step %d: want finite, rising cuts", i)
		case !isMatrix(s.Scores, len(s.Cuts)+1, len(m.Rankings)):
			return fmt.Errorf("step %d: want %d × %d finite scores", i, len(s.Cuts)+1, len(m.Rankings))
		}
	}
	return nil
}

func finite(xs ...float64) bool {
	return !slices.ContainsFunc(xs, func(x float64) bool { return math.IsNaN(x) || math.IsInf(x, 0) })
}

func isMatrix(x [][]float64, rows, cols int) bool {
	return len(x) == rows && !slices.ContainsFunc(x, func(row []float64) bool { return len(row) != cols || !finite(row...) })
}
