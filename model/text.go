package model

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode"
)

// Text renders a valid model for a reader: a tree in full, as indented tests
// with the first configuration of each leaf, and any other form in one line.
// Exceptions and constraints follow, a line each.
func (m *Model) Text() string {
	text := m.formText()
	const mostListed = 12
	for i, e := range m.Exceptions {
		if i == mostListed {
			text += fmt.Sprintf("and so on, for %d inputs in all\n", len(m.Exceptions))
			break
		}
		text += fmt.Sprintf("except where %s: %s\n", printable(e.Text), m.firstOf(e.Ranking))
	}
	var stated []string
	for k, constraints := range m.Constraints {
		for _, c := range constraints {
			if c.Learned {
				text += fmt.Sprintf("%s is known to run only where %s\n", printable(m.Configurations[k].Text), printable(c.Text))
			} else if !slices.Contains(stated, c.Text) {
				stated = append(stated, c.Text)
			}
		}
	}
	for _, constraint := range stated {
		text += "always " + printable(constraint) + "\n"
	}
	return text
}

func (m *Model) firstOf(ranking int) string {
	return printable(m.Configurations[m.Rankings[ranking][0]].Text)
}

func (m *Model) formText() string {
	switch {
	case len(m.Tree) > 0:
		var b strings.Builder
		m.writeNode(&b, 0, "")
		return b.String()
	case len(m.Forest) > 0:
		nodes := 0
		for _, t := range m.Forest {
			nodes += len(t)
		}
		return fmt.Sprintf("a forest of %d trees with %d nodes\n", len(m.Forest), nodes)
	case m.Dense != nil:
		widths := strconv.Itoa(len(m.Dense.Inputs))
		for _, l := range m.Dense.Layers {
			widths += " → " + strconv.Itoa(len(l.Biases))
		}
		return "dense layers of " + widths + " values\n"
	default:
		return fmt.Sprintf("probability tables for %d attributes\n", len(m.Tables.Steps))
	}
}

func (m *Model) writeNode(b *strings.Builder, i int, indent string) {
	n := &m.Tree[i]
	if n.IsLeaf() {
		fmt.Fprintf(b, "%s%s\n", indent, m.leafText(n))
		return
	}
	for keyword := "if"; !n.IsLeaf(); keyword = "else if" {
		fmt.Fprintf(b, "%s%s %s:\n", indent, keyword, m.testText(n))
		m.writeNode(b, n.Yes, indent+"  ")
		i = n.No
		n = &m.Tree[i]
	}
	fmt.Fprintf(b, "%selse:\n", indent)
	m.writeNode(b, i, indent+"  ")
}

// leafText describes a leaf of m.Tree in one line.
func (m *Model) leafText(n *Node) string {
	text := m.firstOf(n.Ranking)
	switch n.Inputs {
	case 0:
		return text
	case 1:
		return text + " (1 input)"
	}
	return fmt.Sprintf("%s (%d inputs)", text, n.Inputs)
}

func (m *Model) testText(n *Node) string {
	a := m.Attributes[n.Column]
	text := a.Label()
	if len(n.Values) == 0 {
		text += " <= " + strconv.FormatFloat(n.Threshold, 'g', 10, 64)
	}
	for i, v := range n.Values {
		if i == 0 {
			text += " is "
		} else {
			text += " or "
		}
		if a.Kind == Bool {
			text += strconv.FormatBool(v == 1)
		} else {
			text += printable(a.Values[v])
		}
	}
	if n.Missing {
		text += " or missing"
	}
	return text
}

// Label returns the column's printable name, with its level if it is sampled:
// "n", or "presortedness@2".
func (a Attribute) Label() string {
	if a.Level == 0 {
		return printable(a.Name)
	}
	return printable(a.Name) + "@" + strconv.Itoa(a.Level)
}

// printable returns text as it is if it can be shown on one line, and quoted
// otherwise. It is phrase.Printable, for a package that imports none of ours.
func printable(text string) string {
	if text == "" || strings.ContainsFunc(text, func(r rune) bool { return r == unicode.ReplacementChar || !strconv.IsPrint(r) }) {
		return strconv.Quote(text)
	}
	return text
}
