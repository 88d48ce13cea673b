package benchmarks

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/perf/benchfmt"

	"github.com/attune/attune/problem"
)

var (
	goResult  = regexp.MustCompile(`(?m)^Benchmark\S*\s+\d+\s+\d\S* [^\s/]+/\S`)
	goFailure = regexp.MustCompile(`(?m)^.*--- FAIL: Benchmark(\S*).*$`)
	goKeyed   = regexp.MustCompile(`^([^=]+)=(.*)$`)
	goProcs   = regexp.MustCompile(`^(.*)-([2-9]|[1-9]\d+)$`)
)

// failedUnit marks a line that reports a failure, once it is rewritten as a result.
const failedUnit = "attune-failed"

// readGo reads the text of go test -bench.
func (o *Output) readGo(text string) error {
	o.Tool = "go test -bench"
	if strings.Contains(text, "--- FAIL") {
		text = goFailure.ReplaceAllString(text, "Benchmark$1 1 1 "+failedUnit)
	}
	var results []*benchfmt.Result
	var unread []int
	names := map[string]bool{} // true for those that finished
	reader := benchfmt.NewReader(strings.NewReader(text), "line")
	for reader.Scan() {
		switch record := reader.Result().(type) {
		case *benchfmt.Result:
			results = append(results, record.Clone())
			names[record.Name.String()] = names[record.Name.String()] || !failed(record)
		case *benchfmt.SyntaxError:
			unread = append(unread, record.Line)
		}
	}
	if err := reader.Err(); err != nil {
		return err
	}
	if len(unread) > 0 {
		o.Notes = append(o.Notes, fmt.Sprintf("lines that name a benchmark and hold no result are skipped (%d in all), the first on line %d", len(unread), unread[0]))
	}
	suffixes, parents := newSuffixes(names), parentsOf(names)
	for _, result := range results {
		name := result.Name.String()
		stem, procs := suffixes.cut(name)
		switch {
		case !failed(result), stem != name:
			o.addGo(result, stem, procs)
		case !parents[name]: // which only repeats that a part of it failed
			// A benchmark that fails at once has no suffix, and is not run with any.
			for _, procs := range slices.Sorted(maps.Keys(suffixes.procs)) {
				o.addGo(result, name, procs)
			}
		}
	}
	return nil
}

func failed(result *benchfmt.Result) bool { return result.Values[0].Unit == failedUnit }

func parentsOf(names map[string]bool) map[string]bool {
	parents := map[string]bool{}
	for name := range names {
		for i, c := range name {
			if c == '/' {
				parents[name[:i]] = true
			}
		}
	}
	return parents
}

// suffixes tells the GOMAXPROCS at the end of a name from the end of sha-256.
// On one processor go test appends nothing.
type suffixes struct {
	finished map[string]bool
	always   bool            // whether every name that finished has one
	procs    map[string]bool // with which something finished
}

func newSuffixes(finished map[string]bool) *suffixes {
	s := &suffixes{finished: finished, always: true, procs: map[string]bool{}}
	for name, ok := range finished {
		s.always = s.always && (!ok || goProcs.MatchString(name))
	}
	procs := map[string]bool{}
	for name, ok := range finished {
		if _, n := s.cut(name); ok {
			procs[n] = true
		}
	}
	s.procs = procs
	return s
}

func (s *suffixes) cut(name string) (stem, procs string) {
	match := goProcs.FindStringSubmatch(name)
	if match != nil && (s.always && s.finished[name] || s.finished[match[1]] || s.procs[match[2]]) {
		return match[1], match[2]
	}
	return name, "1"
}

func (o *Output) addGo(result *benchfmt.Result, name, procs string) {
	var run Run
	run.nameParts(name, goKeyed)
	run.name(Setting, "gomaxprocs", procs)
	for _, c := range result.Config {
		if c.Key != "panic" { // which only looks like one
			run.name(Circumstance, c.Key, strings.TrimSpace(string(c.Value)))
		}
	}
	for _, v := range result.Values {
		switch {
		case v.Unit == failedUnit:
			run.Status, run.Message = problem.Crashed, "the benchmark failed"
		case v.Unit == "sec/op" || v.Unit == "ns/op": // 0 is left as it is
			o.measure(&run, timeMetric, "s", v.Value)
		case v.OrigUnit != "":
			o.measure(&run, v.OrigUnit, "", v.OrigValue)
		default:
			o.measure(&run, v.Unit, "", v.Value)
		}
	}
	o.Runs = append(o.Runs, run)
}
