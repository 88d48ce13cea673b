// Package benchmarks reads what benchmark tools write: the text of go test
// -bench, the JSON of Google Benchmark, hyperfine and JMH, and Kernel Tuner's caches.
package benchmarks

import (
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/attune/attune/problem"
)

// ErrUnknown is the error for text that none of the tools wrote.
var ErrUnknown = errors.New("this is not the output of go test -bench, Google Benchmark, hyperfine, JMH or Kernel Tuner")

// timeMetric is the time that passes in one operation, in seconds.
const timeMetric = "time"

// An Output is the runs in one file.
type Output struct {
	Tool string
	Runs []Run
	// Fitness is the metric that the tool goes by, or "" if it is not known
	// whether more or less of that is better.
	Fitness string
	// Units has an entry for each metric that some run has.
	Units map[string]string
	Notes []string
}

// A Run is one repetition of one benchmark.
type Run struct {
	Names   []Name
	Metrics map[string]float64
	Status  problem.Status
	Message string
}

// A Name is one of the things that say what ran, on what, and where.
type Name struct {
	Key, Text string
	Role      Role
	Family    string // stands for several keys, as problem_size does for its dimensions
}

// A Role says what a name is unless the user says otherwise.
type Role int

// The roles. Runs that differ in any name are never taken for repeats.
const (
	Own          Role = iota // a parameter, which the benchmark's author named
	Setting                  // a parameter if it varies, such as the number of threads
	Circumstance             // an attribute if it varies, such as the processor
)

// Parse reads a tool's output.
func Parse(text string) (*Output, error) {
	o := &Output{Fitness: timeMetric, Units: map[string]string{}}
	var err error
	switch {
	case jsonStart.MatchString(text):
		err = o.readJSON(text)
	case strings.Contains(text, "Benchmark") && goResult.MatchString(text):
		err = o.readGo(text)
	default:
		err = ErrUnknown
	}
	if err != nil {
		return nil, err
	}
	if len(o.Runs) == 0 {
		return nil, fmt.Errorf("this output of %s holds no runs", o.Tool)
	}
	return o, nil
}

// Metrics lists the metrics that some run has.
func (o *Output) Metrics() []string { return slices.Sorted(maps.Keys(o.Units)) }

var rate = regexp.MustCompile(`(?i)^throughput$|^fitness$|_per_second$|/(s|sec|W|J)$`)

// IsRate reports whether more of a metric is better, as with MB/s or GFLOPS/W.
func IsRate(metric string) bool { return rate.MatchString(metric) }

// measure adds a metric to a run.
func (o *Output) measure(run *Run, metric, unit string, x float64) {
	if run.Metrics == nil {
		run.Metrics = map[string]float64{}
	}
	run.Metrics[metric], o.Units[metric] = x, unit
}

// name adds a name to a run. A key that it has already gets a number.
func (r *Run) name(role Role, key, text string) {
	for base, n := key, 2; r.has(key); n++ {
		key = fmt.Sprint(base, n)
	}
	r.Names = append(r.Names, Name{Key: key, Text: text, Role: role})
}

func (r *Run) has(key string) bool {
	return slices.ContainsFunc(r.Names, func(n Name) bool { return n.Key == key })
}

// mostParts bounds the parts of a benchmark's name. The last holds any further ones.
const mostParts = 64

// nameParts adds the parts of a benchmark's name, such as Sort/size=10/quick.
// The first is the benchmark, and those without a key are arg1, arg2 and so on.
func (r *Run) nameParts(name string, keyed *regexp.Regexp) {
	parts, unnamed := strings.SplitN(name, "/", mostParts), 0
	r.name(Setting, "benchmark", parts[0])
	for _, part := range parts[1:] {
		if match := keyed.FindStringSubmatch(part); match != nil {
			r.name(Own, match[1], match[2])
		} else {
			unnamed++
			r.name(Own, fmt.Sprint("arg", unnamed), part)
		}
	}
}

// seconds holds the time units of Google Benchmark and JMH.
var seconds = map[string]float64{"ns": 1e-9, "us": 1e-6, "ms": 1e-3, "s": 1, "min": 60, "hr": 3600, "day": 86400}
