package report

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/attune/attune/internal/lists"
	"github.com/attune/attune/internal/output/phrase"
	"github.com/attune/attune/internal/run/finite"
	"github.com/attune/attune/internal/table/rank"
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

func newSection(p Problem, index int) *section {
	p.Scored, p.Training = p.Scored.completed(p.Model), p.Training.completed(p.Model)
	s := &section{Problem: &p, Anchor: fmt.Sprint("problem-", index+1), scored: p.Scored.rows(p.Model), training: p.Training.rows(p.Model)}
	if len(s.scored) > 0 && !s.OneInput() {
		s.Figures = new(p.Scored.Trial.Report())
	}
	uses := map[string]int{}
	for _, r := range s.all() {
		uses[r.oracle.algorithm]++
		uses[r.ours.algorithm]++
		s.algorithms = lists.Distinct(slices.AppendSeq(s.algorithms, maps.Keys(r.best)))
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

// fitness turns a cost back into a fitness.
func (s *section) fitness(cost float64) float64 {
	return rank.Scale{Maximise: s.Fitness.Goal == problem.Maximise}.Fitness(cost)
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
		return fmt.Sprintf("The mean fitness (%s) is %s, beside %s for the oracle and %s for the best single configuration.",
			shortened(s.Fitness.Name), s.amount(f.Mean), s.amount(f.OracleMean), s.amount(f.BestSingleMean))
	}
	return ""
}

// Source says which inputs the figures are taken on.
func (s *section) Source() string {
	inputs := phrase.Count(s.Figures.Inputs, "input")
	if least := s.Scored.Trial.Scored; s.Figures.Small {
		inputs += ", all below the size of " + s.size(least) + " from which inputs usually count,"
	} else if slices.ContainsFunc(s.scored, func(r row) bool { return r.Size < least }) {
		inputs += " of size " + s.size(least) + " and up"
	}
	switch s.Basis {
	case Timed:
		return "Measured on " + inputs + " that the predictor never saw."
	case Replayed:
		return "Scored on " + inputs + " that the predictor never saw, from the times and attribute costs in the database."
	case Repeated:
		return "Measured again on " + inputs + " that the predictor was trained on, as there are too few to hold any out."
	case Estimated:
		return "Scored on what a model of the runs estimates for " + inputs + `, which flatters the predictor: "attune validate" measures it.`
	case Folded:
		return "Scored on " + inputs + ", each by a predictor that was chosen and trained without its fold."
	}
	return "Scored on " + inputs + " that the predictor was trained on, which flatters it: no validation inputs are stored."
}

// size writes a size in full, with its unit.
func (s *section) size(n int64) string {
	return strings.TrimSpace(phrase.Number(n) + " " + label(s.SizeUnit))
}

// Flattered reports whether the figures are taken on training inputs.
func (s *section) Flattered() bool {
	return s.Basis == Seen || s.Basis == Estimated || s.Basis == Repeated
}

// Scant reports whether too few inputs are scored to go by.
func (s *section) Scant() bool { return s.Figures.Inputs < 10 && !s.Flattered() }

// Wanted returns the share of results that must be accurate enough if fewer
// are, and else 0.
func (s *section) Wanted() float64 {
	if s.Accuracy == nil {
		return 0
	}
	if wanted := cmp.Or(s.Accuracy.Satisfaction, 0.95); s.Figures.Satisfaction < wanted {
		return wanted
	}
	return 0
}

// Noise returns how far two measurements differ, or "" if that is unknown.
func (s *section) Noise() string {
	switch {
	case s.Findings != nil && finite.Is(s.Findings.Noise):
		return phrase.Percent(s.Findings.Noise)
	case s.Findings != nil, s.Figures == nil, s.Imported():
		return ""
	}
	return phrase.Percent(s.Figures.Noise)
}

// IsEstimate reports whether the figures are not of measurements.
func (s *section) IsEstimate() bool { return s.Basis == Estimated }

// Imported reports whether the measurements were made elsewhere.
func (s *section) Imported() bool { return s.Basis == Folded }

// spaced returns at most n of the elements, evenly spaced, with both ends.
func spaced[T any](all []T, n int) []T {
	if len(all) <= n {
		return all
	}
	some := make([]T, n)
	for i := range some {
		some[i] = all[i*(len(all)-1)/(n-1)]
	}
	return some
}
