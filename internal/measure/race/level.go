package race

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"
)

// Levelled returns the contestants' times, round by round, with what each round had in
// common taken out. A shared machine changes its speed by half within a tenth of a second.
// Left in, that would favour whoever stayed in the race until a quick moment.
func Levelled(times [][]float64) [][]float64 {
	levelled := make([][]float64, len(times))
	for i := range times {
		levelled[i] = slices.Clone(times[i])
	}
	level(levelled, func(own []float64) float64 { return own[0] })
	level(levelled, Median) // the first round has its own errors
	return levelled
}

// level divides each round's times by the median of their ratios to the contestants' usual times.
func level(times [][]float64, usual func(own []float64) float64) {
	var ratios [][]float64
	for _, own := range times {
		if len(own) < 2 {
			continue // a lone time cannot tell its round from its contestant
		}
		for len(ratios) < len(own) {
			ratios = append(ratios, nil)
		}
		for round, t := range own {
			ratios[round] = append(ratios[round], t/usual(own))
		}
	}
	for _, own := range times {
		for round := range own[:min(len(own), len(ratios))] {
			if len(ratios[round]) > 1 {
				own[round] /= Median(ratios[round])
			}
		}
	}
}

// Median returns the middle sample, the lower one of two, or +Inf if there are none.
func Median(samples []float64) float64 {
	if len(samples) == 0 {
		return math.Inf(1)
	}
	var buffer [16]float64
	sorted := append(buffer[:0], samples...)
	slices.Sort(sorted)
	return sorted[(len(sorted)-1)/2]
}

// BetterHalf returns the mean of the samples up to their [Median], or +Inf if there are none.
// Of levelled times it is more repeatable than the median, or the least.
func BetterHalf(samples []float64) float64 { return meanOfBest(samples, 2) }

// Middle returns the geometric mean of the middle half of some ratios.
func Middle(ratios []float64) float64 {
	sorted := slices.Sorted(slices.Values(ratios))
	outer := (len(sorted) + 1) / 4
	return stat.GeometricMean(sorted[outer:len(sorted)-outer], nil)
}
