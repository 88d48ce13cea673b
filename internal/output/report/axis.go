package report

import (
	"math"
	"slices"

	"gonum.org/v1/plot"

	"github.com/attune/attune/internal/lists"
	"github.com/attune/attune/internal/run/finite"
)

// An axis turns values into positions, which run from low to high and are drawn
// linearly. So no value, however odd, is out of a scale's domain.
type axis struct {
	title     string
	low, high float64
	text      func(float64) string
	// A logarithmic axis draws 0 at the position zero, apart from its least other value.
	log         bool
	least, zero float64
	// A banded axis has a band for each of these values, in rising order.
	bands []float64
}

func sortedFinite(values []float64) []float64 {
	return slices.Sorted(slices.Values(lists.Filter(values, finite.Is)))
}

// linearAxis returns an axis that holds the values.
func linearAxis(title string, text func(float64) string, values ...float64) axis {
	a := axis{title: title, text: text}
	values = sortedFinite(values)
	if len(values) > 0 {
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
	a.zero = math.Inf(-1)
	if first > 0 {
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

// placesAxis has a band for each number from 0 to n-1.
func placesAxis(title string, n int, text func(int) string) axis {
	return bandedAxis(title, func(x float64) string { return text(int(x)) }, lists.UpTo(float64(n))...)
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
	case a.log && x <= 0:
		return max(a.zero, a.low)
	case a.log:
		return max(math.Log10(x), a.zero, a.low)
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

func (a *axis) ticks() (ticks []plot.Tick) {
	var values []float64
	switch {
	case a.bands != nil:
		values = spaced(a.bands, 24)
	case !a.log:
		values = marked(plot.DefaultTicks{}, a.low, a.high)
	case finite.Is(a.zero):
		values = append(logValues(a.least, a.value(a.high)), 0)
	default:
		values = logValues(math.Pow(10, a.low), a.value(a.high))
	}
	for _, x := range values {
		ticks = append(ticks, plot.Tick{Value: a.place(x), Label: a.text(x)})
	}
	return ticks
}

// logValues returns a few powers of ten between two values, or round values if
// those are too close for that.
func logValues(low, high float64) []float64 {
	const most = 9
	powers := marked(plot.LogTicks{}, max(low, math.SmallestNonzeroFloat64), high)
	if len(powers) < 2 {
		return marked(plot.DefaultTicks{}, low, high)
	}
	var some []float64
	for group := range slices.Chunk(powers, (len(powers)+most-1)/most) {
		some = append(some, group[0])
	}
	return some
}

// marked returns the values between two at which a marker has a major tick.
func marked(marker plot.Ticker, low, high float64) (values []float64) {
	if !finite.Is(high-low) || low >= high {
		return nil
	}
	for _, tick := range marker.Ticks(low, high) {
		if !tick.IsMinor() && tick.Value >= low && tick.Value <= high {
			values = append(values, tick.Value)
		}
	}
	return values
}
