package table

import (
	"errors"
	"math"
	"slices"
	"strings"

	"github.com/attune/attune/db"
	"github.com/attune/attune/hostinfo"
	"github.com/attune/attune/internal/measure/worker"
	"github.com/attune/attune/internal/table/tabular"
	"github.com/attune/attune/model"
	"github.com/attune/attune/problem"
)

// HostKey names the kind of machine whose measurements may be mixed: the same
// hardware, with the same vector instructions switched off.
func HostKey(h hostinfo.Host) string {
	return strings.Join(append([]string{h.Fingerprint}, h.VectorOff...), "-")
}

// Load returns the history that a database holds for a host, and the number of
// measurements left out as made with other code.
func Load(d *db.DB, space *Space, host hostinfo.Host) (h *History, stale int, err error) {
	data, err := d.Load(space.Problem.Name, host.Fingerprint)
	if errors.Is(err, db.ErrNotFound) {
		data, err = new(db.Dataset), nil
	}
	if err != nil {
		return nil, 0, err
	}
	h, stale = FromDataset(space, data, host)
	if h.Dear() {
		err = h.LoadElsewhere(d, host)
	}
	return h, stale, err
}

// LoadNearest is Load for a step that trains on nothing new. Where the host has no
// measurements on its present number of cores, it takes those on the latest.
func LoadNearest(d *db.DB, space *Space, host hostinfo.Host) (h *History, stale int, err error) {
	h, stale, err = Load(d, space, host)
	if err != nil || len(h.Training) > 0 || h.otherCores == 0 {
		return h, stale, err
	}
	host.UsableCores = h.otherCores
	return Load(d, space, host)
}

// sameMeans reports whether a run had the instructions and the cores that a host has
// now, as far as they matter.
func (s *Space) sameMeans(then hostinfo.Environment, now hostinfo.Host) bool {
	return slices.Equal(then.VectorOff, now.VectorOff) && (s.CountsCores || then.UsableCores == now.UsableCores)
}

// FromDataset is Load for what was read already. Measurements made with other
// vector instructions or cores are left out, and do not count as stale.
func FromDataset(space *Space, data *db.Dataset, host hostinfo.Host) (h *History, stale int) {
	h = &History{Space: space, Host: HostKey(host), roles: map[InputKey]problem.Role{}}
	configurations, revisions := make([]*Configuration, len(data.Configurations)), make([]int, len(data.Configurations))
	for i, values := range data.Configurations {
		if c := space.stored(values); c != nil {
			configurations[i], revisions[i] = c, space.Revision(c)
		}
	}
	match := translate(tabular.Columns(&space.Problem.Spec), tabular.Columns(&data.Spec))
	observations := make([]*Observation, len(data.Inputs))
	for _, m := range data.Measurements {
		run := &data.Runs[m.Run]
		if !slices.Equal(run.Environment.VectorOff, host.VectorOff) {
			continue
		}
		c := configurations[m.Configuration]
		if c == nil || m.Revision != revisions[m.Configuration] {
			stale++
			continue
		}
		in := &data.Inputs[m.Input]
		if !space.sameMeans(run.Environment, host) {
			if in.Role == problem.Training {
				h.otherCores = run.Environment.UsableCores
			}
			continue
		}
		if in.Role == problem.Training {
			h.Slow = run.Settings.Slow
		}
		if observations[m.Input] == nil {
			observations[m.Input] = h.file(in.Input, in.Role)
			observations[m.Input].Attributes = match.apply(worker.Attributes{Values: in.Values, Costs: in.Costs})
		}
		h.addResult(observations[m.Input], c, resultOf(m))
	}
	if !space.Draws {
		for _, in := range data.Inputs {
			h.roles[KeyOf(in.Input)] = in.Role
		}
	}
	for _, l := range data.Landmarks {
		if c := space.stored(l.Configuration); c != nil {
			h.Landmarks = append(h.Landmarks, Landmark{c, l.Kept})
		}
	}
	return h, stale + data.Retired
}

func resultOf(m db.Measurement) *worker.Result {
	r := &worker.Result{Status: m.Status, Message: m.Message}
	if !m.Status.Failed() && !math.IsNaN(m.Fitness) {
		r.Fitness, r.Accuracy = []float64{m.Fitness}, []float64{m.Accuracy}
	}
	return r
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

func (t translation) apply(stored worker.Attributes) worker.Attributes {
	a := worker.Attributes{Values: make([]float64, len(t)), Costs: make([]float64, len(t))}
	for i, column := range t {
		a.Values[i] = math.NaN()
		if column.from < 0 {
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
