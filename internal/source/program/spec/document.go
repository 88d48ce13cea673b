package spec

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"
)

// A node is a TOML value with its place. A missing key is a nil node.
type node struct {
	lexeme        // with which it starts
	key    string // of the nearest table entry
	value  any    // as the TOML library decodes it
	// items holds an array's elements or a table's entries, as they are written.
	items []*node
}

func (n *node) isTable() bool { return n != nil && is[map[string]any](n) }
func (n *node) isArray() bool { return n != nil && is[[]any](n) }

func is[T any](n *node) bool {
	_, ok := n.value.(T)
	return ok
}

func (n *node) get(key string) *node {
	if n.isTable() {
		for _, item := range n.items {
			if item.key == key {
				return item
			}
		}
	}
	return nil
}

// list returns an array's elements, or else the value as the only one.
func (n *node) list() []*node {
	switch {
	case n == nil:
		return nil
	case n.isArray():
		return n.items
	}
	return []*node{n}
}

// A lexeme is a string, a bare word or a sign, as it is written.
type lexeme struct {
	text         string
	line, offset int
}

var lexemePattern = regexp.MustCompile(`(?s)#[^\n]*|"""(?:\\.|[^\\])*?"{3,5}|'''.*?'{3,5}|"(?:\\.|[^"\\])*"|'[^']*'|[\w:.+-]+(?: \d\d:[\w:.+-]+)?|\S`)

// headerKey holds the lexeme of a table's header, in a marked document.
const headerKey = "\u2063header"

// parseDocument decodes TOML. Decoding loses lines, the order of keys and the
// spelling of numbers, so the library is given a marked copy, which keeps them.
func parseDocument(text string) (*node, error) {
	var plain, marked map[string]any
	if err := toml.Unmarshal([]byte(text), &plain); err != nil {
		return nil, syntaxError(text, err)
	}
	copied, lexemes := mark(text)
	if err := toml.Unmarshal([]byte(copied), &marked); err != nil {
		return nil, &Error{Message: err.Error()}
	}
	document := unmark("", marked, lexemes)
	document.line = 0
	return document, nil
}

// mark rewrites each value of valid TOML as [i, value], where i is the index of
// its first lexeme.
func mark(text string) (string, []lexeme) {
	var marked strings.Builder
	var lexemes []lexeme
	var open []string // the arrays and inline tables around a lexeme
	line, done, previous := 1, 0, ""
	for i, at := range lexemePattern.FindAllStringIndex(text, -1) {
		word, space := text[at[0]:at[1]], text[done:at[0]]
		line += strings.Count(previous, "\n") + strings.Count(space, "\n")
		lexemes = append(lexemes, lexeme{word, line, at[0]})
		isValue := previous == "=" || len(open) > 0 && open[len(open)-1] == "["
		previous, done = word, at[1]
		switch {
		case word[0] == '#', word == ",":
		case len(open) > 0 && (word == "]" || word == "}"):
			word, open = word+"]", open[:len(open)-1]
		case isValue && (word == "[" || word == "{"):
			word, open = fmt.Sprintf("[%d,%s", i, word), append(open, word)
		case isValue:
			word = fmt.Sprintf("[%d,%s]", i, word)
		case word == "]" && !strings.HasPrefix(text[done:], "]"):
			word = fmt.Sprintf("]\n'%s'=[%d,0]", headerKey, i)
		}
		marked.WriteString(space + word)
	}
	return marked.String(), lexemes
}

// unmark returns the node of a marked value.
func unmark(key string, value any, lexemes []lexeme) *node {
	n := &node{key: key, value: value}
	if pair, ok := value.([]any); ok {
		if i, ok := pair[0].(int64); ok { // else the tables under headers such as [[a]]
			n.lexeme, n.value = lexemes[i], pair[1]
		}
	}
	switch value := n.value.(type) {
	case []any:
		for _, element := range value {
			n.items = append(n.items, unmark(key, element, lexemes))
		}
	case map[string]any:
		for name, entry := range value {
			n.items = append(n.items, unmark(name, entry, lexemes))
		}
	}
	slices.SortFunc(n.items, func(a, b *node) int { return cmp.Compare(a.offset, b.offset) })
	if n.line == 0 && len(n.items) > 0 {
		n.lexeme = n.items[0].lexeme
	}
	n.items = slices.DeleteFunc(n.items, func(item *node) bool { return item.key == headerKey })
	return n
}

// hints explain the usual causes of a line that is not TOML.
var hints = []struct {
	cause *regexp.Regexp
	text  string
}{
	{regexp.MustCompile(`[“”‘’]`), "TOML needs straight quotes, not curly ones"},
	{regexp.MustCompile("\u00a0"), "This line has a no-break space; type a plain one"},
	{regexp.MustCompile(`(^|[=,\[])\s*(0\d+|True|False|\d+\.\d+\.\d+)\b`), `Put values such as "0755", "True" and "1.2.3" in quotes, and they are passed on as written`},
}

func syntaxError(text string, err error) error {
	e := &Error{Message: "this is not valid TOML: " + strings.TrimPrefix(err.Error(), "toml: ")}
	if decoding, ok := errors.AsType[*toml.DecodeError](err); ok {
		e.Line, _ = decoding.Position()
		if lines := strings.Split(text, "\n"); e.Line >= 1 && e.Line <= len(lines) {
			e.Message += fmt.Sprintf("\n\t%.200s", strings.TrimSpace(lines[e.Line-1]))
			for _, hint := range hints {
				if hint.cause.MatchString(lines[e.Line-1]) {
					e.Message += "\n" + hint.text
				}
			}
		}
	}
	return e
}
