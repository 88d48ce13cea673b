package report

import (
	"math"
	"slices"
	"strings"

	"github.com/attune/attune/internal/lists"
	"github.com/attune/attune/internal/run/finite"
	"github.com/attune/attune/internal/table/rank"
	"github.com/attune/attune/model"
	"github.com/attune/attune/problem"
	"github.com/attune/attune/validate"
)

// A row is one input, with how each way of choosing did on it.
type row struct {
	Input
	*validate.Case
	sample *Sample
	// size is the case's, or else the attribute of that name, or 0.
	size                 float64
	oracle, ours, single run
	// best holds each algorithm's least cost, where it is accurate enough.
	best map[string]float64
}

// A run is a configuration on an input. Whole is its cost with the overhead of
// choosing it.
type run struct {
	configuration, algorithm string
	cost, whole              float64
	inaccurate               bool
}

// completed returns a copy of the sample with algorithms and landmarks, where
// its problem has none.
func (s *Sample) completed(m *model.Model) *Sample {
	if s == nil {
		return nil
	}
	whole, trial := *s, *s.Trial
	whole.Trial = &trial
	// The first enum parameter stands in for the algorithm.
	first := slices.IndexFunc(m.Parameters, func(p model.Parameter) bool { return p.Kind == model.Enum })
	if first >= 0 && len(m.Parameters) > 1 && slices.Equal(trial.Algorithms, s.Configurations) {
		trial.Algorithms = lists.Map(s.Configurations, func(text string) string {
			if values, err := problem.ParseValues(text); err == nil && values.Enum(m.Parameters[first].Name) != "" {
				return values.Enum(m.Parameters[first].Name)
			}
			return text
		})
	}
	if trial.Landmarks == nil {
		trial.Landmarks = byGain(trial.Cases, len(trial.Algorithms))
	}
	return &whole
}

// byGain returns some configurations, each of which adds most to those before it.
func byGain(cases []validate.Case, configurations int) []int {
	const most = 16
	shares := make([][]float64, configurations)
	for _, c := range cases {
		oracle := c.Oracle()
		for k := range shares {
			share := 0.0
			if finite.Is(c.Score[k]) && (c.Missed == nil || !c.Missed[k]) {
				share = validate.Share(c.Score[oracle], c.Score[k])
			}
			shares[k] = append(shares[k], share)
		}
	}
	return rank.Shortlist(shares, nil, most, 0)
}

// rows leaves out the inputs on which the predictor has no choice.
func (s *Sample) rows(m *model.Model) []row {
	if s == nil {
		return nil
	}
	var rows []row
	t, size := s.Trial, slices.IndexFunc(m.Attributes, func(a model.Attribute) bool { return strings.EqualFold(a.Name, "size") && a.Kind != model.Enum })
	for i := range t.Cases {
		r := row{Input: s.Inputs[i], Case: &t.Cases[i], sample: s, size: float64(t.Cases[i].Size), best: map[string]float64{}}
		if r.size == 0 && size >= 0 && finite.Is(r.Values[size]) {
			r.size = r.Values[size]
		}
		var ok bool
		r.ours, ok = s.run(i, t.Ours.Choices[i])
		if !ok {
			continue
		}
		r.oracle, _ = s.run(i, validate.Choice{Configuration: r.Oracle()})
		r.single, _ = s.run(i, t.BestSingle.Choices[i])
		for name, c := range bestOfEach(r.Case, t.Algorithms) {
			if r.Missed == nil || !r.Missed[c] || r.oracle.inaccurate {
				r.best[name] = r.Score[c]
			}
		}
		rows = append(rows, r)
	}
	return rows
}

func (s *Sample) run(i int, choice validate.Choice) (run, bool) {
	f := validate.Judge("", s.Trial.Cases[i:i+1], []validate.Choice{choice})
	if f.Inputs == 0 {
		return run{}, false
	}
	c := choice.Configuration
	return run{s.Configurations[c], s.Trial.Algorithms[c], s.Trial.Cases[i].Score[c], f.Mean, f.Satisfaction == 0}, true
}

// bestOfEach returns each algorithm's best configuration, if one applies.
func bestOfEach(c *validate.Case, algorithms []string) map[string]int {
	best, alone := map[string]int{}, *c
	alone.Score = make([]float64, len(c.Score))
	for _, name := range lists.Distinct(algorithms) {
		for i, other := range algorithms {
			alone.Score[i] = math.Inf(1)
			if other == name {
				alone.Score[i] = c.Score[i]
			}
		}
		if i := alone.Oracle(); i >= 0 {
			best[name] = i
		}
	}
	return best
}

func (r *row) share(cost float64) float64 { return validate.Share(r.oracle.cost, cost) }

// ourCost is the predictor's whole cost. Falling short of the accuracy does not
// bring it below the oracle's.
func (r *row) ourCost() float64 {
	if r.fallsShort() {
		return max(r.ours.whole, r.oracle.cost)
	}
	return r.ours.whole
}

// fallsShort reports whether the choice misses an accuracy that was within reach.
func (r *row) fallsShort() bool { return r.ours.inaccurate && !r.oracle.inaccurate }

func (r *row) isMiss() bool { return r.fallsShort() || r.share(r.ours.cost) < missShare }
