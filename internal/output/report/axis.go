package report

import (
	"math"
	"slices"

	"gonum.org/v1/plot"
)

// An axis turns values into positions, which run from low to high and are drawn
// linearly. So no value, however odd, is out of a scale's domain.
type axis struct {
	title     string
	low, high float64
	text      func(float64) string
	// A logarithmic axis draws all values below least at the position zero.
	log         bool
	least, zero float64
	// A banded axis has a band for each of these values, in rising order.
	bands []float64
}

func finite(x float64) bool { return !math.IsNaN(x) && !math.IsInf(x, 0) }

func sortedFinite(values []float64) []float64 {
	return slices.Sorted(slices.Values(slices.DeleteFunc(slices.Clone(values), func(x float64) bool { return !finite(x) })))
}

// linearAxis returns an axis that holds the values.
func linearAxis(title string, text func(float64) string, values ...float64) axis {
	a := axis{title: title, text: text}
	if values = sortedFinite(values); len(values) > 0 {
		a.span(values[0], values[len(values)-1])
	} else {
		a.span(0, 1)
	}
	return a
}

// logAxis is linearAxis on a logarithmic scale, unless a value is negative or
// none is positive.
func logAxis(title string, text func(float64) string, values ...float64) axis {
	values = sortedFinite(values)
	first := slices.IndexFunc(values, func(x float64) bool { return x > 0 })
	if first < 0 || values[0] < 0 {
		return linearAxis(title, text, values...)
	}
	a := axis{title: title + ", log scale", text: text, log: true, least: values[first]}
	low, high := math.Log10(a.least), math.Log10(values[len(values)-1])
	if a.zero = math.Inf(-1); first > 0 {
		a.zero = low - max(0.3, (high-low)/8)
		low = a.zero
	}
	a.span(low, high)
	return a
}

// fittedAxis is logarithmic if a linear one would crowd most values together.
func fittedAxis(title string, text func(float64) string, values ...float64) axis {
	if v := sortedFinite(values); len(v) > 0 && v[len(v)-1]-v[0] > 10*(v[len(v)*2/3]-v[0]) {
		return logAxis(title, text, values...)
	}
	return linearAxis(title, text, values...)
}

// bandedAxis has a band for each distinct value.
func bandedAxis(title string, text func(float64) string, values ...float64) axis {
	bands := slices.Compact(sortedFinite(values))
	return axis{title: title, text: text, bands: bands, low: -0.5, high: float64(len(bands)) - 0.5}
}

func (a *axis) span(low, high float64) {
	margin := high/40 - low/40
	if margin <= 1e-9*math.Abs(high) {
		margin = max(0.05, math.Abs(high)/20)
	}
	a.low, a.high = low-margin, high+margin
}

// place returns the position of a value.
func (a *axis) place(x float64) float64 {
	switch {
	case a.bands != nil:
		i, _ := slices.BinarySearch(a.bands, x)
		return float64(i)
	case a.log && x < a.least:
		return max(a.zero, a.low)
	case a.log:
		return math.Log10(x)
	}
	return x
}

// value is the inverse of place.
func (a *axis) value(position float64) float64 {
	switch {
	case a.bands != nil:
		return a.bands[max(0, min(len(a.bands)-1, int(math.Round(position))))]
	case a.log && position < (a.zero+math.Log10(a.least))/2:
		return 0
	case a.log:
		return math.Pow(10, position)
	}
	return position
}

// Ticks makes an axis a plot.Ticker.
func (a *axis) Ticks(_, _ float64) []plot.Tick {
	ticks := a.ticks()
	for i := range ticks {
		if ticks[i].Label != "" {
			ticks[i].Label = "\u00a0" + ticks[i].Label + "\u00a0" // keeps it off its mark
		}
	}
	return ticks
}

func (a *axis) ticks() []plot.Tick {
	var ticks []plot.Tick
	switch {
	case a.bands != nil:
		for i, x := range a.bands {
			ticks = append(ticks, plot.Tick{Value: float64(i), Label: a.text(x)})
		}
		return spaced(ticks, 24)
	case !a.log:
		for _, x := range roundValues(a.low, a.high) {
			ticks = append(ticks, plot.Tick{Value: x, Label: a.text(x)})
		}
		return ticks
	}
	low := a.low
	if finite(a.zero) {
		ticks, low = append(ticks, plot.Tick{Value: a.zero, Label: a.text(0)}), math.Log10(a.least)
	}
	for _, x := range roundRatios(low, a.high) {
		ticks = append(ticks, plot.Tick{Value: math.Log10(x), Label: a.text(x)})
	}
	return ticks
}

// roundValues returns a few round values between two.
func roundValues(low, high float64) []float64 {
	rough := high/6 - low/6
	step := math.Pow(10, math.Floor(math.Log10(rough)))
	for _, times := range []float64{1, 2, 5, 10} {
		if times*step >= rough {
			step *= times
			break
		}
	}
	var values []float64
	for i := range 8 {
		if x := (math.Ceil(low/step) + float64(i)) * step; x <= high {
			values = append(values, x)
		}
	}
	return values
}

// roundRatios returns a few round values between two powers of ten.
func roundRatios(low, high float64) []float64 {
	if high-low < 1.1 {
		return roundValues(math.Pow(10, low), math.Pow(10, high))
	}
	multiples := []float64{1}
	if high-low < 2.4 {
		multiples = []float64{1, 2, 5}
	}
	var values []float64
	for power := math.Floor(low); power <= high; power += math.Ceil((high - low) / 9) {
		for _, m := range multiples {
			if at := power + math.Log10(m); at >= low && at <= high {
				values = append(values, m*math.Pow(10, power))
			}
		}
	}
	return values
}
