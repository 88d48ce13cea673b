package spec

import (
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode"

	"github.com/bmatcuk/doublestar/v4"
	"golang.org/x/text/unicode/norm"

	"github.com/attune/attune/problem"
)

var topKeys = []string{
	"name", "command", "fitness", "goal", "attributes", "parameters", "inputs", "constraints", "accuracy",
	"build", "check", "describe", "generate", "env", "stdin", "stdout",
	"timeout", "build_timeout", "max_output", "not_applicable", "sources", "revision",
}

// The keys of an attribute, of a parameter and of the accuracy.
var (
	attributeKeys = []string{"min", "max", "log", "values", "type", "printed"}
	parameterKeys = []string{"min", "max", "log", "values", "type", "flag", "default", "when"}
	accuracyKeys  = []string{"metric", "min", "max", "satisfaction"}
)

// Parse reads a spec. Its error is an *Error for the first mistake.
func Parse(text string) (*Spec, error) {
	if len(text) > MaxSize {
		return nil, &Error{Message: fmt.Sprintf("a spec may have at most %d KiB", MaxSize>>10)}
	}
	root, err := parseDocument(text)
	if err != nil {
		return nil, err
	}
	r := &reader{Spec: new(Spec)}
	// Each step relies on those before it.
	for _, step := range []func(*node){r.outline, r.settings, r.attributes, r.parameters, r.constraints, r.commands, r.usage} {
		step(root)
		if r.err != nil {
			return nil, r.err
		}
	}
	return r.Spec, nil
}

func (r *reader) outline(root *node) {
	r.table(root, topKeys...)
	for _, table := range []string{"attributes", "parameters", "env"} {
		for _, n := range r.table(root.get(table)) {
			// An array may be a field's values, and text a variable's value.
			command := n.isArray() && slices.Contains([]string{"command", "build", "check", "describe", "generate", "inputs", "constraints", "sources"}, n.key)
			if slices.Contains(topKeys, n.key) && (command || table != "env" && !n.isTable() && !n.isArray()) {
				r.fail(n, "%q stands in [%s]; move it above the first [table]", n.key, table)
			}
		}
	}
	for _, need := range []struct{ key, example string }{
		{"name", `name = "Compress"`},
		{"command", `command = ["./compress", "--level", "{level}"]`},
		{"parameters", "[parameters] with level = { min = 1, max = 9 }"},
	} {
		if root.get(need.key) == nil {
			r.fail(root, "the key %q is missing; for example, %s", need.key, need.example)
		}
	}
}

func (r *reader) settings(root *node) {
	r.Name = r.text(root.get("name"))
	if strings.TrimSpace(r.Name) == "" || r.Name == "all" {
		r.fail(root.get("name"), "a problem cannot be called %q", r.Name)
	}
	r.Fitness = problem.Time
	if n := root.get("fitness"); n != nil {
		r.Fitness = problem.Fitness{Name: r.metric(n)}
		r.Fitness.Unit = map[string]string{Time: "s", CPU: "s", Memory: "B"}[r.Fitness.Name]
	}
	if r.word(root.get("goal"), "min", "max") == "max" {
		r.Fitness.Goal = problem.Maximise
	}
	r.accuracy(root.get("accuracy"))
	r.Timeout, r.BuildTimeout = r.duration(root.get("timeout")), r.duration(root.get("build_timeout"))
	r.MaxOutput = r.bytes(root.get("max_output"))
	r.NotApplicable = r.integer(root.get("not_applicable"), 1, 255)
	r.Revision = r.integer(root.get("revision"), 0, math.MaxInt32)
	r.Sources = r.patterns(root.get("sources"))
	r.Inputs = r.patterns(root.get("inputs"))
	if r.Inputs != nil && len(r.Inputs) == 0 {
		r.fail(root.get("inputs"), `"inputs" names no file`)
	}
}

// metric reads a metric's name. One that could be taken for a measured metric is
// printed only if it ends in "=", and then keeps that.
func (r *reader) metric(n *node) string {
	name, printed := strings.CutSuffix(r.text(n), "=")
	if name == "" || name != strings.TrimSpace(name) || strings.ContainsAny(name, "=\r\n") {
		r.fail(n, `%q must be "time", "cpu", "memory", or the name in a line name=value that the program prints`, n.key)
	}
	switch like := strings.ToLower(strings.TrimFunc(norm.NFKC.String(name), unicode.IsPunct)); {
	case !IsMeasured(like):
	case printed:
		return name + "="
	case like != name:
		r.fail(n, "%q is ambiguous: write %q for what is measured, or %q for a line that the program prints", name, like, name+"=")
	}
	return name
}

func (r *reader) accuracy(n *node) {
	r.table(n, accuracyKeys...)
	if n == nil || r.err != nil {
		return
	}
	least, most := n.get("min"), n.get("max")
	if n.get("metric") == nil || (least == nil) == (most == nil) {
		r.fail(n, `"accuracy" needs a metric and either min or max, such as { metric = "ratio", min = 3 }`)
		return
	}
	r.Accuracy = &Accuracy{Metric: r.metric(n.get("metric")), Sign: 1, Bound: r.number(least), Satisfaction: r.number(n.get("satisfaction"))}
	if most != nil {
		r.Accuracy.Sign, r.Accuracy.Bound = -1, r.number(most)
	}
	if share := r.Accuracy.Satisfaction; n.get("satisfaction") != nil && (share <= 0 || share > 1) {
		r.fail(n.get("satisfaction"), `"satisfaction" is a share of the inputs, above 0 and at most 1`)
	}
}

// duration reads a time with its unit, or a number of seconds.
func (r *reader) duration(n *node) time.Duration {
	if n == nil {
		return 0
	}
	text, ok := n.value.(string)
	if !ok {
		text = strconv.FormatFloat(r.number(n), 'f', -1, 64) + "s"
	}
	d, err := time.ParseDuration(strings.ReplaceAll(text, " ", ""))
	if err != nil || d <= 0 {
		r.fail(n, `%q must be a positive time with its unit, such as "30s" or "5m"`, n.key)
	}
	return d
}

var byteCount = regexp.MustCompile(`^(\d{1,6}) ?(?:([KMGT])(i?))?B$`)

// bytes reads a size with its unit, or a number of bytes.
func (r *reader) bytes(n *node) int64 {
	if n == nil {
		return 0
	}
	size, _ := n.value.(int64)
	if text, ok := n.value.(string); ok {
		if m := byteCount.FindStringSubmatch(text); m != nil {
			size, _ = strconv.ParseInt(m[1], 10, 64) // six digits fit
			base := map[string]int64{"": 1000, "i": 1024}[m[3]]
			for range map[string]int{"K": 1, "M": 2, "G": 3, "T": 4}[m[2]] {
				size *= base
			}
		}
	}
	if size <= 0 {
		r.fail(n, `%q must be a positive size, such as "64MiB" or "2GB"`, n.key)
	}
	return size
}

// patterns returns nil only for a missing key.
func (r *reader) patterns(n *node) []Pattern {
	if n == nil {
		return nil
	}
	patterns := []Pattern{}
	for _, item := range n.list() {
		glob := r.text(item)
		if glob == "" || !doublestar.ValidatePathPattern(glob) {
			r.fail(item, "%q is not a file's name or a pattern such as \"data/*.csv\"", glob)
		}
		patterns = append(patterns, Pattern{glob, item.line})
	}
	return patterns
}

func (r *reader) constraints(root *node) {
	var defaults problem.Values
	for _, p := range r.Parameters {
		if p.InEffect(defaults) {
			defaults = defaults.With(p.Name, p.Default)
		}
	}
	for _, n := range root.get("constraints").list() {
		text := r.text(n)
		c, err := r.compile(text)
		if err != nil {
			r.fail(n, "in the constraint %.100q: %v", text, err)
			return
		}
		if r.breaks(&c, problem.Values{}, defaults) {
			r.fail(n, "the defaults (%v) break the constraint %q", defaults, text)
		}
		r.Constraints = append(r.Constraints, c)
	}
}
