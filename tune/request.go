package tune

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"runtime"
	"slices"
	"strings"
	"time"

	"github.com/attune/attune/db"
	"github.com/attune/attune/hostinfo"
	"github.com/attune/attune/internal/measure/campaign"
	"github.com/attune/attune/internal/output/emit"
	"github.com/attune/attune/internal/output/home"
	"github.com/attune/attune/internal/source/library"
	"github.com/attune/attune/internal/source/program/spec"
	"github.com/attune/attune/internal/source/written"
	"github.com/attune/attune/internal/table"
	"github.com/attune/attune/learners"
	"github.com/attune/attune/problem"
	"github.com/attune/attune/tune/internal/stored"
	"github.com/attune/attune/tune/internal/usage"
)

const (
	leastBudget = time.Second
	// optionalBudget is what an optional problem adds to the default budget.
	optionalBudget = 80 * time.Second
	// Learning gets this share of the budget, but no more for each unit of weight
	// than keeps "go generate" a matter of seconds.
	learningShare = 0.05
	mostEffort    = 4.0
)

// An access is what a step does with the database.
type access int

const (
	reading    access = iota
	validating        // adds validation inputs to a database that exists
	measuring
)

// A request is options that were checked and completed, and the problems that
// they select. The steps only read it.
type request struct {
	Options
	access access
	start  time.Time
	// untimed says that only Runs ends the measuring. Budget then bounds the learning.
	untimed bool
	place   home.Place
	// host is the one whose measurements count. Only this machine can be measured.
	host hostinfo.Host
	// known holds all problems that have code, and problems the selected ones.
	known, problems []*problem.Problem
	// imported holds the names that can only be those of imported problems.
	imported []string
	// programs holds the stored form of each problem that is a user's program.
	programs map[string]*db.Program
	// columns holds what was read from the files of Data.
	columns []problem.Column
}

// newRequest finds every mistake that can be found without writing anything.
// Programs holds those whose spec is newer than the database's, and may be nil.
func newRequest(problems []*problem.Problem, programs map[string]*db.Program, o Options, a access, log *log) (*request, error) {
	if err := o.check(); err != nil {
		return nil, usage.Mark(err)
	}
	place, err := home.Find()
	if err != nil {
		return nil, err
	}
	o.DB = cmp.Or(o.DB, place.Database())
	r := &request{Options: o, access: a, start: time.Now(), place: place, host: hostinfo.Probe()}
	names := o.Problems
	if len(names) == 0 && a != measuring {
		if names, err = storedNames(o.DB, problems); err != nil {
			return nil, err
		}
	}
	if err := r.addPrograms(problems, programs, names); err != nil {
		return nil, err
	}
	if err := r.choose(names); err != nil {
		return nil, usage.Mark(err)
	}
	r.untimed = r.Runs > 0 && r.Budget == 0
	r.Budget = cmp.Or(r.Budget, defaultBudget(r.problems, a))
	r.columns, err = readData(r.Data, r.problems, r.env(), log)
	return r, err
}

func (o *Options) check() error {
	switch {
	case o.Budget != 0 && o.Budget < leastBudget:
		return fmt.Errorf("the budget is %v; it must be at least %v", o.Budget, leastBudget)
	case o.Runs < 0:
		return fmt.Errorf("the number of runs is %d; it cannot be negative", o.Runs)
	case o.Jobs < 0:
		return fmt.Errorf("the number of jobs is %d; it cannot be negative", o.Jobs)
	case o.Jobs > 1 && o.NoSearch:
		return errors.New("several jobs take their runs from the search, so it cannot be switched off")
	case o.Inputs < 0:
		return fmt.Errorf("the number of inputs is %d; it cannot be negative", o.Inputs)
	case slices.ContainsFunc(o.Ranks, func(n int) bool { return n < 1 }):
		return fmt.Errorf("the numbers of ranks are %v; each must be at least 1", o.Ranks)
	case o.Language != "" && o.Language.Check() != nil:
		return o.Language.Check()
	case o.Select != "" && o.Select != ByLoss && o.Select != ByAccuracy:
		return fmt.Errorf("learners are selected by %q or %q, not by %q", ByLoss, ByAccuracy, o.Select)
	}
	_, err := learners.ByName(o.Learners...)
	return err
}

// storedNames names the problems in a database that can be learned: those that
// have code, tuned programs and imports.
func storedNames(database string, problems []*problem.Problem) (names []string, err error) {
	d, err := db.OpenReadOnly(database)
	if errors.Is(err, db.ErrNotFound) {
		return nil, nil // the step says so
	} else if err != nil {
		return nil, err
	}
	defer d.Close()
	all, err := d.Problems()
	if err != nil {
		return nil, err
	}
	// The line that "go generate" runs was written for the problems that have code,
	// and must give the same files whatever else is stored.
	onlyCode := os.Getenv("GOFILE") != "" && slices.ContainsFunc(problems, isLibrary)
	for _, summary := range all {
		tuned, err := stored.ProgramOf(d, summary)
		if err != nil {
			return nil, err
		}
		if isAmong(problems, summary.Problem) || !onlyCode && (summary.Imported || tuned != nil) {
			names = append(names, summary.Problem)
		}
	}
	return slices.Compact(slices.Sorted(slices.Values(names))), nil
}

func isLibrary(p *problem.Problem) bool { return library.Has(p) }

// choose selects the problems of some names, or without names the usual ones.
func (r *request) choose(names []string) (err error) {
	for _, name := range names {
		if isAmong(r.known, name) {
			continue
		}
		if r.access == measuring {
			return unknownProblem(name, r.known, nil)
		}
		r.imported = append(r.imported, name)
	}
	for _, p := range r.known {
		named := slices.ContainsFunc(names, func(name string) bool { return selects(name, p) })
		if named || len(names) == 0 && !p.Optional {
			r.problems = append(r.problems, p)
		}
	}
	r.Fixed = asDeclared(r.problems, r.Fixed)
	if r.problems, err = r.restrict(r.problems); err != nil {
		return err
	}
	for _, p := range r.problems {
		if r.access != reading && isLibrary(p) && (r.Runs > 0 || r.Jobs > 1) {
			return fmt.Errorf("runs and jobs are for programs and your own problems; %s is built in, and takes a budget", p.Name)
		}
		if _, err := campaign.CoresPerJob(p, r.env().Processors, r.Jobs); err != nil {
			return err
		}
	}
	if len(r.problems)+len(r.imported) == 0 {
		return errors.New("the options leave no problem to work on")
	}
	return nil
}

// asDeclared gives fixed values the kinds of their parameters: 3.10 may be a name or a number.
func asDeclared(problems []*problem.Problem, fixed problem.Values) problem.Values {
	for _, p := range problems {
		for _, q := range p.Parameters {
			given := fixed.Get(q.Name)
			if v, err := spec.ParseValue(q.Field, written.Text(given)); err == nil && v.Kind() != 0 && given.Kind() != 0 {
				fixed = fixed.With(q.Name, v)
			}
		}
	}
	return fixed
}

// defaultBudget returns the usual one, or more if that would leave optional
// problems less than their due.
func defaultBudget(problems []*problem.Problem, a access) time.Duration {
	if a == validating {
		return usage.ValidationBudget
	}
	var usual, optional time.Duration
	for _, p := range problems {
		if p.Optional {
			optional += optionalBudget
		} else {
			usual = usage.Budget
		}
	}
	return max(usage.Budget, usual+optional)
}

// restrict leaves out the problems that lack the suite or all the algorithms,
// and refuses a name that none of them knows.
func (o *Options) restrict(problems []*problem.Problem) ([]*problem.Problem, error) {
	var kept []*problem.Problem
	var algorithms, parameters, suites []string
	for _, p := range problems {
		var own []string
		for _, q := range p.Parameters {
			parameters = append(parameters, q.Name)
			if q.Name == problem.AlgorithmParameter {
				own = q.Values
			}
		}
		algorithms, suites = append(algorithms, own...), append(suites, p.Suites...)
		if o.Suite != "" && !slices.Contains(p.Suites, o.Suite) ||
			len(o.Algorithms) > 0 && !slices.ContainsFunc(own, func(a string) bool { return slices.Contains(o.Algorithms, a) }) {
			continue
		}
		if _, err := table.NewSpace(p, o.Algorithms, o.Fixed); err != nil {
			return nil, err
		}
		kept = append(kept, p)
	}
	var fixed []string
	for name := range o.Fixed.All() {
		fixed = append(fixed, name)
	}
	return kept, errors.Join(
		among("algorithm", o.Algorithms, algorithms),
		among("parameter", fixed, parameters),
		among("suite", strings.Fields(o.Suite), suites))
}

func among(what string, given, known []string) error {
	for _, name := range given {
		if !slices.Contains(known, name) {
			return unknown(what, name, slices.Compact(slices.Sorted(slices.Values(known))))
		}
	}
	return nil
}

// unknown returns the error for a wrong name, with the right one if it is near, and
// else with all of them.
func unknown(what, name string, known []string) error {
	hint := spec.Suggest(name, known)
	if len(known) > 0 && !strings.HasSuffix(hint, "?") {
		hint = "; there are " + strings.Join(known, ", ")
	}
	return usage.Errorf("there is no %s %q%s", what, name, hint)
}

// unknownProblem is unknown for a name that is neither a problem's or its group's,
// nor that of one in the database.
func unknownProblem(name string, problems []*problem.Problem, inDatabase []db.Summary) error {
	var known []string
	for _, p := range problems {
		known = append(known, p.Name, p.Group)
	}
	for _, p := range inDatabase {
		known = append(known, p.Problem)
	}
	known = slices.DeleteFunc(known, func(other string) bool { return other == "" || other == name })
	return unknown("problem", name, slices.Compact(slices.Sorted(slices.Values(known))))
}

// selects reports whether a name is a problem's, its group's or "all". Where a group
// is named after a problem, "only:" before that name leaves the others out.
func selects(name string, p *problem.Problem) bool {
	return name == "all" || name == p.Name || name == p.Group || name == "only:"+p.Name
}

// isAmong reports whether a name selects among the problems.
func isAmong(problems []*problem.Problem, name string) bool {
	return name == "all" || slices.ContainsFunc(problems, func(p *problem.Problem) bool { return selects(name, p) })
}

// on returns the request to read the measurements of any host.
func (r request) on(host hostinfo.Host) *request {
	r.host, r.access = host, reading
	return &r
}

// limit returns the end of a step that may go on until a share of the budget is spent.
func (r *request) limit(share float64) limit {
	const never = 10 * 365 * 24 * time.Hour
	budget := r.Budget
	if r.untimed {
		budget = never
	}
	after := func(share float64) time.Time { return r.start.Add(time.Duration(share * float64(budget))) }
	return limit{until: after(share), latest: after(max(share, unvalidatedShare)), budget: r.Budget, runs: r.Runs}
}

// checkFolders finds out before measuring whether the predictors can be written.
func (r *request) checkFolders() error {
	if r.NoGenerate {
		return nil
	}
	return emit.Check(r.destination(), r.problems)
}

func (r *request) destination() emit.Destination {
	return emit.Destination{Place: r.place, Out: r.Out, Database: r.DB}
}

// memory returns what the measuring process may hold. With this process, a run
// stays within half of what is available.
func (r *request) memory() int64 {
	const assumed, own = 2 << 30, 128 << 20
	half := cmp.Or(r.host.AvailableMemory, assumed) / 2
	return half - min(own, half/3)
}

// hostFor returns the host as a problem's runs find it: with the cores that each may
// use, unless the problem knows those as an attribute.
func (r *request) hostFor(p *problem.Problem) hostinfo.Host {
	host := r.host
	if isLibrary(p) {
		return host
	}
	host.UsableCores = r.env().Processors
	if r.access != reading {
		host.UsableCores, _ = campaign.CoresPerJob(p, host.UsableCores, r.Jobs) // choose has checked it
	}
	return host
}

// env returns what the problems are offered. One input gets half the measuring
// process's memory, since the one before it may not be collected yet.
func (r *request) env() problem.Env {
	h := r.host
	return problem.Env{
		Processors: min(h.UsableCores, runtime.GOMAXPROCS(0)), Memory: r.memory() / 2,
		L1: cmp.Or(h.L1, 32<<10), L2: cmp.Or(h.L2, 512<<10), L3: cmp.Or(h.L3, max(h.L2, 8<<20)),
		Jobs: r.Jobs, Launcher: r.Launcher, Ranks: r.Ranks,
	}
}
