package aslib

import (
	"errors"
	"fmt"
	"iter"
	"math"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/attune/attune/internal/lists"
	"github.com/attune/attune/internal/source/textfile"
)

// Limits on description.txt.
const (
	maxDescription = 4 << 20
	maxSteps       = 1000
)

// A description is what we use of description.txt. Of several performance
// measures, that is the first.
type description struct {
	measure   string
	maximise  bool
	isRuntime bool
	cutoff    float64 // only of run times
	steps     []step
}

// A step computes some features, after the steps that it requires.
type step struct {
	name      string
	provides  []string
	requires  []int
	isDefault bool
}

func readDescription(path string) (*description, error) {
	text, err := textfile.Read(path, maxDescription)
	if err != nil {
		return nil, err
	}
	d, err := parseDescription(text)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return d, nil
}

// parseDescription walks YAML's nodes, because they know their lines, and keep
// names such as 1.10 or "no" as they are written.
func parseDescription(content string) (*description, error) {
	var document yaml.Node
	content = strings.ReplaceAll(content, "\u00a0", " ") // as copying from a web page leaves
	if err := yaml.Unmarshal([]byte(content), &document); err != nil {
		if strings.Contains(err.Error(), "cannot start any token") {
			err = fmt.Errorf("%w: indent with spaces, not tabs, and remove any code fence", err)
		}
		return nil, err
	}
	if len(document.Content) == 0 {
		return nil, errors.New("the file is empty")
	}
	top := document.Content[0]
	var first [3]*yaml.Node
	for i, key := range []string{"performance_measures", "performance_type", "maximize"} {
		values := items(get(top, key))
		if len(values) == 0 || values[0].Value == "" {
			return nil, fmt.Errorf("%s is missing", key)
		}
		first[i] = values[0]
	}
	d := &description{measure: first[0].Value}
	kind, maximize := first[1], first[2]
	d.isRuntime = strings.EqualFold(kind.Value, "runtime")
	if !d.isRuntime && !strings.EqualFold(kind.Value, "solution_quality") {
		return nil, fmt.Errorf("line %d: performance_type is %q, not runtime or solution_quality", kind.Line, kind.Value)
	}
	if maximize.Decode(&d.maximise) != nil {
		var err error
		d.maximise, err = strconv.ParseBool(maximize.Value)
		if err != nil {
			return nil, fmt.Errorf("line %d: maximize is %q, not true or false", maximize.Line, maximize.Value)
		}
	}
	if d.isRuntime {
		if d.maximise {
			return nil, fmt.Errorf("line %d: a run time cannot be maximised", maximize.Line)
		}
		cutoff := get(top, "algorithm_cutoff_time")
		if cutoff == nil {
			return nil, errors.New("algorithm_cutoff_time is missing, and PAR10 needs it")
		}
		var err error
		d.cutoff, err = strconv.ParseFloat(cutoff.Value, 64)
		if err != nil || !(d.cutoff > 0) || math.IsInf(penalty*d.cutoff, 0) {
			return nil, fmt.Errorf("line %d: algorithm_cutoff_time is %q, but PAR10 needs a positive number", cutoff.Line, cutoff.Value)
		}
	}
	return d, d.parseSteps(get(top, "feature_steps"), get(top, "algorithm_feature_steps"), get(top, "default_steps"))
}

// parseSteps passes over the steps that describe algorithms: those are chosen
// among by name, so their features tell nothing more.
func (d *description) parseSteps(steps, algorithmSteps, defaults *yaml.Node) error {
	index := map[string]int{}
	for name, body := range entries(steps) {
		if _, ok := index[name.Value]; ok {
			return fmt.Errorf("line %d: step %q is declared twice", name.Line, name.Value)
		}
		if len(d.steps) == maxSteps {
			return fmt.Errorf("line %d: more than the limit of %d feature steps", name.Line, maxSteps)
		}
		s := step{name: name.Value}
		for _, feature := range items(get(body, "provides")) {
			s.provides = append(s.provides, feature.Value)
		}
		index[s.name], d.steps = len(d.steps), append(d.steps, s)
	}
	find := func(names *yaml.Node) (found []int, err error) {
		for _, name := range items(names) {
			i, ok := index[name.Value]
			if ok {
				found = append(found, i)
			} else if get(algorithmSteps, name.Value) == nil {
				return nil, fmt.Errorf("line %d: %q is not among the feature_steps", name.Line, name.Value)
			}
		}
		return found, nil
	}
	for name, body := range entries(steps) {
		required, err := find(get(body, "requires"))
		if err != nil {
			return err
		}
		d.steps[index[name.Value]].requires = required
	}
	chosen, err := find(defaults)
	for i, needed := range d.closure(chosen...) {
		d.steps[i].isDefault = needed || len(chosen) == 0
	}
	return err
}

// closure marks the given steps and all that they require, however indirectly.
func (d *description) closure(steps ...int) []bool {
	marked := make([]bool, len(d.steps))
	for todo := slices.Clone(steps); len(todo) > 0; todo = todo[1:] {
		if i := todo[0]; !marked[i] {
			marked[i], todo = true, append(todo, d.steps[i].requires...)
		}
	}
	return marked
}

func unalias(n *yaml.Node) *yaml.Node {
	if n.Kind == yaml.AliasNode {
		return n.Alias
	}
	return n
}

// entries yields the keys and values of a mapping, and nothing for any other node.
func entries(n *yaml.Node) iter.Seq2[*yaml.Node, *yaml.Node] {
	return func(yield func(key, value *yaml.Node) bool) {
		for i := 0; n != nil && n.Kind == yaml.MappingNode && i+1 < len(n.Content); i += 2 {
			if !yield(n.Content[i], unalias(n.Content[i+1])) {
				return
			}
		}
	}
}

// get returns a mapping's value for a key in any letter case, or nil.
func get(n *yaml.Node, key string) *yaml.Node {
	for k, value := range entries(n) {
		if strings.EqualFold(k.Value, key) {
			return value
		}
	}
	return nil
}

// items returns the members of a list. A single value is a list of one.
func items(n *yaml.Node) []*yaml.Node {
	switch {
	case n == nil:
	case n.Kind == yaml.SequenceNode:
		return lists.Map(n.Content, unalias)
	case n.Kind == yaml.ScalarNode && n.Tag != "!!null" && n.Value != "":
		return []*yaml.Node{n}
	}
	return nil
}
