package table

import (
	"bytes"
	"compress/gzip"
	"encoding/json"
	"fmt"
	"io"
	"math"
	"slices"
	"strconv"

	"github.com/attune/attune/internal/measure/worker"
	"github.com/attune/attune/internal/run/finite"
	"github.com/attune/attune/internal/table/tabular"
	"github.com/attune/attune/model"
	"github.com/attune/attune/problem"
)

const (
	snapshotVersion = 1
	maxSnapshot     = 64 << 20 // bytes, unpacked

	// A slowdown is stored as round(slowdownSteps · ln slowdown), or as one of
	// two marks.
	slowdownSteps = 200
	notApplicable = -1
	notMeasured   = -2
)

// A Snapshot is a timed problem's table in a small file: gzipped JSON with
// rounded numbers. The library ships one for each problem. Its shipped
// predictor is learned from it, and an install starts from it.
type Snapshot struct {
	Version int    `json:"version"`
	Problem string `json:"problem"`
	// Host is the fingerprint of the machine that measured. CPU and Hardware
	// describe it, as in a model's provenance.
	Host           string                  `json:"host"`
	CPU            string                  `json:"cpu"`
	Hardware       string                  `json:"hardware,omitempty"`
	Attributes     []model.Attribute       `json:"attributes"`
	Configurations []snapshotConfiguration `json:"configurations"`
	Rows           []snapshotRow           `json:"rows"`

	configurations []*Configuration
	observations   []*Observation
}

type snapshotConfiguration struct {
	Text     string `json:"text"`
	Revision int    `json:"revision"`
}

type snapshotRow struct {
	Group  int        `json:"group"`
	Size   int64      `json:"size"`
	Values []*float64 `json:"values"` // null if missing
	// Costs and Best are in nanoseconds.
	Costs     []float64 `json:"costs"`
	Best      float64   `json:"best"`
	Slowdowns []int     `json:"slowdowns"`
	// Shortfalls holds by how much each result misses the accuracy threshold.
	// It is empty if none does.
	Shortfalls []float64 `json:"shortfalls,omitempty"`
}

// coarseCost returns seconds as nanoseconds, to within 9%: what an attribute
// costs varies by more than that from one call to the next.
func coarseCost(seconds float64) float64 {
	const steps = 6
	return math.Round(math.Exp(math.Round(steps*math.Log(max(seconds, 0)*1e9)) / steps))
}

// coarseSlowdown returns a slowdown in steps, to within 0.5% near the best and
// less exactly further from it. It is never one of the marks. Only a result that
// is not accurate enough can lie below the best.
func coarseSlowdown(slowdown float64) int {
	steps := slowdownSteps * math.Log(min(max(slowdown, 1e-9), 1e9))
	grid := 50.0
	switch far := math.Abs(steps); {
	case steps >= 0 && far < 30:
		grid = 2
	case far < 90:
		grid = 6
	case far < 280:
		grid = 20
	}
	return int(grid * math.Round(steps/grid))
}

// Snapshot returns the file of h's table. Where that has more rows than most,
// the fullest size classes are thinned.
func (h *History) Snapshot(cpu, hardware string, most int) ([]byte, error) {
	p := h.Space.Problem
	if p.Fitness != problem.Time {
		return nil, fmt.Errorf("problem %q: only a problem whose fitness is time has a snapshot", p.Name)
	}
	entries := h.entries()
	columns := h.columns(entries)
	t := h.Space.tabulate(entries, columns)
	s := Snapshot{Version: snapshotVersion, Problem: p.Name, Host: h.Host, CPU: cpu, Hardware: hardware, Attributes: t.Attributes}
	for _, c := range columns {
		s.Configurations = append(s.Configurations, snapshotConfiguration{c.text, h.Space.Revision(c)})
	}
	groups := map[string]int{}
	for _, i := range thinned(entries, most) {
		row := &t.Rows[i]
		if _, ok := groups[row.Group]; !ok {
			groups[row.Group] = len(groups)
		}
		best := h.Space.Best(entries[i].Observation)
		out := snapshotRow{Group: groups[row.Group], Size: entries[i].Input.Size, Best: finite.Round(best*1e9, 3)}
		for j, v := range row.Values {
			out.Values, out.Costs = append(out.Values, nil), append(out.Costs, coarseCost(row.Costs[j]))
			if v != math.Trunc(v) {
				v = finite.Round(v, 3)
			}
			if finite.Is(v) {
				out.Values[j] = &v
			}
		}
		for _, cost := range row.Fitness {
			steps := coarseSlowdown(cost / best)
			if math.IsInf(cost, 1) {
				steps = notApplicable
			} else if math.IsNaN(cost) {
				steps = notMeasured
			}
			out.Slowdowns = append(out.Slowdowns, steps)
		}
		out.Shortfalls = shortfalls(p.Accuracy, row.Accuracy)
		s.Rows = append(s.Rows, out)
	}
	var file bytes.Buffer
	packer, _ := gzip.NewWriterLevel(&file, gzip.BestCompression) // the level is valid
	if err := json.NewEncoder(packer).Encode(s); err != nil {
		return nil, err
	}
	err := packer.Close()
	return file.Bytes(), err
}

func shortfalls(goal *problem.Accuracy, accuracies []float64) []float64 {
	var all []float64
	for i, a := range accuracies {
		if a < goal.Threshold {
			if all == nil {
				all = make([]float64, len(accuracies))
			}
			all[i] = finite.Round(min(goal.Threshold-a, 1e9), 2)
		}
	}
	return all
}

// thinned returns the indices of up to most entries: the latest of each size
// class, since those were measured with the most landmarks.
func thinned(entries []Entry, most int) []int {
	byClass := map[int][]int{}
	for i, e := range entries {
		byClass[ClassOf(e.Input.Size)] = append(byClass[ClassOf(e.Input.Size)], i)
	}
	var kept []int
	for depth := 1; ; depth++ {
		var layer []int
		for _, indices := range byClass {
			if depth <= len(indices) {
				layer = append(layer, indices[len(indices)-depth])
			}
		}
		if len(layer) == 0 || len(kept)+len(layer) > most {
			slices.Sort(kept)
			return kept
		}
		kept = append(kept, layer...)
	}
}

// ReadSnapshot reads a snapshot as it applies to the problem today. It leaves
// out configurations that are gone or were measured at another revision.
func ReadSnapshot(space *Space, file []byte) (*Snapshot, error) {
	p := space.Problem
	fail := func(err error) (*Snapshot, error) {
		return nil, fmt.Errorf("the shipped measurements of %q: %w", p.Name, err)
	}
	unpacker, err := gzip.NewReader(bytes.NewReader(file))
	if err != nil {
		return fail(err)
	}
	s := new(Snapshot)
	if err := json.NewDecoder(io.LimitReader(unpacker, maxSnapshot)).Decode(s); err != nil {
		return fail(err)
	}
	if s.Version != snapshotVersion || s.Problem != p.Name {
		return fail(fmt.Errorf("they are of %q in format %d, and not in format %d", s.Problem, s.Version, snapshotVersion))
	}
	columns := make([]*Configuration, len(s.Configurations))
	for i, stored := range s.Configurations {
		values, err := problem.ParseValues(stored.Text)
		if err != nil {
			return fail(err)
		}
		if c := space.stored(values); c != nil && space.Revision(c) == stored.Revision {
			columns[i], s.configurations = c, append(s.configurations, c)
		}
	}
	match := translate(tabular.Columns(&p.Spec), s.Attributes)
	for i, row := range s.Rows {
		if len(row.Values) != len(s.Attributes) || len(row.Costs) != len(s.Attributes) || len(row.Slowdowns) != len(columns) || row.Best <= 0 ||
			row.Shortfalls != nil && len(row.Shortfalls) != len(columns) {
			return fail(fmt.Errorf("row %d does not match the attributes and configurations", i+1))
		}
		s.observations = append(s.observations, s.observation(i, match, columns, p.Accuracy))
	}
	s.Configurations, s.Rows = nil, nil
	return s, nil
}

// observation returns a row in terms of today's columns.
func (s *Snapshot) observation(i int, match translation, columns []*Configuration, goal *problem.Accuracy) *Observation {
	row := s.Rows[i]
	o := &Observation{
		Input:   problem.Input{Size: row.Size, Seed: uint64(i), Source: "shipped " + strconv.Itoa(row.Group)},
		Results: map[*Configuration]*worker.Result{},
	}
	stored := worker.Attributes{}
	for j, v := range row.Values {
		stored.Values, stored.Costs = append(stored.Values, math.NaN()), append(stored.Costs, row.Costs[j]/1e9)
		if v != nil {
			stored.Values[j] = *v
		}
	}
	o.Attributes = match.apply(stored)
	for j, steps := range row.Slowdowns {
		switch {
		case columns[j] == nil || steps == notMeasured:
		case steps == notApplicable:
			o.Results[columns[j]] = &worker.Result{Status: problem.NotApplicable}
		default:
			r := &worker.Result{Fitness: []float64{row.Best / 1e9 * math.Exp(float64(steps)/slowdownSteps)}}
			o.Results[columns[j]] = r
			if goal != nil {
				r.Accuracy = []float64{goal.Threshold}
				if row.Shortfalls != nil {
					r.Accuracy[0] -= row.Shortfalls[j]
				}
			}
		}
	}
	return o
}

// History returns a history whose only training inputs are the snapshot's.
func (s *Snapshot) History(space *Space) *History {
	space.SetDefaults(space.HeldIn(s.configurations))
	h := &History{Space: space, Host: s.Host, Training: s.observations}
	for _, c := range s.configurations {
		h.Landmarks = append(h.Landmarks, Landmark{c, true})
	}
	return h
}
