package validate

import (
	"math"
	"slices"

	"github.com/attune/attune/internal/lists"
)

// A Baseline is a way of choosing, with the geometric mean of its speed-up over
// the static oracle, with and without its overhead.
type Baseline struct {
	Figures
	Speedup float64 `json:"speedup"`
	// Speedup's 95% interval reaches a factor of 1+SpeedupCI95 to each side.
	SpeedupCI95 float64 `json:"speedup_ci95"`
	BareSpeedup float64 `json:"speedup_without_overhead"`
}

// A Gain holds another predictor's share of the oracle, and by how much ours is
// greater, with the half-width of that difference's 95% interval.
type Gain struct {
	Share float64 `json:"share_of_oracle"`
	Gain  float64 `json:"gain"`
	CI95  float64 `json:"ci95"`
}

// A Speedup is the geometric mean of a rival's cost over ours.
type Speedup struct {
	Name    string  `json:"name"`
	Inputs  int     `json:"inputs"`
	Speedup float64 `json:"speedup"`
}

// An Improvement holds the figures of the user's default configuration, and how
// much better the predictor is.
type Improvement struct {
	Figures
	// Factor is the geometric mean of how many times better our fitness is, and
	// Low and High bound its 95% interval. All are 0 where fitness has no ratios.
	Factor float64 `json:"factor"`
	Low    float64 `json:"low"`
	High   float64 `json:"high"`
}

// A Source holds the baselines on the inputs of one origin: "real" or "synthetic".
type Source struct {
	Name      string     `json:"name"`
	Baselines []Baseline `json:"baselines"`
}

// A geometric is a weighted geometric mean of how much better ours is.
type geometric struct{ mean }

// compare adds a case on which our configuration costs ours.
func (g *geometric) compare(c *Case, configuration int, theirs, ours float64) {
	if ratio := c.earned(configuration, Share(theirs, ours)); ratio > 0 {
		g.add(math.Log(ratio), c.weight())
	}
}

func (g *geometric) ratio() float64 { return math.Exp(g.value()) }

func (t *Trial) baseline(s Strategy) Baseline {
	var with, without geometric
	for i := range t.Cases {
		c, single := &t.Cases[i], t.BestSingle.Choices[i]
		if !c.usable(s.Choices[i]) || !c.usable(single) {
			continue
		}
		whole, bare := c.cost(s.Choices[i])
		with.compare(c, s.Choices[i].Configuration, c.Score[single.Configuration], whole)
		without.compare(c, s.Choices[i].Configuration, c.Score[single.Configuration], bare)
	}
	return Baseline{Figures: t.judge(s), Speedup: with.ratio(), SpeedupCI95: math.Expm1(with.ci95()), BareSpeedup: without.ratio()}
}

func (t *Trial) baselines() []Baseline {
	static := Strategy{Name: "static oracle", Choices: t.BestSingle.Choices}
	return lists.Map(slices.Concat([]Strategy{t.oracle(), t.Ours}, t.Others, []Strategy{static}), t.baseline)
}

// sources scores each origin against a static oracle of its own: the one from
// training, or any single configuration that did better on these very inputs.
func (t *Trial) sources() []Source {
	var all []Source
	for _, name := range []string{"real", "synthetic"} {
		part := t.where(func(c *Case) bool { return c.Real == (name == "real") })
		if len(part.Cases) == 0 {
			return nil
		}
		best := part.judge(part.BestSingle)
		for c := range t.Algorithms {
			single := Strategy{Choices: slices.Repeat([]Choice{{Configuration: c}}, len(part.Cases))}
			if f := part.judge(single); f.Inputs == len(part.Cases) && f.BareShare > best.BareShare && f.Satisfaction >= best.Satisfaction {
				part.BestSingle, best = single, f
			}
		}
		all = append(all, Source{name, part.baselines()})
	}
	return all
}

func (t *Trial) improvement() *Improvement {
	if t.Default == nil {
		return nil
	}
	better := &Improvement{Figures: t.judge(*t.Default)}
	var g geometric
	for i := range t.Cases {
		if c, theirs := &t.Cases[i], t.Default.Choices[i]; c.usable(theirs) && c.usable(t.Ours.Choices[i]) {
			ours, _ := c.cost(t.Ours.Choices[i])
			if !(ours*c.Score[theirs.Configuration] > 0) {
				return better
			}
			g.compare(c, t.Ours.Choices[i].Configuration, c.Score[theirs.Configuration], ours)
		}
	}
	if len(g.xs) == 0 {
		return nil
	}
	spread := math.Exp(g.ci95())
	better.Factor, better.Low, better.High = g.ratio(), g.ratio()/spread, g.ratio()*spread
	return better
}

func (t *Trial) peers() []Speedup {
	var all []Speedup
	for _, p := range t.Peers {
		var g geometric
		for i := range t.Cases {
			if c := &t.Cases[i]; p.Costs[i] != 0 && c.usable(t.Ours.Choices[i]) {
				ours, _ := c.cost(t.Ours.Choices[i])
				g.compare(c, t.Ours.Choices[i].Configuration, p.Costs[i], ours)
			}
		}
		if len(g.xs) > 0 {
			all = append(all, Speedup{Name: p.Name, Inputs: len(g.xs), Speedup: g.ratio()})
		}
	}
	return all
}

func (t *Trial) gain() *Gain {
	var theirs, difference mean
	for i, cost := range t.Shipped {
		if c := &t.Cases[i]; cost != 0 && c.usable(t.Ours.Choices[i]) {
			ours, _ := c.cost(t.Ours.Choices[i])
			best := c.Score[c.Oracle()]
			theirs.add(Share(best, cost), c.weight())
			difference.add(Share(best, ours)-Share(best, cost), c.weight())
		}
	}
	if len(theirs.xs) == 0 {
		return nil
	}
	return &Gain{Share: theirs.value(), Gain: difference.value(), CI95: difference.ci95()}
}
