package spec

import (
	"fmt"
	"slices"
	"strings"

	"github.com/attune/attune/internal/run/finite"
)

// A reader turns nodes into a Spec. It keeps the first mistake, and gives zero
// values for what is missing or wrong.
type reader struct {
	*Spec
	err *Error
}

func (r *reader) fail(n *node, format string, args ...any) {
	if r.err == nil {
		r.err = &Error{Line: n.line, Message: fmt.Sprintf(format, args...)}
	}
}

// table returns the entries of a table. If keys are given, it has no others.
func (r *reader) table(n *node, keys ...string) []*node {
	if n == nil {
		return nil
	}
	if !n.isTable() {
		r.fail(n, "%q must be a table", n.key)
		return nil
	}
	for _, item := range n.items {
		if len(keys) > 0 && !slices.Contains(keys, item.key) {
			r.fail(item, "there is no key %q%s", item.key, misplaced(item.key, keys))
		}
	}
	return n.items
}

// misplaced suggests a key. In TOML, a key below a table's header belongs to
// that table, which is easy to forget.
func misplaced(key string, keys []string) string {
	if slices.Contains(topKeys, key) {
		return " here; move it above the first [table]"
	}
	return Suggest(key, keys)
}

func scalar[T any](r *reader, n *node, want string) (value T) {
	if n == nil {
		return value
	}
	value, ok := n.value.(T)
	if !ok {
		r.fail(n, "%q must be %s", n.key, want)
	}
	return value
}

func (r *reader) text(n *node) string {
	s := scalar[string](r, n, "text in quotes")
	if strings.ContainsRune(s, 0) {
		r.fail(n, "%q holds a zero byte, which no command can be given", n.key)
	}
	return s
}

func (r *reader) flag(n *node) bool { return scalar[bool](r, n, "true or false") }

func (r *reader) number(n *node) float64 {
	if n != nil && is[int64](n) {
		return float64(n.value.(int64))
	}
	x := scalar[float64](r, n, "a number")
	if !finite.Is(x) {
		r.fail(n, "%q must be a finite number", n.key)
		return 0
	}
	return x
}

func (r *reader) integer(n *node, least, greatest int64) int {
	i := scalar[int64](r, n, "a whole number")
	if n != nil && (i < least || i > greatest) {
		r.fail(n, "%q must be from %d to %d", n.key, least, greatest)
	}
	return int(i)
}

// word returns which of the words the text is, or "" if it is missing.
func (r *reader) word(n *node, words ...string) string {
	s := r.text(n)
	if n != nil && !slices.Contains(words, s) {
		r.fail(n, "%q cannot be %q%s", n.key, s, Suggest(s, words))
	}
	return s
}
