package cli

import (
	"bytes"
	"maps"
	"strings"
	"testing"

	"github.com/attune/attune/internal/run/registry"
	"github.com/attune/attune/internal/source/library"
	"github.com/attune/attune/internal/testing/testenv/synthetic"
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

func TestShippedPredictorAnswersUntilThereAreMeasurements(t *testing.T) {
	t.Chdir(t.TempDir())
	registry.Put(registry.Shipped, registry.Predictor{
		Problem: "crossover", Attributes: []string{"", "order@1"},
		Configurations: []string{"algorithm=plain", "algorithm=blocked block=77"}, Rankings: [][]uint16{{0}, {1, 0}},
		Choose: func(attribute func(int) float64) int {
			if attribute(1) > 0.5 {
				return 1
			}
			return 0
		},
	})
	defer registry.Remove(registry.Shipped, "crossover")
	p := synthetic.Crossover()
	library.Add(p, nil)
	says := func(line, want string, shipped bool) {
		t.Helper()
		var out bytes.Buffer
		Run(t.Context(), strings.Fields(line), &out, &out, p)
		if !strings.Contains(out.String(), want) || strings.Contains(out.String(), "shipped predictor") != shipped {
			t.Errorf("%s: want %q, got:\n%s", line, want, &out)
		}
	}
	says("predict --problem crossover order=0.1", "algorithm=plain", true)
	says("predict --problem crossover order=0.9 size=5 --json", `"block": 77`, true)
	says("predict --problem crossover size=5", "needs order=NUMBER", true)
	says("measure --inputs 5 --no-search", "5 inputs", false)
	says("predict --problem crossover order=0.1 size=5", "algorithm=", false)
}
