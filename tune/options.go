package tune

import (
	"cmp"
	"errors"
	"fmt"
	"runtime"
	"slices"
	"strings"
	"time"

	"github.com/attune/attune/db"
	train "github.com/attune/attune/internal/measure/campaign"
	"github.com/attune/attune/internal/source/program/spec"
	"github.com/attune/attune/learners"
	"github.com/attune/attune/problem"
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

// choose checks the options and makes a job for each problem that they select.
// It returns the names that can only be those of imported problems.
func (s *session) choose(problems []*problem.Problem) (imported []string, err error) {
	switch {
	case s.Budget != 0 && s.Budget < leastBudget:
		return nil, fmt.Errorf("the budget is %v; it must be at least %v", s.Budget, leastBudget)
	case s.Inputs < 0:
		return nil, fmt.Errorf("the number of inputs is %d; it cannot be negative", s.Inputs)
	case slices.ContainsFunc(s.Ranks, func(n int) bool { return n < 1 }):
		return nil, fmt.Errorf("the numbers of ranks are %v; each must be at least 1", s.Ranks)
	case s.Select != "" && s.Select != ByLoss && s.Select != ByAccuracy:
		return nil, fmt.Errorf("learners are selected by %q or %q, not by %q", ByLoss, ByAccuracy, s.Select)
	}
	if _, err := learners.ByName(s.Learners...); err != nil {
		return nil, err
	}
	all := slices.Contains(s.Problems, "all")
	for _, name := range s.Problems {
		if !isAmong(problems, name) {
			if s.access == measuring {
				return nil, unknownProblem(name, problems, nil)
			}
			imported = append(imported, name)
		}
	}
	problems = slices.DeleteFunc(slices.Clone(problems), func(p *problem.Problem) bool {
		if len(s.Problems) == 0 {
			return p.Optional && s.access != reading
		}
		return !all && !slices.Contains(s.Problems, p.Name) && !slices.Contains(s.Problems, p.Group)
	})
	if problems, err = s.restrict(problems); err != nil {
		return nil, err
	}
	for _, p := range problems {
		s.jobs = append(s.jobs, &job{problem: p, result: &ProblemResult{Name: p.Name, Group: p.Group, Fitness: p.Fitness.Name}})
	}
	if len(s.jobs)+len(imported) == 0 {
		return nil, errors.New("the options leave no problem to work on")
	}
	s.Budget = cmp.Or(s.Budget, s.defaultBudget())
	return imported, nil
}

// defaultBudget returns DefaultBudget, or more if that would leave optional
// problems less than their due.
func (s *session) defaultBudget() time.Duration {
	var usual, optional time.Duration
	for _, j := range s.jobs {
		if j.problem.Optional {
			optional += optionalBudget
		} else {
			usual = DefaultBudget
		}
	}
	return max(DefaultBudget, usual+optional)
}

// restrict leaves out the problems that lack the suite or all the algorithms,
// and refuses a name that none of them knows.
func (s *session) restrict(problems []*problem.Problem) ([]*problem.Problem, error) {
	var kept []*problem.Problem
	var algorithms, parameters, suites []string
	for _, p := range problems {
		var own []string
		for _, q := range p.Parameters {
			if parameters = append(parameters, q.Name); q.Name == problem.AlgorithmParameter {
				own = q.Values
			}
		}
		algorithms, suites = append(algorithms, own...), append(suites, p.Suites...)
		if s.Suite != "" && !slices.Contains(p.Suites, s.Suite) ||
			len(s.Algorithms) > 0 && !slices.ContainsFunc(own, func(a string) bool { return slices.Contains(s.Algorithms, a) }) {
			continue
		}
		if _, err := train.NewSpace(p, s.Algorithms, s.Fixed); err != nil {
			return nil, err
		}
		kept = append(kept, p)
	}
	var fixed []string
	for name := range s.Fixed.All() {
		fixed = append(fixed, name)
	}
	return kept, errors.Join(
		among("algorithm", s.Algorithms, algorithms),
		among("parameter", fixed, parameters),
		among("suite", strings.Fields(s.Suite), suites))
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

// isAmong reports whether a name selects among the problems.
func isAmong(problems []*problem.Problem, name string) bool {
	return name == "all" || slices.ContainsFunc(problems, func(p *problem.Problem) bool { return p.Name == name || p.Group == name })
}

// settle fixes a job's settings: the options, over those of the last run unless
// this is a new one.
func (s *session) settle(j *job) error {
	total := 0.0
	for _, other := range s.jobs {
		total += other.weight()
	}
	last := db.Settings{Budget: s.Budget, Effort: j.weight() * min(learningShare*s.Budget.Seconds()/total, mostEffort)}
	if s.access != measuring {
		if run, err := s.db.LastRun(j.problem.Name, s.host.Fingerprint); err == nil {
			last = run.Settings
		} else if !errors.Is(err, db.ErrNotFound) {
			return err
		}
	}
	j.settings = s.over(last)
	j.settings.Program = s.programs[j.problem.Name]
	return nil
}

func (o *Options) over(s db.Settings) db.Settings {
	if len(o.Algorithms) > 0 {
		s.Algorithms = o.Algorithms
	}
	if len(o.Learners) > 0 {
		s.Learners = o.Learners
	}
	if o.Fixed.Len() > 0 {
		s.Fixed = o.Fixed
	}
	s.Seed, s.InputLimit = cmp.Or(o.Seed, s.Seed), cmp.Or(o.Inputs, s.InputLimit)
	s.SelectBy, s.Suite = cmp.Or(string(o.Select), s.SelectBy), cmp.Or(o.Suite, s.Suite)
	s.NoSearch, s.NoActive, s.NoShipped = s.NoSearch || o.NoSearch, s.NoActive || o.NoActive, s.NoShipped || o.NoShipped
	return s
}

// memory returns what the measuring process may hold. With this process, a run
// stays within half of what is available.
func (s *session) memory() int64 {
	const assumed, own = 2 << 30, 128 << 20
	half := cmp.Or(s.host.AvailableMemory, assumed) / 2
	return half - min(own, half/3)
}

// env returns what the problems are offered. One input gets half the measuring
// process's memory, since the one before it may not be collected yet.
func (s *session) env() problem.Env {
	h := s.host
	return problem.Env{
		Processors: min(h.UsableCores, runtime.GOMAXPROCS(0)), Memory: s.memory() / 2,
		L1: cmp.Or(h.L1, 32<<10), L2: cmp.Or(h.L2, 512<<10), L3: cmp.Or(h.L3, max(h.L2, 8<<20)),
		Launcher: s.Launcher, Ranks: s.Ranks,
	}
}
