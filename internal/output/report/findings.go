package report

import (
	"fmt"
	"html/template"
	"slices"
	"strings"
	"unicode/utf8"

	"gonum.org/v1/plot/vg/draw"

	"github.com/attune/attune/internal/lists"
	"github.com/attune/attune/internal/measure/bayes"
	"github.com/attune/attune/internal/output/phrase"
	"github.com/attune/attune/internal/run/finite"
	"github.com/attune/attune/internal/source/written"
	"github.com/attune/attune/problem"
)

// mostEffects bounds the plots of parameters.
const mostEffects = 12

// A card is a figure, with its interval if it has one, and what it is of.
type card struct{ Figure, Interval, Text string }

func cardOf(in interval, write func(float64) string, text string) card {
	c := card{Figure: write(in.centre), Text: text}
	if write(in.low) != write(in.high) {
		c.Interval = write(in.low) + " to " + write(in.high)
	}
	return c
}

// OneInput reports whether the findings are all there is to show.
func (s *section) OneInput() bool { return s.Findings != nil && finite.Is(s.Findings.Estimate.Fitness) }

// FindingCards returns the findings' main figures.
func (s *section) FindingCards() (cards []card) {
	f := s.Findings
	switch g := f.Gain; {
	case g == nil:
	case finite.Is(g.Ratio):
		cards = append(cards, cardOf(interval{g.Low, g.Ratio, g.High}, phrase.Factor, s.Better()+" the default"))
	default:
		cards = append(cards, cardOf(interval{g.DifferenceLow, g.Difference, g.DifferenceHigh}, s.amount, "better than the default"))
	}
	if e := f.Estimate; s.OneInput() {
		cards = append(cards, cardOf(interval{e.Low, e.Fitness, e.High}, s.amount, "is its "+label(s.Fitness.Name)))
	}
	runs := card{Figure: phrase.Number(int64(f.Runs)), Text: "runs"}
	if f.Failed > 0 {
		runs.Text += fmt.Sprintf(", %d of which failed", f.Failed)
	}
	return append(cards, runs)
}

// Outlook says whether more runs are likely to help.
func (s *section) Outlook() string {
	o := s.Findings.Outlook
	return phrase.Outlook(o.Exhausted, s.Findings.Exact, o.Likely)
}

// Repeats says how far repeated runs differ.
func (s *section) Repeats() string { return phrase.Noise(s.Findings.Exact, s.Findings.Noise) }

// BestSoFarPlot returns the best fitness against the runs, or with several inputs
// the gain over the default. It returns nothing if neither is known.
func (s *section) BestSoFarPlot() template.HTML {
	title, text := s.Gain()+" over the default", phrase.ShortFactor
	figure := func(step bayes.Step) float64 { return step.Gain }
	if s.OneInput() {
		title, text = s.fitnessLabel(), s.fitnessTick
		figure = func(step bayes.Step) float64 { return step.Fitness }
	}
	steps := lists.Filter(s.Findings.Progress, func(step bayes.Step) bool { return finite.Is(figure(step)) })
	if len(steps) < 2 {
		return ""
	}
	steps = spaced(steps, 300)
	c := newChart(linearAxis("runs", wholeTick, 1, float64(steps[len(steps)-1].Run)), fittedAxis(title, text, lists.Map(steps, figure)...))
	var stairs, corners []position
	for i, step := range steps {
		at := c.at(float64(step.Run), figure(step))
		if i > 0 {
			stairs = append(stairs, position{at.x, corners[i-1].y})
		}
		stairs, corners = append(stairs, at), append(corners, at)
	}
	c.lines(draw.LineStyle{Color: black, Width: 1.5}, stairs)
	c.marks(black, round, 2.4, true, corners...)
	return c.svg(fullWidth, halfHeight-30)
}

// An effectPlot shows what one parameter does.
type effectPlot struct {
	bayes.Effect
	Plot template.HTML
}

// EffectPlots returns those of the weightiest parameters. They share their scale of
// fitness, so that a flat line is a slight effect.
func (s *section) EffectPlots() (plots []effectPlot) {
	var fitnesses []float64
	for _, e := range s.Findings.Effects[:min(len(s.Findings.Effects), mostEffects)] {
		e.Levels = lists.Filter(e.Levels, func(l bayes.Level) bool { return finite.Is(l.Fitness + l.Low + l.High) })
		for _, l := range e.Levels {
			fitnesses = append(fitnesses, l.Low, l.High)
		}
		if len(e.Levels) > 1 {
			plots = append(plots, effectPlot{Effect: e})
		}
	}
	y := fittedAxis(s.fitnessLabel(), s.fitnessTick, fitnesses...)
	for i := range plots {
		plots[i].Plot = s.drawEffect(plots[i].Effect, y)
	}
	return plots
}

// drawEffect gives each level a band, and fills the mark of the best configuration's.
func (s *section) drawEffect(e bayes.Effect, y axis) template.HTML {
	const width = 56 // of the axis, in characters
	names := lists.Map(e.Levels, func(l bayes.Level) string { return settingText(l.Value) })
	longest := min(width/4, slices.Max(lists.Map(names, utf8.RuneCountInString)))
	every := (len(names)*(longest+2) + width - 1) / width
	c := newChart(placesAxis(label(e.Parameter), len(names), func(i int) string {
		if i%every != 0 {
			return ""
		}
		return cut(names[i], max(longest, 2))
	}), y)
	var line []position
	for i, l := range e.Levels {
		x := float64(i)
		line = append(line, c.at(x, l.Fitness))
		c.lines(draw.LineStyle{Color: slate, Width: 1}, []position{c.at(x, l.Low), c.at(x, l.High)})
		c.marks(black, round, 3, l.Value == s.Findings.Best.Get(e.Parameter), line[i])
	}
	if e.Ordered {
		c.lines(draw.LineStyle{Color: black, Width: 1}, line)
	}
	return c.svg(halfWidth, halfHeight-60)
}

func settingText(v problem.Value) string {
	if v.Kind() == problem.Float {
		return phrase.Digits(v.Float(), 3)
	}
	return written.Text(v)
}

// SlightParameters names those of which little or no effect was seen.
func (s *section) SlightParameters() string {
	var names []string
	for _, e := range s.Findings.Effects {
		if !e.Matters {
			names = append(names, e.Parameter)
		}
	}
	return strings.Join(names, ", ")
}
