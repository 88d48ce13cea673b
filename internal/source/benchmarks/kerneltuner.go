package benchmarks

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/attune/attune/problem"
)

// kernelFailures are what a cache holds in place of a result. Early versions wrote a time of 1e20.
var kernelFailures = map[value]problem.Status{
	"InvalidConfig": problem.NotApplicable, "CompilationFailedConfig": problem.Crashed, "RuntimeFailedConfig": problem.Crashed, "1e+20": problem.Crashed,
}

type kernelCache struct {
	Device      string          `json:"device_name"`
	Kernel      string          `json:"kernel_name"`
	ProblemSize json.RawMessage `json:"problem_size"`
	Keys        []string        `json:"tune_params_keys"`
	Objective   string
	Cache       map[string]object
}

// readKernelTuner reads a cache of Kernel Tuner. A run is a configuration's mean.
func (o *Output) readKernelTuner(text string) error {
	o.Tool = "Kernel Tuner"
	var file kernelCache
	if err := decode(closeCache(text), &file); err != nil {
		return err
	}
	objective := cmp.Or(file.Objective, timeMetric)
	o.Fitness = ""
	if IsRate(objective) || slices.Contains([]string{timeMetric, "energy", "cost", "loss"}, objective) {
		o.Fitness = objective
	}
	circumstances := file.circumstances()
	for _, id := range slices.Sorted(maps.Keys(file.Cache)) {
		entry := file.Cache[id]
		var run Run
		for _, key := range file.Keys {
			v, ok := entry[key]
			if !ok {
				return fmt.Errorf("the entry %q lacks the parameter %q", id, key)
			}
			run.name(Own, key, cmp.Or(string(v), "None"))
			delete(entry, key)
		}
		for _, name := range circumstances {
			if !run.has(name.Key) {
				run.Names = append(run.Names, name)
			}
		}
		o.measureKernel(&run, entry)
		o.Runs = append(o.Runs, run)
	}
	return nil
}

// closeCache ends a cache that is still open, as it is while the tuner runs or
// after it was killed. An entry that was being written is left out.
func closeCache(text string) string {
	if json.Valid([]byte(text)) {
		return text
	}
	open := strings.TrimSpace(text)
	for _, kept := range []string{open, open[:max(0, strings.LastIndexByte(open, '\n'))]} {
		if closed := strings.TrimSuffix(kept, ",") + "}}"; json.Valid([]byte(closed)) {
			return closed
		}
	}
	return text
}

func (c *kernelCache) circumstances() []Name {
	const size = "problem_size"
	names := []Name{{Key: "device_name", Text: c.Device, Role: Circumstance}, {Key: "kernel_name", Text: c.Kernel, Role: Circumstance}}
	var dimensions []value
	if json.Unmarshal(c.ProblemSize, &dimensions) != nil {
		dimensions = []value{value(strings.Trim(string(c.ProblemSize), `"`))}
	}
	for i, dimension := range dimensions[:min(3, len(dimensions))] {
		key := size
		if len(dimensions) > 1 {
			key += "_" + "xyz"[i:i+1]
		}
		names = append(names, Name{Key: key, Text: string(dimension), Role: Circumstance, Family: size})
	}
	return names
}

func (o *Output) measureKernel(run *Run, entry object) {
	for _, key := range entry.keys() {
		if status, ok := kernelFailures[entry[key]]; ok {
			run.Status, run.Message = status, string(entry[key])
			return
		}
	}
	for key, v := range entry {
		if x, ok := v.number(); ok && key == timeMetric {
			o.measure(run, key, "s", x/1000)
		} else if ok {
			o.measure(run, key, "", x)
		}
	}
}
