package harness

import (
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"os/exec"
	"regexp"
	"runtime"
	"runtime/debug"
	"slices"
	"strings"
	"time"

	"github.com/klauspost/cpuid/v2"
)

// A Session is one run of a benchmark program: its flags, its output, and the
// targets judged so far.
type Session struct {
	Data      string // the folder of real inputs
	Algorithm string // the algorithm that palgo is told to use, if any
	Job       string // set in a process started by Child

	only, without *regexp.Regexp
	rounds        int
	list, verbose bool

	out      io.Writer
	start    time.Time
	targets  Table
	failures []error
}

// NewSession returns a session that reports to out, and declares its flags.
func NewSession(flags *flag.FlagSet, out io.Writer) *Session {
	s := &Session{
		out:     out,
		start:   time.Now(),
		targets: Table{Title: "Targets", Header: []string{"work", "target", "measured", "met"}},
	}
	pattern := func(name, usage string, re **regexp.Regexp) {
		flags.Func(name, usage, func(text string) (err error) {
			*re, err = regexp.Compile(text)
			return err
		})
	}
	pattern("only", "run only the cells whose name matches `regexp`", &s.only)
	pattern("without", "leave out the contestants whose name matches `regexp`", &s.without)
	flags.IntVar(&s.rounds, "rounds", 0, "rounds for every cell (default: by the cell's cost)")
	flags.BoolVar(&s.list, "list", false, "print the cells' names, and run nothing")
	flags.BoolVar(&s.verbose, "v", false, "print progress on standard error")
	flags.StringVar(&s.Data, "data", "", "`folder` of real inputs, holding sort/, gemm/ and spaces/")
	flags.StringVar(&s.Algorithm, "algorithm", "", "make palgo use this algorithm where it applies")
	flags.StringVar(&s.Job, "job", "", "used by the program to start itself in a new process")
	return s
}

// Wants reports whether the named cell is to be run.
func (s *Session) Wants(cell string) bool {
	if s.only != nil && !s.only.MatchString(cell) {
		return false
	}
	if s.list {
		fmt.Fprintln(s.out, cell)
	}
	return !s.list
}

// Includes reports whether the named contestant takes part.
func (s *Session) Includes(contestant string) bool {
	return s.without == nil || !s.without.MatchString(contestant)
}

func (s *Session) partial() bool { return s.only != nil || s.without != nil }

// Race runs a cell. If a result is wrong, the cell has no figures and Finish fails.
func (s *Session) Race(cell string, schedule Schedule, contestants ...Contestant) Results {
	if s.verbose {
		fmt.Fprintf(os.Stderr, "%6.1fs %s\n", time.Since(s.start).Seconds(), cell)
	}
	if s.rounds > 0 {
		schedule = Schedule{Min: s.rounds, Max: s.rounds}
	}
	results, err := schedule.Race(slices.DeleteFunc(slices.Clone(contestants), func(c Contestant) bool {
		return !s.Includes(c.Name)
	}))
	if err != nil {
		s.Fail(cell, err)
	}
	return results
}

// Fail records that a cell could not be measured, or gave a wrong result.
func (s *Session) Fail(cell string, err error) {
	s.failures = append(s.failures, fmt.Errorf("%s: %w", cell, err))
}

// Print writes a table of the report.
func (s *Session) Print(t *Table) {
	if !s.list {
		t.Print(s.out)
	}
}

// Setup returns a table of the machine and the versions built in: Go's, and
// those of the named modules. The caller adds its peers.
func (s *Session) Setup(modules ...string) *Table {
	t := &Table{Title: "Setup", Header: []string{"what", "version"}}
	t.Add("machine", fmt.Sprintf("%s (family %d, model %d), GOMAXPROCS %d",
		cpuid.CPU.BrandName, cpuid.CPU.Family, cpuid.CPU.Model, runtime.GOMAXPROCS(0)))
	t.Add("Go", fmt.Sprintf("%s %s/%s", runtime.Version(), runtime.GOOS, runtime.GOARCH))
	if info, ok := debug.ReadBuildInfo(); ok {
		for _, dep := range info.Deps {
			if slices.Contains(modules, dep.Path) {
				t.Add(dep.Path, dep.Version)
			}
		}
	}
	if s.Data == "" {
		t.Add("real inputs", "**missing**: no -data folder")
	}
	if s.Algorithm != "" {
		t.Add("forced algorithm", s.Algorithm)
	}
	return t
}

// Finish prints the targets, and returns the failures.
func (s *Session) Finish() error {
	s.targets.Note = fmt.Sprintf("Means of ratios are geometric. The run took %.0f s.", time.Since(s.start).Seconds())
	if s.partial() {
		s.targets.Note += " It was filtered, so these figures cover only the cells above."
	}
	if len(s.failures) > 0 {
		s.Target("Every cell", "a right result", fmt.Sprintf("%d failed", len(s.failures)), false)
	}
	s.Print(&s.targets)
	return errors.Join(s.failures...)
}

// Child runs job in a new process of program, and decodes what that passes to Reply.
func (s *Session) Child(program, job string, reply any) error {
	cmd := exec.Command(program, "-job", job, "-algorithm", s.Algorithm)
	var stderr strings.Builder
	cmd.Stderr = &stderr
	out, err := cmd.Output()
	if err != nil {
		return fmt.Errorf("%s -job %s: %w: %s", program, job, err, strings.TrimSpace(stderr.String()))
	}
	return json.Unmarshal(out, reply)
}

// Reply answers the process that called Child.
func (s *Session) Reply(reply any) error { return json.NewEncoder(s.out).Encode(reply) }

// Main parses the command line, calls run, and exits with status 1 if it fails.
func Main(run func(*Session) error) {
	s := NewSession(flag.CommandLine, os.Stdout)
	flag.Parse()
	if flag.NArg() > 0 {
		fmt.Fprintf(os.Stderr, "unexpected argument %q; choose cells with -only\n", flag.Arg(0))
		os.Exit(2)
	}
	if err := run(s); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

// Self returns the path of the running program, for Child.
func Self() string {
	if path, err := os.Executable(); err == nil {
		return path
	}
	return os.Args[0]
}
