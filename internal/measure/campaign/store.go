package campaign

import (
	"math"
	"slices"
	"strings"
	"time"

	"github.com/attune/attune/db"
	"github.com/attune/attune/hostinfo"
	measure "github.com/attune/attune/internal/measure/worker"
	"github.com/attune/attune/internal/table/tabular"
	"github.com/attune/attune/model"
	"github.com/attune/attune/problem"
)

// flushEvery bounds the finished measurements that a killed process loses.
const flushEvery = time.Second

// HostKey names the kind of machine whose measurements may be mixed: the same
// hardware, with the same vector instructions switched off.
func HostKey(h hostinfo.Host) string {
	return strings.Join(append([]string{h.Fingerprint}, h.VectorOff...), "-")
}

// FromDataset returns the history that a dataset holds, and the number of
// measurements left out as made with other code. Those made with other vector
// instructions are of another kind of host, and are left out without counting.
func FromDataset(space *Space, data *db.Dataset, host hostinfo.Host) (h *History, stale int) {
	p := space.Problem
	texts, revisions := make([]string, len(data.Configurations)), make([]int, len(data.Configurations))
	for i, c := range data.Configurations {
		if p.Check(c) == nil {
			c = p.Complete(c)
			texts[i], revisions[i] = c.String(), revisionOf(p, c)
		}
	}
	match := translate(tabular.Columns(&p.Spec), tabular.Columns(&data.Spec))
	observations := make([]*Observation, len(data.Inputs))
	for _, m := range data.Measurements {
		if !slices.Equal(data.Runs[m.Run].Environment.VectorOff, host.VectorOff) {
			continue
		}
		text := texts[m.Configuration]
		if text == "" || m.Revision != revisions[m.Configuration] {
			stale++
			continue
		}
		if observations[m.Input] == nil {
			in := data.Inputs[m.Input]
			observations[m.Input] = &Observation{
				Input: in.Input, Role: in.Role, Results: map[string]*measure.Result{},
				Attributes: match.apply(measure.Attributes{Values: in.Values, Costs: in.Costs}),
			}
		}
		r := &measure.Result{Status: m.Status, Message: m.Message}
		if !m.Status.Failed() && !math.IsNaN(m.Fitness) {
			r.Fitness, r.Accuracy = []float64{m.Fitness}, []float64{m.Accuracy}
		}
		results := observations[m.Input].Results
		results[text] = space.joined(results[text], r)
	}
	h = &History{Space: space, Host: HostKey(host), roles: map[inputKey]problem.Role{}}
	if space.listed() {
		for _, in := range data.Inputs {
			h.roles[keyOf(in.Input)] = in.Role
		}
	}
	for _, o := range observations {
		if o != nil {
			h.Add(o)
		}
	}
	for _, l := range data.Landmarks {
		if p.Check(l.Configuration) == nil {
			h.Landmarks = append(h.Landmarks, Landmark{p.Complete(l.Configuration).String(), l.Kept})
		}
	}
	return h, stale + data.Retired
}

// A translation finds today's columns among stored ones, which may be older.
type translation []struct {
	from  int // -1 if the column was not stored
	codes []float64
}

// translate matches columns by name and level, and enum values by name.
func translate(now, then []model.Attribute) translation {
	t := make(translation, len(now))
	for i, column := range now {
		t[i].from = slices.IndexFunc(then, func(a model.Attribute) bool {
			return a.Name == column.Name && a.Level == column.Level && a.Kind == column.Kind
		})
		if t[i].from >= 0 {
			for _, name := range then[t[i].from].Values {
				t[i].codes = append(t[i].codes, problem.Field{Values: column.Values}.Number(problem.EnumValue(name)))
			}
		}
	}
	return t
}

func (t translation) apply(stored measure.Attributes) measure.Attributes {
	a := measure.Attributes{Values: make([]float64, len(t)), Costs: make([]float64, len(t))}
	for i, column := range t {
		if a.Values[i] = math.NaN(); column.from < 0 {
			continue
		}
		a.Costs[i] = stored.Costs[column.from]
		if v := stored.Values[column.from]; column.codes == nil {
			a.Values[i] = v
		} else if v >= 0 && v < float64(len(column.codes)) {
			a.Values[i] = column.codes[int(v)]
		}
	}
	return a
}

// A Store is a Recorder that writes to the database. It writes between runs,
// never during one, so that it does not disturb a timing.
type Store struct {
	DB      *db.DB
	Run     db.Run
	Problem *problem.Problem
	// Notify, if set, is called after each observation.
	Notify func()

	waiting []db.Record
	flushed time.Time
	// racing is the observation that is queued in part: so many rows of each
	// configuration and status.
	racing *Observation
	queued map[rowKind]int
}

type rowKind struct {
	configuration string
	status        problem.Status
}

// Racing writes what a race has measured so far, once it has gone on past the
// time at which the queue was due.
func (s *Store) Racing(soFar func() *Observation) error {
	if time.Since(s.flushed) < flushEvery*5/4 {
		return nil
	}
	s.waiting = append(s.waiting, s.record(soFar()))
	return s.Flush()
}

// Observed queues an observation, and writes the queue if it is due.
func (s *Store) Observed(o *Observation) error {
	s.waiting = append(s.waiting, s.record(o))
	if s.Notify != nil {
		s.Notify()
	}
	if time.Since(s.flushed) < flushEvery {
		return nil
	}
	return s.Flush()
}

// Flush writes what is queued.
func (s *Store) Flush() error {
	waiting := s.waiting
	s.waiting, s.flushed = nil, time.Now()
	if len(waiting) == 0 {
		return nil
	}
	return s.DB.Add(s.Run, waiting...)
}

// Landmarked writes the landmarks.
func (s *Store) Landmarked(landmarks []Landmark) error {
	stored := make([]db.Landmark, len(landmarks))
	for i, l := range landmarks {
		stored[i] = db.Landmark{Configuration: parsed(l.Configuration), Kept: l.Kept}
	}
	return s.DB.SetLandmarks(s.Run, stored)
}

// record returns what is not yet queued of o.
func (s *Store) record(o *Observation) db.Record {
	if s.racing != o {
		s.racing, s.queued = o, map[rowKind]int{}
	}
	p := s.Problem
	record := db.Record{Input: o.Input, Role: o.Role}
	for i, r := range p.Readings() {
		a := p.Attributes[r.Attribute]
		record.Readings = append(record.Readings, db.Reading{Attribute: a.Name, Level: r.Level, Value: a.Value(o.Values[i]), Cost: o.Costs[i]})
	}
	for text, r := range o.Results {
		c := parsed(text)
		result := db.Result{Configuration: c, Revision: revisionOf(p, c), Status: r.Status, Message: r.Message}
		kind := rowKind{text, r.Status}
		before := s.queued[kind]
		if s.queued[kind] = max(1, len(r.Fitness)); len(r.Fitness) == 0 && before == 0 {
			record.Results = append(record.Results, result)
		}
		for i := before; i < len(r.Fitness); i++ {
			result.Fitness, result.Accuracy = r.Fitness[i], nil
			if p.Accuracy != nil && r.Status == problem.OK {
				result.Accuracy = &r.Accuracy[i]
			}
			record.Results = append(record.Results, result)
		}
	}
	return record
}
