package phrase

import (
	"fmt"
	"math"
	"strconv"
	"strings"
	"time"

	"github.com/attune/attune/internal/run/finite"
)

// Percent writes a share.
func Percent(x float64) string { return fmt.Sprintf("%.1f%%", 100*x) }

// Factor writes a ratio. It is a dash where there is none, as between
// fitnesses of either sign.
func Factor(x float64) string {
	switch {
	case x <= 0 || !finite.Is(x):
		return "–"
	case x < 0.1 || x >= 100:
		return ShortFactor(finite.Round(x, 3))
	}
	return fmt.Sprintf("%.2f×", x)
}

// ShortFactor writes a ratio without zeros at its end.
func ShortFactor(x float64) string {
	if x > 0 && x < 0.001 {
		return "1/" + Short(finite.Round(1/x, 3)) + "×"
	}
	return Short(x) + "×"
}

// Digits writes x to n significant digits, without an exponent if it is of a
// usual size.
func Digits(x float64, n int) string {
	if size := math.Abs(x); size >= 1 && size < 1e6 {
		return strconv.FormatFloat(finite.Round(x, n), 'f', -1, 64)
	}
	return strconv.FormatFloat(x, 'g', n, 64)
}

// Short writes x to four digits, and a large one with a prefix.
func Short(x float64) string {
	for i, prefix := range []string{"k", "M", "G", "T"} {
		unit := math.Pow(1000, float64(i+1))
		if size := math.Abs(x) / unit; size >= 0.99995 && size < 999.95 {
			return Digits(x/unit, 4) + prefix
		}
	}
	return Digits(x, 4)
}

// Seconds writes a time to three digits, in a unit that suits it.
func Seconds(x float64) string {
	for i, unit := range []string{" ns", " µs", " ms"} {
		if scaled := x * math.Pow(1000, float64(3-i)); x != 0 && math.Abs(scaled) < 999.5 {
			return Digits(scaled, 3) + unit
		}
	}
	return Digits(x, 3) + " s"
}

// Span writes a duration to the second, without zero seconds at the end.
func Span(d time.Duration) string {
	text := d.Round(time.Second).String()
	if strings.HasSuffix(text, "m0s") {
		text = strings.TrimSuffix(text, "0s")
	}
	return text
}

// Amount writes a fitness with its unit, which may be empty.
func Amount(x float64, unit string) string {
	text := Short(x)
	if math.Abs(x) < 1e4 {
		text = Digits(x, 4)
	}
	switch unit {
	case "s":
		return Seconds(x)
	case "":
		return text
	}
	return text + " " + Printable(unit)
}

// Outlook says whether more runs are likely to help.
func Outlook(exhausted, exact, likely bool) string {
	switch {
	case exhausted && exact:
		return "More runs will not help: every configuration has run."
	case exhausted:
		return "Every configuration has run, so more runs can only settle close calls."
	case likely:
		return "More runs are likely to help, and a later call adds to these."
	}
	return "More runs are unlikely to help."
}

// Noise says how far repeated runs differ, as a share that is NaN if it is unknown.
func Noise(exact bool, share float64) string {
	switch {
	case exact:
		return "Repeated runs gave the same value."
	case math.IsNaN(share):
		return "No run was repeated, so a small difference may be noise."
	case share < 0.001:
		return "Repeated runs differ by less than 0.1%."
	}
	return "Repeated runs differ by about " + Percent(share) + "."
}
