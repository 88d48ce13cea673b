package tune

import (
	"github.com/attune/attune/internal/measure/bayes"
	"github.com/attune/attune/internal/run/finite"
	"github.com/attune/attune/internal/source/written"
)

// Findings are what the runs of a program, or of another slow problem, show. They
// are of all this host's runs, those of earlier steps included.
type Findings struct {
	Runs       int `json:"runs"`
	FailedRuns int `json:"failed_runs"`
	// Exact says that repeated runs gave the same fitness. Noise is the standard
	// deviation of a run, as a share of its fitness, or nil if none was repeated.
	Exact bool     `json:"exact"`
	Noise *float64 `json:"noise,omitempty"`
	// Best is the recommended configuration. With several inputs it is the best single
	// one, and Fitness is nil.
	Best    string    `json:"best"`
	Fitness *Interval `json:"fitness,omitempty"`
	// Default is the configuration that the gain is over.
	Default string `json:"default,omitempty"`
	// Gain is how many times as good as the default each input's recommendation is,
	// as a geometric mean, and Difference by how much it is better, in the fitness's
	// unit. Both are nil if the default never ran, and Gain where a fitness is 0 or
	// changes its sign.
	Gain       *Interval `json:"gain,omitempty"`
	Difference *Interval `json:"difference,omitempty"`
	// Parameters holds those with several values, the weightiest first.
	Parameters []Effect `json:"parameters"`
	MoreRuns   Outlook  `json:"more_runs"`
	// BestSoFar has a step for each improvement, and one for the last run.
	BestSoFar []Step `json:"best_so_far"`
}

// An Interval is an estimate with the ends of its 95% interval.
type Interval struct {
	Value float64 `json:"value"`
	Low   float64 `json:"low"`
	High  float64 `json:"high"`
}

// An Effect says what a parameter does to the fitness.
type Effect struct {
	Name string `json:"name"`
	// Share is its part of the variation among configurations.
	Share   float64 `json:"share"`
	Matters bool    `json:"matters"`
	// Levels holds estimates at some of its values, with the other parameters at their best.
	Levels []Level `json:"levels"`
}

// A Level is the fitness at one value of a parameter.
type Level struct {
	Setting string   `json:"setting"`
	Fitness Interval `json:"fitness"`
}

// An Outlook says whether more runs are likely to help.
type Outlook struct {
	Likely bool `json:"likely_to_help"`
	// Chance is that of gaining 1% or more with as many runs again.
	Chance float64 `json:"chance"`
	// Exhausted says that every configuration has run.
	Exhausted bool `json:"exhausted"`
}

// A Step is the best that was known after a run. What is unknown is nil.
type Step struct {
	Run     int      `json:"run"`
	Fitness *float64 `json:"fitness,omitempty"`
	Gain    *float64 `json:"gain,omitempty"`
}

// findingsOf leaves out the figures that are unknown, which JSON cannot hold.
func findingsOf(f *bayes.Findings, standard string) *Findings {
	if f == nil {
		return nil
	}
	out := &Findings{
		Runs: f.Runs, FailedRuns: f.Failed, Exact: f.Exact, Noise: ifFinite(f.Noise),
		Best: f.Best.String(), Fitness: intervalOf(f.Estimate.Fitness, f.Estimate.Low, f.Estimate.High),
		MoreRuns:   Outlook{Likely: f.Outlook.Likely, Chance: f.Outlook.Chance, Exhausted: f.Outlook.Exhausted},
		Parameters: []Effect{}, BestSoFar: []Step{},
	}
	if g := f.Gain; g != nil {
		out.Default = standard
		out.Gain = intervalOf(g.Ratio, g.Low, g.High)
		out.Difference = intervalOf(g.Difference, g.DifferenceLow, g.DifferenceHigh)
	}
	for _, e := range f.Effects {
		effect := Effect{Name: e.Parameter, Share: e.Share, Matters: e.Matters, Levels: []Level{}}
		for _, l := range e.Levels {
			if fitness := intervalOf(l.Fitness, l.Low, l.High); fitness != nil {
				effect.Levels = append(effect.Levels, Level{written.Text(l.Value), *fitness})
			}
		}
		out.Parameters = append(out.Parameters, effect)
	}
	for _, s := range f.Progress {
		out.BestSoFar = append(out.BestSoFar, Step{Run: s.Run, Fitness: ifFinite(s.Fitness), Gain: ifFinite(s.Gain)})
	}
	return out
}

func intervalOf(value, low, high float64) *Interval {
	if !finite.Is(value) || !finite.Is(low) || !finite.Is(high) {
		return nil
	}
	return &Interval{value, low, high}
}

func ifFinite(x float64) *float64 {
	if !finite.Is(x) {
		return nil
	}
	return &x
}
