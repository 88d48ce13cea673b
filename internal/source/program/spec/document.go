package spec

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/pelletier/go-toml/v2"
	"github.com/pelletier/go-toml/v2/unstable"
)

// A node is a TOML value with its place. A missing key is a nil node.
type node struct {
	key   string // of the nearest table entry
	line  int
	value any // as the TOML library decodes it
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

// A place holds where a key or an element is first written, and where those
// inside it are.
type place struct {
	offset int
	inside map[string]*place
}

func (p *place) enter(name string, offset int) *place {
	if p.inside[name] == nil {
		p.inside[name] = &place{max(offset, p.offset), map[string]*place{}}
	}
	return p.inside[name]
}

// note records the places in a table's header or a key and its value.
func (p *place) note(n *unstable.Node) *place {
	for key := n.Key(); key.Next(); {
		p = p.enter(string(key.Node().Data), int(key.Node().Raw.Offset))
	}
	if n.Kind == unstable.KeyValue {
		p.noteValue(n.Value())
	}
	return p
}

func (p *place) noteValue(n *unstable.Node) {
	for i, children := 0, n.Children(); children.Next(); i++ {
		if child := children.Node(); child.Kind == unstable.KeyValue {
			p.note(child)
		} else {
			p.enter(strconv.Itoa(i), int(child.Raw.Offset)).noteValue(child)
		}
	}
}

// parseDocument decodes TOML. The library gives the values, and its parser the
// lines and the order that decoding loses.
func parseDocument(text string) (*node, error) {
	var values map[string]any
	if err := toml.Unmarshal([]byte(text), &values); err != nil {
		return nil, syntaxError(text, err)
	}
	var parser unstable.Parser
	parser.Reset([]byte(text))
	root := &place{inside: map[string]*place{}}
	for table := root; parser.NextExpression(); {
		if e := parser.Expression(); e.Kind == unstable.KeyValue {
			table.note(e)
		} else {
			table = root.note(e)
		}
	}
	var breaks []int
	for i := range len(text) {
		if text[i] == '\n' {
			breaks = append(breaks, i)
		}
	}
	document := locate("", values, root, breaks)
	document.line = 0
	return document, nil
}

func locate(key string, value any, at *place, breaks []int) *node {
	before, _ := slices.BinarySearch(breaks, at.offset)
	n := &node{key: key, line: before + 1, value: value}
	switch value := value.(type) {
	case []any:
		for i, element := range value {
			n.items = append(n.items, locate(key, element, at.enter(strconv.Itoa(i), 0), breaks))
		}
	case map[string]any:
		for name, entry := range value {
			n.items = append(n.items, locate(name, entry, at.enter(name, 0), breaks))
		}
		slices.SortFunc(n.items, func(a, b *node) int {
			return cmp.Or(at.inside[a.key].offset-at.inside[b.key].offset, strings.Compare(a.key, b.key))
		})
	}
	return n
}

func syntaxError(text string, err error) error {
	e := &Error{Message: "this is not valid TOML: " + strings.TrimPrefix(err.Error(), "toml: ")}
	var decoding *toml.DecodeError
	if errors.As(err, &decoding) {
		e.Line, _ = decoding.Position()
		if lines := strings.Split(text, "\n"); e.Line >= 1 && e.Line <= len(lines) {
			e.Message += fmt.Sprintf("\n\t%.200s", strings.TrimSpace(lines[e.Line-1]))
			if strings.ContainsAny(lines[e.Line-1], "“”‘’") {
				e.Message += "\nTOML needs straight quotes, not curly ones"
			}
			if strings.ContainsRune(lines[e.Line-1], '\u00a0') {
				e.Message += "\nThis line has a no-break space; type a plain one"
			}
		}
	}
	return e
}
