package aslib

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/attune/attune/db"
	"github.com/attune/attune/internal/run/finite"
	"github.com/attune/attune/model"
	"github.com/attune/attune/problem"
)

func (r *reader) readRuns() error {
	s, err := readSheet(r.dir, runsFile)
	if err != nil {
		return err
	}
	algorithm, errAlgorithm := s.column("algorithm")
	status, errStatus := s.column("runstatus")
	value, errValue := s.numericColumn(r.measure)
	if err := cmp.Or(errAlgorithm, errStatus, errValue); err != nil {
		return err
	}
	if len(s.Rows) == 0 {
		return fmt.Errorf("%s: there are no runs", s.path)
	}
	configurations := map[string]problem.Configuration{}
	for row, cells := range s.Rows {
		name := s.Text(row, algorithm)
		if name == "" {
			return s.errorf(row, "the algorithm is missing")
		}
		if _, ok := configurations[name]; !ok {
			if len(configurations) == model.MaxConfigurations {
				return s.errorf(row, "more than the limit of %d algorithms", model.MaxConfigurations)
			}
			configurations[name] = problem.Configuration{}.WithEnum(problem.AlgorithmParameter, name)
		}
		result, err := r.result(cells[value], s.Text(row, status))
		if err != nil {
			return s.errorf(row, "%v", err)
		}
		result.Configuration = configurations[name]
		i, ok := r.instances[s.instance(row)]
		if !ok {
			i = len(r.Records)
			r.instances[s.instance(row)] = i
			r.Records = append(r.Records, db.Record{Input: problem.Input{Name: s.instance(row)}})
		}
		r.Records[i].Results = append(r.Records[i].Results, result)
	}
	r.describe(slices.Sorted(maps.Keys(configurations)))
	if err := sortRuns(r.Records, r.Spec.Parameters[0].Values); err != nil {
		return fmt.Errorf("%s: %w", s.path, err)
	}
	for i, record := range r.Records {
		r.instances[record.Name] = i
	}
	return nil
}

// statuses are those that ASlib defines. Any other may well mean success.
var statuses = []string{"ok", "timeout", "memout", "not_applicable", "crash", "other"}

// result turns a run's performance and status into a result.
func (r *reader) result(value float64, status string) (db.Result, error) {
	switch ok := strings.EqualFold(status, "ok"); {
	case status == "":
		return db.Result{}, errors.New("the runstatus is missing")
	case !slices.Contains(statuses, strings.ToLower(status)):
		return db.Result{}, fmt.Errorf("the runstatus is %.40q, not one of %s", status, strings.Join(statuses, ", "))
	case ok && !finite.Is(value), ok && r.isRuntime && value < 0:
		return db.Result{}, fmt.Errorf("the run is ok, but its %s is %v", r.measure, value)
	case ok:
		return db.Result{Fitness: value}, nil
	case r.isRuntime:
		// Crashes too: they count against one instance, not against the algorithm.
		return db.Result{Status: problem.CutOff, Fitness: penalty * r.cutoff, Message: status}, nil
	case finite.Is(value): // the quality that it had reached
		return db.Result{Fitness: value, Message: status}, nil
	}
	return db.Result{Status: problem.Crashed, Message: status}, nil
}

func (r *reader) describe(algorithms []string) {
	r.Spec.Parameters = []problem.Parameter{{
		Field:   problem.Field{Name: problem.AlgorithmParameter, Kind: problem.Enum, Values: algorithms},
		Primary: true,
	}}
	r.Spec.Fitness = problem.Fitness{Name: r.measure}
	if r.isRuntime {
		r.Spec.Fitness, r.TimeLimit = problem.Fitness{Name: "PAR10", Unit: "s"}, r.cutoff
	} else if r.maximise {
		r.Spec.Fitness.Goal = problem.Maximise
	}
}

// sortRuns orders instances and runs by name, so that nothing depends on the
// order of the file, and checks that every algorithm ran on every instance.
func sortRuns(records []db.Record, algorithms []string) error {
	compare := func(a db.Result, name string) int {
		return strings.Compare(a.Configuration.Enum(problem.AlgorithmParameter), name)
	}
	slices.SortFunc(records, func(a, b db.Record) int { return strings.Compare(a.Name, b.Name) })
	for _, record := range records {
		slices.SortStableFunc(record.Results, func(a, b db.Result) int {
			return compare(a, b.Configuration.Enum(problem.AlgorithmParameter))
		})
		for _, name := range algorithms {
			if _, ok := slices.BinarySearchFunc(record.Results, name, compare); !ok {
				return fmt.Errorf("there is no run of algorithm %q on instance %q", name, record.Name)
			}
		}
	}
	return nil
}
