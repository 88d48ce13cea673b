package spec

import (
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/attune/attune/internal/source/written"
	"github.com/attune/attune/problem"
)

// settingKeys hold quantities, which no program is given.
var settingKeys = []string{"min", "max", "accuracy", "timeout", "build_timeout", "max_output", "not_applicable", "revision"}

// WithPlainNumbers rewrites a spec to say what the first release made of it,
// which ran 3.10 as 3.1. It is for the specs that were stored with their measurements.
func WithPlainNumbers(text string) string {
	root, err := parseDocument(text)
	if err != nil {
		return text
	}
	plain := map[lexeme]string{}
	var visit func(n *node, inAttributes bool)
	visit = func(n *node, inAttributes bool) {
		var v problem.Value
		switch x := n.value.(type) {
		case int64:
			v = problem.IntValue(x)
		case float64:
			v = problem.FloatValue(x)
		}
		if v.Kind() != 0 && written.Text(v) != strings.ReplaceAll(n.text, "_", "") {
			plain[n.lexeme] = strconv.Quote(written.Text(v))
			if inAttributes {
				plain[n.lexeme] = v.String() // in quotes it would be no number
			}
		}
		for _, item := range n.items {
			if n.isArray() || item.isArray() || n.key == "when" || !slices.Contains(settingKeys, item.key) {
				visit(item, inAttributes || n == root && item.key == "attributes")
			}
		}
	}
	visit(root, false)
	for _, old := range slices.SortedFunc(maps.Keys(plain), func(a, b lexeme) int { return b.offset - a.offset }) {
		text = text[:old.offset] + plain[old] + text[old.offset+len(old.text):]
	}
	return text
}
