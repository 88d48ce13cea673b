package training

import (
	"math"
	"math/rand/v2"
	"slices"
)

// field returns a pattern on a grid, with values between −1 and 1.
func field(pattern string, n [3]int, r *rand.Rand) []float64 {
	v := make([]float64, n[0]*n[1]*n[2])
	// add adds the product of a profile along each axis.
	add := func(weight float64, profile func(axis int) func(t float64) float64) {
		var along [3][]float64
		for d := range along {
			along[d] = []float64{1}
			if n[d] > 1 {
				f := profile(d)
				along[d] = make([]float64, n[d])
				for i := range n[d] {
					along[d][i] = f(float64(i) / float64(n[d]-1))
				}
			}
		}
		for row := range n[1] * n[2] {
			w := weight * along[1][row%n[1]] * along[2][row/n[1]]
			for i, f := range along[0] {
				v[row*n[0]+i] += w * f
			}
		}
	}
	wave := func(frequency float64) func(int) func(float64) float64 {
		return func(int) func(float64) float64 {
			k, phase := frequency*(1+r.Float64()), 2*math.Pi*r.Float64()
			return func(t float64) float64 { return math.Sin(k*t + phase) }
		}
	}
	switch pattern {
	case "waves":
		add(1, wave(2))
		add(r.Float64(), wave(6))
	case "terrain":
		for frequency := 2.0; frequency < float64(max(n[0], n[2])); frequency *= 2 {
			add(1/frequency, wave(frequency))
		}
	case "bump":
		add(1, func(int) func(float64) float64 {
			centre, width := r.Float64(), 0.1+0.3*r.Float64()
			return func(t float64) float64 { return math.Exp(-(t - centre) * (t - centre) / (width * width)) }
		})
	case "steps":
		for range 3 {
			add(1, func(int) func(float64) float64 {
				from := 0.6 * r.Float64()
				return func(t float64) float64 { return indicator(t > from && t < from+0.4) }
			})
		}
	case "layers":
		across, count := 2*r.IntN(2), float64(2+r.IntN(6))
		add(1, func(axis int) func(float64) float64 {
			return func(t float64) float64 { return indicator(axis != across || int(t*count+0.3)%2 == 0) }
		})
	case "spikes":
		for range 1 + len(v)/200 {
			v[r.IntN(len(v))] = r.NormFloat64()
		}
	case "noise":
		for i := range v {
			v[i] = 2*r.Float64() - 1
		}
	}
	if most := max(slices.Max(v), -slices.Min(v)); most > 0 {
		for i := range v {
			v[i] /= most
		}
	}
	return v
}

func indicator(b bool) float64 {
	if b {
		return 1
	}
	return 0
}

// spread maps the values geometrically onto the range from least to least·ratio.
func spread(v []float64, least, ratio float64) []float64 {
	lo, hi := slices.Min(v), slices.Max(v)
	rate := 0.0
	if hi > lo {
		rate = math.Log(ratio) / (hi - lo)
	}
	for i := range v {
		v[i] = least * math.Exp(rate*(v[i]-lo))
	}
	return v
}
