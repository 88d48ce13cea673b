package validate

import (
	"math"
	"slices"

	"github.com/attune/attune/internal/lists"
	"github.com/attune/attune/model"
)

// A Strategy is a named way of choosing, with its choice for each case.
type Strategy struct {
	Name    string
	Choices []Choice
}

// A Peer is a rival with its cost on each case; 0 where it did not run.
type Peer struct {
	Name  string
	Costs []float64
}

// A Trial is everything that a report is made from.
type Trial struct {
	Cases []Case
	// Maximise says that costs are negated fitnesses.
	Maximise bool
	// Scored is the least size that counts in the overall figures. Smaller
	// cases only appear by size, unless there are no others.
	Scored int64
	// Algorithms names the algorithm of each configuration.
	Algorithms []string
	// Ours is the predictor under test, and BestSingle the one configuration
	// with the least loss on the training inputs: the static oracle.
	Ours, BestSingle Strategy
	// Default, if set, is the configuration that the user has today.
	Default *Strategy
	// Seen says that the cases are the training inputs, measured again.
	Seen bool
	// OwnShare is for a table whose inputs will be met again: the share of the oracle
	// that the predictor learned from all of them gets on them. Otherwise it is 0.
	OwnShare float64
	// Others are further baselines.
	Others []Strategy
	Peers  []Peer
	// Shipped, if set, is the measured cost on each case of a call through the
	// predictor that the library comes with.
	Shipped []float64
	// Landmarks orders configurations by what each added in training.
	Landmarks []int
}

// A Report holds a predictor's figures beside those of the baselines.
type Report struct {
	Figures
	// Seen says that there were too few inputs to hold any out, so the figures
	// are of the training inputs, measured again.
	Seen bool `json:"seen,omitempty"`
	// OwnShare is the [Trial]'s.
	OwnShare float64 `json:"own_share,omitempty"`
	// Small says that no input reached the size from which inputs count, so
	// the figures are of smaller ones.
	Small bool `json:"small,omitempty"`
	// Unreachable counts the inputs on which no configuration meets the accuracy
	// threshold. They count in no other figure, unless there are no others.
	Unreachable int `json:"unreachable,omitempty"`

	// The best single configuration's figures are of the inputs that it ran on,
	// which in a table with gaps may not be all.
	BestSingle      string  `json:"best_single"`
	BestSingleShare float64 `json:"best_single_share"`
	BestSingleMean  float64 `json:"best_single_mean"`
	OracleMean      float64 `json:"oracle_mean"`
	// GapClosed is the share of the gap between the best single
	// configuration's mean and the oracle's that the predictor closes, on
	// the inputs where both have a choice.
	GapClosed float64 `json:"gap_closed"`
	// Noise is the median relative difference between two measurements of the
	// oracle's configuration.
	Noise float64 `json:"noise"`
	// Shipped compares the predictor with the one the library comes with.
	Shipped *Gain `json:"shipped,omitempty"`
	// Default compares it with the user's default configuration.
	Default *Improvement `json:"default,omitempty"`
	// BySource scores real and synthetic inputs apart, if there are both.
	BySource []Source `json:"by_source,omitempty"`
	// Baselines holds the predictor itself, both oracles and the others.
	Baselines []Baseline `json:"baselines"`
	// Algorithms scores each algorithm alone, in its best configuration for
	// each input on which it applies. RandomShare is the share of the oracle
	// that picking among those at random gets.
	Algorithms  []Figures `json:"algorithms"`
	RandomShare float64   `json:"random_share"`
	BySize      []Decade  `json:"by_size"`
	Peers       []Speedup `json:"peers,omitempty"`
	// Landmarks holds, for 1, 2, … landmarks, the speed-up over the static
	// oracle of always choosing the best among them.
	Landmarks []float64 `json:"speedup_by_landmarks,omitempty"`
}

// A Decade holds the figures of the sizes from From to ten times that.
type Decade struct {
	From            int64     `json:"from"`
	Inputs          int       `json:"inputs"`
	Share           float64   `json:"share_of_oracle"`
	BestSingleShare float64   `json:"best_single_share"`
	Peers           []Speedup `json:"peers,omitempty"`
}

// Report scores the trial.
func (t *Trial) Report() Report {
	reachable := t.where((*Case).reachable)
	unreachable := len(t.Cases) - len(reachable.Cases)
	if len(reachable.Cases) > 0 {
		t = reachable
	}
	scored := t.where(func(c *Case) bool { return c.Size >= t.Scored })
	small := len(scored.Cases) == 0
	if small {
		scored = t
	}
	r := scored.overall()
	r.Seen, r.Small, r.Unreachable = t.Seen, small, unreachable
	r.OwnShare = t.OwnShare
	for _, from := range lists.Distinct(lists.Map(t.Cases, func(c Case) int64 { return DecadeOf(c.Size) })) {
		if from == 0 {
			continue // imported inputs have no size
		}
		part := t.where(func(c *Case) bool { return DecadeOf(c.Size) == from })
		r.BySize = append(r.BySize, Decade{
			From: from, Inputs: len(part.Cases), Peers: part.peers(),
			Share: part.judge(part.Ours).Share, BestSingleShare: part.judge(part.BestSingle).Share,
		})
	}
	return r
}

// DecadeOf returns the greatest power of ten up to size, or 0.
func DecadeOf(size int64) int64 {
	from := min(size, 1)
	for ; size >= 10; size /= 10 {
		from *= 10
	}
	return from
}

func (t *Trial) judge(s Strategy) Figures {
	f := Judge(s.Name, t.Cases, s.Choices)
	if t.Maximise {
		f.Mean, f.BareMean = -f.Mean, -f.BareMean
	}
	return f
}

// among returns the strategy of choosing the best admitted configuration.
func (t *Trial) among(name string, admit func(configuration int) bool) Strategy {
	s := Strategy{Name: name}
	for i := range t.Cases {
		s.Choices = append(s.Choices, Choice{Configuration: t.Cases[i].bestOf(admit)})
	}
	return s
}

func (t *Trial) oracle() Strategy { return t.among("dynamic oracle", func(int) bool { return true }) }

// chosenBy returns the trial on the cases where all the strategies have a choice.
func (t *Trial) chosenBy(strategies ...Strategy) *Trial {
	kept := lists.UpTo(len(t.Cases))
	for _, s := range strategies {
		kept = lists.Filter(kept, func(i int) bool { return t.Cases[i].usable(s.Choices[i]) })
	}
	return t.on(kept)
}

func (t *Trial) oracleMean() float64 { return t.judge(t.oracle()).Mean }

func (t *Trial) gapClosed() float64 {
	t = t.chosenBy(t.Ours, t.BestSingle)
	single := t.judge(t.BestSingle).Mean
	if gap := single - t.oracleMean(); gap != 0 {
		return (single - t.judge(t.Ours).Mean) / gap
	}
	return 0
}

func (t *Trial) overall() Report {
	single := t.judge(t.BestSingle)
	r := Report{
		Figures: t.judge(t.Ours), OracleMean: t.chosenBy(t.Ours).oracleMean(), Noise: t.noise(), Peers: t.peers(),
		BestSingle: single.Name, BestSingleShare: single.Share, BestSingleMean: single.Mean, GapClosed: t.gapClosed(),
	}
	r.Baselines, r.Shipped, r.Default, r.BySource = t.baselines(), t.gain(), t.improvement(), t.sources()
	r.Algorithms, r.RandomShare = t.algorithms()
	for n := range t.Landmarks {
		s := t.among("", func(c int) bool { return slices.Contains(t.Landmarks[:n+1], c) })
		r.Landmarks = append(r.Landmarks, t.baseline(s).Speedup)
	}
	return r
}

func (t *Trial) algorithms() (each []Figures, randomShare float64) {
	var strategies []Strategy
	for i, name := range t.Algorithms {
		if slices.Index(t.Algorithms, name) == i {
			s := t.among(name, func(c int) bool { return t.Algorithms[c] == name })
			strategies, each = append(strategies, s), append(each, t.judge(s))
		}
	}
	var random mean
	for i := range t.Cases {
		c := &t.Cases[i]
		var shares mean
		for _, s := range strategies {
			if c.usable(s.Choices[i]) {
				shares.add(Share(c.Score[c.Oracle()], c.Score[s.Choices[i].Configuration]), 1)
			}
		}
		random.add(shares.value(), c.weight())
	}
	return each, random.value()
}

func (t *Trial) noise() float64 {
	var differences []float64
	for i := range t.Cases {
		c := &t.Cases[i]
		if o := c.Oracle(); o >= 0 && c.Score[o] != 0 && !math.IsInf(c.Pick[o], 1) {
			differences = append(differences, math.Abs(c.Pick[o]/c.Score[o]-1))
		}
	}
	if len(differences) == 0 {
		return 0
	}
	slices.Sort(differences)
	return differences[len(differences)/2]
}

// where returns the trial on some of its cases.
func (t *Trial) where(keep func(*Case) bool) *Trial {
	return t.on(lists.Filter(lists.UpTo(len(t.Cases)), func(i int) bool { return keep(&t.Cases[i]) }))
}

// on returns the trial on the cases with the given indices.
func (t *Trial) on(kept []int) *Trial {
	part := *t
	part.Cases, part.Others, part.Peers = lists.At(t.Cases, kept), nil, nil
	part.Ours.Choices, part.BestSingle.Choices = lists.At(t.Ours.Choices, kept), lists.At(t.BestSingle.Choices, kept)
	for _, s := range t.Others {
		part.Others = append(part.Others, Strategy{s.Name, lists.At(s.Choices, kept)})
	}
	for _, p := range t.Peers {
		part.Peers = append(part.Peers, Peer{p.Name, lists.At(p.Costs, kept)})
	}
	if t.Default != nil {
		part.Default = &Strategy{t.Default.Name, lists.At(t.Default.Choices, kept)}
	}
	if t.Shipped != nil {
		part.Shipped = lists.At(t.Shipped, kept)
	}
	return &part
}

// Follow returns what a model does on a case. The input has the given value and
// cost in each of the model's columns, a step of prediction costs stepCost, and
// place gives the case's index of each of the model's configurations.
func Follow(m *model.Model, c *Case, place []int, values, costs []float64, stepCost float64) Choice {
	choice := Choice{Configuration: -1}
	ranking, steps := m.Trace(func(column int) float64 {
		choice.Overhead += costs[column]
		return values[column]
	})
	choice.Overhead += float64(steps) * stepCost
	order := m.Rankings[max(ranking, 0)]
	choice.Refused = ranking < 0 || c.Refused != nil && c.Refused[place[order[0]]]
	for _, i := range order {
		if !math.IsInf(c.Score[place[i]], 1) {
			choice.Configuration = place[i]
			break
		}
	}
	return choice
}
