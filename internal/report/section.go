package report

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/attune/attune/problem"
	"github.com/attune/attune/validate"
)

// A choice that gets less of the oracle than this is a miss. It lies well
// outside the usual noise.
const missShare = 0.9

// A section is a problem made ready for the template, which calls its exported
// methods.
type section struct {
	*Problem
	Anchor string
	// Figures is nil if no input was scored.
	Figures *validate.Report

	scored, training []row
	// algorithms stand in the order of how often they win or are chosen.
	algorithms []string
	inks       map[string]ink
}

// A row is one input, with how each way of choosing did on it.
type row struct {
	Input
	*validate.Case
	sample               *Sample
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

func newSection(p *Problem, index int) *section {
	s := &section{Problem: p, Anchor: fmt.Sprint("problem-", index+1), scored: rowsOf(p.Scored), training: rowsOf(p.Training)}
	if len(s.scored) > 0 {
		s.Figures = new(p.Scored.Trial.Report())
	}
	uses := map[string]int{}
	for _, r := range s.all() {
		uses[r.oracle.algorithm]++
		uses[r.ours.algorithm]++
		for name := range r.best {
			if !slices.Contains(s.algorithms, name) {
				s.algorithms = append(s.algorithms, name)
			}
		}
	}
	slices.SortFunc(s.algorithms, func(a, b string) int { return cmp.Or(uses[b]-uses[a], cmp.Compare(a, b)) })
	return s
}

func (s *section) all() []row { return slices.Concat(s.scored, s.training) }

// counted returns the rows that count in the overall figures.
func (s *section) counted() []row {
	rows := s.scored
	for _, out := range []func(row) bool{
		func(r row) bool { return r.oracle.inaccurate },
		func(r row) bool { return r.Size < s.Scored.Trial.Scored },
	} {
		if rest := slices.DeleteFunc(slices.Clone(rows), out); len(rest) > 0 {
			rows = rest
		}
	}
	return rows
}

// rowsOf leaves out the inputs on which the predictor has no choice.
func rowsOf(sample *Sample) []row {
	if sample == nil {
		return nil
	}
	var rows []row
	t := sample.Trial
	for i := range t.Cases {
		r := row{Input: sample.Inputs[i], Case: &t.Cases[i], sample: sample, best: map[string]float64{}}
		var ok bool
		if r.ours, ok = sample.run(i, t.Ours.Choices[i]); !ok {
			continue
		}
		r.oracle, _ = sample.run(i, validate.Choice{Configuration: r.Oracle()})
		r.single, _ = sample.run(i, t.BestSingle.Choices[i])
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
	for first, name := range algorithms {
		if slices.Index(algorithms, name) < first {
			continue
		}
		for i, other := range algorithms {
			if alone.Score[i] = math.Inf(1); other == name {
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

// fallsShort reports whether the choice misses an accuracy that was within reach.
func (r *row) fallsShort() bool { return r.ours.inaccurate && !r.oracle.inaccurate }

func (r *row) isMiss() bool { return r.fallsShort() || r.share(r.ours.cost) < missShare }

// fitness turns a cost back into a fitness.
func (s *section) fitness(cost float64) float64 {
	if s.Fitness.Goal == problem.Maximise {
		return -cost
	}
	return cost
}

// IsTime reports whether less fitness means faster.
func (s *section) IsTime() bool { return s.Fitness.Unit == "s" && s.Fitness.Goal == problem.Minimise }

// Better words a ratio to a rival.
func (s *section) Better() string {
	if s.IsTime() {
		return "as fast as"
	}
	return "as good as"
}

// Gain names that ratio.
func (s *section) Gain() string {
	if s.IsTime() {
		return "speed-up"
	}
	return "gain"
}

// Speedup is the geometric mean of the gain over the best single configuration.
func (s *section) Speedup() float64 { return s.Ours(s.Figures.Baselines).Speedup }

// Ours returns the predictor's entry among the baselines.
func (s *section) Ours(baselines []validate.Baseline) validate.Baseline {
	return baselines[slices.IndexFunc(baselines, func(b validate.Baseline) bool { return b.Name == s.Figures.Name })]
}

// Rivals returns the peers, after the user's default if there is one.
func (s *section) Rivals() []validate.Speedup {
	if d := s.Figures.Default; d != nil && d.Factor > 0 {
		return append([]validate.Speedup{{Name: "the default configuration", Speedup: d.Factor}}, s.Figures.Peers...)
	}
	return s.Figures.Peers
}

// Means words the mean fitnesses, where inputs have no size that would decide them.
func (s *section) Means() string {
	if f := s.Figures; len(f.BySize) == 0 {
		return fmt.Sprintf("Mean %s is %s, beside %s for the oracle and %s for the best single configuration.",
			shortened(s.Fitness.Name), s.amount(f.Mean), s.amount(f.OracleMean), s.amount(f.BestSingleMean))
	}
	return ""
}

// Source says which inputs the figures are taken on.
func (s *section) Source() string {
	inputs := count(s.Figures.Inputs, "input")
	if least := s.Scored.Trial.Scored; s.Figures.Small {
		inputs += ", all below the size of " + number(float64(least)) + " from which inputs usually count,"
	} else if slices.ContainsFunc(s.scored, func(r row) bool { return r.Size < least }) {
		inputs += " of size " + number(float64(least)) + " and up"
	}
	switch s.Basis {
	case Timed:
		return "Measured on " + inputs + " that the predictor never saw."
	case Replayed:
		return "Scored on " + inputs + " that the predictor never saw, from the times and attribute costs in the database."
	case Repeated:
		return "Measured again on " + inputs + " that the predictor was trained on, as there are too few to hold any out."
	case Folded:
		return "Scored on " + inputs + ", each by a predictor that was chosen and trained without its fold."
	}
	return "Scored on " + inputs + " that the predictor was trained on, which flatters it: no validation inputs are stored."
}

// Flattered reports whether the figures are taken on training inputs.
func (s *section) Flattered() bool { return s.Basis == Seen || s.Basis == Repeated }

// Imported reports whether the measurements were made elsewhere.
func (s *section) Imported() bool { return s.Basis == Folded }

// Spaced returns at most n of the elements, evenly Spaced, with both ends.
func Spaced[T any](all []T, n int) []T {
	if len(all) <= n {
		return all
	}
	some := make([]T, n)
	for i := range some {
		some[i] = all[i*(len(all)-1)/(n-1)]
	}
	return some
}

func mapped[T, U any](all []T, f func(T) U) []U {
	out := make([]U, len(all))
	for i, x := range all {
		out[i] = f(x)
	}
	return out
}
