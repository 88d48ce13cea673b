package table

import (
	"math"
	"slices"

	"github.com/attune/attune/internal/measure/worker"
	"github.com/attune/attune/model"
	"github.com/attune/attune/problem"
	"github.com/attune/attune/validate"
)

// An Exam says what to validate.
type Exam struct {
	// Ours is the predictor under test. Single and OneLevel are baselines
	// learned from the same table.
	Ours, Single, OneLevel *model.Model
	// Shipped says that the library has a predictor of its own to compare with.
	Shipped bool
	// Inputs, if set, are used instead of new ones.
	Inputs []problem.Input
	// Rivals are further configurations for the oracle.
	Rivals []*Configuration
}

// An Outcome is the result of an exam.
type Outcome struct {
	Trial validate.Trial
	// Configurations and Observations name the trial's configurations and cases.
	Configurations []string
	Observations   []*Observation
	// Broken says what went wrong in a run through a predictor, if anything.
	Broken string
}

// Replay scores an exam's models on the stored inputs of a role, and measures
// nothing. Attributes cost what they did then, and prediction is counted. A
// configuration that never ran on an input or its smaller version is passed over there.
func (h *History) Replay(exam Exam, role problem.Role) *Outcome {
	switch {
	case role == problem.Validation:
		return h.Space.Outcome(exam, h.Contenders(), h.Space.entriesOf(h.Validation))
	case h.Dear():
		entries, columns := h.estimates()
		return h.Space.Outcome(exam, columns, entries)
	}
	return h.Space.Outcome(exam, h.Contenders(), h.Space.entriesOf(h.Training))
}

// ReplayTraining replays a model on the training inputs without learning
// baselines: the model stands in for them.
func (h *History) ReplayTraining(m *model.Model) *Outcome {
	return h.Replay(Exam{Ours: m, Single: m, OneLevel: m}, problem.Training)
}

// Outcome scores an exam's models on those of the entries on which something ran.
// The oracle is the best of the contenders and of what the models rank.
func (s *Space) Outcome(exam Exam, contenders []*Configuration, entries []Entry) *Outcome {
	out := &Outcome{Trial: validate.Trial{Maximise: s.scale().Maximise, Scored: s.Problem.Scored}}
	t := &out.Trial
	for _, c := range s.Ranked(exam.Ours) {
		if !slices.Contains(contenders, c) {
			contenders = append(slices.Clip(contenders), c)
		}
		t.Landmarks = append(t.Landmarks, slices.Index(contenders, c))
	}
	for _, c := range contenders {
		out.Configurations, t.Algorithms = append(out.Configurations, c.text), append(t.Algorithms, c.algorithm())
	}
	entries = slices.DeleteFunc(slices.Clone(entries), func(e Entry) bool { return !e.Ran() })
	weights := evenWeights(entries)
	if !s.Draws {
		clear(weights) // the user's own inputs count alike
	}
	for i, e := range entries {
		t.Cases = append(t.Cases, s.caseOf(e, contenders, weights[i]))
		out.Observations = append(out.Observations, e.Observation)
	}
	if i := slices.Index(contenders, s.Default); i >= 0 {
		t.Default = &validate.Strategy{Name: s.Default.text, Choices: slices.Repeat([]validate.Choice{{Configuration: i}}, len(entries))}
	}
	t.Ours = s.follow(out, "two-level", exam.Ours)
	t.BestSingle = s.follow(out, exam.Single.Configurations[exam.Single.Rankings[0][0]].Text, exam.Single)
	t.Others = []validate.Strategy{s.follow(out, "one-level", exam.OneLevel)}
	return out
}

// follow returns what a model chooses on each of an outcome's cases.
func (s *Space) follow(out *Outcome, name string, m *model.Model) validate.Strategy {
	strategy := validate.Strategy{Name: name}
	for i, o := range out.Observations {
		costs, step := o.Costs, stepSeconds
		if !s.Timed {
			costs, step = make([]float64, len(costs)), 0
		}
		strategy.Choices = append(strategy.Choices, validate.Follow(m, &out.Trial.Cases[i], out.Trial.Landmarks, o.Values, costs, step))
	}
	return strategy
}

// AddWholeCalls adds to an outcome the results of a predictor or a peer, which
// ran beside the configurations.
func (s *Space) AddWholeCalls(out *Outcome, who worker.Contestant, results map[*Observation]*worker.Result) {
	costs := make([]float64, len(out.Observations))
	for i, o := range out.Observations {
		r := results[o]
		if r.Status == problem.OK {
			_, costs[i] = s.halves(r)
		} else if r.Status.Failed() && who.Kind != worker.Peer {
			out.Broken = r.Status.String() + ": " + r.Message
		}
	}
	switch t := &out.Trial; who.Kind {
	case worker.Learned:
		for i, cost := range costs {
			t.Ours.Choices[i].Whole = cost
		}
	case worker.Shipped:
		t.Shipped = costs
	default:
		t.Peers = append(t.Peers, validate.Peer{Name: who.Peer, Costs: costs})
	}
}

// evenWeights returns weights under which every decade of size counts by the
// part of it that is covered, however few inputs it could afford.
func evenWeights(entries []Entry) []float64 {
	count, classes := map[int]float64{}, map[int]bool{}
	for _, e := range entries {
		count[ClassOf(e.Input.Size)/classesPerDecade]++
		classes[ClassOf(e.Input.Size)] = true
	}
	covered := map[int]float64{}
	for class := range classes {
		covered[class/classesPerDecade]++
	}
	weights := make([]float64, len(entries))
	for i, e := range entries {
		decade := ClassOf(e.Input.Size) / classesPerDecade
		weights[i] = covered[decade] / count[decade]
	}
	return weights
}

func (s *Space) caseOf(e Entry, contenders []*Configuration, weight float64) validate.Case {
	c := validate.Case{Size: e.Input.Size, Weight: weight, Real: e.Input.Column != ""}
	best := s.Best(e.Observation)
	for _, configuration := range contenders {
		r := e.Results[configuration]
		pick, score := math.Inf(1), e.estimate(s, configuration, best)
		if r != nil {
			pick, score = s.halves(r)
		}
		if math.IsNaN(score) {
			score = math.Inf(1)
		}
		c.Pick, c.Score = append(c.Pick, pick), append(c.Score, score)
		c.Refused = append(c.Refused, !s.FallsThrough && r != nil && r.Status == problem.NotApplicable)
		if s.Problem.Accuracy != nil {
			c.Missed = append(c.Missed, !s.Good(r))
		}
	}
	return c
}

// halves returns the typical costs of a result's odd and even rounds. One that
// lost its first round clearly has only that, and cannot be picked.
func (s *Space) halves(r *worker.Result) (pick, score float64) {
	if r.Status != problem.OK || len(r.Fitness) < 2 {
		return math.Inf(1), s.Cost(r)
	}
	var rounds [2][]float64
	for i, x := range r.Fitness {
		rounds[i%2] = append(rounds[i%2], x)
	}
	return s.typical(rounds[0]), s.typical(rounds[1])
}
