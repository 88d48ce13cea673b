package campaign

import (
	"math"
	"slices"

	measure "github.com/attune/attune/internal/measure/worker"
	"github.com/attune/attune/model"
	"github.com/attune/attune/problem"
	"github.com/attune/attune/validate"
)

// An Outcome is the result of an exam.
type Outcome struct {
	Trial validate.Trial
	// Configurations and Observations name the trial's configurations and cases.
	Configurations []string
	Observations   []*Observation
	// Broken says what went wrong in a run through a predictor, if anything.
	Broken string
}

// outcome turns what was measured into a trial.
func (s *sitting) outcome() *Outcome {
	p := s.Space.Problem
	texts := s.candidates
	for _, c := range s.Ours.Configurations {
		if !slices.Contains(texts, c.Text) {
			texts = append(slices.Clip(texts), c.Text) // it failed during the exam
		}
	}
	out := &Outcome{Trial: validate.Trial{Maximise: p.Fitness.Goal == problem.Maximise, Scored: p.Scored, Seen: s.seen}, Configurations: texts}
	t := &out.Trial
	for _, text := range texts {
		t.Algorithms = append(t.Algorithms, algorithmOf(text))
	}
	for _, c := range s.Ours.Configurations {
		t.Landmarks = append(t.Landmarks, slices.Index(texts, c.Text))
	}
	entries := slices.DeleteFunc(s.done, func(e tableEntry) bool { return !s.Space.ran(e.Observation) })
	weights := evenWeights(entries)
	if s.Space.listed() {
		clear(weights) // the user's own inputs count alike
	}
	for i, weight := range weights {
		t.Cases = append(t.Cases, s.caseOf(entries[i], texts, weight))
		out.Observations = append(out.Observations, entries[i].Observation)
	}
	if i := slices.Index(texts, s.Space.standard); i >= 0 {
		t.Default = &validate.Strategy{Name: texts[i], Choices: slices.Repeat([]validate.Choice{{Configuration: i}}, len(entries))}
	}
	follow := func(name string, m *model.Model) validate.Strategy {
		strategy := validate.Strategy{Name: name}
		for i, e := range entries {
			costs, step := e.Costs, stepSeconds
			if !measure.Timed(p.Fitness) {
				costs, step = make([]float64, len(costs)), 0
			}
			strategy.Choices = append(strategy.Choices, validate.Follow(m, &t.Cases[i], t.Landmarks, e.Values, costs, step))
		}
		return strategy
	}
	t.Ours = follow("two-level", s.Ours)
	t.BestSingle = follow(s.Single.Configurations[s.Single.Rankings[0][0]].Text, s.Single)
	t.Others = []validate.Strategy{follow("one-level", s.OneLevel)}

	for x, who := range s.extras {
		costs := make([]float64, len(entries))
		for i, e := range entries {
			r := s.extraResults[e.Observation][x]
			if r.Status == problem.OK {
				_, costs[i] = s.Space.halves(r)
			} else if r.Status.Failed() && who.Kind != measure.Peer {
				out.Broken = r.Status.String() + ": " + r.Message
			}
		}
		switch who.Kind {
		case measure.Learned:
			for i, cost := range costs {
				t.Ours.Choices[i].Whole = cost
			}
		case measure.Shipped:
			t.Shipped = costs
		default:
			t.Peers = append(t.Peers, validate.Peer{Name: who.Name, Costs: costs})
		}
	}
	return out
}

// evenWeights returns weights under which every decade of size counts by the
// part of it that is covered, however few inputs it could afford.
func evenWeights(entries []tableEntry) []float64 {
	count, classes := map[int]float64{}, map[int]bool{}
	for _, e := range entries {
		count[classOf(e.Input.Size)/classesPerDecade]++
		classes[classOf(e.Input.Size)] = true
	}
	covered := map[int]float64{}
	for class := range classes {
		covered[class/classesPerDecade]++
	}
	weights := make([]float64, len(entries))
	for i, e := range entries {
		decade := classOf(e.Input.Size) / classesPerDecade
		weights[i] = covered[decade] / count[decade]
	}
	return weights
}

func (s *sitting) caseOf(e tableEntry, texts []string, weight float64) validate.Case {
	c := validate.Case{Size: e.Input.Size, Weight: weight, Real: e.Input.Column != ""}
	best := s.Space.best(e.Observation)
	for _, text := range texts {
		r := e.Results[text]
		pick, score := math.Inf(1), e.estimate(s.Space, text, best)
		if r != nil {
			pick, score = s.Space.halves(r)
		}
		if math.IsNaN(score) {
			score = math.Inf(1)
		}
		c.Pick, c.Score = append(c.Pick, pick), append(c.Score, score)
		if s.Space.Problem.Accuracy != nil {
			c.Missed = append(c.Missed, !s.Space.good(r))
		}
	}
	return c
}
