package report

import (
	"cmp"
	"html/template"
	"slices"

	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"

	"github.com/attune/attune/internal/lists"
	"github.com/attune/attune/internal/output/phrase"
	"github.com/attune/attune/internal/run/finite"
	"github.com/attune/attune/learners"
)

// An interval is a figure with the ends of its 95% interval.
type interval struct{ low, centre, high float64 }

// lossOf ends at 0, unless noise has put the loss itself below.
func lossOf(s learners.Score) interval {
	return interval{max(min(0, s.Loss), s.Loss-s.LossCI95), s.Loss, s.Loss + s.LossCI95}
}

func accuracyOf(s learners.Score) interval {
	return interval{max(0, s.Accuracy-s.CI95), s.Accuracy, min(1, s.Accuracy+s.CI95)}
}

// crossValidated leaves out the scores that have no figures.
func crossValidated(scores []learners.Score) []learners.Score {
	return lists.Filter(scores, func(s learners.Score) bool { return s.Folds > 0 && finite.Is(s.Loss+s.LossCI95+s.Accuracy+s.CI95) })
}

func endsOf(scores []learners.Score, figure func(learners.Score) interval) []float64 {
	return slices.Concat(lists.Map(scores, func(s learners.Score) []float64 { return []float64{figure(s).low, figure(s).high} })...)
}

// LossName says what the learners' loss is of.
func (s *section) LossName() string {
	if s.IsTime() {
		return "time lost"
	}
	return label(s.Fitness.Name) + " lost"
}

// Loss writes a learner's loss with its interval.
func (s *section) Loss(score learners.Score) string {
	if score.Relative {
		return phrase.Percent(score.Loss) + " " + margin(score.LossCI95)
	}
	return s.amount(score.Loss) + " ± " + s.amount(score.LossCI95)
}

func (s *section) lossAxis(scores []learners.Score) axis {
	text, least := s.amount, 0.0
	if scores[0].Relative {
		text, least = percentTick, 0.01
	}
	return linearAxis(s.LossName()+" (less is better)", text, append(endsOf(scores, lossOf), 0, least)...)
}

// Compared returns the learners that were cross-validated, the best first.
func (s *section) Compared() []learners.Score {
	scores := crossValidated(s.Learners)
	slices.SortStableFunc(scores, func(a, b learners.Score) int { return cmp.Compare(a.Loss, b.Loss) })
	return scores
}

// LearnerPlots returns the learners' losses and accuracies, or nil if there is
// nothing to compare.
func (s *section) LearnerPlots() []template.HTML {
	scores := s.Compared()
	if len(scores) < 2 {
		return nil
	}
	slices.Reverse(scores)
	names := placesAxis("", len(scores), func(i int) string { return label(scores[i].Learner) })
	plot := func(x axis, figure func(learners.Score) interval) template.HTML {
		c := newChart(x, names)
		for i, score := range scores {
			colour, in, y := slate, figure(score), float64(i)
			if score.Learner == s.Chosen {
				colour = black
			}
			c.lines(draw.LineStyle{Color: colour, Width: 1.4}, []position{c.at(in.low, y), c.at(in.high, y)})
			c.marks(colour, round, 3.2, score.Learner == s.Chosen, c.at(in.centre, y))
		}
		return c.svg(halfWidth, vg.Length(50+17*len(scores)))
	}
	return []template.HTML{
		plot(s.lossAxis(scores), lossOf),
		plot(linearAxis("choices that are the best", percentTick, endsOf(scores, accuracyOf)...), accuracyOf),
	}
}

// CurvePlot returns the learning curve, or nothing.
func (s *section) CurvePlot() template.HTML {
	scores := crossValidated(s.Curve)
	if len(scores) < 2 {
		return ""
	}
	y := s.lossAxis(scores)
	y.title = s.LossName()
	c := newChart(logAxis("training inputs", phrase.Short, lists.Map(scores, func(s learners.Score) float64 { return float64(s.Inputs) })...), y)
	var line, low, high []position
	for _, score := range scores {
		x, loss := float64(score.Inputs), lossOf(score)
		line, low, high = append(line, c.at(x, loss.centre)), append(low, c.at(x, loss.low)), append(high, c.at(x, loss.high))
	}
	slices.Reverse(high)
	c.areas(faint, slices.Concat(low, high))
	return c.through(line)
}

// LandmarkPlot returns the gain against the number of landmarks, or nothing.
func (s *section) LandmarkPlot() template.HTML {
	if s.Figures == nil || len(s.Figures.Landmarks) < 2 {
		return ""
	}
	gains := s.Figures.Landmarks
	c := newChart(linearAxis("landmarks to choose from", wholeTick, 1, float64(len(gains))),
		linearAxis(s.Gain(), phrase.ShortFactor, slices.Concat(gains, []float64{1, s.Speedup()})...))
	c.level(s.Speedup())
	var line []position
	for i, gain := range gains {
		line = append(line, c.at(float64(i+1), gain))
	}
	return c.through(line)
}

// through finishes a chart with one marked line.
func (c *chart) through(line []position) template.HTML {
	c.lines(draw.LineStyle{Color: black, Width: 1.5}, line)
	c.marks(black, round, 2.4, true, line...)
	return c.svg(halfWidth, halfHeight-30)
}
