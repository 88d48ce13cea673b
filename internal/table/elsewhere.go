package table

import (
	"cmp"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strconv"

	"github.com/attune/attune/db"
	"github.com/attune/attune/hostinfo"
	"github.com/attune/attune/internal/measure/bayes"
	"github.com/attune/attune/problem"
)

// mostFromElsewhere bounds the runs that are taken from one other source.
const mostFromElsewhere = 2000

// LoadElsewhere gives the model of a dear problem a start: the runs of the problem
// on other hosts or on another number of cores, and those of imported tables whose
// parameters it has. None of them counts as measured here.
func (h *History) LoadElsewhere(d *db.DB, host hostinfo.Host) error {
	stored, err := d.Problems()
	if err != nil {
		return err
	}
	h.elsewhere, h.modelled = nil, nil
	for _, summary := range stored {
		if summary.Measurements == 0 || !summary.Imported && summary.Problem != h.Space.Problem.Name {
			continue
		}
		data, err := d.Load(summary.Problem, summary.Host)
		if err != nil {
			return err
		}
		h.elsewhere = append(h.elsewhere, h.Space.runsElsewhere(data, host)...)
	}
	return nil
}

func (s *Space) runsElsewhere(data *db.Dataset, host hostinfo.Host) []bayes.Result {
	p := s.Problem
	if data.Spec.Fitness.Goal != p.Fitness.Goal {
		return nil
	}
	var results []bayes.Result
	for _, m := range data.Measurements {
		run, in := data.Runs[m.Run], data.Inputs[m.Input]
		here := run.Host == host.Fingerprint && s.sameMeans(run.Environment, host)
		c, ok := s.adopted(data.Configurations[m.Configuration])
		if here || !ok || in.Role != problem.Training || !data.Imported && m.Revision != revisionOf(p, c) {
			continue
		}
		r := bayes.Result{
			Run:    bayes.Run{Input: bayes.Input{ID: modelID(in.Input)}, Configuration: c},
			Status: m.Status, Fitness: m.Fitness, Accuracy: m.Accuracy,
			Source: fmt.Sprint(data.Spec.Name, run.Host, run.Environment.UsableCores, run.Environment.VectorOff),
		}
		for i, reading := range data.Spec.Readings() {
			theirs := data.Spec.Attributes[reading.Attribute]
			if k := slices.IndexFunc(p.Attributes, func(a problem.Attribute) bool { return a.Name == theirs.Name }); k >= 0 {
				r.Input.Attributes = r.Input.Attributes.With(theirs.Name, converted(theirs.Value(in.Values[i]), p.Attributes[k].Field))
			}
		}
		if p.Accuracy != nil && math.IsNaN(r.Accuracy) {
			continue
		}
		results = append(results, r)
	}
	if len(results) > mostFromElsewhere {
		rand.New(rand.NewPCG(1, 1)).Shuffle(len(results), func(i, j int) { results[i], results[j] = results[j], results[i] })
		results = results[:mostFromElsewhere]
	}
	return results
}

// adopted returns another source's configuration as one of the problem, or false
// if that lacks one of its parameters or values.
func (s *Space) adopted(theirs problem.Configuration) (problem.Configuration, bool) {
	var c problem.Configuration
	for _, q := range s.Problem.Parameters {
		c = c.With(q.Name, converted(theirs.Get(q.Name), q.Field))
	}
	return s.Problem.Complete(c), c.Len() == theirs.Len() && s.Problem.Check(c) == nil
}

// converted returns the value of a field that is written like v, or none. What is a
// number in a table may be one of a list in a spec.
func converted(v problem.Value, f problem.Field) problem.Value {
	if v.Kind() == 0 || v.Kind() == f.Kind {
		return v
	}
	text := cmp.Or(v.Enum(), v.String())
	x, err := strconv.ParseFloat(text, 64)
	switch {
	case f.Kind == problem.Enum:
		for _, name := range f.Values {
			if y, notNumber := strconv.ParseFloat(name, 64); name == text || err == nil && notNumber == nil && x == y {
				return problem.EnumValue(name)
			}
		}
	case err == nil && f.Value(x).Float() == x:
		return f.Value(x)
	}
	return problem.Value{}
}
