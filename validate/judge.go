// Package validate scores a way of choosing against the oracle and the
// baselines, on inputs that it was never trained on. Every figure that Attune
// reports about its choices is defined here.
//
// All numbers in a case are costs: lower is better, and a fitness that is to be
// maximised is negated.
package validate

import (
	"cmp"
	"math"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/attune/attune/internal/table/rank"
)

// near is how much dearer than the oracle's a choice may be and count as right.
const near = 0.03

// A Case is one validation input.
type Case struct {
	Size int64
	// Weight is the case's part in every mean; 0 means 1.
	Weight float64
	// Pick and Score hold each configuration's cost, taken from different
	// repeats: the oracle is picked on the first and scored on the second,
	// since a minimum of noisy times flatters itself. +Inf means not
	// applicable. A configuration whose cost is only estimated or bounded has
	// +Inf in Pick alone, so that it is never the oracle.
	Pick, Score []float64
	// Missed marks the configurations that fall short of the accuracy
	// threshold. It is nil for an exact problem.
	Missed []bool
	// Refused marks the configurations that do not apply, where the predictor's
	// user cannot go on to the next of a ranking. It may be nil.
	Refused []bool
	// Real marks an input that is cut from a user's data.
	Real bool
}

// A Choice is what some way of choosing does on a case.
type Choice struct {
	// Configuration is the one that runs, or -1 if there is none.
	Configuration int
	// Overhead is what attributes and prediction cost.
	Overhead float64
	// Whole, unless 0, is the measured cost of the whole call, which then
	// stands for the configuration's cost and the overhead.
	Whole float64
	// Refused says that the answer did not apply, and Configuration only stands in
	// for it. It then achieves no share of the oracle.
	Refused bool
}

func (c *Case) weight() float64 { return cmp.Or(c.Weight, 1) }

func (c *Case) missed(configuration int) bool { return c.Missed != nil && c.Missed[configuration] }

// ranked returns what a configuration that applies is picked by.
func (c *Case) ranked(configuration int) rank.Result {
	r := rank.Result{Cost: min(c.Pick[configuration], math.MaxFloat64)}
	if c.missed(configuration) {
		r.Shortfall = 1
	}
	return r
}

// better compares two configurations that apply. Their scores only decide where
// both are estimates.
func (c *Case) better(a, b int) bool {
	order := rank.Compare(c.ranked(a), c.ranked(b))
	return order < 0 || order == 0 && math.IsInf(c.Pick[b], 1) && c.Score[a] < c.Score[b]
}

// bestOf returns the best of the admitted configurations, or -1 if none
// applies. Accurate comes before inaccurate, and measured before estimated.
func (c *Case) bestOf(admit func(configuration int) bool) int {
	best := -1
	for i, score := range c.Score {
		if math.IsInf(score, 1) || !admit(i) {
			continue
		}
		if best < 0 || c.better(i, best) {
			best = i
		}
	}
	return best
}

// Oracle returns the best configuration, or -1 if none applies.
func (c *Case) Oracle() int { return c.bestOf(func(int) bool { return true }) }

// reachable reports whether some configuration meets the accuracy threshold.
func (c *Case) reachable() bool {
	oracle := c.Oracle()
	return oracle < 0 || !c.missed(oracle)
}

// fair reports whether a configuration meets the accuracy threshold, or none does.
func (c *Case) fair(configuration int) bool { return !c.missed(configuration) || !c.reachable() }

// earned returns how many times better than another a configuration counts as.
// What it saves by falling short earns nothing.
func (c *Case) earned(configuration int, ratio float64) float64 {
	if !c.fair(configuration) {
		return min(ratio, 1)
	}
	return ratio
}

// Share returns how much of the oracle's fitness a cost achieves: oracle ÷ ours
// for a fitness to minimise, and ours ÷ oracle for one to maximise.
func Share(oracle, ours float64) float64 {
	switch {
	case oracle == ours:
		return 1
	case oracle >= 0 && ours > 0:
		return oracle / ours
	case oracle < 0 && ours <= 0:
		return ours / oracle
	case ours < oracle:
		return 1
	}
	return 0
}

// Figures are the scores of one way of choosing. Shares are fractions.
type Figures struct {
	Name string `json:"name"`
	// Inputs counts the cases on which it had a choice.
	Inputs int `json:"inputs"`
	// Refused counts those of them on which its answer did not apply.
	Refused int `json:"refused,omitempty"`
	// Share is the mean share of the oracle, overhead included, and CI95 the
	// half-width of its 95% interval. BareShare leaves the overhead out.
	Share     float64 `json:"share_of_oracle"`
	CI95      float64 `json:"ci95"`
	BareShare float64 `json:"share_without_overhead"`
	// Accuracy is how often the choice is the oracle's, and NearAccuracy how
	// often it is within 3% of that.
	Accuracy     float64 `json:"accuracy"`
	NearAccuracy float64 `json:"near_accuracy"`
	// The penalties are slowdowns where the choice is not the oracle's: 0.25
	// means a quarter more time.
	MeanPenalty  float64 `json:"mean_penalty"`
	WorstPenalty float64 `json:"worst_penalty"`
	// Mean is the mean fitness, and BareMean that without the overhead.
	Mean     float64 `json:"mean"`
	BareMean float64 `json:"mean_without_overhead"`
	// Satisfaction is how often the result meets the accuracy threshold.
	Satisfaction float64 `json:"satisfaction"`
}

// cost returns the cost of a choice with and without its overhead.
func (c *Case) cost(choice Choice) (whole, bare float64) {
	bare = c.Score[choice.Configuration]
	if choice.Whole != 0 {
		return choice.Whole, bare
	}
	return bare + choice.Overhead, bare
}

// usable reports whether the choice names a configuration that applies.
func (c *Case) usable(choice Choice) bool {
	return choice.Configuration >= 0 && !math.IsInf(c.Score[choice.Configuration], 1)
}

// Judge scores one choice for each case. Cases without a choice are left out.
func Judge(name string, cases []Case, choices []Choice) Figures {
	var share, bareShare, right, nearly, penalty, cost, bareCost, met mean
	f := Figures{Name: name}
	for i := range cases {
		c, choice := &cases[i], choices[i]
		if !c.usable(choice) {
			continue
		}
		f.Inputs++
		w, best := c.weight(), c.Score[c.Oracle()]
		whole, bare := c.cost(choice)
		accurate := !c.missed(choice.Configuration)
		fair := c.fair(choice.Configuration) && !choice.Refused
		if choice.Refused {
			f.Refused++
			share.add(0, w)
			bareShare.add(0, w)
		} else {
			share.add(c.earned(choice.Configuration, Share(best, whole)), w)
			bareShare.add(c.earned(choice.Configuration, Share(best, bare)), w)
		}
		cost.add(whole, w)
		bareCost.add(bare, w)
		met.count(accurate, w)
		right.count(fair && bare == best, w)
		nearly.count(fair && bare <= best+near*math.Abs(best), w)
		if bare != best && best != 0 {
			slowdown := max(0, (bare-best)/math.Abs(best))
			penalty.add(slowdown, w)
			f.WorstPenalty = max(f.WorstPenalty, slowdown)
		}
	}
	f.Share, f.CI95, f.BareShare = share.value(), share.ci95(), bareShare.value()
	f.Accuracy, f.NearAccuracy, f.MeanPenalty = right.value(), nearly.value(), penalty.value()
	f.Mean, f.BareMean, f.Satisfaction = cost.value(), bareCost.value(), met.value()
	return f
}

// A mean is a weighted mean with its uncertainty. It is 0 while empty.
type mean struct{ xs, ws []float64 }

func (m *mean) add(x, w float64) { m.xs, m.ws = append(m.xs, x), append(m.ws, w) }

func (m *mean) count(yes bool, w float64) {
	if yes {
		m.add(1, w)
	} else {
		m.add(0, w)
	}
}

func (m *mean) value() float64 {
	if len(m.xs) == 0 {
		return 0
	}
	return stat.Mean(m.xs, m.ws)
}

// ci95 returns the half-width of the 95% interval: Student's, with the
// standard error of a ratio estimator, which for equal weights is the usual one.
func (m *mean) ci95() float64 {
	n := float64(len(m.xs))
	if n < 2 {
		return 0
	}
	centre := m.value()
	squares := 0.0
	for i, x := range m.xs {
		d := m.ws[i] * (x - centre)
		squares += d * d
	}
	t := distuv.StudentsT{Sigma: 1, Nu: n - 1}.Quantile(0.975)
	return t * math.Sqrt(squares*n/(n-1)) / floats.Sum(m.ws)
}
