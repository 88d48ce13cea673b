package harness

import (
	"fmt"
	"math"
	"slices"
)

// Times holds one measurement for each round.
type Times []float64

// Quantile interpolates between the measurements. It is NaN without any.
func (t Times) Quantile(q float64) float64 {
	if len(t) == 0 {
		return math.NaN()
	}
	sorted := slices.Sorted(slices.Values(t))
	whole, part := math.Modf(q * float64(len(t)-1))
	i := int(whole)
	return sorted[i] + part*(sorted[min(i+1, len(t)-1)]-sorted[i])
}

// Median is NaN without measurements.
func (t Times) Median() float64 { return t.Quantile(0.5) }

// A Ratio compares two contestants. The zero Ratio means that one did not run.
type Ratio struct {
	Value  float64 // the median of the rounds' ratios
	Spread float64 // half their range, as a fraction of Value; see Speedup
	Rounds int
}

// Speedup returns how many times as fast as peer the subject ran, comparing
// round with round. One that ran once is compared with every round of the
// other. From five rounds on, the spread is taken between the quartiles.
func (r Results) Speedup(subject, peer string) Ratio {
	ours, theirs := r[subject], r[peer]
	if len(ours) == 0 || len(theirs) == 0 {
		return Ratio{}
	}
	ratios := make(Times, max(len(ours), len(theirs)))
	for i := range ratios {
		ratios[i] = theirs[i%len(theirs)] / ours[i%len(ours)]
	}
	tail := 0.0
	if len(ratios) >= 5 {
		tail = 0.25
	}
	median := ratios.Median()
	return Ratio{median, (ratios.Quantile(1-tail) - ratios.Quantile(tail)) / 2 / median, len(ratios)}
}

// Measured reports whether both contestants ran.
func (r Ratio) Measured() bool { return r.Rounds > 0 }

func (r Ratio) String() string {
	switch r.Rounds {
	case 0:
		return absent
	case 1:
		return Number(r.Value) + "× (once)"
	}
	return fmt.Sprintf("%s× ±%.0f%%", Number(r.Value), 100*r.Spread)
}

// A Series collects one comparison over many cells.
type Series struct {
	names  []string
	ratios []Ratio
}

// Add records a cell's ratio, if it was measured.
func (s *Series) Add(cell string, r Ratio) {
	if r.Measured() {
		s.names, s.ratios = append(s.names, cell), append(s.ratios, r)
	}
}

// Len returns the number of cells recorded.
func (s *Series) Len() int { return len(s.ratios) }

// Mean returns the geometric mean, or NaN for an empty series.
func (s *Series) Mean() float64 {
	sum := 0.0
	for _, r := range s.ratios {
		sum += math.Log(r.Value)
	}
	return math.Exp(sum / float64(len(s.ratios)))
}

// worst returns the index of the lowest ratio, and how many lie under floor.
func (s *Series) worst(floor float64) (index, under int) {
	for i, r := range s.ratios {
		if r.Value < s.ratios[index].Value {
			index = i
		}
		if r.Value < floor {
			under++
		}
	}
	return index, under
}
