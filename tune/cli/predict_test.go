package cli

import (
	"maps"
	"strings"
	"testing"

	"github.com/attune/attune/problem"
)

func TestQueries(t *testing.T) {
	for line, want := range map[string]map[string]string{
		"size=1e3 \tkind=a=b  gone=":                 {"size": "1e3", "kind": "a=b", "gone": ""},
		`"line count"="a \"b\"\n" input=C:\x`:        {"line count": "a \"b\"\n", "input": `C:\x`},
		`{"n": 2.5, "s": "é", "b": true, "x": null}`: {"n": "2.5", "s": "é", "b": "true", "x": "?"},
		"size":    nil,
		"a=1 a=2": nil,
		`a="b`:    nil,
		`a="\q"`:  nil,
		`{"a": 1`: nil,
	} {
		if got, err := parseQuery(line); !maps.Equal(got, want) || (err != nil) != (want == nil) {
			t.Errorf("%s: got %q and %v, want %q", line, got, err, want)
		}
	}
}

// An answer on one line can be read like a query, whatever its names and values.
func FuzzQuery(f *testing.F) {
	f.Add("mode", "-a -b")
	f.Add("{a b=", "\"x\n")
	f.Fuzz(func(t *testing.T, name, value string) {
		_, _ = parseQuery(value) // it must not panic
		if name == "" {
			return
		}
		line := settings(problem.Values{}.WithEnum(name, value), " ")
		if got, err := parseQuery(line); err != nil || len(got) != 1 || got[name] != value || strings.Contains(line, "\n") {
			t.Errorf("%q was read as %q: %v", line, got, err)
		}
	})
}
