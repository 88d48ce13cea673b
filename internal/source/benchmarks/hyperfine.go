package benchmarks

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"
	"unicode"

	"github.com/attune/attune/problem"
)

// A hyperfineResult is the runs of one command with one value of each parameter.
type hyperfineResult struct {
	Command, Name string
	Parameters    map[string]quantity
	// Version 1 has a list for each metric.
	Times     []float64
	ExitCodes []value   `json:"exit_codes"` // null after a signal
	Memory    []float64 `json:"memory_usage_byte"`
	// Version 2 has an object for each run.
	Measurements []map[string]quantity
}

// A quantity is a value, which version 2 wraps in an object with its unit.
type quantity struct {
	Value value
	Unit  string
}

func (q *quantity) UnmarshalJSON(data []byte) error {
	type fields quantity
	if data[0] == '{' {
		return json.Unmarshal(data, (*fields)(q))
	}
	return q.Value.UnmarshalJSON(data)
}

const (
	hyperfineTime   = "time_wall_clock"
	hyperfineMemory = "memory_peak_resident"
)

// readHyperfine reads the file of hyperfine --export-json.
func (o *Output) readHyperfine(text string) error {
	o.Tool = "hyperfine"
	var file struct {
		Results       []hyperfineResult
		PrimaryMetric string `json:"primary_metric"`
	}
	if err := decode(text, &file); err != nil {
		return err
	}
	if file.PrimaryMetric != hyperfineTime {
		o.Fitness = cmp.Or(file.PrimaryMetric, timeMetric)
	}
	for i, command := range commandTemplates(file.Results) {
		result := &file.Results[i]
		var named Run
		named.name(Setting, "command", command)
		for _, key := range slices.Sorted(maps.Keys(result.Parameters)) {
			named.name(Own, key, string(result.Parameters[key].Value))
		}
		for _, m := range result.runs() {
			run := named
			if err := o.measureHyperfine(&run, m); err != nil {
				return fmt.Errorf("result %d, %.40q: %w", i+1, result.Command, err)
			}
			o.Runs = append(o.Runs, run)
		}
	}
	return nil
}

// runs returns the runs as version 2 has them.
func (r *hyperfineResult) runs() []map[string]quantity {
	runs := r.Measurements
	for i, time := range r.Times {
		m := map[string]quantity{hyperfineTime: {value(fmt.Sprint(time)), "second"}}
		if i < len(r.ExitCodes) {
			m["exit_code"] = quantity{Value: r.ExitCodes[i]}
		}
		if i < len(r.Memory) {
			m[hyperfineMemory] = quantity{value(fmt.Sprint(r.Memory[i])), "byte"}
		}
		runs = append(runs, m)
	}
	return runs
}

func (o *Output) measureHyperfine(run *Run, m map[string]quantity) error {
	code, reported := m["exit_code"]
	if status, ok := code.Value.number(); reported && (!ok || status != 0) {
		run.Status, run.Message = problem.Crashed, "exit status "+cmp.Or(string(code.Value), "unknown")
		return nil
	}
	for key, q := range m {
		unit := map[string]string{"second": "s", "byte": "B"}[q.Unit]
		switch x, ok := q.Value.number(); {
		case !ok || key == "exit_code":
		case key != hyperfineTime:
			o.measure(run, key, cmp.Or(unit, q.Unit), x)
		case unit != "s":
			return fmt.Errorf("its time is in %q, not in seconds", q.Unit)
		default:
			o.measure(run, timeMetric, unit, x)
		}
	}
	return nil
}

// commandTemplates returns each result's command as it was given to hyperfine,
// with {name} for the parameters, so that it is the same for all their values.
// The file has only the filled-in commands, in the same order for each set of values.
func commandTemplates(results []hyperfineResult) []string {
	var groups [][]int // the results of each command
	seen := map[string]int{}
	for i, r := range results {
		values := fmt.Sprintf("%q", r.Parameters)
		if seen[values] == len(groups) {
			groups = append(groups, nil)
		}
		groups[seen[values]] = append(groups[seen[values]], i)
		seen[values]++
	}
	templates := make([]string, len(results))
	for _, group := range groups {
		shared, ok := sharedTemplate(results, group)
		for _, i := range group {
			templates[i] = shared
			if !ok {
				templates[i] = results[i].template(true)
			}
		}
	}
	return templates
}

// sharedTemplate finds a template that gives the command of each result in a
// group. One result alone may mislead, as 1 does in "gzip -1 part.1".
func sharedTemplate(results []hyperfineResult, group []int) (string, bool) {
	const mostTries = 256
	for _, wholeWords := range []bool{true, false} {
		for try := range min(len(group), mostTries) {
			template := results[group[try*len(group)/min(len(group), mostTries)]].template(wholeWords)
			if !slices.ContainsFunc(group, func(i int) bool { return results[i].fill(template) != results[i].label() }) {
				return template, true
			}
		}
	}
	return "", false
}

func (r *hyperfineResult) label() string { return cmp.Or(r.Name, r.Command) }

func (r *hyperfineResult) fill(template string) string {
	var pairs []string
	for key, q := range r.Parameters {
		pairs = append(pairs, "{"+key+"}", string(q.Value))
	}
	return strings.NewReplacer(pairs...).Replace(template)
}

// template puts {name} wherever the label has a parameter's value, the longest first.
func (r *hyperfineResult) template(wholeWords bool) string {
	keys := slices.Sorted(maps.Keys(r.Parameters))
	slices.SortStableFunc(keys, func(a, b string) int { return len(r.Parameters[b].Value) - len(r.Parameters[a].Value) })
	label := r.label()
	var template strings.Builder
	for at := 0; at < len(label); {
		i := slices.IndexFunc(keys, func(key string) bool {
			text := string(r.Parameters[key].Value)
			return text != "" && strings.HasPrefix(label[at:], text) && (!wholeWords || isBoundary(label, at) && isBoundary(label, at+len(text)))
		})
		if i < 0 {
			template.WriteByte(label[at])
			at++
		} else {
			template.WriteString("{" + keys[i] + "}")
			at += len(r.Parameters[keys[i]].Value)
		}
	}
	return template.String()
}

// isBoundary reports whether a place in text is not inside a word or a number.
func isBoundary(text string, at int) bool {
	if at == 0 || at == len(text) {
		return true
	}
	a, b := rune(text[at-1]), rune(text[at])
	inside := unicode.IsDigit(a) && unicode.IsDigit(b) || unicode.IsLetter(a) && unicode.IsLetter(b)
	return !inside
}
