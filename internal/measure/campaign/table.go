package campaign

import (
	"math"
	"slices"

	measure "github.com/attune/attune/internal/measure/worker"
	"github.com/attune/attune/internal/table/tabular"
	"github.com/attune/attune/learners"
	"github.com/attune/attune/problem"
)

const (
	// stepSeconds is what one step of a prediction takes.
	stepSeconds = 1e-9
	// tolerance is the slowdown that cannot be told from noise.
	tolerance = 1.02
	// A configuration enters the table while it adds leastGain to the share of
	// the oracle, up to maxConfigurations.
	leastGain         = 0.0002
	maxConfigurations = 28
	// Shipped inputs from another kind of host stand in for a size class until
	// it has standIn inputs of its own, and weigh as much as those it lacks.
	standIn = 12
)

// An entry of the table is an observation with its weight, and with the
// slowdowns that its scout lets us estimate.
type tableEntry struct {
	*Observation
	weight    float64
	prior     bool
	slowdowns slowdowns
}

// entries returns the training inputs on which something ran, then the shipped
// ones that have a say.
func (h *History) entries() []tableEntry {
	entries := h.sinceLandmarks(h.Space.scouted(h.Training))
	count := map[int]float64{}
	for _, e := range entries {
		count[classOf(e.Input.Size)]++
	}
	if h.Prior != nil {
		shipped := h.Space.scouted(h.Prior.observations)
		shippedCount := map[int]float64{}
		for _, e := range shipped {
			shippedCount[classOf(e.Input.Size)]++
		}
		for _, e := range shipped {
			class := classOf(e.Input.Size)
			if e.prior = true; h.Prior.Host != h.Host {
				e.weight = min(1, (standIn-count[class])/shippedCount[class])
			}
			if e.weight > 0 {
				entries = append(entries, e)
			}
		}
	}
	// Dear classes have few inputs and matter as much as the cheap ones. Making
	// up for all of that would let single noisy inputs decide.
	total := map[int]float64{}
	for _, e := range entries {
		total[classOf(e.Input.Size)] += e.weight
	}
	sum := 0.0
	for i := range entries {
		entries[i].weight /= math.Sqrt(total[classOf(entries[i].Input.Size)])
		sum += entries[i].weight
	}
	for i := range entries {
		entries[i].weight *= float64(len(entries)) / sum
	}
	return entries
}

// scouted returns an entry for each observation on which something ran.
func (s *Space) scouted(observations []*Observation) []tableEntry {
	type key struct {
		seed uint64
		size int64
	}
	var entries []tableEntry
	known := map[key]slowdowns{} // a scout is measured before its input
	for _, o := range observations {
		if s.ran(o) {
			e := tableEntry{Observation: o, weight: 1}
			var scout slowdowns
			if !s.asTheyStand() {
				scout = known[key{o.Input.Seed, o.Input.Size / scoutFraction}]
			}
			e.slowdowns = s.slowdowns(o, scout)
			entries, known[key{o.Input.Seed, o.Input.Size}] = append(entries, e), e.slowdowns
		}
	}
	return entries
}

// ran reports whether some configuration of the space was measured on o.
func (s *Space) ran(o *Observation) bool {
	for text, r := range o.Results {
		if r.Status == problem.OK && s.admits(text) {
			return true
		}
	}
	return false
}

// paying returns the candidates that earn their place, in the order of what
// each adds to those before it.
func (h *History) paying(entries []tableEntry, candidates []string) []string {
	shares := make([][]float64, len(candidates))
	for c, text := range candidates {
		shares[c] = make([]float64, len(entries))
		for i, e := range entries {
			if r := e.Results[text]; h.Space.good(r) || r == nil && e.slowdowns[text] > 0 {
				shares[c][i] = min(1, tolerance/e.slowdowns[text])
			}
		}
	}
	var chosen []string
	reached := make([]float64, len(entries))
	for len(chosen) < maxConfigurations {
		best, bestGain := -1, leastGain*float64(len(entries))
		for c := range candidates {
			gain := 0.0
			for i, e := range entries {
				gain += e.weight * max(0, shares[c][i]-reached[i])
			}
			if gain > bestGain {
				best, bestGain = c, gain
			}
		}
		if best < 0 {
			break
		}
		chosen = append(chosen, candidates[best])
		for i := range reached {
			reached[i] = max(reached[i], shares[best][i])
		}
	}
	return chosen
}

// columns returns the configurations of the table. Where results can fall short
// of an accuracy, a slow one may be needed though it never wins, so all stay.
func (h *History) columns(entries []tableEntry) []string {
	candidates := h.candidates(false)
	chosen := h.paying(entries, candidates)
	for _, text := range candidates {
		needed := h.Space.Problem.Accuracy != nil || slices.Contains(h.Space.fallbacks, text) || text == h.Space.standard || len(candidates) <= trainingShortlist
		measured := slices.ContainsFunc(entries, func(e tableEntry) bool { return e.Results[text] != nil && e.Results[text].Status != problem.CutOff })
		if needed && measured && !slices.Contains(chosen, text) {
			chosen = append(chosen, text)
		}
	}
	return chosen
}

// Table returns what the learners learn from. Its configurations stand in the
// order of what each adds, and shipped inputs are marked as for training only.
func (h *History) Table() *learners.Table {
	t, _ := h.table()
	return t
}

func (h *History) table() (*learners.Table, []tableEntry) {
	p, entries := h.Space.Problem, h.entries()
	texts := h.columns(entries)
	t := &learners.Table{Problem: p.Name, Attributes: tabular.Columns(&p.Spec), Parameters: tabular.Parameters(&p.Spec), Relative: true}
	for _, text := range texts {
		t.Configurations = append(t.Configurations, tabular.Configuration(parsed(text)))
		if p.Terms != nil {
			t.Terms = append(t.Terms, tabular.Terms(t.Attributes, p.Terms(parsed(text))))
		}
	}
	if measure.Timed(p.Fitness) {
		t.StepCost = stepSeconds
	}
	if a := p.Accuracy; a != nil {
		t.Goal = &learners.Goal{Threshold: a.Threshold, Satisfaction: a.Satisfaction}
	}
	for _, e := range entries {
		row := h.row(e, texts)
		t.Relative = t.Relative && !slices.ContainsFunc(row.Fitness, func(x float64) bool { return x <= 0 })
		t.Rows = append(t.Rows, row)
	}
	if p.Fitness.Goal == problem.Maximise {
		invertRates(t)
	}
	return t, entries
}

func (h *History) row(e tableEntry, texts []string) learners.Row {
	p := h.Space.Problem
	row := learners.Row{Group: e.group(), Weight: e.weight, TrainOnly: e.prior, Values: e.Values}
	if measure.Timed(p.Fitness) {
		row.Costs = e.Costs
	}
	best := h.Space.best(e.Observation)
	for _, text := range texts {
		r := e.Results[text]
		row.Fitness = append(row.Fitness, e.estimate(h.Space, text, best))
		row.Censored = append(row.Censored, r != nil && r.Status == problem.CutOff)
		if p.Accuracy != nil {
			row.Accuracy = append(row.Accuracy, accuracy(r))
		}
	}
	return row
}

// estimate returns a configuration's cost as measured, or else as the scout
// suggests, or else NaN.
func (e tableEntry) estimate(s *Space, text string, best float64) float64 {
	if slowdown := e.slowdowns[text]; e.Results[text] == nil && slowdown > 0 && !math.IsInf(slowdown*best, 0) {
		return best * slowdown
	}
	return s.cost(e.Results[text])
}
