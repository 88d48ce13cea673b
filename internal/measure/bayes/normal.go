package bayes

import "math"

func normalBelow(z float64) float64 { return math.Erfc(-z/math.Sqrt2) / 2 }

// logImprovement returns the logarithm of the mean of max(0, x) for a normal x.
// It keeps its order far out in the tail, where the mean itself is 0.
func logImprovement(mean, deviation float64) float64 {
	z := mean / deviation
	if z < -8 {
		return math.Log(deviation/(math.Sqrt(2*math.Pi)*(z*z+3))) - z*z/2
	}
	return math.Log(deviation * (z*normalBelow(z) + math.Exp(-z*z/2)/math.Sqrt(2*math.Pi)))
}

// leastDeviation returns a deviation below which logImprovement cannot reach a score.
func leastDeviation(mean, score float64) float64 {
	if mean >= 0 {
		return max(0, math.Exp(score)-mean) * math.Sqrt(2*math.Pi)
	}
	// The improvement is −mean times that at the mean −1 and the deviation 1/z.
	wanted := score - math.Log(-mean)
	for _, t := range tail {
		if t.score < wanted {
			return -mean / t.z
		}
	}
	return 0
}

type tailPoint struct{ z, score float64 }

// tail holds logImprovement(−1, 1/z) for rising z.
var tail = func() (all []tailPoint) {
	for z := 0.05; z < 20; z *= 1.12 {
		all = append(all, tailPoint{z, logImprovement(-1, 1/z)})
	}
	return all
}()
