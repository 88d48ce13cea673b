// Package known is a cost whose best parameters are a known function of the
// attributes. Tests tune a program that prints it with noise.
package known

import "math"

// The ranges of the parameters.
const (
	MaxBlock   = 1024
	MaxWorkers = 16
)

// Methods lists the values of the parameter "method".
var Methods = []string{"scan", "tree", "hash"}

// Cost is least for scan on small inputs, and on larger ones for hash unless they
// are skewed. The best block grows with the size, from 4 to 256, and the best
// number of workers falls with the skew, from 12 to 4. No one configuration
// reaches 70% of the best.
func Cost(size, skew float64, method string, block, workers float64) float64 {
	scale := (math.Log10(size) - 3) / 4 // 0 to 1
	perItem := map[string]float64{"scan": 0.6 + 2.4*scale, "tree": 1.5, "hash": 0.9 + 1.2*skew}[method]
	blockOff, workersOff := math.Log2(block)-(2+6*scale), math.Log2(workers/(12-8*skew))
	return size * perItem * (1 + 0.05*blockOff*blockOff) * (1 + 0.15*workersOff*workersOff)
}

// Best returns the least cost of any configuration.
func Best(size, skew float64) float64 {
	best := math.Inf(1)
	for _, method := range Methods {
		// The parameters' effects multiply, so each has its own best value.
		block, workers := 1.0, 1.0
		for b := 1.0; b <= MaxBlock; b++ {
			if Cost(size, skew, method, b, workers) < Cost(size, skew, method, block, workers) {
				block = b
			}
		}
		for w := 1.0; w <= MaxWorkers; w++ {
			best = min(best, Cost(size, skew, method, block, w))
		}
	}
	return best
}
