package benchmarks

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"

	"github.com/attune/attune/problem"
)

var (
	googleKeyed = regexp.MustCompile(`^([^:<]+):([^:].*)$`)
	// googleOptions matches the end of a name, which says how it was measured.
	googleOptions = regexp.MustCompile(`(/(real_time|manual_time|process_time|(min_time|min_warmup_time|iterations|repeats):[^/]*))*(?:/threads:(\d+))?$`)
	// googleOwnKeys hold what may look like a number, and is no counter.
	googleOwnKeys = []string{"name", "run_name", "label", "family_index", "per_family_instance_index", "repetitions", "repetition_index", "threads", "iterations"}
)

// readGoogle reads the JSON of Google Benchmark. The mean of repetitions counts
// only where they are not given themselves, and no other aggregate does.
func (o *Output) readGoogle(text string) error {
	o.Tool = "Google Benchmark"
	var file struct {
		Context    object
		Benchmarks []object
	}
	if err := decode(text, &file); err != nil {
		return err
	}
	repeated := map[value]bool{}
	for i, b := range file.Benchmarks {
		name := cmp.Or(b["run_name"], b["name"])
		switch kind := b["run_type"]; {
		case kind == "iteration" || kind == "": // early versions have none
			repeated[name] = true
		case kind != "aggregate":
			return fmt.Errorf("benchmark %d, %q: %q is no run_type", i+1, name, kind)
		case b["aggregate_name"] != "mean" || repeated[name]:
			continue
		}
		var run Run
		options := googleOptions.FindStringSubmatch(string(name))
		run.nameParts(string(name[:len(name)-len(options[0])]), googleKeyed)
		run.name(Setting, "threads", cmp.Or(options[4], "1"))
		run.name(Circumstance, "host_name", string(file.Context["host_name"]))
		if err := o.measureGoogle(&run, b); err != nil {
			return fmt.Errorf("benchmark %d, %q: %w", i+1, name, err)
		}
		o.Runs = append(o.Runs, run)
	}
	return nil
}

func (o *Output) measureGoogle(run *Run, b object) error {
	scale := seconds[string(b["time_unit"])]
	switch {
	case b["error_occurred"] == "true":
		run.Status, run.Message = problem.Crashed, string(b["error_message"])
		return nil
	case b["skipped"] == "true":
		run.Status, run.Message = problem.NotApplicable, string(b["skip_message"])
		return nil
	case scale == 0:
		return fmt.Errorf("%q is no time_unit", b["time_unit"])
	}
	for key, v := range b {
		switch x, ok := v.number(); {
		case !ok || slices.Contains(googleOwnKeys, key):
		case key == "real_time":
			o.measure(run, timeMetric, "s", x*scale)
		case key == "cpu_time":
			o.measure(run, key, "s", x*scale)
		case key != timeMetric:
			o.measure(run, key, "", x)
		}
	}
	return nil
}
