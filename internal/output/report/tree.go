package report

import (
	"math"
	"slices"
	"strings"

	"github.com/attune/attune/internal/lists"
	"github.com/attune/attune/internal/output/phrase"
	"github.com/attune/attune/model"
)

const (
	mostBranches = 400
	// Branches are shown unfolded, level by level, while they fit these lines.
	unfoldedLines = 30
)

// A branch is one line of a tree: a condition, with a choice or with the
// branches that follow from it.
type branch struct {
	Condition string
	Choice    *chip
	Inputs    int
	// Inks are those of the choices below.
	Inks     []ink
	Branches []*branch
	Open     bool
}

// Form describes a model that is no tree.
func (s *section) Form() string {
	if len(s.Model.Tree) > 0 {
		return ""
	}
	return strings.TrimSpace(s.formText())
}

// formText describes the model without its rules.
func (s *section) formText() string {
	form := *s.Model
	form.Exceptions, form.Constraints = nil, nil
	return form.Text()
}

// Rules returns a line for each of the model's exceptions and constraints.
func (s *section) Rules() []string {
	rules := strings.TrimPrefix(s.Model.Text(), s.formText())
	return strings.FieldsFunc(rules, func(r rune) bool { return r == '\n' })
}

// readable returns the chosen model if it is a tree, or else its stand-in, or nil.
func (s *section) readable() *model.Model {
	for _, m := range []*model.Model{s.Model, s.StandIn} {
		if m != nil && len(m.Tree) > 0 {
			return m
		}
	}
	return nil
}

// Sampled returns a sampled column that the tree tests, or nil.
func (s *section) Sampled() *model.Attribute {
	m := s.readable()
	for _, column := range m.Columns() {
		if m.Attributes[column].Level > 0 {
			return &m.Attributes[column]
		}
	}
	return nil
}

// Tree returns the top branches of the readable tree, or nil.
func (s *section) Tree() []*branch {
	m := s.readable()
	if m == nil {
		return nil
	}
	root := s.grow(m, 0, "always")
	top := root.Branches
	if top == nil {
		return []*branch{root}
	}
	lines := len(top)
	for queue := slices.Clone(top); len(queue) > 0; queue = queue[1:] {
		b := queue[0]
		lines += len(b.Branches)
		if lines > mostBranches {
			b.Branches = nil
		}
		b.Open, queue = lines <= unfoldedLines, append(queue, b.Branches...)
	}
	return top
}

// grow turns a chain of tests, each on the failing side of the last, into
// sibling branches.
func (s *section) grow(m *model.Model, node int, condition string) *branch {
	b, n := &branch{Condition: condition}, &m.Tree[node]
	if n.IsLeaf() {
		b.Choice, b.Inputs = new(s.leafChip(m.Configurations[m.Rankings[n.Ranking][0]].Text)), n.Inputs
		b.Inks = []ink{b.Choice.Ink}
		return b
	}
	for keyword := "if "; !n.IsLeaf(); keyword = "else if " {
		b.Branches = append(b.Branches, s.grow(m, n.Yes, keyword+testText(m.Attributes[n.Column], n)))
		node, n = n.No, &m.Tree[n.No]
	}
	b.Branches = append(b.Branches, s.grow(m, node, "else"))
	for _, below := range b.Branches {
		b.Inputs, b.Inks = b.Inputs+below.Inputs, append(b.Inks, below.Inks...)
	}
	b.Inks = lists.Distinct(b.Inks)
	return b
}

func (s *section) leafChip(configuration string) chip {
	if s.Scored != nil {
		if i := slices.Index(s.Scored.Configurations, configuration); i >= 0 {
			return s.chipOf(s.Scored.Trial.Algorithms[i], configuration)
		}
	}
	return chip{Text: configuration}
}

// testText words a test, with its threshold rounded for a reader.
func testText(a model.Attribute, n *model.Node) string {
	text := a.Label() + " ≤ " + phrase.Digits(n.Threshold, 4)
	if math.Abs(n.Threshold) >= 1e6 {
		text = a.Label() + " ≤ " + phrase.Short(n.Threshold)
	}
	if len(n.Values) > 0 {
		text = a.Label() + " is " + strings.Join(lists.Map(n.Values, func(v int) string { return valueText(a, float64(v)) }), " or ")
	}
	if n.Missing {
		text += " or missing"
	}
	return text
}
