package chance

import (
	"math"
	"math/rand/v2"

	"github.com/attune/attune/internal/algo/sample"
	"github.com/attune/attune/problem"
)

// Allot starts a recipe with "processors": mostly all, and else some.
func Allot(d problem.Draw) problem.Values {
	processors := d.Processors
	if processors > 1 && d.Rand.IntN(4) == 0 {
		processors = int(LogUniform(d.Rand, 1, float64(processors)))
	}
	return problem.Values{}.WithInt("processors", processors)
}

// Numeric reports whether a column holds numbers.
func Numeric(c *problem.Column) bool { return len(c.Ints)+len(c.Floats) > 0 }

// Cut fills dst with a random stretch of a numeric column, which repeats if it is
// too short. The values are scaled into [−1, 1], and missing ones become 0.
func Cut(dst []float64, c *problem.Column, r *rand.Rand) {
	start, most := r.IntN(max(1, c.Len()-len(dst)+1)), 0.0
	for i := range dst {
		if at := (start + i) % c.Len(); len(c.Ints) > 0 {
			dst[i] = float64(c.Ints[at])
		} else {
			dst[i] = sample.Ratio(c.Floats[at], 1)
		}
		most = max(most, math.Abs(dst[i]))
	}
	for i := range dst {
		dst[i] = sample.Ratio(dst[i], most)
	}
}
