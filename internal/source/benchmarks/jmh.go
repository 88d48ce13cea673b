package benchmarks

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/attune/attune/internal/run/finite"
)

// jmhMetrics names the metric of each mode. They cannot be compared: a single
// shot is cold, and throughput is that of all threads together.
var jmhMetrics = map[string]string{"avgt": timeMetric, "thrpt": "throughput", "sample": "sample_time", "ss": "single_shot_time"}

type jmhResult struct {
	Benchmark, Mode, JDKVersion string
	Threads                     value
	JVMArgs                     []string
	Params                      object
	PrimaryMetric               jmhMetric
	SecondaryMetrics            map[string]jmhMetric
}

type jmhMetric struct {
	Score     value // "NaN" is written as text
	ScoreUnit string
	RawData   [][]value // by fork and iteration; sampling has a histogram instead
}

// readJMH reads the file of JMH's -rf json. Each iteration is a run. Of several
// modes, the one with the most results is the fitness.
func (o *Output) readJMH(text string) error {
	o.Tool = "JMH"
	var results []jmhResult
	if err := decode(text, &results); err != nil {
		return err
	}
	counts := map[string]int{}
	for i, r := range results {
		if err := o.addJMH(r); err != nil {
			return fmt.Errorf("result %d, %q: %w", i+1, r.Benchmark, err)
		}
		counts[jmhMetrics[r.Mode]]++
	}
	for _, mode := range []string{"thrpt", "sample", "ss"} {
		if counts[jmhMetrics[mode]] > counts[o.Fitness] {
			o.Fitness = jmhMetrics[mode]
		}
	}
	return nil
}

func (o *Output) addJMH(r jmhResult) error {
	metric, ok := jmhMetrics[r.Mode]
	if !ok {
		return fmt.Errorf("%q is no mode", r.Mode)
	}
	above, below, _ := strings.Cut(r.PrimaryMetric.ScoreUnit, "/")
	unit, scale := "s", seconds[above]
	if IsRate(metric) {
		unit, scale = "ops/s", 1/seconds[below]
	}
	if scale == 0 || !finite.Is(scale) {
		return fmt.Errorf("%q is no unit of the mode %s", r.PrimaryMetric.ScoreUnit, r.Mode)
	}
	var named Run
	named.name(Setting, "benchmark", r.Benchmark)
	for _, key := range r.Params.keys() {
		named.name(Own, key, string(r.Params[key]))
	}
	named.name(Setting, "threads", string(r.Threads))
	// Properties, unlike the machine's own options, may hold secrets.
	options := slices.DeleteFunc(r.JVMArgs, func(arg string) bool { return !strings.HasPrefix(arg, "-X") })
	named.name(Setting, "jvmArgs", cmp.Or(strings.Join(options, " "), "none"))
	named.name(Circumstance, "jdkVersion", r.JDKVersion)
	scores := slices.Concat(r.PrimaryMetric.RawData...)
	if len(scores) == 0 {
		scores = []value{r.PrimaryMetric.Score}
	}
	for _, score := range scores {
		run := named
		for key, secondary := range r.SecondaryMetrics {
			if x, ok := secondary.Score.number(); ok {
				o.measure(&run, strings.TrimPrefix(key, "·"), secondary.ScoreUnit, x)
			}
		}
		if x, ok := score.number(); ok {
			o.measure(&run, metric, unit, x*scale)
		}
		o.Runs = append(o.Runs, run)
	}
	return nil
}
