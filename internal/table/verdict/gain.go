// Package verdict judges a race between the predictor in use and a new one: where
// the new one takes over, and what that gains. It reads no clock.
package verdict

import (
	"math"

	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/attune/attune/internal/measure/worker"
	"github.com/attune/attune/internal/table"
	"github.com/attune/attune/problem"
)

// A Pair is an input on which two contestants ran in turns.
type Pair struct {
	Input problem.Input
	worker.Attributes
	// Old and New are the seconds of a call.
	Old, New float64
	// Spoilt says that the new one failed, or missed an accuracy that the old one met.
	Spoilt bool
}

// Log returns the logarithm of the new contestant's speed-up.
func (p *Pair) Log() float64 { return math.Log(p.Old / p.New) }

// A Gain is a geometric mean of speed-ups, with the half-width of its 95% interval.
type Gain struct{ Speedup, CI95 float64 }

// BeyondNoise reports whether the whole interval lies above 1.
func (g Gain) BeyondNoise() bool { return g.Speedup-g.CI95 > 1 }

// GainOf returns the gain over two or more pairs. Every size class weighs the same,
// however few inputs it could afford.
func GainOf(pairs []Pair) Gain {
	var classes [][]float64
	for i := range pairs {
		class := table.ClassOf(pairs[i].Input.Size)
		for len(classes) <= class {
			classes = append(classes, nil)
		}
		classes[class] = append(classes[class], pairs[i].Log())
	}
	var means []float64
	for _, logs := range classes {
		if len(logs) > 0 {
			means = append(means, stat.Mean(logs, nil))
		}
	}
	// A class with few inputs may have missed its rare ones, so it is held to
	// vary as all inputs do, for as much as priorInputs inputs.
	const priorInputs = 3
	overall, variance := stat.Variance(logsOf(pairs), nil), 0.0
	for _, logs := range classes {
		if n := float64(len(logs)); n > 0 {
			variance += (n*stat.PopVariance(logs, nil) + priorInputs*overall) / (n - 1 + priorInputs) / n
		}
	}
	speedup := math.Exp(stat.Mean(means, nil))
	return Gain{speedup, speedup * math.Expm1(quantile(len(pairs))*math.Sqrt(variance)/float64(len(means)))}
}

// Spread returns the standard deviation of the logarithms of the speed-ups, or 0 if
// there are too few to tell.
func Spread(pairs []Pair) float64 {
	const leastToTell = 8
	if len(pairs) < leastToTell {
		return 0
	}
	return stat.StdDev(logsOf(pairs), nil)
}

func logsOf(pairs []Pair) []float64 {
	logs := make([]float64, len(pairs))
	for i := range pairs {
		logs[i] = pairs[i].Log()
	}
	return logs
}

// quantile returns the half-width, in standard errors, of a 95% interval from n values.
func quantile(n int) float64 { return distuv.StudentsT{Sigma: 1, Nu: float64(n - 1)}.Quantile(0.975) }

// lowerBound returns the lower end of the 95% interval of the mean of two or more values.
func lowerBound(values []float64) float64 {
	mean, deviation := stat.MeanStdDev(values, nil)
	return mean - quantile(len(values))*deviation/math.Sqrt(float64(len(values)))
}
